"""Describes people from Table 1: their age and sex, and where two groups of them differ most."""

import itertools
import math
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from calibreport.core.text import fold, means_no, spaced, tidy
from calibreport.results.counts import Masked
from calibreport.results.data_steps import Described, Variable
from calibreport.statements.base import Say, See, keyed
from calibreport.statements.levels import named_levels
from calibreport.statements.paper import Paper
from calibreport.statements.styles import MOST_CLASSES

NOTABLE = 0.2
"""The standardised difference from which two groups are said to differ in a variable."""
_MOST_NAMED = 3
_AGE = re.compile(r"(patient )?age( (at|in) .+| y(ea)?rs?| y)?|年龄( 岁)?")
_AGE_THEN = re.compile(r"(patient )?age (at|in|of) (?!y(ea)?rs?$|months$|weeks$|days$).+|(?!patient )\D+ age( at .+)?")
_IDENTIFIER = re.compile(r"\w?id|cluster( id)?|编号")
_SEX = re.compile("(patient )?(sex|gender)|性别")
_SEXES = {
    "male": ("male", "m", "man", "men", "boy", "boys", "males", "男"),
    "female": ("female", "f", "woman", "women", "girl", "girls", "females", "女"),
}
_NONE = re.compile("not?|none|absent|never|normal|无")
_UNKNOWN = re.compile("unknown|not (known|recorded|stated|assessed|done|available)|missing|未知|不详")
_BAND = re.compile(
    r"([<>]=?|[≤≥]) ?-?[\d.,]+|-?[\d.,]+ ?(to <?|[-–]) ?-?[\d.,]+|"
    r"[\d.,]+(\+| or (more|over|less))|(under|over|below|above|up to) [\d.,]+"
)
_NUMBER = re.compile(r"[\d.]+")
_YES = ("1", "yes", "y", "true", "present", "是", "有")


class Category(NamedTuple):
    """One value of a column, and what kind of thing it says of a person."""

    column: str
    value: str
    kind: Literal["male", "female", "with", "without", "band", "other"]


def _names_of(paper: Paper, column: str) -> list[str]:
    """A column's own name, and any label."""
    return [column, *(label for name, label in paper.manuscript.labels.items() if fold(name) == fold(column))]


def category(paper: Paper, column: str, value: str) -> Category:
    names = named_levels(paper.index.results).get(column, {})
    word, heading = fold(names.get(value, value)), spaced(column)
    is_sex = any(_SEX.fullmatch(spaced(name)) for name in _names_of(paper, column))
    values = next((one.levels for one in paper.steps.characteristics.variables if one.name == column), [])
    if not values and (intake := paper.index.results.intake):
        read = (one for one in (*intake.predictors, *intake.inputs) if one.name == column)
        values = next(([*one.levels, *map(tidy, one.codes)] for one in read), [])
    answers = [fold(names.get(level, level)) for level in values if level is not None]
    is_answer = len(answers) == 2 and any(map(means_no, answers)) and any(answer in _YES for answer in answers)
    for sex, other in (("male", "female"), ("female", "male")):
        if (is_sex or heading in _SEXES) and word in _SEXES[sex]:
            return Category(column, value, "male" if sex == "male" else "female")
        if heading == sex and is_answer:
            return Category(column, value, "male" if (other if means_no(word) else sex) == "male" else "female")
    if is_answer and not is_sex and not any(spaced(name).endswith("status") for name in _names_of(paper, column)):
        return Category(column, value, "without" if means_no(word) else "with")
    is_measured = _NUMBER.fullmatch(names.get(value, value)) and (
        is_age(paper, column) or "(" in _names_of(paper, column)[-1] or any(map(_BAND.fullmatch, answers))
    )
    return Category(column, value, "band" if is_measured or _BAND.fullmatch(names.get(value, value)) else "other")


def is_age(paper: Paper, column: str) -> bool:
    return any(_AGE.fullmatch(spaced(name)) for name in _names_of(paper, column))


def is_age_then(paper: Paper, column: str) -> bool:
    """Whether it is the age at some occasion or of the mother, say, which a sentence must then name."""
    return bool(_AGE_THEN.fullmatch(spaced(_names_of(paper, column)[-1].partition("(")[0].strip())))


def needs_column(paper: Paper, column: str, value: str) -> bool:
    """Whether a category says nothing without the name of its column."""
    kind = category(paper, column, value).kind
    return kind == "other" or (kind == "band" and (not is_age(paper, column) or is_age_then(paper, column)))


def is_mere_identifier(paper: Paper, column: str) -> bool:
    """Whether its name does not say what it identifies."""
    return bool(_IDENTIFIER.fullmatch(spaced(_names_of(paper, column)[-1])))


def with_unknown_category(paper: Paper, columns: list[str]) -> list[str]:
    """Those of some columns that have a category such as "unknown"."""
    variables = (one for one in paper.steps.characteristics.variables if one.name in columns)
    return [one.name for one in variables if any(is_unknown(paper, one.name, level) for level in one.levels if level)]


def is_unknown(paper: Paper, column: str, value: str) -> bool:
    return bool(_UNKNOWN.fullmatch(spaced(named_levels(paper.index.results).get(column, {}).get(value, value))))


class Column(NamedTuple):
    """One column of a Table 1."""

    table: Described
    at: int

    def quartiles(self, variable: Variable) -> list[float] | None:
        return variable.quartiles[self.at] if variable.kind == "numeric" else None

    def share(self, variable: Variable, level: int) -> float | None:
        """None if a count behind it is masked."""
        count, known = variable.counts[level][self.at], variable.known[self.at]
        if isinstance(count, Masked) or isinstance(known, Masked) or not known:
            return None
        return variable.shares[level][self.at] if variable.shares else count / known


def column_of(paper: Paper, kind: str, name: str = "") -> Column | None:
    for table in (paper.steps.table_one, paper.steps.characteristics):
        for at, group in enumerate(table.groups):
            if (group.kind, group.name) == (kind, name):
                return Column(table, at)
    return None


def tested_column(paper: Paper) -> Column | None:
    """The column of the rows that this scope tests."""
    if paper.index.set_name:
        return column_of(paper, "place", paper.index.set_name)
    return column_of(paper, "all") or column_of(paper, "test")


def age_and_sex(paper: Paper, column: Column | None, in_full: bool) -> Iterator[Say]:
    """The entries of a sentence on who was studied, as far as Table 1 holds them."""
    variables = column.table.variables if column else []
    age = next((one for one in variables if one.kind == "numeric" and is_age(paper, one.name)), None)
    if column and age and (quartiles := column.quartiles(age)):
        lower, median, upper = quartiles
        spread = {"lower": lower, "upper": upper, "see": See()} if in_full else {}
        name = "cohort.age_in_full" if in_full else "cohort.age"
        what = Say("cohort.age_then", column=age.name) if is_age_then(paper, age.name) else Say("cohort.plain_age")
        yield Say(name, what=what, column=age.name, median=median, digits=min(age.digits, 1), **spread)
    for variable in (one for one in variables if one.kind == "categorical" and len(one.levels) == 2):
        listed = [*named_levels(paper.index.results).get(variable.name, {}), *variable.levels]
        shown = max((0, 1), key=lambda at: listed.index(variable.levels[at]))  # Table 1 shows the second category.
        sex = category(paper, variable.name, variable.levels[shown] or "").kind
        if column and sex in _SEXES and (share := column.share(variable, shown)) is not None:
            yield Say("cohort.sex", sex=sex, share=share)
            return


def _share_of_one(paper: Paper, variable: Variable, column: Column) -> Say | None:
    """Those who had something, or else the largest group."""
    levels = enumerate(variable.levels if variable.kind == "categorical" else [])
    shares = {category(paper, variable.name, level): column.share(variable, at) for at, level in levels if level}
    known = {value: share for value, share in shares.items() if share is not None}
    if len(known) < max(len(shares), 2):
        return None
    value = max(known, key=lambda value: (value.kind == "with", known[value]))
    is_named = needs_column(paper, value.column, value.value)
    return Say("cohort.share_by" if is_named else "cohort.share_of", value=value, share=known[value])


def first_variables(paper: Paper, column: Column | None) -> list[Say]:
    """The entries of a sentence on a cohort whose Table 1 has neither age nor sex: its medians, if it has any."""
    if not column:
        return []
    variables = [one for one in column.table.variables if one.name != paper.steps.design.column]
    medians = [
        Say("cohort.median", column=one.name, median=quartiles[1], digits=one.digits)
        for one in variables
        if (quartiles := column.quartiles(one))
    ]
    if medians:
        return [Say("cohort.median_values", entries=medians[:2])]
    return list(filter(None, (_share_of_one(paper, variable, column) for variable in variables)))[:1]


def _numeric_gap(variable: Variable, first: Column, second: Column) -> tuple[float, Say | None] | None:
    """The size of the difference, and its entry if Table 1 shows one."""
    own, other = first.quartiles(variable), second.quartiles(variable)
    if not own or not other or not (ranks := variable.ranks[first.at]) or not (rest := variable.ranks[second.at]):
        return None
    deviation = math.sqrt((ranks[1] + rest[1]) / 2)
    lower, median, upper = (round(own[at], variable.digits) - round(other[at], variable.digits) for at in range(3))
    if not deviation:
        return None
    if median:
        entry = Say("cohort.medians", column=variable.name, own=own[1], other=other[1], digits=variable.digits)
    elif lower or upper:
        entry = Say("cohort.quartiles", column=variable.name, own=own[::2], other=other[::2], digits=variable.digits)
    else:
        entry = None
    return abs(ranks[0] - rest[0]) / deviation, entry  # Of ranks, since the quartiles of a coarse scale jump.


def _categorical_gap(paper: Paper, variable: Variable, first: Column, second: Column) -> tuple[float, Say] | None:
    gaps, names = [], named_levels(paper.index.results).get(variable.name, {})
    ordered = sorted(filter(None, variable.levels), key=[*names, *variable.levels].index)
    are_bands = all(any(map(str.isdigit, names.get(level, level))) for level in ordered) and any(
        category(paper, variable.name, level).kind == "band" for level in ordered
    )
    for at, level in enumerate(variable.levels):
        if are_bands and level in ordered[1:-1]:
            continue  # A middle band does not show which way the groups differ.
        own, other = first.share(variable, at), second.share(variable, at)
        if level is None or own is None or other is None:
            continue
        value = category(paper, variable.name, level)
        deviation = math.sqrt((own * (1 - own) + other * (1 - other)) / 2)
        preference = value.kind == "with", [*names, *variable.levels].index(level)  # Of two, Table 1 shows the second.
        is_absence = value.kind == "without" or (len(ordered) == 2 and _NONE.fullmatch(fold(names.get(level, level))))
        if not is_absence and round(own, 2) != round(other, 2):
            size = round(abs(own - other) / deviation, 6) if deviation else math.inf
            forms = {"with": "shares", "male": "shares_of_sex", "female": "shares_of_sex"}
            name = f"cohort.{forms.get(value.kind, 'shares_of_category')}"
            gaps.append((size, preference, Say(name, value=value, own=own, other=other)))
    best = max(gaps, key=lambda gap: gap[:2], default=None)
    return best and (best[0], best[2])


def _gaps(paper: Paper, first: Column, second: Column) -> list[tuple[float, Say]]:
    """The sizes and entries of the few variables in which two columns of one table differ most, if notably."""
    if any(variable.kind == "numeric" and not variable.ranks for variable in first.table.variables):
        return []  # Stored results may hold none.
    gaps = []
    is_pair = len([group for group in first.table.groups if group.kind not in ("all", "class")]) == 2
    by_outcome = first.table.groups[first.at].kind == "class"
    for variable in first.table.variables:
        if not by_outcome and variable.standardised is not None and variable.standardised < NOTABLE:
            continue  # Table 1 prints that difference.
        gap = _numeric_gap(variable, first, second) if variable.kind == "numeric" else None
        if variable.kind == "categorical" and variable.name != paper.steps.design.column:
            gap = _categorical_gap(paper, variable, first, second)
        if gap:
            gaps.append((variable.standardised or gap[0] if is_pair and not by_outcome else gap[0], gap[1]))
    ordered = sorted(gaps, key=lambda gap: -gap[0])[:_MOST_NAMED]
    shown = itertools.takewhile(lambda gap: gap[1], ordered)  # None after one that is left unnamed differed most.
    return [(size, entry) for size, entry in shown if entry and size >= NOTABLE]


def _largest_gaps(paper: Paper, first: Column, second: Column) -> list[Say]:
    return [entry for _, entry in _gaps(paper, first, second)]


def gaps_by_outcome(paper: Paper) -> list[Say]:
    """How those with the event differ from the others, where all the rows are of one population."""
    table = paper.steps.characteristics
    columns = [Column(table, at) for at, group in enumerate(table.groups) if group.kind == "class"]
    is_one_population = len(columns) == 2 and not paper.steps.external and paper.steps.table_one is table
    return _largest_gaps(paper, columns[1], columns[0]) if is_one_population else []


def risks_by_outcome(paper: Paper) -> Iterator[Say]:
    """The first model's median risk in those with the event and in the others, where Table 1 holds them."""
    table, model = paper.steps.table_one, paper.question.primary.model
    columns = [at for at, group in enumerate(table.groups) if group.kind == "class"]
    if paper.reading.says_yes_or_no(model):
        return
    for variable in (one for one in table.variables if one.kind in ("risk", "score") and one.name == model):
        if len(columns) == 2 and (other := variable.quartiles[columns[0]]) and (own := variable.quartiles[columns[1]]):
            see = See("tbl-characteristics")
            values = {"model": model, "own": own[1], "other": other[1], "see": see}
            if variable.kind == "risk":
                yield Say("participants.median_risks", **values)
            else:
                yield Say("participants.median_scores", digits=variable.digits, **values)


def gaps_between_classes(paper: Paper) -> tuple[list[str], list[Say]]:
    """The two of several classes that differ most, and how."""
    table, classes = paper.steps.characteristics, paper.index.classes
    columns = {
        classes[group.class_]: Column(table, at) for at, group in enumerate(table.groups) if group.kind == "class"
    }
    if not 2 < len(columns) <= MOST_CLASSES or paper.steps.external or paper.steps.table_one is not table:
        return [], []
    listed = [*named_levels(paper.index.results).get(paper.steps.data.outcome, {}), *classes]
    pairs = itertools.combinations(sorted(columns, key=listed.index), 2)
    gaps = {(later, earlier): _gaps(paper, columns[later], columns[earlier]) for earlier, later in pairs}
    names = max(gaps, key=lambda pair: sum(size for size, _ in gaps[pair]))
    return list(names), [entry for _, entry in gaps[names]]


def gaps_from_development(paper: Paper) -> list[Say]:
    """Where the test rows came from elsewhere: how they differ from the development rows."""
    if paper.steps.design.name not in ("external", "column") or not paper.layout.has_characteristics:
        return []
    tested = tested_column(paper.lead)
    kinds = [group.kind for group in tested.table.groups] if tested else []
    if not tested or "development" not in kinds:
        return []
    return _largest_gaps(paper, tested, Column(tested.table, kinds.index("development")))


def classes(paper: Paper, tested: bool = False) -> list[Say]:
    """The size of each class in the study's own data, or the `tested` rows, in the study's order. None if many."""
    data, index, arm = paper.steps.data, paper.index, paper.question.primary
    counts, n = data.class_counts, data.n
    if tested:
        if not all(index.has(arm, "ece", class_=name) for name in index.classes):
            return []
        counts = [index.estimate(arm, "ece", class_=name).events or 0 for name in index.classes]
        n = paper.evaluation.tested.n
    listed = [*named_levels(paper.index.results).get(data.outcome, {})]
    sizes = list(zip(index.classes, counts, strict=True))
    sizes.sort(key=lambda pair: [*listed, pair[0]].index(pair[0]))
    entries = [Say("participants.in_class", name=name, n=size, share=size / n) for name, size in sizes]
    return entries if len(entries) <= MOST_CLASSES else []


def outcome_entry(paper: Paper) -> Say | None:
    """How many of the tested rows had the event."""
    tested = paper.evaluation.tested
    if tested.events is None:
        return None
    if paper.index.horizon:
        arm, partition = paper.question.primary, "train" if paper.index.corrected else ""
        if paper.index.has_risks(arm) and paper.index.estimate(arm, "observed_risk", partition).estimate is not None:
            risk = paper.index.estimate(arm, "observed_risk", partition)
            return Say("cohort.events_and_risk", n=tested.events, horizon=paper.index.horizon, risk=risk)
        return Say("cohort.events_by", n=tested.events, horizon=paper.index.horizon)
    n = keyed(tested.events, "" if paper.index.within else "count.tested_events")
    if paper.steps.weights:
        return weighted_events(n, tested_column(paper), None if paper.index.within else paper.steps.weights.rate)
    return Say("cohort.events", n=n, share=tested.events / tested.n)


def weighted_events(n: int, column: Column | None, rate: float | None = None) -> Say:
    """A count of events, with the share that the weights give, if that is known. A raw one would mislead."""
    variables = column.table.variables if column else []
    outcome = next((one for one in variables if one.kind == "outcome" and one.shares), None)
    rate = column.share(outcome, 1) if column and outcome else rate
    return Say("cohort.events_alone", n=n) if rate is None else Say("cohort.weighted_events", n=n, share=rate)
