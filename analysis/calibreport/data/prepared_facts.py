"""Adds to the step on a table what preparing it did to the columns that the study uses."""

from typing import Any

from calibreport.core.dataset import Dataset
from calibreport.data.lineage import tied_to_outcome
from calibreport.data.roles import Roles
from calibreport.data.supplied import expand
from calibreport.data.table import Table
from calibreport.results.data_steps import DataStep


def _used(table: Table, roles: Roles, dataset: Dataset) -> list[str]:
    """The columns that have a role."""
    names = [*dataset.features, *dataset.inputs, *dataset.characteristics, *dataset.subgroups]
    names += [roles.cluster, roles.part_column, roles.weights, roles.timing and roles.timing.censoring_by]
    names += [leaf[1] for rule in roles.rules for leaf in rule.where.leaves]
    names += [name for model in roles.supplied for run in model.runs() for name in expand(table, run).columns]
    names += [*roles.by_horizon, *roles.dividing]
    return [*roles.outcome_columns(table), *(table.find(name, "") for name in names if name and table.has(name))]


def _with_source_reading(step: DataStep, table: Table, sources: set[str]) -> dict[str, Any]:
    """The step's record of what reading changed, with what it changed in the columns that only terms read."""
    facts: dict[str, Any] = {}
    for name, changed in table.source_reading.items():
        if name not in DataStep.model_fields:
            continue
        if isinstance(changed, dict):
            facts[name] = {column: changed[column] for column in changed if column in sources} | getattr(step, name)
        elif isinstance(changed, set):
            facts[name] = sorted({*getattr(step, name), *(changed & sources)})
        else:
            facts[name] = getattr(step, name) or changed
    return facts


def with_preparation(step: DataStep, table: Table, roles: Roles, dataset: Dataset) -> DataStep:
    """What was done to a column that has no role, and is the source of none that has, is left out."""
    prepared = table.prepared
    if not prepared.model_fields_set:
        return step
    used = set(_used(table, roles, dataset))
    sources = set(table.sources_of(*used))
    needed = used | sources
    by_default = roles.predictors is None and None in roles.fitted
    tied = tied_to_outcome(table, roles.outcome_columns(table)) if by_default else []
    update: dict[str, Any] = {
        "valid": [stated for stated in prepared.valid if stated.column in needed],
        "derived": [derived for derived in prepared.derived if derived.name in needed],
        "withheld": [name for name in tied if name not in dataset.features and name not in prepared.dates],
    }
    if combined := prepared.combined:
        conflicts = {column: count for column, count in combined.conflicts.items() if column in needed}
        later = {column: count for column, count in combined.later.items() if column in needed}
        taken = {column: which for column, which in combined.taken.items() if column in needed}
        update["combined"] = combined.model_copy(update={"conflicts": conflicts, "taken": taken, "later": later})
    facts = _with_source_reading(step, table, sources) | {"prepared": prepared.model_copy(update=update)}
    return DataStep.model_validate({name: getattr(step, name) for name in step.model_fields_set} | facts)
