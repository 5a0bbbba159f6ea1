"""Adds the rows of external test files, read so that they mean what the development data's do."""

import dataclasses
import functools

import numpy as np
import pandas as pd

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import SET, Dataset
from calibreport.core.errors import StudyError, blaming
from calibreport.core.scores import Scores
from calibreport.core.text import fold_category
from calibreport.data.assemble import assemble
from calibreport.data.columns import ColumnReader
from calibreport.data.equations import read_inputs
from calibreport.data.roles import Roles
from calibreport.data.table import Table
from calibreport.results.alerts import Alert
from calibreport.results.data_steps import ExternalDataStep, FileFacts
from calibreport.results.preparation import Prepared


def _join_categories(first: pd.Categorical, second: pd.Categorical) -> pd.Categorical:
    """Both files' rows. The first file's spelling of each category stands."""
    levels = {fold_category(level): level for level in first.categories}
    levels |= {fold_category(level): level for level in second.categories if fold_category(level) not in levels}
    moved = np.array([*(list(levels).index(fold_category(level)) for level in second.categories), -1])
    return pd.Categorical.from_codes(np.concatenate([first.codes, moved[second.codes]]), list(levels.values()))


def _join_columns(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for name, column in first.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            columns[name] = _join_categories(column.array, second[name].array)
        else:
            columns[name] = np.concatenate([column, second[name]])
    return pd.DataFrame(columns, index=range(len(first) + len(second)))


def _check_apart(dataset: Dataset, table: Table, external: Dataset, other: Table, cluster: str) -> None:
    def names(data: Dataset, source: Table) -> set[str]:
        return set(ColumnReader(source, data.source_rows).categories(source.find(cluster, "cluster")).categories)

    if shared := sorted(names(dataset, table) & names(external, other)):
        found = f"{len(shared):,} of its values, such as {shared[0]!r}, occur in both "
        if other is table:
            hint = "If they are people, keep each on one side with `include`. If they are sites, remove `cluster`."
            raise StudyError("cluster", f"{found}the development and the external rows", hint)
        hint = "Remove those units from one file, or rename them if they are not the same."
        raise StudyError("cluster", f"{found}files", hint)


def read_external(
    dataset: Dataset,
    table: Table,
    other: Table,
    roles: Roles,
    percentages: list[str],
    name: str,
    among: IntArray | None = None,
) -> tuple[Dataset, ExternalDataStep, list[Alert]]:
    """One external file, or the rows `among` it, read like the development `dataset`, which came from `table`."""
    rules = (rule.where for rule in roles.rules)
    judged = read_inputs(ColumnReader.of_all_rows(table), rules, "include")
    with blaming(other.source.path):
        own_roles = dataclasses.replace(roles, exclude=(), categorical=())
        external, read, steps = assemble(other, own_roles, dataset, judged, among)
    for column in {*dataset.features, *dataset.characteristics, *dataset.inputs} - set(dataset.terms):
        if (column in percentages) != (other.find(column, "predictors") in read.percentages):
            raise other.error(column, "it has percent signs in only one of the two files", "Write it alike in both.")
    if roles.cluster:
        _check_apart(dataset, table, external, other, roles.cluster)
    joined = _join_columns(dataset.features, external.features)
    unseen = {}
    for column, values in dataset.features.select_dtypes("category").items():
        if count := int((joined[column].cat.codes >= len(values.cat.categories)).sum()):
            unseen[column] = count
    incomplete = int(pd.concat([external.features, external.inputs], axis=1).isna().any(axis=1).sum())
    facts = {key: value for key, value in read if key != "kind"}
    if other is table:  # What was done to the table as a whole is said once.
        declared = table.facts.get("declared_missing", {})
        facts |= {"file": FileFacts(format=read.file.format), "prepared": Prepared()}
        facts["read_as_missing"] = {key: cells for key, cells in read.read_as_missing.items() if key not in declared}
    alerts = [step.in_place(name or "external") for step in steps if isinstance(step, Alert)]
    return external, ExternalDataStep(**facts, unseen=unseen, incomplete_rows=incomplete, name=name), alerts


def _stack(first: Scores, second: Scores) -> Scores:
    """Both files' scores. Their scales differ where infinite logits have made one file's scores probabilities."""
    if first.scale == second.scale:
        return Scores.stack([first, second])
    return Scores.of(np.concatenate([first.probabilities(), second.probabilities()]), "probability")


def _join(dataset: Dataset, external: Dataset) -> Dataset:
    subgroups = zip(dataset.subgroups.items(), external.subgroups.values(), strict=True)
    return dataclasses.replace(
        dataset,
        outcome=dataset.outcome.joined(external.outcome),
        source_rows=np.concatenate([dataset.source_rows, external.source_rows]),
        units=np.concatenate([dataset.units, external.units + dataset.units.max() + 1]),
        features=_join_columns(dataset.features, external.features),
        supplied={name: _stack(scores, external.supplied[name]) for name, scores in dataset.supplied.items()},
        later_runs={
            name: list(map(_stack, runs, external.later_runs[name])) for name, runs in dataset.later_runs.items()
        },
        by_horizon={
            name: list(map(_stack, scores, external.by_horizon[name])) for name, scores in dataset.by_horizon.items()
        },
        subgroups={name: _join_categories(values, added) for (name, values), added in subgroups},
        characteristics=_join_columns(dataset.characteristics, external.characteristics),
        inputs=_join_columns(dataset.inputs, external.inputs.set_axis(dataset.inputs.columns, axis=1)),
        weights=None if dataset.weights is None else np.append(dataset.weights, np.asarray(external.weights)),
    )


def join_external(dataset: Dataset, externals: dict[str, Dataset]) -> Dataset:
    """The development rows, and then the external ones, which keep their own file's numbering.

    Sets that have names become the levels of a subgroup.
    """
    sizes = [len(part) for part in (dataset, *externals.values())]
    joined = functools.reduce(_join, externals.values(), dataset)
    joined = dataclasses.replace(
        joined,
        parts=pd.Categorical(np.repeat(["train", "test"], [sizes[0], sum(sizes[1:])])),
        files=np.repeat(np.arange(len(sizes)), sizes),
        external_prevalences=tuple(external.prevalence for external in externals.values()),
    )
    if "" in externals:
        return joined
    if SET in joined.subgroups:
        raise StudyError("subgroups", f"{SET!r} is the name of the external sets", "Rename that column.")
    sets = pd.Categorical.from_codes(np.repeat(np.arange(-1, len(externals)), sizes), list(externals))
    return dataclasses.replace(joined, subgroups={SET: sets, **joined.subgroups}, sets=SET)
