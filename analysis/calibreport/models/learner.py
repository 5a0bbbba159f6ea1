"""A learner: everything that turns training rows into a model, from preprocessing to the tuning grid."""

import itertools
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import has_fit_parameter

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.scores import Scale
from calibreport.core.survival.follow_up import FollowUp
from calibreport.models.basis import Formula, Levels, values_of
from calibreport.models.catalogue import Kind
from calibreport.models.cox import CoxRegression
from calibreport.models.fitted import Encoded, FittedModels, Model, pooled
from calibreport.models.imputation import Imputation, gaps
from calibreport.models.margins import OneAgainstRest, is_linear, votes
from calibreport.models.preprocess import Columns, Preprocessing, levels_of
from calibreport.models.regression import Regression
from calibreport.models.selection import Forward, Scorer
from calibreport.results.equations import design_of
from calibreport.results.steps import ModelStep, Settings

Folds = Callable[[int, int, str], list[tuple[IntArray, IntArray]]]
"""Cuts the training rows into a number of folds, given a seed and the study's key for errors.

Each fold is the positions that train and that are held out.
"""

PLATT_FOLDS = 5
_WEIGHTING = ("class_weight", "scale_pos_weight", "is_unbalance")


def plain(value: Any) -> Any:
    """An estimator's setting as a JSON value."""
    if isinstance(value, np.generic | np.ndarray):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    finite = not isinstance(value, float) or np.isfinite(value)
    return value if finite and isinstance(value, str | int | float | None) else " ".join(repr(value).split())


@dataclass(frozen=True)
class Training:
    """The rows that a learner learns from."""

    features: pd.DataFrame
    outcome: IntArray
    seed: int
    folds: Folds
    weights: FloatArray | None = None
    clusters: IntArray | None = None
    follow_up: FollowUp | None = None
    """With it, `weights` are those of the censoring."""

    def take(self, rows: IntArray) -> "Training":
        """For a fit inside selection, whose matrix is cut already."""
        weights = None if self.weights is None else self.weights[rows]
        clusters = None if self.clusters is None else self.clusters[rows]
        return replace(self, outcome=self.outcome[rows], weights=weights, clusters=clusters)


@dataclass(frozen=True)
class Learner:
    """Every field but the name is in the key under which its fits are cached."""

    name: str
    kind: Kind
    prototype: Any
    """An unfitted scikit-learn classifier that carries the fixed settings."""
    params: Settings
    grid: dict[str, list[Any]]
    internal_platt: bool = False
    preprocessing: Preprocessing = Preprocessing()  # noqa: RUF009 (frozen)
    predictors: tuple[str, ...] | None = None
    """The features that it reads, if not all."""
    own_predictors: bool = False
    """Whether the study named those for this model."""
    prevalence: float | None = None
    """For a case-control sample: the event rate to which its log odds are shifted."""
    formula: Formula | None = None
    """For a `regression`, which has no scikit-learn estimator."""
    backward: bool = False
    forward: Forward | None = None
    imputation: Imputation | None = None

    @property
    def selects(self) -> bool:
        shares = self.grid.get("l1_ratio", [self.params.get("l1_ratio")])
        return self.backward or bool(self.forward) or (self.linear and any(shares))

    @property
    def takes_weights(self) -> bool:
        return bool(self.formula) or has_fit_parameter(self.prototype, "sample_weight")

    @property
    def weighs_classes(self) -> bool:
        return self._class_weights(["", "event"]) is not None

    @property
    def scale(self) -> Scale:
        return "logit" if self.kind.margin and not self.internal_platt else "probability"

    @property
    def linear(self) -> bool:
        return self.kind.linear or (is_linear(self.prototype) and "kernel" not in self.grid)

    @property
    def from_margin(self) -> bool:
        return self.scale == "logit" and (self.kind.svm or self.kind.name == "own")

    def candidates(self, n_rows: int) -> list[Settings]:
        """The grid's points, less those that ask for more neighbours than `n_rows`."""
        points = [dict(zip(self.grid, values, strict=True)) for values in itertools.product(*self.grid.values())]
        return [point for point in points if point.get("n_neighbors", 0) <= n_rows] or points[:1]

    def _estimator(self, settings: Settings, seed: int, folds: Folds, n_classes: int) -> Any:
        """A fresh estimator. It gets `seed` and one thread unless the study chose otherwise."""
        estimator = clone(self.prototype).set_params(**settings)
        for name, value in estimator.get_params().items():
            if value is None and name.rpartition("__")[2] == "random_state":
                estimator.set_params(**{name: seed})
            elif value is None and name == "n_jobs" and not type(estimator).__module__.startswith("sklearn."):
                estimator.set_params(n_jobs=1)
        if type(estimator).__module__.startswith("lightgbm") and not {"verbose", "verbosity"} & set(self.params):
            estimator.set_params(verbose=-1)
        if n_classes > 2 and self.kind.margin and votes(estimator):
            estimator = OneAgainstRest(estimator)
        if self.internal_platt:
            return CalibratedClassifierCV(
                estimator, method="sigmoid", cv=folds(PLATT_FOLDS, seed, "probability"), ensemble=False
            )
        return estimator

    def _models(
        self,
        levels: Levels,
        positions: list[int],
        matrices: Sequence[FloatArray],
        training: Training,
        candidates: Sequence[Settings],
    ) -> list[Model]:
        """`matrices` holds the rows as they were observed, and then each imputation of them."""
        levels = dict(itertools.compress(levels.items(), (at in positions for at in range(len(levels)))))
        observed, *imputed = (matrix[:, positions] for matrix in matrices)
        completed, outcome, weights = imputed or [observed], training.outcome, training.weights
        shift = 0 if self.prevalence is None else float(logit(self.prevalence) - logit(outcome.mean()))
        inputs = (self.formula or Formula()).inputs(levels, observed) if self.linear and outcome.max() == 1 else []
        seen = slice(None) if weights is None or not training.follow_up else weights > 0
        if self.formula:
            terms = self.formula.terms(inputs, values_of(levels, completed[0]))
            designs = [design_of(inputs, terms, values_of(levels, matrix)) for matrix in completed]
            if training.follow_up and self.kind.name == "cox":
                cox = CoxRegression(
                    inputs, terms, designs, outcome, None, training.clusters, follow_up=training.follow_up
                )
                return [Model(levels, positions, [], cox.equation, cox)]
            designs, known = [design[seen] for design in designs], training.take(np.arange(len(outcome))[seen])
            fit = Regression(inputs, terms, designs, known.outcome, known.weights, known.clusters, shift)
            fit = fit.backward() if self.backward else fit
            return [Model(levels, positions, [], fit.equation, fit)]
        encoders = [self.preprocessing.encoder(levels) for _ in completed]
        coded, models = [one.fit_transform(matrix) for one, matrix in zip(encoders, completed, strict=True)], []
        for settings in candidates:
            members = []
            for encoder, matrix in zip(encoders, coded, strict=True):
                estimator = self._estimator(settings, training.seed, training.folds, int(outcome.max()) + 1)
                members.append(
                    Encoded(
                        encoder,
                        estimator,
                        self.scale,
                        shift,
                        _fit_converges(
                            estimator, matrix[seen], outcome[seen], None if weights is None else weights[seen]
                        ),
                    )
                )
            each = zip(members, completed, strict=True) if inputs else ()
            equations = [found for member, matrix in each if (found := member.equation(levels, inputs, matrix[:200]))]
            equation = pooled(equations, inputs) if len(equations) == len(members) else None
            models.append(Model(levels, positions, [] if equation and imputed else members, equation))
        return models

    def _selected(self, levels: Levels, matrix: FloatArray, training: Training) -> list[int]:
        """All the candidates share one choice, which is made with the middle of the tuning grid."""
        if not self.forward:
            return list(range(len(levels)))
        plainer = replace(self, internal_platt=False)
        middle = {key: own[len(own) // 2] for key, own in self.grid.items()}
        folds = training.folds(self.forward.folds, self.forward.seed, "tuning.folds")
        if "n_neighbors" in middle:
            middle["n_neighbors"] = min(middle["n_neighbors"], *(len(train) for train, _ in folds))

        def fit(rows: IntArray, columns: list[int]) -> Scorer:
            return plainer._models(levels, columns, [matrix[rows]], training.take(rows), [middle])[0].scores

        return self.forward.choose(fit, matrix, training.outcome, training.weights, folds)

    def fit(self, training: Training, candidates: Sequence[Settings]) -> FittedModels:
        features = training.features if self.predictors is None else training.features[list(self.predictors)]
        columns, imputation = Columns(levels := levels_of(features)), self.imputation
        matrices = [columns.transform(features)]
        if imputation and gaps(levels, matrices[0]).any():
            outcome = training.follow_up.summary() if training.follow_up else training.outcome
            matrices += [one.completed for one in imputation.imputers(levels, matrices[0], outcome)]
        models = self._models(levels, self._selected(levels, matrices[-1], training), matrices, training, candidates)
        later = partial(imputation.imputers, levels, matrices[0], None) if imputation else None
        return FittedModels(columns, models, later)

    def _class_weights(self, classes: Sequence[str]) -> Any:
        """The word "balanced" or "tuned", each class's weight, or None, however the estimator spells it."""
        if any(name.rpartition("__")[2] in _WEIGHTING for name in self.grid):
            return "tuned"
        for name, value in self.prototype.get_params().items():
            if name.rpartition("__")[2] not in _WEIGHTING or not value:
                continue
            if isinstance(value, dict):
                return {label: float(value.get(code, 1)) for code, label in enumerate(classes)}
            if isinstance(value, str | bool):
                return "balanced"
            if value != 1:
                return {classes[0]: 1.0, classes[1]: float(value)}
        return None

    def made(self, step: ModelStep) -> bool:
        """Whether its settings are those that `step` records."""
        own = self.kind.name, plain(self.params), plain(self.grid), self.forward.most if self.forward else 0
        return own == (step.method, step.params, step.grid, step.most)

    def describe(
        self, classes: Sequence[str], chosen: list[Settings], final: Settings, unconverged: int, flat: int, wald: bool
    ) -> ModelStep:
        """`chosen` holds the settings that tuning chose in each split. `wald` says that the AIC does not apply."""
        more: dict[str, Any] = {"select": "wald" if wald else "aic"} if self.backward else {}
        more |= {"select": "forward", "most": self.forward.most} if self.forward else {}
        more |= {"splines": self.formula.splines, "interactions": self.formula.interactions} if self.formula else {}
        return ModelStep(
            name=self.name,
            method=self.kind.name,
            title=self.kind.title,
            phrase=self.kind.phrase,
            linear=self.linear,
            svm=self.kind.svm,
            estimator="Cox" if self.kind.name == "cox" else "GLM" if self.formula else type(self.prototype).__name__,
            params=plain(self.params),
            grid=plain(self.grid),
            gives_logits=self.scale == "logit",
            internal_platt=self.internal_platt or (self.kind.svm and not self.kind.margin),
            platt_folds=PLATT_FOLDS,
            class_weight=self._class_weights(classes),
            chosen=plain(chosen),
            final=plain(final),
            fits=len(chosen),
            unconverged=unconverged,
            flat=flat,
            predictors=list(self.predictors or ()) if self.own_predictors else None,
            **more,
        )


def _fit_converges(estimator: Any, matrix: FloatArray, outcome: IntArray, weights: FloatArray | None) -> bool:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        estimator.fit(matrix, outcome, **({} if weights is None else {"sample_weight": weights}))
    # The perceptron's solver catches Ctrl-C and returns a half-trained model.
    if any("interrupted by user" in str(warning.message) for warning in caught):
        raise KeyboardInterrupt
    return not any(issubclass(warning.category, ConvergenceWarning) for warning in caught)
