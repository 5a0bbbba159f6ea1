"""The roles that a study gives to columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from calibreport.core.errors import StudyError
from calibreport.core.text import fold
from calibreport.data.equations import Equation, Rule
from calibreport.data.event_labels import EventLabels
from calibreport.data.lineage import check_not_from_outcome, never_by_default
from calibreport.data.supplied import Supplied, expand
from calibreport.data.table import Table
from calibreport.data.timed import Timing


@dataclass(frozen=True)
class Roles:
    """Column names as the study spells them."""

    outcome: str
    event: str | EventLabels | None = None
    classes: Sequence[str] | None = None
    predictors: Sequence[str] | None = None
    exclude: Sequence[str] = ()
    categorical: Sequence[str] = ()
    characteristics: Sequence[str] = ()
    coded: Sequence[str] = ()
    """The characteristics whose values the study names. Table 1 counts them, though they may be numbers."""
    supplied: Sequence[Supplied] = ()
    by_horizon: Sequence[str] = ()
    """Supplied risks at any horizon, even one that the study does not use."""
    cluster: str | None = None
    subgroups: Sequence[str] = ()
    part_column: str | None = None
    part_labels: dict[str, Sequence[str]] = field(default_factory=dict)
    """The labels that mean each of train, calibration and test. Empty where the labels are centres."""
    fitted: Sequence[Sequence[str] | None] = ()
    """The predictors of each model that is fitted to columns, or None where it takes the study's."""
    equations: Sequence[Equation] = ()
    rules: Sequence[Rule] = ()
    missing: str | None = None
    cuts: dict[str, Sequence[float]] = field(default_factory=dict)
    """The cuts of the subgroups that are cut from a number."""
    weights: str | None = None
    timing: Timing | None = None
    shaped: Sequence[str] = ()
    """The predictors to which a model gives a spline, an interaction or a reference."""
    dividing: Sequence[str] = ()
    """The columns that tell the external rows from the development rows of one table."""

    @cached_property
    def _named(self) -> set[str]:
        lists = [self.predictors, self.shaped, *self.fitted]
        return {fold(name) for names in lists for name in names or ()}

    def names(self, column: str) -> bool:
        """Whether the study asks for a predictor by its name."""
        return fold(column) in self._named

    @property
    def wanted(self) -> list[str]:
        """Columns by which the sheet and the header can be found."""
        return [self.outcome, *(column for supplied in self.supplied for column in supplied.columns[:5])]

    def outcome_columns(self, table: Table) -> list[str]:
        """The outcome's column, and that of its time if it has one."""
        time = [table.find(self.timing.time, "outcome.time")] if self.timing else []
        return [table.find(self.outcome, "outcome"), *time]


def study_predictors(table: Table, roles: Roles) -> list[str]:
    """The predictors of a model that names none of its own."""
    excluded = {table.find(name, "exclude") for name in roles.exclude}
    if roles.predictors is not None:
        return own_predictors(table, roles, roles.predictors, "predictors")
    keyed = [(roles.outcome, "outcome"), (roles.cluster, "cluster"), (roles.part_column, "design.column")]
    keyed += [(roles.weights, "weights"), (roles.timing.time if roles.timing else None, "outcome.time")]
    keyed += [(name, "design") for name in roles.dividing]
    runs = [expand(table, run) for supplied in roles.supplied for run in supplied.runs()]
    keyed += [(name, "predictions") for run in runs for name in run.columns]
    keyed += [(name, "predictions") for name in roles.by_horizon if table.has(name)]
    taken = {*excluded, *table.unnamed, *(table.find(name, key) for name, key in keyed if name)}
    taken |= never_by_default(table, roles.outcome_columns(table))
    return [name for name in table.columns if name not in taken]


def own_predictors(table: Table, roles: Roles, wanted: Sequence[str], key: str) -> list[str]:
    names = list(dict.fromkeys(table.find(name, key) for name in wanted))
    if (outcome := table.find(roles.outcome, "outcome")) in names:
        raise StudyError(key, f"{outcome!r} is the outcome", "Remove it from the predictors.")
    if roles.timing and (time := table.find(roles.timing.time, "outcome.time")) in names:
        raise StudyError(key, f"{time!r} is part of the outcome", "Remove it from the predictors.")
    check_not_from_outcome(table, names, roles.outcome_columns(table), key)
    return names


def predictor_names(table: Table, roles: Roles) -> list[str]:
    """The predictors of all the models that are fitted."""
    shared = study_predictors(table, roles)
    lists = (shared if named is None else own_predictors(table, roles, named, "models") for named in roles.fitted)
    return list(dict.fromkeys(name for names in lists for name in names))
