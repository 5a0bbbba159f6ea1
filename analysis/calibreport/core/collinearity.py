"""Which columns of a design the others determine."""

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray

_RELATED = 0.3
"""Filling in gaps weakens an exact dependence, but leaves at least this R²."""
_SPARE_ROWS = 10
"""How many more observed rows than columns it takes for an exact fit to be no accident."""


def independent(design: FloatArray) -> BoolArray:
    """The columns that the intercept and the columns before them do not determine."""
    centred = design - design.mean(axis=0)
    left, sizes = centred.T @ centred, (centred**2).sum(axis=0)
    kept = sizes > 1e-20 * (design**2).sum(axis=0)
    for at in np.flatnonzero(kept):
        kept[at] = left[at, at] > 1e-10 * sizes[at]
        if kept[at]:
            left -= np.outer(left[:, at], left[at]) / left[at, at]
    return kept


def taking_part(design: FloatArray, others: IntArray, column: int) -> list[int]:
    """Those of the `others` that it takes to give `column`, which they determine."""
    centred = design - design.mean(axis=0)
    others = others[independent(design[:, others])]
    parts = np.linalg.lstsq(centred[:, others], centred[:, column])[0] * centred[:, others].std(axis=0)
    return sorted(others[np.abs(parts) > 1e-6 * design[:, column].std()].tolist())


def _determining(design: FloatArray, observed: BoolArray, column: int, ranked: list[int]) -> list[int]:
    """Those of the `ranked` columns that give `column` exactly, in every row where it and they were observed."""
    shared = np.logical_and.accumulate(observed[:, [column, *ranked]], axis=1)
    usable = int((shared.sum(axis=0)[1:] > np.arange(len(ranked)) + 1 + _SPARE_ROWS).sum())
    others, rows = np.array(ranked[:usable], dtype=int), shared[:, usable]
    if not usable or independent(design[rows][:, [*others, column]])[-1]:
        return []
    # Rows that are complete in so many columns may be special. Those that take part must agree in all their rows.
    sources = taking_part(design[rows], others, column)
    needed = [*sources, column]
    return [] if independent(design[:, needed][observed[:, needed].all(axis=1)])[-1] else sources


def determined_as_observed(design: FloatArray, observed: BoolArray) -> dict[int, list[int]]:
    """The columns that some before them determine in the `observed` cells, whatever filled the rest; each with those.

    The columns of the filled `design` must be independent. It tells which others a column may depend on, since
    there may be no row in which all were observed.
    """
    standard = (design - design.mean(axis=0)) / design.std(axis=0)
    correlations = standard.T @ standard / len(design)
    kept: list[int] = []
    determined: dict[int, list[int]] = {}
    inverse = np.empty((0, 0))  # Of the correlations among those kept.
    for column in range(design.shape[1]):
        slopes = inverse @ correlations[kept, column]
        unexplained = 1 - slopes @ correlations[kept, column]
        if not observed[:, [*kept, column]].all():
            own = design[observed[:, column], column]
            if not len(own) or not np.ptp(own):
                determined[column] = []
                continue
            ranked = [kept[at] for at in np.argsort(-(slopes**2) / np.diag(inverse))]
            if 1 - unexplained > _RELATED and (sources := _determining(design, observed, column, ranked)):
                determined[column] = sources
                continue
        kept.append(column)
        border = np.append(-slopes, 1)
        inverse = np.pad(inverse, (0, 1)) + np.outer(border, border) / unexplained
    return determined


def independent_as_observed(design: FloatArray, observed: BoolArray) -> BoolArray:
    return ~np.isin(np.arange(design.shape[1]), list(determined_as_observed(design, observed)))
