"""Facts about the models that were fitted to all development rows."""

from functools import cached_property

import numpy as np

from calibreport.core.text import means_no
from calibreport.report.levels import named_levels
from calibreport.report.styles import MOST_AXES
from calibreport.results import NONE, Arm
from calibreport.results.index import Index
from calibreport.results.modelling import Importance, OddsRatio
from calibreport.results.question import Question

_MOST_CATEGORIES = 12
"""The categories that fit on one axis of a nomogram."""


class FinalModels:
    def __init__(self, index: Index, question: Question) -> None:
        self._index = index
        self._question = question
        self._levels = named_levels(index.all_horizons)

    @cached_property
    def described(self) -> list[str]:
        """The models whose final fit the Results describe."""
        names = {*self._index.steps.final_fits, *(record.model for record in self._index.results.selection)}
        if self._question.aim == "development":
            names.add(self._question.primary.model)
        return [name for name in self._question.models if name in names]

    @cached_property
    def explained(self) -> list[str]:
        """The models that have importances or curves of dependence."""
        of_model = self._index.of_model
        return [name for name in self._question.models if of_model("importance", name) or of_model("dependence", name)]

    def ratios(self, model: str, cause: str = "event") -> list[OddsRatio]:
        """A regression's odds ratios, or a Cox model's hazard ratios for one cause."""
        ratios = self._index.of_model("odds_ratios", model)
        ratios = ratios or [ratio for ratio in self._index.of_model("hazard_ratios", model) if ratio.cause == cause]
        return [ratio.reversed() if self._ends_at_no(ratio) else ratio for ratio in ratios]

    def _ends_at_no(self, ratio: OddsRatio) -> bool:
        """Whether the higher of two codes, as 2 often is, has a name that means no."""
        names = self._levels.get(ratio.predictor, {})
        return isinstance(ratio.to, float) and means_no(names.get(f"{ratio.to:.12g}", ""))

    def ratio_of(self, model: str) -> str:
        """What the model's ratios are of: "hazard" or "odds"."""
        return "hazard" if self._index.of_model("hazard_ratios", model) else "odds"

    def seldom_kept(self, model: str) -> list[str]:
        """The predictors of a final model that fewer than half of the evaluated fits kept."""
        records = self._index.of_model("selection", model)
        return [record.predictor for record in records if record.final and 2 * record.selected < record.fits]

    def importance(self, model: str, method: str) -> list[Importance]:
        """The predictors' importances by one method, the largest first."""
        records = [record for record in self._index.of_model("importance", model) if record.method == method]
        return sorted(records, key=lambda record: -(record.estimate or 0))

    def leading_predictors(self, model: str) -> list[str]:
        """The predictors, ranked by the first kind of explanation that the model has."""
        ranked = (
            self.importance(model, "permutation")
            or self.importance(model, "shap")
            or self._index.of_model("dependence", model)
        )
        return list(dict.fromkeys(record.predictor for record in ranked))

    @property
    def nomogram_calibrator(self) -> str:
        """The calibrator whose risks a nomogram gives: the one by which a paper on other things judges the model."""
        return NONE if self._question.aim == "recalibration" else self._question.judged

    def nomogram_line(self, model: str) -> tuple[float, float] | None:
        """The intercept and slope by which that calibrator turns the model's logit, if it is one rising line."""
        arm = Arm(model, self.nomogram_calibrator)
        finals = [saved for saved in self._index.results.final_calibrators if saved.arm == arm]
        if not finals:
            return 0, 1
        kind, state = finals[0].kind, finals[0].state
        if len(finals) > 1 or kind not in ("platt", "intercept", "temperature"):
            return None
        intercept, slope = (0, 1 / state["temperature"]) if kind == "temperature" else [*state["coefficients"], 1][:2]
        return (intercept, slope) if slope > 0 else None

    def has_nomogram(self, model: str) -> bool:
        """Whether the risk follows from one sum of points, over few enough plain predictors to draw."""
        equation = self._index.equation(model)
        if not equation or not equation.additive or not 0 < len(equation.inputs) <= MOST_AXES:
            return False
        if (equation.hazards and equation.hazards.competing) or not self.nomogram_line(model):
            return False
        return not any(given.expression or len(given.seen) > _MOST_CATEGORIES for given in equation.inputs)

    def usual_risk(self, model: str) -> float:
        """The equation's risk with every predictor at its median or reference."""
        equation = self._index.equation(model)
        assert equation
        logits = equation.logits({given.name: np.array([given.usual]) for given in equation.inputs})
        return float(np.exp(-np.logaddexp(0, -logits[0])))
