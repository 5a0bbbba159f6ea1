"""Pairs the paragraphs, tables or rows of two drafts."""

import difflib
from collections.abc import Iterator, Sequence

import numpy as np

_ALIKE = 0.3
"""Blocks that share less than this are told as one deleted and another inserted."""

Pair = tuple[int | None, int | None]


def _most_alike(old: Sequence[tuple[str, str]], new: Sequence[tuple[str, str]]) -> list[Pair]:
    """The pairing, in order, that shares the most words. Each item is its kind and its text."""
    old_words = [set(text.split()) for _, text in old]
    new_words = [set(text.split()) for _, text in new]
    gain = np.zeros((len(old), len(new)))  # Of pairing two items, and 0 where they cannot be paired.
    best = np.zeros((len(old) + 1, len(new) + 1))  # The most that the first i old and j new items can gain.
    for i, j in np.ndindex(gain.shape):
        old_kind, old_text = old[i]
        new_kind, new_text = new[j]
        shared = 2 * len(old_words[i] & new_words[j]) / max(len(old_words[i]) + len(new_words[j]), 1)
        starts_alike = old_text.split("\t")[0] == new_text.split("\t")[0]
        if old_kind == new_kind and (shared >= _ALIKE or starts_alike or len(old) == len(new) == 1):
            gain[i, j] = shared + starts_alike + 0.01
        best[i + 1, j + 1] = max(best[i, j + 1], best[i + 1, j], best[i, j] + gain[i, j])
    pairs: list[Pair] = []
    i, j = len(old), len(new)
    while i or j:
        if i and j and gain[i - 1, j - 1] and best[i, j] == best[i - 1, j - 1] + gain[i - 1, j - 1]:
            i, j = i - 1, j - 1
            pairs.append((i, j))
        elif j and best[i, j] == best[i, j - 1]:
            j -= 1
            pairs.append((None, j))
        else:
            i -= 1
            pairs.append((i, None))
    return pairs[::-1]


def aligned(old: Sequence[tuple[str, str]], new: Sequence[tuple[str, str]]) -> Iterator[Pair]:
    """Every position of both, in order, with None where one has no counterpart. Only items of one kind are paired."""
    for verb, i, i_end, j, j_end in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if verb == "equal":
            yield from zip(range(i, i_end), range(j, j_end), strict=True)
            continue
        for first, second in _most_alike(old[i:i_end], new[j:j_end]):
            yield None if first is None else i + first, None if second is None else j + second
