"""Moves a calibrator's cuts, each of which is some row's exact score, to nearby points that are nobody's."""

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray

_ALL_CELLS = 0.015
"""About the share of the scores that the cells of all cuts hold together. Only those scores can change their step."""
_ONE_CELL = (0.0002, 0.001)
"""The least and the most that one cell holds."""


def _cell_widths(cuts: FloatArray, scores: FloatArray) -> FloatArray:
    """The width of each cut's cell, as a power of two.

    Widths follow the density of the scores, so a cell holds a like share of them on any scale.
    """
    distinct = np.unique(scores)
    reach = max(len(distinct) // 20, 2)
    places = distinct.searchsorted(cuts)
    first = np.maximum(places - reach, 0)
    last = np.minimum(places + reach, len(distinct) - 1)
    per_share = (distinct[last] - distinct[first]) * len(distinct) / np.maximum(last - first, 1)
    share = np.clip(_ALL_CELLS / max(len(cuts), 1), *_ONE_CELL)
    return np.asarray(2.0 ** np.round(np.log2(share * np.where(per_share > 0, per_share, 1))))


def off_the_scores(cuts: FloatArray, scores: FloatArray, upwards: bool | BoolArray) -> FloatArray:
    """Each of the ascending `cuts`, moved up or down to the next centre of a cell. They stay in order.

    A cut that ends a step moves up, and one that begins a step moves down, so the step keeps the rows that it had.
    """
    cuts = np.asarray(cuts, dtype=float)
    widths = _cell_widths(cuts, scores)
    cells = cuts / widths - 0.5
    moved = (np.where(upwards, np.floor(cells) + 1, np.ceil(cells) - 1) + 0.5) * widths
    return np.sort(moved)
