"""Explains each fold's uncalibrated model on that fold's test rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from calibreport.core.arrays import Counts, FloatArray, IntArray, derive_seed, ratio
from calibreport.core.dataset import Dataset
from calibreport.core.sums import row_weights
from calibreport.fitting.arms import FittedArm
from calibreport.fitting.develop import Developer
from calibreport.fitting.fits import Facts, Fit
from calibreport.fitting.scoring import refit
from calibreport.inference.intervals import bca
from calibreport.models.catalogue import REFIT
from calibreport.models.fitted import FittedModels
from calibreport.models.learner import Learner
from calibreport.models.selection import rises_in_loss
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

    def _shap(self, dataset: Dataset, fit: Fit, fitted: FittedModels) -> list[list[float]]:
        import shap

        training = np.random.default_rng(fit.seed).permutation(fit.train)[:BACKGROUND]
        background, rows = (fitted.completed(dataset.features.iloc[list(one)])[0] for one in (training, self.shap_rows))
        masker = shap.maskers.Independent(background, max_samples=BACKGROUND)
        explainer = shap.PermutationExplainer(
            lambda x: fitted.models[0].scores(x).logits(), masker, seed=fit.seed % 2**32
        )
        return list(explainer(rows, max_evals=_ORDERS * (2 * rows.shape[1] + 1), silent=True).values.tolist())

    def __call__(self, dataset: Dataset, fit: Fit, fitted: FittedModels) -> Facts:
        scorer, matrix, facts = fitted.models[0].scores, fitted.completed(dataset.features.iloc[fit.score])[0], Facts()
        if "permutation" in self.methods:
            facts["rises"] = rises_in_loss(
                scorer, matrix, dataset.outcome.codes[fit.score], SHUFFLES, fit.seed
            ).tolist()
        if "shap" in self.methods:
            facts["shap"] = self._shap(dataset, fit, fitted) if self.shap_rows else []
        if "dependence" in self.methods:
            few = np.random.default_rng(fit.seed).permutation(len(matrix))[:_DEPENDENCE_ROWS]
            weights, facts["risks"] = _weights(dataset, fit.score)[few], []
            for at, name in enumerate(fitted.columns.levels):
                copies = np.tile(matrix[few], (len(codes := list(_grid(dataset.features[name]).values())), 1))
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
    drawn, left_out = (one["means"].T for one in replicator.run(job, len(rows), "", jackknife=True))
    estimates, units = np.average(job.values, 0, job.weights), len(np.unique(job.units))
    for name, estimate, own, jackknife in zip(learner.predictors or (), estimates, drawn, left_out, strict=True):
        lower, upper, _ = bca(
            estimate, own[np.isfinite(own)], jackknife[np.isfinite(jackknife)], replicator.level, units
        )
        yield Importance(
            model=learner.name, predictor=name, method="permutation", estimate=estimate, lower=lower, upper=upper
        )


def _add_shap(found: Findings, dataset: Dataset, learner: Learner, rows: IntArray, values: FloatArray) -> None:
    """The swarm is kept as counts in bins, each with the mean rank of its rows' values, so that it holds no row."""
    width = np.ptp(values) / _BINS or 1
    for name, own in zip(learner.predictors or (), values.T, strict=True):
        size, column = np.average(np.abs(own), weights=_weights(dataset, rows)), dataset.features[name].iloc[rows]
        found.importance.append(Importance(model=learner.name, predictor=name, method="shap", estimate=size))
        numbers = np.full(len(rows), np.nan) if isinstance(column.dtype, pd.CategoricalDtype) else column.to_numpy()
        ranks = (rankdata(numbers, nan_policy="omit") - 0.5) / max(np.isfinite(numbers).sum(), 1)
        bins = pd.Series(ranks).groupby(np.rint(own / width) * width).agg(["size", "mean"])
        series = {"value": bins.index.tolist(), "count": bins["size"].tolist(), "rank": bins["mean"].round(2).tolist()}
        found.predictor_curves.append(PredictorCurve(model=learner.name, kind="shap", predictor=name, series=series))


def _fits(developer: Developer, learner: Learner, arm: FittedArm) -> list[Fit]:
    """Those of the first repeat, each with its test rows."""
    folds = [fold.scored for fold in arm.folds if fold.scored.split.repeat == 1]
    if arm.supplied is not None and arm.final:  # One fit served every split.
        tested = np.concatenate([one.split.assess for one in folds])
        folds = [replace(folds[0], split=replace(arm.final.scored.split, assess=tested, repeat=1, fold=1))]
    return [
        replace(refit(developer.recipe.seed, learner, one.split, one.settings), score=one.split.assess) for one in folds
    ]


def explain(
    developer: Developer, arms: list[FittedArm], methods: tuple[Explanation, ...], replicator: Replicator
) -> Findings:
    found, dataset, sampled = Findings(), developer.dataset, np.empty(0, dtype=np.intp)
    for learner in (one for one in developer.recipe.learners if methods and one.kind is not REFIT):
        fits = _fits(developer, learner, next(arm for arm in arms if arm.arm.model == learner.name))
        rows = np.concatenate([fit.score for fit in fits])
        sampled = rows[
            np.isin(
                rows, np.random.default_rng(derive_seed(developer.recipe.seed, "shap")).permutation(rows)[:SHAP_ROWS]
            )
        ]
        fits = [
            replace(fit, examine=_Explain(methods, tuple(fit.score[np.isin(fit.score, sampled)].tolist())))
            for fit in fits
        ]
        facts = [fitted.facts for (fitted,) in developer.run(fits, f"Explaining {learner.name}")]
        if "permutation" in methods:
            found.importance += _permutation(
                dataset, learner, rows, [row for one in facts for row in one["rises"]], replicator
            )
        if "shap" in methods:
            _add_shap(found, dataset, learner, sampled, np.array([row for one in facts for row in one["shap"]]))
        for at, name in enumerate(learner.predictors or () if "dependence" in methods else ()):
            risks = np.average(
                [one["risks"][at] for one in facts], 0, [_weights(dataset, fit.score).sum() for fit in fits]
            )
            each = zip(_grid(dataset.features[name]), risks, strict=True)
            found.dependence += (Dependence(model=learner.name, predictor=name, value=x, risk=risk) for x, risk in each)
    if methods:
        found.steps.append(
            ExplanationStep(methods=list(methods), shuffles=SHUFFLES, shap_rows=len(sampled), background=BACKGROUND)
        )
    return found
