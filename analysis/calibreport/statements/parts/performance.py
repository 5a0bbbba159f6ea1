"""The subsection on performance: discrimination, calibration, recalibration and the other models."""

from collections.abc import Iterator

from calibreport.reading.binary import BinaryReading
from calibreport.reading.multiclass import MulticlassReading
from calibreport.reading.survival import SurvivalReading
from calibreport.results import NONE, Arm
from calibreport.statements import classes as by_class
from calibreport.statements import displays, findings
from calibreport.statements.base import BREAK, Alias, Heading, IfShown, Interval, Items, Say, See, paragraph
from calibreport.statements.paper import Paper
from calibreport.statements.parts import utility, variation

_TABLE = See("tbl-performance")
_MODELS = See("tbl-models")
_PLOT = See("fig-calibration")
_JOINED = ("sec-comparisons", "sec-parameters", "sec-classes", "sec-discrimination")


def _table_and_curve(paper: Paper) -> See:
    """The ROC curve follows the calibration plot, so a sentence on sensitivity cites it, if there is one."""
    if paper.lead.reading.mistake(paper.question.primary.model):  # No sentence on calibration will cite its plot.
        return See("tbl-performance", "fig-calibration", "fig-roc")
    is_apparent = paper.index.corrected and paper.question.aim != "recalibration"
    is_cited_later = is_apparent or (
        utility.classifies(paper) and not paper.index.corrected and paper.lead.layout.marked_on_roc
    )
    return _TABLE if is_cited_later else See("tbl-performance", "fig-roc")


def _alerts(paper: Paper) -> Iterator[Say]:
    """What could overturn the results."""
    reading = paper.reading
    for alert in (alert for alert in reading.leaks if alert.code == "repeated_identifier"):
        yield Say("performance.repeated_identifier", column=alert.column, distinct=alert.distinct, n=alert.available)
    for code in dict.fromkeys(alert.code for alert in reading.leaks if alert.code != "repeated_identifier"):
        yield Say(f"performance.{code}", columns=[alert.column for alert in reading.leaks if alert.code == code])
    for model in paper.question.featured:
        alerts = filter(None, (reading.alert("separated", model), reading.alert("margin", model)))
        yield from (Say(f"performance.{alert.code}", model=model) for alert in alerts)
    for alert in reading.of_censoring if isinstance(reading, SurvivalReading) else ():
        if alert.code == "dependent_censoring":
            yield Say("performance.dependent_censoring", model=alert.model, p=alert.p_value)
        elif alert.code == "few_followed":
            yield Say("performance.few_followed", n=alert.rows, horizon=alert.horizon)
        else:
            yield Say("performance.falling_risks", n=alert.rows, model=alert.model)


def _distance(paper: Paper, arm: Arm, see: See = _PLOT) -> Iterator[Say]:
    """How far predicted and observed risks lay apart, unless a sentence has given that as a fault already."""
    reading = paper.reading
    if not isinstance(reading, BinaryReading) or not paper.index.has_risks(arm) or not paper.index.available("ici"):
        return
    compared = [paper.question.primary, paper.question.reference] if paper.question.aim == "comparison" else [arm]
    is_coarse = any(findings.has_no_curve(paper, one) for one in paper.index.with_risks(compared))
    error = paper.index.estimate(arm, "ece" if is_coarse else "ici")
    is_given = any(one.measure in ("ici", "ece") for one in findings.calibration_of_both(paper, arm))
    if (
        error.estimate is not None
        and not is_given
        and not reading.mistake(arm.model)
        and not reading.lacks_calibration(arm)
    ):
        yield findings.framed(paper, Say("performance.distance", error=error, see=see), arm)


def _of_a_model(paper: Paper) -> Iterator[Say | IfShown]:
    lead, arm = paper.lead, paper.question.primary
    ranks = findings.discrimination(lead, arm)[: 2 if paper.index.horizon else 1]
    yield from findings.had(lead, arm, findings.entries(ranks, _table_and_curve(paper)), placed=True)
    yield from findings.chance(lead, arm.model)
    distance = list(_distance(lead, arm))
    plot = findings.NOWHERE if distance or paper.index.corrected else _PLOT
    if isinstance(lead.reading, MulticlassReading) and (errors := findings.calibration(lead, arm)):
        yield Say("performance.top_label", size=errors[0], see=plot)
        reading = lead.reading
        is_sound = not (
            reading.misjudges_confidence(arm) or reading.spread_of_classes(arm) or reading.has_wide_slopes(arm)
        )
        yield from [Say("performance.not_shown")] if is_sound and errors[0].interval else []
    else:
        yield from findings.were(paper, Arm(arm.model, NONE), findings.calibration_of_both(lead, arm), plot)
    yield from (*findings.calibration_verdict(lead, arm), *findings.calibration_in_detail(lead, arm), *distance)
    asked = paper.question.primary_measure
    if paper.question.aim != "comparison" and asked == "brier" and lead.index.offers(arm, asked):
        yield from findings.were(paper, Arm(arm.model, NONE), [lead.index.estimate(arm, asked)])
    if lead.reading.says_yes_or_no(arm.model):
        yield Say("performance.yes_or_no", model=arm.model, see=_PLOT)
    elif paper.index.kept_nothing(arm.model):
        yield Say("performance.nothing_to_judge", see=_PLOT)
    if paper.index.corrected and paper.index.has_risks(arm):
        yield IfShown("fig-calibration", Say("performance.apparent_curve", see=_PLOT))
    if paper.index.corrected:
        apparent = lead.index.estimate(Arm(arm.model, NONE), "auc", "train")
        yield Say("performance.apparent_auc", result=apparent, see=See("fig-roc"))
    if not paper.index.has_risks(arm):
        yield Say("performance.no_risks", model=arm.model)
    yield from (*findings.in_development(paper, arm.model), *_of_sets(paper))


def _of_recalibration(paper: Paper, model: str, first: bool) -> Iterator[Say | IfShown]:
    before, after = Arm(model, NONE), Arm(model, paper.question.primary.calibrator)
    records = [*findings.calibration(paper, before), *findings.discrimination(paper, before)[:1]]
    entries = findings.entries(records, _table_and_curve(paper) if first else findings.NOWHERE)
    yield from findings.had(paper, before, entries, placed=first, staged=True)
    yield from findings.chance(paper, model)
    yield from (*findings.calibration_verdict(paper, before), *findings.calibration_in_detail(paper, before))
    yield from findings.recalibration(paper, model)
    records = findings.calibration(paper, after)
    is_by_gap = findings.is_shown_by_gap(paper, after) or all(one.measure in ("ici", "ece") for one in records)
    if first and paper.question.primary_measure != "ici" and is_by_gap:
        yield from findings.gaps(paper, after, findings.NOWHERE if records else _PLOT)
    elif first and not records:
        yield IfShown("fig-calibration", Say("performance.both_curves", see=_PLOT))
    yield from findings.were(paper, after, records, _PLOT if first else findings.NOWHERE)
    yield from findings.calibration_verdict(paper, after, in_full=False)
    yield from findings.calibration_in_detail(paper, after)
    change = paper.reading.change(after, findings.ranking_measures(paper)[0])
    if reversal := list(findings.reversal(paper, after)):
        yield from reversal
    elif change.measure != paper.question.primary_measure and (change.verdict == "unchanged" or change.decided):
        yield from findings.effect(change)
    yield from findings.in_development(paper, model) if first else ()


def _of_sets(paper: Paper) -> Iterator[Say]:
    yield from findings.in_other_sets(paper, paper.question.primary, in_full=2)
    if differences := list(variation.between_sets(paper)):
        yield from differences
    elif tests := paper.reading.between_sets:
        yield Say(
            "performance.sets_unclear", p=min(test.p for test in tests), measures=[test.measure for test in tests]
        )


def _converted(paper: Paper) -> Iterator[Say]:
    """How the risks did that a calibrator made of a score, where the other models are judged without it."""
    lead, own = paper.lead, paper.question.primary
    for arm in lead.layout.converted if lead.index.has_risks(own) else ():
        records = {"result": lead.index.estimate(arm, "log_loss"), "other": lead.index.estimate(own, "log_loss")}
        if all(record.estimate is not None for record in records.values()):
            yield Say("performance.converted", **records)


def performance(paper: Paper) -> Items:
    paper = paper.main
    lead, question = paper.lead, paper.question
    yield Heading("sec-performance", Say("performance.heading"))
    yield from (Alias(label, "sec-performance") for label in _JOINED)
    yield from findings.mistakes(lead)
    if question.aim == "recalibration":
        for at, model in enumerate(question.featured):
            closing = [] if at else [*_of_sets(paper), *_alerts(paper)]
            yield from paragraph(*_of_recalibration(lead, model, at == 0), *closing)
    else:
        yield from paragraph(*_of_a_model(paper), *_alerts(paper))
    if question.aim == "comparison":
        reference = question.reference
        records = [*findings.leading(lead, reference), *findings.calibration_of_both(lead, reference)]
        yield from findings.had(lead, reference, findings.entries(records))
        yield from (*findings.chance(lead, reference.model), *findings.calibration_verdict(lead, reference))
        yield from paragraph(
            *findings.calibration_in_detail(lead, reference), *_distance(lead, reference, findings.NOWHERE)
        )
        yield from paragraph(*findings.rivals(lead, findings.contest(lead), _MODELS))
    yield from paragraph(*_converted(paper))
    yield from displays.performance(paper.whole)


def _other_calibrators(paper: Paper, model: str) -> Iterator[Say]:
    changes = [
        change for change in paper.reading.across_calibrators(model)[1:] if change.difference.estimate is not None
    ]
    changes.sort(key=lambda change: change.difference.estimate or 0)
    is_first = paper.question.aim == "recalibration" and model == paper.question.primary.model
    if len(changes) > 3:
        ends = {"lowest": changes[0].difference, "highest": changes[-1].difference}
        yield Say("performance.calibrators_range", n=len(changes), see=See("tbl-calibrators"), **ends)
    elif changes and model not in paper.steps.scores:
        entries = [Say("performance.after_method", change=change.difference) for change in changes]
        values = {"model": model, "measure": changes[0].measure, "see": See("tbl-calibrators")}
        yield findings.placed(
            Say("performance.other_calibrators", entries=entries, **values), findings.named_set(paper)
        )
    if is_first and changes and (best := findings.better_calibrator(paper)):
        yield Say("performance.larger_gain", method=best.after.calibrator, first=paper.question.primary.calibrator)


def comparisons(paper: Paper) -> Items:
    """What the aim leaves aside: the effect of recalibration, and the other models."""
    whole, lead, aim = paper.whole.lead, paper.main.lead, paper.question.aim
    model = paper.question.primary.model
    if aim != "recalibration":
        yield from findings.recalibration(whole, model, _TABLE, findings.named_set(paper))
        if whole.question.calibrators and lead.question.primary.calibrator == NONE:
            after = whole.question.primary
            if not whole.index.has_risks(lead.question.primary) or whole.reading.effect(model).primary.decided:
                yield from findings.were(paper, after, findings.calibration(whole, after))
    if model not in paper.steps.scores:
        yield from _other_calibrators(whole, model)
    if aim == "recalibration" and len(paper.question.calibrators) == 2:
        for second in paper.question.featured[1:]:
            yield from _other_calibrators(whole, second)
    yield BREAK
    if aim != "comparison":
        yield from findings.rivals(lead, findings.contest(lead), _MODELS)
    if aim in ("development", "validation"):
        for other in (Arm(name, lead.question.primary.calibrator) for name in lead.question.featured[1:]):
            is_refit = other.model in (step.refit for step in paper.steps.equations)
            if is_refit or findings.is_miscalibrated(lead, other) or findings.strays(lead, other):
                yield from findings.had(lead, other, findings.entries(findings.calibration(lead, other)))
                yield from (*findings.calibration_verdict(lead, other), *findings.calibration_in_detail(lead, other))
    yield from findings.many_models(lead, _MODELS)
    yield from displays.comparisons(paper)


def _final_calibrator(paper: Paper) -> Iterator[Say]:
    arm, see = paper.question.primary, See("tbl-parameters")
    learned = paper.index.parameters(arm, final=True)
    by_name = {one.parameter: Interval(one.value, one.lower, one.open_upper) for one in learned}
    if "temperature" not in by_name:
        yield Say("performance.line" if "slope" in by_name else "performance.shift", arm=arm, see=see, **by_name)
        return
    yield Say("performance.temperature", model=arm.model, see=see, **by_name)
    for other in (Arm(model, arm.calibrator) for model in paper.question.featured[1:]):
        for one in paper.index.parameters(other, final=True)[:1]:
            value = Interval(one.value, one.lower, one.open_upper)
            yield Say("performance.other_temperature", model=other.model, temperature=value)


def parameters(paper: Paper) -> Items:
    """For a paper on recalibration, the final calibrator's numbers, if a sentence can give them."""
    if paper.layout.gives_parameters:
        yield from _final_calibrator(paper)
        yield IfShown("sec-final-calibrators", Say("performance.calibrator_equation"))
        described = paper.final.described
        if linear := [model for model in paper.steps.fitted if paper.index.equation(model) and model not in described]:
            yield IfShown("sec-equations", Say("performance.model_equation", models=linear))
    yield from displays.parameters(paper)


def _by_class(paper: Paper, reading: MulticlassReading, arm: Arm, measures: list[str], cites: bool) -> Iterator[Say]:
    ranges = [
        records for name, records in reading.class_ranges(arm, even_if_pinned=not cites).items() if name in measures
    ]
    table = f"stbl-classes-{1 + (arm.calibrator != NONE)}"
    for at, records in enumerate(ranges):
        labels = [
            *([table] if at == 0 else []),
            *(["fig-classes"] if at == len(ranges) - 1 else []),
        ]
        clause = by_class.values(paper, records, See(*labels if cites else ()))
        yield findings.placed(clause) if at else findings.framed(paper, clause, arm, staged=not cites)
        yield from by_class.wrong_means(paper, arm) if records[0].measure == "oe_ratio" else ()
    if reading.spread_of_classes(arm):
        yield from by_class.spread(paper, arm)
    elif cites and reading.doubts(arm):
        yield from by_class.doubts(paper, arm)
    elif cites and reading.has_wide_slopes(arm) and not reading.misjudges_confidence(arm):
        yield Say("performance.wide_slopes")


def classes(paper: Paper) -> Items:
    reading, arm = paper.main.reading, paper.main.question.primary
    if isinstance(reading, MulticlassReading):
        if paper.question.aim == "recalibration":
            measures = [*(["oe_ratio"] if reading.wrong_means(arm) else []), "calibration_slope"]
            yield from _by_class(paper, reading, Arm(arm.model, NONE), measures, cites=False)
        yield from _by_class(paper, reading, arm, ["auc", "oe_ratio", "calibration_slope"], cites=True)
    yield from displays.classes(paper)


def discrimination(paper: Paper) -> Items:
    yield from displays.discrimination(paper)
