"""What a final regression says of its predictors: coefficients, odds or hazard ratios, and its splines' curves."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from calibreport.core.arrays import FloatArray
from calibreport.models.regression.base import Regression
from calibreport.models.regression.logistic import LogisticRegression
from calibreport.results import Note
from calibreport.results.equations import MISSING, Input, design_of
from calibreport.results.modelling import Coefficient, OddsRatio, PredictorCurve, Value

_CURVE_POINTS = 61


def _code(given: Input, value: Value | None) -> float:
    """A predictor's value as a matrix holds it."""
    if value is None:
        return MISSING
    return given.levels.index(value) if isinstance(value, str) else value


@dataclass(frozen=True)
class Effects:
    fit: Regression
    level: float

    @property
    def _profiled(self) -> LogisticRegression | None:
        """The fit, if its limits come from the profile likelihood. Wald's are poor under Firth's penalty."""
        fit = self.fit
        return fit if isinstance(fit, LogisticRegression) and fit.separated and fit.has_likelihood else None

    @property
    def by_profile(self) -> bool:
        return self._profiled is not None

    def _inference(self, contrast: FloatArray) -> tuple[float, float, float]:
        """A contrast's lower limit, upper limit and P value."""
        if not (fit := self._profiled):
            return self.fit.pooling.of(contrast, self.level)[3:]
        lower, upper = fit.likelihoods[0].profile(fit.solutions[0], contrast, self.level)
        return lower, upper, self._joint(contrast[None])

    def _joint(self, contrasts: FloatArray) -> float:
        """The P value for all of `contrasts` being 0."""
        if fit := self._profiled:
            return float(chdtrc(len(contrasts), fit.likelihoods[0].deviance(fit.solutions[0], contrasts)))
        if len(contrasts) == 1:
            return self.fit.pooling.of(contrasts[0], self.level).p_value
        return float(chdtrc(len(contrasts), self.fit.pooling.chi_squared(contrasts)))

    def coefficients(self, straightened: list[str]) -> Iterator[Coefficient]:
        fit = self.fit
        yield fit.intercept(self.level)
        contrasts = iter(np.eye(fit.active.sum() + 1)[1:])
        for at in np.flatnonzero(fit.asked):
            name = fit.terms[at].name
            if not fit.active[at]:
                yield Coefficient(term=name, estimate=None, notes=(Note(code="aliased"),))
                continue
            contrast = next(contrasts)
            if fit.unbounded[at]:
                estimate = float(contrast @ fit.pooling.estimate)
                yield Coefficient(term=name, estimate=estimate, notes=(Note(code="unbounded"),))
                continue
            notes = [Note(code="firth")] if fit.separated else []
            if name in straightened:
                notes.append(Note(code="straightened"))
            wald = fit.pooling.of(contrast, self.level)
            lower, upper, _ = self._inference(contrast)
            yield Coefficient(
                term=name, estimate=wald.estimate, se=wald.se, lower=lower, upper=upper, notes=tuple(notes)
            )

    def _settings(self, given: Input) -> Iterator[dict[str, Value]]:
        """Each combination of the levels, or medians, of the predictors with which `given` interacts."""
        terms = (term for term in self.fit.equation.terms if given.name in term.predictors)
        partners = {name for term in terms for name in term.predictors} - {given.name}
        choices: dict[str, list[Value]] = {
            other.name: [other.spread.median] if other.spread else [*other.seen]
            for other in self.fit.inputs
            if other.name in partners
        }
        return (dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values()))

    def _contrasts(self, given: Input, at: dict[str, Value], start: Value, ends: list[Value | None]) -> FloatArray:
        """How every term changes as `given` goes from `start` to each of `ends`."""
        held = {x.name: _code(x, at[x.name]) if x.name in at else x.usual for x in self.fit.inputs}
        values = {name: np.full(len(ends) + 1, code, dtype=float) for name, code in held.items()}
        values[given.name] = np.array([_code(given, value) for value in (start, *ends)], dtype=float)
        design = design_of(self.fit.inputs, self.fit.terms, values)
        return design[1:] - design[0]

    def _steps(self, given: Input) -> tuple[Value, list[Value | None]]:
        """The value from which a predictor's ratios are taken, and those to which."""
        if not (spread := given.spread):
            ends: list[Value | None] = [level for level in given.seen if level != given.reference]
            factors = (factor for term in self.fit.terms for factor in term.factors)
            if any(factor.missing and factor.predictor == given.name for factor in factors):
                ends.append(None)
            return given.reference, ends
        if spread.two_valued:
            return spread.lowest, [spread.highest]
        if given.knots and spread.lower_quartile < spread.upper_quartile:
            return spread.lower_quartile, [spread.upper_quartile]
        return spread.median, [spread.median + 1]

    def _ratio(self, given: Input, change: FloatArray) -> dict[str, float]:
        """The estimate, limits and P value of the ratio that goes with a `change` of the terms."""
        fit = self.fit
        # What an aliased category's column would have said, the others say for it.
        aliased = not given.spread and change[fit.asked & ~fit.active].any()
        if aliased or change[fit.unbounded].any():
            return {"estimate": np.nan}
        contrast = np.append(0, change[fit.active])
        lower, upper, p_value = self._inference(contrast) if contrast.any() else (np.nan, np.nan, np.nan)
        estimate, lower, upper = np.exp(np.clip([contrast @ fit.pooling.estimate, lower, upper], -700, 700))
        return {"estimate": estimate, "lower": lower, "upper": upper, "p_value": p_value}

    def ratios(self) -> Iterator[OddsRatio]:
        """Odds ratios, or a Cox model's hazard ratios."""
        for given in self.fit.equation.inputs:
            joint = self._joint(self.fit.rows_of([given.name in term.predictors for term in self.fit.terms]))
            start, ends = self._steps(given)
            for at in self._settings(given):
                for end, change in zip(ends, self._contrasts(given, at, start, ends), strict=True):
                    row = {"predictor": given.name, "from": start, "to": end, "at": at, "joint_p_value": joint}
                    yield OddsRatio.model_validate(row | self._ratio(given, change))

    def curves(self) -> Iterator[PredictorCurve]:
        """Each spline's ratios against the median, with Wald limits."""
        for given in self.fit.equation.inputs:
            if not (given.spread and given.knots):
                continue
            grid = np.linspace(given.spread.first_centile, given.spread.last_centile, _CURVE_POINTS).tolist()
            for at in self._settings(given):
                contrasts = self._contrasts(given, at, given.spread.median, grid)[:, self.fit.active]
                points = [self.fit.pooling.of(np.append(0, contrast), self.level) for contrast in contrasts]
                series = {
                    name: np.exp(np.clip([getattr(point, name) for point in points], -50, 50)).tolist()
                    for name in ("estimate", "lower", "upper")
                }
                yield PredictorCurve(kind="spline", predictor=given.name, at=at, series={"value": grid, **series})
