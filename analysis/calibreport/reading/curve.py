"""The stretches of predicted risks, if any, over which a calibration curve clearly leaves the diagonal."""

import itertools
from typing import Any, Literal, NamedTuple

import numpy as np

from calibreport.core.arrays import BoolArray, IntArray
from calibreport.reading.margins import event_rate, margin_of
from calibreport.results import Arm
from calibreport.results.index import Index

MARGINS = 2
"""How many margins of the ICI must lie between the band and the diagonal."""
WIDTHS = 0.25
"""The same as a share of the band's width there. A pointwise band alone strays by chance in one study in three."""
FEWEST = 0.01
"""The share of the sample whose risks the stretch must hold."""
FEWEST_ROWS = 20
"""The same as a number."""
FEW_BARS = 12
"""The most bars that the histogram of a model with a few distinct risks has, which vary a little between folds."""
REST = 0.05
"""The share of the sample that may lie beyond a stretch which is said to reach the lowest or highest risks."""
SOUND = 0.2
"""How far the curve may go on beyond such a stretch, as a share of the stretch's length."""


class Stray(NamedTuple):
    fault: Literal["high", "low"]
    lowest: float
    highest: float
    from_start: bool
    to_end: bool
    """Whether few risks lie below it, or above it, and the curve stays on that side of the diagonal over them."""


def _between(index: Index, arm: Arm, lowest: float, highest: float) -> tuple[float, float]:
    """From the histogram: the share of the sample with those risks, and its events beyond those predicted."""
    risks, rate = index.curve(arm, "risks"), event_rate(index) or 0
    events, edges = rate * np.array(risks["events"], dtype=float), np.array([0, *risks["to"]])
    shares = events + (1 - rate) * np.array(risks["non_events"], dtype=float)
    inside = np.diff(edges.clip(lowest, highest)) / np.diff(edges)
    excess = events - shares * (edges[:-1] + edges[1:]) / 2
    return float(np.nansum(inside * shares)), float(np.nansum(inside * excess))


def _share_between(index: Index, arm: Arm, lowest: float, highest: float) -> float:
    return _between(index, arm, lowest, highest)[0]


def _is_borne_out(index: Index, arm: Arm, lowest: float, highest: float, sign: int) -> bool:
    """Whether the rows of a stretch show its fault. The curve also borrows from their neighbours, and bridges gaps."""
    share, excess = _between(index, arm, lowest, highest)
    middle = (lowest + highest) / 2
    is_filled = all(_share_between(index, arm, *half) > 0 for half in ((lowest, middle), (middle, highest)))
    is_enough = share >= max(FEWEST, FEWEST_ROWS / index.tested(arm).n)
    return is_filled and is_enough and sign * excess > share * MARGINS * margin_of(index, "ici").size


def _held(risks: dict[str, Any]) -> IntArray:
    """The bins of a histogram of risks that are not empty."""
    shares = np.array([risks.get("events", []), risks.get("non_events", [])], dtype=float)
    return np.flatnonzero(np.nansum(shares, axis=0))


def _is_scattered(held: IntArray) -> bool:
    return bool(len(held) and 2 * len(held) <= np.ptp(held))


def is_lumpy(index: Index, arm: Arm) -> bool:
    """Whether most of the range of an arm's risks is empty, as when a model gives one risk to each of a few grades."""
    return _is_scattered(_held(index.curve(arm, "risks")))


def has_few_risks(risks: dict[str, Any]) -> bool:
    """Whether a histogram of risks has only a few scattered bars, between which a smoothed curve would be invented."""
    held = _held(risks)
    return len(held) <= FEW_BARS and _is_scattered(held)


def _widened(holds: BoolArray, first: int, last: int) -> tuple[int, int]:
    """The ends of the run of places over which something holds that has these two places in it."""
    breaks = np.flatnonzero(~holds)
    return int(breaks[breaks < first].max(initial=-1)) + 1, int(breaks[breaks > last].min(initial=len(holds))) - 1


def strays(index: Index, arm: Arm) -> list[Stray]:
    """The stretches from the lowest risks up. Each reaches as far as risks occur and the band is off the diagonal."""
    curve, risks = index.curve(arm, "calibration"), index.curve(arm, "risks")
    if "lower" not in curve or not risks or has_few_risks(risks):
        return []
    risk, observed, lower, upper = (np.array(curve[key], dtype=float) for key in ("risk", "observed", "lower", "upper"))
    margin = np.maximum(MARGINS * margin_of(index, "ici").size, WIDTHS * (upper - lower))
    sides = (lower > risk + margin).astype(int) - (upper < risk - margin)
    found = []
    for sign, run in itertools.groupby(range(len(risk)), sides.__getitem__):
        places = list(run)
        first, last, is_on_side = places[0], places[-1], np.sign(observed - risk) == sign
        is_wide = risk[last] - risk[first] >= MARGINS * margin_of(index, "ici").size
        if sign and is_wide and _is_borne_out(index, arm, risk[first], risk[last], sign):
            first, last = _widened(lower > risk if sign > 0 else upper < risk, first, last)
            held = [at for at in range(first, last) if _share_between(index, arm, risk[at], risk[at + 1])]
            first, last = held[0], held[-1] + 1
            slack = SOUND * (risk[last] - risk[first])
            reach = risk[first] - risk[0] <= slack, risk[-1] - risk[last] <= slack
            ends = (
                bool(reach[0] and is_on_side[:first].all()) and _share_between(index, arm, 0, risk[first]) <= REST,
                bool(reach[1] and is_on_side[last:].all()) and _share_between(index, arm, risk[last], 1) <= REST,
            )
            found.append(Stray("low" if sign > 0 else "high", float(risk[first]), float(risk[last]), *ends))
    return list(dict.fromkeys(found))
