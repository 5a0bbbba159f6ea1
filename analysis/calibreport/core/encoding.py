"""Which encoding a text file has."""

import codecs
import re

from calibreport.core.errors import StudyError

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 2**20


def _decodes(content: bytes, encoding: str) -> bool:
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for start in range(0, len(content), _SAMPLE):
            decoder.decode(content[start : start + _SAMPLE], final=start + _SAMPLE >= len(content))
    except UnicodeError:
        return False
    return True


def _looks_chinese(sample: bytes) -> bool:
    """Most Western text also decodes as GB18030, but to rare characters in the middle of Latin words."""
    text = sample.decode("gb18030", errors="ignore")
    runs = set(re.findall(r"([A-Za-z]?)([^\x00-\x7f]+)([A-Za-z]?)", text))
    total = sum(len(run) for _, run, _ in runs)
    # The first byte of a mark or of an everyday character, in GB2312, is at most D7.
    common = sum(byte <= 0xD7 for _, run, _ in runs for byte in run.encode("gb2312", errors="ignore")[::2])
    in_words = all(len(run) == 1 and (before + after).islower() for before, run, after in runs)
    return common >= 0.7 * total and not in_words


def _looks_western(sample: bytes) -> bool:
    """Accented letters come singly or in pairs; whole words of them are another alphabet."""
    return not re.search(rb"[\x80-\x9f\xa1-\xff]{4}", sample)


def detect_encoding(content: bytes, key: str, hint: str) -> str:
    """UTF-8, UTF-16, UTF-32, GB18030 or Windows-1252. Anything else is an error at `key`."""
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    head = content[:4096]
    if head.count(0) > len(head) / 8:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    if content.isascii() or _decodes(content, "utf-8"):
        return "utf-8"
    first = re.search(rb"[\x80-\xff]", content)
    start = max(first.start() - 1, 0) if first else 0
    sample = content[start : start + _SAMPLE]
    # In GB18030, many accented Latin letters take four bytes with digits inside, which Western text never has.
    four_bytes = re.search(rb"[\x81-\x84][0-9][\x81-\xfe][0-9]", sample)
    if _decodes(content, "gb18030") and (four_bytes or _looks_chinese(sample)):
        return "gb18030"
    if _looks_western(sample) and _decodes(content, "cp1252"):
        return "cp1252"
    raise StudyError(key, "the text is not UTF-8, UTF-16, GB18030 or Windows-1252", hint)
