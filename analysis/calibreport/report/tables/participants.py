"""Table 1, and the results of each class."""

from functools import partial

from calibreport.report.names import capital
from calibreport.report.numbers import ABSENT, NBSP, count, fixed, percent, sample_size, with_interval
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results import Arm
from calibreport.results.counts import Masked
from calibreport.results.data_steps import Group, Variable

_OF_ALL = "Percentage of all in the column, with or without a value."


def _share(view: View, table: Table, number: int, known: int, group: Group, weighted: float | None) -> str:
    """A count and its percentage. That is left out, or is of the whole column, where it would unmask a count."""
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
    """The title of one column of Table 1."""
    if group.kind == "class":
        outcomes = view.layout.style.outcomes
        name = outcomes[group.class_] if outcomes else view.names.class_(view.index.classes[group.class_])
    elif group.kind == "place":
        name = group.name if view.sets else capital(view.names.level(view.steps.design.column, group.name))
        if name.isdecimal():
            name = f"Centre {name}"
    else:
        name = view.names.sample(group.kind)
    size = sample_size(count(group.n)).replace(" ", NBSP)
    return f"{name} ({size})"


def _categories(view: View, table: Table, variable: Variable) -> list[tuple[str, list[str]]]:
    """Each category's name and cells, in the study's order."""
    shares = variable.shares or [[None] * len(variable.known)] * len(variable.levels)
    categories = zip(variable.levels, variable.counts, shares, strict=True)
    cell = partial(_share, view, table)
    rows = []
    for level, numbers, weighted in sorted(categories, key=lambda row: view.names.place(variable.name, row[0])):
        name = "all other categories" if level is None else view.names.level(variable.name, level)
        rows.append((name, list(map(cell, numbers, variable.known, view.steps.table_one.groups, weighted))))
    return rows


def _variable_name(view: View, variable: Variable) -> str:
    match variable.kind:
        case "risk":
            return f"Predicted risk, {view.names.model(variable.name)}"
        case "score":
            return view.names.model(variable.name)
        case "outcome":
            return "Event"
    return capital(view.names.column(variable.name))


def _add_categorical(view: View, table: Table, variable: Variable, last_cells: list[str]) -> None:
    """Adds one row for a variable of two categories, and otherwise a row for each under the variable's name."""
    name = _variable_name(view, variable)
    groups = view.steps.table_one.groups
    rows = _categories(view, table, variable)
    if len(rows) == 2:
        level, cells = rows[1]
        if variable.kind == "outcome":
            cells = [ABSENT if group.kind == "class" else cell for group, cell in zip(groups, cells, strict=True)]
        elif level.casefold() not in ("yes", "true"):
            name = f"{name}: {level}"
        table.add(name, *cells, *last_cells)
        return
    table.add(name, *[""] * len(groups), *last_cells, leads=True)
    for number, (level, cells) in enumerate(rows, 1):
        table.add(capital(level), *cells, *[""] * len(last_cells), indent=True, leads=number < len(rows))


def characteristics(view: View, start: int, stop: int) -> Table:
    """Table 1, for the variables from `start` up to `stop`."""
    step = view.steps.table_one
    compared = any(variable.standardised is not None for variable in step.variables)
    header = ["Characteristic", *(_group_name(view, group) for group in step.groups), "Missing"]
    table = Table([*header, "SMD"] if compared else header)
    for variable in step.variables[start:stop]:
        last_cells = [count(variable.missing)]
        if compared:
            last_cells.append(fixed(variable.standardised, 2))
        if variable.kind in ("numeric", "risk", "score"):
            cells = [_quartiles(values, variable.digits) for values in variable.quartiles]
            table.add(_variable_name(view, variable), *cells, *last_cells)
        else:
            _add_categorical(view, table, variable, last_cells)
    return table


def _class_name(view: View, name: str) -> str:
    return capital(view.names.outcome_value(name))


def classes(view: View, arm: Arm) -> Table:
    """One arm's results for each class against the rest."""
    index = view.index
    measures = ["auc", "oe_ratio", "calibration_slope", "ece"]
    table = Table(["Class", "n", *(index.class_measures[measure].label + view.show.ci for measure in measures)])
    columns = [
        table.column(view, [index.estimate(arm, measure, class_=name) for name in index.classes])
        for measure in measures
    ]
    for name, *cells in zip(index.classes, *columns, strict=True):
        table.add(_class_name(view, name), count(index.estimate(arm, "auc", class_=name).events or 0), *cells)
    return table


def class_parameters(view: View, arms: list[Arm]) -> Table:
    """The final calibrators' parameters for each class."""
    finals = {arm: view.index.parameters(arm, final=True) for arm in arms}
    ci = view.show.ci if any(final.lower is not None for arm in arms for final in finals[arm]) else ""
    table = Table(["Class", f"Bias{ci}", f"Weight on the class’s own input{ci}"])
    for arm in arms:
        title = view.names.calibrator(arm.calibrator)
        for set_name in dict.fromkeys(final.set for final in finals[arm]):
            table.add_heading(f"{set_name}: {title}" if view.evaluation.final_by_set else title)
            for name in view.index.classes:
                own = (final for final in finals[arm] if (final.set, final.class_) == (set_name, name))
                cells = [with_interval(final.value, final.lower, final.upper, 2) for final in own]
                table.add(_class_name(view, name), *cells)
    return table
