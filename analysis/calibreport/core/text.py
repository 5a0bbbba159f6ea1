"""One spelling for cells that people type in several ways."""

import re
import unicodedata
from collections.abc import Sequence

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_NO_AND_YES = [("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y")]
_ANSWERS = list(zip(*_NO_AND_YES, strict=True))
"""The words for no, and the words for yes."""
FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
MISSING_EVERYWHERE = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", ".", "?", "\\n", "nat", "#null!", "#div/0!", "#value!"}
)
"""Folded spellings that mean a missing value even among categories."""


MISSING_AMONG_NUMBERS = MISSING_EVERYWHERE | {
    *("-", "--", "---", "–", "—", "..", "/", "*", "missing", "unknown", "unk", "not available", "not recorded"),
    *("nd", "n.d.", "k.a.", "#nv", "#num!", "#ref!", "#name?", "缺失", "未知"),
}
"""Spellings that mean a missing value among numbers, but may be real answers among categories.

"none" is not one of them: among numbers it may mean zero.
"""


def tidy(cell: object) -> str:
    """A cell as text, without stray spaces, and with 1.0 written as 1.

    >>> tidy(" high  school "), tidy(2.0)
    ('high school', '2')
    """
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(unicodedata.normalize("NFC", str(cell)).translate(_INVISIBLE).split())


def fold(cell: object) -> str:
    """The key under which spellings of one name or label meet: case, full-width forms and a last full stop aside."""
    return re.sub(r"(?<=[^\W\d]{2})\.$", "", tidy(cell).translate(FULL_WIDTH).casefold())


def fold_category(cell: object) -> str:
    """The key of a category. It is that of `fold`, but genotypes such as AA, Aa and aa keep their case."""
    return tidy(cell) if re.fullmatch(r"([a-z])\1", fold(cell)) else fold(cell)


def is_no_and_yes(levels: Sequence[str]) -> bool:
    return tuple(sorted(map(fold, levels))) in _NO_AND_YES


def same_answer(first: str, second: str) -> bool:
    """Whether both are words for yes, or both for no.

    >>> same_answer("Y", "1"), same_answer("no", "TRUE")
    (True, False)
    """
    return any(fold(first) in words and fold(second) in words for words in _ANSWERS)


def match_level(wanted: str, levels: Sequence[str], codes: dict[str, str]) -> int | None:
    """The level that the study means: by its text, by its code in a labelled file, or as another word for yes."""
    keys = [fold(level) for level in levels]
    spellings = [fold(wanted), fold(codes.get(wanted, wanted))]
    if is_no_and_yes(keys):
        spellings += next((words for words in _ANSWERS if fold(wanted) in words), ())
    return next((keys.index(spelling) for spelling in spellings if spelling in keys), None)


def singular_and_plural(noun: str) -> tuple[str, str]:
    """Both forms of a regular English noun, from either.

    >>> singular_and_plural("images"), singular_and_plural("biopsy")
    (('image', 'images'), ('biopsy', 'biopsies'))
    """
    for pair in (("person", "people"), ("child", "children"), ("woman", "women"), ("man", "men"), ("mouse", "mice")):
        if noun in pair:
            return pair
    if re.search("[^aeiou]ies$", noun):
        return f"{noun[:-3]}y", noun
    if re.search("[^siu]s$", noun):
        return re.sub("(?<=ss|ch|sh|.x)es$|s$", "", noun), noun
    if re.search("[^aeiou]y$", noun):
        return noun, f"{noun[:-1]}ies"
    if re.search("(s|x|ch|sh)$", noun):
        return noun, f"{noun}es"
    return noun, f"{noun}s" if noun.isascii() else noun
