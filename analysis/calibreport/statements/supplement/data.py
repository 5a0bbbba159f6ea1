"""The supplement's tables of the participants and their predictors."""

from collections.abc import Iterator

from calibreport.statements.base import Items, Say, Table
from calibreport.statements.paper import Paper
from calibreport.statements.styles import TABLE_ONE_ROWS
from calibreport.statements.supplement.notes import abbreviations, section


def _characteristics_notes(paper: Paper) -> Iterator[Say]:
    yield Say("supplement_data.as_main_table")
    if left_out := paper.steps.table_one.left_out:
        yield Say("supplement_data.left_out", variables=left_out)


def characteristics(paper: Paper) -> Items:
    """The variables that did not fit in Table 1."""
    variables = len(paper.steps.table_one.variables)
    if variables > TABLE_ONE_ROWS:
        yield section(Say("supplement_data.characteristics_heading"))
        caption, notes = [Say("supplement_data.characteristics")], [*_characteristics_notes(paper)]
        options = {"start": TABLE_ONE_ROWS, "stop": variables}
        yield Table("stbl-characteristics", "characteristics", paper.scope, caption, notes, options)


def missing_values(paper: Paper) -> Items:
    predictors = paper.steps.predictors
    if not (paper.steps.imputation and predictors and predictors.incomplete_rows):
        return
    if paper.index.external:
        title = Say("supplement_data.missing_in_sample", n=predictors.n, sample=paper.development)
    else:
        title = Say("supplement_data.missing", n=predictors.n)
    notes = [Say("supplement_data.complete")] if not all(column.missing for column in predictors.columns) else []
    yield section(Say("supplement_data.missing_heading"))
    yield Table("stbl-missing", "missing_values", paper.scope, [title], notes)


def predictors(paper: Paper) -> Items:
    """How often selection kept each predictor, and how much each mattered."""
    results = paper.index.results
    if results.selection or results.importance:
        yield section(Say("supplement_data.predictors_heading"))
    if results.selection:
        yield Table("stbl-selection", "selection", paper.scope, [Say("supplement_data.selection")])
    if results.importance:
        used = {record.method for record in results.importance}
        codes = [code for method, code in (("permutation", "ci"), ("shap", "shap")) if method in used]
        notes = [*abbreviations(paper, also=codes)]
        yield Table("stbl-importance", "importance", paper.scope, [Say("supplement_data.importance")], notes)
