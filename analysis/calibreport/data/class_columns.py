"""Matches columns of supplied predictions to the outcome's classes: by name or number, else by their order."""

import os
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from calibreport.core.arrays import FloatArray
from calibreport.core.errors import StudyError, listing
from calibreport.core.outcomes import Outcome
from calibreport.core.text import fold, match_level
from calibreport.data.columns import natural_order

_LIST_THEM = "List the classes under `outcome.classes`, in the order of the prediction columns."
_IGNORE = ("-100", "-1", "255")
"""The labels by which deep-learning libraries mark a row that is not to be scored."""


def _plain(text: str) -> str:
    """A class's name without its spaces and punctuation, which exporters change."""
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=\d)\.0$", "", fold(text))).strip() or text


def distinctive(columns: Sequence[str]) -> list[str]:
    """What is left of each name without the words that all share.

    >>> distinctive(["p(low)", "p(lower)"]), distinctive(["z10", "z11"]), distinctive(["cat_prob", "rat_prob"])
    (['low', 'lower'], ['10', '11'], ['cat', 'rat'])
    """
    pieces = [re.findall(r"(?:(?<![^\W_])-)?\d+(?:\.0\b)?|[A-Z]?[a-z]+|[^\W\d_]+|.", name) for name in columns]
    first = len(os.path.commonprefix(pieces))  # noqa: RUF071 (of words, not paths)
    last = len(os.path.commonprefix([words[first:][::-1] for words in pieces]))  # noqa: RUF071
    return ["".join(words[first : len(words) - last]).removesuffix(".0") for words in pieces]


def _named(columns: Sequence[str], classes: Sequence[str], codes: dict[str, str]) -> list[int | None]:
    """The class that each column names, if any."""
    exact = {fold(name): k for k, name in enumerate(classes)}
    plain = {_plain(name): k for k, name in enumerate(classes)}
    # Plain names are of use only if they still tell the classes apart, and lose no minus sign.
    loose = plain if len(plain) == len(classes) and not any(name.startswith("-") for name in classes) else {}

    def whole(token: str) -> int | None:
        k = exact.get(fold(token))
        if k is None and not _plain(token).isdecimal():
            k = loose.get(_plain(token))
        if k is None and len(classes) <= 100:
            k = match_level(token, classes, codes)
        return k

    named = list(map(whole, distinctive(columns)))
    if len(classes) > 100:
        return named
    unclaimed = [name for name, k in loose.items() if k not in named and not name.isdecimal()]
    for at, column in enumerate(columns):
        if named[at] is None and (within := [name for name in unclaimed if f" {name} " in f" {_plain(column)} "]):
            named[at] = loose[max(within, key=len)]
    return named


def ignored_labels(levels: Sequence[str], predictions: Sequence[Sequence[str]]) -> frozenset[str]:
    """Labels such as -100 beside classes that are numbered from 0, where the predictions have no column for them."""
    rest = [level for level in levels if level not in _IGNORE]
    width = max([*map(len, predictions), 2])
    if len(rest) < 2 or not all(level.isdecimal() for level in rest):
        return frozenset()
    indices = bool(predictions) and max(map(int, rest)) < width
    with_column = {token for columns in predictions for token in distinctive(columns)}
    spare = {"-100": True, "-1": indices and len(levels) != width, "255": indices and width <= 255}
    return frozenset(level for level in levels if spare.get(level) and level not in with_column)


def column_classes(columns: Sequence[str], levels: Sequence[str], codes: dict[str, str]) -> list[str]:
    """All the classes, where the columns name some that the data lack."""
    named = _named(columns, levels, codes) if len(columns) > max(len(levels), 2) else []
    if not named or sorted(k for k in named if k is not None) != list(range(len(levels))):
        return []
    names = [token if k is None else levels[k] for k, token in zip(named, distinctive(columns), strict=True)]
    return names if codes else sorted(names, key=natural_order)


def class_order(
    name: str, columns: Sequence[str], outcome: Outcome, listed: Sequence[str] | None, codes: dict[str, str]
) -> tuple[list[int], bool]:
    """Each class's column, and whether that is a guess. `listed` is the study's `outcome.classes`."""
    classes = outcome.classes
    width = len(columns)
    if (width, len(classes)) == (1, 2):
        return [0], False
    if width != len(classes):
        found = (
            f"{name!r} has {width} {'columns' if width > 1 else 'column'}, but the outcome has {len(classes)} classes"
        )
        hint = "List any class that the data lack too, under `outcome.classes`, in the order of the columns."
        if width < len(classes):
            hint = "Give one column a class, or list the outcome's codes for a missing value under `data.missing`."
        raise StudyError("predictions", f"{found} ({listing(classes)})", hint)
    named = _named(columns, classes, codes)
    numbered = all(token.isdecimal() for token in distinctive(columns))
    stated = [match_level(label, classes, codes) for label in listed or []]
    known = [k for k in named if k is not None]
    needed = width if numbered else width - 1  # The last of several names follows from the others.
    if len(set(known)) == len(known) >= needed:
        rest = iter(set(range(width)) - set(known))
        named = [next(rest) if k is None else k for k in named]
        if listed and numbered and named != stated:
            found = f"the columns {listing(columns, 4)} would be taken for the classes {listing(listed, 4)}"
            raise StudyError("outcome.classes", found, "Remove it, or list the classes in the order of the columns.")
        return [named.index(k) for k in range(width)], False
    if listed:
        return [stated.index(k) for k in range(width)], False
    if known and not numbered:
        raise StudyError("outcome.classes", f"only some of the columns {listing(columns, 4)} name a class", _LIST_THEM)
    stored = {label: code for code, label in codes.items()}
    ordered = sorted(classes, key=lambda label: natural_order(stored.get(label) or label))
    if not codes and any(natural_order(label)[0] for label in ordered) and ordered != sorted(ordered):
        found = f"the labels sort as {listing(ordered, 4)} or as {listing(sorted(ordered), 4)}"
        raise StudyError("outcome.classes", found, _LIST_THEM)
    by_number = np.argsort(list(map(int, distinctive(columns)))).tolist() if numbered else list(range(width))
    return [by_number[ordered.index(label)] for label in classes], True


def check_guess(columns: Sequence[str], matrix: FloatArray, logits: bool, outcome: Outcome) -> None:
    """Refuse to take columns that name no class in the classes' sorted order, unless the predictions bear that out."""
    probabilities = softmax(matrix.clip(-1e9, 1e9), axis=1) if logits else matrix
    means = pd.DataFrame(probabilities).groupby(outcome.codes).mean().to_numpy()
    if np.trace(means) < means[linear_sum_assignment(means, maximize=True)].sum() - 1e-12:
        found = (
            f"nothing shows which of the columns {listing(columns, 4)} is for which of {listing(outcome.classes, 4)}"
        )
        raise StudyError("outcome.classes", f"{found}, and the predictions do not fit their sorted order", _LIST_THEM)
