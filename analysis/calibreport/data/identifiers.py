"""Tells the columns that name or number people, and whether one person has several rows."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import comb, pdtrc

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.text import spaced
from calibreport.data.columns import ColumnReader
from calibreport.data.headings import headed
from calibreport.data.table import Table
from calibreport.results.alerts import Alert

_PERSON = "(patient|pat|pt|subject|subj|participant|person|individual|client|customer|user|animal|mouse|child|case)"
_NUMBER = "(id|no|nr|num|number|code|key|identifier|barcode)"
_NAME = re.compile(
    rf"(.* )?({_PERSON}|first|last|full|given|family|middle|maiden|doctor|surgeon|physician) ?names?"
    r"|(.* )?(surname|forename|initials)|.*(姓名|名字).*"
)
_BARE_NAME = re.compile("names?|nom|nombre|nome|naam|vorname|nachname|患者|病人")
_OF_A_PERSON = re.compile(
    rf"{_PERSON} ?{_NUMBER}?|pid|mrn|seqn|eid|usubjid|ssn|(medical record|nhs|social security) ?{_NUMBER}"
    r"|.*(住院号|病案号|病历号|门诊号|身份证|医保号|(患者|病人|受试者|病例|住院|病案) ?(id|编号|号)).*"
)
"""The headings of a number that a person keeps from row to row."""
_OF_A_UNIT = re.compile(rf"(.* )?(id|uuid|identifier)|id .*|(record|study) ?{_NUMBER}|.*编号.*")
"""Those of any unit that may have several rows: a person, a family or a site."""
_OF_A_RECORD = re.compile(
    r"(.* )?(admission|encounter|chart|accession|registration|hospital|inpatient|bed|room|serial|row|sample|specimen)"
    rf" ?{_NUMBER}|rownames?|row|index|(.* )?(tele)?phone( {_NUMBER})?|tel|e ?mail|(.* )?address"
    r"|.*(序号|床号|床位号|电话|手机|联系方式|卡号|登记号|就诊号|流水号|病理号|标本号|样本号|检查号|影像号|住址|地址).*"
)
"""Those of other numbers and contact details, whose copies say nothing of who a row is."""
_PERHAPS_A_NUMBER = re.compile(r"(.* )?(no|nr|key)|record|study|seq ?no")
_MEASURED = re.compile(
    r".*(\b(age|count|costs?|charges?|price|income|salary|amount|total|dose|weight|volume|load|reads|size|area|score"
    r"|level|duration|(second|minute|hour|day|week|month|year)s?)\b|time\b|platelet|费|金额|收入|计数|量|时间|天数|年龄).*"
)
_SEX = re.compile("(patient )?(sex|gender)|male|female|(患者)?性别")
_BIRTH = re.compile("dob|(date|year) of birth|birth ?(date|day|dt|year)|born|出生(日期|年月日?|时间|年份)|生日")
_AGE = re.compile("(patient )?age( years?)?|(患者)?年龄( 岁)?")
_CHINESE_NAME = re.compile(
    "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪"
    "廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严莫孔向常張劉陳楊黃趙吳孫馬羅鄭謝許蔡葉]"
    r" ?[\u4e00-\u9fff*×]{1,2}"
)

_FEWEST = 10
"""With fewer different values, a column numbers groups and not people."""
_LONG = 10**8
"""No measurement in use has this size in all rows, to the last digit."""


def holds_names(name: str, levels: list[str]) -> bool:
    """Whether the different texts of a column are people's names, by its heading or by their Chinese surnames."""
    heading = spaced(name)
    if _NAME.fullmatch(heading):
        return len(levels) > 2
    if _BARE_NAME.fullmatch(heading):
        return len(levels) >= _FEWEST
    return len(levels) > 20 and np.mean([bool(_CHINESE_NAME.fullmatch(level)) for level in levels[:2000]]).item() > 0.7


def headed_as_identifier(name: str, distinct: int, rows: int) -> bool:
    """Whether a heading names an identifier, and the column has enough `distinct` values in its `rows` to be one."""
    heading = spaced(name)
    if distinct < _FEWEST:
        return False
    if _OF_A_PERSON.fullmatch(heading) or _OF_A_RECORD.fullmatch(heading):
        return True
    if _OF_A_UNIT.fullmatch(heading):
        return distinct > min(0.1 * rows, 20)
    return bool(_PERHAPS_A_NUMBER.fullmatch(heading)) and distinct > 0.9 * rows


def _is_flat(ordered: FloatArray) -> bool:
    """Whether sorted values spread evenly between their ends, as issued numbers do and measurements do not."""
    shares = (ordered - ordered[0]) / np.ptp(ordered)
    return len(ordered) >= 100 and bool(np.abs(shares - np.linspace(0, 1, len(ordered))).max() < 0.08)


def _are_issued(distinct: FloatArray, measured: bool) -> bool:
    """Whether sorted whole numbers look issued: long, of one length, and not rounded as a large measurement is."""
    low, middle, high = np.quantile(distinct, [0.05, 0.5, 0.95], method="nearest")
    # A workbook keeps 15 digits, and turns the rest into zeros.
    rounded = np.mean(distinct % 10 == 0) > 0.5 and middle < 1e15
    if low < 10**5 or rounded or int(np.log10(low)) != int(np.log10(high)):
        return False
    if low >= _LONG:
        return True
    share_a_start = high - low < 0.05 * middle
    return not measured and bool(share_a_start or _is_flat(distinct))


def numbers_records(name: str, values: FloatArray) -> bool:
    """Whether numbers, none of them missing, count the rows or were issued to people or records."""
    if len(values) < _FEWEST or (values % 1).any():
        return False
    distinct = np.unique(values)
    if headed_as_identifier(name, len(distinct), len(values)):
        return True
    measured = bool(_MEASURED.fullmatch(spaced(name)))
    if len(distinct) == len(values) and not measured:
        fills_its_range = np.ptp(values) < 1.05 * len(values)
        if fills_its_range or (len(values) >= 50 and (np.diff(values) > 0).all()):
            return True
    return len(distinct) >= max(20, 0.1 * len(values)) and _are_issued(distinct, measured)


def _traits(reader: ColumnReader, *patterns: re.Pattern[str]) -> list[IntArray]:
    """For each pattern that a heading matches, the codes of the first such column."""
    readable = [name for name in reader.table.columns if name not in reader.table.unreadable]
    return [reader.identifiers(name) for pattern in patterns for name in headed(pattern, readable)[:1]]


def _share_alike(codes: IntArray, traits: list[IntArray]) -> float:
    """The share of the rows that repeat a code which differ from its first row in no trait that both have."""
    _, firsts, groups = np.unique(codes, return_index=True, return_inverse=True)
    first = firsts[groups]
    alike = np.ones(len(codes), dtype=bool)
    for trait in traits:
        alike &= (trait == trait[first]) | (trait < 0) | (trait[first] < 0)
    return float(alike[(first != np.arange(len(codes))) & (codes >= 0)].mean())


def _more_than_namesakes(reader: ColumnReader, names: IntArray) -> bool:
    """Whether rows share a name, a sex and a birth date (or else an age) far more often than namesakes would."""
    births = _traits(reader, _BIRTH, _AGE)
    if not births:
        return False
    people = pd.DataFrame(np.column_stack([names, births[0], *_traits(reader, _SEX)]))
    people = people[(people[0] >= 0) & (people[1] >= 0)]
    repeats = int(people.duplicated().sum())
    namesakes, born_alike = (comb(people[column].value_counts(), 2).sum() for column in (0, 1))
    by_chance = namesakes * born_alike / max(comb(len(people), 2), 1)
    # Names come into fashion, so namesakes are nearer in age than strangers are.
    return repeats > 0 and bool(pdtrc(repeats - 1, 3 * by_chance) < 1e-4)


def repeated_identifiers(table: Table, rows: IntArray) -> Iterator[Alert]:
    """The columns which show that one person or unit has several rows: those of numbers first, then those of names.

    A unit with many rows is rather a site. A person's number whose rows differ in sex or birth date was issued twice.
    """
    reader = ColumnReader(table, rows)
    readable = [name for name in table.columns if name not in table.unreadable]
    personal = headed(_OF_A_PERSON, readable)
    names = headed(_NAME, readable) + headed(_BARE_NAME, readable)
    for name in dict.fromkeys([*personal, *headed(_OF_A_UNIT, readable), *names]):
        codes = reader.identifiers(name)
        known = int((codes >= 0).sum())
        distinct = len(np.unique(codes[codes >= 0]))
        if not _FEWEST <= distinct < known:
            continue
        if name in names:
            repeated = _more_than_namesakes(reader, codes)
        elif name in personal:
            repeated = _share_alike(codes, _traits(reader, _SEX, _BIRTH)) >= 0.75
        else:
            repeated = known <= 20 * distinct and not _OF_A_RECORD.fullmatch(spaced(name))
        if repeated:
            yield Alert(code="repeated_identifier", column=name, distinct=distinct, available=known)
