"""The full-width punctuation that a Chinese or Japanese keyboard types, where it can only be meant as YAML's."""

import re

from calibreport.core.errors import FULL_WIDTH_SIGNS
from calibreport.core.text import FULL_WIDTH

_DIGITS = {wide: plain for wide, plain in FULL_WIDTH.items() if chr(plain) in "0123456789."}
_OF_COLUMNS = re.compile(r"(derive|valid|labels|levels): *(#.*)?")
_LINE = re.compile(r"( *(?:- +)?)(?:([a-z_]+) *(?:\uff1a|:(?= |$)) *)?(.*)")
_QUOTED = re.compile(r"""("(?:[^"\\]|\\.)*"|'[^']*'| #.*)""")
_INNER_KEY = re.compile(r"(?:([{])|[,\uff0c]) *([a-z_]+) *\uff1a")


def _plain(value: str) -> str:
    """A list or a map. Beside Chinese text, a sign may be a part of it, unless it stands around one of our keys."""
    pieces = _QUOTED.split(value)
    for at in range(0, len(pieces), 2):
        translated = pieces[at].translate(str.maketrans(FULL_WIDTH_SIGNS)).translate(_DIGITS)
        pieces[at] = translated if translated.isascii() else _INNER_KEY.sub(_inner_key, pieces[at])
    return "".join(pieces)


def _value(value: str) -> str:
    if value.startswith(("[", "{", "\uff3b", "\uff5b")) or re.fullmatch("【[^】]*】 *", value):
        return _plain(value)
    return plain if re.fullmatch(r"[0-9.]+ *", plain := value.translate(FULL_WIDTH)) else value


def _inner_key(match: re.Match[str]) -> str:
    return f"{match[1] or ', '}{match[2]}: "


def _mended(line: str, of_columns: bool) -> str:
    """`of_columns` says that the line stands below a key whose own keys are the names of columns."""
    if of_columns and ": " not in line and line.count("\uff1a") == 1 and not line.lstrip().startswith(("#", "-")):
        name, value = line.split("\uff1a")
        return f"{name.rstrip()}: {_value(value.strip())}"
    match = _LINE.fullmatch(line)
    if line.isascii() or not match:
        return line
    indent, key, value = match.groups()
    return indent + (f"{key}: " if key else "") + _value(value)


def with_plain_punctuation(text: str) -> str:
    lines, block = [], None  # `block` is the indent of a key whose text follows on the lines below it.
    of_columns = False
    for line in re.split(r"\r?\n", text):
        indent = len(line) - len(line.lstrip())
        if block is None or (line.strip() and indent <= block):
            line = _mended(line, of_columns and indent > 0)
            of_columns = bool(_OF_COLUMNS.fullmatch(line)) if line[:1].isalpha() else of_columns
            block = indent if re.search(r": +[|>][+-]? *$", line) else None
        lines.append(line)
    return "\n".join(lines)
