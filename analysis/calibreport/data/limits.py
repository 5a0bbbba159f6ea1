"""Sizes past which input is refused at once. They lie well above real use."""

import zipfile
from pathlib import Path

from calibreport.core.errors import StudyError

FILE_BYTES = 4 * 2**30
"""The size of a file, also after decompression."""
ROWS = 20_000_000
COLUMNS = 20_000
CELLS = 500_000_000
LEVELS = 1_000
"""The categories of one predictor."""
CLASSES = 10_000
GROUPS = 100
"""Levels of a subgroup column, or centres."""


def check(count: int, limit: int, what: str, where: str = "", hint: str = "Analyse a part of the data.") -> None:
    if count > limit:
        raise StudyError(where, f"more than the limit of {limit:,} {what}", hint)


def check_shape(rows: int, columns: int) -> None:
    check(rows, ROWS, "rows")
    check(columns, COLUMNS, "columns")
    check(rows * columns, CELLS, "cells")


def check_zip(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check(sum(entry.file_size for entry in archive.infolist()), FILE_BYTES, "bytes when unpacked")
