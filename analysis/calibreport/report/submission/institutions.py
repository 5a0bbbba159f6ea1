"""The ways in which a text names an institution or its place, given an affiliation or a funding statement."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from calibreport.report.submission import vocabulary
from calibreport.report.submission.matching import HAN, gap_between, plain, word_pattern, words_of

_BETWEEN_PIECES = re.compile(rf"[,;/()\n\uff0c\uff1b\uff08\uff09、。]|\s[-–—]\s|\sat\s|(?<=[{HAN}])[\s\d]+")
_CAPITALISED = r"(?:Ste?\. )?[A-Z][\w&'-]+"
_PROPER_NAME = re.compile(rf"\b{_CAPITALISED}(?: (?:(?:of|for|and|the|de|&) )*{_CAPITALISED})+|\b[A-Z]{{3,}}\b", re.A)
_CHINESE_FUNDER = re.compile(f"(?:(?![由受到获和及与谢了])[{HAN}]){{2,}}?(?:基金会?|计划|大学|医院|委员会)")
_CHINESE_BODY = "大学|医院|学院|科学院|研究院|研究所|中心"
_SAME_WORDS = (("st", "saint", "ste", "sainte", "sankt"), ("and", "&"), ("centre", "center"), ("dept", "department"))


def _key(word: str) -> str:
    """A word as the vocabulary spells it."""
    return plain(word).lower().replace("'", "")


def _is_body(word: str) -> bool:
    """Whether a word such as "hospital" or "unit" makes the name of an organisation."""
    return bool(vocabulary.BODY.fullmatch(_key(word)))


def _is_distinctive(word: str) -> bool:
    """Whether a word is more than a field, a link word, a number or a kind of organisation."""
    key = _key(word)
    if any(key in words for words in (vocabulary.ORDINARY, vocabulary.ADDRESS, vocabulary.LINKS)):
        return False
    return not (vocabulary.FIELD.fullmatch(key) or _is_body(word) or key.isdigit() or len(key) == 1)


def _is_country(words: list[str]) -> bool:
    return "".join(_key(word) for word in words if _key(word) not in ("the", "and", "&")) in vocabulary.COUNTRIES


def _phrase(words: list[str], capitalised: bool = False) -> str:
    """The pattern for `words` in a row, with any punctuation, and with or without possessive endings."""
    patterns = []
    for at, word in enumerate(words, 1):
        same = next((group for group in _SAME_WORDS if _key(word) in group), None)
        if same:
            pattern = f"(?i:{'|'.join(same)})"
        elif at < len(words) and len(word) > 2:
            pattern = word_pattern(re.sub("(?i)'?s$", "", word)) + "(?i:'?s){0,2}"
        else:
            pattern = word_pattern(word)
        patterns.append(f"(?![a-z]){pattern}" if capitalised and _key(word) not in vocabulary.LINKS else pattern)
    return gap_between(words, " -_+.,'\"“”()").join(patterns)


def _shortened(words: list[str]) -> Iterator[list[str]]:
    """The shorter names of an organisation: "X University" for "X University Medical School" or "University of X"."""
    for end in range(2, len(words)):
        start = words[:end]
        last, following = start[-1], words[end]
        complete = _is_body(last) or (_is_distinctive(last) and not _is_distinctive(following))
        if complete and any(map(_is_body, start)) and any(map(_is_distinctive, start)):
            yield start
    match [_key(word) for word in words]:
        case ["university", "of", _, *_]:
            yield [*words[2:], "University"]
        case [_, *_, "university"]:
            yield ["University", "of", *words[:-1]]


def _familiar(words: list[str]) -> Iterator[str]:
    """Patterns for what staff call their hospital: "St Mary's" and "John Radcliffe", or "Royal Infirmary"."""
    end = next((at for at, word in enumerate(words) if vocabulary.HOSPITAL.fullmatch(_key(word))), 0)
    name = list(takewhile(lambda word: _is_distinctive(word) or _key(word) in ("and", "&"), words[:end]))
    partners = [list(part) for is_name, part in groupby(name, _is_distinctive) if is_name]
    for part in [name, *partners]:
        if part and (len(part) > 1 or part[0].endswith("'s")):
            yield _phrase(part, capitalised=True) + f"(?!{vocabulary.EPONYM})"
    if len(name) == end > 1 and _key(words[end]) == "infirmary":
        yield _phrase(words[end - 1 : end + 1], capitalised=True)


def _place_pattern(words: list[str]) -> str:
    """The pattern for a town, or a name without a word such as "hospital". It spares a score called after it."""
    name = "".join(words)
    if name.isupper() and len(name) < 6:
        return re.escape(plain(" ".join(words))) + f"(?!{vocabulary.EPONYM})"
    return _phrase(words, capitalised=_key(name) in vocabulary.PLACES_THAT_ARE_WORDS) + f"(?!{vocabulary.EPONYM})"


def _chinese_patterns(piece: str) -> Iterator[str]:
    """Patterns for the piece, each organisation that it begins with, and each hospital or university within it."""
    ends = [match.end() for match in re.finditer(_CHINESE_BODY, piece)]
    if not ends:
        place = re.sub("^中国|(?<=..)[省市]$", "", piece)
        towns = re.split("(?<=..)[省市]", place)
        if not piece.endswith(vocabulary.CHINESE_FIELDS):
            yield from (word_pattern(town) for town in towns if len(town) > 1)
        return
    names = [piece, *(piece[:end] for end in ends)]
    for start, end in zip([0, *ends], ends, strict=False):
        if piece[:end].endswith(("医院", "大学")):
            names.append(piece[start:end].removeprefix("附属"))
    yield from (word_pattern(name) for name in names if len(name) > 3)


def _piece_patterns(words: list[str]) -> Iterator[str]:
    """Patterns for one piece of an address. A country, a field and a kind of ward give none."""
    if _is_country(words) or vocabulary.WARD.fullmatch(" ".join(map(_key, words))):
        return
    if re.fullmatch(f"[{HAN}]+", "".join(words)):
        yield from _chinese_patterns("".join(words))
    elif not any(map(_is_distinctive, words)):
        main_words = [word for word in words if _key(word) not in vocabulary.LINKS and not word.isdigit()]
        if any(map(_is_body, words)) and len(main_words) > 1:  # In lower case, "university hospital" names nobody.
            yield _phrase(words, capitalised=len(main_words) == 2)
    elif any(map(_is_body, words)):
        yield from map(_phrase, [words, *_shortened(words)])
        yield from _familiar(words)
    elif len(plain("".join(words))) > 2:  # A state's two letters may be the paper's OR or MD.
        yield _place_pattern(words)


def _pieces(affiliation: str) -> Iterator[list[str]]:
    """The words of each piece of an address, and again without a postcode and the state's letters before it."""
    for piece in _BETWEEN_PIECES.split(affiliation):
        for text in dict.fromkeys([piece, re.sub(r"(?:\b[A-Z]{2,3} )?\S*\d\S*|\b[A-Z]{2}$", " ", piece)]):
            if words := words_of(re.sub(r"(?i)^\s*the\s", "", text)):
                yield words


def affiliation_patterns(affiliation: str) -> Iterator[str]:
    """Patterns for an affiliation as a whole, and for every piece of it that could identify its author."""
    pieces = list(_pieces(affiliation))
    patterns = [pattern for words in pieces for pattern in _piece_patterns(words)]
    yield from patterns
    if patterns and len(_BETWEEN_PIECES.split(affiliation.strip())) > 1:
        yield _phrase(words_of(affiliation))


def distinctive_words(affiliation: str) -> list[str]:
    """The words that may give an affiliation away even alone."""
    words = (word for piece in _pieces(affiliation) if not _is_country(piece) for word in piece)
    return [word for word in words if len(word) > 3 and _is_distinctive(word) and not _is_country([word])]


def funder_patterns(statement: str) -> Iterator[str]:
    """Patterns for the proper names in a funding statement."""
    text = plain(statement)
    for name in _PROPER_NAME.findall(text) + _PROPER_NAME.findall(text.replace(" and ", ", ")):  # "And" may list two.
        yield from _piece_patterns(words_of(name.removeprefix("The ")))
    yield from map(word_pattern, _CHINESE_FUNDER.findall(statement))


def funder_words(statement: str) -> list[str]:
    """The words of a funding statement that have a capital within a sentence, and may name a funder even alone."""
    return distinctive_words(", ".join(re.findall(r"(?<=[^.!?] )[A-Z][a-z]+", plain(statement))))
