"""What templates use to format numbers and to build sentences."""

import math
import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from markupsafe import Markup

from calibreport.report import numbers
from calibreport.report.markdown import escape, series
from calibreport.report.names import capital
from calibreport.results.counts import Masked


def listed(items: Iterable[Any], caller: Callable[[Any], str], sep: str = "", most: int | None = None) -> Markup:
    """The block of `{% call(item) listed(items) %}` for each item, as "a, b and c" or joined by `sep`."""
    texts = [caller(item).strip() for item in items]
    phrases = [Markup(text) for text in texts if text]
    return Markup(sep).join(phrases) if sep else series(phrases, most=most)


def _each(items: Iterable[Any], function: Callable[..., Any], *arguments: Any) -> list[Any]:
    return [function(item, *arguments) for item in items]


def _having(items: Iterable[Any], macro: Callable[..., str], *arguments: Any) -> list[Any]:
    """The items of which `macro` has something to say."""
    return [item for item in items if macro(item, *arguments).strip()]


_VERB = re.compile(r"(?i)\b(?:we|was|were|is|are|had|has|have|came|come|took|met|meant|means|[a-z]{2,}ed)\b")
_COMMON = re.compile(
    r"(?:An?|The|All|Any|Adults?|Child|Children|Consecutive|Death|Patients|People|Participants|Men|Women|Primary"
    r"|One|Two|Three|Four|Five|Six|Seven|Eight|Nine|Ten)\b(?! [A-Z][a-z])"
)
_SIGNS = {"**": "^", ">=": "≥", "<=": "≤", "!=": "≠", "==": "=", "*": "×", "-": "−", "_": " "}
"""How a journal prints what code types. The longer signs come first."""


def _sentence(text: str, opening: str = "") -> str:
    """An author's text, with the full stop that it may lack. What is plainly a phrase follows `opening`.

    >>> [_sentence(text, "They were") for text in ("Adults in Lyon", "Adults took part", "Adults.")]
    ['They were adults in Lyon.', 'Adults took part.', 'Adults.']
    """
    text = text.strip()
    if text.endswith((".", "?", "!", "。")):
        return text
    if opening and not _VERB.search(text) and text[:1].isascii():
        return f"{opening} {text[0].lower() + text[1:] if _COMMON.match(text) else text}."
    return f"{text}."


def _sentence_case(value: Any) -> Markup:
    return Markup(capital(str(escape(value)).strip()))


def _continued(sentence: Any) -> Markup:
    """A sentence of ours, to follow a comma. Platt and Venn keep their capitals."""
    text = str(escape(sentence)).strip()
    if text.startswith(("Platt", "Venn", "Dirichlet")) or not text[1:2].islower():
        return Markup(text)
    return Markup(text[0].lower() + text[1:])


def _with_signs(code: str) -> str:
    for typed, printed in _SIGNS.items():
        code = code.replace(typed, printed)
    return re.sub(r"\blog\(", "ln(", code)


def term(text: str) -> str:
    """A term of an equation, with a journal's signs in place of code's. What it quotes only loses its quotes."""
    pieces = re.split(r"""('[^']*'|"[^"]*"|`[^`]*`)""", text)
    printed = "".join(piece[1:-1] if position % 2 else _with_signs(piece) for position, piece in enumerate(pieces))
    stands_alone = re.fullmatch(r"[\w.]+(\([^()]*\))?|`[^`]*`", text.strip())
    return printed if stands_alone else f"({printed})"


def _tex(value: float, signed: bool = False) -> Markup:
    """A coefficient inside an equation, to four significant digits, so that it can be used as printed."""
    decimals = min(max(3 - math.floor(math.log10(abs(value) or 1)), 0), 6)
    return Markup(f"{value:{'+' if signed else ''}z.{decimals}f}")


def noun(number: int, singular: str, plural: str = "") -> str:
    return singular if number == 1 else plural or f"{singular}s"


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{numbers.count(number)} {noun(number, singular, plural)}"


FILTERS: dict[str, Callable[..., Any]] = {
    **{function.__name__: function for function in (numbers.fixed, numbers.count, numbers.words, numbers.percent)},
    **{function.__name__: function for function in (numbers.exact_percent, numbers.setting, numbers.span)},
    "series": series,
    "any_masked": lambda counts: any(isinstance(count, Masked) for count in counts),
    "each": _each,
    "having": _having,
    "capital": _sentence_case,
    "sentence": _sentence,
    "continued": _continued,
    "term": term,
    "noun": noun,
    "counted": counted,
    "tex": _tex,
    "p_relation": lambda p: f"<{numbers.NBSP}0.001" if p < 0.001 else f"={numbers.NBSP}{numbers.p_value(p)}",
    "knot": lambda value: numbers.setting(float(f"{value:.8g}")),
    "precise": lambda value: numbers.setting(float(f"{value:.5g}")),
    "significant": lambda value: numbers.setting(float(f"{value:.3g}")),
    "fraction": lambda value: Markup(str(Fraction(value).limit_denominator(100))),
}
