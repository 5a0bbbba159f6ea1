"""`calibreport apply`: the risks of new rows, from their predictors or from supplied predictions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from calibreport.api.cache import provenance_of
from calibreport.api.final import Refitter, another_study
from calibreport.core.errors import StudyError, blaming, warn
from calibreport.core.text import fold
from calibreport.data.columns import natural_order
from calibreport.data.files import read_table
from calibreport.data.table import Source, Table
from calibreport.prediction.predictor import Predicted, Predictor
from calibreport.prediction.supplied import SuppliedScorer
from calibreport.results import NONE, Arm, Results
from calibreport.results.stored_models import StoredModels
from calibreport.study.load import Located
from calibreport.study.plan import Plan, make_plan

NOTE = "risk_note"


@dataclass(frozen=True)
class Applied:
    table: pd.DataFrame
    """The file's cells with the new columns last. For a time to an event, each row stands once for each horizon."""
    summary: list[str]
    """What was applied, and how many rows have no risk or a note."""
    failure: StudyError | None
    """If not one row got a risk."""


def _plan_of(results: Results, located: Located) -> Plan:
    now = provenance_of(located, None).model_dump(exclude={"versions"})
    if now != results.provenance.model_dump(exclude={"versions"}):
        raise another_study()
    return make_plan(located)


def _predictor(stored: StoredModels, arm: Arm, set_name: str, located: Located | None) -> Predictor:
    if located is None or stored.results is None:
        return Predictor.of(stored, arm, set_name, None)
    refitter = Refitter(stored.results, partial(_plan_of, stored.results, located))
    if stored.results.intake is None:  # The study says more of its columns than such results do.
        stored = replace(stored, intake=refitter.plan.intake)
    return Predictor.of(stored, arm, set_name, refitter)


def _read(source: Source, predictor: Predictor) -> Table:
    scorer, intake = predictor.scorers[0], predictor.intake
    supplied = list(scorer.columns) if isinstance(scorer, SuppliedScorer) else []
    wanted = list(supplied) or [column.name for column in (*intake.predictors, *intake.inputs)]
    wanted += [source for derived in intake.preparing.derived for source in derived.sources]
    table = read_table(replace(source, keeps_rows=True), wanted[:50])
    warn(table.warnings)
    if table.facts["format"] == "NumPy" and len(table.columns) == len(supplied) and not table.has(supplied[0]):
        # A lone array is named after its file, and has its columns in the order of the study's.
        return replace(table, frame=table.frame.set_axis(sorted(supplied, key=natural_order), axis=1))
    return table


def _joined(table: Table, predictor: Predictor, predicted: Predicted, horizons: list[float | None]) -> pd.DataFrame:
    added: dict[str, object] = {name: values.T.ravel() for name, values in predictor.columns(predicted).items()}
    if horizons != [None]:
        added["horizon"] = horizons * len(table.frame)
    if any(predicted.remarks):
        added[NOTE] = np.repeat(np.array(predicted.remarks, dtype=object), len(horizons))
    present = set(map(fold, table.columns))
    if taken := [name for name in added if fold(name) in present]:
        raise StudyError("", f"it already has a column {taken[0]!r}", "Rename or remove that column.")
    cells = table.frame.iloc[np.repeat(np.arange(len(table.frame)), len(horizons))].reset_index(drop=True)
    # A workbook stores every number with decimals, which would turn patient 1 into 1.0.
    cells = cells.astype(cells.select_dtypes(float).convert_dtypes().dtypes)
    return pd.concat([cells, pd.DataFrame(added)], axis=1)


def _summary(table: Table, predictor: Predictor, predicted: Predicted, horizons: int) -> Iterator[str]:
    model, calibrator = predictor.arm
    repeated = f", each at {horizons} horizons" if horizons > 1 else ""
    applied = f"{model}, uncalibrated," if calibrator == NONE else f"{calibrator} for {model}"
    if predictor.set_name and calibrator != NONE:
        applied += f", as updated in {predictor.set_name},"
    count = len(table.frame)
    yield f"Applied {applied} to {count:,} {'row' if count == 1 else 'rows'}{repeated}."
    if (key := predictor.intake.preparing.combine_by) and table.has(key):
        yield f"Rows that share their {key} were combined, and each has the risk of its case."
    if calibrator == NONE and not predictor.gives_risks:
        yield f"Warning: {model!r} gives a margin or a score. It ranks the rows, but is no probability."
    if refused := np.flatnonzero(~predicted.trusted).tolist():
        first = f"{table.place(refused[0])}. {predicted.remarks[refused[0]]}"
        yield f"Warning: {len(refused):,} of them got no risk, and {NOTE} says why. The first is {first}"
    if noted := sum(bool(remark) for remark in predicted.remarks) - len(refused):
        yield f"Warning: {noted:,} of them got a risk with a note, in {NOTE}."
    skipped = table.facts.get("title_rows", 0) + table.facts.get("note_rows", 0) + table.facts.get("header_rows", 1) - 1
    if skipped:
        yield f"Warning: {skipped:,} more lines were read as titles, headings or notes, and not as cases."
    if table.facts.get("empty_rows") and (np.diff(table.places) > 1).any():
        yield "Warning: empty lines between the rows were left out, so the risks do not line up with the file's lines."


def apply_to_file(
    folder: Path,
    source: Source,
    model: str | None,
    calibrator: str | None,
    located: Located | None,
    set_name: str | None = None,
) -> Applied:
    stored = StoredModels.read(folder)
    predictor = _predictor(stored, *stored.choose(model, calibrator, set_name), located)
    with blaming(source.path):
        table = _read(source, predictor)
        predicted = predictor.predict(table)
        joined = _joined(table, predictor, predicted, stored.horizons)
    failure = None
    if not predicted.trusted.any():
        failure = StudyError(str(source.path), "not one row got a risk", f"Correct what {NOTE} names.")
    return Applied(joined, list(_summary(table, predictor, predicted, len(stored.horizons))), failure)
