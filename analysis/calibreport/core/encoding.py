"""Which encoding a text file has."""

import codecs
import itertools
import math
import re

from calibreport.core.errors import StudyError, listing

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030"]
"""Given more to choose from, every detector that was tried misread far more small tables."""


def detect_encoding(content: bytes, key: str, hint: str) -> str:
    """Python's name for the encoding of `content`. `key` and `hint` go into the error if none fits."""
    from charset_normalizer import from_bytes

    # The library rates text as prose. By its own threshold it refuses some tables, and by its own ranking it reads
    # some valid UTF-8 as GB18030. UTF-16 of plain ASCII is valid UTF-8 too, but has zero bytes.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    utf_8 = [match for match in matches if "utf_8" in match.could_be_from_charset]
    best = utf_8[0] if utf_8 and b"\0" not in content else matches.best()
    if best is None:
        raise StudyError(key, "the text is not UTF-8, UTF-16, GB18030 or Windows-1252", hint)
    return codecs.lookup("utf-8-sig" if best.bom and best.encoding == "utf_8" else best.encoding).name


def guess_warning(content: bytes, encoding: str, advice: str) -> str:
    """A warning that shows some words as they were read, since only the user can check a guess. Empty for Unicode."""
    if encoding.startswith("utf"):
        return ""
    beyond_ascii = re.finditer(r"[A-Za-z]{0,20}[^\x00-\x7f][^\s,;|\"]{0,30}", content.decode(encoding))
    words = dict.fromkeys(match[0] for match in itertools.islice(beyond_ascii, 1000))
    return f"is not Unicode, and was read as {encoding}: {listing(words, 5)}. If those words are wrong, {advice}."
