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


def find_header(rows: Sequence[Sequence[object]], wanted: Sequence[str]) -> tuple[int, int] | None:
    """The header's index among the first `rows`, and how many `wanted` names it holds. Titles fill fewer cells."""
    filled = [[fold(cell) for cell in row if cell is not None and tidy(cell)] for row in rows]
    widths = sorted(len(cells) for cells in filled if cells)
    if not widths:
        return None
    usual = widths[len(widths) // 2]
    full = [index for index, cells in enumerate(filled) if len(cells) >= max(min(usual, 2), 0.6 * usual)]
    keys = {fold(name) for name in wanted}
    best = max(full, key=lambda index: (len(keys.intersection(filled[index])), -index))
    return best, len(keys.intersection(filled[best]))


def _texts(cells: Sequence[object]) -> list[str]:
    return ["" if pd.isna(cell) else tidy(cell) for cell in cells]


def _is_value(text: str) -> bool:
    """Whether a column of numbers could hold it."""
    bare = numbers.beyond_limit(text)[1]
    return fold(text) in MISSING_AMONG_NUMBERS or any(numbers.parse(bare, mark) is not None for mark in ".,")


def looks_like_note(text: str) -> bool:
    return not _is_value(text) and bool(re.search(r"[\s:\uff1a]|^[*†#(]", text) or _SUMMARY.fullmatch(fold(text)))


def is_wordy(cells: Sequence[str], apart: bool) -> bool:
    """Whether a last line that has not the table's width is a note, and no damaged case."""
    first, *rest = (text for text in _texts(cells) if text)
    if _is_value(first):
        return False
    return apart or (
        looks_like_note(first) and (sum(map(_is_value, rest)) < 2 or bool(_SUMMARY.fullmatch(fold(first))))
    )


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
        return not _is_value(text) and fold(text) not in self.seen


class _Body:
    """Reads the columns of the first rows only when they are asked for, since there may be thousands."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame, self._columns = frame.head(_SAMPLE), dict[int, _Column]()

    def __getitem__(self, position: int) -> _Column:
        if position not in self._columns:
            self._columns[position] = _Column.of(self._frame.iloc[:, position])
        return self._columns[position]


def _check_named(header: list[str], body: _Body, wanted: Sequence[str]) -> None:
    """Refuse a first row that holds a case. Numbers that rise, such as wavelengths, can be names."""
    named = [(at, text) for at, text in enumerate(header[:50]) if text]
    if {fold(name) for name in wanted if not _is_value(name)} & {
        fold(text) for _, text in named if not _is_value(text)
    }:
        values = [text for at, text in named if fold(text) in body[at].seen]
        if not {fold(name) for name in wanted} & set(map(fold, values)):
            return
    counted = [number for _, text in named if (number := numbers.parse(text, ".")) is not None]
    rising = len(counted) > 2 and bool((np.diff(counted) > 0).all())
    if not rising and sum(not body[at].foreign(text) for at, text in named) > 0.6 * len(named):
        found = f"there seems to be no header: the first row holds {listing((text for _, text in named), 5)}"
        raise StudyError("", found, "Add a first row that names the columns.")


def _continues_header(header: list[str], row: list[str], body: _Body, wanted: Sequence[str]) -> bool:
    """Whether `row` holds names or units, and no value. A heading that is merged downwards fills both rows."""
    own = [(at, text) for at, text in enumerate(row) if text and text != header[at]]
    if not own:
        return row == header
    if not all(body[at].foreign(text) for at, text in own):
        return False
    over_numbers = sum(body[at].numeric for at, _ in own)
    outcome = [at for at, name in enumerate(header) if wanted and fold(name) == fold(wanted[0])]
    return over_numbers > 1 or (over_numbers == 1 and not {at for at, _ in own} & set(outcome))


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A heading that spans columns is joined to each name below it. One that stands alone is the name."""
    spread: list[str] = []
    for top, below in zip(upper, lower, strict=True):
        spread.append(top or (spread[-1] if below and spread and lower[len(spread) - 1] else ""))
    counts = Counter(spread)
    return [
        top if top and counts[top] == 1 else " ".join(dict.fromkeys(filter(None, (top, below))))
        for top, below in zip(spread, lower, strict=True)
    ]


def _needs_row_above(header: list[str], above: list[str], body: _Body) -> bool:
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
    """`apart` says that an empty row lies between it and the table, whose rows are those `above`."""
    filled = [(at, text) for at, text in enumerate(cells) if text]
    at, first = filled[0]
    if not body[at].foreign(first):
        return False
    if _SUMMARY.fullmatch(fold(first)):
        return apart or not _is_case(cells, body, above)
    if len(filled) == 1:
        return len(cells) > 1 and (apart or body[at].numeric or looks_like_note(first))
    words = all(body[at].foreign(text) for at, text in filled)
    return (words and any(body[at].numeric for at, _ in filled)) or (apart and len(filled) == 2 < len(cells))


def without_notes(frame: pd.DataFrame, places: IntArray) -> tuple[int, int]:
    """Where the table ends, and how many rows of notes follow."""
    if (last := frame.last_valid_index()) is None:
        return len(frame), 0
    tail = {at: cells for at in range(max(last - 200, 0), last + 1) if any(cells := _texts(frame.iloc[at].tolist()))}
    rows = list(tail)[-MOST_NOTES:]
    sample = frame.iloc[: max(rows[0], len(frame) // 2) if rows else 0]
    body, end, count = _Body(sample), len(frame), 0
    gaps = [at for before, at in itertools.pairwise(rows) if places[at] - places[before] > 1]
    summaries = [at for at in rows if _SUMMARY.fullmatch(fold(next(filter(None, tail[at]))))]
    for at in reversed(rows):
        above = frame.iloc[:at].drop(index=[row for row in summaries if row < at]) if at in summaries else sample
        if at < len(sample) or not _is_note(tail[at], body, any(gap <= at for gap in gaps), above):
            break
        end, count = at, count + 1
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
    """`head` holds the rows down to the header, and `frame` those below it. `percent` marks cells of `frame`."""
    width, facts = frame.shape[1], more["facts"]
    above, header = ([*_texts(row), *[""] * width][:width] for row in [[], *head][-2:])
    facts["title_rows"] = sum(any(_texts(row)) for row in head[:-1])
    body, lower, start = _Body(frame.iloc[2:]), header, 0
    _check_named(header, body, wanted)
    if _needs_row_above(header, above, body):
        header = [name or top for top, name in zip(above, header, strict=True)]
        counts = Counter(header)
        header = [name if counts[name] == 1 else both for name, both in zip(header, _joined(above, lower), strict=True)]
        facts |= {"title_rows": facts["title_rows"] - 1, "header_rows": 2}
    while start < min(2, len(frame) - 3) and _continues_header(
        header if start == 0 else lower, row := _texts(frame.iloc[start].tolist()), body, wanted
    ):
        header, lower, start = _joined(header, row), row, start + 1
        facts["header_rows"] = facts.get("header_rows", 1) + 1
    end, notes = without_notes(frame, places)
    if notes and source.keeps_rows:
        more["notes_from"], end = int(places[end]), len(frame)
    elif notes:
        facts["note_rows"] = facts.get("note_rows", 0) + notes
    once = Counter(lower)
    more["aliases"] = {text: name for text, name in zip(lower, header, strict=True) if once[text] == 1 and text}
    if percent is not None:
        marked = percent[start:end]
        more["percent_cells"] = {header[at]: marked[:, at] for at in np.flatnonzero(marked.any(axis=0))}
    cells = frame.iloc[start:end].reset_index(drop=True).infer_objects()
    return make_table(cells, header, places[start:end], source, spaced=True, **more)
