"""Units that people type after a number, and whether the number means the same without them."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.text import fold

_CONVERTIBLE: dict[str, dict[str, tuple[float, str]]] = {
    "time": {
        "years": (365.25, "year yr yrs y yo y/o y.o yearsold yearold yrsold 岁 歲 周岁 年"),
        "months": (30.44, "month mo mos mth mths monthsold 个月 個月 月"),
        "weeks": (7, "week wk wks w 周 週"),
        "days": (1, "day d 天"),
        "hours": (1 / 24, "hour hr hrs h 小时"),
        "minutes": (1 / 1440, "minute min mins 分钟"),
        "seconds": (1 / 86400, "second sec secs s 秒"),
    },
    "mass": {
        "kg": (1, "kgs kilogram kilograms 公斤 千克"),
        "斤": (0.5, ""),
        "lb": (0.4536, "lbs pound pounds 磅"),
        "g": (1e-3, "gram grams 克"),
        "mg": (1e-6, "毫克"),
        "μg": (1e-9, "ug mcg 微克"),
    },
    "length": {
        "m": (1, "米"),
        "inches": (0.0254, "inch"),
        "cm": (0.01, "厘米 公分"),
        "mm": (0.001, "毫米"),
    },
    "volume": {"l": (1, "升"), "ml": (0.001, "cc 毫升")},
    "pressure": {"mmhg": (1, "毫米汞柱"), "kpa": (7.5, "")},
}
"""For each kind of quantity, its units with their sizes and their other spellings."""
_ALONE = {"bpm": "次/分 次/min /min beats/min", "kg/m2": "kg/m^2", "°c": "℃", "°f": "℉", "points": "point pts"}
_KIND = {unit: kind for kind, sizes in _CONVERTIBLE.items() for unit in sizes}
_SPELLINGS = _ALONE | {unit: others for sizes in _CONVERTIBLE.values() for unit, (_, others) in sizes.items()}
_UNIT_OF = {spelling: unit for unit, others in _SPELLINGS.items() for spelling in (unit, *others.split())}
_CONCENTRATION = re.compile(r"[kmμunpf]?(g|mol|i?u|eq)/[dmμu]?l")
_NUMBER_AND_REST = re.compile(r"([<>≤≥]?=? ?[+−-]?[\d.,]*\d) ?([^\d.,].{0,24})")
_AGE = re.compile(r"(?<![a-z])(?<!gestational.)age(?![a-z])|年龄|年齡")
_USUAL = ("years", "kg", "cm")
_SHORT_FOR_OTHER_THINGS = ("min", "hr", "second")


class Measurement(NamedTuple):
    number: str
    unit: str
    """One spelling for each unit, or nothing if the cell has none."""


def _compact(text: str) -> str:
    return fold(text).replace(" ", "").replace("²", "2").rstrip(".")


def named(text: str) -> str:
    """The unit that `text` spells, or nothing."""
    spelling = _compact(text)
    if _CONCENTRATION.fullmatch(spelling):
        return re.sub(r"u(?=g|mol|l$|iu)", "μ", spelling)
    return _UNIT_OF.get(spelling, "")


@lru_cache(maxsize=64)
def _bracketed(heading: str) -> list[str]:
    return [_compact(text) for text in re.findall(r"[(\[]([^()\[\]]+)[)\]]", fold(heading))]


def split(text: str, heading: str) -> Measurement:
    """A cell's number and its unit, which is a well-known one or stands in brackets in the `heading`.

    >>> split("72岁", "age"), split("2b", "stage")
    (Measurement(number='72', unit='years'), Measurement(number='2b', unit=''))
    """
    if text[-1:].isdigit() and "/" not in text:
        return Measurement(text, "")
    if match := _NUMBER_AND_REST.fullmatch(fold(text)):
        rest = _compact(match[2])
        if unit := named(rest) or (rest if rest != "%" and rest in _bracketed(heading) else ""):
            return Measurement(match[1], unit)
    return Measurement(text, "")


def stated(heading: str, typed: str) -> str:
    """The unit that a heading states, if any. Outside brackets, it counts only if it is of the kind that is `typed`.

    >>> stated("年龄(岁)", "months"), stated("weight_kg", "lb"), stated("weight_at_1_year", "kg")
    ('years', 'kg', '')
    """
    bracketed = [named(text) or text for text in _bracketed(heading) if named(text) or text == typed]
    if bracketed:
        return typed if typed in bracketed else bracketed[-1]
    name = fold(heading)
    endings = (name[separator.end() :].replace("_", "/") for separator in re.finditer(r"[ _,/.]", name))
    clear = (text for text in endings if text not in _SHORT_FOR_OTHER_THINGS and not re.fullmatch("[a-z]", text))
    unit = next(filter(None, map(named, clear)), "")
    return unit if _KIND.get(unit) == _KIND.get(typed) else ""


def is_shared(heading: str, unit: str, with_unit: FloatArray, bare: FloatArray) -> bool:
    """Whether the `bare` numbers of a column, whose heading states no unit, are in the `unit` that others carry.

    People often type a unit just because it differs from the rest, as with an infant's age in months. So the two
    groups must be alike in size, and more alike than in any other unit.
    """
    bare, with_unit = np.abs(bare[bare != 0]), np.abs(with_unit[with_unit != 0])
    if not len(bare) or not len(with_unit):
        return True
    if unit != "years" and _AGE.search(fold(heading)):
        return False
    if unit != "years" and _KIND.get(unit) == "time" and len(with_unit) < len(bare):
        return False  # 20 hours among stays of about 20 days look no different.
    ratio = np.median(with_unit) / np.median(bare)
    sizes = {name: size for name, (size, _) in _CONVERTIBLE.get(_KIND.get(unit, ""), {}).items()}
    rivals = [ratio * sizes[unit] / size for name, size in sizes.items() if name != unit]
    if any(abs(np.log(rival)) <= abs(np.log(ratio)) for rival in rivals):
        return False
    within_range = bare.min() / 1.5 <= with_unit.min() and with_unit.max() <= 1.5 * bare.max()
    return bool(0.5 <= ratio <= 2 or (unit in _USUAL and within_range))
