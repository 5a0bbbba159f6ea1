"""Recognises the columns of a model's predictions, for `init`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.outcomes import Outcome
from calibreport.core.survival.follow_up import FollowUp
from calibreport.core.text import fold
from calibreport.core.time_units import converted, span_in
from calibreport.data.columns import ColumnReader

_SURE = re.compile(
    r"(y|class)?_?(probs?|probas?|probabilit(y|ies)|preds?|predicted|predictions?|softmax|[py]?hat)|.*概率"
)
_LIKELY = re.compile(r".*(风险|评分)|risks?|scores?|p|pr|pmal\w*|output|confidence")
_RISK, _SCORE = re.compile(".*风险|risks?"), re.compile(".*评分|scores?|points?|index")
_UNIT = "(?:[ymd]|yrs?|years?|mos?|months?|days?)(?![a-z])|年|个月|天"
_NUMBERED = re.compile(rf"(?i)(.*?)[\W_]*(\d+(?:\.\d+)?)[\W_]*(?:(?:{_UNIT})(\D*))?")
_LOGIT = re.compile(r"logits?|logodds|lp|linpred")


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[^\W\d_]+", name.replace("log_odds", "logodds"))]


def _has(pattern: re.Pattern[str], name: str) -> bool:
    return any(map(pattern.fullmatch, _words(name)))


def is_prediction(name: str) -> bool:
    """Whether a column's name alone says that it holds predictions."""
    return _has(_SURE, name) or _has(_LOGIT, name)


def _values(reader: ColumnReader, name: str) -> FloatArray:
    return np.asarray(reader.numeric(name, infinite=True)).clip(-1e9, 1e9)


def _groups(names: list[str], outcome: Outcome) -> Iterator[tuple[str, list[str]]]:
    """Columns that differ only in a class's name or a number, by the rest of their name."""
    spelled = (re.sub(r"(\\?[\W_])+", r"[\\W_]*", re.escape(fold(label))) or "$^" for label in outcome.classes[:1000])
    labels = "|".join(sorted((label for label in spelled if not label.isdecimal()), key=len, reverse=True)) or "$^"
    groups = defaultdict(list)
    for name in names:
        stem, count = re.subn(rf"(?<![^\W_])(?:{labels})(?![^\W_])|\d+(?!.*\d)", "*", fold(name))
        if count:
            groups[stem].append(name)
    yield from ((stem, group) for stem, group in groups.items() if len(group) >= len(outcome.classes))


def _of_classes(reader: ColumnReader, names: list[str], outcome: Outcome) -> Iterator[tuple[list[str], dict[str, Any]]]:
    """Each group of columns that holds a model's output for every class, with its entry of `predictions`."""
    for stem, group in _groups(names, outcome):
        values = np.array([_values(reader, name) for name in group])
        total = float(np.nanmedian(values.sum(axis=0))) if np.nanmin(values) >= 0 else 0
        named = is_prediction(stem) or _has(_LIKELY, stem)
        if abs(total - 1) < 0.1:
            scale = "probability"
            likely = named or (np.nan_to_num(values) % 1).any()
        elif abs(total - 100) < 10:
            scale = "percent"
            likely = named
        else:
            scale = "logit"
            likely = named and np.nanmin(values) < 0
        if likely:
            prefix = group[0][:-1]
            numbered = len(group) > 4 and group == [f"{prefix}{index}" for index in range(len(group))]
            yield group, {"columns": f"{prefix}*" if numbered else group, "scale": scale}


def _scale_of(reader: ColumnReader, name: str, alone: bool, rate: float) -> str | None:
    """The scale of a column's predictions, or None if it seems to hold none.

    `alone` says that there is nothing to predict from, so that a name which is merely likely will do.
    """
    values = _values(reader, name)
    sure = is_prediction(name)
    low, high = np.nanmin(values), np.nanmax(values)
    if len(np.unique(values[~np.isnan(values)])) < 3:
        return None
    if low >= 0 and high <= 1:
        return "probability" if sure or (_has(_LIKELY, name) and (alone or "risk" in _words(name))) else None
    if _has(_LOGIT, name) and (low < 0 or "logit" in name.lower()):
        return "logit"
    if low >= 0 and high <= 100 and (sure or "risk" in _words(name)) and re.search(r"(?i)%|pct|percent|prob", name):
        return "percent"
    near_rate = low >= 0 and high <= 100 and rate / 3 < np.nanmean(values) / 100 < 3 * rate
    if near_rate and (np.nan_to_num(values) % 1).any() and (sure or _has(_RISK, name)) and not _has(_SCORE, name):
        return "percent"
    return "score" if alone and (sure or _has(_LIKELY, name)) else None


def find_predictions(
    reader: ColumnReader, names: list[str], others: int, outcome: Outcome, expected: bool
) -> list[dict[str, Any]]:
    """Entries of `predictions` among the numeric columns `names`. There are `others` usable columns besides.

    `expected` says that the user has asked for a paper about some.
    """
    groups = list(_of_classes(reader, names, outcome))
    entries = [
        {"name": f"model {number}" if len(groups) > 1 else "model", **entry}
        for number, (_, entry) in enumerate(groups, start=1)
    ]
    if outcome.kind == "multiclass":
        return entries
    rest = [name for name in names if not any(name in group for group, _ in groups)]
    alone = expected or others + sum(not is_prediction(name) and not _has(_LIKELY, name) for name in rest) <= 1
    for name in rest:
        scale = _scale_of(reader, name, alone, float(outcome.codes.mean()))
        if scale and not (groups and "confidence" in name.lower()):
            entries.append({"column": name, "scale": scale})
    return entries


def _horizon_in(column: str, unit: str | None, longest: float) -> tuple[str, float] | None:
    """The rest of a name such as risk_5y, and its horizon in the `unit` of the times."""
    match = _NUMBERED.fullmatch(column)
    if not match:
        return None
    horizon = float(match[2])
    if unit and (span := span_in(column)) and span[1] != unit:
        horizon = converted(*span, unit)
    return ((match[1] + (match[3] or "")).strip("_ -.") or "model", horizon) if 0 < horizon <= longest else None


def by_horizon(
    entries: list[dict[str, Any]], follow_up: FollowUp, unit: str | None
) -> tuple[list[dict[str, Any]], list[float]]:
    """The entries of `predictions` with columns such as risk_2 and risk_5 joined as one model's; and the horizons.

    A model that lacks one of the horizons is left out.
    """
    models: dict[tuple[str, str], dict[float, str]] = {}
    for entry in entries:
        if named := _horizon_in(entry.get("column", ""), unit, follow_up.time.max()):
            models.setdefault((named[0], entry["scale"]), {})[named[1]] = entry["column"]
    if not models:
        return entries, list(follow_up.horizons)
    horizons = max(map(sorted, models.values()), key=len)
    whole = {model: at for model, at in models.items() if set(horizons) <= set(at)}
    return [{"name": name, "at": at, "scale": scale} for (name, scale), at in whole.items()], horizons
