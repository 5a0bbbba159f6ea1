"""A table as rows of plain text, and its passage to HTML, Typst, Word and CSV.

Each format gets its own markup, from `templates/tables`. That keeps cells literal, and gives journal rules, repeated
headers and column widths, which Pandoc's tables do not carry to all three.
"""

import html
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import jinja2
import pandas as pd

from calibreport.report.markdown import printable
from calibreport.report.numbers import NBSP
from calibreport.report.view import View
from calibreport.results import Estimate

_LINE = 125
"""About how many characters of table text fit across the page."""
_ENDING = r" (?=(?:\(n\s=\s[\d,]+\)|\([\d.]+%\sCI\)|before|after)$)"
"""Where a column's title is best broken."""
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
        under_heading = any(row.heading for row in self.rows)
        self.rows.append(
            Row([printable(cell) for cell in cells], indent=under_heading if indent is None else indent, leads=leads)
        )

    def add_heading(self, text: str) -> None:
        self.rows.append(Row([printable(text)], heading=True, leads=True))

    def mark(self, note: str) -> str:
        """A raised letter that points to `note` below the table."""
        if note not in self._marks:
            letters = "ᵃᵇᶜᵈᵉᶠᵍʰ"
            self._marks[note] = letters[len(self._marks) % len(letters)] * (1 + len(self._marks) // len(letters))
            self.notes.append(f"{self._marks[note]}{NBSP}{note}")
        return self._marks[note]

    def result(self, view: View, record: Estimate, digits: int = 0) -> str:
        """An estimate and its interval, with a note where either is missing or rests on fewer replicates."""
        if record.interval == "exact":
            self.notes[:0] = [] if _EXACT in self.notes else [_EXACT]
            return "0 (exact)"
        note = " ".join(str(one) for one in record.notes if one.code != "no_p_value")
        note = "" if view.index.corrected and record.estimate is not None else note
        if record.undefined_replicates and record.interval:
            note = "The interval rests on the bootstrap samples in which the measure existed."
        elif record.undefined_replicates and note and record.estimate is not None:
            note = str(record.notes[0])
        elif record.interval == "unpaired" and not note:
            note = "The interval treats the two estimates as unpaired, which is conservative."
        return view.show.cell(record, digits) + (self.mark(note) if note else "")

    def column(self, view: View, records: Sequence[Estimate]) -> list[str]:
        """Results of one measure, to the same digits."""
        digits = view.show.column_digits(records)
        return [self.result(view, record, digits) for record in records]

    def widths(self) -> list[float]:
        """Shares of the page: each column gets its longest word, then what is left goes by need."""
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
        """Words, and tables with intervals, whose estimates then line up. Tables of plain numbers go to the right."""
        intervals = any(f"{NBSP}to{NBSP}" in cell or "%)" in cell for row in self.rows for cell in row.cells)
        return [intervals or index < self.text_columns for index in range(len(self.header))]

    def keeps(self) -> list[bool]:
        """Which rows stay on the page of the next: no heading is stranded, and no page holds only a row or two."""
        last = len(self.rows) - 1
        return [i < last and (row.leads or last < 12 or i < 3 or i >= last - 3) for i, row in enumerate(self.rows)]

    def frame(self) -> pd.DataFrame:
        """For CSV, with headings and notes as rows of their own."""
        rows = [row.cells for row in self.rows] + [[note] for note in self.notes]
        cells = [[cell.replace(NBSP, " ") for cell in row] + [""] * (len(self.header) - len(row)) for row in rows]
        return pd.DataFrame(cells, columns=self.header, dtype=object)


def _length(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _xml(text: str) -> str:
    """Braces and backticks become entities too, so that no cell can open a shortcode or close its block."""
    return html.escape(printable(text)).translate({ord(sign): f"&#{ord(sign)};" for sign in "{}`"})


def _typst(text: str) -> str:
    text = re.sub(r"(\(\w+/)(?=\w+\))", "\\1\u2060", text)  # A unit such as (mg/dL) stays on one line.
    return '"' + printable(text).translate({ord(sign): f"\\u{{{ord(sign):x}}}" for sign in '\\"{}`<>'}) + '"'


@cache
def page_templates(folders: tuple[Path, ...]) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folders), undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"xml": _xml, "typst": _typst}
    return environment


def markup(table: Table, folders: list[Path]) -> dict[str, str]:
    """The table in each of Pandoc's raw formats."""
    environment = page_templates(tuple(folders))
    layout = {"table": table, "titles": table.titles(), "widths": table.widths()}
    layout |= {"left": table.flush_left(), "keeps": table.keeps()}
    return {name: environment.get_template(f"tables/{name}.j2").render(layout) for name in ("html", "typst", "openxml")}
