"""Fits users' names into the room that a figure has for them, so that different names never look alike.

Widths count Latin letters. A Chinese, Japanese or Korean character takes the room of two.
"""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence

from calibreport.report.names import capital

_GAP = "…"


def width_of(text: str) -> int:
    """The width of the text's longest line.

    >>> width_of("Age"), width_of("年龄")
    (3, 4)
    """
    return max(sum(map(_character_width, line)) for line in text.split("\n"))


def _character_width(character: str) -> int:
    if unicodedata.category(character).startswith("M"):  # An accent or vowel sign, which sits on another letter.
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def line_count(text: str) -> int:
    """The number of lines in the text."""
    return text.count("\n") + 1


def most_lines(texts: Sequence[str]) -> int:
    """The number of lines in the tallest text."""
    return max(map(line_count, texts), default=1)


def capitalised(names: Sequence[str]) -> list[str]:
    """The names with capitals, unless that would make two alike.

    >>> capitalised(["mild", "severe"]), capitalised(["AA", "Aa", "aa"])
    (['Mild', 'Severe'], ['AA', 'Aa', 'aa'])
    """
    capitals = [capital(name) for name in names]
    return capitals if len(set(capitals)) == len(set(names)) else list(names)


def _pieces(text: str, width: int) -> Iterator[str]:
    """The parts between which a line may break, each with the space that follows it.

    They are words and single wide characters. A word that is wider than a line comes apart at its punctuation, and
    failing that into letters.
    """
    for word in re.findall(r"[^ ]+?(?:-(?=[^\W\d])| |$)", text):
        if width_of(word.rstrip()) <= width and all(_character_width(character) < 2 for character in word):
            yield word
            continue
        for wide, characters in itertools.groupby(word, lambda character: _character_width(character) == 2):
            run = "".join(characters)
            for part in [*run] if wide else re.findall(r"[^_./]+[_./]*|[_./]+", run):
                yield from [part] if width_of(part.rstrip()) <= width else part


def wrap(text: str, width: int) -> str:
    """The whole text, on as many lines as it needs.

    >>> wrap("Serum creatinine (mg/dL)", 16).splitlines(), wrap("北京大学第一医院", 8).splitlines()
    (['Serum creatinine', '(mg/dL)'], ['北京大学', '第一医院'])
    """
    lines = [""]
    for piece in _pieces(text, width):
        if lines[-1] and width_of((lines[-1] + piece).rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.strip() for line in lines)


def _with_gaps(pieces: list[str], kept: set[int]) -> str:
    """The kept pieces, with an ellipsis for each stretch of the others."""
    text = ""
    for is_kept, places in itertools.groupby(range(len(pieces)), kept.__contains__):
        text += "".join(pieces[place] for place in places) if is_kept else _GAP
    return text.replace(f" {_GAP}", _GAP)


def _shortened(pieces: list[str], others: list[list[str]], width: int, lines: int) -> str:
    """A name without its least telling pieces.

    It keeps the piece at which it first departs from each other name. The remaining room goes to whatever lies
    nearest to those pieces, and to its two ends.
    """
    last = len(pieces) - 1
    kept = set()
    for other in others:
        differences = (place for place, pair in enumerate(zip(pieces, other, strict=False)) if pair[0] != pair[1])
        kept.add(next(differences, min(len(other), last)))
    anchors = {0, last, *kept}
    for place in sorted(range(len(pieces)), key=lambda place: min(abs(place - anchor) for anchor in anchors)):
        if line_count(wrap(_with_gaps(pieces, kept | {place}), width)) <= lines:
            kept.add(place)
        elif place not in anchors:
            break
    return wrap(_with_gaps(pieces, kept), width)


def fit(names: Sequence[str], width: int, lines: int = 3) -> list[str]:
    """Labels for names that a figure shows together: each is wrapped, and shortened if it needs more than `lines`.

    A label takes more room than it was given only where it would otherwise be mistaken for another.

    >>> fit([f"University Hospital of the {side} District, main site" for side in ("North", "South")], 30, 1)
    ['University Hospital…North…site', 'University Hospital…South…site']
    """
    plain = {name: " ".join(filter(None, re.split(r"[ \t\r\n]", name))) for name in names}
    whole = {name: wrap(text, width) for name, text in plain.items()}
    pieces = {name: list(_pieces(text, width - 2 * len(_GAP))) for name, text in plain.items()}
    labels = dict(whole)
    for name in whole:
        if line_count(whole[name]) > lines:
            others = [pieces[other] for other in pieces if other != name]
            labels[name] = _shortened(pieces[name], others, width, lines)
    shown = list(labels.values())
    return [labels[name] if shown.count(labels[name]) == 1 else whole[name] for name in names]


def fit_each_line(texts: Sequence[str], width: int, lines: int = 3) -> list[str]:
    """Labels as from `fit`, for texts that hold a name on each line, such as a model above its calibrator."""
    names = [name for text in texts for name in text.split("\n")]
    labels = dict(zip(names, fit(names, width, lines), strict=True))
    return ["\n".join(labels[name] for name in text.split("\n")) for text in texts]
