"""Whether something befalls the rows of one outcome more often than the others."""

from typing import NamedTuple

import numpy as np
from scipy.stats import hypergeom

from calibreport.core.arrays import BoolArray, IntArray


class Excess(NamedTuple):
    """The outcome whose rows are the most clearly affected, and its counts beside those of all the other rows."""

    outcome: int
    affected: int
    rows: int
    others_affected: int
    others: int

    @property
    def shares(self) -> tuple[float, float]:
        return self.affected / self.rows, self.others_affected / self.others

    @property
    def shift(self) -> float:
        """The factor by which the odds of this outcome fall without the affected rows."""
        own, other = self.shares
        return (1 - other) / (1 - own) if own < 1 else np.inf


def excess_of(affected: BoolArray, outcome: IntArray, level: float) -> Excess | None:
    """The clearest excess, if Fisher's exact test finds one at this `level`, which all the outcomes share."""
    sizes = np.bincount(outcome)
    counts = np.bincount(outcome[affected], minlength=len(sizes))
    n, total = len(outcome), int(counts.sum())
    above = np.flatnonzero(counts * n > sizes * total)
    if not len(above):
        return None
    p_values = hypergeom.sf(counts[above] - 1, n, sizes[above], total)
    if p_values.min() * np.count_nonzero(sizes) >= level:
        return None
    at = int(above[p_values.argmin()])
    return Excess(at, int(counts[at]), int(sizes[at]), total - int(counts[at]), n - int(sizes[at]))
