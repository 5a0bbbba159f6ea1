"""Excel workbooks."""

import zipfile
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from calibreport.core.errors import StudyError, listing, suggest
from calibreport.core.text import fold
from calibreport.data import limits
from calibreport.data.table import Source, Table, find_header, make_table

_HEAD_ROWS = 200


def _rows(workbook: CalamineWorkbook, name: str, most: int | None = None) -> list[list[Any]]:
    sheet = workbook.get_sheet_by_name(name)
    limits.check(sheet.total_height * sheet.total_width, limits.CELLS, "cells in a sheet", where="")
    return sheet.to_python(skip_empty_area=False, nrows=most)


def _choose_sheet(workbook: CalamineWorkbook, source: Source, wanted: Sequence[str]) -> str:
    names = workbook.sheet_names
    if source.sheet is not None:
        by_name = [name for name in names if fold(name) == fold(source.sheet)]
        by_place = names[source.sheet - 1 : source.sheet] if isinstance(source.sheet, int) and source.sheet > 0 else []
        if not by_name + by_place:
            raise StudyError("data.sheet", f"there is no sheet {source.sheet!r}", suggest(source.sheet, names))
        return (by_name + by_place)[0]
    if len(names) == 1:
        return names[0]
    found = {name: header[1] for name in names if (header := find_header(_rows(workbook, name, _HEAD_ROWS), wanted))}
    best = [name for name, matches in found.items() if matches == max(found.values())]
    if len(best) > 1 and max(found.values()):
        found_in = f"the sheets {listing(best)} could each be the data"
        raise StudyError("", found_in, "Name one with `data.sheet` (for `init`, with --sheet).")
    return best[0] if best else names[0]


def read_workbook(source: Source, wanted: Sequence[str]) -> Table:
    assert source.path is not None
    if zipfile.is_zipfile(source.path):
        limits.check_zip(source.path)
    try:
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _choose_sheet(workbook, source, wanted)
            rows = _rows(workbook, sheet)
    except CalamineError as error:
        raise StudyError("", f"not a readable workbook ({error})", "Remove any password, or save it again.") from None
    header = (source.header - 1, 0) if source.header else find_header(rows[:_HEAD_ROWS], wanted)
    if header is None or header[0] >= len(rows) - 1:
        raise StudyError("", f"the sheet {sheet!r} holds no rows of data", "Name another with `data.sheet`.")
    index = header[0]
    titles = sum(any(cell != "" for cell in row) for row in rows[:index])
    cells = pd.DataFrame(rows[index + 1 :], dtype=object)
    frame = cells.mask(cells == "").infer_objects()
    facts = {"format": "Excel", "sheet": sheet, "title_rows": titles}
    return make_table(frame, rows[index], np.arange(len(frame)) + index + 2, source, facts=facts)
