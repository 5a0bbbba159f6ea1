"""The thresholds at which an arm was useful."""

from collections.abc import Iterator

from calibreport.reading.utility import Usefulness, usefulness
from calibreport.results import Arm
from calibreport.statements.base import Sample, Say, See
from calibreport.statements.findings.framing import (
    NOWHERE,
    framed,
)
from calibreport.statements.paper import Paper


def useful(paper: Paper, arm: Arm) -> Usefulness | None:
    is_judged = paper.index.has_risks(arm) and paper.reading.judges(arm) and not paper.reading.mistake(arm.model)
    return usefulness(paper.index, arm) if is_judged else None


def spans(found: Usefulness) -> list[Say]:
    if found.fills_span:
        return [Say("findings.most_of_span", lowest=found.ranges[0][0], highest=found.ranges[-1][1])]
    return [Say("findings.span", lowest=lowest, highest=highest) for lowest, highest in found.ranges]


def utility(paper: Paper, arm: Arm, see: See = NOWHERE, sample: Sample | None = None) -> Iterator[Say]:
    if (found := useful(paper, arm)) and found.lowest is None:
        yield framed(paper, Say("findings.no_useful_range", arm=arm, see=see), arm, sample)
    elif found and found.fills_span:
        ends = {"lowest": found.ranges[0][0], "highest": found.ranges[-1][1]}
        yield framed(paper, Say("findings.mostly_useful", arm=arm, see=see, **ends), arm, sample)
    elif found and found.others:
        yield framed(paper, Say("findings.useful_ranges", arm=arm, ranges=spans(found), see=see), arm, sample)
    elif found:
        name = "useful_range_to_end" if found.reaches_end else "narrow_range" if found.is_narrow else "useful_range"
        clause = Say(f"findings.{name}", arm=arm, lowest=found.lowest, highest=found.highest, see=see)
        yield framed(paper, clause, arm, sample)
