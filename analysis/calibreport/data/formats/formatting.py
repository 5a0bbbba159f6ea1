"""What a sheet's formatting says of its data: hidden rows and columns, and cells that show a percentage.

The library that reads the values reports neither, so the file is read a second time. No library that we use reports
them for OpenDocument or binary (.xlsb) workbooks.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse

from openpyxl.utils import coordinate_to_tuple

_WORKBOOK, _STYLES = "xl/workbook.xml", "xl/styles.xml"


class Formatting(NamedTuple):
    """The places of what is hidden or shown as a percentage. Rows and columns count from 0."""

    hidden_rows: list[int]
    hidden_columns: list[int]
    percent_cells: list[tuple[int, int]]


@cache
def _is_percent(number_format: str) -> bool:
    """A quoted or escaped percent sign is only printed, and scales nothing."""
    return "%" in re.sub(r'"[^"]*"|\\.', "", number_format)


def _named(element: Element, name: str) -> Iterator[Element]:
    """The elements of that name below another, in the namespace of either the strict or the usual format."""
    return element.iterfind(f".//{{*}}{name}")


def _sheet_part(archive: zipfile.ZipFile, name: str) -> str:
    sheet = next(one for one in _named(fromstring(archive.read(_WORKBOOK)), "sheet") if one.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _percent_styles(archive: zipfile.ZipFile) -> set[str]:
    if _STYLES not in archive.namelist():
        return set()
    styles = fromstring(archive.read(_STYLES))
    own = {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
    formats = {"9": "0%", "10": "0.00%", **own}
    used = (formats.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(at) for at, number_format in enumerate(used) if _is_percent(number_format)}


def _is_hidden(element: Element) -> bool:
    return element.get("hidden") in ("1", "true")


def _percent_columns(row: Element, styles: set[str]) -> Iterator[int]:
    column = -1
    for cell in row:
        column = coordinate_to_tuple(place)[1] - 1 if (place := cell.get("r")) else column + 1
        if cell.get("s", "0") in styles and cell.get("t", "n") == "n":
            yield column


def _of_xlsx(archive: zipfile.ZipFile, name: str, width: int) -> Formatting:
    """The sheet's XML is read here, since openpyxl refuses strict workbooks and those with an incomplete style."""
    found, styles, row = Formatting([], [], []), _percent_styles(archive), -1
    with archive.open(_sheet_part(archive, name)) as sheet:
        for _, element in iterparse(sheet):
            tag = element.tag.rpartition("}")[2]
            if tag == "col" and _is_hidden(element):
                first, last = int(element.attrib["min"]), int(element.attrib["max"])
                found.hidden_columns.extend(range(first - 1, min(last, width)))
            elif tag == "row":
                row = int(element.get("r", row + 2)) - 1
                if _is_hidden(element):
                    found.hidden_rows.append(row)
                if styles:
                    found.percent_cells.extend((row, column) for column in _percent_columns(element, styles))
                element.clear()
    return found


def _of_xls(path: Path, name: str) -> Formatting:
    import xlrd

    with xlrd.open_workbook(path, logfile=io.StringIO(), formatting_info=True, on_demand=True) as book:
        sheet = book.sheet_by_name(name)
        formats = [book.format_map.get(style.format_key) for style in book.xf_list]
        percent = [bool(number_format and _is_percent(number_format.format_str or "")) for number_format in formats]
        cells = ((row, column) for row in range(sheet.nrows) for column in range(sheet.ncols))
        return Formatting(
            hidden_rows=[row for row, about in sheet.rowinfo_map.items() if about.hidden],
            hidden_columns=[column for column, about in sheet.colinfo_map.items() if about.hidden],
            percent_cells=[cell for cell in cells if percent[sheet.cell_xf_index(*cell)]],
        )


def formatting_of(path: Path, sheet: str, width: int) -> Formatting:
    """The formatting of a sheet whose values span `width` columns."""
    if not zipfile.is_zipfile(path):
        return _of_xls(path, sheet)
    with zipfile.ZipFile(path) as archive:
        return _of_xlsx(archive, sheet, width) if _WORKBOOK in archive.namelist() else Formatting([], [], [])
