"""The one test of whether three or more models differ, which stands in place of a verdict on each pair."""

import numpy as np
from scipy.special import fdtrc

from calibreport.core.arrays import FloatArray
from calibreport.core.dataset import Dataset
from calibreport.results import Arm
from calibreport.results.findings import Findings, keys_of
from calibreport.tasks.target import leading_strata
from calibreport.validation.comparisons import Assessed
from calibreport.validation.limits import MOST_UNDEFINED, Draws
from calibreport.validation.overlap import Overlaps

_FEWEST_MODELS = 3
_SOLVER_NOISE = 1e-6
"""Models whose difference varies by less are the same, as rescaled copies are after Platt scaling."""
_NEGLIGIBLE = 1e-3
"""So are those whose difference varies by less than this share of the measure's own standard error."""


def hotelling_p_value(differences: FloatArray, covariance: FloatArray, units: int, noise: float = 0) -> float | None:
    """The P value of all differences being zero, given their bootstrap covariance from so many rows or clusters."""
    variances, directions = np.linalg.eigh(covariance)
    varies = variances > max(_SOLVER_NOISE, noise) ** 2
    rank = int(varies.sum())
    if not 0 < rank < units:
        return None
    wald = ((differences @ directions[:, varies]) ** 2 / variances[varies]).sum()
    return float(fdtrc(rank, units - rank, wald * (units - rank) / (rank * units)))


def _p_value(models: list[Draws], stretch: float) -> float | None:
    if not all(len(draws.bootstrap) and np.isfinite(draws.estimate) for draws in models):
        return None
    paired = [draws.minus(models[0]) for draws in models[1:]]
    replicates = np.column_stack([draws.bootstrap for draws in paired])
    complete = replicates[np.isfinite(replicates).all(axis=1)]
    if len(complete) < (1 - MOST_UNDEFINED) * len(replicates):
        return None
    differences = np.array([draws.estimate for draws in paired])
    units = min(models[0].size.units, len(complete))
    noise = _NEGLIGIBLE * float(np.nanstd(models[0].bootstrap))
    return hotelling_p_value(differences, stretch**2 * np.cov(complete.T), units, noise)


def add_overall_tests(findings: Findings, dataset: Dataset, assessed: dict[Arm, Assessed], overlaps: Overlaps) -> None:
    """Adds a test for each calibrator and measure, as a statistic of the first model."""
    for calibrator in dict.fromkeys(arm.calibrator for arm in assessed):
        arms = [arm for arm in assessed if arm.calibrator == calibrator]
        if len(arms) < _FEWEST_MODELS:
            return
        for (stratum, name), (first, _) in assessed[arms[0]].items():
            is_ordered = first.measure.info.better in ("lower", "higher")
            if stratum in leading_strata(dataset) and is_ordered and not first.measure.classifies:
                p = _p_value([assessed[arm][stratum, name][0] for arm in arms], overlaps.widest)
                if p is not None:
                    findings.add_statistic(keys_of(arms[0], "test", stratum), f"models_{name}", {"p": p})
