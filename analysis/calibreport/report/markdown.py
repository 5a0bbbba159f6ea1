"""Keeps users' text from being read as Markdown, a shortcode or a citation."""

import re
from typing import Any

from markupsafe import Markup

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def printable(text: str) -> str:
    """One line, with no control characters."""
    return re.sub(r"[ \t\r\n\u2028\u2029\x85]+", " ", _CONTROL.sub(" ", text))


def escape(value: Any) -> Markup:
    """A value as literal text. `Markup` is Markdown that we wrote, and passes unchanged.

    Quarto looks for shortcodes and fenced divs even in escaped text, so an empty span breaks those up.
    """
    if isinstance(value, Markup):
        return value

    def literal(match: re.Match[str]) -> str:
        doubled = match[0] == ":" and match.string[match.end() : match.end() + 1] == ":"
        return f"[\\{match[0]}]{{}}" if match[0] in "{}" or doubled else f"\\{match[0]}"

    return Markup(_PUNCTUATION.sub(literal, printable(str(value))))


def as_read(markdown: str) -> str:
    """Our own Markdown without its escapes, spans and emphasis.

    >>> as_read(r"**Results.** 0\\.4 a\\_b [\\{]{} [1]{custom-style=x}")
    'Results. 0.4 a_b { 1'
    """
    text = re.sub(r"(?<!\\)\[((?:\\.|[^\]\\])*)\]\{[^}]*\}", r"\1", markdown)
    return re.sub(r"\\([\W_])|\*+", lambda match: match[1] or "", text).replace("\u00a0", " ")
