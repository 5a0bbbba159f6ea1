"""Populations whose event probabilities are known, and how a study's own fits really perform in them."""

from dataclasses import dataclass, replace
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
_BETWEEN = 0.5
"""The deviation of the hospitals' log odds."""
_CONFOUNDING = 0.7
"""The correlation of the first predictor with the fourth, where the first has gaps."""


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

    The hazard of censoring grows by the log ratio `dropout` with each deviation of the log odds, and in each site by
    its entry of `follow_up`. The supplied logit `informed` is the true one with the sites. `bend` adds a wave to the
    true log odds that no supplied logit knows. `noise` is a number of further predictors that do not matter.

    The fourth predictor does not matter. With `hospitals`, it is shared by each of that many clusters, whose log odds
    also vary at random. With `gaps`, it goes with the first predictor, which is missing in that share of the rows.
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
    dropout: float = 0
    follow_up: tuple[float, ...] = (0,)
    bend: float = 0
    noise: int = 0
    hospitals: int = 0
    gaps: float = 0
    within_hospital: bool = False
    """Whether the unlimited rows are those of one typical hospital."""

    @property
    def predictors(self):
        return [f"x{index}" for index in range(len(PREDICTORS) + self.noise)]

    @cached_property
    def centre(self):
        return brentq(lambda centre: expit(centre + self.spread * _NORMAL).mean() - self.rate, -9, 9)

    def _rows(self, x, site, hospital=None):
        """`hospital` is what each row's hospital adds to its log odds. Without it, the risks are means over all."""
        table = pd.DataFrame(x, columns=self.predictors).assign(site=site)
        if self.classes > 2:
            logits = self.spread * x[:, : self.classes]
            return table.join(pd.DataFrame(self.slope * logits).add_prefix("z")), softmax(logits, axis=1)
        signal = x[:, :3].sum(axis=1) / np.sqrt(3)
        true = self.centre + self.spread * signal
        first = self.slope * (true if self.spread else self.centre + signal) + self.shift
        informed = true + np.array(self.sites)[site]
        log_odds = informed + self.bend * np.sin(3 * signal)
        if self.hospitals and hospital is None:
            risk = expit(log_odds[:, None] + _BETWEEN * _NORMAL[20::40]).mean(axis=1)
        else:
            risk = expit(log_odds if hospital is None else log_odds + hospital)
        table = table.assign(first=first, second=true + x[:, 3], third=true + x[:, 4], fourth=true + x[:, 5])
        if self.gaps:
            table["x3"] = _CONFOUNDING * table.x0 + np.sqrt(1 - _CONFOUNDING**2) * table.x3
            table["x0"] = table.x0.mask(np.random.default_rng(0).random(len(x)) < self.gaps)
        return table.assign(informed=informed), np.column_stack([1 - risk, risk])

    def sample(self, generator, n):
        table = self._drawn(generator, n)
        if not self.censored:
            return table
        cause = np.where(table.y, 1, 2 * (generator.random(n) < self.competing))
        time = np.where(cause, generator.random(n) ** np.exp(table.x0.clip(-2, 2) / 3), 2)
        signal = table[PREDICTORS[:3]].sum(axis=1) / np.sqrt(3)
        log_hazard = self.dropout * signal + np.array(self.follow_up)[table.site % len(self.follow_up)]
        end = generator.exponential(-1 / np.log1p(-self.censored), n) / np.exp(log_hazard)
        return table.assign(y=cause * (time <= end), time=np.minimum(time, end))

    def keys(self):
        """The study's keys for its outcome."""
        timed = {"outcome": {"column": "y", "time": "time", "competing": 2}, "horizons": 1}
        clusters = {"cluster": "pair" if self.sampling == "pairs" else "hospital"}
        is_clustered = self.sampling == "pairs" or self.hospitals
        return (timed if self.censored else {"outcome": "y"}) | (clusters if is_clustered else {})

    def _drawn(self, generator, n):
        if self.hospitals:
            return self._in_hospitals(generator, n)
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

    def _in_hospitals(self, generator, n):
        hospital, x = np.arange(n) % self.hospitals, generator.normal(size=(n, len(self.predictors)))
        x[:, 3] = generator.normal(size=self.hospitals)[hospital]
        effects = generator.normal(0, _BETWEEN, self.hospitals)[hospital]
        table, truth = self._rows(x, np.zeros(n, dtype=int), effects)
        return table.assign(hospital=hospital, y=(generator.random(n) < truth[:, 1]).astype(int))

    def _at_random(self, generator, n):
        table, truth = self._rows(generator.normal(size=(n, len(self.predictors))), np.arange(n) % len(self.sites))
        return table.assign(y=(generator.random(n)[:, None] > truth.cumsum(axis=1)[:, :-1]).sum(axis=1))

    @cached_property
    def unlimited(self):
        """Quasi-random rows, the same in each site, with their exact class probabilities."""
        x, count = _quasi_random(len(self.predictors)), len(self.sites)
        if self.within_hospital:
            return self._rows(x * (np.arange(x.shape[1]) != 3), np.zeros(len(x), dtype=int), hospital=0)
        return self._rows(np.tile(x, (count, 1)), np.repeat(np.arange(count), len(x)))


@cache
def _quasi_random(count):
    """Each point is also taken with its last two useful and first two useless predictors swapped, and mirrored."""
    x = ndtri(qmc.Sobol(count, rng=0).random_base2(10))
    x = np.vstack([x, x[:, [0, 2, 1, 4, 3, *range(5, count)]]])
    return np.vstack([x, -x])


class Truth:
    """`truth(arm, measure, subgroup)` is the performance of the arm's fold fits together on unlimited new rows."""

    def __init__(self, population, plan, arms):
        self.table, self.probabilities = population.unlimited
        self.plan, self.arms = plan, {arm.arm: arm for arm in arms[plan.dataset.outcome.horizon]}
        self._within = None
        if population.hospitals and not population.within_hospital:
            self._within = Truth(replace(population, within_hospital=True), plan, arms)
        self._raw, self._block = cache(self._raw), cache(self._block)

    def _raw(self, model, index):
        """The scores of the model's fit in one fold or, with no `index`, of its final fit."""
        plan = self.plan
        learner = next((one for one in plan.recipe.learners if one.name == model), None)
        if learner is None:
            return Scores.of(self.table[model] if model in self.table else self.table.filter(like="z"), "logit")
        arm = self.arms[model, "none"]
        scored = (arm.final if index is None else arm.folds[index]).scored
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
        if self.plan.dataset.centres and not self.plan.dataset.fits and arm.calibrator == "none":
            folds = np.zeros_like(folds)  # Fixed risks are ranked across the centres.
        rankings, chosen = FoldRankings(scores.values, outcome, units, folds), None
        if positive:
            chosen = np.concatenate(positive * 2)
        sample = BinarySample(scores, outcome, units, self.plan.task.threshold, rankings=rankings, positive=chosen)
        return sample.block(weights.reshape(1, -1))

    def __call__(self, arm, measure, subgroup=""):
        if self._within and measure == "auc":  # The AUC compares rows within a fold, and each fold is one hospital.
            return self._within(arm, measure)
        blocks = (self._block(arm, subgroup, run) for run in range(len(self.arms[arm].runs)))
        return float(np.mean([self.plan.task.measures[measure].compute(block)[0] for block in blocks]))

    def published(self, arm, measure):
        """The performance of the final model and calibrator."""
        scores = Scores.stack([self.arms[arm].final.calibrator.recalibrate(self._raw(arm.model, None))] * 2)
        weights = self.probabilities.T.reshape(1, -1)
        sample = BinarySample(scores, np.repeat([0, 1], len(self.table)), np.arange(weights.size), 0.5)
        return float(self.plan.task.measures[measure].compute(sample.block(weights))[0])

    def gain(self, arm, threshold):
        """By how much the net benefit exceeds that of the better of treating everyone and no one."""
        block = self._block(arm)
        weights, occurred = block.weights.values[0], block.sample.occurred
        benefit = np.where(occurred, 1, -threshold / (1 - threshold))
        own = np.average(benefit * (block.sample.risk >= threshold), weights=weights)
        return own - max(np.average(benefit, weights=weights), 0)

    def excess_between(self, arm, lowest, highest):
        """By how much the mean of the risks in a band exceeds their event rate."""
        block = self._block(arm)
        inside = (block.sample.risk >= lowest) & (block.sample.risk <= highest)
        return np.average(block.sample.risk - block.sample.occurred, weights=block.weights.values[0] * inside)

    def rate_between(self, arm, lowest, highest):
        """The event rate in a band of risks."""
        block = self._block(arm)
        inside = (block.sample.risk >= lowest) & (block.sample.risk < highest)
        return np.average(block.sample.occurred, weights=block.weights.values[0] * inside)
