"""All that the generated parts depend on in the author's text. A preview reads it first, so it imports little."""

import re
from dataclasses import dataclass

from calibreport.report.fonts import unusual_characters

QUOTED = re.compile(r"(?<!\{)\{\{< *meta +((?:result|difference|parameter|count|setting|number)\.[^\s>]+) *>\}\}")
_PART = re.compile(r"""^:::+ *\{(?=[^}]*\.generated\b)[^}]*\bpart=["']?([\w-]+)""", re.MULTILINE)
_DISPLAY = re.compile(r"(?:\{[^}\n]*#|#\| *label: *)((?:fig|tbl)-[\w-]+)")


def uncommented(markdown: str) -> str:
    return re.sub(r"<!--.*?-->", "", markdown, flags=re.DOTALL)


def headings_in(markdown: str) -> dict[str, str]:
    """The title of each labelled section, by its label."""
    headings = re.findall(r"^#+ +(.+?) *\{#(sec-[\w-]+)", markdown, flags=re.MULTILINE)
    return {label: re.sub(r"\\(.)", r"\1", title) for title, label in headings}


@dataclass(frozen=True)
class Outline:
    parts: list[str]
    """The generated parts that it asks for."""
    headings: dict[str, str]
    """The title of each labelled section."""
    displays: list[str]
    """The labels of its own tables and figures."""
    quoted: list[str]
    """The keys of the results that it quotes."""
    characters: list[str]
    """The characters that need a system font."""

    @classmethod
    def of(cls, markdown: str) -> "Outline":
        text = uncommented(markdown)
        displays, quoted = (sorted(set(pattern.findall(text))) for pattern in (_DISPLAY, QUOTED))
        return cls(_PART.findall(text), headings_in(text), displays, quoted, sorted(unusual_characters([text])))
