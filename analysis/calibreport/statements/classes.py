"""The findings on several classes that the abstract, its conclusions and the Results share."""

from collections import Counter
from collections.abc import Iterator

from calibreport.reading.multiclass import MulticlassReading
from calibreport.reading.verdicts import side
from calibreport.results import Arm, Estimate
from calibreport.statements import cohort, findings
from calibreport.statements.base import Say, See
from calibreport.statements.paper import Paper

_MOST_LISTED = 3
RARELY = 0.1
"""A class of which less than this share was identified is all but missed."""


def values(paper: Paper, records: list[Estimate], see: See) -> Say:
    """The clause that gives one measure for each of a few classes, or else its range. `records` rise in value."""
    if len(records) > _MOST_LISTED:
        return Say("performance.by_class", lowest=records[0], highest=records[-1], see=see)
    ordered = sorted(records, key=lambda record: paper.layout.place(paper.steps.data.outcome, record.class_))
    entries = [Say("performance.for_class", result=record) for record in ordered]
    return Say("performance.each_class", result=records[0], entries=entries, see=see)


def spread(paper: Paper, arm: Arm) -> Iterator[Say]:
    """The fault that the slopes of most classes share."""
    if isinstance(paper.reading, MulticlassReading) and (shared := paper.reading.spread_of_classes(arm)):
        other = "moderate" if shared[0] == "extreme" else "extreme"
        name = "all_classes" if shared[1] == len(paper.index.classes) else "most_classes"
        clause = Say(f"performance.{name}", code=shared[0], n=shared[1], of=len(paper.index.classes))
        if opposite := paper.reading.classes_with(arm, other):
            own = paper.reading.classes_with(arm, shared[0])
            clause = Say("performance.both_ways", code=shared[0], classes=own, other=other, others=opposite)
        yield findings.framed(paper, clause, arm)


def wrong_means(paper: Paper, arm: Arm) -> Iterator[Say]:
    """Which way the probabilities of each class erred."""
    if isinstance(paper.reading, MulticlassReading) and (faults := paper.reading.wrong_means(arm)):
        entries = [Say("findings.wrong_mean", code=fault, classes=names) for fault, names in faults.items()]
        yield Say("findings.wrong_means", entries=entries)


def doubts(paper: Paper, arm: Arm) -> Iterator[Say]:
    """What the intervals of single classes suggest, where no fault is shown overall."""
    if isinstance(paper.reading, MulticlassReading) and (faults := paper.reading.doubts(arm)):
        sharing: dict[tuple[str, ...], list[str]] = {}
        for name in dict.fromkeys(name for names in faults.values() for name in names):
            sharing.setdefault(tuple(fault for fault in faults if name in faults[fault]), []).append(name)
        entries = [
            Say("findings.doubt", faults=findings.worded(own, True), classes=names) for own, names in sharing.items()
        ]
        yield findings.framed(paper, Say("findings.doubts", entries=entries), arm)


def calibration(paper: Paper, arm: Arm) -> Iterator[Say]:
    """All that was wrong with an arm's probabilities, or may have been."""
    said = [*spread(paper, arm), *wrong_means(paper, arm), *doubts(paper, arm)]
    if findings.is_miscalibrated(paper, arm) and not list(spread(paper, arm)):
        yield from findings.calibration_verdict(paper, arm, in_full=False)
    yield from said


def commonest_share(paper: Paper) -> float | None:
    """The accuracy of always choosing the commonest class, unless weights or masks hide it."""
    sizes = cohort.classes(paper, tested=paper.sample.kind != "all")
    is_known = sizes and not paper.steps.weights and not paper.manuscript.small_cells
    return max(size.arguments["share"] for size in sizes) if is_known else None


def recalls(paper: Paper) -> list[tuple[float, str]]:
    """The share of each class that the first arm identified, from the lowest up. None if a count is masked."""
    matrix = paper.index.curve(paper.question.primary, "confusion")
    if not matrix or paper.reading.many_classes or paper.manuscript.small_cells:
        return []
    totals, right = Counter[int](), Counter[int]()
    for observed, predicted, count in zip(matrix["true"], matrix["predicted"], matrix["count"], strict=True):
        totals[int(observed)] += count
        right[int(observed)] += count * (observed == predicted)
    return sorted((right[at] / total, paper.index.classes[at]) for at, total in totals.items() if total)


def only_class(paper: Paper) -> str | None:
    """The class that the first arm always chose, if there is one."""
    matrix = {} if paper.manuscript.small_cells else paper.index.curve(paper.question.primary, "confusion")
    chosen = {int(at) for at, count in zip(matrix.get("predicted", []), matrix.get("count", []), strict=True) if count}
    return paper.index.classes[chosen.pop()] if len(chosen) == 1 else None


def is_idle(paper: Paper) -> bool:
    """Whether the first arm's accuracy was not clearly above that of always choosing the commonest class."""
    if not isinstance(paper.reading, MulticlassReading) or (share := commonest_share(paper)) is None:
        return False
    return side(paper.index.estimate(paper.question.primary, "accuracy"), share) in ("compatible", "below")


def _missed(paper: Paper) -> list[tuple[float, str]]:
    is_of_classes = isinstance(paper.reading, MulticlassReading)
    return [pair for pair in recalls(paper) if pair[0] < RARELY] if is_of_classes else []


def in_brief(paper: Paper) -> Iterator[Say]:
    """For the abstract, the numbers behind the `shortcomings`."""
    if is_idle(paper) or _missed(paper):
        accuracy, share = paper.index.estimate(paper.question.primary, "accuracy"), commonest_share(paper)
        if share is not None and paper.question.primary_measure == "accuracy":  # It has been given.
            yield Say("utility.commonest", share=share)
        elif share is not None:
            clause = Say("utility.accuracy_against", result=accuracy, share=share)
            yield findings.continued(paper, clause, paper.question.primary)


def shortcomings(paper: Paper) -> Iterator[Say]:
    """How the first arm failed to classify, if it did."""
    model, missed = paper.question.primary.model, _missed(paper)
    if isinstance(paper.reading, MulticlassReading) and (name := only_class(paper)):
        yield Say("conclusions.one_class", model=model, name=name)
        return
    entries = [Say("conclusions.idle")] if is_idle(paper) else []
    if never := [name for share, name in missed if not share]:
        entries.append(Say("conclusions.never", classes=never))
    if found := [Say("conclusions.found", share=share, name=name) for share, name in missed if share]:
        entries.append(Say("conclusions.rarely", entries=found))
    if entries:
        yield Say("conclusions.in_classifying", model=model, entries=entries)
