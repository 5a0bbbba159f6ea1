"""One spelling for cells that people type in several ways."""

import unicodedata

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
MISSING_EVERYWHERE = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", ".", "?", "\\n", "nat", "#null!", "#div/0!", "#value!"}
)
"""Folded spellings that mean a missing value even among categories."""


def tidy(cell: object) -> str:
    """A cell as text, without stray spaces, and with 1.0 written as 1.

    >>> tidy(" high  school "), tidy(2.0)
    ('high school', '2')
    """
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(unicodedata.normalize("NFC", str(cell)).translate(_INVISIBLE).split())


def fold(cell: object) -> str:
    """The key under which spellings of one name or label meet."""
    return tidy(cell).casefold()
