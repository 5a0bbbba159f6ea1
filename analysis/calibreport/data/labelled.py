"""SPSS, Stata and SAS files, with their variable labels, value labels and declared missing values."""

from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from calibreport.core.errors import StudyError
from calibreport.core.text import tidy
from calibreport.data import limits
from calibreport.data.table import Source, Table, make_table

_READERS = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}


def _blank_declared(frame: pd.DataFrame, ranges: dict[str, list[dict[str, Any]]]) -> dict[str, dict[str, int]]:
    """Empty the cells that SPSS declares missing, and count them by code."""
    counts = {}
    for name, spans in ranges.items():
        declared = np.any([frame[name].between(span["lo"], span["hi"]) for span in spans], axis=0)
        if declared.any():
            counts[tidy(name)] = {tidy(code): int(n) for code, n in frame[name][declared].value_counts().items()}
            frame[name] = frame[name].mask(declared)
    return counts


def read_labelled(source: Source) -> Table:
    """Stata's and SAS's special missing values (.a to .z) are read as missing. SAS keeps its value labels in a
    catalogue: one of the same name beside the file, or else `formats.sas7bcat`."""
    assert source.path is not None
    name, function = _READERS[source.path.suffix.lower()]
    read = getattr(pyreadstat, function)
    options: dict[str, Any] = {"encoding": source.encoding} if source.encoding and function != "read_por" else {}
    options |= {"user_missing": True} if function == "read_sav" else {}
    try:
        _, about = read(str(source.path), metadataonly=True, **options)
        limits.check(about.number_rows or 0, limits.ROWS, "rows", where="")
        limits.check(about.number_columns, limits.COLUMNS, "columns", where="")
        frame, about = read(str(source.path), **options)
        value_labels = dict(about.variable_value_labels)
        catalogues = [source.path.with_suffix(".sas7bcat"), source.path.with_name("formats.sas7bcat")]
        if name == "SAS" and (catalogue := next((path for path in catalogues if path.is_file()), None)):
            formats = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels
            value_labels = {column: formats[f] for column, f in about.variable_to_label.items() if f in formats}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        hint = "Save it again, or name its encoding with `data.encoding`."
        raise StudyError("", f"not a readable {name} file ({error})", hint) from None
    declared = _blank_declared(frame, about.missing_ranges)
    labels = {tidy(column): tidy(label) for column, label in about.column_names_to_labels.items() if label}
    described = {"labels": labels, "value_labels": {tidy(column): codes for column, codes in value_labels.items()}}
    facts = {"format": name, "declared_missing": declared}
    return make_table(frame, frame.columns, np.arange(len(frame)) + 1, source, facts=facts, **described)
