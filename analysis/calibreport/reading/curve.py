"""The stretches of predicted risks, if any, over which a calibration curve clearly leaves the diagonal."""

import itertools
from typing import Literal, NamedTuple

import numpy as np

from calibreport.reading.margins import event_rate, margin_of
from calibreport.results import Arm
from calibreport.results.index import Index

MARGINS = 2
"""How many margins of the ICI must lie between the band and the diagonal."""
WIDTHS = 0.25
"""The same as a share of the band's width there. A pointwise band alone strays by chance in one study in three."""
FEWEST = 0.01
"""The share of the sample whose risks the stretch must hold."""
REST = 0.05
"""The share of the sample that may lie beyond a stretch which is said to reach the lowest or highest risks."""


class Stray(NamedTuple):
    share: float
    """Of the sample."""
    fault: Literal["high", "low"]
    lowest: float
    highest: float
    from_start: bool
    to_end: bool
    """Whether few risks lie below it, or above it, and the curve stays on that side of the diagonal over them."""


def _share_between(index: Index, arm: Arm, lowest: float, highest: float) -> float:
    risks, rate = index.curve(arm, "risks"), event_rate(index) or 0
    shares = rate * np.array(risks["events"], dtype=float) + (1 - rate) * np.array(risks["non_events"], dtype=float)
    below = np.interp([lowest, highest], [0, *risks["to"]], np.append(0, np.nancumsum(shares)))
    return float(below[1] - below[0])


def strays(index: Index, arm: Arm) -> list[Stray]:
    """The stretches from the lowest risks up. Neighbours on one side of the diagonal count as one."""
    curve = index.curve(arm, "calibration")
    if "lower" not in curve or not index.curve(arm, "risks"):
        return []
    risk, observed, lower, upper = (np.array(curve[key], dtype=float) for key in ("risk", "observed", "lower", "upper"))
    margin = np.maximum(MARGINS * margin_of(index, "ici").size, WIDTHS * (upper - lower))
    sides = (lower > risk + margin).astype(int) - (upper < risk - margin)
    found = []
    for sign, run in itertools.groupby(range(len(risk)), sides.__getitem__):
        places = list(run)
        first, last, is_on_side = places[0], places[-1], np.sign(observed - risk) == sign
        if sign and (share := _share_between(index, arm, risk[first], risk[last])) >= FEWEST:
            ends = (
                bool(is_on_side[:first].all()) and _share_between(index, arm, 0, risk[first]) <= REST,
                bool(is_on_side[last:].all()) and _share_between(index, arm, risk[last], 1) <= REST,
            )
            found.append(Stray(share, "low" if sign > 0 else "high", float(risk[first]), float(risk[last]), *ends))
    joined = []
    for _, group in itertools.groupby(found, lambda stray: stray.fault):
        alike = list(group)
        share = sum(one.share for one in alike)
        joined.append(alike[0]._replace(share=share, highest=alike[-1].highest, to_end=alike[-1].to_end))
    return joined
