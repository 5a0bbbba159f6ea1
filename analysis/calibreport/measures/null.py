"""What perfect calibration would look like: classical tests, and outcomes simulated from the risks themselves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr

from calibreport.core.arrays import FloatArray, IntArray, ratio
from calibreport.measures.curves import isotonic_curves
from calibreport.measures.sample import BinarySample

SIMULATIONS = 400


def calibration_tests(sample: BinarySample) -> dict[str, float]:
    """Spiegelhalter's z (1986) and the Hosmer-Lemeshow statistic (1980), for independent, unweighted rows.

    The latter has as many degrees of freedom as groups, because the risks were not fitted to these rows.
    """
    risk = sample.risk
    spread = np.sqrt((1 - 2 * risk) ** 2 @ (risk * (1 - risk)))
    z = float(ratio((sample.occurred - risk) @ (1 - 2 * risk), spread))
    size, observed, expected = sample.block().groups[:, 0]
    statistic = float(ratio((observed - expected) ** 2, expected * (1 - expected / size)).sum())
    return {
        "spiegelhalter_z": z,
        "spiegelhalter_p": 2 * ndtr(-abs(z)),
        "hosmer_lemeshow": statistic,
        "hosmer_lemeshow_df": len(size),
        "hosmer_lemeshow_p": chdtrc(len(size), statistic),
    }


@dataclass(frozen=True)
class PerfectCalibration:
    expected: dict[str, float]
    """The mean ECE and ICI over the simulations."""
    isotonic_curves: FloatArray


def simulated_outcomes(risk: FloatArray, rows: IntArray, seed: int) -> Iterator[FloatArray]:
    """Blocks of outcomes, each drawn from its own risk. Predictions of one row, named in `rows`, share a draw."""
    generator = np.random.default_rng(seed)
    distinct, rows = np.unique(rows, return_inverse=True)
    size = int(np.clip(2**19 // len(risk), 4, SIMULATIONS))
    for start in range(0, SIMULATIONS, size):
        uniform = generator.random((min(size, SIMULATIONS - start), len(distinct)))
        if len(distinct) < len(risk):
            uniform = uniform.take(rows, axis=1)
        yield (uniform < risk).astype(float)


def ece_by_chance(sample: BinarySample, level: float, seed: int) -> float:
    """The ECE that perfectly calibrated risks exceed only as often as a lower limit may be wrong."""
    outcomes = simulated_outcomes(sample.risk, sample.units, seed)
    errors = np.concatenate([sample.groups.errors(block, sample.weights) for block in outcomes])
    return float(np.quantile(errors, (1 + level) / 2))


def simulate_perfect(sample: BinarySample, rows: IntArray, seed: int) -> PerfectCalibration:
    """The ECE, ICI and isotonic curves that these risks would give if they were true."""
    anchors = sample.smoother.anchors
    _, (shares,) = sample.block().smoothed
    ece, ici, curves = [], [], []
    for outcomes in simulated_outcomes(sample.risk, rows[sample.order], seed):
        ece.append(sample.groups.errors(outcomes, sample.weights))
        ici.append(np.abs(sample.smoother.fit_outcomes(outcomes) - anchors) @ shares)
        curves.append(isotonic_curves(sample, outcomes))
    return PerfectCalibration({"ece": np.concatenate(ece).mean(), "ici": np.concatenate(ici).mean()}, np.vstack(curves))
