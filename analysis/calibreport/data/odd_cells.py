"""What is wrong with a cell that stands among numbers and is none, and how to cure it."""

import re
from enum import Enum

from calibreport.core.text import fold

_NUMBER = r"[+−-]?[\d.,]*\d"
_ACCOUNTING = re.compile(r"\( ?[\d.,]*\d ?%? ?\)|[\d.,]*\d ?%?[−-]")
_RANGE = re.compile(rf"{_NUMBER} ?(-|–|—|~|〜|to|至|到) ?{_NUMBER}\D*")
_DECORATED = re.compile(rf"(~|≈|约|大约|about |approx\.? ?|ca?\. ?|[$€£¥] ?)?{_NUMBER}([^\da-z.,]\D*)?|\d+[.,]\d+\D+")
_UNDETECTED = re.compile(
    r"^[<>]|\b(b?l?lo[dq]|blq|bdl|undetect\w*|not detect\w*|below|neg(ative)?|trace)\b|未检出|未测出|阴性|低于|微量"
)
_NOTHING = re.compile(r"none|nil|no|never|zero|absent|无|没有|否|未见|零")
_AMOUNT = re.compile(
    r"(very )?(normal|abnormal|wnl|high|low|raised|elevated|positive|pos|yes|many|several|few|some|minimal|\++"
    r"|(one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(twen|thir|for|fif|six|seven|eigh|nine)ty)"
    r"\b.*)|正常|异常|偏?[高低]|升高|降低|阳性|有|是|[少中大多]量|少许|[半一二两三四五六七八九十百]+.{0,2}"
)


class Oddity(Enum):
    """A kind of odd cell. Its value is what is said of such a cell, and the cure."""

    LIMIT = (
        "lies beyond a detection limit",
        "A value beyond a limit is not missing: set `data.detection_limit` to `half` (a value below the limit is half "
        "of it) or `limit`.",
    )
    UNIT = (
        "has a unit that the other cells may not share",
        "Convert each number to the column's one unit, and write it without the unit.",
    )
    ACCOUNTING = (
        "may be a negative number, as accountants write one",
        "Put a minus sign before a negative number, and no bracket or dash beside any other. In Excel, the format "
        "General does that.",
    )
    RANGE = ("is not a number but a range", "Write one number for a range.")
    MORE = ("is not a number alone", "Write just the number, and move any remark to another column.")
    UNDETECTED = (
        "is not a number but a laboratory's finding",
        "If it is below a detection limit, write that limit, as in <0.01, and set `data.detection_limit`.",
    )
    NOTHING = ("is not a number, and may mean zero", "Write 0 for zero, and leave a cell empty if nothing is known.")
    AMOUNT = ("is not a number but a value in words", "Write the value in digits.")
    WORD = ("is not a number", "Correct it.")

    def __init__(self, finding: str, cure: str) -> None:
        self.finding, self.cure = finding, cure


def oddity_of(text: str) -> Oddity:
    """The kind of a cell that cannot be read as a number. Only a `WORD` could be a code for a missing value.

    >>> [oddity_of(text).name for text in ("(0.79)", "60-65", "5.2↑", "未检出", "无", "lost")]
    ['ACCOUNTING', 'RANGE', 'MORE', 'UNDETECTED', 'NOTHING', 'WORD']
    """
    key = fold(text)
    if _ACCOUNTING.fullmatch(key):
        return Oddity.ACCOUNTING
    if _RANGE.fullmatch(key):
        return Oddity.RANGE
    if any(map(str.isdigit, key)):
        return Oddity.MORE
    if _UNDETECTED.search(key):
        return Oddity.UNDETECTED
    if _NOTHING.fullmatch(key):
        return Oddity.NOTHING
    return Oddity.AMOUNT if _AMOUNT.fullmatch(key) else Oddity.WORD


def holds_one_number(text: str) -> bool:
    """Whether a cell is one number with some marks or words about it, and so no code such as 2b or V45."""
    key = fold(text)
    return bool(_ACCOUNTING.fullmatch(key) or _DECORATED.fullmatch(key))


def is_numbered_label(text: str) -> bool:
    """Whether a cell could be a name such as 3号 or "12 East", or a month such as 3月."""
    return bool(re.fullmatch(r"\d+ ?[^\W\d]+", text))
