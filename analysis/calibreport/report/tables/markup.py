"""Writes a table as HTML, Typst and Word.

Each format gets its own markup, from `templates/tables`. That keeps cells literal, and gives journal rules, repeated
headers and column widths, which Pandoc's tables do not carry to all three.
"""

import html
import re
from functools import cache
from pathlib import Path

import jinja2

from calibreport.report.language import Language
from calibreport.report.markdown import printable
from calibreport.report.tables.table import Table


def _xml(text: str) -> str:
    """The text as XML. Braces and backticks are escaped too, lest a cell open a shortcode or close its block."""
    return html.escape(printable(text)).translate({ord(sign): f"&#{ord(sign)};" for sign in "{}`"})


def _typst(text: str) -> str:
    """The text as a Typst string."""
    text = re.sub(r"(\(\w+/)(?=\w+\))", "\\1\u2060", text)  # A unit such as (mg/dL) stays on one line.
    return '"' + printable(text).translate({ord(sign): f"\\u{{{ord(sign):x}}}" for sign in '\\"{}`<>'}) + '"'


@cache
def page_templates(folders: tuple[Path, ...]) -> jinja2.Environment:
    """The environment of the templates that are not Markdown."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folders), undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"xml": _xml, "typst": _typst}
    return environment


def markup(table: Table, folders: list[Path], words: Language | None = None) -> dict[str, str]:
    """The table in each of Pandoc's raw formats. `words` are by default the English of those `folders`."""
    environment = page_templates(tuple(folders))
    layout = {"table": table, "titles": table.titles(), "widths": table.widths()}
    layout |= {"left": table.flush_left(), "keeps": table.keeps(), "lines": table.lines()}
    layout["continued"] = (words or Language(folders))("tables.continued")
    return {name: environment.get_template(f"tables/{name}.j2").render(layout) for name in ("html", "typst", "openxml")}
