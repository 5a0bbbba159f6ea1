"""How a clause becomes a sentence, which says of which rows and which risks it speaks."""

from collections.abc import Sequence

from calibreport.results import NONE, Arm
from calibreport.statements.base import Sample, Say, See
from calibreport.statements.paper import Paper

NOWHERE = See()
MOST_LISTED = 6
"""Of more sets, models or levels than this, the text gives only the range."""


def citing(entries: Sequence[Say], see: See) -> list[Say]:
    """Entries that end in a bracket, of which the last also holds the reference."""
    return [Say(one.name, **one.arguments, see=see if one is entries[-1] else NOWHERE) for one in entries]


def named_set(paper: Paper) -> Sample | None:
    """The external set that the verdicts are about, where there are others."""
    everything = paper.scoped(paper.scope._replace(within=""))
    return everything.lead.sample if len(everything.sets) > 1 else None


def placed(clause: Say, sample: Sample | None = None) -> Say:
    return Say("findings.in_sample", clause=clause, sample=sample) if sample else Say("findings.plainly", clause=clause)


def framed(paper: Paper, clause: Say, arm: Arm, sample: Sample | None = None, staged: bool = False) -> Say:
    """A clause about an arm as a sentence: in a `sample`, after the arm's calibrator, or, if `staged`, before any."""
    where = {"sample": sample} if sample and sample.kind != "all" else {}
    is_converted = arm.model in paper.steps.scores and paper.question.aim != "recalibration"  # The Methods say so.
    if arm.calibrator != NONE and not is_converted:
        return Say("findings.after_in" if where else "findings.after", clause=clause, method=arm.calibrator, **where)
    if staged:
        return Say("findings.before_in" if where else "findings.before", clause=clause, **where)
    return Say("findings.in_sample" if where else "findings.plainly", clause=clause, **where)


def continued(paper: Paper, clause: Say, arm: Arm, sample: Sample | None = None) -> Say:
    """The same in a run of sentences, where the calibrator need not be named each time."""
    sentence = framed(paper, clause, arm, sample)
    return Say("findings.still_after", **sentence.arguments) if sentence.name == "findings.after" else sentence


def over_centres(paper: Paper, clause: Say, model: str) -> Say:
    """A clause on discrimination, which for a fitted model is the mean of the centres' own."""
    return Say("findings.within_centres" if model in paper.steps.fitted else "findings.pooled", clause=clause)


def as_measured(paper: Paper, clause: Say, arm: Arm, sample: Sample | None = None, staged: bool = False) -> Say:
    """The same, which also says if the results are corrected for optimism."""
    if not paper.index.corrected or arm.calibrator != NONE:
        return framed(paper, clause, arm, sample, staged)
    clause = Say("findings.unrecalibrated", clause=clause) if staged else clause
    return Say("findings.out_of_bag" if paper.index.out_of_bag else "findings.corrected", clause=clause)
