"""The predictors, those that were left out, and missing values."""

from collections.abc import Iterator

from calibreport.results.counts import Masked
from calibreport.results.data_steps import PredictorsStep
from calibreport.statements import cohort
from calibreport.statements.base import Items, Sample, Say, See
from calibreport.statements.methods import shared
from calibreport.statements.methods.brief.data import is_crowded
from calibreport.statements.paper import Paper
from calibreport.statements.styles import TABLE_ONE_ROWS

_MOST_NAMED = 7
_MOST_SETS = 4
"""The external sets whose missing values are still given one by one."""


def predictors(paper: Paper) -> Items:
    step = paper.steps.predictors
    if step and shared.developed(paper):
        yield _candidates(paper, step)
        yield from _left_out(paper, step)
        yield from _missing(paper, step)
        yield from _filled(paper, step)
    if filled := [equation.name for equation in paper.steps.equations if equation.filled]:
        yield Say("methods/predictors.filled_in_equations", models=filled)


def _candidates(paper: Paper, step: PredictorsStep) -> Say:
    names = [column.name for column in step.columns]
    if len(names) == 1:
        return Say("methods/predictors.only", column=names[0])
    if len(names) <= _MOST_NAMED and not is_crowded(paper):
        return Say("methods/predictors.named", n=len(names), columns=names)
    tabulated = {variable.name for variable in paper.steps.table_one.variables[:TABLE_ONE_ROWS]}
    see = See("tbl-characteristics") if tabulated.issuperset(names) else See()
    return Say("methods/predictors.counted", n=len(names), see=see)


def _left_out(paper: Paper, step: PredictorsStep) -> Iterator[Say]:
    determined = paper.steps.determined
    by_reason = {
        "identifier": step.identifiers,
        "constant": step.constant,
        "determined": [column.column for column in determined if not column.model],
    }
    if entries := [
        Say("methods/predictors.for_reason", columns=columns, reason=reason)
        for reason, columns in by_reason.items()
        if columns
    ]:
        yield Say("methods/predictors.left_out", entries=entries)
    if in_some_models := list(dict.fromkeys(column.column for column in determined if column.model)):
        yield Say("methods/predictors.determined_in_some", columns=in_some_models)


def _missing(paper: Paper, step: PredictorsStep) -> Iterator[Say]:
    external = paper.steps.external
    if paper.steps.data.incomplete or (external and external.incomplete):
        lacking = paper.steps.data.most_lacking
        if lacking in (column.name for column in step.columns):
            yield Say("methods/predictors.complete_case_for", column=lacking)
        else:
            yield Say("methods/predictors.complete_case")
    elif not shared.has_gaps(paper):
        unknown = cohort.with_unknown_category(paper, [column.name for column in step.columns])
        yield (
            Say("methods/predictors.unknown_category", columns=unknown)
            if unknown
            else Say("methods/predictors.none_missing")
        )
    elif external:
        sizes = [(Sample("development"), step.incomplete_rows, step.n)]
        if 1 < len(sets := paper.steps.externals) <= _MOST_SETS:
            sizes += [(Sample("external", [table.name]), table.incomplete_rows, table.n) for table in sets]
        else:
            sizes.append((Sample("external"), external.incomplete_rows, external.n))
        entries = [
            Say("methods/predictors.in_sample", sample=sample, n=n, share=n / total) for sample, n, total in sizes if n
        ]
        yield Say("methods/predictors.missing_by_sample", entries=entries)
    else:
        yield _missing_in_one_table(step)


def _missing_in_one_table(step: PredictorsStep) -> Say:
    incomplete = [column for column in step.columns if column.missing]
    n, share = step.incomplete_rows, step.incomplete_rows / step.n
    if len(incomplete) == 1:
        return Say("methods/predictors.one_missing", column=incomplete[0].name, n=n, share=share)
    if any(isinstance(column.missing, Masked) for column in incomplete):
        return Say("methods/predictors.missing", n=n, share=share)
    most = max(column.missing for column in incomplete)
    worst = [column.name for column in incomplete if column.missing == most]
    if len(worst) == len(incomplete):
        return Say("methods/predictors.missing_in", n=n, share=share, columns=worst)
    return Say("methods/predictors.missing_most", n=n, share=share, columns=worst, worst_share=most / step.n)


def _filled(paper: Paper, step: PredictorsStep) -> Iterator[Say]:
    if not shared.has_gaps(paper):
        return
    if imputation := paper.steps.imputation:
        yield Say("methods/predictors.imputed", n=imputation.imputations)
        return
    # The results do not say which of an external table's columns had gaps.
    external_gaps = paper.steps.external and paper.steps.external.incomplete_rows
    numbers = any(column.levels is None and (column.missing or external_gaps) for column in step.columns)
    categories = any(column.levels is not None and column.missing for column in step.columns)
    if numbers and categories:
        yield Say("methods/predictors.median_and_own_category")
    elif numbers:
        counted = {one.name for one in paper.steps.characteristics.variables if one.kind == "categorical"}
        has_answers = any(one.name in counted and one.levels is None and one.missing for one in step.columns)
        yield Say("methods/predictors.median_or_commoner" if has_answers else "methods/predictors.median")
    elif categories:
        yield Say("methods/predictors.own_category")
