"""Table 1, and the results of each class."""

from functools import partial

from calibreport.report.names import capital
from calibreport.report.numbers import ABSENT, count, fixed, percent, sample_size, with_interval
from calibreport.report.tables.layout import Table
from calibreport.report.view import View
from calibreport.results import Arm
from calibreport.results.counts import Masked
from calibreport.results.data_steps import Group, Variable

_OF_ALL = "Percentage of all in the column, with or without a value."


def _share(view: View, table: Table, number: int, known: int, group: Group, weighted: float | None) -> str:
    """A percentage is left out, or is of the whole column, where it would give a masked count away."""
    if not known:
        return ABSENT
    if weighted is not None:
        return f"{count(number)} ({percent(weighted)})"
    whole = group.n if isinstance(known, Masked) else known
    if view.steps.weights or isinstance(number, Masked) or isinstance(whole, Masked):
        return count(number)
    return f"{count(number)} ({percent(number / whole)})" + (table.mark(_OF_ALL) if isinstance(known, Masked) else "")


def _quartiles(values: list[float] | None, digits: int) -> str:
    return with_interval(values[1], values[0], values[2], digits) if values else ABSENT


def _group_name(view: View, group: Group) -> str:
    if group.kind == "class":
        name = (
            view.layout.style.outcomes[group.class_]
            if view.layout.style.outcomes
            else view.names.class_(view.index.classes[group.class_])
        )
    elif group.kind == "place":
        name = group.name if view.sets else capital(view.names.level(view.steps.design.column, group.name))
        name = f"Centre {name}" if name.isdecimal() else name
    else:
        name = view.names.sample(group.kind)
    size = sample_size(count(group.n)).replace(" ", "\u00a0")
    return f"{name} ({size})"


def _categories(view: View, table: Table, variable: Variable) -> list[tuple[str, list[str]]]:
    """Each category's name and cells, in the study's order."""
    shares = variable.shares or [[None] * len(variable.known)] * len(variable.levels)
    column, rows = variable.name, zip(variable.levels, variable.counts, shares, strict=True)
    cell, groups = partial(_share, view, table), view.steps.table_one.groups
    return [
        (
            "all other categories" if level is None else view.names.level(column, level),
            list(map(cell, numbers, variable.known, groups, weighted)),
        )
        for level, numbers, weighted in sorted(rows, key=lambda row: view.names.place(column, row[0]))
    ]


def characteristics(view: View, start: int, stop: int) -> Table:
    facts = view.steps.table_one
    groups, compared = facts.groups, any(variable.standardised is not None for variable in facts.variables)
    table = Table(["Characteristic", *(_group_name(view, group) for group in groups), "Missing", *["SMD"] * compared])
    for variable in facts.variables[start:stop]:
        kind, missing = variable.kind, [count(variable.missing), *[fixed(variable.standardised, 2)] * compared]
        name = capital(view.names.column(variable.name))
        if kind in ("numeric", "risk", "score"):
            name = (
                name if kind == "numeric" else "Predicted risk, " * (kind == "risk") + view.names.model(variable.name)
            )
            table.add(name, *(_quartiles(values, variable.digits) for values in variable.quartiles), *missing)
            continue
        name = "Event" if kind == "outcome" else name
        rows = _categories(view, table, variable)
        if len(rows) == 2:
            level, cells = rows[1]
            cells = [
                ABSENT if kind == "outcome" and g.kind == "class" else c for g, c in zip(groups, cells, strict=True)
            ]
            table.add(
                name if level.casefold() in ("yes", "true") or kind == "outcome" else f"{name}: {level}",
                *cells,
                *missing,
            )
            continue
        table.add(name, *[""] * len(groups), *missing, leads=True)
        for index, (level, cells) in enumerate(rows, 1):
            table.add(capital(level), *cells, *[""] * len(missing), indent=True, leads=index < len(rows))
    return table


def _class_name(view: View, name: str) -> str:
    return capital(view.names.outcome_value(name))


def classes(view: View, arm: Arm) -> Table:
    measures = ["auc", "oe_ratio", "calibration_slope", "ece"]
    table = Table(["Class", "n", *(view.index.class_measures[name].label + view.show.ci for name in measures)])
    columns = [
        table.column(view, [view.index.estimate(arm, name, class_=k) for k in view.index.classes]) for name in measures
    ]
    for name, *cells in zip(view.index.classes, *columns, strict=True):
        table.add(_class_name(view, name), count(view.index.estimate(arm, "auc", class_=name).events or 0), *cells)
    return table


def class_parameters(view: View, arms: list[Arm]) -> Table:
    ci = (
        view.show.ci if any(p.lower is not None for arm in arms for p in view.index.parameters(arm, final=True)) else ""
    )
    table = Table(["Class", f"Bias{ci}", f"Weight on the class’s own input{ci}"])
    for arm in arms:
        table.add_heading(view.names.calibrator(arm.calibrator))
        for name in view.index.classes:
            own = [p for p in view.index.parameters(arm, final=True) if p.class_ == name]
            table.add(_class_name(view, name), *(with_interval(p.value, p.lower, p.upper, 2) for p in own))
    return table
