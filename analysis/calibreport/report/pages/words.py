"""Hands a language's labels to a page's template, and as data to scripts and filters."""

import json
from collections.abc import Callable

from calibreport.report.language import Language


def speaker(words: Language, section: str) -> Callable[..., str]:
    """A function that gives a label by its key within `section`."""
    return lambda key, /, **values: words(f"{section}.{key}", **values)


def labels_under(words: Language, section: str) -> dict[str, str]:
    """The labels of a section by their keys within it, with their placeholders still open."""
    prefix = f"{section}."
    return {key.removeprefix(prefix): text for key, text in words.labels.items() if key.startswith(prefix)}


def for_script(value: object) -> str:
    """JSON that cannot end the script element in which it stands."""
    return json.dumps(value).replace("<", r"\u003c")
