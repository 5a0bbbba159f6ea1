"""One arm of a study, ready to give new rows their risks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from calibreport.calibrators.base import Calibrator
from calibreport.calibrators.catalogue import load
from calibreport.core.arrays import BoolArray, FloatArray
from calibreport.core.errors import StudyError
from calibreport.core.scores import Scores
from calibreport.data.combining import cases_of, combine
from calibreport.data.prepared_rows import PreparedRows
from calibreport.data.table import Table
from calibreport.prediction.scorers import EquationScorer, PublishedScorer, Scorer
from calibreport.prediction.supplied import SuppliedScorer
from calibreport.results import NONE, Arm
from calibreport.results.data_steps import SuppliedStep
from calibreport.results.intake import Intake
from calibreport.results.stored_models import StoredModels

Refit = Callable[[str, float | None], Scorer]
"""Fits a model again, given its name and a horizon."""

_SCORE = "uncalibrated_score"
"""The column of a margin or a score. A user's own column is often called plain "score"."""


class Predicted(NamedTuple):
    """Arrays have the axes horizon, row and class, and hold NaN for a row that is not `trusted`."""

    trusted: BoolArray
    remarks: list[str]
    uncalibrated: FloatArray
    """Probabilities or, for a model that gives none, its scores. For one event, there is only the event's."""
    calibrated: FloatArray | None


def _by_class(scores: Scores) -> FloatArray:
    return scores.risk()[:, None] if scores.of_one_event else scores.probabilities()


def _scorer(stored: StoredModels, arm: Arm, horizon: float | None, refit: Refit | None) -> Scorer:
    for published in stored.published:
        if published.name == arm.model:
            return PublishedScorer(published, horizon)
    steps = stored.results.at(horizon).steps if stored.results else []
    supplied = [step for step in steps if isinstance(step, SuppliedStep) and step.name == arm.model]
    saved = [
        calibrator
        for calibrator in stored.calibrators
        if (calibrator.model, calibrator.horizon) == (arm.model, horizon) and calibrator.columns
    ]
    if origins := supplied or saved:
        return SuppliedScorer(origins[0].columns, origins[0].scale or "probability")
    equation = stored.equation(arm.model, horizon)
    imputes = stored.intake.imputes and equation and not any(given.expression for given in equation.inputs)
    if equation and not (refit and imputes):
        return EquationScorer(equation)
    if stored.results is None:
        raise StudyError("", f"{arm.model!r} has no equation in these files", "Put the study's results.json with them.")
    if refit is None:
        hint = "Add --study with the study file, and it is fitted again."
        raise StudyError("", f"{arm.model!r} was fitted by the study, and has no saved equation", hint)
    return refit(arm.model, horizon)


@dataclass(frozen=True)
class Predictor:
    arm: Arm
    intake: Intake
    classes: list[str]
    gives_risks: bool
    """Whether the model does so uncalibrated. A margin or a score does not."""
    scorers: list[Scorer]
    calibrators: list[Calibrator]
    """Like `scorers`, one for each horizon. There are none for the uncalibrated arm."""
    set_name: str
    """The external set that the calibrators were updated in, if each set has its own."""

    @classmethod
    def of(cls, stored: StoredModels, arm: Arm, set_name: str, refit: Refit | None) -> "Predictor":
        scorers = [_scorer(stored, arm, horizon, refit) for horizon in stored.horizons]
        saved = (stored.calibrator(arm, horizon, set_name) for horizon in stored.horizons if arm.calibrator != NONE)
        calibrators = [load(calibrator) for calibrator in saved if calibrator]
        gives_risks = arm.model not in stored.without_risks
        return cls(arm, stored.intake, stored.classes, gives_risks, scorers, calibrators, set_name)

    @property
    def supplied(self) -> bool:
        """Whether new rows hold its predictions, and not its predictors."""
        return isinstance(self.scorers[0], SuppliedScorer)

    def predict(self, table: Table) -> Predicted:
        """Where the study combined the rows of a case, so are these, and each gets its case's risk."""
        key = self.intake.preparing.combine_by
        if not key or not table.has(key):
            return self._of_cases(table, {})
        table = PreparedRows(table, self.intake).table  # It has the study's codes for a missing value.
        cases = cases_of(table, table.find(key, ""))[0]
        take = {name: which for name, which in self.intake.preparing.take.items() if table.has(name)}
        trusted, remarks, uncalibrated, calibrated = self._of_cases(*combine(table, table.find(key, ""), cases, take))
        calibrated = None if calibrated is None else calibrated[:, cases]
        return Predicted(trusted[cases], [remarks[case] for case in cases], uncalibrated[:, cases], calibrated)

    def _of_cases(self, table: Table, conflicts: dict[str, BoolArray]) -> Predicted:
        rows = PreparedRows(table, self.intake)
        values = [scorer.read(rows) for scorer in self.scorers]
        for name in (name for name in conflicts if name in rows.found):
            which = self.intake.preparing.take.get(name, "first")
            rows.note(conflicts[name], f"this case's rows differ in {name}, and the {which} value was taken")
        rows.check_eligibility()
        rows.check_layout()
        trusted = rows.trusted
        shape = len(self.scorers), len(rows), 1 if len(self.classes) == 2 else len(self.classes)
        uncalibrated, calibrated = np.full(shape, np.nan), np.full(shape, np.nan)
        for at, scorer in enumerate(self.scorers if trusted.any() else ()):
            scores = scorer.scores(values[at][trusted])
            uncalibrated[at, trusted] = (
                _by_class(scores) if self.gives_risks else scores.values.reshape(len(scores), -1)
            )
            if self.calibrators:
                calibrator = self.calibrators[at]
                calibrated[at, trusted] = _by_class(calibrator.recalibrate(calibrator.as_learned(scores)))
        # As in the study, each row's risks are sorted so that they rise with the horizon.
        if self.gives_risks and not self.supplied:
            uncalibrated.sort(axis=0)
        calibrated.sort(axis=0)
        return Predicted(trusted, rows.remarks(), uncalibrated, calibrated if self.calibrators else None)

    def columns(self, predicted: Predicted) -> dict[str, FloatArray]:
        """The columns to add to the new rows, each with the axes horizon and row. The arm's own come last."""
        endings, stages = ["risk"] if len(self.classes) == 2 else self.classes, {}
        if not (self.supplied and self.calibrators):
            stages["uncalibrated" if self.gives_risks else _SCORE] = predicted.uncalibrated
        if predicted.calibrated is not None:
            stages["calibrated"] = predicted.calibrated
        return {
            stage if (stage, len(endings)) == (_SCORE, 1) else f"{stage}_{ending}": values[..., at]
            for stage, values in stages.items()
            for at, ending in enumerate(endings)
        }
