"""Explains each fold's uncalibrated model on that fold's test rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from calibreport.core.arrays import Counts, FloatArray, IntArray, derive_seed, ratio
from calibreport.core.dataset import Dataset
from calibreport.core.scores import common_bound
from calibreport.core.sums import row_weights
from calibreport.fitting.arms import FittedArm
from calibreport.fitting.develop import Developer
from calibreport.fitting.fits import Facts, Fit
from calibreport.fitting.scoring import refit
from calibreport.inference.intervals import bca
from calibreport.models.catalogue import REFIT
from calibreport.models.fitted import FittedModels
from calibreport.models.importance import rises_in_loss
from calibreport.models.learner import Learner
from calibreport.models.selectors.base import Scorer
from calibreport.results.findings import Findings
from calibreport.results.modelling import Dependence, Explanation, ExplanationStep, Importance, PredictorCurve, Value
from calibreport.validation.replicates import Replicator, Values

SHUFFLES, SHAP_ROWS, BACKGROUND = 10, 200, 32
_ORDERS, _BINS, _DEPENDENCE_ROWS = 3, 60, 2000


def _grid(column: pd.Series) -> dict[Value, float]:
    """A predictor's values to try, and their codes."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return {level: code for code, level in enumerate(column.cat.categories) if (column == level).any()}
    few = np.unique(known := column.dropna())
    return {x: x for x in (few if len(few) <= 2 else np.quantile(known, np.linspace(0.05, 0.95, 20))).tolist()}


@dataclass(frozen=True)
class _Explain:
    """Incomplete rows are imputed once, so that every shuffle changes one predictor alone."""

    methods: tuple[Explanation, ...]
    shap_rows: tuple[int, ...]

    def _shap(self, dataset: Dataset, fit: Fit, fitted: FittedModels, scorer: Scorer) -> list[list[float]]:
        import shap

        some_training_rows = np.random.default_rng(fit.seed).permutation(fit.train)[:BACKGROUND]
        background = fitted.completed(dataset.features.iloc[list(some_training_rows)])[0]
        rows = fitted.completed(dataset.features.iloc[list(self.shap_rows)])[0]
        masker = shap.maskers.Independent(background, max_samples=BACKGROUND)
        bound = common_bound([scorer(background), scorer(rows)], dataset.clip)
        explainer = shap.PermutationExplainer(
            lambda matrix: replace(scorer(matrix), bound=bound).logits(), masker, seed=fit.seed % 2**32
        )
        return list(explainer(rows, max_evals=_ORDERS * (2 * rows.shape[1] + 1), silent=True).values.tolist())

    def __call__(self, dataset: Dataset, fit: Fit, fitted: FittedModels) -> Facts:
        scorer = partial(fitted.scores, fitted.candidates[0].at(dataset.outcome.horizon))
        matrix = fitted.completed(dataset.features.iloc[fit.score])[0]
        facts: Facts = {}
        if "permutation" in self.methods:
            outcome = dataset.outcome.codes[fit.score]
            facts["rises"] = rises_in_loss(scorer, matrix, outcome, SHUFFLES, fit.seed).tolist()
        if "shap" in self.methods:
            facts["shap"] = self._shap(dataset, fit, fitted, scorer) if self.shap_rows else []
        if "dependence" in self.methods:
            few = np.random.default_rng(fit.seed).permutation(len(matrix))[:_DEPENDENCE_ROWS]
            weights = _weights(dataset, fit.score)[few]
            facts["risks"] = []
            for at, name in enumerate(fitted.columns.levels):
                codes = list(_grid(dataset.features[name]).values())
                copies = np.tile(matrix[few], (len(codes), 1))
                copies[:, at] = np.repeat(codes, len(few))
                facts["risks"].append(np.average(scorer(copies).risk().reshape(len(codes), -1), 1, weights).tolist())
        return facts


def _weights(dataset: Dataset, rows: IntArray) -> FloatArray:
    weights = dataset.sampling_weights(dataset.rows)
    return np.ones(len(rows)) if weights is None else weights[rows]


@dataclass(frozen=True)
class _Means:
    """A job: the weighted mean of each column."""

    values: FloatArray
    weights: FloatArray
    units: IntArray

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        drawn = row_weights(counts, self.units, self.weights)
        return {"means": ratio(drawn @ self.values, drawn.sum(axis=1, keepdims=True))}


def _permutation(
    dataset: Dataset, learner: Learner, rows: IntArray, rises: Any, replicator: Replicator
) -> Iterator[Importance]:
    job = _Means(np.array(rises), _weights(dataset, rows), dataset.units[rows])
    drawn, left_out = (values["means"].T for values in replicator.run(job, len(rows), "", jackknife=True))
    estimates = np.average(job.values, 0, job.weights)
    units = len(np.unique(job.units))
    for name, estimate, bootstrap, jackknife in zip(learner.predictors, estimates, drawn, left_out, strict=True):
        finite = bootstrap[np.isfinite(bootstrap)], jackknife[np.isfinite(jackknife)]
        lower, upper, _ = bca(estimate, *finite, replicator.level, units)
        yield Importance(
            model=learner.name, predictor=name, method="permutation", estimate=estimate, lower=lower, upper=upper
        )


def _add_shap(found: Findings, dataset: Dataset, learner: Learner, rows: IntArray, values: FloatArray) -> None:
    """The swarm is kept as counts in bins, each with the mean rank of its rows' values, so that it holds no row."""
    width = np.ptp(values) / _BINS or 1
    for name, shap_values in zip(learner.predictors, values.T, strict=True):
        column = dataset.features[name].iloc[rows]
        size = np.average(np.abs(shap_values), weights=_weights(dataset, rows))
        found.importance.append(Importance(model=learner.name, predictor=name, method="shap", estimate=size))
        numbers = np.full(len(rows), np.nan) if isinstance(column.dtype, pd.CategoricalDtype) else column.to_numpy()
        ranks = (rankdata(numbers, nan_policy="omit") - 0.5) / max(np.isfinite(numbers).sum(), 1)
        bins = pd.Series(ranks).groupby(np.rint(shap_values / width) * width).agg(["size", "mean"])
        series = {"value": bins.index.tolist(), "count": bins["size"].tolist(), "rank": bins["mean"].round(2).tolist()}
        found.predictor_curves.append(PredictorCurve(model=learner.name, kind="shap", predictor=name, series=series))


def _fits(seed: int, learner: Learner, arm: FittedArm) -> list[Fit]:
    """The fits of the first repeat, each to score its test rows."""
    folds = [fold.scored for fold in arm.folds if fold.scored.split.repeat == 1]
    if arm.supplied is not None and arm.final:  # One fit served every split.
        tested = np.concatenate([fold.split.assess for fold in folds])
        folds = [replace(folds[0], split=replace(arm.final.scored.split, assess=tested, repeat=1, fold=1))]
    return [replace(refit(seed, learner, fold.split, fold.settings), score=fold.split.assess) for fold in folds]


def _dependence(dataset: Dataset, learner: Learner, fits: list[Fit], folds: list[Facts]) -> Iterator[Dependence]:
    sizes = [_weights(dataset, fit.score).sum() for fit in fits]
    for at, name in enumerate(learner.predictors):
        risks = np.average([facts["risks"][at] for facts in folds], 0, sizes)
        for value, risk in zip(_grid(dataset.features[name]), risks, strict=True):
            yield Dependence(model=learner.name, predictor=name, value=value, risk=risk)


def explain(
    developer: Developer, arms: list[FittedArm], methods: tuple[Explanation, ...], replicator: Replicator
) -> Findings:
    found, dataset, seed = Findings(), developer.dataset, developer.recipe.seed
    sampled = np.empty(0, dtype=np.intp)
    for learner in developer.recipe.learners:
        if learner.estimator.kind is REFIT:
            continue
        fits = _fits(seed, learner, next(arm for arm in arms if arm.arm.model == learner.name))
        rows = np.concatenate([fit.score for fit in fits])
        drawn = np.random.default_rng(derive_seed(seed, "shap")).permutation(rows)[:SHAP_ROWS]
        sampled = rows[np.isin(rows, drawn)]
        fits = [
            replace(fit, examine=_Explain(methods, tuple(fit.score[np.isin(fit.score, sampled)].tolist())))
            for fit in fits
        ]
        outputs = developer.run(fits, f"Explaining {learner.name}")
        folds = [candidate[dataset.outcome.horizon].facts for (candidate,) in outputs]
        if "permutation" in methods:
            rises = [row for facts in folds for row in facts["rises"]]
            found.importance += _permutation(dataset, learner, rows, rises, replicator)
        if "shap" in methods:
            _add_shap(found, dataset, learner, sampled, np.array([row for facts in folds for row in facts["shap"]]))
        if "dependence" in methods:
            found.dependence += _dependence(dataset, learner, fits, folds)
    step = ExplanationStep(methods=list(methods), shuffles=SHUFFLES, shap_rows=len(sampled), background=BACKGROUND)
    found.steps.append(step)
    return found
