"""The ways in which a text names a person, given their entry in the list of authors."""

import re
from collections.abc import Iterator

from calibreport.report.submission import vocabulary
from calibreport.report.submission.matching import HAN, gap_between, plain, word_pattern, words_of

_CAPITAL = "[A-Z\u0391-\u03a9\u0400-\u042f]"
_INITIAL = rf"{_CAPITAL}\.?[ -]?"
_AS_A_NAME = f"(?:(?![a-z])|(?=(?:{'|'.join(sorted(vocabulary.PARTICLES))}) ))"
"""Before a capital, or before a particle such as "van"."""
_TITLE = rf"(?:(?i:dr|prof|professor)\.? *|(?i:{'|'.join(sorted(vocabulary.TITLES))})\.? +{_AS_A_NAME})"
"""Titles other than Dr and Professor are words too, so the name after them needs a capital."""
_CHINESE_TITLE = f"(?:{'|'.join(vocabulary.CHINESE_TITLES)})"


def _without_titles(text: str) -> list[str]:
    """The words of a name, without titles before it and degrees after it."""
    words = words_of(re.sub(r"\b(?:[A-Z][a-z]{0,3}\.){1,4}[A-Z][a-z]{0,3}\b\.?", _closed_up_degree, text))
    while len(words) > 1 and plain(words[0]).lower() in vocabulary.TITLES:
        words.pop(0)
    while len(words) > 1 and words[-1] in vocabulary.DEGREES:
        if len(words) == 2 and words[-1] in ("MA", "DO", "BA"):  # These are surnames too.
            break
        words.pop()
    return words


def _closed_up_degree(dotted: re.Match[str]) -> str:
    """A degree without its stops, such as PhD for Ph.D. Initials stay as they are."""
    letters = dotted[0].replace(".", "")
    return letters if letters in vocabulary.DEGREES and dotted.start() else dotted[0]


def _readings(entry: str) -> Iterator[list[str]]:
    """The words of each name in an entry, with the given name first as far as a comma shows it."""
    for alias in re.split("[()/\uff08\uff09]", re.sub(f"[{HAN}]", " ", entry)):
        first, second, *_ = [*map(_without_titles, re.split("[,;\uff0c]", alias)), []]
        after_comma = [word for word in second if word not in vocabulary.DEGREES]
        is_given_name = after_comma and not vocabulary.ORDINARY & {word.lower() for word in after_comma}
        if is_given_name:
            yield [*after_comma, *first]
        if len(first) > 1 or (first and not is_given_name and alias == entry):
            yield first


def _surnames(words: list[str]) -> list[list[str]]:
    """What the surname may be: any run of the words after the first that has more than initials and particles."""
    runs = (words[start:end] for start in range(1, len(words)) for end in range(len(words), start, -1))
    return [run for run in runs if len(run[-1]) > 1 and run[-1].lower() not in vocabulary.PARTICLES]


def _forms(words: list[str]) -> Iterator[str]:
    """Patterns for a name whose given name comes first."""
    surnames = _surnames(words)
    if not surnames:
        return
    gap = rf"(?:{gap_between([words[0], words[-1]], ' -_+')}|\.)"
    surname = f"(?:{'|'.join('[ _-]*'.join(map(word_pattern, run)) for run in surnames)})"
    initial = re.escape(plain(words[0])[0].upper())
    given = word_pattern(words[0]) if len(words[0]) > 1 else f"{initial}[a-z]+"
    middle = rf"(?:(?:{_INITIAL}){{1,3}}|{_CAPITAL}[a-z]+ |[a-z]\. )"
    yield rf"{given}{gap}{middle}?{surname}"
    yield rf"{surname}(?:, *|{gap}){given}(?: {_CAPITAL}\.)*"
    yield rf"(?![AI] ){initial}\.?[ -]*(?:{_INITIAL}){{0,2}}(?<=[. ]){_AS_A_NAME}{surname}"
    yield rf"{_AS_A_NAME}{surname},? {initial}(?:\.?-?{_CAPITAL}){{0,2}}(?![-\d])"
    yield _TITLE + surname


def _initials(words: list[str]) -> Iterator[str]:
    """Patterns for initials such as J.D., S.O'B. and JvdB. Bare capitals may be the paper's SD or OR, and are left."""
    letters = [plain(word[:3] if word[1:2] == "'" else word[0]) for word in words]
    if len(letters) > 1:
        yield r"\. ?".join(map(re.escape, letters)) + r"\."
        if not re.fullmatch(f"{_CAPITAL}+", "".join(letters)) and letters[0].isupper():
            yield r"\.?".join(map(re.escape, letters))


def _chinese_names(entry: str) -> list[str]:
    """The Chinese names in an entry, without titles, and without the spaces that pad a short name."""
    bare = re.sub(rf"(?<=[{HAN}])\s+(?=[{HAN}])", "", entry)
    names = (re.sub(f"{_CHINESE_TITLE}+$", "", run) for run in re.findall(f"[{HAN}]+", bare))
    return [name for name in names if len(name) > 1]


def surname_in(entry: str) -> list[str]:
    """The last word of each name in an entry, unless that is an initial."""
    return [words[-1] for words in _readings(entry) if len(words) > 1 and len(words[-1]) > 1]


def person_patterns(entry: str) -> Iterator[str]:
    """Patterns for an author's entry, which may have titles and degrees, and the surname first or last.

    A surname alone is left, since it may be a method's name or a cited author's. Its possessive is masked unless it
    names a method or a disease.
    """
    for words in _readings(entry):
        yield gap_between(words, " -_+.").join(map(word_pattern, words))
        yield from _initials(words)
        yield from _forms(words)
        yield from _forms([*words[1:], words[0]])
    for surname in surname_in(entry):
        if surname.lower() not in vocabulary.STATISTICIANS:
            yield f"(?![a-z]){word_pattern(surname)}(?='s?(?![a-z]))(?!'s?{vocabulary.EPONYM})"
    for name in _chinese_names(entry):
        yield word_pattern(name)
        yield f"{name[0]}{name[1]}?{_CHINESE_TITLE}"
