"""The final models as they are stored for future use: `calibrators.json`, `equations.json` and the default arm."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from calibreport.core.errors import StudyError, listing, suggest
from calibreport.core.text import fold
from calibreport.results.base import NONE, Arm, Record
from calibreport.results.data_steps import EquationStep
from calibreport.results.equations import Equation, Equations
from calibreport.results.inferred_intake import intake_from
from calibreport.results.intake import Intake
from calibreport.results.question import arm_for_use, without_risks
from calibreport.results.records import SavedCalibrator
from calibreport.results.store import Results, read_record


class Calibrators(Record):
    """`calibrators.json`: the final calibrators and what is needed to use them, to be passed on without the results."""

    format_version: Literal[1] = 1
    calibrators: list[SavedCalibrator]
    default: Arm | None = None
    """The arm that the paper is about."""
    without_risks: list[str] = []
    """The models whose uncalibrated output is a margin or a score."""
    intake: Intake | None = None


def calibrators_json(results: Results) -> str:
    """The text of `calibrators.json`. It describes only those predictors that an equation holds."""
    assert results.intake
    used = {given.name for equation in results.equations for given in equation.inputs}
    predictors = [column for column in results.intake.predictors if column.name in used]
    return Calibrators(
        calibrators=results.final_calibrators,
        default=arm_for_use(results),
        without_risks=without_risks(results),
        intake=results.intake.model_copy(update={"predictors": predictors}).with_names(results.manuscript.levels),
    ).model_dump_json(indent=1)


def equations_json(results: Results) -> str | None:
    """The text of `equations.json`, if any model has an equation."""
    published = results.steps_of(EquationStep)
    if not (results.equations or published):
        return None
    saved = Equations(equations=results.equations, published=published)
    return saved.model_dump_json(indent=1, exclude=set() if published else {"published"})


@dataclass(frozen=True)
class StoredModels:
    calibrators: list[SavedCalibrator]
    equations: list[Equation]
    default: Arm
    without_risks: list[str]
    intake: Intake
    results: Results | None = None
    """Absent where only the calibrators and equations were passed on."""
    published: list[EquationStep] = field(default_factory=list)

    @classmethod
    def of(cls, results: Results) -> "StoredModels":
        calibrators, equations = results.final_calibrators, results.equations
        default = arm_for_use(results)
        if results.intake is None and default.calibrator == NONE and results.calibrators:
            # These files gave calibrated risks by default. The paper's uncalibrated ones stand beside them.
            default = Arm(default.model, results.calibrators[0])
        intake = (results.intake or intake_from(equations, results)).with_names(results.manuscript.levels)
        return cls(
            calibrators, equations, default, without_risks(results), intake, results, results.steps_of(EquationStep)
        )

    @classmethod
    def read(cls, path: Path) -> "StoredModels":
        """Reads a results folder, or one of its JSON files."""
        folder = path if path.is_dir() else path.parent
        whole = path.is_dir() or path.name in ("results.json", "calibrators.json", "equations.json")
        file = folder / "calibrators.json" if whole else path
        if whole and ((folder / "results.json").is_file() or not file.is_file()):
            return cls.of(Results.read(folder / "results.json"))
        saved, beside = read_record(Calibrators, file), folder / "equations.json"
        given = read_record(Equations, beside) if beside.is_file() else Equations(equations=[])
        equations, published = given.equations, given.published
        arms = [calibrator.arm for calibrator in saved.calibrators]
        arms += (Arm(equation.model, NONE) for equation in equations)
        arms += (Arm(step.name, NONE) for step in published)
        if not arms:
            raise StudyError(str(file), "it holds no calibrator", "Name the whole output folder.")
        intake = saved.intake or intake_from(equations, None)
        return cls(saved.calibrators, equations, saved.default or arms[0], saved.without_risks, intake, None, published)

    @property
    def models(self) -> list[str]:
        if self.results:
            return self.results.models
        names = [saved.model for saved in self.calibrators] + [equation.model for equation in self.equations]
        return list(dict.fromkeys([self.default.model, *names, *(step.name for step in self.published)]))

    @property
    def horizons(self) -> list[float | None]:
        """The horizons in order. For classes there is one, which is None."""
        if self.results:
            return [*self.results.horizons] or [None]
        horizons = [record.horizon for record in self.calibrators or self.equations]
        horizons += (horizon for step in self.published for horizon, _ in step.baseline_survival)
        return [*dict.fromkeys(horizons)] or [None]

    @property
    def classes(self) -> list[str]:
        """The outcome's classes. An equation alone is always of one event."""
        return self.results.classes if self.results else next((saved.classes for saved in self.calibrators), ["0", "1"])

    def arm(self, model: str | None, calibrator: str | None) -> Arm:
        """The named arm, or else the paper's. A margin or a score takes a calibrator if there is one."""
        model = _named("model", model, self.models) or self.default.model
        offered = list(dict.fromkeys(saved.calibrator for saved in self.calibrators if saved.model == model))
        if named := _named("calibrator", calibrator, [*offered, NONE]):
            return Arm(model, named)
        if self.default.calibrator == NONE and model in self.without_risks and offered:
            return Arm(model, offered[0])
        return Arm(model, self.default.calibrator)

    @property
    def sets(self) -> list[str]:
        """The external sets that were updated, if each has its own calibrators or thresholds."""
        names = [saved.set for saved in self.calibrators]
        if self.results:
            names += (parameter.set for parameter in self.results.parameters)
        return list(dict.fromkeys(filter(None, names)))

    def which_set(self, what: str) -> StudyError:
        found = f"each external set has its own updated {what} ({listing(self.sets, len(self.sets))})"
        return StudyError("set", found, "Which are the new rows from? Name it with --set, or in Python with `set=`.")

    def choose(self, model: str | None, calibrator: str | None, set_name: str | None) -> tuple[Arm, str]:
        """The arm, and the set whose calibrator it takes. To name a set is to ask for a calibrator."""
        arm, sets = self.arm(model, calibrator), self.sets
        if set_name is None:
            if len(sets) > 1 and arm.calibrator != NONE:
                raise self.which_set("calibrator")
            return arm, sets[0] if len(sets) == 1 else ""
        if not sets:
            raise StudyError("set", "these results have no calibrator for a single external set", "Leave it out.")
        if calibrator is None and arm.calibrator == NONE:
            arm = next((saved.arm for saved in self.calibrators if saved.model == arm.model), arm)
        return arm, _named("set", set_name, sets) or ""

    def calibrator(self, arm: Arm, horizon: float | None, set_name: str = "") -> SavedCalibrator | None:
        wanted = arm, horizon, set_name
        return next((saved for saved in self.calibrators if (saved.arm, saved.horizon, saved.set) == wanted), None)

    def equation(self, model: str, horizon: float | None) -> Equation | None:
        return next(
            (equation for equation in self.equations if (equation.model, equation.horizon) == (model, horizon)), None
        )


def _named(key: str, wanted: str | None, names: list[str]) -> str | None:
    if wanted is None:
        return None
    if found := [name for name in names if fold(name) == fold(wanted)]:
        return found[0]
    raise StudyError(key, f"there is no {key} {wanted!r}", suggest(wanted, names))
