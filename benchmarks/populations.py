"""Simulated studies, and the true value of everything that their intervals aim at.

The true log odds are normal, with a standard deviation of 1.5 (an AUC of about 0.82). Truth is computed on a fine grid
of scores with their exact event probabilities, for the very models and calibrators that the study fitted.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, ndtri, softmax
from scipy.stats import qmc

from calibreport.core.scores import Scores
from calibreport.measures.binary import BINARY
from calibreport.measures.ranking import FoldRankings
from calibreport.measures.sample import BinarySample

SPREAD = 1.5
RISKS = {"calibrated": (1, 0), "nearly calibrated": (1.1, 0), "overconfident": (2, 0), "shifted": (1, 0.7)}
"""The model's logit is the true one times the first number, plus the second."""
NOISE = 1.0
"""The standard deviation of what the second of two models adds to the true log odds."""
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(24)
_WEIGHTS = _WEIGHTS / _WEIGHTS.sum()


@cache
def centre_for(rate):
    return brentq(lambda centre: expit(centre + SPREAD * _NODES) @ _WEIGHTS - rate, -9, 9)


@dataclass(frozen=True)
class Score:
    """A normal score, and its covariance with the true log odds."""

    mean: float
    sd: float
    covariance: float

    def grid(self, rate, size, offset=0.5):
        """Equally likely scores, with the probability of the event at each."""
        z = ndtri((np.arange(size) + offset) / size)
        explained = self.covariance / self.sd
        rest = np.sqrt(max(SPREAD**2 - explained**2, 0))
        log_odds = centre_for(rate) + explained * z
        truth = expit(log_odds[:, None] + rest * _NODES) @ _WEIGHTS if rest > 1e-6 else expit(log_odds)
        return self.mean + self.sd * z, truth


def supplied_scores(rate, risks):
    slope, shift = RISKS[risks]
    centre = centre_for(rate)
    first = Score(slope * centre + shift, slope * SPREAD, slope * SPREAD**2)
    return {"first": first, "second": Score(centre, np.hypot(SPREAD, NOISE), SPREAD**2)}


def draw_supplied(generator, n, rate, risks, cluster_size=1):
    """Rows of a cluster share most of their risk, and half the time the random number that decides the outcome."""
    cluster = np.arange(n) // cluster_size
    z = 0.8 * generator.normal(size=n)[cluster] + 0.6 * generator.normal(size=n)
    chance = np.where(generator.random(n) < 0.5, generator.random(n)[cluster], generator.random(n))
    log_odds, (slope, shift) = centre_for(rate) + SPREAD * z, RISKS[risks]
    scores = {"first": slope * log_odds + shift, "second": log_odds + NOISE * generator.normal(size=n)}
    return pd.DataFrame({"y": (chance < expit(log_odds)).astype(int), **scores, "cluster": cluster})


def draw_features(generator, n, rate, count):
    """Independent predictors, of which the first three matter equally."""
    x = generator.normal(size=(n, count))
    y = generator.random(n) < expit(centre_for(rate) + SPREAD * x[:, :3].sum(axis=1) / np.sqrt(3))
    return pd.DataFrame(x).add_prefix("x").assign(y=y.astype(int))


def fitted_score(features, scored):
    """A logistic model's logit is linear in the predictors, so its training scores give back its coefficients."""
    design = np.column_stack([np.ones(len(scored.split.train)), features.to_numpy()[scored.split.train]])
    mean, *slopes = np.linalg.lstsq(design, scored.train.values, rcond=None)[0]
    return Score(mean, np.linalg.norm(slopes), SPREAD * sum(slopes[:3]) / np.sqrt(3))


def true_performance(arm, scores, rate, threshold, size):
    """The measures and the smoothed curve of an arm's fold models, mixed in equal shares, on unlimited new rows."""
    count = len(arm.folds)
    grids = [score.grid(rate, size // count) for score in scores]
    calibrated = Scores.stack(
        [fold.calibrator.recalibrate(Scores(x, "logit")) for fold, (x, _) in zip(arm.folds, grids, strict=True)]
    )
    truth = np.concatenate([probability for _, probability in grids])
    # Each grid point is an event and a non-event, weighted by their probabilities.
    both = Scores(np.tile(calibrated.values, 2), calibrated.scale)
    outcome, units = np.repeat([1, 0], len(truth)), np.arange(2 * len(truth))
    rankings = FoldRankings(both.values, outcome, units, np.tile(np.repeat(np.arange(count), size // count), 2))
    sample = BinarySample(both, outcome, units, threshold, rankings=rankings)
    # Two equal replicates take the quick path for blocks.
    block = sample.block(np.tile(np.concatenate([truth, 1 - truth]), (2, 1)))
    values = {
        name: np.abs(measure.deviations(block)[0]).sum() if measure.deviations else measure.compute(block)[0]
        for name, measure in BINARY.items()
        if not measure.no_interval
    }
    return values, (sample.smoother.anchors, block.smoothed[0][0]), np.quantile(sample.risk, [0.1, 0.5, 0.9])


@cache
def true_parameters(method, score, rate):
    """Those that a kind of calibrator learns from unlimited rows."""
    x, truth = score.grid(rate, 20000)
    fitted = method().learn(Scores(np.tile(x, 2), "logit"), np.repeat([1, 0], len(x)), np.append(truth, 1 - truth))
    return {one.name: one.value for one in fitted.parameters()}


def draw_classes(generator, n, risks):
    true = generator.normal(0, SPREAD, (n, 4))
    y = (true + generator.gumbel(size=true.shape)).argmax(axis=1)
    return pd.DataFrame(RISKS[risks][0] * true).add_prefix("z").assign(y=y)


@cache
def _class_performance(step):
    """On quasi-random rows with their exact class probabilities, for logits 1.05^step times the truth."""
    true = SPREAD * ndtri(qmc.Sobol(4, rng=0).random_base2(16))
    truth, p = softmax(true, axis=1), softmax(1.05**step * true, axis=1)
    rows, top = np.arange(len(p)), p.argmax(axis=1)

    def ece(stated, actual):
        return np.abs(np.bincount(np.ceil(15 * stated).astype(int), actual - stated)).sum() / len(stated)

    # The classes are exchangeable, so the first stands for all.
    events = truth[np.argsort(p[:, 0]), 0]
    below = np.cumsum(1 - events) - (1 - events) / 2
    return {
        "log_loss": -(truth * np.log(p)).sum(axis=1).mean(),
        "brier": (p**2 - 2 * p * truth).sum(axis=1).mean() + 1,
        "accuracy": truth[rows, top].mean(),
        "auc": events @ below / events.sum() / (1 - events).sum(),
        "top_label_ece": ece(p[rows, top], truth[rows, top]),
        "classwise_ece": ece(p[:, 0], truth[:, 0]),
    }


def true_class_performance(factor):
    """Interpolated by a parabola, on one side of perfect calibration, where the calibration errors have a corner."""
    position = np.log(factor) / np.log(1.05)
    steps = int(position) + np.arange(3) * (1 if position >= 0 else -1)
    values = pd.DataFrame([_class_performance(int(step)) for step in steps])
    return dict(zip(values, np.polyfit(steps - position, values, 2)[-1], strict=True))
