"""Looks over each column for what would spoil an analysis: identifiers, dates, text, missing codes and leaks."""

import datetime
import re
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.errors import StudyError
from calibreport.core.text import spaced, tidy
from calibreport.data.checks.odd_values import missing_codes
from calibreport.data.columns import ColumnReader
from calibreport.data.identifiers import headed_as_identifier, holds_names, numbers_records
from calibreport.data.leaks import Leak, leak_of

NoPredictor = Literal["name", "identifier", "date", "free_text"]
LOOKS_LIKE: dict[NoPredictor, str] = {
    "name": "looks like a name",
    "identifier": "looks like an identifier",
    "date": "looks like a date",
    "free_text": "looks like free text",
}
UNREADABLE = "unreadable"

_DATE_HEADING = re.compile(r"(.* )?(date|dob|birthdate)|date (of )?\w+|.*日期")
_NOTE_HEADING = re.compile("(.* )?(notes?|comments?|remarks?)|.*(备注|主诉|现病史)")
_WITH_UNIT = re.compile(r"(-?[\d.,]*\d) ?([^\d\s.,/].*)")
_DATE = re.compile(
    r"(\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}日?|\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}[- ]?[A-Za-z]{3,9}[- ]?\d{2,4}"
    r"|[A-Za-z]{3,9} \d{1,2},? \d{4})([ T]\d.*)?"
)
_LEAKS: dict[Leak, str] = {
    "gives_outcome": "it all but gives the outcome away",
    "missing_gives_outcome": "whether it is missing all but gives the outcome away",
    "contains_outcome": "one of its values rules an outcome out",
}


@dataclass
class Profile:
    name: str
    reading: str = ""
    """How the column is read, in a few words."""
    unusable: str = ""
    """Why it is no predictor, if it is not."""
    fault: str = ""
    """Why it cannot be read, and the cure."""
    values: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    leak: Leak | None = None
    codes: list[str] = field(default_factory=list)
    """Numbers that may stand for a missing value."""


def is_date(column: pd.Series) -> bool:
    sample = column.dropna().head(200).tolist()
    dates = [
        isinstance(cell, datetime.date | datetime.time) or bool(_DATE.fullmatch(tidy(cell)))
        for cell in sample
        if tidy(cell)
    ]
    return bool(dates) and np.mean(dates).item() >= 0.8


def _are_dates(name: str, values: FloatArray) -> bool:
    """Whether numbers spell days as 20210315 does, or count them under a date's heading, as a workbook does."""
    distinct = np.unique(values)
    if len(distinct) < 10:
        return False
    if _DATE_HEADING.fullmatch(spaced(name)) and np.median(distinct) > 5000:
        return True
    year, month, day = distinct // 10_000, distinct // 100 % 100, distinct % 100
    return bool(((year >= 1900) & (year < 2100) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())


def have_a_unit(levels: list[str]) -> bool:
    """Whether texts are numbers with one unit. Grades that count up, such as 1级 to 6级, are categories."""
    matches = [match for level in levels if (match := _WITH_UNIT.fullmatch(level))]
    if len(levels) <= 5 or len(matches) < len(levels) or len({match[2] for match in matches}) > 1:
        return False
    return not {match[1] for match in matches} <= set(map(str, range(min(len(levels), 12) + 1)))


def _why_no_category(name: str, values: pd.Categorical) -> NoPredictor | None:
    levels = [str(level) for level in values.categories]
    rows = int(values.notna().sum())
    if len(levels) < 2:
        return None
    if is_date(pd.Series(levels)):
        return "date"
    if holds_names(name, levels):
        return "name"
    if headed_as_identifier(name, len(levels), rows):
        return "identifier"
    # A word of Chinese has about two characters, and no space after it.
    words = np.mean([len(re.findall(r"[\u4e00-\u9fff]{1,2}|[^\s\u4e00-\u9fff]+", level)) for level in levels[:2000]])
    mostly_single = np.mean(values.value_counts() == 1) > 0.5
    if _NOTE_HEADING.fullmatch(spaced(name)) and len(levels) > 2 and mostly_single:
        return "free_text"
    if len(levels) > 10 and words > 4 and mostly_single:
        return "free_text"
    if len(levels) > max(20, 0.5 * rows) and not have_a_unit(levels):
        return "free_text" if words > 1.5 else "identifier"
    return None


def why_no_predictor(name: str, values: FloatArray | pd.Categorical) -> NoPredictor | None:
    """What a column holds if, by its heading and its values, that is nothing to predict from.

    >>> why_no_predictor("x", 2021000000 + np.arange(50.0) ** 3), why_no_predictor("cost", np.arange(50.0) ** 3)
    ('identifier', None)
    """
    if isinstance(values, pd.Categorical):
        return _why_no_category(name, values)
    present = values[np.isfinite(values)]
    if _are_dates(name, present):
        return "date"
    return "identifier" if numbers_records(name, present) else None


def _profile_categories(profile: Profile, values: pd.Categorical) -> None:
    levels = list(values.categories)
    profile.reading = f"{len(levels):,} categories"
    if not profile.unusable:
        shown = ", ".join(level if len(level) < 25 else level[:22] + "..." for level in levels[:6])
        profile.reading += f" ({shown}{', ...' if len(levels) > 6 else ''})"
    if len(levels) > 20 and all(re.fullmatch(r"\d{2,3} ?/ ?\d{2,3}", level) for level in levels):
        profile.unusable = "has two numbers in each cell (to use them, give each its own column)"
    if len(levels) > 20 and have_a_unit(levels):
        profile.fault = f"its cells, such as {levels[0]!r}, have a unit that is not known. Remove the unit."


def numbers_read(values: pd.Series) -> str:
    return f"numbers from {values.min():.6g} to {values.max():.6g}" if values.count() else "empty"


def gaps_read(values: pd.Series) -> str:
    return f"; {missing:,} missing" if (missing := int(values.isna().sum())) else ""


def _unreadable(reader: ColumnReader, name: str, error: StudyError) -> Profile:
    """A column of numbers with some other cells. Where it identifies people, as with a last X, that is no fault."""
    texts = reader.categories(name)
    digits = pd.to_numeric(pd.Series(texts.categories), errors="coerce").dropna().to_numpy(dtype=float)
    issued = (digits > 1e5).all() and numbers_records(name, digits)
    if headed_as_identifier(name, len(texts.categories), len(texts)) or issued:
        return Profile(name, "numbers and texts", LOOKS_LIKE["identifier"])
    return Profile(name, UNREADABLE, fault=f"{error.found}. {error.hint}")


def profile_column(reader: ColumnReader, name: str, outcome: IntArray, categorical: bool = False) -> Profile:
    """How a column is read, and what speaks against it. The cells of one that is no predictor are never quoted."""
    if name in reader.table.unreadable or (is_date(reader.table.frame[name]) and not categorical):
        return Profile(name, "dates", LOOKS_LIKE["date"])
    try:
        values = reader.predictor(name, categorical, infinite="logit" in name.lower())
    except StudyError as error:
        return _unreadable(reader, name, error)
    reason = why_no_predictor(name, values)
    meant = categorical and reason == "date"
    profile = Profile(name, unusable=LOOKS_LIKE[reason] if reason and not meant else "", values=pd.Series(values))
    present = pd.Series(values).dropna()
    if isinstance(values, pd.Categorical):
        _profile_categories(profile, values)
    elif profile.unusable:
        profile.reading = "numbers"
    else:
        profile.reading = numbers_read(present)
        profile.codes = missing_codes(present.clip(-1e300, 1e300).to_numpy())
    profile.reading += gaps_read(profile.values)
    if pd.Series(values).nunique(dropna=not isinstance(values, pd.Categorical)) < 2:
        profile.unusable = "is constant"
    profile.leak = None if profile.unusable else leak_of(values, outcome)
    if profile.leak:
        profile.unusable = f"may be a leak: {_LEAKS[profile.leak]}"
    return profile
