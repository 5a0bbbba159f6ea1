"""The full-width punctuation that a Chinese or Japanese keyboard types, where it can only be meant as YAML's."""

import re

from calibreport.core.errors import FULL_WIDTH_SIGNS

_LINE = re.compile(r"( *(?:- +)?)(?:([a-z_]+) *(?:\uff1a|:(?= |$)) *)?(.*)")
_QUOTED = re.compile(r"""("(?:[^"\\]|\\.)*"|'[^']*'| #.*)""")
_INNER_KEY = re.compile(r"(?:([{])|[,\uff0c]) *([a-z_]+) *\uff1a")


def _plain(value: str) -> str:
    """A list or a map. Beside Chinese text, a sign may be a part of it, unless it stands around one of our keys."""
    pieces = _QUOTED.split(value)
    for at in range(0, len(pieces), 2):
        translated = pieces[at].translate(str.maketrans(FULL_WIDTH_SIGNS))
        pieces[at] = translated if translated.isascii() else _INNER_KEY.sub(_inner_key, pieces[at])
    return "".join(pieces)


def _inner_key(match: re.Match[str]) -> str:
    return f"{match[1] or ', '}{match[2]}: "


def _mended(line: str) -> str:
    match = _LINE.fullmatch(line)
    if line.isascii() or not match:
        return line
    indent, key, value = match.groups()
    is_collection = value.startswith(("[", "{", "\uff3b", "\uff5b")) or re.fullmatch("【[^】]*】 *", value)
    return indent + (f"{key}: " if key else "") + (_plain(value) if is_collection else value)


def with_plain_punctuation(text: str) -> str:
    lines, block = [], None  # `block` is the indent of a key whose text follows on the lines below it.
    for line in re.split(r"\r?\n", text):
        indent = len(line) - len(line.lstrip())
        if block is None or (line.strip() and indent <= block):
            line = _mended(line)
            block = indent if re.search(r": +[|>][+-]? *$", line) else None
        lines.append(line)
    return "\n".join(lines)
