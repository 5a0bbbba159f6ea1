"""Looks over each column for what would spoil an analysis: identifiers, dates, text, missing codes and leaks."""

import datetime
import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.core.errors import StudyError
from calibreport.core.text import tidy
from calibreport.data.checks.odd_values import missing_codes
from calibreport.data.columns import ColumnReader, as_missing
from calibreport.data.leaks import Leak, leak_of

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|nr|no|mrn|ssn|uuid|seqn|index|row|key|identifier)$|^id[\W_]|^(patient|subject|record|case|pat|study)"
    r"[\W_]?(id|no|nr|num|number)?$)|[a-z]I[Dd]$|编号|序号"
)
_DATE = re.compile(
    r"(\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}日?|\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}[- ]?[A-Za-z]{3,9}[- ]?\d{2,4}"
    r"|[A-Za-z]{3,9} \d{1,2},? \d{4})([ T]\d.*)?"
)
_LEAKS = {"gives_outcome": "it", "missing_gives_outcome": "whether it is missing"}


@dataclass
class Profile:
    name: str
    reading: str = ""
    """How the column is read, in a few words."""
    unusable: str = ""
    """Why it is no predictor, if it is not."""
    doubts: list[str] = field(default_factory=list)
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


def _is_serial(name: str, values: FloatArray) -> bool:
    """Whether numbers count the rows, or are named and spread like an identifier."""
    if len(values) < 10 or (values % 1).any():
        return False
    distinct = len(np.unique(values))
    counting = distinct == len(values) and (np.ptp(values) < 1.05 * len(values) or (np.diff(values) > 0).all())
    return bool(counting or (_ID_NAME.search(name) and distinct > max(0.1 * len(values), 9)))


def _profile_categories(profile: Profile, values: pd.Categorical) -> None:
    levels = list(values.categories)
    shown = ", ".join(level if len(level) < 25 else level[:22] + "..." for level in levels[:6])
    profile.reading = f"{len(levels):,} categories ({shown}{', ...' if len(levels) > 6 else ''})"
    if len(levels) > 5 and len({re.sub(r"^[-\d.,]+ ?", "#", level) for level in levels}) == 1:
        profile.doubts.append("its cells look like numbers with a unit, but are read as categories; remove the unit")
    if len(levels) > 10 and np.mean([len(level.split()) for level in levels]) > 4:
        profile.unusable = "looks like free text"
    elif len(levels) > max(20, 0.5 * values.notna().sum()):
        spaced = np.mean([" " in level for level in levels]) > 0.5
        profile.unusable = "looks like free text" if spaced else "looks like an identifier"
    elif len(levels) > 20 and _ID_NAME.search(profile.name):
        profile.unusable = "looks like an identifier"


def _profile_numbers(profile: Profile, values: FloatArray) -> None:
    profile.reading = f"numbers from {values.min():.6g} to {values.max():.6g}"
    if _is_serial(profile.name, values):
        profile.unusable = "looks like an identifier"
    else:
        profile.codes = missing_codes(values)


def profile_column(reader: ColumnReader, name: str, outcome: IntArray, categorical: bool = False) -> Profile:
    profile = Profile(name)
    if name in reader.table.unreadable or (is_date(reader.table.frame[name]) and not categorical):
        return Profile(name, "dates", "looks like a date")
    try:
        values = reader.predictor(name, categorical, infinite="logit" in name.lower())
    except StudyError as error:
        return Profile(name, "unreadable", doubts=[f"{error.found}. {error.hint}".rstrip(".")])
    present = pd.Series(values).dropna()
    if isinstance(values, pd.Categorical):
        _profile_categories(profile, values)
    elif len(present):
        _profile_numbers(profile, present.clip(-1e300, 1e300).to_numpy())
    if len(present) < len(values):
        profile.reading = f"{profile.reading or 'empty'}; {len(values) - len(present):,} missing"
    if pd.Series(values).nunique(dropna=not isinstance(values, pd.Categorical)) < 2:
        profile.unusable = "is constant"
    profile.leak = None if profile.unusable else leak_of(values, outcome)
    if profile.leak in _LEAKS:
        profile.unusable = f"may be a leak: {_LEAKS[profile.leak]} all but gives the outcome away"
    if profile.codes:
        profile.doubts.append(
            f"{' and '.join(profile.codes)} may be a code for missing; if so, "
            f"add {as_missing(name, ', '.join(profile.codes))}"
        )
    return profile
