"""Finds system fonts for users' text. Typst and Matplotlib draw boxes for missing characters, and say nothing."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from calibreport.report.language import Language
    from calibreport.results import Results

_SANS = ("Arial", "Helvetica", "Liberation Sans")
_PREFERRED = ("NotoSansCJK-Regular", "NotoSansSC", "msyh", "PingFang", "Hiragino Sans GB", "STHeiti", "simhei")
_COMMON = 0x530
"""Below this lie Latin, Greek and Cyrillic, which the fonts of Typst and Matplotlib cover."""


def unusual_characters(texts: Iterable[str]) -> frozenset[str]:
    """The characters that need a system font. Punctuation, raised letters and common signs do not."""
    characters = {character for text in texts for character in set(text) if character.isprintable()}
    return frozenset(
        character for character in characters if ord(character) >= _COMMON and not 0x1D00 <= ord(character) <= 0x22FF
    )


def users_text(results: "Results") -> list[str]:
    return [results.model_dump_json(include={"manuscript", "models", "calibrators", "classes", "steps"})]


@cache
def covering_fonts(characters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """Font files that between them cover `characters`, and the characters that none has."""
    from matplotlib import font_manager, ft2font

    def preference(file: str) -> tuple[int, bool, str]:
        name = Path(file).stem
        rank = next((index for index, start in enumerate(_PREFERRED) if name.startswith(start)), len(_PREFERRED))
        return rank, any(word in name for word in ("Bold", "Italic", "Oblique")), name

    files = []
    left = characters
    for file in sorted(font_manager.findSystemFonts(), key=preference):
        if not left:
            break
        try:
            font = ft2font.FT2Font(file)
        except (OSError, RuntimeError):
            continue
        if not font.scalable:
            continue
        if covered := {character for character in left if font.get_char_index(ord(character))}:
            files.append(file)
            left = left - covered
    return files, left


def figure_fonts(results: "Results", words: "Language") -> list[str]:
    """Font families for Matplotlib, each a fallback for the one before."""
    from matplotlib import font_manager, ft2font

    installed = {font.name for font in font_manager.fontManager.ttflist}
    families = [*[name for name in _SANS if name in installed][:1], "DejaVu Sans"]
    drawn = [text for key, text in words.labels.items() if key.startswith(("figures.", "tables."))]
    if characters := unusual_characters([*users_text(results), *drawn]):
        for file in covering_fonts(characters)[0]:
            families.append(ft2font.FT2Font(file).family_name)
            if families[-1] not in installed:  # Matplotlib's list predates fonts that were installed after it.
                font_manager.fontManager.addfont(file)
    return families


def missing_font_warning(texts: Iterable[str]) -> str | None:
    characters = unusual_characters(texts)
    missing = covering_fonts(characters)[1] if characters else ()
    if not missing:
        return None
    return (
        f"No installed font has the characters {' '.join(sorted(missing)[:10])}, so the PDF and the figures show boxes "
        "for them. Install a font that does (for Chinese, Japanese and Korean: Noto Sans CJK, which is the package "
        "fonts-noto-cjk on Debian and Ubuntu) and render again."
    )
