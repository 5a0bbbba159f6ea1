"""SPSS, Stata and SAS files, with their variable labels, value labels and declared missing values."""

import mmap
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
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
_DATE_FORMAT = re.compile(r"%-?[td]|DATE|TIME|YY|8601|YM|DTM", re.IGNORECASE)


def _blank_declared(frame: pd.DataFrame, ranges: dict[str, list[dict[str, Any]]]) -> dict[str, dict[str, int]]:
    """Empty the cells that SPSS declares missing, and count them by code."""
    counts = {}
    for name, spans in ranges.items():
        declared = np.any([frame[name].between(span["lo"], span["hi"]) for span in spans], axis=0)
        if declared.any():
            counts[tidy(name)] = {tidy(code): int(n) for code, n in frame[name][declared].value_counts().items()}
            frame[name] = frame[name].mask(declared)
    return counts


def _check_whole(path: Path, rows: int, widths: dict[str, int]) -> None:
    """Refuse a SAS transport file that is cut off.

    It does not say how many rows it has, but is made of 80-byte records and padded with spaces.
    """
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        end = content.find(b"HEADER RECORD*******OBS") + 80 + rows * sum(widths.values())
        rest = content[end : end + 2**16].strip(b" \0")
        if len(content) % 80 or (rest and not rest.startswith(b"HEADER RECORD")):
            raise StudyError("", f"the file is cut off after {rows:,} rows", "Copy or export it again.")


def _read_with_dates(read: Callable[..., Any]) -> tuple[pd.DataFrame, Any, dict[str, str]]:
    """A file's cells and metadata, and the reason for each column whose dates cannot be read.

    The library gives up on the whole file at one impossible date, and does not say where it is. So the columns of
    dates are then read one by one, and only a study that uses the faulty one is stopped.
    """
    try:
        frame, about = read()
        return frame, about, {}
    except (OverflowError, ValueError):
        frame, about = read(disable_datetime_conversion=True)
    unreadable = {}
    for name, style in about.original_variable_types.items():
        if _DATE_FORMAT.search(style or ""):
            try:
                dates, _ = read(usecols=[name])
                frame[name] = dates[name]
            except (OverflowError, ValueError):
                unreadable[tidy(name)] = f"it holds an impossible date (row {frame[name].abs().argmax() + 1})"
    return frame, about, unreadable


def read_labelled(source: Source) -> Table:
    """The table in an SPSS, Stata or SAS file.

    Stata's and SAS's special missing values (.a to .z) are read as missing. SAS keeps its value labels in a catalogue,
    which is the source's companion.
    """
    assert source.path is not None
    name, function = _READERS[source.path.suffix.lower()]
    options: dict[str, Any] = {}
    if source.encoding and function != "read_por":
        options["encoding"] = source.encoding
    if function == "read_sav":
        options["user_missing"] = True
    read = partial(getattr(pyreadstat, function), str(source.path), **options)
    try:
        _, about = read(metadataonly=True)
        limits.check_shape(about.number_rows or 0, about.number_columns)
        frame, about, unreadable = _read_with_dates(read)
        value_labels = dict(about.variable_value_labels)
        for catalogue in source.companions:
            formats = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels
            value_labels = {column: formats[key] for column, key in about.variable_to_label.items() if key in formats}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        hint = "It may be cut off: copy it again. If its text is the trouble, name the encoding with `data.encoding`."
        raise StudyError("", f"not a readable {name} file ({error})", hint) from None
    if function == "read_xport":
        _check_whole(source.path, len(frame), about.variable_storage_width)
    declared = _blank_declared(frame, about.missing_ranges)
    labels = {tidy(column): tidy(label) for column, label in about.column_names_to_labels.items() if label}
    return make_table(
        frame,
        frame.columns,
        np.arange(len(frame)) + 1,
        source,
        facts={"format": name, "declared_missing": declared},
        unreadable=unreadable,
        labels=labels,
        value_labels={tidy(column): codes for column, codes in value_labels.items()},
    )
