"""The roles that a study gives to columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from calibreport.core.errors import StudyError
from calibreport.data.supplied import Supplied
from calibreport.data.table import Table


@dataclass(frozen=True)
class Roles:
    """Column names as the study spells them."""

    outcome: str
    event: str | None = None
    classes: Sequence[str] | None = None
    predictors: Sequence[str] | None = None
    exclude: Sequence[str] = ()
    categorical: Sequence[str] = ()
    characteristics: Sequence[str] = ()
    supplied: Sequence[Supplied] = ()
    cluster: str | None = None
    subgroups: Sequence[str] = ()
    part_column: str | None = None
    part_labels: dict[str, Sequence[str]] = field(default_factory=dict)
    """For each of train, calibration and test, the labels that mean it. Empty where the labels are centres."""

    @property
    def wanted(self) -> list[str]:
        return [self.outcome, *(column for supplied in self.supplied for column in supplied.columns[:5])]


def predictor_names(table: Table, roles: Roles) -> list[str]:
    outcome = table.find(roles.outcome, "outcome")
    excluded = {table.find(name, "exclude") for name in roles.exclude}
    if roles.supplied:
        return []
    if roles.predictors is not None:
        names = list(dict.fromkeys(table.find(name, "predictors") for name in roles.predictors))
        if outcome in names:
            raise StudyError("predictors", f"{outcome!r} is the outcome", "Remove it from the predictors.")
        return names
    keyed = ((roles.cluster, "cluster"), (roles.part_column, "design.column"))
    taken = {outcome, *excluded, *table.unnamed, *(table.find(name, key) for name, key in keyed if name)}
    return [name for name in table.columns if name not in taken]
