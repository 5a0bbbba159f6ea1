"""The conclusions on how performance varied between external sets, centres and subgroups."""

from collections.abc import Iterator

from calibreport.reading.strata import Heterogeneity, Range, Strata
from calibreport.reading.verdicts import OFF, side
from calibreport.results import Estimate
from calibreport.results.index import Level
from calibreport.statements import cohort, findings
from calibreport.statements.base import Sample, Say
from calibreport.statements.paper import Paper
from calibreport.statements.parts.variation import arm_tested, ends_over_sets, of_column, where

_MOST_COLUMNS = 2
_TOPICS = ("discrimination", "calibration")
"""Accuracy and the Brier score differ wherever the mix of outcomes does, which is no conclusion on a model."""


def _between_sets(paper: Paper, lowest: tuple[Estimate, Sample], highest: tuple[Estimate, Sample]) -> Iterator[Say]:
    measures = [test.measure for test in paper.reading.between_sets if test.clear]
    places = [Say("conclusions.in_set", sample=sample) for _, sample in (lowest, highest)]
    found = zip(("high", "low"), (side(lowest[0], 1) == "below", side(highest[0], 1) == "above"), places, strict=True)
    entries = [
        Say("conclusions.erred", direction=direction, level=place) for direction, is_off, place in found if is_off
    ]
    if measures[0] == "oe_ratio" and entries:
        detail = Say("conclusions.erred_in", entries=entries)
    else:
        name = "conclusions.lower_in" if len(paper.sets) == 2 else "conclusions.lowest_in"
        detail = Say(name, measure=measures[0], lowest=places[0], highest=places[1])
    clause = Say("conclusions.namely", clause=Say("conclusions.sets_differed", measures=measures), detail=detail)
    yield findings.framed(paper, clause, paper.reading.arm_between_sets, staged=paper.steps.design.update)


def _in_other_sets(paper: Paper) -> Iterator[Say]:
    arm = paper.question.primary
    if len(paper.sets) == 2 and paper.question.aim in ("development", "validation"):
        other = paper.sets[1]
        faulty = {one.measure for one in findings.calibration(paper.lead, arm) if side(one, 1) in OFF}
        errors = (one for one in findings.calibration(other, arm) if one.measure in faulty or side(one, 1) in OFF)
        results = [*findings.discrimination(other, arm)[:1], *(one for one in errors if one.measure != "ici")]
        entries = [Say("conclusions.value", result=result) for result in results]
        yield Say("conclusions.other_set", entries=entries, sample=other.sample, model=arm.model)
    if ends := ends_over_sets(paper):
        yield from _between_sets(paper, *ends)


def _in_level(paper: Paper, level: Level, centres: bool) -> Say:
    if centres:
        return Say("conclusions.in_centre", column=level.column, value=level.value)
    return Say("conclusions.in_subgroup", value=cohort.category(paper, *level))


def _misestimated(paper: Paper, strata: Strata, ends: Range, levels: dict[str, Say]) -> Say | None:
    """Where the risks were clearly too high or too low on average."""
    arm = paper.question.primary
    sides = [side(paper.index.estimate(arm, "oe_ratio", subgroup=level.key), 1) for level in strata.levels]
    found = [
        (direction, at, name)
        for direction, at, name, end in (
            ("high", "below", "lowest", ends.lowest),
            ("low", "above", "highest", ends.highest),
        )
        if side(end[0], 1) == at
    ]
    entries = [
        Say(f"conclusions.erred{'_most' if sides.count(at) > 1 else ''}", direction=direction, level=levels[name])
        for direction, at, name in found
    ]
    is_one_way = not (ends.lowest[0].estimate or 0) < 1 < (ends.highest[0].estimate or 0)
    if len(sides) == 2 and sides.count("compatible") == len(found) == 1 and is_one_way:
        other = levels["highest" if found[0][2] == "lowest" else "lowest"]
        return Say("conclusions.erred_only", entry=entries[0], other=other)
    return Say("conclusions.erred_in", entries=entries) if entries else None


def _worst(paper: Paper, strata: Strata, ends: Range, centres: bool) -> Say | None:
    """Where a measure that differed was worst, if the levels that are quoted show that."""
    levels = {
        "lowest": _in_level(paper, ends.lowest[1], centres),
        "highest": _in_level(paper, ends.highest[1], centres),
    }
    if len(strata.quoted(ends.measure)) < len(strata.levels):
        return None
    if ends.measure == "oe_ratio" and (said := _misestimated(paper, strata, ends, levels)):
        return said
    return Say(
        "conclusions.lower_in" if len(strata.levels) == 2 else "conclusions.lowest_in", measure=ends.measure, **levels
    )


def _aspect(paper: Paper, tests: list[Heterogeneity]) -> Say:
    topics = {paper.index.measures[test.measure].topic for test in tests}
    return Say("conclusions.aspects", topics=[topic for topic in _TOPICS if topic in topics])


def _differences(paper: Paper, centres: bool) -> Iterator[Say]:
    strata, model = paper.reading.strata(paper.layout.levels(centres)), paper.question.primary.model
    tests = (test for test in strata.differing if paper.index.measures[test.measure].topic in _TOPICS)
    clearest = sorted(tests, key=lambda test: test.p)
    columns = list(dict.fromkeys(test.column for test in clearest))
    if len(columns) > _MOST_COLUMNS:
        clause = Say("conclusions.differed_by", what=_aspect(paper, clearest), model=model, columns=columns)
        yield findings.framed(paper, clause, arm_tested(paper, clearest))
        return
    for column in columns:
        own, differing = of_column(paper, strata, column), [test for test in clearest if test.column == column]
        clause = Say("conclusions.differed", what=_aspect(paper, differing), model=model, where=where(column, centres))
        test = min(differing, key=lambda test: test.p)
        if (ends := own.range(test.measure)) and (worst := _worst(paper, own, ends, centres)):
            clause = Say("conclusions.namely", clause=clause, detail=worst)
        yield findings.framed(paper, clause, arm_tested(paper, differing))


def concluded(paper: Paper) -> Iterator[Say]:
    yield from _in_other_sets(paper)
    for centres in (True, False):
        yield from _differences(paper, centres)
