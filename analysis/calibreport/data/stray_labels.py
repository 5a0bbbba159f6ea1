"""Tells a label that was typed wrongly from one that means something else."""

import difflib
import re

from calibreport.core.text import fold

_ALIKE = 0.75
"""The share of their letters that two spellings of one word have in common, as "dead" and "daed" do."""
_RARER = 5
"""A misspelling is at least this many times rarer than the word."""
_NUMBERING = re.compile(r"\d+|\b(?:[ivx]+[a-c]?|[a-z])\b|[+<>≤≥-]|\b(?:non?|not|un|in)|[无未非不]")
"""What tells labels such as "stage II" and "stage III", or "cardiac" and "non-cardiac", apart."""


def misspells(label: str, size: int, word: str, word_size: int) -> bool:
    """Whether `label`, which `size` rows hold, looks like a slip for `word`.

    >>> [misspells(label, 2, "dead", 90) for label in ("daed", "died", "good")], misspells("stage II", 2, "stage I", 90)
    ([True, True, False], False)
    """
    label, word = fold(label), fold(word)
    if _RARER * size > word_size or _NUMBERING.findall(label) != _NUMBERING.findall(word):
        return False
    return difflib.SequenceMatcher(None, label, word).ratio() >= _ALIKE
