"""What a final regression says of its predictors: coefficients, odds ratios and the curves of its splines."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from calibreport.core.arrays import FloatArray
from calibreport.models.regression import Regression
from calibreport.results import Note
from calibreport.results.equations import MISSING, Input, design_of
from calibreport.results.modelling import Coefficient, OddsRatio, PredictorCurve, Value


def _code(one: Input, value: Value | None) -> float:
    return MISSING if value is None else one.levels.index(value) if isinstance(value, str) else value


@dataclass(frozen=True)
class Effects:
    fit: Regression
    level: float

    @property
    def by_profile(self) -> bool:
        return bool(self.fit.separated) and not self.fit.robust and len(self.fit.designs) == 1

    def _limits(self, contrast: FloatArray) -> tuple[float, float, float]:
        """And the p-value."""
        if not self.by_profile:
            return self.fit.pooling.of(contrast, self.level)[3:]
        lower, upper = self.fit.likelihoods[0].profile(self.fit.solutions[0], contrast, self.level)
        return lower, upper, self._joint(contrast[None])

    def _joint(self, rows: FloatArray) -> float:
        fit = self.fit
        if len(rows) == 1 and not self.by_profile:
            return fit.pooling.of(rows[0], self.level).p_value
        statistic = (
            fit.likelihoods[0].deviance(fit.solutions[0], rows) if self.by_profile else fit.pooling.chi_squared(rows)
        )
        return float(chdtrc(len(rows), statistic))

    def coefficients(self, straightened: list[str]) -> Iterator[Coefficient]:
        fit, notes = self.fit, (Note(code="firth"),) * bool(self.fit.separated)
        rows = iter(np.eye(fit.active.sum() + 1))
        first = fit.pooling.of(next(rows), self.level)
        limits = {"se": first.se, "lower": first.lower + fit.shift, "upper": first.upper + fit.shift}
        more = {"notes": (Note(code="refitted_intercept"),)} if fit.separated else limits
        more = {"notes": (Note(code="centring"),)} if fit.equation.hazards else more
        yield Coefficient.model_validate({"term": "intercept", "estimate": fit.equation.intercept, **more})
        for term, active, endless in itertools.compress(
            zip(fit.terms, fit.active, fit.unbounded, strict=True), fit.asked
        ):
            if endless:
                yield Coefficient(
                    term=term.name, estimate=float(next(rows) @ fit.pooling.estimate), notes=(Note(code="unbounded"),)
                )
                continue
            if not active:
                yield Coefficient(term=term.name, estimate=None, notes=(Note(code="aliased"),))
                continue
            wald, (lower, upper, _) = fit.pooling.of(row := next(rows), self.level), self._limits(row)
            own = (*notes, *[Note(code="straightened")] * (term.name in straightened))
            yield Coefficient(term=term.name, estimate=wald.estimate, se=wald.se, lower=lower, upper=upper, notes=own)

    def _settings(self, one: Input) -> Iterator[dict[str, Value]]:
        """Each combination of the levels, or medians, of the predictors with which `one` interacts."""
        names = {name for term in self.fit.equation.terms if one.name in term.predictors for name in term.predictors}
        others = [other for other in self.fit.inputs if other.name in names - {one.name}]
        choices: list[list[Value]] = [[other.spread.median] if other.spread else [*other.seen] for other in others]
        return (
            dict(zip((other.name for other in others), values, strict=True)) for values in itertools.product(*choices)
        )

    def _contrasts(self, one: Input, at: dict[str, Value], start: Value, ends: list[Value | None]) -> FloatArray:
        """From `start` to each of `ends`, over all the terms."""
        held = {x.name: _code(x, at[x.name]) if x.name in at else x.usual for x in self.fit.inputs}
        values = {name: np.full(len(ends) + 1, code, dtype=float) for name, code in held.items()}
        values[one.name] = np.array([_code(one, value) for value in (start, *ends)], dtype=float)
        design = design_of(self.fit.inputs, self.fit.terms, values)
        return design[1:] - design[0]

    def _steps(self, one: Input) -> tuple[Value, list[Value | None]]:
        if not (spread := one.spread):
            missing = any(f.missing and f.predictor == one.name for term in self.fit.terms for f in term.factors)
            return one.reference, [*(level for level in one.seen if level != one.reference), *[None] * missing]
        if spread.two_valued:
            return spread.lowest, [spread.highest]
        if one.knots and spread.lower_quartile < spread.upper_quartile:
            return spread.lower_quartile, [spread.upper_quartile]
        return spread.median, [spread.median + 1]

    def odds_ratios(self) -> Iterator[OddsRatio]:
        fit = self.fit
        for one in fit.equation.inputs:
            joint = self._joint(fit.rows_of([one.name in t.predictors for t in fit.terms]))
            (start, ends) = self._steps(one)
            for at in self._settings(one):
                for end, whole in zip(ends, self._contrasts(one, at, start, ends), strict=True):
                    contrast = np.append(0, whole[fit.active])
                    row = {"predictor": one.name, "from": start, "to": end, "at": at}
                    # What an aliased category's column would have said, the others say for it.
                    lost = not one.spread and (whole[fit.asked & ~fit.active] != 0).any()
                    lost = lost or whole[fit.unbounded].any()
                    lower, upper, p_value = (np.nan,) * 3 if lost or not contrast.any() else self._limits(contrast)
                    logs = [np.nan if lost else contrast @ fit.pooling.estimate, lower, upper]
                    ratios = dict(zip(("estimate", "lower", "upper"), np.exp(np.clip(logs, -700, 700)), strict=True))
                    yield OddsRatio.model_validate(row | ratios | {"p_value": p_value, "joint_p_value": joint})

    def curves(self) -> Iterator[PredictorCurve]:
        """Odds ratios against the median, with Wald limits."""
        for one in self.fit.equation.inputs:
            for at in self._settings(one) if one.spread and one.knots else ():
                assert one.spread
                grid = np.linspace(one.spread.first_centile, one.spread.last_centile, 61).tolist()
                contrasts = self._contrasts(one, at, one.spread.median, grid)[:, self.fit.active]
                found = [self.fit.pooling.of(np.append(0, row), self.level) for row in contrasts]
                names = ("estimate", "lower", "upper")
                series = {name: np.exp(np.clip([getattr(x, name) for x in found], -50, 50)).tolist() for name in names}
                yield PredictorCurve(kind="spline", predictor=one.name, at=at, series={"value": grid, **series})
