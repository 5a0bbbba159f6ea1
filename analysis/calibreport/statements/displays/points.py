"""The points of a nomogram."""

import math
from dataclasses import dataclass

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.results.equations import Equation, Input

FEWEST_POINTS = 2
"""The points that a predictor's whole range must give for its scale to be legible."""


@dataclass(frozen=True)
class Scale:
    """Turns an equation into points. The widest effect, between a predictor's 1st and 99th centiles, spans 100."""

    equation: Equation
    line: tuple[float, float] = (0, 1)
    """The intercept and slope of the calibrator whose risks it gives."""

    def values(self, predictor: Input) -> FloatArray:
        """The values along a predictor's scale. Each is one that could occur."""
        if predictor.spread and predictor.spread.two_valued:
            return np.array([predictor.spread.lowest, predictor.spread.highest])
        if spread := predictor.spread:
            if not spread.step:
                return np.linspace(spread.first_centile, spread.last_centile, 401)
            ends = math.ceil(spread.first_centile / spread.step), math.floor(spread.last_centile / spread.step)
            return np.unique(np.linspace(*ends, 401).round()) * spread.step
        return np.array([predictor.levels.index(level) for level in predictor.seen], dtype=float)

    def _logits(self, predictor: Input) -> FloatArray:
        return self.equation.varying(predictor.name, self.values(predictor))

    @property
    def per_logit(self) -> float:
        return 100 / (max(float(np.ptp(self._logits(predictor))) for predictor in self.equation.inputs) or 1)

    def points(self, predictor: Input, values: FloatArray) -> FloatArray:
        return np.asarray(
            (self.equation.varying(predictor.name, values) - self._logits(predictor).min()) * self.per_logit
        )

    def total(self, risks: FloatArray) -> FloatArray:
        intercept, slope = self.line
        uncalibrated = 1 / (1 + np.exp((intercept - np.log(risks / (1 - risks))) / slope))
        inputs = self.equation.inputs
        usual = sum(self.points(predictor, np.array([predictor.usual])) for predictor in inputs)
        at_usual = self.equation.varying(inputs[0].name, np.array([inputs[0].usual]))
        return np.asarray(usual + (self.equation.sums_for(uncalibrated) - at_usual) * self.per_logit)

    def most_points(self, predictor: Input) -> float:
        return float(self.points(predictor, self.values(predictor)).max())

    @property
    def drawn(self) -> list[Input]:
        """The predictors that get a scale."""
        return [predictor for predictor in self.equation.inputs if self.most_points(predictor) >= FEWEST_POINTS]

    @property
    def undrawn(self) -> list[Input]:
        drawn = self.drawn
        return [predictor for predictor in self.equation.inputs if predictor not in drawn]

    def drawn_total(self, risks: FloatArray) -> FloatArray:
        """The total on the scales that are drawn. Any other predictor stands at its median or reference."""
        held = sum(self.points(predictor, np.array([predictor.usual])) for predictor in self.undrawn)
        return np.asarray(self.total(risks) - held)
