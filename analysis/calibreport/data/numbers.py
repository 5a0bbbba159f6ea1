"""Numbers as people write them: decimal commas, thousands marks, percent signs."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

from calibreport.core.text import FULL_WIDTH, fold

_SIGNS = FULL_WIDTH | str.maketrans("−–’。≦≧⩽⩾﹤﹥", "--'.≤≥≤≥<>")
_GROUPED = r"[1-9]\d{0,2}(?:(?P<mark>[%s' ])\d{3})(?:(?P=mark)\d{3})*"
_FORMS = {
    mark: re.compile(
        rf"(?P<number>[+-]?(?:(?:\d+|{_GROUPED % other})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d{{1,3}})?)"
        r" ?(?P<percent>%?)"
    )
    for mark, other in ((".", ","), (",", "."))
}
_INFINITE = {sign + word: float(f"{sign}inf") for sign in ("", "+", "-") for word in ("inf", "infinity")}
PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
THOUSANDS = r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}"
"""A plain number that, where decimals take a comma, would be a thousand times larger."""


def parse(text: str, decimal: str) -> float | None:
    """The number that tidy `text` spells with this decimal mark, or None. A percentage becomes a fraction.

    >>> parse("1.234,5", ","), parse("12.3 %", "."), parse("1,5", ".")
    (1234.5, 0.123, None)
    """
    match = _FORMS[decimal].fullmatch(text.translate(_SIGNS))
    if match is None:
        return None
    digits = match["number"].replace(match["mark"] or " ", "").replace(",", ".")
    return float(Decimal(digits).scaleb(-2)) if match["percent"] else float(digits)


def infinity(text: str) -> float | None:
    """The infinite value that `text` spells, if it does."""
    return _INFINITE.get(fold(text).replace("−", "-"))


def is_percentage(text: str) -> bool:
    return text.translate(_SIGNS).endswith("%")


def decimal_evidence(texts: Iterable[str]) -> dict[str, str]:
    """A text for each decimal mark that is a number only with that mark. Under "?", one that is either of two."""
    evidence: dict[str, str] = {}
    for text in texts:
        _, bare = beyond_limit(text)
        point, comma = parse(bare, "."), parse(bare, ",")
        if point == comma:
            continue
        if comma is None:
            evidence.setdefault(".", text)
        elif point is None:
            evidence.setdefault(",", text)
        else:
            evidence.setdefault("?", text)
    return evidence


def beyond_limit(text: str) -> tuple[Literal["", "below", "above"], str]:
    """Which side of a detection limit a laboratory value lies on, if any, and the rest of its text.

    >>> beyond_limit("< 0.01"), beyond_limit("≥500"), beyond_limit("7")
    (('below', '0.01'), ('above', '500'), ('', '7'))
    """
    sign = text[:1].translate(_SIGNS)
    if sign not in ("<", "≤", ">", "≥"):
        return "", text
    return "below" if sign in "<≤" else "above", text[1:].translate(_SIGNS).removeprefix("=").strip()


def within_limit(number: float, side: str, rule: str | None) -> float:
    """What a value on one `side` of the detection limit `number` becomes under the study's `rule`."""
    return number / 2 if side == "below" and rule == "half" else number
