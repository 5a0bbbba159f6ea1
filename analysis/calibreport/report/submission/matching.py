"""Finds names in a text, however they were typed. Every kind of masking goes through `Names`.

A text is first reduced to its plain spelling, and the patterns are written for that.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property

HAN = "\u3400-\u9fff"
"""Chinese characters, for a character class."""

_LETTER = "[A-Za-z\u00c0-\u052f]"
_EDGE = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
"""Anywhere but inside a Latin, Greek or Cyrillic word. Scripts such as Chinese do not mark where a word ends."""
_START = rf"(?=[^\W\d]|&|(?<!\d)(?<!\d\.)\d){_EDGE}"
"""Where a name can begin: at a word, or at the first digit of a number. This spares most places in a table."""
_APOSTROPHES = "’‘`\u00b4\u02bb\u02bc′\uff07"
_WITHOUT_DECOMPOSITION = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i"}
_SECOND_LETTER = {"ä": "e", "ö": "e", "ü": "e", "ø": "e", "å": "a"}
"""What follows the bare vowel when an accent is spelt out, as in ue for ü."""
_RUNS_TOGETHER = 7
"""With this many letters, a name that is written as one word, as in an address, is unlikely to be another word."""


@cache
def _plain_character(character: str) -> str:
    if character in _APOSTROPHES:
        return "'"
    if character.isspace() or unicodedata.decomposition(character).startswith("<super>"):
        return " "
    if unicodedata.category(character) == "Pd" or character == "−":
        return "-"
    parts = unicodedata.normalize("NFKD", character)
    bare = "".join(part for part in parts if unicodedata.category(part) not in ("Mn", "Mc", "Cf"))
    if spelt := _WITHOUT_DECOMPOSITION.get(bare.lower()):
        return spelt.capitalize() if bare.isupper() else spelt
    return bare


def plain(text: str) -> str:
    """The text without accents or invisible characters, and with one kind of space, dash and apostrophe.

    >>> plain("Hôpital d’Østfold–Nord")
    "Hopital d'Ostfold-Nord"
    """
    return "".join(map(_plain_character, text))


def words_of(name: str) -> list[str]:
    """The words of a name, with their accents and apostrophes. An ampersand is a word."""
    straight = re.sub(f"[{_APOSTROPHES}]", "'", unicodedata.normalize("NFC", name))
    spaced = "".join(sign if sign in "'&" or unicodedata.category(sign)[0] in "LMN" else " " for sign in straight)
    return [word.strip("'") for word in spaced.replace("&", " & ").split() if plain(word).strip("' ")]


def word_pattern(word: str) -> str:
    """Matches a word in any case, with or without apostrophes, and with its accents dropped or spelt out."""
    letters = word.replace("'", "").replace("İ", "I").lower()
    if len(letters) > 4:  # In a shorter word, a dropped letter too often gives another word.
        letters = letters.replace("ae", "ä").replace("oe", "ö").replace("ue", "ü")
    pieces = []
    for letter in letters:
        second = f"{_SECOND_LETTER[letter]}?" if letter in _SECOND_LETTER else ""
        pieces.append(re.escape(plain(letter)) + second)
    between = "[' ]?" if re.search(f"['{HAN}]", word) else "'?"
    return f"(?i:{between.join(pieces)})"


def gap_between(words: list[str], signs: str) -> str:
    """The pattern for what parts the `words` of a name: any of `signs`, or in a long or Chinese name nothing."""
    letters = "".join(words)
    may_be_absent = len(letters) >= _RUNS_TOGETHER or re.search(f"[{HAN}]", letters)
    return f"[{re.escape(signs)}]{'*' if may_be_absent else '+'}"


@dataclass(frozen=True)
class Names:
    """What a blinded file must not hold."""

    patterns: list[str]
    """Regular expressions for a text in its plain spelling."""
    doubtful: list[str]
    """Words that may name an author or may not, such as a surname alone. They are reported, and not masked."""
    mask: str
    """What stands in the place of a name."""

    @cached_property
    def _compiled(self) -> list[re.Pattern[str]]:
        return [re.compile(f"{_START}(?:{pattern}){_EDGE}") for pattern in self.patterns]

    @cached_property
    def _any(self) -> re.Pattern[str]:
        """One search for them all. Most texts hold no name, and this shows it sooner."""
        return re.compile(f"{_START}(?:{'|'.join(self.patterns)}){_EDGE}")

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The start and end of each name in `text`, in order. Names that overlap are one."""
        spelling = plain(text)
        if not (self.patterns and self._any.search(spelling)):
            return []
        matches = sorted(match.span() for pattern in self._compiled for match in pattern.finditer(spelling))
        origins = [at for at, character in enumerate(text) for _ in _plain_character(character)]
        spans: list[tuple[int, int]] = []
        for first, after in matches:
            start, end = origins[first], origins[after - 1] + 1
            while end < len(text) and not _plain_character(text[end]):  # An accent on the last letter.
                end += 1
            if spans and start < spans[-1][1]:
                start, earlier_end = spans.pop()
                end = max(end, earlier_end)
            spans.append((start, end))
        return spans

    def found_in(self, text: str) -> list[str]:
        """The names in `text`, as it spells them."""
        return [text[start:end] for start, end in self.spans(text)]

    def masked(self, text: str, mask: str = "") -> str:
        """The text with the mask, or another `mask`, in place of each name."""
        for start, end in reversed(self.spans(text)):
            text = text[:start] + (mask or self.mask) + text[end:]
        return text

    def doubtful_in(self, text: str) -> list[str]:
        """The doubtful words that stand in `text` with a capital."""
        spelling = plain(text)
        return [word for word in self.doubtful if re.search(f"{_EDGE}(?![a-z]){word_pattern(word)}{_EDGE}", spelling)]
