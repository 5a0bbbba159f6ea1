"""`results.json`: everything that the report reads."""

import json
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import ValidationError

from calibreport.core.errors import StudyError
from calibreport.results.base import Record, Step
from calibreport.results.equations import Equation
from calibreport.results.headlines import TaskName
from calibreport.results.intake import Intake
from calibreport.results.migration import migrate
from calibreport.results.modelling import (
    Coefficient,
    Dependence,
    Importance,
    OddsRatio,
    PredictorCurve,
    SampleSize,
    Selection,
)
from calibreport.results.records import (
    AtThreshold,
    Curve,
    Difference,
    Estimate,
    MeasureInfo,
    Parameter,
    SavedCalibrator,
    Statistic,
)
from calibreport.results.steps import AnyStep

FORMAT_VERSION = 1

_S = TypeVar("_S", bound=Step)


Aim = Literal["recalibration", "validation", "comparison", "development"]


class Author(Record):
    name: str
    affiliation: str | None = None
    further_affiliations: list[str] = []
    orcid: str | None = None
    email: str | None = None
    corresponding: bool = False

    @property
    def affiliations(self) -> list[str]:
        return [*filter(None, [self.affiliation]), *self.further_affiliations]


class Manuscript(Record):
    """The study's prose. Changing it never changes a number."""

    title: str | None = None
    authors: list[Author] = []
    outcome_label: str | None = None
    labels: dict[str, str] = {}
    levels: dict[str, dict[str, str]] = {}
    """For a column, the names of its values, in the order to print."""
    unit: str = "participant"
    units: str = "participants"
    about: dict[str, str] = {}
    primary_measure: str = "log_loss"
    omit: list[str] = []
    aim: Aim | None = None
    model: str | None = None
    reference: str | None = None
    calibrator: str | None = None
    keywords: list[str] = []
    displays: int | None = None
    main: list[str] | None = None
    submission: bool = False
    blind: bool = False
    primary_horizon: float | None = None
    small_cells: int | None = None


class Provenance(Record):
    data_sha256: str
    external_sha256: str | None = None
    companions_sha256: str | None = None
    """Of the other files that were read with the data."""
    seed: int
    versions: dict[str, str]


class Results(Record):
    format_version: Literal[1] = 1
    manuscript: Manuscript = Manuscript()
    provenance: Provenance
    models: list[str]
    calibrators: list[str]
    """In the study's order, without the uncalibrated arm."""
    classes: list[str]
    measures: list[MeasureInfo]
    class_measures: list[MeasureInfo] = []
    """Those of one class against the rest."""
    steps: list[AnyStep]
    estimates: list[Estimate]
    differences: list[Difference]
    parameters: list[Parameter]
    statistics: list[Statistic]
    curves: list[Curve]
    final_calibrators: list[SavedCalibrator]
    task: TaskName
    thresholds: list[AtThreshold] = []
    equations: list[Equation] = []
    coefficients: list[Coefficient] = []
    odds_ratios: list[OddsRatio] = []
    selection: list[Selection] = []
    importance: list[Importance] = []
    dependence: list[Dependence] = []
    predictor_curves: list[PredictorCurve] = []
    sample_size: list[SampleSize] = []
    hazard_ratios: list[OddsRatio] = []
    horizon: float | None = None
    earlier: list["Results"] = []
    """For a time to an event, all the rest is at the last `horizon`, and these are the results at the others."""
    intake: Intake | None = None
    """How new rows are read, at every horizon."""

    @property
    def by_horizon(self) -> list["Results"]:
        return [*self.earlier, self]

    def at(self, horizon: float | None) -> "Results":
        """By default, at the last."""
        found = next((one for one in self.by_horizon if horizon in (None, one.horizon)), None)
        if found is None:
            raise StudyError("report.primary_horizon", f"{horizon:g} is not among `horizons`", "Name one of them.")
        return self if horizon is None else found.model_copy(update={"manuscript": self.manuscript})

    def gathered(self, name: str) -> list[Any]:
        """The records of one list, from every horizon."""
        return [record for one in self.by_horizon for record in getattr(one, name)]

    def steps_of(self, kind: type[_S]) -> list[_S]:
        return [step for step in self.steps if isinstance(step, kind)]

    def step_of(self, kind: type[_S]) -> _S | None:
        """For a kind that occurs once at most."""
        return next(iter(self.steps_of(kind)), None)

    def to_json(self) -> str:
        return self.model_dump_json(by_alias=True)

    @classmethod
    def read(cls, path: Path) -> "Results":
        """Read `results.json`, given the file or its folder."""
        return read_record(cls, path / "results.json" if path.is_dir() else path)


_R = TypeVar("_R", bound=Record)


def read_record(kind: type[_R], file: Path) -> _R:
    try:
        content = json.loads(file.read_bytes())
        if (version := content["format_version"]) > FORMAT_VERSION:
            raise StudyError(str(file), f"format version {version} is newer than this release", "Upgrade calibreport.")
        return kind.model_validate(migrate(content) if kind is Results else content)
    except StudyError:
        raise
    except OSError as error:
        hint = "Name the folder that `calibreport compute` or `render` wrote."
        raise StudyError(str(file), f"cannot be read ({error.strerror})", hint) from None
    except (ValidationError, ValueError, KeyError, TypeError):
        raise StudyError(str(file), "the file is damaged, or not ours", "Run `calibreport compute` again.") from None
