"""The headings, and the sentences of captions and notes, that the supplement's sections share."""

from collections.abc import Iterable, Iterator, Sequence

from calibreport.results import NONE, Arm
from calibreport.statements.base import Heading, Say
from calibreport.statements.paper import Paper

_ABBREVIATED = {
    "auc": "auc",
    "cloglog_intercept": "cloglog",
    "cloglog_slope": "cloglog",
    "e50": "e50",
    "ece": "ece",
    "top_label_ece": "ece",
    "classwise_ece": "ece",
    "ici": "ici",
    "mcc": "mcc",
    "mce": "mce",
    "npv": "npv",
    "oe_ratio": "oe",
    "ppv": "ppv",
}
"""The abbreviation in the name of each measure that has one."""


def section(title: Say, label: str = "") -> Heading:
    """A heading within the Supplementary Results."""
    return Heading(label, title, 3, ["unnumbered"])


def abbreviations(paper: Paper, measures: Iterable[str] = (), also: Iterable[str] = ()) -> Iterator[Say]:
    """Spells out the names of those `measures` that some arm has, and the abbreviations in `also`."""
    arms = paper.question.arms()
    shown = (name for name in measures if any(paper.index.offers(arm, name) for arm in arms))
    if codes := sorted({*(_ABBREVIATED[name] for name in shown if name in _ABBREVIATED), *also}):
        yield Say("supplement.abbreviations", entries=[Say("supplement.abbreviation", code=code) for code in codes])


def interval(paper: Paper) -> list[str]:
    """The abbreviation of a confidence interval, if the estimates have any."""
    return ["ci"] if paper.evaluation.tested.interval or paper.evaluation.approximate else []


def horizon(paper: Paper) -> Iterator[Say]:
    if paper.index.horizon:
        yield Say("supplement.horizon", horizon=paper.index.horizon)


def _test_rows(paper: Paper) -> Iterator[Say]:
    if paper.evaluation.refitted and not paper.index.external:
        yield Say("supplement.cross_validated")
    elif len(paper.sets) < 2 and paper.sample.kind != "all":
        yield Say("supplement.of_sample", sample=paper.sample)


def source_of_estimates(paper: Paper) -> Iterator[Say]:
    """Which rows and horizon a table's estimates are for, unless that goes without saying."""
    if paper.index.corrected:
        yield Say("supplement.out_of_bag" if paper.index.out_of_bag else "supplement.corrected")
    else:
        yield from _test_rows(paper)
    yield from horizon(paper)


def source_of_curves(paper: Paper) -> Iterator[Say]:
    """The same for a figure. An optimism correction has only apparent curves and counts."""
    if paper.index.corrected:
        yield Say("supplement.apparent")
    else:
        yield from _test_rows(paper)
    yield from horizon(paper)


def named_arm(paper: Paper, arm: Arm) -> Say:
    """An arm within a sentence. It speaks of recalibration only if the study has a calibrator."""
    if arm.calibrator != NONE:
        return Say("supplement.arm_after", model=arm.model, calibrator=arm.calibrator)
    return Say("supplement.arm_before" if paper.question.calibrators else "supplement.arm", model=arm.model)


def pinned(paper: Paper, arms: Sequence[Arm]) -> Iterator[Say]:
    """Says for which of `arms` the design fixes the O:E ratio."""
    if "oe_ratio" not in paper.index.measures:
        return
    with_risks = paper.index.with_risks(arms)
    fixed = [arm for arm in with_risks if paper.reading.pinned(arm)]
    if fixed and fixed == with_risks:
        yield Say("supplement.pinned")
    elif fixed:
        calibrators = [arm.calibrator for arm in fixed if arm.calibrator != NONE]
        stages = [Say("supplement.before")] if fixed[0].calibrator == NONE else []
        if calibrators:
            stages.append(Say("supplement.after", calibrators=calibrators))
        yield Say("supplement.pinned_at", stages=stages)
