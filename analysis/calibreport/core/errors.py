"""The one exception that stands for a user's mistake."""

import difflib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

NO_RECLASSIFICATION = (
    "The NRI and IDI can reward a model that merely exaggerates its risks. "
    "Use the differences in sensitivity, specificity and net benefit, which every comparison gives."
)
FULL_WIDTH_SIGNS = {"\uff1a": ": ", "\uff0c": ", ", "、": ", ", "【": "[", "】": "]"}
FULL_WIDTH_SIGNS |= {"\uff3b": "[", "\uff3d": "]", "\uff5b": "{", "\uff5d": "}"}
"""What a Chinese keyboard types, with the sign that a study file needs in its place."""


class StudyError(ValueError):
    """A mistake in the study file, the data or a command: where it is, what was found, and a way forward."""

    def __init__(self, where: str, found: str, hint: str = "") -> None:
        super().__init__(where, found, hint)
        self.where, self.found, self.hint = where, found, hint
        self.file: str | None = None

    def __str__(self) -> str:
        places = dict.fromkeys(place for place in (self.file, self.where) if place)
        return f"{': '.join([*places, self.found.rstrip('.')])}. {self.hint}".rstrip()


@contextmanager
def blaming(file: Path | None) -> Iterator[None]:
    """Name `file` in any StudyError that does not name one yet."""
    try:
        yield
    except StudyError as error:
        if file is not None and error.file is None:
            error.file = str(file)
        raise


def listing(values: Iterable[object], most: int = 8) -> str:
    """Quote a few values for a message.

    >>> listing("abc", most=2)
    "'a', 'b' and 1 more"
    """
    texts = [str(value) for value in values]
    shown = ", ".join(repr(text if len(text) <= 60 else text[:57] + "...") for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most} more"


def full_width_hint(text: str) -> str:
    """Advice if the text holds a sign that looks like one of YAML's, and otherwise nothing."""
    sign = next((sign for sign in text if sign in FULL_WIDTH_SIGNS), None)
    return f"It holds the full-width {sign!r}: type {FULL_WIDTH_SIGNS[sign]!r} in its place." if sign else ""


def suggest(word: object, choices: Iterable[object]) -> str:
    """Point to the nearest choice, or list the choices when none is near."""
    if str(word).casefold() in ("nri", "idi", "reclassification"):
        return NO_RECLASSIFICATION
    names = {str(choice).casefold(): str(choice) for choice in choices}
    if not any(map(full_width_hint, names)) and (hint := full_width_hint(str(word))):
        return hint
    nearest = difflib.get_close_matches(str(word).casefold(), names, n=1)
    return f"Did you mean {names[nearest[0]]!r}?" if nearest else f"Choose from {listing(names.values(), most=20)}."


def warn(warnings: Iterable[object]) -> None:
    sys.stderr.write("".join(f"Warning: {warning}\n" for warning in warnings))
