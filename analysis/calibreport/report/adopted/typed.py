"""Finds the numbers that an author's text holds as plain text, though the generated text gave them."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

from calibreport.report.language import Language
from calibreport.report.markdown import as_read, escape
from calibreport.report.outline import QUOTED

LITERAL = "literal"
"""The class of a span whose numbers are the author's own."""

_NOT_READ = re.compile(r"(?<!\\)(?:\{[#.][^}]*\}|@[\w:-]+|\]\([^)]*\))")
_OWN = re.compile(rf"\[[^\[\]]*\]\{{ *\.{LITERAL} *\}}")
_DIGITS = r"[<>]?(?:(?<![\w%])[−-])?\d+(?:,\d{3})*(?:\.\d+)*(?!\w)%?"
_DECIMAL = re.compile(r"(?P<digits>-?\d+(?:\.(?P<decimals>\d+))?)(?P<unit>%?)")
_TOKEN = re.compile(rf"{_DIGITS}|\w+|\.(?=\s|$)")
_IN_WORDS = frozenset(map(Language.packaged().number, range(11)))
_YEAR = re.compile(r"(?:19|20)\d\d")
_REACH = 2
"""How many words on each side of a number show where it stands."""


class Number(NamedTuple):
    text: str
    before: tuple[str, ...]
    after: tuple[str, ...]
    """The words beside it in its sentence, nearest first, with "#" for any number."""
    key: str = ""
    """Its inline key, or nothing if it is plain text."""

    def closeness(self, other: "Number") -> int:
        """How many neighbours they share."""
        sides = (zip(self.before, other.before, strict=False), zip(self.after, other.after, strict=False))
        return sum(len(list(takewhile(lambda pair: pair[0] == pair[1], side))) for side in sides)

    @property
    def small(self) -> bool:
        return self.text in _IN_WORDS or len(self.text) <= 2

    def agrees_with(self, other: "Number") -> bool:
        """Whether it is the other, or that with fewer decimals: 0.71 for 0.705, or 30% for 29.8%."""
        short, exact = _DECIMAL.fullmatch(self.text), _DECIMAL.fullmatch(other.text)
        if not (short and exact) or short["unit"] != exact["unit"]:
            return self.text == other.text
        rounded, value = Decimal(short["digits"]), Decimal(exact["digits"])
        places = len(short["decimals"] or "")
        if places >= len(exact["decimals"] or ""):
            return self.text == other.text
        return abs(rounded - value) <= Decimal("0.5").scaleb(-places)

    def copies(self, other: "Number") -> bool:
        """Whether it is a copy of the other. A small number can mean anything, so it must stand by the same word."""
        if not self.agrees_with(other):
            return False
        if self.text in _IN_WORDS:
            return self.after[0] == other.after[0]
        return not self.small or self.closeness(other) > 0

    def in_words(self) -> str:
        """The number among its neighbours, such as "… participants 24.2%", by which the author can find it."""
        return " ".join(filter(None, [*self.before[::-1], self.text, *self.after])).replace("#", "…")


def _is_number(token: str) -> bool:
    return token in _IN_WORDS or bool(re.fullmatch(_DIGITS, token))


def _tokens(markdown: str) -> list[str]:
    return _TOKEN.findall(as_read(_NOT_READ.sub(" ", markdown)).lower().replace("−", "-"))


def _neighbours(tokens: list[str]) -> tuple[str, ...]:
    near = ["#" if _is_number(token) else token for token in takewhile(lambda token: token != ".", tokens)]
    return (*near, *[""] * (_REACH - len(near)))


def numbers_in(markdown: str, values: Mapping[str, str]) -> list[Number]:
    """The numbers in plain text, and those of the keys that have `values`."""
    keyed: list[tuple[str, str]] = []
    for position, piece in enumerate(QUOTED.split(_OWN.sub(" ", markdown))):
        if position % 2 == 0:
            keyed += [(token, "") for token in _tokens(piece)]
        else:
            keyed += [(token, piece) for token in (_tokens(escape(values[piece])) if piece in values else ["#"])]
    tokens = [token for token, _ in keyed]
    numbers = []
    for position, (token, key) in enumerate(keyed):
        if _is_number(token):
            before = tokens[max(position - _REACH, 0) : position]
            after = tokens[position + 1 : position + 1 + _REACH]
            numbers.append(Number(token, _neighbours(before[::-1]), _neighbours(after), key))
    return numbers


def _sources(typed: Number, candidates: list[Number]) -> list[Number]:
    """The candidates that `typed` is most likely a copy of."""
    copied = [number for number in candidates if typed.copies(number)]
    copied = [number for number in copied if number.text == typed.text] or copied
    best = max(map(typed.closeness, copied), default=0)
    return [number for number in copied if typed.closeness(number) == best]


class Copy(NamedTuple):
    """A typed number that cannot be trusted."""

    typed: Number
    outdated: list[Number]
    """What it was copied from, where that has changed since."""
    successor: Number | None
    """The live number that now stands in its place."""


def _holds(source: Number, typed: Number, present: list[Number]) -> bool:
    """Whether the generated text still gives the number from which `typed` was copied."""
    if same_key := [number for number in present if source.key and number.key == source.key]:
        return any(map(typed.agrees_with, same_key))
    closeness = typed.closeness(source)
    return any(typed.copies(number) and (not number.key or typed.closeness(number) >= closeness) for number in present)


def unsafe_copies(text: str, earlier: list[Number], present: list[Number]) -> Iterator[Copy]:
    """The numbers typed in `text` that are out of date, or whose next change nothing would show.

    `earlier` are the generated numbers when the author last looked. A copy of one is safe until that changes.
    """
    live = [number for number in present if number.key]
    for typed in numbers_in(text, {}):
        then, now = _sources(typed, earlier), _sources(typed, present)
        in_place = [number for number in live if typed.closeness(number) == 2 * _REACH]
        if then and not any(_holds(source, typed, present) for source in then):
            same_key = (number for number in live if number.key == then[0].key)
            # A wrong key is worse than none, so another is named only if it is the one that fits.
            fitting = in_place or [number for number in now if number.key]
            other = fitting[0] if len({number.key for number in fitting}) == 1 else None
            yield Copy(typed, then, max(same_key, key=typed.closeness, default=other))
        elif not then and now and all(number.key for number in now):
            yield Copy(typed, [], now[0])
        elif not then and not now and in_place:
            yield Copy(typed, [], in_place[0])


def untraced(text: str, known: list[Number]) -> list[Number]:
    """The numbers typed in `text` that copy none of the `known` ones. They may come from a table or another part."""
    typed = (number for number in numbers_in(text, {}) if number.text not in _IN_WORDS)
    return [number for number in typed if not _YEAR.fullmatch(number.text) and not any(map(number.copies, known))]
