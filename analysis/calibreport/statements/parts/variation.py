"""The subsection on how performance varies: over time, between centres and between subgroups."""

from collections.abc import Iterator

from calibreport.reading.base import Fault
from calibreport.reading.strata import Heterogeneity, Strata
from calibreport.reading.verdicts import OFF, side
from calibreport.results import NONE, Arm, Estimate
from calibreport.results.index import Level
from calibreport.results.records import SUMMARY
from calibreport.statements import cohort, displays, findings
from calibreport.statements.base import Alias, Heading, Interval, Items, Sample, Say, See
from calibreport.statements.paper import Paper

_MOST_LEVELS = 4
_MOST_COLUMNS = 3
_MUCH_LOWER = 0.05
"""By how much every level's AUC must lie below that of all the rows for the paper to say so."""
_OF_RISKS = ("oe_ratio", "calibration_slope")


def _heading(paper: Paper, part: str) -> Items:
    """The three parts share one heading, which the first that has something to say gives."""
    applies = {
        "horizons": len(paper.horizons) > 1,
        "centres": bool(paper.layout.levels(centres=True)),
        "subgroups": bool(paper.layout.levels(centres=False)),
    }
    first, *others = (name for name in applies if name == part or (applies[name] and name not in paper.manuscript.omit))
    if part == first:
        yield Heading(f"sec-{part}", Say("variation.heading" if others else f"variation.heading_of_{part}"))
    else:
        yield Alias(f"sec-{part}", f"sec-{first}")


def faulty_horizons(paper: Paper) -> Iterator[tuple[Paper, list[Fault]]]:
    """The faults of mean or spread that the intervals in the text show at a horizon other than the primary one."""
    arm = paper.question.primary
    if not paper.index.has_risks(arm) or len(paper.horizons) > _MOST_LEVELS or paper.reading.mistake(arm.model):
        return
    for view in (view for view in paper.horizons if view is not paper):
        if faults := [fault for fault in view.reading.faults(arm) if fault != "bent"]:
            yield view, list(faults)


def _faults_at_other_horizons(paper: Paper) -> Iterator[Say]:
    sharing: dict[tuple[Fault, ...], list[float | None]] = {}
    for view, faults in faulty_horizons(paper):
        sharing.setdefault(tuple(faults), []).append(view.index.horizon)
    for shared, times in sharing.items():
        clause = Say("variation.faults_at", horizons=times, arm=paper.question.primary, faults=findings.worded(shared))
        yield findings.placed(clause)


def measures_at_other_horizons(paper: Paper) -> Iterator[Say]:
    """For the abstract, the numbers behind those faults."""
    for view, _ in faulty_horizons(paper):
        records = [one for one in findings.calibration(view, paper.question.primary) if one.measure in _OF_RISKS]
        values = [Say("findings.value", result=one, see=findings.NOWHERE) for one in records if side(one, 1) in OFF]
        arm = paper.question.primary
        clause = Say("variation.values_at", model=arm.model, horizon=view.index.horizon, values=values)
        yield findings.continued(paper, clause, arm, findings.named_set(paper))


def _primary_comparison(paper: Paper) -> Iterator[Say]:
    """Its estimates at a further horizon, which get no verdict."""
    question, measure = paper.question, paper.question.primary_measure
    is_recalibrated = question.aim == "recalibration" and question.primary.model not in paper.steps.scores
    if not is_recalibrated and question.aim != "comparison":
        return
    reference = None if is_recalibrated else question.reference
    if reference and not all(paper.index.offers(arm, measure) for arm in (reference, question.primary)):
        return
    change = paper.reading.change(question.primary, measure, reference)
    if change.difference.estimate is not None and change.verdict != "unchanged":
        values = {"change": change.difference, "see": findings.NOWHERE}
        if reference:
            clause = Say("findings.rival_estimate", own=change.after, other=change.before, **values)
        else:
            clause = Say("findings.effect_estimate", before=change.before, after=change.after, **values)
        yield Say("variation.at", horizon=paper.index.horizon, clause=clause)


def horizons(paper: Paper) -> Items:
    main = paper.main
    if len(main.horizons) < 2:
        return
    yield from _heading(main, "horizons")
    arm, views = main.question.primary, main.lead.horizons
    shown = views if len(views) <= _MOST_LEVELS else [views[0], views[-1]]
    sample = main.lead.sample if len(main.sets) > 1 else None
    measures = [
        "auc",
        *(record.measure for record in findings.calibration(main.lead, arm) if record.measure in _OF_RISKS),
    ]
    for at, measure in enumerate(measures):
        records = [record for view in shown if (record := view.index.estimate(arm, measure)).estimate is not None]
        entries = [Say("variation.at_horizon", result=record) for record in records]
        if entries:
            see = findings.NOWHERE if at else See("tbl-horizons")
            clause = Say("variation.each", arm=arm, measure=measure, entries=entries, see=see)
            yield Say("findings.plainly", clause=clause) if at else findings.continued(paper, clause, arm, sample)
    yield from _faults_at_other_horizons(main.lead)
    for view in (view for view in shown if view is not main.lead):
        yield from _primary_comparison(view)
    yield from displays.horizons(paper)


def _place(paper: Paper, record: Estimate, level: Level, centres: bool, column_known: bool = False) -> Say:
    if centres:
        return Say("variation.in_centre", result=record, column=level.column, value=level.value)
    return Say("variation.in_subgroup", result=record, value=cohort.category(paper, *level), known=column_known)


def _estimates(paper: Paper, strata: Strata, measure: str, centres: bool, see: See) -> Iterator[Say]:
    """The clause that gives a measure in each of a few levels of one column, or else its range."""
    arm = paper.question.primary
    pairs = [(paper.index.estimate(arm, measure, subgroup=level.key), level) for level in strata.quoted(measure)]
    pairs = [pair for pair in pairs if pair[0].estimate is not None]
    extremes, columns = strata.range(measure), {level.column for _, level in pairs}
    if (len(pairs) > _MOST_LEVELS or len(columns) > 1) and extremes:
        lowest, highest = (_place(paper, *end, centres) for end in (extremes.lowest, extremes.highest))
        yield Say("variation.range", arm=arm, measure=measure, lowest=lowest, highest=highest, see=see)
    elif pairs:
        needs_column = not centres and any(cohort.needs_column(paper, *level) for _, level in pairs)
        entries = [_place(paper, *pair, centres, needs_column) for pair in pairs]
        values = {"arm": arm, "measure": measure, "entries": entries, "see": see}
        yield (
            Say("variation.by_column", column=columns.pop(), **values)
            if needs_column
            else Say("variation.each", **values)
        )


def where(column: str, centres: bool) -> Say:
    return Say("variation.between_centres") if centres else Say("variation.between_subgroups", column=column)


def of_column(paper: Paper, strata: Strata, column: str) -> Strata:
    return paper.reading.strata([level for level in strata.levels if level.column == column])


def _differences(paper: Paper, strata: Strata, centres: bool) -> Iterator[Say]:
    for column in dict.fromkeys(test.column for test in strata.differing):
        tests = [test for test in strata.differing if test.column == column]
        place = where(column, centres)
        if len(tests) == 1:
            yield Say("variation.differed", measure=tests[0].measure, p=tests[0].p, where=place)
        else:
            entries = [Say("variation.test", measure=test.measure, p=test.p) for test in tests]
            yield Say("variation.several_differed", entries=entries, where=place)


def between_sets(paper: Paper) -> Iterator[Say]:
    if clear := [test for test in paper.reading.between_sets if test.clear]:
        entries = [Say("variation.test", measure=test.measure, p=test.p) for test in clear]
        is_before = paper.reading.arm_between_sets != paper.question.primary
        yield Say("variation.sets_differed_before" if is_before else "variation.sets_differed", entries=entries)


def ends_over_sets(paper: Paper) -> list[tuple[Estimate, Sample]]:
    """The lowest and the highest estimate of the measure in which the external sets differed most clearly."""
    tests, arm = paper.reading.between_sets, paper.reading.arm_between_sets
    if not (tests and tests[0].clear):
        return []
    pairs = [(one.index.estimate(arm, tests[0].measure), one.sample) for one in paper.sets]
    ordered = sorted((pair for pair in pairs if pair[0].estimate is not None), key=lambda pair: pair[0].estimate or 0)
    return [ordered[0], ordered[-1]]


def arm_tested(paper: Paper, tests: list[Heterogeneity]) -> Arm:
    """The arm to name with some tests: the uncalibrated one, if they are of ranks that recalibration left alone."""
    arm = paper.question.primary
    are_same = arm.calibrator != NONE and all(
        paper.reading.change(arm, one.measure).verdict == "unchanged" for one in tests
    )
    return Arm(arm.model, NONE) if are_same else arm


def clear_differences(paper: Paper) -> Iterator[Say]:
    """For the abstract: the differences between sets or subgroups that a test shows, and their size."""
    yield from between_sets(paper)
    if (sets := ends_over_sets(paper)) and len(paper.sets) > 2:
        lowest, highest = (Say("findings.result_in", result=record, sample=sample) for record, sample in sets)
        yield Say("variation.ends_of", measure=sets[0][0].measure, lowest=lowest, highest=highest)
    arm, strata = paper.question.primary, paper.reading.strata(paper.layout.levels(centres=False))
    for column in list(dict.fromkeys(test.column for test in strata.differing))[:_MOST_COLUMNS]:
        own = of_column(paper, strata, column)
        test = min(own.differing, key=lambda test: test.p)
        clause = Say("variation.differed_for", arm=arm, measure=test.measure, p=test.p, column=column)
        yield findings.continued(
            paper, clause, arm_tested(paper, [test]), Sample("pooled") if len(paper.sets) > 1 else None
        )
        if ends := own.range(test.measure):
            lowest, highest = (_place(paper, *end, False, True) for end in (ends.lowest, ends.highest))
            is_pair = len(own.quoted(test.measure)) == 2
            name = (
                "ends_of_larger"
                if len(own.quoted(test.measure)) < len(own.levels)
                else "both_ends"
                if is_pair
                else "ends"
            )
            yield Say(f"variation.{name}", lowest=lowest, highest=highest)


def across_centres(paper: Paper) -> Iterator[Say]:
    """For the abstract, which would otherwise give only pooled results."""
    arm, strata = paper.question.primary, paper.reading.strata(paper.layout.levels(centres=True))
    ranges = filter(None, map(strata.range, paper.layout.level_measures[:3]))
    if entries := [Say("variation.span", lowest=ends.lowest[0], highest=ends.highest[0]) for ends in ranges]:
        name = "variation.across_larger" if strata.unquoted else "variation.across_centres"
        yield findings.continued(paper, Say(name, model=arm.model, entries=entries), arm)
    yield from _differences(paper, strata, centres=True)


def _lower_within(paper: Paper, centres: bool) -> Iterator[Say]:
    """That the AUC of all the rows owes much to the gaps between the levels of a column."""
    arm, levels = paper.question.primary, paper.layout.levels(centres)
    if not levels or len(paper.sets) > 1 or paper.index.results.task == "multiclass":
        return
    whole, strata = paper.index.estimate(arm, "auc"), paper.reading.strata(levels)
    for column in list(dict.fromkeys(level.column for level in levels))[:_MOST_COLUMNS]:
        own = of_column(paper, strata, column)
        ends = None if own.unquoted else own.range("auc")
        if ends and (ends.highest[0].estimate or 0) < (whole.estimate or 0) - _MUCH_LOWER:
            values = {"whole": whole, "highest": ends.highest[0], "model": arm.model, "column": column}
            yield Say("variation.lower_in_centres" if centres else "variation.lower_in_subgroups", **values)


def _strays_in(paper: Paper, strata: Strata, measure: str) -> bool:
    """Whether the interval of a measure of calibration excludes 1 in one of a few levels, but not in the whole."""
    arm, levels = paper.question.primary, strata.quoted(measure)
    if len(levels) > _MOST_LEVELS or side(paper.index.estimate(arm, measure), 1) in OFF:
        return False
    return any(side(paper.index.estimate(arm, measure, subgroup=level.key), 1) in OFF for level in levels)


def _of_levels(paper: Paper, strata: Strata, centres: bool, see: See) -> Iterator[Say]:
    """The first measure in some levels, how they differed, and the measures of calibration that call for it."""
    first, pooled = paper.layout.level_measures[0], Sample("pooled") if len(paper.sets) > 1 else None
    for clause in _estimates(paper, strata, first, centres, see):
        yield findings.continued(paper, clause, paper.question.primary, pooled)
    faulty = (name for name in _OF_RISKS if name in paper.layout.forest_measures and _strays_in(paper, strata, name))
    for measure in [test.measure for test in strata.differing if test.measure != first][:1] or faulty:
        yield from map(findings.placed, _estimates(paper, strata, measure, centres, findings.NOWHERE))
    yield from _differences(paper, strata, centres)


def _findings(paper: Paper, levels: list[Level], centres: bool, see: See) -> Iterator[Say]:
    strata, columns = paper.reading.strata(levels), list(dict.fromkeys(level.column for level in levels))
    parts = [of_column(paper, strata, column) for column in columns] if len(columns) <= _MOST_COLUMNS else [strata]
    quoted = [part for part in parts if len(part.unquoted) < len(part.levels)]
    for at, part in enumerate(quoted):
        yield from _of_levels(paper, part, centres, findings.NOWHERE if at else see)
    if not quoted:
        yield Say("variation.too_small", n=len(levels), fewest=paper.layout.fewest_quoted, see=see)
    elif strata.unquoted:
        name, fewest = "variation.small_centres" if centres else "variation.small_subgroups", paper.layout.fewest_quoted
        clause = Say(name, n=len(strata.unquoted), fewest=fewest)
        if len(strata.unquoted) == 1:
            column, value = strata.unquoted[0]
            level = {"column": column, "value": value} if centres else {"value": cohort.category(paper, column, value)}
            clause = Say("variation.small_centre" if centres else "variation.small_subgroup", fewest=fewest, **level)
            size = paper.index.estimate(paper.question.primary, "auc", subgroup=strata.unquoted[0].key)
            if centres and size.events is not None and not paper.manuscript.small_cells and not paper.index.horizon:
                clause = Say("variation.centre_with", size=size, **level)
        yield Say("variation.but_for_ratio", clause=clause) if strata.ratio_only else findings.placed(clause)
    differing = {test.measure for test in strata.differing}
    if others := [test for test in strata.tests if test.measure not in differing]:
        measures = list(dict.fromkeys(test.measure for test in others))
        unclear = "variation.centres_unclear" if centres else "variation.subgroups_unclear"
        nearest = min(others, key=lambda test: test.p)
        name = "only_p" if len(others) == 1 else "smallest_p" if nearest.p < 1 else "every_p"
        test = Say(f"variation.{name}", p=nearest.p, measure=nearest.measure)
        arm = paper.question.primary
        yield findings.framed(paper, Say(unclear, model=arm.model, measures=measures, test=test), arm)
    yield from _lower_within(paper, centres)
    if paper.question.aim == "comparison":
        yield from _of_reference(paper, levels, centres)


def _of_reference(paper: Paper, levels: list[Level], centres: bool) -> Iterator[Say]:
    """In each column, the clearest difference between levels for the model that the first is compared with."""
    arm = paper.question.reference
    tests = sorted(paper.reading.strata(levels, arm).differing, key=lambda test: -test.p)
    for test in list({test.column: test for test in tests}.values())[:_MOST_COLUMNS]:
        own = [level for level in levels if level.column == test.column]
        if ends := paper.reading.strata(own, arm).range(test.measure):
            lowest, highest = (_place(paper, *end, centres, True) for end in (ends.lowest, ends.highest))
            values = {"measure": test.measure, "p": test.p, "where": where(test.column, centres)}
            yield Say("variation.reference_differed", model=arm.model, lowest=lowest, highest=highest, **values)


def _summaries(paper: Paper) -> Iterator[Say]:
    index, arm = paper.index, paper.question.primary
    summaries, predictions = [], []
    for measure in (name for name in paper.layout.level_measures[:3] if index.has(arm, name, SUMMARY)):
        summary, spread = index.estimate(arm, measure, SUMMARY), index.statistic(arm, measure, SUMMARY)
        if summary.estimate is not None and spread.get("prediction_lower") is not None:
            is_share = measure == "accuracy"
            ends = spread["prediction_lower"], spread["prediction_upper"]
            new = Interval(summary.estimate, *ends, digits=0 if is_share else 2, percent=is_share)
            summaries.append(Say("variation.summary_of", result=summary))
            predictions.append(Say("variation.prediction_of", measure=measure, new=new))
    is_many = paper.layout.predicts_a_centre
    if summaries:
        yield Say(
            "variation.summaries",
            model=arm.model,
            entries=summaries,
            see=findings.NOWHERE if is_many else See("tbl-centres"),
        )
    if summaries and paper.reading.strata(paper.layout.levels(centres=True)).unquoted:
        yield Say("variation.with_smaller")
    if summaries and is_many:
        yield Say("variation.predictions", entries=predictions, see=See("tbl-centres"))


def centres(paper: Paper) -> Items:
    if levels := paper.layout.levels(centres=True):
        yield from _heading(paper, "centres")
        yield from _findings(paper.main, levels, True, See("fig-centres"))
        yield from _summaries(paper.main)
        if paper.reading.alert("two_centres"):
            yield Say("variation.two_centres")
        yield from displays.centres(paper)


def subgroups(paper: Paper) -> Items:
    if levels := paper.layout.levels(centres=False):
        yield from _heading(paper, "subgroups")
        yield from _findings(paper.main, levels, False, See("fig-subgroups"))
        yield from displays.subgroups(paper)
