"""Table 1."""

from collections.abc import Sequence
from functools import partial

from calibreport.core.text import is_no_and_yes, means_no
from calibreport.report.names import capital
from calibreport.report.numbers import ABSENT, count, fixed, percent
from calibreport.report.tables import titles
from calibreport.report.tables.categories import centre_name, class_place, is_yes_or_no, level_name, range_places
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results.counts import Masked
from calibreport.results.data_steps import Described, Group, Variable

_MOST_BESIDE_ALL = 5
"""The centres that leave room for a column of all the rows."""


def _share(view: View, table: Table, number: int, known: int, group: Group, weighted: float | None) -> str:
    """A count and its percentage. That is left out, or is of the whole column, where it would unmask a count."""
    if not known:
        return ABSENT
    if weighted is not None:
        return view.words("bracketed", text=count(number), aside=percent(weighted))
    whole = group.n if isinstance(known, Masked) else known
    if view.steps.weights or isinstance(number, Masked) or isinstance(whole, Masked):
        return count(number)
    mark = table.mark(view.words("tables.characteristics.of_all")) if isinstance(known, Masked) else ""
    return view.words("bracketed", text=count(number), aside=percent(number / whole)) + mark


def _quartiles(view: View, variable: Variable) -> list[str]:
    """Each group's median and quartiles. Risks are in percent."""
    scale, digits = (100, max(variable.digits - 2, 0)) if variable.kind == "risk" else (1, variable.digits)
    return [
        view.words.with_interval(scale * values[1], scale * values[0], scale * values[2], digits) if values else ABSENT
        for values in variable.quartiles
    ]


def _group_name(view: View, group: Group, has_parts: bool) -> str:
    """The title of one column. In a table that `has_parts` too, one by outcome says that it covers them all."""
    names, division = view.names, view.steps.division
    if group.kind == "class":
        is_binary = view.index.results.task == "binary"
        name = titles.of_outcomes(view)[group.class_] if is_binary else names.class_(view.index.classes[group.class_])
        name = view.words("tables.characteristics.in_all_data", group=name) if has_parts else name
    elif group.kind == "place":
        name = group.name if view.sets else centre_name(view, group.name)
    else:
        name = names.sample(group.kind)
        if division and (part := titles.of_part(view, external=group.kind == "test")):
            name = view.words("pair", first=name, second=part)
    return titles.with_size(view, name, group.n)


def _categories(view: View, table: Table, groups: list[Group], variable: Variable) -> list[tuple[str, list[str]]]:
    """Each category's name and cells, in the study's order."""
    shares = variable.shares or [[None] * len(variable.known)] * len(variable.levels)
    categories = zip(variable.levels, variable.counts, shares, strict=True)
    cell = partial(_share, view, table)
    rows = []
    ranges = range_places(variable.levels)
    by_range = sorted(categories, key=lambda row: ranges.get(row[0], (0, 0)))
    for level, numbers, weighted in sorted(by_range, key=lambda row: view.names.place(variable.name, row[0])):
        name = view.words("tables.characteristics.others") if level is None else level_name(view, variable.name, level)
        rows.append((name, list(map(cell, numbers, variable.known, groups, weighted))))
    return rows


def _variable_name(view: View, variable: Variable) -> str:
    match variable.kind:
        case "risk":
            return view.words("tables.characteristics.risk", model=view.names.the_model(variable.name))
        case "score":
            columns = next((step.columns for step in view.steps.supplied if step.name == variable.name), [])
            is_measured = len(columns) == 1 and view.names.unit_of(columns[0])
            return capital(view.names.column(columns[0])) if is_measured else view.names.model(variable.name)
        case "outcome":
            return titles.of_outcomes(view)[1]
    return capital(view.names.column(variable.name))


def _one_of_two(view: View, table: Table, groups: list[Group], variable: Variable) -> tuple[str, list[str]]:
    """The only row of a variable with two categories. It counts those with "yes", or else with the later category."""
    name, rows = _variable_name(view, variable), _categories(view, table, groups, variable)
    if variable.kind == "outcome":
        columns = zip(groups, rows[1][1], strict=True)
        return name, [ABSENT if group.kind == "class" else cell for group, cell in columns]
    is_denial = means_no(rows[1][0]) or view.words.matches("denial", rows[1][0])
    level, cells = rows[0] if is_denial and not means_no(rows[0][0]) else rows[1]
    if not is_no_and_yes([level for level, _ in rows]):
        names_itself = level.casefold().startswith(f"{name.casefold()} ")
        return capital(level) if names_itself else view.words("pair", first=name, second=level), cells
    is_code = level.isdecimal() and not is_yes_or_no(view, variable.name)
    mark = table.mark(view.words("tables.characteristics.coded", code=level)) if is_code else ""
    return name + mark, cells


def _missing_by_group(view: View, groups: list[Group], variable: Variable) -> list[int] | None:
    """The missing values in each column. None if they were not stored, or might give a masked count away."""
    if view.manuscript.small_cells or not variable.known:
        return None
    return [group.n - known for group, known in zip(groups, variable.known, strict=True)]


def _add_variable(view: View, table: Table, groups: list[Group], variable: Variable, last_cells: list[str]) -> None:
    if view.layout.repeats_a_row(variable):
        return
    if variable.kind in ("numeric", "risk", "score"):
        table.add(
            _variable_name(view, variable),
            *(view.names.as_year(variable.name, cell) for cell in _quartiles(view, variable)),
            *last_cells,
        )
    elif len(variable.levels) == 2:
        name, cells = _one_of_two(view, table, groups, variable)
        table.add(name, *cells, *last_cells)
    else:
        rows = _categories(view, table, groups, variable)
        table.add(_variable_name(view, variable), *[""] * len(variable.known), *last_cells, leads=True)
        for number, (level, cells) in enumerate(rows, 1):
            table.add(capital(level), *cells, *[""] * len(last_cells), indent=True, leads=number < len(rows))


def _in_class_order(view: View, step: Described) -> Described:
    """Table 1 with the column of the event first, and those of several classes or centres in the study's order."""
    slots = [at for at, group in enumerate(step.groups) if group.kind == "class"]
    listed = sorted(slots, key=lambda at: class_place(view, view.index.classes[step.groups[at].class_]))
    source = dict(zip(slots, listed if len(view.index.classes) > 2 else slots[::-1], strict=True))
    if centres := [level.value for level in view.layout.levels(centres=True)]:
        slots = [at for at, group in enumerate(step.groups) if group.kind == "place" and group.name in centres]
        source |= zip(slots, sorted(slots, key=lambda at: centres.index(step.groups[at].name)), strict=True)

    def moved(values: Sequence[object]) -> list[object]:
        return [values[source.get(at, at)] for at in range(len(values))]

    variables = [
        one.model_copy(
            update={
                "quartiles": moved(one.quartiles),
                "known": moved(one.known),
                "counts": list(map(moved, one.counts)),
                "shares": list(map(moved, one.shares)),
            }
        )
        for one in step.variables
    ]
    return step.model_copy(update={"groups": moved(step.groups), "variables": variables})


def _table(view: View, step: Described, start: int, stop: int) -> Table:
    """Table 1, for the variables from `start` up to `stop`.

    Missing values have a column. Where the columns are different samples, which a sum would hide, they have a row.
    """
    words, step = view.words, _in_class_order(view, step)
    variables = step.variables[start:stop]
    incomplete = [variable for variable in variables if variable.missing]
    has_samples = step.groups[-1].kind not in ("all", "class")
    has_both = has_samples and step.groups[0].kind == "class"
    in_rows = has_samples and all(_missing_by_group(view, step.groups, variable) for variable in incomplete)
    in_column = bool(incomplete) and not in_rows
    compared = any(variable.standardised is not None for variable in variables)
    table = Table(
        [words("tables.characteristics.characteristic"), *(_group_name(view, one, has_both) for one in step.groups)]
    )
    if in_column:
        table.header.append(words(f"tables.characteristics.{'missing_in_all' if has_samples else 'missing'}"))
    if compared:
        first = view.names.sample("development").lower()
        of_parts = f"smd_of.{'external' if view.steps.external else 'test'}"
        table.header.append(words(f"tables.characteristics.{of_parts if has_both else 'smd'}", first=first))
    for variable in variables:
        last_cells = [count(variable.missing)] if in_column else []
        if compared:
            last_cells.append(fixed(variable.standardised, 2))
        _add_variable(view, table, step.groups, variable, last_cells)
        if in_rows and variable.missing:
            cells = [*map(count, _missing_by_group(view, step.groups, variable) or []), *[""] * len(last_cells)]
            table.add(words("tables.characteristics.missing"), *cells, indent=True)
    return table


def _with_all(view: View) -> Described | None:
    """The table by centre, after a first column of all the rows. None if there is no room, or no such column."""
    places, whole = view.steps.table_one, view.steps.characteristics
    if places is whole or whole.groups[0].kind != "all" or view.sets or len(places.groups) > _MOST_BESIDE_ALL:
        return None
    overall = {(one.name, one.kind): one for one in whole.variables}
    variables = []
    for variable in places.variables:
        first = overall.get((variable.name, variable.kind))
        if variable.kind == "outcome":
            counts = [[number] for number in view.steps.data.class_counts]
            first = variable.model_copy(update={"counts": counts, "known": [whole.groups[0].n], "shares": [[None]] * 2})
        if not first or first.levels != variable.levels or (variable.shares and not first.shares):
            return None
        joined = {
            "quartiles": first.quartiles[:1] + variable.quartiles,
            "known": first.known[:1] + variable.known,
            "counts": [own[:1] + others for own, others in zip(first.counts, variable.counts, strict=True)],
            "shares": [own[:1] + others for own, others in zip(first.shares, variable.shares, strict=False)],
        }
        variables.append(variable.model_copy(update=joined))
    return places.model_copy(update={"groups": [whole.groups[0], *places.groups], "variables": variables})


def characteristics(view: View, start: int, stop: int) -> Table:
    """Table 1. One by centre begins with all the rows, if it then still fits on a page."""
    if (widened := _with_all(view)) and (table := _table(view, widened, start, stop)).fits_on_a_page():
        return table
    return _table(view, view.steps.table_one, start, stop)
