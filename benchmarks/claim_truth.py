"""Populations whose event probabilities are known, and how a study's own fits really perform in them."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, ndtri, softmax
from scipy.stats import qmc

from calibreport.core.scores import Scores
from calibreport.fitting.fits import fit_models
from calibreport.fitting.scoring import refit
from calibreport.measures.multiclass import MulticlassSample
from calibreport.measures.ranking import FoldRankings
from calibreport.measures.sample import BinarySample

PREDICTORS = [f"x{index}" for index in range(6)]
RUNS = ["second", "third", "fourth"]
_NORMAL = ndtri((np.arange(2000) + 0.5) / 2000)


@dataclass(frozen=True)
class Population:
    """Of six normal predictors, the first three matter equally. The true log odds have the deviation `spread`.

    The supplied logit `first` is the true one times `slope`, plus `shift`, and does not know the `sites`, which add to
    the log odds. The `RUNS` add as much noise each to the true logit. With three classes, `z0` to `z2` are
    the true logits times `slope`. A `sampling` of "survey" takes events and high values of the first predictor more
    often, and gives each row its `weight`; one of "cases" takes as many events as non-events. One of "pairs" takes
    clusters of two rows with the same predictors, and half the time the same outcome. With `censored`, the event is
    one by time 1, and that share of the rows would be censored before then. `competing` is the share of the non-events
    that have a competing event.
    """

    rate: float = 0.25
    spread: float = 1.5
    slope: float = 1
    shift: float = 0
    sites: tuple[float, ...] = (0,)
    classes: int = 2
    sampling: str = ""
    censored: float = 0
    competing: float = 0

    @cached_property
    def centre(self):
        return brentq(lambda centre: expit(centre + self.spread * _NORMAL).mean() - self.rate, -9, 9)

    def _rows(self, x, site):
        table = pd.DataFrame(x, columns=PREDICTORS).assign(site=site)
        if self.classes > 2:
            logits = self.spread * x[:, : self.classes]
            return table.join(pd.DataFrame(self.slope * logits).add_prefix("z")), softmax(logits, axis=1)
        signal = x[:, :3].sum(axis=1) / np.sqrt(3)
        true = self.centre + self.spread * signal
        first = self.slope * (true if self.spread else self.centre + signal) + self.shift
        risk = expit(true + np.array(self.sites)[site])
        table = table.assign(first=first, second=true + x[:, 3], third=true + x[:, 4], fourth=true + x[:, 5])
        return table, np.column_stack([1 - risk, risk])

    def sample(self, generator, n):
        table = self._drawn(generator, n)
        if not self.censored:
            return table
        cause = np.where(table.y, 1, 2 * (generator.random(n) < self.competing))
        time = np.where(cause, generator.random(n) ** np.exp(table.x0.clip(-2, 2) / 3), 2)
        end = generator.exponential(-1 / np.log1p(-self.censored), n)
        return table.assign(y=cause * (time <= end), time=np.minimum(time, end))

    def keys(self):
        """The study's keys for its outcome."""
        timed = {"outcome": {"column": "y", "time": "time", "competing": 2}, "horizons": 1}
        return (timed if self.censored else {"outcome": "y"}) | (
            {"cluster": "pair"} if self.sampling == "pairs" else {}
        )

    def _drawn(self, generator, n):
        if not self.sampling:
            return self._at_random(generator, n)
        if self.sampling == "pairs":
            first = self._at_random(generator, n // 2).assign(pair=np.arange(n // 2))
            risk = self._rows(first[PREDICTORS].to_numpy(), first.site.to_numpy())[1][:, 1]
            again = np.where(generator.random(n // 2) < 0.5, first.y, generator.random(n // 2) < risk)
            return pd.concat([first, first.assign(y=again)], ignore_index=True)
        table = self._at_random(generator, 20 * n)
        if self.sampling == "cases":
            return table.groupby("y").head(n // 2).reset_index(drop=True)
        table["weight"] = np.where(table.y, 1, 2) * np.where(table.x0 > 0, 1, 2)
        return table[generator.random(len(table)) < 1 / table.weight].head(n).reset_index(drop=True)

    def _at_random(self, generator, n):
        table, truth = self._rows(generator.normal(size=(n, len(PREDICTORS))), np.arange(n) % len(self.sites))
        return table.assign(y=(generator.random(n)[:, None] > truth.cumsum(axis=1)[:, :-1]).sum(axis=1))

    @cached_property
    def unlimited(self):
        """Quasi-random rows, the same in each site, with their exact class probabilities."""
        x, count = _quasi_random(), len(self.sites)
        return self._rows(np.tile(x, (count, 1)), np.repeat(np.arange(count), len(x)))


@cache
def _quasi_random():
    """Each point is also taken with its last two useful and first two useless predictors swapped, and mirrored."""
    x = ndtri(qmc.Sobol(len(PREDICTORS), rng=0).random_base2(10))
    x = np.vstack([x, x[:, [0, 2, 1, 4, 3, 5]]])
    return np.vstack([x, -x])


class Truth:
    """`truth(arm, measure, subgroup)` is the performance of the arm's fold fits together on unlimited new rows."""

    def __init__(self, population, plan, arms):
        self.table, self.probabilities = population.unlimited
        self.plan, self.arms = plan, {arm.arm: arm for arm in arms[plan.dataset.outcome.horizon]}
        self._raw, self._block = cache(self._raw), cache(self._block)

    def _raw(self, model, index):
        plan = self.plan
        learner = next((one for one in plan.recipe.learners if one.name == model), None)
        if learner is None:
            return Scores.of(self.table[model] if model in self.table else self.table.filter(like="z"), "logit")
        scored = self.arms[model, "none"].folds[index].scored
        fits = fit_models(plan.dataset, refit(plan.recipe.seed, learner, scored.split, scored.settings))
        return fits.predict(self.table, plan.dataset.outcome.horizon)

    def _block(self, arm, subgroup="", run=0):
        parts, positive, sites = [], [], self.table.site.to_numpy()
        for index, fold in enumerate(self.arms[arm].runs[run].folds):
            rows = sites == int(subgroup.partition("=")[2]) if subgroup else np.ones(len(sites), dtype=bool)
            rows = np.flatnonzero(rows & (sites == index) if self.plan.dataset.centres else rows)
            if len(rows):
                raw = self._raw(RUNS[run] if self.arms[arm].later_runs else arm.model, index).take(rows)
                parts.append((fold.calibrator.recalibrate(raw), rows))
                positive += [] if fold.cut is None else [fold.ranks(raw) >= fold.ranks(fold.cut)[0]]
        # Each row stands once for each class, weighted by the probability of that class.
        weights = self.probabilities[np.concatenate([rows for _, rows in parts])].T
        scores = Scores.stack([scores for scores, _ in parts] * len(weights))
        outcome, units = np.repeat(np.arange(len(weights)), weights.shape[1]), np.arange(weights.size)
        if len(weights) > 2:
            return MulticlassSample(scores, outcome, units).block(weights.reshape(1, -1))
        folds = np.tile(np.repeat(np.arange(len(parts)), [len(rows) for _, rows in parts]), 2)
        rankings, chosen = FoldRankings(scores.values, outcome, units, folds), None
        if positive:
            chosen = np.concatenate(positive * 2)
        sample = BinarySample(scores, outcome, units, self.plan.task.threshold, rankings=rankings, positive=chosen)
        return sample.block(weights.reshape(1, -1))

    def __call__(self, arm, measure, subgroup=""):
        blocks = (self._block(arm, subgroup, run) for run in range(len(self.arms[arm].runs)))
        return float(np.mean([self.plan.task.measures[measure].compute(block)[0] for block in blocks]))

    def rate_between(self, arm, lowest, highest):
        """The event rate in a band of risks."""
        block = self._block(arm)
        inside = (block.sample.risk >= lowest) & (block.sample.risk < highest)
        return np.average(block.sample.occurred, weights=block.weights.values[0] * inside)
