"""Reads a study's data files into one `Dataset`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import TypeVar

import numpy as np
import pandas as pd

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.errors import StudyError
from calibreport.core.terms import Term
from calibreport.core.text import fold
from calibreport.data.assemble import assemble
from calibreport.data.copies import copies_notices, with_copies
from calibreport.data.division import Divided, divide
from calibreport.data.equations import Equation, Rule
from calibreport.data.event_labels import EventLabels, check_all_occur
from calibreport.data.external import join_external, read_external
from calibreport.data.files import frame_table, read_table
from calibreport.data.identifiers import repeated_identifiers
from calibreport.data.leaks import leaking_predictors
from calibreport.data.preparation import prepare
from calibreport.data.roles import Roles
from calibreport.data.supplied import Supplied
from calibreport.data.table import Source, Table
from calibreport.data.timed import Timing
from calibreport.results.alerts import Alert
from calibreport.results.base import Step
from calibreport.results.data_steps import DataStep, ExternalDataStep, TableStep
from calibreport.study.designs import design_keys, division_of, part_labels
from calibreport.study.keys.arms import ModelKeys, PredictionKeys
from calibreport.study.keys.horizons import unconfirmed_log_odds
from calibreport.study.load import Located
from calibreport.study.preparation import preparation_of
from calibreport.study.schema import Data, Study
from calibreport.study.typed_units import check_typed_units
from calibreport.study.unreadable import with_other_columns

_Read = TypeVar("_Read", bound=TableStep)

USUAL_CODES = ("-1", "-9", "-99", "-999", "9", "99", "255", "999")
"""What people often type for a missing outcome."""


def _equation(keys: ModelKeys, key: str, horizons: tuple[float, ...]) -> Equation:
    terms = {Term.parse(text, f"{key}.terms"): weight for text, weight in (keys.terms or {}).items()}
    method = "points" if keys.kind == "points" else "equation"
    survival = keys.baseline_at(horizons)
    return Equation(keys.arm, method, keys.intercept or 0, terms, keys.risks or {}, keys.refitted, survival)  # type: ignore[arg-type]


def columns_by_horizon(study: Study, keys: PredictionKeys) -> list[str]:
    return [keys.at[horizon] if keys.at else keys.column or "" for horizon in sorted(set(study.horizons))]


def _supplied(study: Study, keys: PredictionKeys) -> Supplied:
    first, *later = [[name] for name in columns_by_horizon(study, keys)] or keys.runs or [keys.sources]
    return Supplied(keys.arm, first, keys.scale, later)


def roles_of(study: Study) -> Roles:
    design, keys, horizons = design_keys(study), study.outcome, tuple(sorted(set(study.horizons)))
    return Roles(
        outcome=study.outcome.column,
        event=EventLabels(tuple(keys.event), tuple(keys.classes or ())) if isinstance(keys.event, list) else keys.event,
        classes=None if isinstance(keys.event, list) else keys.classes,
        predictors=study.predictors,
        exclude=study.exclude,
        by_horizon=[column for entry in study.predictions for column in (entry.at or {}).values()],
        categorical=study.categorical,
        characteristics=study.characteristics or (),
        coded=study.coded_characteristics,
        supplied=[_supplied(study, entry) for entry in study.predictions],
        cluster=study.cluster,
        subgroups=[
            *(subgroup.column for subgroup in study.subgroups),
            *([design.column] if design.kind == "by_group" and design.column else []),
        ],
        part_column=None if design.kind == "external" else design.column,
        dividing=division.columns if (division := division_of(study)) else (),
        shaped=[name for keys in study.listed for name in (*keys.splines, *keys.reference, *chain(*keys.interactions))],
        part_labels=part_labels(design),
        fitted=[model.predictors for model in study.listed if not model.published],
        equations=[
            _equation(model, f"models[{at}]", horizons) for at, model in enumerate(study.listed, 1) if model.published
        ],
        rules=[Rule(Term.parse(rule.where, "include"), rule.otherwise or "") for rule in study.include],
        missing=study.missing.method if study.missing else None,
        cuts={subgroup.column: subgroup.cuts for subgroup in study.subgroups if subgroup.cuts},
        weights=study.weights,
        timing=Timing(keys.time, horizons, keys.censored, keys.competing, keys.censoring_by) if keys.time else None,
    )


def open_table(
    located: Located, keys: Data, key: str, frame: pd.DataFrame | None = None, like: Table | None = None
) -> Table:
    """A file's table, prepared as the study asks. An external one is prepared `like` the development data's."""
    asked = preparation_of(located.study, keys)
    options = keys.model_dump(exclude={"path", "prevalence", "combine_by", "take"})
    options["detection_limit"] = keys.detection_limit or located.study.data.detection_limit
    if frame is not None:
        return prepare(frame_table(frame, Source(**options)), asked)
    path = located.path(keys, key)
    source = Source(path, **options, companions=located.companions(path))
    return prepare(read_table(source, asked.wanted(roles_of(located.study).wanted)), asked, like)


@contextmanager
def _under_key(key: str) -> Iterator[None]:
    """The readers' advice speaks of the keys under `data`. An external file has its own."""
    try:
        yield
    except StudyError as error:
        error.where, error.hint = (re.sub(r"(^|(?<=`))data(?=[.`])", key, text) for text in (error.where, error.hint))
        raise


def _with_prevalence(dataset: Dataset, step: _Read, prevalence: float | None) -> tuple[Dataset, _Read]:
    if prevalence is None:
        return dataset, step
    return replace(dataset, prevalence=prevalence), step.model_copy(update={"prevalence": prevalence})


def _external_files(
    located: Located, table: Table, dataset: Dataset, read: DataStep, notices: list[str]
) -> Iterator[tuple[Dataset, ExternalDataStep, list[Alert]]]:
    roles = roles_of(located.study)
    for name, (key, keys) in located.external().items():
        with _under_key(key):
            other = open_table(located, keys, key, like=table)
            notices += [warning.replace("`data.", f"`{key}.") for warning in other.warnings]
            external, step, alerts = read_external(dataset, table, other, roles, read.percentages, name)
        yield *_with_prevalence(external, step, keys.prevalence), alerts


def _external_rows(
    study: Study, table: Table, dataset: Dataset, read: DataStep, divided: Divided
) -> Iterator[tuple[Dataset, ExternalDataStep, list[Alert]]]:
    divided.check_placed(table, dataset.source_rows)
    for name, rows in divided.external.items():
        external, step, alerts = read_external(dataset, table, table, roles_of(study), read.percentages, name, rows)
        yield *_with_prevalence(external, step, study.prevalence), alerts


def _of_codes_as_classes(dataset: Dataset, roles: Roles) -> Iterator[str]:
    classes = dataset.outcome.classes
    if dataset.outcome.kind == "multiclass" and not roles.supplied and not roles.classes and len(classes) < 9:
        for code in (name for name in classes if name in USUAL_CODES):
            yield f"The outcome's {code} is a class. If it means missing, list it under `data.missing`."


def _repeated(table: Table, roles: Roles, rows: IntArray) -> list[Alert]:
    """The alert on the first identifier that repeats among `rows`, unless the design has a use for it."""
    used = set(map(fold, [roles.part_column, *roles.dividing]))
    alerts = () if roles.cluster else repeated_identifiers(table, rows)
    return list(islice((alert for alert in alerts if fold(alert.subject) not in used), 1))


def read_data(located: Located, table: Table, notices: list[str]) -> tuple[Dataset, list[Step]]:
    """`notices` gains what the user should know of how the files were read."""
    study, roles = located.study, roles_of(located.study)
    divided = divide(table, division) if (division := division_of(study)) else None
    with with_other_columns(table, roles):
        dataset, read, steps = assemble(table, roles, among=divided.development if divided else None)
    dataset, read = _with_prevalence(dataset, read, study.prevalence)
    steps += leaking_predictors(dataset)
    notices += [*unconfirmed_log_odds(study), *_of_codes_as_classes(dataset, roles)]
    if divided:
        steps.append(divided.step)
        externals = list(_external_rows(study, table, dataset, read, divided))
    else:
        externals = list(_external_files(located, table, dataset, read, notices))
    for _, step, alerts in externals:
        steps += [step, *alerts]
    check_typed_units(study, [read, *steps])
    if externals:
        dataset = join_external(dataset, {step.name: external for external, step, _ in externals})
    if isinstance(roles.event, EventLabels):
        check_all_occur(read.outcome, dataset.outcome, roles.event, table.code_labels(read.outcome))
    labels = table.find(roles.part_column, "design.column") if roles.part_column else None
    dataset, copies = with_copies(dataset, table, labels, study.duplicates == "together", not study.external)
    if copies:
        steps.append(copies)
        notices += copies_notices(copies, dataset)
    own = dataset.originals(dataset.rows if divided else np.arange(read.n))
    return dataset, [read, *_repeated(table, roles, dataset.source_rows[own]), *steps]
