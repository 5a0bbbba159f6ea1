"""The counts of Table 1."""

from typing import Any

from calibreport.masking.ledger import NEVER, Ledger
from calibreport.masking.people import EVERYONE, MISSING_COST, People, Who, lacking, level
from calibreport.results.counts import Masked
from calibreport.results.data_steps import Described, Group, Variable


def _who(group: Group, people: People) -> Who:
    if group.kind == "class":
        return people.of_class(group.class_)
    if group.kind == "place":
        return people.places[group.name]
    return {"all": EVERYONE, "development": people.development, "test": people.test}[group.kind]


def _variable(variable: Variable, groups: list[Who], people: People, ledger: Ledger) -> Variable:
    name = variable.name
    if variable.kind in ("risk", "score"):
        return variable
    update: dict[str, Any] = {"missing": ledger.count(lacking(name), variable.missing, MISSING_COST)}
    people.tie(ledger, lacking(name))
    if not variable.levels:
        return variable.model_copy(update=update | {"known": []})  # They would give the missing of each group.
    if variable.kind == "outcome":
        levels = [people.of_class(index) for index in range(len(variable.levels))]
    else:
        levels = [level(name, value) for value in variable.levels]
        people.divide(ledger, [*levels, lacking(name)])
    # Of two categories only one is printed, and of more a reader misses a rare one least.
    by_size = [1 + sum(row) / max(sum(variable.known), 1) for row in variable.counts]
    costs = [0.5, 2] if len(levels) == 2 else by_size
    counts = [
        [ledger.count(who | group, count, cost) for group, count in zip(groups, row, strict=True)]
        for who, row, cost in zip(levels, variable.counts, costs, strict=True)
    ]
    known = []
    for group, count in zip(groups, variable.known, strict=True):
        known.append(ledger.count((name, "known", group), count))  # A percentage gives it away.
        ledger.adds_up((name, "known", group), [who | group for who in levels])
    if any(isinstance(count, Masked) for row in (*counts, known) for count in row):
        update |= {"shares": [], "standardised": None}
    return variable.model_copy(update=update | {"counts": counts, "known": known})


def _without_quartiles(variable: Variable, column: int) -> Variable:
    if not variable.quartiles:
        return variable
    summaries: dict[str, list[Any]] = {"quartiles": variable.quartiles, "ranks": variable.ranks}
    return variable.model_copy(
        update={name: [None if at == column else one for at, one in enumerate(row)] for name, row in summaries.items()}
    )


def masked_table_one(step: Described, people: People, ledger: Ledger) -> Described:
    groups = [_who(group, people) for group in step.groups]
    sizes = [
        group.model_copy(update={"n": ledger.count(who, group.n, cost=8 if group.kind == "place" else NEVER)})
        for group, who in zip(step.groups, groups, strict=True)
    ]
    variables = [_variable(variable, groups, people, ledger) for variable in step.variables]
    for column, group in enumerate(sizes):
        if isinstance(group.n, Masked) and group.n.at_most:
            variables = [_without_quartiles(variable, column) for variable in variables]
    return step.model_copy(update={"groups": sizes, "variables": variables})
