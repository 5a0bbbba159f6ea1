"""The supplement's tables of the participants and their predictors."""

from calibreport.statements.base import Items, Say, Table
from calibreport.statements.displays import captions
from calibreport.statements.displays.cohort import table_one_notes
from calibreport.statements.paper import Paper
from calibreport.statements.styles import TABLE_ONE_ROWS
from calibreport.statements.supplement.notes import section


def characteristics(paper: Paper) -> Items:
    """The variables that did not fit in Table 1."""
    variables = len(paper.steps.table_one.variables)
    if variables > TABLE_ONE_ROWS:
        yield section(Say("supplement_data.characteristics_heading"))
        caption, notes = [Say("supplement_data.characteristics")], [*table_one_notes(paper, TABLE_ONE_ROWS, variables)]
        if left_out := paper.steps.table_one.left_out:
            notes.append(Say("supplement_data.left_out", variables=left_out))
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
        notes = [*captions.abbreviations([], "ci")] if "permutation" in used else []
        if "shap" in used:
            notes.append(Say("supplement_data.shap"))
        yield Table("stbl-importance", "importance", paper.scope, [Say("supplement_data.importance")], notes)
