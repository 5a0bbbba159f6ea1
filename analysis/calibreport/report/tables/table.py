"""A table as rows of plain text, with its notes and the widths of its columns."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from calibreport.report.markdown import printable
from calibreport.report.numbers import NBSP
from calibreport.report.view import View
from calibreport.results import Estimate

_LINE = 125
"""About how many characters of table text fit across the page."""
_ENDING = r" (?=(?:\(n\s=\s[\d,]+\)|\([\d.]+%\sCI\)|before|after)$)"
"""Where a column's title is best broken."""
_MARKS = "ᵃᵇᶜᵈᵉᶠᵍʰ"
_EXACT = "An exact difference is zero by construction."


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

    def __post_init__(self) -> None:
        self.header = [title.strip().replace("% CI)", f"%{NBSP}CI)") for title in self.header]

    def titles(self) -> list[list[str]]:
        """The lines of each column's title. If any must wrap, all break at the same place, to match."""
        parts = [re.split(_ENDING, title) for title in self.header]
        crowded = any(
            len(lines) > 1 and 1.1 * _length(title) + 2 > _LINE * width
            for lines, title, width in zip(parts, self.header, self.widths(), strict=True)
        )
        return parts if crowded else [[title] for title in self.header]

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
        """An estimate and its interval, with a note where either is missing or rests on fewer replicates."""
        if record.interval == "exact":
            if _EXACT not in self.notes:
                self.notes.insert(0, _EXACT)
            return "0 (exact)"
        note = _note_on(record, view.index.corrected)
        return view.show.cell(record, digits) + (self.mark(note) if note else "")

    def column(self, view: View, records: Sequence[Estimate]) -> list[str]:
        """The cells of one measure's results, to the same digits."""
        digits = view.show.column_digits(records)
        return [self.result(view, record, digits) for record in records]

    def widths(self) -> list[float]:
        """Each column's share of the page. It gets its longest word, and then what is left goes by need."""
        body = [row.cells for row in self.rows if not row.heading]
        least, wanted = [], []
        for index, title in enumerate(self.header):
            cells = [row[index] for row in body]
            least.append(min(max(_length(word) for text in [title, *cells] for word in text.split(" ")), 30) + 3)
            wanted.append(max(least[-1], _length(title) // 2 + 5, *(_length(cell) + 4 for cell in cells)))
        share = min(max(_LINE - sum(least), 0) / max(sum(wanted) - sum(least), 1), 1)
        spare = max(_LINE - sum(wanted), 0) / len(wanted)
        sizes = [low + share * (high - low) + spare for low, high in zip(least, wanted, strict=True)]
        return [size / sum(sizes) for size in sizes]

    def flush_left(self) -> list[bool]:
        """Whether each column is set left: words are, and estimates with intervals. Plain numbers go right."""
        intervals = any(f"{NBSP}to{NBSP}" in cell or "%)" in cell for row in self.rows for cell in row.cells)
        return [intervals or index < self.text_columns for index in range(len(self.header))]

    def keeps(self) -> list[bool]:
        """Which rows stay on the page of the next: no heading is stranded, and no page holds only a row or two."""
        last = len(self.rows) - 1
        return [i < last and (row.leads or last < 12 or i < 3 or i >= last - 3) for i, row in enumerate(self.rows)]

    def frame(self) -> pd.DataFrame:
        """The table for CSV, with headings and notes as rows of their own."""
        rows = [row.cells for row in self.rows] + [[note] for note in self.notes]
        cells = [[cell.replace(NBSP, " ") for cell in row] + [""] * (len(self.header) - len(row)) for row in rows]
        return pd.DataFrame(cells, columns=self.header, dtype=object)


def _note_on(record: Estimate, corrected: bool) -> str:
    """What a table says below itself of one result. Under optimism correction a missing interval needs no note."""
    if record.undefined_replicates and record.interval:
        return "The interval rests on the bootstrap samples in which the measure existed."
    estimated = record.estimate is not None
    reasons = (
        "" if corrected and estimated else " ".join(str(note) for note in record.notes if note.code != "no_p_value")
    )
    if reasons:
        return str(record.notes[0]) if record.undefined_replicates and estimated else reasons
    if record.interval == "unpaired":
        return "The interval treats the two estimates as unpaired, which is conservative."
    return ""


def _length(text: str) -> int:
    """The room that a text takes, in Latin letters."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
