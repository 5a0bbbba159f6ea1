"""What the paper asks: its aim, and the models and calibrator that answer it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from calibreport.core.errors import StudyError, suggest
from calibreport.core.text import fold
from calibreport.results.base import NONE, Arm
from calibreport.results.data_steps import SuppliedStep
from calibreport.results.steps import ModelStep
from calibreport.results.store import Aim, Manuscript, Results


@dataclass(frozen=True)
class Question:
    aim: Aim
    models: list[str]
    """All of them: first the one that the paper is about, and in a comparison then its reference."""
    calibrators: list[str]
    """All of them, the one that the paper is about first."""
    judged: str
    """The calibrator under which the models are judged."""

    @property
    def reference(self) -> str:
        """The model from which the others' differences are taken."""
        return self.models[self.aim == "comparison"]


def _named(key: str, wanted: str | None, names: Sequence[str]) -> str | None:
    found = next((name for name in names if fold(name) == fold(wanted)), None)
    if wanted is not None and found is None:
        raise StudyError(f"report.{key}", f"the study has no {wanted!r}", suggest(wanted, names))
    return wanted and found


def question_of(
    asked: Manuscript,
    models: Sequence[str],
    calibrators: Sequence[str],
    scores: Collection[str],
    fitted: Collection[str],
) -> Question:
    """`scores` are the models that give no risks of their own, and `fitted` those that the study fits."""
    model, reference = _named("model", asked.model, models), _named("reference", asked.reference, models)
    calibrator = _named("calibrator", asked.calibrator, [*calibrators, NONE])
    recalibrates = bool(calibrators) and calibrator != NONE
    default: Aim = "recalibration" if recalibrates and (model or models[0]) not in scores else "validation"
    aim = asked.aim or ("comparison" if reference else default)
    if aim == "comparison":
        if len(models) < 2 or (model and model == reference):
            raise StudyError(
                "report.aim", "a comparison needs two models", "Name `report.model` and `report.reference`."
            )
        reference = reference or next(name for name in models if name != model)
        first = [model or next(name for name in (*models[1:], models[0]) if name != reference), reference]
    elif reference:
        raise StudyError("report.reference", f"the aim {aim} has no reference", "Set `report.aim: comparison`.")
    else:
        first = [model or models[0]]
    if aim == "development" and first[0] not in fitted:
        raise StudyError(
            "report.aim", f"the study does not fit {first[0]!r}", "Name one that it does, as `report.model`."
        )
    if aim == "recalibration" and aim != default:
        found = (
            f"{first[0]!r} is a score, and has no risks to recalibrate" if recalibrates else "there is no calibrator"
        )
        raise StudyError("report.aim", found, "Set it to validation, or name a model with risks and a calibrator.")
    ordered = [*[calibrator] * (calibrator not in (None, NONE)), *calibrators]
    needed = aim == "recalibration" or (aim == "validation" and first[0] in scores and recalibrates)
    judged = calibrator or (calibrators[0] if needed else NONE)
    return Question(aim, list(dict.fromkeys([*first, *models])), list(dict.fromkeys(map(str, ordered))), judged)


def scores_among(results: Results) -> list[str]:
    return [step.name for step in results.steps_of(SuppliedStep) if step.scale == "score"]


def question_in(results: Results, asked: Manuscript) -> Question:
    fitted = [step.name for step in results.steps_of(ModelStep)]
    return question_of(asked, results.models, results.calibrators, scores_among(results), fitted)


def as_asked(results: Results, manuscript: Manuscript) -> Results:
    """With the study's prose, and with the differences between models taken from the reference that it names."""
    reference = question_in(results, manuscript).reference
    differences = [
        one.reversed() if one.model == reference != one.reference_model else one for one in results.differences
    ]
    earlier = [as_asked(one, manuscript).model_copy(update={"manuscript": one.manuscript}) for one in results.earlier]
    return results.model_copy(update={"manuscript": manuscript, "differences": differences, "earlier": earlier})


def without_risks(results: Results) -> list[str]:
    """The models whose uncalibrated output is no risk, but a score or an SVM's margin."""
    return [*scores_among(results), *(step.name for step in results.steps_of(ModelStep) if step.from_margin)]


def arm_for_use(results: Results) -> Arm:
    """The arm that the paper is about. If that gives no risks, the same model under its first calibrator."""
    question = question_in(results, results.manuscript)
    model = question.models[0]
    if question.judged == NONE and model in without_risks(results) and question.calibrators:
        return Arm(model, question.calibrators[0])
    return Arm(model, question.judged)
