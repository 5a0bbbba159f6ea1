"""How many independent rows some clustered or weighted rows are worth.

Weights and clusters each have a design effect, and the two are multiplied. A copy of a row is worth nothing.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.dataset import Dataset


def intraclass_correlation(values: FloatArray, clusters: IntArray) -> float:
    """The share of the variance that lies between clusters, by one-way analysis of variance, and at least 0.

    Missing values are passed over. It is NaN if the values do not vary, or no cluster has two of them.
    """
    known = ~np.isnan(values)
    values = values[known]
    _, cluster, sizes = np.unique(clusters[known], return_inverse=True, return_counts=True)
    if len(sizes) in (0, 1, len(values)) or not np.ptp(values):
        return np.nan
    means = np.bincount(cluster, values) / sizes
    between = sizes @ (means - values.mean()) ** 2 / (len(sizes) - 1)
    within = np.sum((values - means[cluster]) ** 2) / (len(values) - len(sizes))
    typical_size = (len(values) - sizes @ sizes / len(values)) / (len(sizes) - 1)
    return max(float((between - within) / (between + (typical_size - 1) * within)), 0)


def _mean_correlation(columns: Iterable[FloatArray], clusters: IntArray) -> float:
    """Where no column shows a correlation, the rows of a cluster are taken to be alike."""
    found = np.array([intraclass_correlation(column, clusters) for column in columns])
    return float(np.nanmean(found)) if np.isfinite(found).any() else 1


def _as_numbers(features: pd.DataFrame) -> Iterator[FloatArray]:
    """Each number, and an indicator for each category but the first."""
    for _, column in features.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes = column.cat.codes.to_numpy()
            yield from (np.where(codes < 0, np.nan, codes == code) for code in range(1, len(column.cat.categories)))
        else:
            yield column.to_numpy(dtype=float)


def cluster_effect(dataset: Dataset, rows: IntArray, predictors: pd.DataFrame | None = None) -> float:
    """The factor by which clusters inflate a variance in `rows`: 1 + (m - 1) r, for clusters of m rows.

    For the mean outcome, r is the outcome's intraclass correlation. For the slopes of some `predictors`, it is that
    times their mean one. So a patient's repeated rows count once, but a hospital's patients count nearly in full.
    m is the size of the average row's cluster.
    """
    clusters = dataset.units[rows]
    sizes = np.unique(clusters, return_counts=True)[1]
    if len(sizes) == len(rows) or dataset.nearly_independent:
        return 1
    codes = dataset.outcome.codes[rows]
    correlation = _mean_correlation(((codes == code).astype(float) for code in np.unique(codes)), clusters)
    if predictors is not None:
        correlation *= _mean_correlation(_as_numbers(predictors), clusters)
    return float(1 + (sizes @ sizes / len(rows) - 1) * correlation)


def _kish_counts(dataset: Dataset, rows: IntArray) -> FloatArray:
    """Kish's effective size of each class. Weights that differ only between classes cost nothing."""
    if dataset.weights is None:
        return dataset.outcome.counts(rows).astype(float)
    codes, weights, classes = dataset.outcome.codes[rows], dataset.weights[rows], len(dataset.outcome.classes)
    sums, squares = np.bincount(codes, weights, classes), np.bincount(codes, weights**2, classes)
    return np.divide(sums**2, squares, out=np.zeros(classes), where=squares > 0)


def independent_counts(dataset: Dataset, rows: IntArray, *, for_slopes: bool = True) -> FloatArray:
    """The independent rows of each class that `rows` are worth, for fitting the predictors' slopes or else a mean."""
    if dataset.clustered:
        rows = dataset.originals(rows)
    predictors = dataset.features.iloc[rows] if for_slopes and dataset.clustered else None
    return _kish_counts(dataset, rows) / cluster_effect(dataset, rows, predictors)


def whole_rows(worth: float) -> int:
    """Rounded down, but not for an error in the last digits."""
    return int(worth + 1e-6)


def design_effect(dataset: Dataset, rows: IntArray) -> float:
    """How many of `rows` it takes to be worth an independent one, for fitting the predictors' slopes."""
    return len(rows) / float(independent_counts(dataset, rows).sum()) if len(rows) else 1
