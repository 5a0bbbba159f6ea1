"""Finds the other columns that cannot be read, so that a user who must mend one hears of all at once."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from calibreport.core.errors import StudyError
from calibreport.data.assemble import read_outcome
from calibreport.data.columns import ColumnReader
from calibreport.data.roles import Roles, predictor_names
from calibreport.data.supplied import expand
from calibreport.data.table import Table
from calibreport.study.problems import Problems

MOST_COLUMNS = 20


def _used_columns(table: Table, roles: Roles) -> dict[str, bool]:
    """The columns that may hold numbers, and whether each must."""
    either = list(roles.characteristics)
    numeric = [*roles.cuts, *filter(None, [roles.weights, roles.timing.time if roles.timing else None])]
    terms = [rule.where for rule in roles.rules] + [term for equation in roles.equations for term in equation.terms]
    numeric += [leaf[1] for term in terms for leaf in term.leaves if leaf[0] == "column"]
    with suppress(StudyError):  # A wrong name is another key's problem.
        either += predictor_names(table, roles)
        numeric += [name for model in roles.supplied for run in model.runs() for name in expand(table, run).columns]
    categorical = {table.find(name, "") for name in roles.categorical if table.has(name)}
    used = {table.find(name, ""): False for name in either if table.has(name)}
    used = {name: False for name in used if name not in categorical}
    return used | {table.find(name, ""): True for name in numeric if table.has(name)}


def _unreadable(table: Table, roles: Roles, passed_over: str) -> Iterator[StudyError]:
    try:
        reader = read_outcome(table, roles)[0]
    except StudyError:
        reader = ColumnReader.of_all_rows(table)
    for name, numeric in _used_columns(table, roles).items():
        if table.error(name, "", "").where == passed_over:
            continue
        try:
            if numeric:
                reader.numeric(name, infinite=True)
            else:
                reader.predictor(name, categorical=False)
        except StudyError as error:
            yield error


@contextmanager
def with_other_columns(table: Table, roles: Roles) -> Iterator[None]:
    """Adds to an error in one of the table's columns those in the others that the study uses."""
    try:
        yield
    except StudyError as error:
        if not error.where.startswith("column "):
            raise
        problems = Problems()
        problems.add([error])
        with suppress(StudyError):
            problems.add(islice(_unreadable(table, roles, error.where), MOST_COLUMNS - 1))
        problems.stop_if_any()
