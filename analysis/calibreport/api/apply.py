"""`calibreport apply`: a saved calibrator on new supplied predictions."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from calibreport.calibrators.catalogue import load
from calibreport.core.errors import StudyError, blaming, suggest, warn
from calibreport.core.text import fold
from calibreport.data.columns import ColumnReader, natural_order
from calibreport.data.files import read_table
from calibreport.data.supplied import Supplied, as_scores, check_scale, read_supplied
from calibreport.data.table import Source
from calibreport.results import SavedCalibrator


def choose(saved: list[SavedCalibrator], model: str | None, calibrator: str | None) -> SavedCalibrator:
    """By default the first model and the first calibrator, which made the primary comparison."""
    if not saved:
        raise StudyError("", "the study fitted no calibrator", "Name one under `calibrators`, and run it again.")
    for key, wanted in (("model", model), ("calibrator", calibrator)):
        matching = [one for one in saved if wanted is None or fold(getattr(one, key)) == fold(wanted)]
        if not matching:
            raise StudyError(
                key, f"there is no {key} {wanted!r}", suggest(wanted, (getattr(one, key) for one in saved))
            )
        saved = matching
    return saved[0]


def check_new(added: Iterable[str], columns: Iterable[str]) -> None:
    present = set(map(fold, columns))
    if taken := [name for name in added if fold(name) in present]:
        raise StudyError("", f"it already has a column {taken[0]!r}", "Rename or remove that column.")


def recalibrate_file(saved: SavedCalibrator, source: Source) -> tuple[pd.DataFrame, int]:
    """The file's cells with the calibrated columns added, and the number of rows that had no prediction."""
    supplied = Supplied(saved.model, saved.columns, saved.scale or "probability")
    with blaming(source.path):
        table = read_table(source, saved.columns[:5])
        warn(table.warnings)
        if (
            table.facts["format"] == "NumPy"
            and len(table.columns) == len(saved.columns)
            and not table.has(saved.columns[0])
        ):
            # A lone array is named after its file, and has its columns in the order of the study's.
            table.frame.columns = sorted(saved.columns, key=natural_order)
            table = replace(table)
        reader = ColumnReader(table, np.arange(len(table.frame)))
        matrix = read_supplied(reader, supplied)
        known = ~np.isnan(matrix).any(axis=1)
        names = [f"calibrated_{name}" for name in (["risk"] if len(saved.classes) == 2 else saved.classes)]
        check_new(names, table.columns)
        if not known.any():
            raise StudyError("", "no row has all of its predictions", "Check their columns.")
        check_scale(reader, supplied, matrix[known], None)
    probabilities = load(saved).recalibrate(as_scores(supplied, matrix[known])[0]).probabilities()
    calibrated = np.full((len(matrix), len(names)), np.nan)
    calibrated[known] = probabilities[:, -len(names) :]
    return pd.concat([table.frame, pd.DataFrame(calibrated, columns=names)], axis=1), int((~known).sum())
