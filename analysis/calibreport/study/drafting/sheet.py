"""The keys of a draft, and their text as a short, commented study file."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from calibreport.core.time_units import unit_in

SCHEMA_FILE = "study.schema.json"
LISTED = 12
"""No list takes more lines, so that the file stays short."""
_YAML_WORDS = ("true", "false", "null", "yes", "no", "on", "off")


def flow(value: Any) -> str:
    """A value on one line.

    >>> flow({"kind": "column", "at": {5.0: "risk 5"}, "folds": [3, "no"]})
    '{kind: column, at: {5: "risk 5"}, folds: [3, "no"]}'
    """
    if isinstance(value, dict):
        return f"{{{', '.join(f'{flow(key)}: {flow(item)}' for key, item in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(flow, value))}]"
    if not isinstance(value, str):
        return f"{value:.12g}"
    plain = re.fullmatch(r"[^\W\d][\w./-]*", value) and value.lower() not in _YAML_WORDS
    return value if plain else json.dumps(value, ensure_ascii=False)


@dataclass
class Draft:
    """Each stage of the drafting adds its keys, and a notice of each guess."""

    data: dict[str, Any]
    outcome: dict[str, Any] = field(default_factory=dict)
    preparation: dict[str, Any] = field(default_factory=dict)
    """The keys `derive`, `valid` and `include`."""
    horizons: list[float] = field(default_factory=list)
    predictions: list[dict[str, Any]] = field(default_factory=list)
    excluded: dict[str, str] = field(default_factory=dict)
    """The columns that are no predictors, each with the reason."""
    readings: dict[str, str] = field(default_factory=dict)
    """How each predictor is read."""
    analysis: dict[str, Any] = field(default_factory=dict)
    """The keys from `models` on."""
    hints: list[str] = field(default_factory=list)
    """Keys that the author may want, as comments."""
    notices: list[str] = field(default_factory=list)

    @property
    def excluded_by_reason(self) -> dict[str, list[str]]:
        return {why: [name for name in self.excluded if self.excluded[name] == why] for why in self.excluded.values()}


def _block(key: str, values: dict[str, Any]) -> list[str]:
    return [f"{key}:", *(f"  {flow(name)}: {flow(value)}" for name, value in values.items())]


def _excluded(draft: Draft) -> list[str]:
    """The lines of `exclude`: one for each column or, if there are many, for each reason."""
    if not draft.excluded:
        return ["exclude: []"]
    if len(draft.excluded) <= LISTED:
        return ["exclude:", *(f"  - {flow(name)}  # {reason}" for name, reason in draft.excluded.items())]
    lines = []
    for reason, names in draft.excluded_by_reason.items():
        lines += [f"  # Each {reason}:", "  " + " ".join(f"{flow(name)}," for name in names)]
    return ["exclude: [", *lines, "  ]"]


def _features(draft: Draft) -> list[str]:
    read = [f"#   {name}: {reading}" for name, reading in draft.readings.items()]
    rest = f"#   and {len(read) - LISTED + 1:,} more, which `calibreport check` shows"
    return [
        "# Every other column is a predictor. Keep only what is known at the moment of prediction.",
        *_excluded(draft),
        "categorical: []  # numeric columns that hold codes for categories",
        "# How the predictors were read:",
        *(read if len(read) <= LISTED else [*read[: LISTED - 1], rest]),
    ]


def text_of(draft: Draft) -> str:
    entries = [f"  - {flow(entry)}" for entry in draft.predictions]
    lines = [
        f"# yaml-language-server: $schema={SCHEMA_FILE}",
        "# Check this study with `calibreport check study.yml`, and run it with `calibreport render study.yml`.",
        "# title: The title of the paper",
        "# authors: [{name: Your name, affiliation: Your institute}]",
        "",
        *_block("data", draft.data),
        *(f"{key}: {flow(value)}" for key, value in draft.preparation.items()),
        "",
        *_block("outcome", draft.outcome),
        *(["  # time_unit: years"] if "time" in draft.outcome and not unit_in(draft.outcome["time"]) else []),
        "  # label: what the report calls the outcome",
        *([f"horizons: {flow(draft.horizons)}"] if draft.horizons else []),
        "",
        *(["predictions:", *entries] if entries else _features(draft)),
        "",
        "# The order of the models and calibrators sets the primary comparison. Choose it before you see results.",
        *(f"{key}: {flow(value)}" for key, value in draft.analysis.items()),
        *(f"# {hint}" for hint in draft.hints),
    ]
    return "\n".join(lines) + "\n"
