"""A table as a LaTeX fragment, which needs the packages booktabs, array and longtable."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from calibreport.report.language import Language
from calibreport.report.markdown import as_read, printable
from calibreport.report.tables.markup import page_templates
from calibreport.report.tables.table import Table

_RAISED = dict(zip("ᵃᵇᶜᵈᵉᶠᵍʰ⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "abcdefgh0123456789-", strict=True))


@cache
def _encoder() -> Any:
    from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

    signs = {ord(sign): rf"\textsuperscript{{{plain}}}" for sign, plain in _RAISED.items()}
    signs |= {ord("|"): r"\textbar{}", ord("`"): r"\textasciigrave{}", ord("-"): "-{}", ord("\u00a0"): "~"}
    rules = [UnicodeToLatexConversionRule(RULE_DICT, signs), "defaults"]
    return UnicodeToLatexEncoder(conversion_rules=rules, unknown_char_warning=False)


def _escaped(text: str) -> str:
    """The text as LaTeX.

    Hyphens are parted, since two would make a dash. After a row's end, a bracket or star would be an argument.
    """
    latex = re.sub(r"-\{\}(?!-)", "-", _encoder().unicode_to_latex(printable(text)))
    return "{}" + latex if latex.startswith(("[", "*")) else latex


def _plain(markdown: str, words: Language) -> str:
    """A caption or note without its references to other displays, which the author's LaTeX may not have."""
    text = re.sub(r" ?\((?:@s?(?:tbl|fig)-[\w-]+(?:, | and )?)+\)| ?(?<!\\)\[@[^\]]*\]", "", markdown)
    gap = words("between_sentences")
    sentences = re.split(f"(?<={re.escape(words('full_stop'))}){re.escape(gap)}", text)
    return as_read(gap.join(sentence for sentence in sentences if not re.search(r"(?<!\\)@", sentence)))


def latex(
    table: Table, label: str, caption: str, notes: str, folders: list[Path], words: Language | None = None
) -> str:
    """`words` are by default the English of those `folders`."""
    words = words or Language(folders)
    template = page_templates(tuple(folders)).get_template("tables/latex.j2")
    texts = {"label": label, "caption": _plain(caption, words), "notes": _plain(notes, words), "tex": _escaped}
    return template.render(
        table=table, widths=table.widths(), left=table.flush_left(), long=not table.fits_on_a_page(), **texts
    )
