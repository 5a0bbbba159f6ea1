"""A table as rows of plain text, with its notes and the widths of its columns."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from calibreport.report.markdown import printable
from calibreport.report.numbers import NBSP
from calibreport.report.tables import cells as printed
from calibreport.report.view import View
from calibreport.results import Estimate

_LINE = 125
"""About how many characters of table text fit across the page."""
_NAMES = 22
"""The characters that a column of words keeps, before intervals go below their estimates to make room."""
_PAGE = 50
"""About how many lines of a table fit on a page, with its caption and notes."""
_MARKS = "ᵃᵇᶜᵈᵉᶠᵍʰ"


@dataclass(frozen=True)
class Row:
    cells: list[str]
    heading: bool = False
    """One cell that spans the table, and names the rows below it."""
    indent: bool = False
    leads: bool = False
    """Whether the next row belongs with it."""


@dataclass
class Table:
    header: list[str]
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    text_columns: int = 1
    """How many columns, from the left, hold words and not numbers."""
    _marks: dict[str, str] = field(default_factory=dict)

    def add(self, *cells: str, indent: bool | None = None, leads: bool = False) -> None:
        """Adds a row. By default it is indented if it stands under a heading."""
        if indent is None:
            indent = any(row.heading for row in self.rows)
        self.rows.append(Row([printable(cell) for cell in cells], indent=indent, leads=leads))

    def add_heading(self, text: str) -> None:
        self.rows.append(Row([printable(text)], heading=True, leads=True))

    def mark(self, note: str) -> str:
        """A raised letter that points to `note` below the table. Once the letters are used up, they are doubled."""
        if note not in self._marks:
            rounds, position = divmod(len(self._marks), len(_MARKS))
            self._marks[note] = _MARKS[position] * (1 + rounds)
            self.notes.append(f"{self._marks[note]}{NBSP}{note}")
        return self._marks[note]

    def result(self, view: View, record: Estimate, digits: int = 0) -> str:
        """An estimate and its interval, with a note where either is missing, qualified or pinned by the design."""
        if printed.is_exact(record):
            if view.words("notes.exact") not in self.notes:
                self.notes.insert(0, view.words("notes.exact"))
            return view.words("tables.exact")
        notes = [printed.note_on(view, record), view.words("notes.pinned") if printed.is_pinned(view, record) else ""]
        notes.append(printed.note_on_moving(view, record))
        return printed.estimate(view, record, digits) + NBSP.join(self.mark(note) for note in notes if note)

    def column(self, view: View, records: Sequence[Estimate]) -> list[str]:
        """The cells of one measure's results, to the same digits."""
        digits = view.show.column_digits(records)
        return [self.result(view, record, digits) for record in records]

    def without_blanks(self) -> "Table":
        """The table without its empty rows and columns, and the headings and notes that only these had."""
        rows = [row for row in self.rows if row.heading or any(row.cells[self.text_columns :])]
        followers = [*rows[1:], None]
        rows = [
            row for row, after in zip(rows, followers, strict=False) if not row.heading or (after and not after.heading)
        ]
        body = [row.cells for row in rows if not row.heading]
        if not body:
            return self
        used = [at for at in range(len(self.header)) if any(cells[at] for cells in body)]
        rows = [row if row.heading else replace(row, cells=[row.cells[at] for at in used]) for row in rows]
        header = [self.header[at] for at in used]
        marks = re.findall(f"[{_MARKS}]+", " ".join([*header, *(cell for row in rows for cell in row.cells)]))
        unused = {f"{mark}{NBSP}{note}" for note, mark in self._marks.items() if mark not in marks}
        return replace(self, header=header, rows=rows, notes=[note for note in self.notes if note not in unused])

    def _room(self, stacked: bool) -> list[tuple[int, int]]:
        """The characters that each column must have, and those that it could use."""
        body = [row.cells for row in self.rows if not row.heading]
        room = []
        for index, title in enumerate(self.header):
            cells = [row[index] for row in body]
            word = min(max(_length(word) for text in [title, *cells] for word in text.split(" ")), 30)
            least = word + 3
            longest = max(map(_length, cells), default=0)
            if index < self.text_columns:
                least, longest = max(least, min(longest + 3, _NAMES)), longest + 4
            elif stacked:
                longest = 0
            else:
                least = max(least, longest + 2)
            room.append((least, max(least, longest, _length(title) // 2 + 5)))
        return room

    def is_stacked(self) -> bool:
        """Whether the page is too narrow for intervals beside their estimates, so that all go below them."""
        return sum(least for least, _ in self._room(stacked=False)) > _LINE

    def widths(self) -> list[float]:
        """Each column's share of the page. It gets what it must have, and then what is left goes by need."""
        least, wanted = zip(*self._room(self.is_stacked()), strict=True)
        share = min(max(_LINE - sum(least), 0) / max(sum(wanted) - sum(least), 1), 1)
        spare = max(_LINE - sum(wanted), 0) / len(wanted)
        sizes = [low + share * (high - low) + spare for low, high in zip(least, wanted, strict=True)]
        return [size / sum(sizes) for size in sizes]

    def titles(self) -> list[list[str]]:
        """The lines of each column's title. If any must wrap, all break before their brackets, to match."""
        parts = [_broken(title) for title in self.header]
        crowded = any(
            len(lines) > 1 and 1.1 * _length(title) + 2 > _LINE * width
            for lines, title, width in zip(parts, self.header, self.widths(), strict=True)
        )
        return parts if crowded else [[title] for title in self.header]

    def lines(self) -> list[list[list[str]]]:
        """The lines of each cell of each row."""
        first_stacked = self.text_columns if self.is_stacked() else len(self.header)
        return [
            [[cell] if index < first_stacked else _broken(cell) for index, cell in enumerate(row.cells)]
            for row in self.rows
        ]

    def flush_left(self) -> list[bool]:
        """Whether each column is set left: words are, and estimates with intervals. Plain numbers go right."""
        numbers = (cell for row in self.rows for cell in row.cells[self.text_columns :])
        has_brackets = any(len(cell.split()) > 1 for cell in numbers)
        return [has_brackets or index < self.text_columns for index in range(len(self.header))]

    def fits_on_a_page(self) -> bool:
        widths = [_LINE * width for width in self.widths()]

        def height(cells: list[list[str]]) -> int:
            wrapped = (
                sum(math.ceil(_length(line) / width) for line in cell)
                for cell, width in zip(cells, widths, strict=True)
            )
            return max(1, *wrapped)

        rows = zip(self.rows, self.lines(), strict=True)
        return height(self.titles()) + sum(1 if row.heading else height(cells) for row, cells in rows) <= _PAGE

    def keeps(self) -> list[bool]:
        """Which rows stay on the page of the next.

        A table that fits on a page is never split. In any other, no heading is stranded and no page holds only a row
        or two.
        """
        last, whole = len(self.rows) - 1, self.fits_on_a_page()
        return [i < last and (whole or row.leads or i < 3 or i >= last - 3) for i, row in enumerate(self.rows)]

    def frame(self) -> pd.DataFrame:
        """The table for CSV, with headings and notes as rows of their own."""
        rows = [row.cells for row in self.rows] + [[note] for note in self.notes]
        cells = [[cell.replace(NBSP, " ") for cell in row] + [""] * (len(self.header) - len(row)) for row in rows]
        return pd.DataFrame(cells, columns=[title.replace(NBSP, " ") for title in self.header], dtype=object)


def _broken(text: str) -> list[str]:
    """The text, on two lines if it ends in words that are held together, as an interval is."""
    start, _, end = text.rpartition(" ")
    return [start, end] if start and NBSP in end else [text]


def _length(text: str) -> int:
    """The room that a text takes, in Latin letters."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
