"""Where the table lies in a sheet or a text file: its header rows, and the notes below it."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from calibreport.core.arrays import BoolArray, IntArray
from calibreport.core.errors import StudyError, listing
from calibreport.core.text import MISSING_AMONG_NUMBERS, fold, tidy
from calibreport.data import numbers
from calibreport.data.table import Source, Table, make_table

MOST_NOTES = 30
_SAMPLE = 200
_SUMMARY = re.compile(
    r"((grand )?totals?|sum|mean|average|median|sd|std|min|max|count|summe|gesamt"
    r"|mittelwert|moyenne|合计|总计|平均值?):?"
)


class Header(NamedTuple):
    row: int
    """Its index, from 0."""
    matches: int
    """How many of the wanted names it holds."""


def find_header(rows: Sequence[Sequence[object]], wanted: Sequence[str]) -> Header | None:
    """The first of `rows` that holds most of the `wanted` names. Titles, which fill fewer cells, are passed over."""
    filled = [[fold(cell) for cell in row if cell is not None and tidy(cell)] for row in rows]
    widths = sorted(len(cells) for cells in filled if cells)
    if not widths:
        return None
    usual = widths[len(widths) // 2]
    fewest = max(min(usual, 2), 0.6 * usual)
    keys = {fold(name) for name in wanted}
    candidates = [
        Header(row, len(keys.intersection(cells))) for row, cells in enumerate(filled) if len(cells) >= fewest
    ]
    # Several lines that begin with # describe the columns, as cBioPortal's do. One alone may name them.
    comments = sum(1 for _ in itertools.takewhile(lambda cells: cells[:1] and cells[0].startswith("#"), filled))
    candidates = [header for header in candidates if comments < 2 or header.row >= comments] or candidates
    return max(candidates, key=lambda header: header.matches)


def _texts(cells: Sequence[object]) -> list[str]:
    return ["" if pd.isna(cell) else tidy(cell) for cell in cells]


def _padded(cells: Sequence[object], width: int) -> list[str]:
    return [*_texts(cells), *[""] * width][:width]


def _is_value(text: str) -> bool:
    """Whether a column of numbers could hold `text`."""
    bare = numbers.beyond_limit(text)[1]
    return fold(text) in MISSING_AMONG_NUMBERS or any(numbers.parse(bare, mark) is not None for mark in ".,")


def looks_like_note(text: str) -> bool:
    return not _is_value(text) and bool(re.search(r"[\s:\uff1a]|^[*†#(]", text) or _SUMMARY.fullmatch(fold(text)))


def is_wordy(cells: Sequence[str], apart: bool) -> bool:
    """Whether a last line that has not the table's width is a note, and no damaged case."""
    first, *rest = (text for text in _texts(cells) if text)
    if _is_value(first):
        return False
    is_summary = bool(_SUMMARY.fullmatch(fold(first)))
    return apart or (looks_like_note(first) and (sum(map(_is_value, rest)) < 2 or is_summary))


class _Column(NamedTuple):
    """What some rows of the body show of a column."""

    seen: set[str]
    numeric: bool

    @classmethod
    def of(cls, cells: pd.Series) -> "_Column":
        texts = [text for text in _texts(cells.tolist()) if text]
        numeric = bool(texts) and sum(map(_is_value, texts)) > 0.8 * len(texts)
        return cls(set(map(fold, texts)), numeric)

    def foreign(self, text: str) -> bool:
        """Whether `text` is neither a number nor a value that the column was seen to hold."""
        return not _is_value(text) and fold(text) not in self.seen


class _Body:
    """Reads the columns of the first rows only when they are asked for, since there may be thousands."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame.head(_SAMPLE)
        self._columns: dict[int, _Column] = {}

    def __getitem__(self, position: int) -> _Column:
        if position not in self._columns:
            self._columns[position] = _Column.of(self._frame.iloc[:, position])
        return self._columns[position]


def _check_named(header: list[str], body: _Body, wanted: Sequence[str]) -> None:
    """Refuse a first row that holds a case. Numbers that rise, such as wavelengths, can be names."""
    named = [(at, text) for at, text in enumerate(header[:50]) if text]
    wanted_keys = {fold(name) for name in wanted}
    wanted_words = {fold(name) for name in wanted if not _is_value(name)}
    header_words = {fold(text) for _, text in named if not _is_value(text)}
    if wanted_words & header_words:
        also_below = {fold(text) for at, text in named if fold(text) in body[at].seen}
        if not wanted_keys & also_below:
            return
    counted = [number for _, text in named if (number := numbers.parse(text, ".")) is not None]
    rising = len(counted) > 2 and bool((np.diff(counted) > 0).all())
    if not rising and sum(not body[at].foreign(text) for at, text in named) > 0.6 * len(named):
        found = f"there seems to be no header: the first row holds {listing((text for _, text in named), 5)}"
        raise StudyError("", found, "Add a first row that names the columns.")


def _continues_header(header: list[str], row: list[str], body: _Body, wanted: Sequence[str]) -> bool:
    """Whether `row` holds names or units, and no value. A heading that is merged downwards fills both rows."""
    differing = {at: text for at, text in enumerate(row) if text and text != header[at]}
    if not differing:
        return row == header
    if not all(body[at].foreign(text) for at, text in differing.items()):
        return False
    over_numbers = sum(body[at].numeric for at in differing)
    over_outcome = bool(wanted) and any(fold(header[at]) == fold(wanted[0]) for at in differing)
    return over_numbers > 1 or (over_numbers == 1 and not over_outcome)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """The names that two header rows give. A heading that spans columns is joined to each name below it."""
    spread = list(upper)
    for at in range(1, len(spread)):
        if not spread[at] and lower[at] and lower[at - 1]:
            spread[at] = spread[at - 1]
    counts = Counter(spread)
    return [
        top if top and counts[top] == 1 else " ".join(dict.fromkeys(filter(None, (top, below))))
        for top, below in zip(spread, lower, strict=True)
    ]


def _needs_row_above(header: list[str], above: list[str], body: _Body) -> bool:
    """Whether the header repeats a name, or lacks one that the row above gives."""
    names = list(filter(None, header))
    lacking = any(top and not name and body[at].seen for at, (top, name) in enumerate(zip(above, header, strict=True)))
    return sum(map(bool, above)) > 1 and (lacking or len(set(names)) < len(names))


def _summarises(text: str, column: pd.Series) -> bool:
    """Whether a cell holds a usual summary of the numbers above it, to the digits that it shows."""
    for mark in ".,":
        values = pd.Series([numbers.parse(cell, mark) for cell in _texts(column.tolist())], dtype=float).dropna()
        if (number := numbers.parse(text, mark)) is not None and len(values):
            summaries = [*values.agg(["sum", "mean", "median", "std", "min", "max", "count"]), values.std(ddof=0)]
            if np.isclose(summaries, number, rtol=1e-9, atol=0.51 * 10.0 ** -len(text.partition(mark)[2])).any():
                return True
    return False


def _is_case(cells: list[str], body: _Body, above: pd.DataFrame) -> bool:
    """Whether a row that begins with a word such as SD or Max is a person with those initials or that name."""
    (first, _), *rest = ((at, text) for at, text in enumerate(cells) if text)
    if body[first].numeric or not body[first].seen:
        return False
    if any(not body[at].numeric and not _is_value(text) for at, text in rest):
        return True
    measured = [(at, text) for at, text in rest if body[at].numeric][:10]
    if any(body[at].seen and not body[at].numeric and not text for at, text in enumerate(cells[:50])):
        return False
    return 2 * sum(_summarises(text, above.iloc[:, at]) for at, text in measured) < len(measured)


def _is_note(cells: list[str], body: _Body, apart: bool, above: pd.DataFrame) -> bool:
    """Whether a row is a note or a summary of the rows `above`. `apart` says that an empty row lies between."""
    filled = [(at, text) for at, text in enumerate(cells) if text]
    at, first = filled[0]
    if not body[at].foreign(first):
        return False
    if _SUMMARY.fullmatch(fold(first)):
        return apart or not _is_case(cells, body, above)
    if len(filled) == 1:
        return len(cells) > 1 and (apart or body[at].numeric or looks_like_note(first))
    all_words = all(body[at].foreign(text) for at, text in filled)
    return (all_words and any(body[at].numeric for at, _ in filled)) or (apart and len(filled) == 2 < len(cells))


def without_notes(frame: pd.DataFrame, places: IntArray) -> tuple[int, int]:
    """Where the table ends, and how many rows of notes follow."""
    if (last := frame.last_valid_index()) is None:
        return len(frame), 0
    texts = {at: _texts(frame.iloc[at].tolist()) for at in range(max(last - 200, 0), last + 1)}
    tail = {at: cells for at, cells in texts.items() if any(cells)}
    rows = list(tail)[-MOST_NOTES:]
    sample = frame.iloc[: max(rows[0], len(frame) // 2) if rows else 0]
    body = _Body(sample)
    end = len(frame)
    count = 0
    gaps = [at for before, at in itertools.pairwise(rows) if places[at] - places[before] > 1]
    summaries = [at for at in rows if _SUMMARY.fullmatch(fold(next(filter(None, tail[at]))))]
    for at in reversed(rows):
        above = frame.iloc[:at].drop(index=[row for row in summaries if row < at]) if at in summaries else sample
        if at < len(sample) or not _is_note(tail[at], body, any(gap <= at for gap in gaps), above):
            break
        end = at
        count += 1
    return end, count


def lay_out(
    frame: pd.DataFrame,
    head: Sequence[Sequence[object]],
    places: IntArray,
    source: Source,
    wanted: Sequence[str],
    percent: BoolArray | None = None,
    **more: Any,
) -> Table:
    """The table in a sheet or text file, with its header rows joined and without the notes below it.

    `head` holds the rows down to the header, and `frame` those below it. `percent` marks cells of `frame`.
    """
    facts = more["facts"]
    facts["title_rows"] = sum(any(_texts(row)) for row in head[:-1])
    header = _padded(head[-1], frame.shape[1])
    above = _padded(head[-2] if len(head) > 1 else [], frame.shape[1])
    body = _Body(frame.iloc[2:])  # The first two rows may belong to the header.
    _check_named(header, body, wanted)
    lower = header  # The lowest header row, as it was written.
    if _needs_row_above(header, above, body):
        header = [name or top for top, name in zip(above, header, strict=True)]
        counts = Counter(header)
        header = [name if counts[name] == 1 else both for name, both in zip(header, _joined(above, lower), strict=True)]
        facts |= {"title_rows": facts["title_rows"] - 1, "header_rows": 2}
    start = 0
    while start < min(2, len(frame) - 3):
        row = _texts(frame.iloc[start].tolist())
        if not _continues_header(header if start == 0 else lower, row, body, wanted):
            break
        header = _joined(header, row)
        lower = row
        start += 1
        facts["header_rows"] = facts.get("header_rows", 1) + 1
    end, notes = without_notes(frame, places)
    if notes and source.keeps_rows:
        more["notes_from"] = int(places[end])
        end = len(frame)
    elif notes:
        facts["note_rows"] = facts.get("note_rows", 0) + notes
    uses = Counter(lower)
    more["aliases"] = {text: name for text, name in zip(lower, header, strict=True) if text and uses[text] == 1}
    if percent is not None:
        marked = percent[start:end]
        more["percent_cells"] = {header[at]: marked[:, at] for at in np.flatnonzero(marked.any(axis=0))}
    cells = frame.iloc[start:end].reset_index(drop=True).infer_objects()
    return make_table(cells, header, places[start:end], source, spaced=True, **more)
