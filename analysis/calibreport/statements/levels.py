"""Matches the study's `levels` to the categories that the results hold."""

from collections import defaultdict

from calibreport.core.errors import StudyError, suggest
from calibreport.core.terms import Term
from calibreport.core.text import fold, fold_category
from calibreport.results import Results
from calibreport.results.data_steps import CharacteristicsStep, DataStep, DivisionStep
from calibreport.results.step_lookup import outcome_labels
from calibreport.results.steps import SubgroupStep


def _printed_levels(results: Results) -> dict[str, list[str | None]]:
    """The values of each column that the report names. None stands for those that Table 1 merged."""
    printed: dict[str, list[str | None]] = defaultdict(list)
    for step in results.steps:
        if isinstance(step, DataStep):
            printed[step.outcome] += outcome_labels(results)
        elif isinstance(step, SubgroupStep):
            printed[step.column] += step.levels
        elif isinstance(step, CharacteristicsStep):
            for variable in step.variables:
                if variable.kind == "categorical":
                    printed[variable.name] += variable.levels
    for column in (*results.intake.predictors, *results.intake.inputs) if results.intake else ():
        printed[column.name] += [*(f"{code:.12g}" for code in column.codes), *column.levels]
    return {column: values for column, values in printed.items() if values}


def _unprinted(results: Results) -> set[str]:
    """The folded names of columns that only selected, divided or gave rise to others."""
    data, division = results.steps_of(DataStep)[0], results.step_of(DivisionStep)
    terms = [exclusion.rule for exclusion in data.ineligible] + ([division.term] if division and division.term else [])
    names = [leaf[1] for term in terms for leaf in Term.parse(term, "", derived=True).leaves]
    names += [source for made in data.prepared.derived for source in made.sources]
    return set(map(fold, [*names, division.column] if division else names))


def named_levels(results: Results) -> dict[str, dict[str, str]]:
    """The names of each column's values in the study's order, keyed as the data spell them."""
    printed = _printed_levels(results)
    named = {}
    columns = {fold(name): name for name in printed}
    for key, names in results.manuscript.levels.items():
        column = columns.get(fold(key))
        if column is None and fold(key) in _unprinted(results):
            continue
        if column is None:
            hint = f"{suggest(key, printed)} A column of numeric codes must be listed under `categorical`."
            raise StudyError("levels", f"the report prints no categories of {key!r}", hint)
        values = {fold_category(value): value for value in printed[column] if value is not None}
        # A listed value may be absent from a sample. It is taken for a misspelling only if another is left unnamed.
        named[column] = {
            values[fold_category(listed)]: name for listed, name in names.items() if fold_category(listed) in values
        }
        unnamed = [value for value in values.values() if value not in named[column]]
        absent = [value for value in names if fold_category(value) not in values]
        if absent and unnamed and None not in printed[column]:
            raise StudyError(f"levels.{key}", f"{absent[0]!r} does not occur", suggest(absent[0], unnamed))
    return named
