"""One spelling for cells that people type in several ways."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_NO_AND_YES = [("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("否", "是"), ("无", "有")]
_ANSWERS = list(zip(*_NO_AND_YES, strict=True))
"""The words for no, and the words for yes."""
FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_ROMAN_NUMERALS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2160, 0x2180)}
_PLAIN_FORMS: dict[int, int | str] = {**FULL_WIDTH, **_ROMAN_NUMERALS, **str.maketrans("【】。", "[].")}
MISSING_EVERYWHERE = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", ".", "?", "\\n", "nat", "#null!", "#div/0!", "#value!"}
    | {"[not available]", "[not applicable]", "[not evaluated]", "[not reported]", "[unknown]", "[discrepancy]"}
    | {"[pending]", "'--"}
)
"""Folded spellings that mean a missing value in any column. Those in brackets, and '--, are from cancer registries."""

_UNRECORDED = {
    *("not recorded", "not documented", "not reported", "not available", "not stated", "not collected", "no data"),
    *("unrecorded", "#num!", "#ref!", "#name?", "#nv"),
    *("不详", "不詳", "未详", "缺失", "未记录", "未记载", "无记录", "未填", "未填写", "未提供", "无数据", "无资料"),
    *("未查", "未测", "未測", "未检", "未檢", "未检查", "未检测", "未测量", "未测定", "没查", "没测"),
}
"""Spellings that say that nothing was recorded, and so are no answer among categories."""
_RECORDED = {"recorded", "documented", "reported", "available", "stated", "collected", "已查", "已测", "已检", "已记录"}
_RECORDED |= {"已检查", "已检测", "已填", "已填写", "已提供", "有记录", "野生型", "扩增", "未缺失", "无缺失"}
"""Answers beside which those are answers too: the column tells what was recorded, or 缺失 is a gene's deletion."""
_UNANSWERED = {
    *("/", "\\", "—", "——", "not done", "not performed", "not tested", "not measured", "not assessed", "not checked"),
    *("not evaluated", "not examined", "not known", "not specified", "unavailable", "pending", "don't know"),
    *(
        "未知",
        "不明",
        "不清",
        "不清楚",
        "不知道",
        "未做",
        "没做",
        "未评估",
        "未评",
        "待查",
        "拒查",
        "拒测",
        "暂无",
        "暂缺",
    ),
}
"""Spellings that leave a question of yes or no open, but may be answers to another, as "not done" is for surgery."""
_TWO_ANSWERS = [
    *map(set, _NO_AND_YES),
    *({"negative", "positive"}, {"absent", "present"}, {"normal", "abnormal"}, {"female", "male"}),
    *({"阴性", "阳性"}, {"正常", "异常"}, {"女", "男"}),
    *({"alive", "dead"}, {"存活", "死亡"}, {"生存", "死亡"}),
]

MISSING_AMONG_NUMBERS = MISSING_EVERYWHERE.union(
    _UNRECORDED,
    _UNANSWERED,
    ("-", "--", "---", "–", "..", "...", "…", "*", "missing", "(missing)", "unknown", "unk", "not applicable"),
    ("nd", "n.d.", "n/d", "k.a.", "不适用", "缺"),
)
"""Spellings that mean a missing value among numbers. Among categories, some may be real answers.

"none" and 无 are not among them, since they may mean zero. Nor is "not detected".
"""
LOST_TO_FOLLOW_UP = frozenset({"lost to follow-up", "lost to follow up", "lost to followup", "ltfu", "失访", "失訪"})
"""Spellings that leave an outcome of two classes unknown. In a time to an event they mean censoring."""


def tidy(cell: object) -> str:
    """A cell as text, without stray spaces, and with 1.0 written as 1.

    >>> tidy(" high  school "), tidy(2.0)
    ('high school', '2')
    """
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(unicodedata.normalize("NFC", str(cell)).translate(_INVISIBLE).split())


def fold(cell: object) -> str:
    """The key under which spellings of one name or label meet: case, full-width forms and a last full stop aside.

    >>> fold("Ⅱ级") == fold("II级")
    True
    """
    return re.sub(r"(?<=[^\W\d]{2})\.$", "", tidy(cell).translate(_PLAIN_FORMS).casefold())


def fold_category(cell: object) -> str:
    """The key of a category. It is that of `fold`, but genotypes such as AA, Aa and aa keep their case.

    II is taken for a numeral.
    """
    key = fold(cell)
    return tidy(cell).translate(FULL_WIDTH) if re.fullmatch(r"([a-hj-z])\1", key) else key


def spaced(name: str) -> str:
    """A name in lower case, with one space between its words and numbers.

    >>> spaced("OS.time"), spaced("daysToDeath"), spaced("risk_2.5y")
    ('os time', 'days to death', 'risk 2.5 y')
    """
    words = re.findall(r"\d+(?:\.\d+)?|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\dA-Za-z_]+", name.translate(FULL_WIDTH))
    return " ".join(words).casefold()


def gaps_among(categories: Iterable[str]) -> frozenset[str]:
    """The folded spellings that mean a missing value in a column that holds these categories.

    >>> "未做" in gaps_among(["有", "无", "未做"]), "未做" in gaps_among(["开腹", "腹腔镜", "未做"])
    (True, False)
    """
    answers = set(map(fold, categories)) - MISSING_AMONG_NUMBERS
    if answers & _RECORDED:
        return MISSING_EVERYWHERE
    if answers in _TWO_ANSWERS:
        return MISSING_EVERYWHERE | _UNRECORDED | _UNANSWERED
    return MISSING_EVERYWHERE | _UNRECORDED


def is_no_and_yes(levels: Sequence[str]) -> bool:
    return tuple(sorted(map(fold, levels))) in _NO_AND_YES


def means_no(word: str) -> bool:
    return fold(word) in (*_ANSWERS[0], "absent", "negative", "none", "never", "normal", "阴性", "正常")


def same_answer(first: str, second: str) -> bool:
    """Whether both are words for yes, or both for no.

    >>> same_answer("Y", "1"), same_answer("no", "TRUE")
    (True, False)
    """
    return any(fold(first) in words and fold(second) in words for words in _ANSWERS)


def match_level(wanted: str, levels: Sequence[str], codes: dict[str, str]) -> int | None:
    """The level that the study means: by its text, by its code in a labelled file, or as another word for yes."""
    keys = [fold(level) for level in levels]
    spellings = [fold(wanted), fold(codes.get(wanted, wanted))]
    if is_no_and_yes(keys):
        spellings += next((words for words in _ANSWERS if fold(wanted) in words), ())
    return next((keys.index(spelling) for spelling in spellings if spelling in keys), None)


def singular_and_plural(noun: str) -> tuple[str, str]:
    """Both forms of a regular English noun, from either.

    >>> singular_and_plural("images"), singular_and_plural("biopsy")
    (('image', 'images'), ('biopsy', 'biopsies'))
    """
    for pair in (("person", "people"), ("child", "children"), ("woman", "women"), ("man", "men"), ("mouse", "mice")):
        if noun in pair:
            return pair
    if re.search("[^aeiou]ies$", noun):
        return f"{noun[:-3]}y", noun
    if re.search("[^siu]s$", noun):
        return re.sub("(?<=ss|ch|sh|.x)es$|s$", "", noun), noun
    if re.search("[^aeiou]y$", noun):
        return noun, f"{noun[:-1]}ies"
    if re.search("(s|x|ch|sh)$", noun):
        return noun, f"{noun}es"
    return noun, f"{noun}s" if noun.isascii() else noun
