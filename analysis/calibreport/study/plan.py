"""Turns a study into the data, splits, models and calibrators that it asks for. Every check comes before any fit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibreport.calibrators.base import Calibrator, Identity
from calibreport.calibrators.catalogue import KINDS
from calibreport.core.binning import Bins
from calibreport.core.dataset import Dataset, Split
from calibreport.core.errors import StudyError
from calibreport.data.assemble import assemble
from calibreport.data.external import join_external
from calibreport.data.files import frame_table, read_table
from calibreport.data.roles import Roles
from calibreport.data.supplied import Supplied
from calibreport.data.table import Source, Table
from calibreport.models.model import Model
from calibreport.results import NONE, Step
from calibreport.splits.designs import Design, check_split
from calibreport.study.designs import build_design, design_keys, part_labels
from calibreport.study.estimators import build_model, with_class_codes
from calibreport.study.load import Located
from calibreport.study.schema import PRIMARY_MEASURES, CalibratorKeys, Data, Study


@dataclass(frozen=True)
class Plan:
    study: Study
    dataset: Dataset
    steps: list[Step]
    design: Design
    splits: list[Split]
    final: Split
    models: list[Model]
    calibrators: dict[str, Calibrator]
    """By name, beginning with the uncalibrated arm."""

    @property
    def calibrates(self) -> bool:
        return len(self.calibrators) > 1

    @property
    def bins(self) -> Bins:
        return Bins(self.study.bins.count, self.study.bins.kind)


def roles_of(study: Study) -> Roles:
    design = design_keys(study)
    return Roles(
        outcome=study.outcome.column,
        event=study.outcome.event,
        classes=study.outcome.classes,
        predictors=study.predictors,
        exclude=study.exclude,
        categorical=study.categorical,
        characteristics=study.characteristics or (),
        supplied=[Supplied(entry.arm, entry.sources, entry.scale) for entry in study.predictions],
        cluster=study.cluster,
        subgroups=[*study.subgroups, *([design.column] if design.kind == "by_group" and design.column else [])],
        part_column=design.column,
        part_labels=part_labels(design),
    )


def open_table(located: Located, keys: Data, key: str, frame: pd.DataFrame | None = None) -> Table:
    options = keys.model_dump(exclude={"path"})
    if frame is not None:
        return frame_table(frame, Source(**options))
    return read_table(Source(located.path(keys, key), **options), roles_of(located.study).wanted)


def _calibrator(keys: CalibratorKeys, key: str, study: Study, dataset: Dataset) -> Calibrator:
    calibrator = KINDS[keys.kind]()
    if not calibrator.handles(len(dataset.outcome.classes)):
        usable = [name for name, kind in KINDS.items() if kind.handles(len(dataset.outcome.classes))]
        found = f"{keys.kind} is not for {len(dataset.outcome.classes)} classes"
        raise StudyError(key, found, f"Choose from {', '.join(name for name in usable if name != NONE)}.")
    settings = keys.model_dump(exclude={"kind", "name"}, exclude_none=True)
    if foreign := [name for name in settings if name not in calibrator.get_params()]:
        raise StudyError(f"{key}.{foreign[0]}", f"{keys.kind} has no such key", "Remove it.")
    if keys.objective == "ece":
        settings |= {"bins": study.bins.count, "bin_kind": study.bins.kind}
    return calibrator.set_params(**settings)


def make_plan(located: Located, frame: pd.DataFrame | None = None, table: Table | None = None) -> Plan:
    """`frame` takes the place of the data file, and `table` is that file if it has been read already."""
    study = located.study
    models = (
        []
        if study.predictions
        else [build_model(m, located.folder, f"models[{i + 1}]") for i, m in enumerate(study.models)]
    )
    keys, table = design_keys(study), table or open_table(located, study.data, "data", frame)
    dataset, steps = assemble(table, roles_of(study))
    if keys.data is not None:
        dataset, step = join_external(
            dataset,
            table,
            open_table(located, keys.data, "design.data"),
            roles_of(study),
            steps[0].facts["percentages"],
        )
        steps.append(step)
    models = [with_class_codes(model, dataset.outcome.classes) for model in models]
    offered = PRIMARY_MEASURES[dataset.outcome.binary]
    offered = [name for name in offered if keys.kind != "optimism" or not name.endswith(("ece", "ici"))]
    if study.report.primary_measure not in offered:
        found = f"{study.report.primary_measure} is not for {len(dataset.outcome.classes)} classes under {keys.kind}"
        raise StudyError("report.primary_measure", found, f"Choose from {', '.join(offered)}.")
    asked = study.calibrators
    if asked is None:
        asked = [CalibratorKeys(kind="temperature")]
        asked += [CalibratorKeys(kind="platt"), CalibratorKeys(kind="isotonic")] if dataset.outcome.binary else []
    calibrators: dict[str, Calibrator] = {NONE: Identity()}
    calibrators |= {
        keys.arm: _calibrator(keys, f"calibrators[{i + 1}]", study, dataset) for i, keys in enumerate(asked)
    }
    design = build_design(keys, bool(asked), table.find(keys.column, "design.column") if keys.column else "")
    splits = design.splits(dataset, study.seed)
    if len(splits) == 1 and np.count_nonzero(dataset.outcome.counts(splits[0].assess)) < 2:
        raise StudyError("design", "the test rows hold one class only", "Test on more rows, or use cross-validation.")
    for split in splits:
        check_split(dataset, split, bool(asked))
    return Plan(study, dataset, steps, design, splits, design.final(dataset), models, calibrators)
