"""Opens a file, or takes a DataFrame, as a `Table`. Each format's library is imported only if it is needed."""

import dataclasses
import gzip
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from calibreport.core.errors import StudyError, blaming
from calibreport.data import limits
from calibreport.data.formats.archives import read_arrays
from calibreport.data.formats.delimited import read_delimited
from calibreport.data.formats.layout import without_notes
from calibreport.data.table import Source, Table, make_table

_LABELLED = (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
_ZIP, _OLD_EXCEL, _GZIP, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"PAR1"


def _gunzip(path: Path) -> bytes:
    """A gzipped file's content. It is measured first, a piece at a time, so that it never fills the memory."""
    try:
        with gzip.open(path) as file:
            size = lines = 0
            while piece := file.read(2**24):
                size += len(piece)
                limits.check(size, limits.FILE_BYTES, "bytes when unpacked")
                lines += piece.count(b"\n")
                limits.check(lines - 1, limits.ROWS, "rows")
                if b"\n" not in piece and b"\r" not in piece:
                    limits.check(len(piece), 2**23, "bytes in one line")
            file.seek(0)
            return file.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise StudyError(
            "", f"the compressed file is damaged or cut off ({error})", "Copy or compress it again."
        ) from None


def _read_parquet(source: Source) -> Table:
    import pyarrow
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(source.path) as file:
            limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
            nested = [field.name for field in file.schema_arrow if pyarrow.types.is_nested(field.type)]
            frame = file.read().to_pandas()
    except (pyarrow.ArrowException, OSError) as error:
        raise StudyError("", f"not a readable Parquet file ({error})", "It may be cut off. Save it again.") from None
    frame = frame.astype(dict.fromkeys(nested, str))
    if frame.index.name is not None and frame.index.name not in frame:
        frame = frame.reset_index()
    return make_table(frame, frame.columns, np.arange(len(frame)) + 1, source, facts={"format": "Parquet"})


def read_table(source: Source, wanted: Sequence[str]) -> Table:
    """The table in a file. `wanted` names columns that the study needs, to help find the sheet and the header."""
    path = source.path
    assert path is not None
    with blaming(path):
        limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes")
        with path.open("rb") as file:
            start = file.read(4)
        if path.suffix.lower() in _LABELLED:
            from calibreport.data.formats.labelled import read_labelled

            return read_labelled(source)
        if path.suffix.lower() in (".npz", ".npy"):
            return read_arrays(source, wanted)
        if start in (_ZIP, _OLD_EXCEL):
            from calibreport.data.formats.workbooks import read_workbook

            return read_workbook(source, wanted)
        if start == _PARQUET:
            return _read_parquet(source)
        return read_delimited(_gunzip(path) if start.startswith(_GZIP) else path.read_bytes(), source, wanted)


def frame_table(frame: pd.DataFrame, source: Source) -> Table:
    source = dataclasses.replace(source, path=None)
    table = make_table(frame, frame.columns, np.arange(len(frame)), source, facts={"format": "DataFrame"})
    if source.keeps_rows:
        end, notes = without_notes(table.frame, table.places)
        table.notes_from = end if notes else None
    return table
