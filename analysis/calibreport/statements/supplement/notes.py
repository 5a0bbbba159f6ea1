"""The headings, and the sentences of captions and notes, that the supplement's sections share."""

from collections.abc import Iterable, Iterator

from calibreport.results import NONE, Arm
from calibreport.statements.base import Heading, Say
from calibreport.statements.displays import captions
from calibreport.statements.paper import Paper


def section(title: Say, label: str = "") -> Heading:
    """A heading within the Supplementary Results."""
    return Heading(label, title, 3, ["unnumbered"])


def abbreviations(paper: Paper, measures: Iterable[str], *others: str) -> Iterator[Say]:
    """Spells out those of `measures` that some arm has, "CI" if the estimates have intervals, and `others`."""
    arms = paper.question.arms()
    offered = [name for name in measures if any(paper.index.offers(arm, name) for arm in arms)]
    return captions.abbreviations(offered, *others, *(["ci"] if captions.has_intervals(paper) else []))


def horizon(paper: Paper) -> Iterator[Say]:
    if paper.index.horizon:
        yield Say("supplement.horizon", horizon=paper.index.horizon)


def _test_rows(paper: Paper) -> Iterator[Say]:
    if paper.evaluation.refitted and not paper.index.external:
        yield captions.cross_validated(paper)
    elif len(paper.sets) < 2 and paper.sample.kind != "all":
        yield Say("supplement.of_sample", sample=paper.sample)


def source_of_estimates(paper: Paper, beside_apparent: bool = False) -> Iterator[Say]:
    """Which rows and horizon a table's estimates are for, unless that goes without saying."""
    if paper.index.corrected:
        yield from captions.how_estimated(paper, beside_apparent)
    else:
        yield from _test_rows(paper)
    yield from horizon(paper)


def source_of_curves(paper: Paper) -> Iterator[Say]:
    """The same for a figure. An optimism correction has only apparent curves and counts."""
    if paper.index.corrected:
        yield Say("captions.apparent_plot")
    else:
        yield from _test_rows(paper)
    yield from horizon(paper)


def named_arm(paper: Paper, arm: Arm) -> Say:
    """An arm within a sentence. It speaks of recalibration only if the study has a calibrator."""
    if arm.calibrator != NONE:
        return Say("supplement.arm_after", model=arm.model, calibrator=arm.calibrator)
    return Say("supplement.arm_before" if paper.question.calibrators else "supplement.arm", model=arm.model)
