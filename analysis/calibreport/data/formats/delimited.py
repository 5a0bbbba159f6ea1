"""CSV and other delimited text."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from calibreport.core.encoding import detect_encoding, guess_warning
from calibreport.core.errors import StudyError
from calibreport.data import limits
from calibreport.data.formats.layout import MOST_NOTES, find_header, is_wordy, lay_out
from calibreport.data.table import Source, Table

DELIMITERS = ("\t", ";", "|", ",", " ")
"""The usual delimiters, in order of preference: a comma may be a decimal mark, and a space a part of a name."""
_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_HEAD_LINES, _TRIED_LINES, _CHUNK_CELLS = 200, 10, 2**20


def _reader(lines: Iterator[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _layout(head: list[str], source: Source, wanted: Sequence[str]) -> tuple[str, int]:
    """The delimiter and the header's line. The best pair finds most `wanted` names; rows of equal width break ties."""
    delimiters = (_NAMES.get(source.delimiter, source.delimiter),) if source.delimiter else DELIMITERS
    if len(delimiters[0]) != 1 or delimiters[0] in '"\r\n':
        raise StudyError("data.delimiter", f"found {source.delimiter!r}", "Give one character, `tab` or `space`.")
    skip = (source.header or 1) - 1
    options = []
    for delimiter in delimiters:
        rows = list(_reader(iter(head), delimiter))[skip:]
        if header := find_header(rows[:1] if source.header else rows, wanted):
            widths = Counter(len(row) for row in rows[header.row :] if row)
            width, count = widths.most_common(1)[0]
            even = count >= 0.9 * widths.total()
            splits = len(rows[header.row]) > 1 and width > 1
            # Where one cell of each row holds another delimiter, the first of those rows could pass for the header.
            whole = splits and {len(row) for row in rows[header.row : header.row + _TRIED_LINES] if row} == {width}
            earliest = -header.row if whole else -len(head)
            options.append(((header.matches, splits and even, splits, earliest), delimiter, skip + header.row))
    if not options:
        raise StudyError("", "there are no rows of data", "The file needs a header and a line for each case.")
    (_, _, splits, _), delimiter, index = max(options, key=lambda option: option[0])
    if splits or source.delimiter or "," in head[index]:
        return delimiter, index
    return "\t", index  # In a file of one column, a comma can only be a decimal mark.


def _uneven(line: int, cells: int, width: int, last: bool = False) -> StudyError:
    found = f"{cells} {'cells' if cells > 1 else 'cell'} where the header has {width}"
    if last:
        return StudyError(f"line {line}", f"{found}, so the file seems to be cut off", "Copy or export it again.")
    hint = "Mend the line, quote cells that hold the delimiter, or set `data.delimiter` or `data.header`."
    return StudyError(f"line {line}", found, hint)


def _body(
    reader: Any, width: int, facts: dict[str, Any], ended: bool, uneven: list[int] | None
) -> Iterator[tuple[int, list[str]]]:
    """Lines of `width` cells, with their numbers. Below the last of them, words of any width are notes.

    `ended` says that the last line is whole, which in a file that was cut off it seldom is.
    A case of another width is an error, unless there is a list `uneven`: then it is kept, and listed there.
    """
    notes: list[tuple[int, list[str]]] = []
    last_empty = -1
    apart = False  # Whether an empty line comes just before the notes.
    for row in reader:
        fits = len(row) >= width and not any(map(str.strip, row[width:]))
        if not any(map(str.strip, row)):
            last_empty = reader.line_num
            if uneven is not None and width == 1:
                yield from _kept(notes, width, uneven)
                yield last_empty, [""]
            else:
                facts["empty_rows"] += 1
        elif fits and (uneven is not None or not notes):
            yield from _kept(notes, width, uneven)
            yield reader.line_num, row[:width]
        elif len(notes) < MOST_NOTES:
            if not notes:
                apart = last_empty == reader.line_num - 1
            notes.append((reader.line_num, row))
        else:
            line, first = notes[0]
            raise _uneven(line, len(first), width)
    if not all(is_wordy(row, apart or (ended and len(row) == 1)) for _, row in notes):
        line, row = notes[0]
        cut_off = len(notes) == 1 and len(row) < width
        if uneven is None or (cut_off and not ended):
            raise _uneven(line, len(row), width, last=cut_off)
        yield from _kept(notes, width, uneven)
    facts["note_rows"] = len(notes)


def _kept(lines: list[tuple[int, list[str]]], width: int, uneven: list[int] | None) -> Iterator[tuple[int, list[str]]]:
    """Empties `lines`, giving each `width` cells. Surplus cells share the last one, so that nothing is lost."""
    while lines and uneven is not None:
        line, row = lines.pop(0)
        uneven.append(line)
        padded = [*row, *[""] * (width - len(row))]
        yield line, [*padded[: width - 1], " | ".join(padded[width - 1 :])]


def _parse(text: io.TextIOWrapper, source: Source, wanted: Sequence[str], facts: dict[str, Any], ended: bool) -> Table:
    head = list(itertools.islice(text, _HEAD_LINES + (source.header or 0)))
    if any("\0" in line for line in head):
        raise StudyError("", "this is not a text file", "Save it as CSV, Excel, Parquet, SPSS, Stata or SAS.")
    widest = max((line.count(sign) + 1 for line in head[:5] for sign in ",;\t"), default=0)
    limits.check(widest, limits.COLUMNS, "columns")
    delimiter, index = _layout(head, source, wanted)
    sample = [row for row in itertools.islice(_reader(iter(head), delimiter), index + 1, None) if row]
    reader = _reader(itertools.chain(head, text), delimiter)
    *titles, header = itertools.islice(reader, index + 1)
    while sample and len(header) > len(sample[0]) and not header[-1].strip():
        header.pop()  # A delimiter at the end of the header alone.
    if delimiter in " \t" and sample and all(len(row) == len(header) + 1 and row[-1] for row in sample):
        header.insert(0, "")  # R's write.table gives the row names no heading.
    facts |= {"delimiter": delimiter, "empty_rows": 0}
    uneven: list[int] = []
    body = _body(reader, len(header), facts, ended, uneven if source.keeps_rows else None)
    chunks = []
    places = []
    while chunk := list(itertools.islice(body, max(_CHUNK_CELLS // len(header), 1))):
        places += [line for line, _ in chunk]
        limits.check_shape(len(places), len(header))
        chunks.append(pd.DataFrame([row for _, row in chunk], dtype="string"))
        _check_quotes(chunks[-1], places[-len(chunk) :], delimiter)
    frame = pd.concat(chunks, ignore_index=True) if chunks else pd.DataFrame(columns=range(len(header)))
    lines = np.array(places, dtype=int)
    return lay_out(frame, [*titles, header], lines, source, wanted, place_word="line", facts=facts, uneven=uneven)


def _check_quotes(chunk: pd.DataFrame, places: list[int], delimiter: str) -> None:
    """Refuse a quotation mark that is never closed, and so swallows the lines after it into one cell."""
    if len(places) > 1 and places[-1] - places[0] == len(places) - 1:
        return
    for _, column in chunk.items():
        for position in np.flatnonzero(column.str.contains("\n", regex=False)):
            lines = column.iloc[position].splitlines()
            if len(lines) > 1 and all(line.count(delimiter) >= max(chunk.shape[1] - 1, 1) for line in lines[1:]):
                found = "a quotation mark opens a cell that runs on over the rows below"
                raise StudyError(f"line {places[position] - len(lines) + 1}", found, "Close it or remove it.")


def read_delimited(content: bytes, source: Source, wanted: Sequence[str]) -> Table:
    hint = "Name its encoding with `data.encoding`, or save the file as UTF-8."
    limits.check((content.count(b"\n") or content.count(b"\r")) - 1, limits.ROWS, "rows")
    encoding = source.encoding or detect_encoding(content, "", hint)
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding=encoding, newline=None)
    except LookupError:
        raise StudyError("data.encoding", f"{encoding!r} is not a known encoding", "Try utf-8 or cp1252.") from None
    ended = content[-4:].rstrip(b"\0").endswith((b"\n", b"\r"))
    try:
        table = _parse(text, source, wanted, {"format": "text", "encoding": encoding}, ended)
    except UnicodeError:
        raise StudyError("", f"the text is not valid {encoding}, or is cut off", hint) from None
    except csv.Error as error:
        raise StudyError("", f"the text cannot be split into cells ({error})", "Look for an unclosed quote.") from None
    advice = "name the encoding, such as cp1251 or euc-kr, with `data.encoding` (or --encoding)"
    if not source.encoding and (warning := guess_warning(content, encoding, advice)):
        table.facts["encoding_guessed"] = True
        table.warnings.append(f"{source.path.name if source.path else 'The text'} {warning}")
    return table
