"""Drafts the roles of the columns: those that are no predictors, their missing codes, a cluster and a split."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from calibreport.core.errors import listing
from calibreport.core.outcomes import Outcome
from calibreport.core.text import fold
from calibreport.data.checks.follow_up import is_follow_up
from calibreport.data.checks.odd_values import OLDEST, impossible_ages
from calibreport.data.determined import determined_columns
from calibreport.data.leaks import gaps_go_with_outcome, leak_into
from calibreport.data.profile import Profile, gaps_read, numbers_read
from calibreport.study.drafting.exports import is_prediction
from calibreport.study.drafting.sheet import LISTED, Draft

_PARTS = {
    "train": "train|training|development|derivation|训练[集组]|建模[集组]",
    "calibration": "calibration|calib|cal|validation|valid|val|验证[集组]",
    "test": "test|testing|测试[集组]",
}


def split_among(profiles: Sequence[Profile], needed: set[str]) -> dict[str, str]:
    """The keys of a `column` design, if one of the columns gives each row a role, and has those `needed`."""
    for profile in (profile for profile in profiles if profile.values.dtype == "category"):
        levels = profile.values.cat.categories
        roles = {role: level for level in levels[:4] for role in _PARTS if re.fullmatch(_PARTS[role], fold(level))}
        if set(roles) == {"train", "calibration"} and not fold(roles["calibration"]).startswith("cal"):
            roles["test"] = roles.pop("calibration")
        if len(roles) == len(levels) > 1 and needed <= set(roles) and profile.values.notna().all():
            return {"kind": "column", "column": profile.name} | {key: one for key, one in roles.items() if one != key}
    return {}


def _why_not(profile: Profile, outcome: Outcome, outcome_name: str) -> str:
    name, values = profile.name, profile.values
    if values.dtype == float and is_follow_up(name, values.to_numpy(), outcome, outcome_name):
        return "may be a follow-up time" + ("" if outcome.horizon else " (if so, give it as --time)")
    if profile.unusable or profile.fault:
        return profile.unusable
    if is_prediction(name):
        return "looks like a model's prediction"
    if leak_into(values.values, outcome):
        return "may be a leak: it goes closely with whether the event was ever seen"
    if gaps_go_with_outcome(name, values.values, outcome):
        return "may be a leak: it is missing far more often for one outcome"
    return ""


def _declare_odd_values(profiles: Sequence[Profile], draft: Draft) -> None:
    """Codes for a missing value are declared, and so is the range of an age that leaves it."""
    for profile in profiles:
        name, values = profile.name, profile.values
        if profile.codes:
            codes = list(map(float, profile.codes))
            draft.data.setdefault("missing", {})[name] = codes
            notice = f"{name!r}: {' and '.join(profile.codes)} may be a code for missing, and was taken as one"
            draft.notices.append(f"{notice}: check `data.missing`.")
            profile.values = values = values.mask(values.isin(codes))
        if values.dtype == float and values.count() and impossible_ages(name, values.dropna().to_numpy()).any():
            draft.preparation.setdefault("valid", {})[name] = [0, OLDEST]
            notice = f"{name!r} runs from {values.min():g} to {values.max():g}"
            draft.notices.append(f"{notice}. Ages that nobody has count as missing: check `valid`.")
            profile.values = values = values.mask(~values.between(0, OLDEST))
        if values.dtype == float:
            profile.reading = numbers_read(values) + gaps_read(values)


def _say_excluded(draft: Draft) -> None:
    if len(draft.excluded) <= LISTED:
        draft.notices += [f"{name!r} {reason}, and was excluded." for name, reason in draft.excluded.items()]
    else:
        reasons = draft.excluded_by_reason.items()
        draft.notices += [
            f"{'Each of ' * (len(names) > 1)}{listing(names)} {reason}, and was excluded." for reason, names in reasons
        ]


def draft_predictors(profiles: Sequence[Profile], outcome: Outcome, draft: Draft) -> list[Profile]:
    """Excludes the columns that are no predictors, and returns the others."""
    _declare_odd_values([one for one in profiles if not _why_not(one, outcome, draft.outcome["column"])], draft)
    reasons = {profile.name: _why_not(profile, outcome, draft.outcome["column"]) for profile in profiles}
    usable = {one.name: one.values for one in profiles if not reasons[one.name] and not one.fault}
    for name, sources in determined_columns(pd.DataFrame(usable)).items():
        reasons[name] = f"is determined by {listing(sources)}"
    draft.excluded = {name: reason for name, reason in reasons.items() if reason}
    _say_excluded(draft)
    kept = [profile for profile in profiles if profile.name not in draft.excluded]
    draft.notices += [f"{profile.name!r} cannot be read yet: {profile.fault}" for profile in kept if profile.fault]
    draft.readings = {profile.name: profile.reading for profile in kept}
    return kept


def draft_characteristics(profiles: Sequence[Profile], outcome: Outcome, draft: Draft) -> None:
    """Beside supplied predictions, the other columns describe the cases, if they are few."""
    plain = [one for one in profiles if not one.fault and not _why_not(one, outcome, draft.outcome["column"])]
    if 0 < len(plain) <= 2 * LISTED:
        _declare_odd_values(plain, draft)
        draft.analysis["characteristics"] = [profile.name for profile in plain]


def parameters_of(profiles: Sequence[Profile]) -> int:
    return int(np.sum([one.values.nunique() - 1 if one.values.dtype == "category" else 1 for one in profiles]))
