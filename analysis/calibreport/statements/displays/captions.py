"""What the captions and notes of many displays have in common."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from calibreport.reading.binary import BinaryReading
from calibreport.results import NONE, Arm
from calibreport.statements.base import Sample, Say
from calibreport.statements.paper import Paper

_ABBREVIATIONS = {
    **{name: name for name in ("auc", "oe_ratio", "ici", "ece", "mce", "mcc", "ppv", "npv")},
    **dict.fromkeys(("top_label_ece", "classwise_ece"), "ece"),
    **dict.fromkeys(("uno_c", "harrell_c"), "c_index"),
    **dict.fromkeys(("e50", "e90", "emax"), "e50"),
    **dict.fromkeys(("cloglog_intercept", "cloglog_slope"), "cloglog"),
    "cox_ici": "ici",
}
"""The abbreviation in each measure's name."""


class Rows(NamedTuple):
    """The rows that a display is about. A caption names their sample, or counts them if they are all the data."""

    sample: Sample
    n: int


def shown(paper: Paper) -> Paper:
    """The scope of a display of the test data: all of them, or the study's only external set."""
    return paper.lead if len(paper.sets) == 1 else paper


def tested_rows(paper: Paper) -> Rows:
    names = [one.index.set_name for one in paper.sets]
    return Rows(Sample("external", names) if names else paper.sample, paper.evaluation.tested.n)


def subject(paper: Paper, arms: Iterable[Arm]) -> dict[str, Any]:
    """The arguments by which a title names its models, their outcome and the test data."""
    models = list(dict.fromkeys(arm.model for arm in arms))
    return {"models": models, "horizon": paper.index.horizon, "rows": tested_rows(paper)}


def numbered(label: str, position: int) -> str:
    """The label of one of several like displays, counted from 0.

    >>> numbered("fig-splines", 0), numbered("fig-splines", 1)
    ('fig-splines', 'fig-splines-2')
    """
    return f"{label}-{position + 1}" if position else label


def batches(items: Sequence[Any], size: int) -> list[list[Any]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def has_intervals(paper: Paper) -> bool:
    return bool(paper.evaluation.tested.interval or paper.evaluation.approximate)


def stages(arms: Iterable[Arm]) -> Iterator[Say]:
    """Names the calibrator of some arms, if they have one."""
    calibrators = dict.fromkeys(arm.calibrator for arm in arms)
    for calibrator in (name for name in calibrators if name != NONE):
        yield Say("captions.before_and_after" if NONE in calibrators else "captions.after", calibrator=calibrator)


def how_plotted(paper: Paper) -> Iterator[Say]:
    """Warns that an optimism correction has only apparent curves and counts."""
    if paper.index.corrected:
        yield Say("captions.apparent_plot")


def cross_validated(paper: Paper) -> Say:
    """Says that estimates are cross-validated, which those of a published or supplied model are not."""
    fitted = paper.steps.fitted
    if fitted and set(paper.question.models) - set(fitted):
        name = "fitted_and_recalibrated" if paper.whole.question.calibrators else "fitted_cross_validated"
        return Say(f"captions.{name}", fitted=fitted)
    return Say("captions.cross_validated")


def how_estimated(paper: Paper, beside_apparent: bool = False) -> Iterator[Say]:
    """Says where estimates come from, unless that is simply the test data."""
    if paper.index.out_of_bag:
        yield Say("captions.out_of_bag" if beside_apparent else "captions.all_out_of_bag")
    elif paper.index.corrected:
        yield Say("captions.corrected" if beside_apparent else "captions.all_corrected")
    elif paper.evaluation.refitted:
        yield cross_validated(paper)
    elif paper.question.calibrators and len(paper.steps.design.splits) > 1:
        yield Say("captions.recalibration_cross_validated")


def abbreviations(measures: Iterable[str], *others: str) -> Iterator[Say]:
    """Spells out the abbreviations in the names of `measures`, and `others` such as "ci"."""
    codes = {*(_ABBREVIATIONS[name] for name in measures if name in _ABBREVIATIONS), *others}
    if codes:
        yield Say("captions.abbreviations", codes=sorted(codes))


def abbreviations_with_ci(paper: Paper, measures: Iterable[str]) -> Iterator[Say]:
    """The same, for a table whose headings say "CI" if the study has intervals."""
    return abbreviations(measures, *(["ci"] if has_intervals(paper) else []))


def pinned_measures(paper: Paper, arm: Arm) -> tuple[str, ...]:
    """The measures of an arm that the design draws towards their ideal, whatever the truth."""
    if not isinstance(paper.reading, BinaryReading) or not paper.index.has_risks(arm):
        return ()
    of_mean = ("oe_ratio", "calibration_intercept")
    return {"": (), "mean": of_mean, "both": (*of_mean, "calibration_slope")}[paper.reading.calibration(arm).pinned]


def kind_of_counts(paper: Paper) -> Iterator[Say]:
    """Says why the counts of a confusion matrix are not those of rows."""
    if paper.steps.weights:
        yield Say("captions.weighted_counts")
    if paper.evaluation.censored:
        yield Say("captions.estimated_counts")
    if paper.steps.design.repeats > 1:
        yield Say("captions.mean_counts")
