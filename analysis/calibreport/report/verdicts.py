"""The only place where a number becomes a word of direction."""

from collections.abc import Iterable
from typing import Literal

from calibreport.results import Difference, Estimate, MeasureInfo

Verdict = Literal["improved", "worsened", "inconclusive", "unchanged", "rose", "fell", "undetermined"]
Side = Literal["above", "below", "compatible", "undetermined"]


def side(record: Estimate, value: float) -> Side:
    """Where an interval lies, relative to `value`."""
    if record.estimate is None or record.lower is None or record.upper is None:
        return "undetermined"
    return "above" if record.lower > value else "below" if record.upper < value else "compatible"


def verdict(difference: Difference, measure: MeasureInfo) -> Verdict:
    """What a paired interval supports. A measure that aims at a value only rises or falls: 0.9 to 1.4 is no gain."""
    if difference.interval == "exact":
        return "unchanged"
    position = side(difference, 0)
    if position in ("undetermined", "compatible"):
        return "undetermined" if position == "undetermined" else "inconclusive"
    if measure.better in ("nearer", "neither"):
        return "rose" if position == "above" else "fell"
    return "improved" if (position == "above") == (measure.better == "higher") else "worsened"


def disagree(verdicts: Iterable[Verdict]) -> bool:
    """Whether some measures improved while others worsened."""
    return {"improved", "worsened"} <= set(verdicts)
