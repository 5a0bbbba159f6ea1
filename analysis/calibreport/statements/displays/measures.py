"""The main table of performance, the calibration plots, and both at each horizon."""

from collections.abc import Iterator
from typing import Any

from calibreport.core.binning import LEFT_OUT
from calibreport.reading.curve import has_few_risks
from calibreport.results import NONE, Arm, Estimate
from calibreport.results.records import BETWEEN_RUNS
from calibreport.statements.base import Figure, Items, Say, Table
from calibreport.statements.displays import captions
from calibreport.statements.displays.captions import batches, numbered, shown, subject
from calibreport.statements.paper import Paper
from calibreport.statements.styles import ARMS_ABREAST, HOLLOW, MEASURES_ABREAST, MOST_SETS

_BY_HORIZON = ("uno_c", "auc", "calibration_slope", "oe_ratio", "brier")
OPPOSITE_LIMITS = "inverted_bounds"
"""The kind of interval that a difference takes from the limits of its two estimates, with no pairing."""


def _size(paper: Paper, tested: Estimate) -> Say:
    if tested.events is None:
        return Say("captions_measures.size", n=tested.n)
    if paper.index.horizon:
        return Say("captions_measures.events_by", n=tested.n, events=tested.events, horizon=paper.index.horizon)
    return Say("captions_measures.events", n=tested.n, events=tested.events)


def _based_on(paper: Paper, apparent: list[str]) -> Say:
    """The size of the test data, and that of other data in which some models have `apparent` results."""
    tested = _size(paper, paper.evaluation.tested)
    if not apparent or paper.index.corrected:
        return Say("captions_measures.based_on", tested=tested)
    fitted = paper.index.estimate(Arm(apparent[0], NONE), "auc", "train")
    return Say("captions_measures.based_on_both", apparent=_size(paper, fitted), tested=tested)


def _pairing(paper: Paper, measures: list[str]) -> Iterator[Say]:
    """How the differences were made. A measure that aims at a value has none in the table."""
    compared = [name for name in measures if paper.index.measures[name].better != "nearer"]
    if any(one.measure in compared and one.interval == OPPOSITE_LIMITS for one in paper.index.results.differences):
        yield Say("captions_measures.mostly_paired")
    elif compared:
        yield Say("captions_measures.paired")


def _ideals(paper: Paper, measures: list[str]) -> Iterator[Say]:
    """The ideal values of the measures for which neither higher nor lower is better."""
    by_ideal: dict[float | None, list[str]] = {}
    for info in (paper.index.measures[name] for name in measures):
        if info.better == "nearer":
            by_ideal.setdefault(info.ideal, []).append(info.name)
    if by_ideal:
        entries = [Say("captions_measures.ideal", value=ideal, measures=names) for ideal, names in by_ideal.items()]
        yield Say("captions_measures.ideals", entries=entries)


def _threshold(paper: Paper, measures: list[str]) -> Iterator[Say]:
    """The threshold of the measures that classify. The name of net benefit holds its own."""
    topics = {name: paper.index.measures[name].topic for name in measures if name != "net_benefit"}
    if paper.index.results.task == "multiclass" or "classification" not in topics.values():
        return
    if paper.steps.measures.rule:
        yield Say("captions_measures.chosen_threshold")
    else:
        yield Say("captions_measures.threshold", threshold=paper.steps.measures.threshold)


def performance_notes(paper: Paper, measures: list[str], arms: list[Arm], whole: bool = False) -> Iterator[Say]:
    """The notes of a table that sets these arms side by side. The `whole` of the results includes apparent ones."""
    apparent = [arm.model for arm in arms if whole and paper.layout.shows_apparent(arm.model)]
    if not paper.sets:
        yield _based_on(paper, apparent)
    is_score = len(arms) == 1 and arms[0].calibrator != NONE and arms[0].model in paper.steps.scores
    is_judged = is_score and arms[0] == paper.question.primary
    if is_score:
        yield Say("captions.after" if is_judged else "captions_measures.risks_after", calibrator=arms[0].calibrator)
    if is_judged and len(paper.steps.design.splits) > 1 and not paper.index.corrected:
        yield Say("captions.conversion_cross_validated")
    else:
        yield from captions.how_estimated(paper, bool(apparent))
    if captions.has_intervals(paper):
        yield Say("captions_measures.intervals")
    if len(arms) > 1:
        yield from _pairing(paper, measures)
    yield from _threshold(paper, measures)
    yield from _ideals(paper, measures)
    has_runs = any(paper.lead.index.has(arm, name, BETWEEN_RUNS) for arm in arms for name in measures)
    yield from captions.abbreviations(measures, *(["sd"] if has_runs else []))


def _tables(paper: Paper) -> Iterator[tuple[str, list[Arm], dict[str, Any]]]:
    """The kind, arms and options of the main table, and of any that continue it."""
    layout, question = paper.layout, paper.question
    has_every_model = bool(paper.sets) or question.aim != "recalibration"
    arms = question.arms(question.models if has_every_model else layout.featured, question.first_calibrators)

    def offered(measures: list[str]) -> list[str]:
        return [name for name in measures if any(paper.index.offers(arm, name) for arm in arms)] or ["auc"]

    if paper.sets:
        measures = offered(layout.table_measures if len(arms) == 1 else layout.abreast_measures)
        for sets in batches([one.scope.within for one in paper.sets], MOST_SETS):
            yield "sets_abreast", arms, {"sets": sets, "measures": measures}
    elif layout.further and has_every_model:
        for measures in batches(offered(layout.abreast_measures), MEASURES_ABREAST):
            yield "models_abreast", arms, {"measures": measures, "whole": True}
    elif len(arms) == 2 and len(with_risks := paper.index.with_risks(arms)) == 1 and question.calibrators:
        yield "recalibrated_score", with_risks, {"measures": offered(layout.table_measures)}
    else:
        yield "side_by_side", arms, {"measures": offered(layout.table_measures)}


def _performance_tables(paper: Paper) -> Items:
    for position, (kind, arms, options) in enumerate(_tables(paper)):
        caption = [Say("captions_measures.performance", **subject(paper, arms))]
        if not paper.index.corrected and any(paper.layout.shows_apparent(arm.model) for arm in arms):
            caption = [Say("captions_measures.performance_in_both", **subject(paper, arms))]
        if position:
            caption.append(Say("captions.continued"))
        notes = list(performance_notes(paper, options["measures"], arms, whole=True))
        yield Table(numbered("tbl-performance", position), kind, paper.scope, caption, notes, options)


def models_in_one_plot(paper: Paper, label: str) -> Items:
    """The calibration curves of every model that has risks."""
    arms = paper.index.with_risks(paper.question.arms(calibrators=[paper.question.primary.calibrator]))
    if not arms:
        return
    caption = [Say("captions_measures.calibration", **subject(paper, arms)), *captions.stages(arms)]
    caption += [*captions.how_plotted(paper), Say("captions_measures.diagonal")]
    alt = Say("captions_measures.overlay_alt")
    yield Figure(label, "calibration_of_models", paper.scope, caption, alt, {"arms": arms})


def _how_to_read_calibration(paper: Paper, arms: list[Arm]) -> Iterator[Say]:
    is_merged = paper.layout.merges_groups(arms)
    if paper.layout.style.calibration == "reliability":
        yield Say("captions_measures.confidence")
        curves = (one.index.curve(arm, "reliability") for one in paper.sets or [paper] for arm in arms)
        if any(0 < (share or 0) < HOLLOW for curve in curves for share in curve.get("share", [])):
            yield Say("captions_measures.hollow", share=HOLLOW)
    else:
        few = [has_few_risks(one.index.curve(arm, "risks")) for one in paper.sets or [paper] for arm in arms]
        if all(few):
            yield Say("captions_measures.only_points")
        else:
            yield Say("captions_measures.pseudo_values" if paper.evaluation.censored else "captions_measures.lowess")
            yield from [Say("captions_measures.some_points")] if any(few) else []
        yield Say("captions_measures.weighted_risks" if paper.evaluation.censored else "captions_measures.risks")
        if paper.index.corrected and not all(few):
            yield Say("captions_measures.trimmed")
        elif any(one.layout.cut_off(arms, "", []) for one in paper.sets or [paper]):
            yield Say("captions_measures.cut_off", share=LEFT_OUT)
    if is_merged:
        yield Say("captions_measures.merged")


def _calibration(paper: Paper) -> Items:
    layout, question = paper.layout, paper.question
    if layout.abreast and layout.further:
        yield from models_in_one_plot(paper, "fig-calibration")
        return
    stages = [question.primary.calibrator] if layout.abreast else question.first_calibrators
    models = layout.featured[:1] if paper.sets and len(stages) > 1 else layout.featured
    arms = paper.index.with_risks(question.arms(models, stages))
    if not arms:
        return
    caption = [Say("captions_measures.calibration", **subject(paper, arms)), *captions.stages(arms)]
    if paper.evaluation.refitted and all(arm.model in paper.steps.fitted for arm in arms):
        caption.append(Say("captions.cross_validated"))
    caption += [*captions.how_plotted(paper), *_how_to_read_calibration(paper, arms)]
    plot = layout.style.calibration
    kind, options = ("set_calibration", {"arms": arms}) if paper.sets else (plot, {"arms": arms, "columns": 2})
    yield Figure("fig-calibration", kind, paper.scope, caption, Say(f"captions_measures.{plot}_alt"), options)


def performance(paper: Paper) -> Items:
    yield from _performance_tables(shown(paper.whole))
    # A score that is not judged under its calibrator has no other risks to plot.
    has_risks = paper.index.with_risks(paper.main.question.arms())
    yield from _calibration(shown(paper.main if has_risks else paper.whole))


def horizons(paper: Paper) -> Items:
    paper = shown(paper.main)
    layout, question, times = paper.layout, paper.question, paper.index.horizons
    if len(times) < 2:
        return
    judged = [question.primary.calibrator]
    arms = question.arms(layout.featured, judged if layout.abreast else question.first_calibrators)
    arms += question.arms(layout.further, judged) if layout.further else []
    measures = [name for name in _BY_HORIZON if any(paper.index.offers(arm, name) for arm in arms)]
    notes = [*captions.how_estimated(paper), *captions.abbreviations_with_ci(paper, measures)]
    for position, batch in enumerate(batches(range(len(times)), ARMS_ABREAST)):
        caption = [Say("captions_measures.by_horizon", **subject(paper, arms) | {"horizon": None})]
        caption += captions.stages(arms)
        if position:
            caption.append(Say("captions.continued"))
        options = {"arms": arms, "horizons": batch, "measures": measures}
        yield Table(numbered("tbl-horizons", position), "by_horizon", paper.scope, caption, notes, options)
    if plotted := paper.index.with_risks([question.primary]):
        caption = [Say("captions_measures.calibration_by_horizon", **subject(paper, plotted) | {"horizon": None})]
        caption += [*captions.stages(plotted), *captions.how_plotted(paper)]
        caption += _how_to_read_calibration(paper, plotted)
        alt = Say("captions_measures.calibration_alt")
        yield Figure("fig-horizons", "calibration_by_horizon", paper.scope, caption, alt, {"arms": plotted})
