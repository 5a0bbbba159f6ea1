"""The result tables, as DataFrames and as CSV files that are safe to open in a spreadsheet."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from calibreport.core.text import tidy
from calibreport.results.headlines import HEADLINES
from calibreport.results.index import leading_partition
from calibreport.results.modelling import SampleSizeStep
from calibreport.results.steps import SubgroupStep
from calibreport.results.store import Results

_ESTIMATE = "model calibrator partition subgroup class measure estimate lower upper interval n events note"
COLUMNS = {
    "estimates": _ESTIMATE.split(),
    "differences": [*_ESTIMATE.split(), "reference_model", "reference_calibrator", "p_value"],
    "thresholds": [*_ESTIMATE.split(), "threshold"],
    "parameters": ["model", "calibrator", "repeat", "fold", "class", "parameter", "value", "lower", "upper", "note"],
    "coefficients": ["model", "term", "estimate", "se", "lower", "upper", "note"],
    "odds_ratios": ["model", "predictor", "from", "to", "at", "estimate", "lower", "upper", "p_value", "joint_p_value"],
    "selection": ["model", "predictor", "selected", "fits", "final"],
    "importance": ["model", "predictor", "method", "estimate", "lower", "upper"],
    "dependence": ["model", "predictor", "value", "risk"],
    "sample_size": ["model", "purpose", "criterion", "required", "available"],
}
COLUMNS["hazard_ratios"] = [*COLUMNS["odds_ratios"], "cause"]
_OF_ARMS = ("estimates", "differences", "parameters", "thresholds")
"""These always have a horizon. The other tables have one only for a time to an event."""
_TYPES: dict[str, object] = dict.fromkeys(
    ("estimate", "se", "lower", "upper", "p_value", "joint_p_value", "horizon"), float
)
_TYPES |= {"events": "Int64", "repeat": "Int64", "required": "Int64"}
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


_ALWAYS = ("estimates", "differences", "parameters")
"""The other tables are written only by a study that has rows for them."""


def _rows(results: Results, name: str) -> Iterator[dict[str, object]]:
    """What a Cox model says of its predictors is the same at every horizon, and is given once."""
    for one in results.by_horizon:
        for row in (record.model_dump(by_alias=True) for record in getattr(one, name)):
            if one is results or not row.get("cause"):
                row |= {name: None for name in ("n", "events") if isinstance(row.get(name), str)}  # They are masked.
                yield row | {"horizon": None if row.get("cause") else one.horizon}


def frame(results: Results, name: str) -> pd.DataFrame:
    timed = results.horizon is not None
    later = ["cause"] * (timed and name == "coefficients") + ["horizon"] * (timed or name in _OF_ARMS)
    table = pd.DataFrame(list(_rows(results, name)), columns=[*COLUMNS[name], *later])
    if name.endswith("_ratios"):
        table["to"] = table["to"].astype(object).where(table["to"].notna(), "(missing)")
        table["at"] = ["; ".join(f"{key}={tidy(value)}" for key, value in held.items()) for held in table["at"]]
    types = _TYPES | ({"value": float} if name == "parameters" else {})
    if "n" in table and table["n"].isna().any():
        types["n"] = "Int64"
    return table.astype({column: kind for column, kind in types.items() if column in table})


def written(results: Results) -> list[str]:
    """The tables that get a file. Sample sizes are always worked out, since the aim can change without a new run."""
    sizes = results.manuscript.aim == "development" or any(step.asked for step in results.steps_of(SampleSizeStep))
    return [
        name for name in COLUMNS if name in _ALWAYS or (getattr(results, name) and (sizes or name != "sample_size"))
    ]


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> as_text("=1+1"), as_text("-1.5")
    ("'=1+1", '-1.5')
    """
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def write_csv(table: pd.DataFrame, path: Path | BinaryIO, delimiter: str = ",") -> None:
    """Write UTF-8 at full precision. Text beyond ASCII gets a byte-order mark, without which Excel garbles it."""
    safe = table.copy(deep=False)
    texts = [str(name) for name in table.columns]
    for position, (_, column) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(column):
            values = column.dropna().unique()
            texts += map(str, values)
            if any(as_text(value) != value for value in values):
                safe.isetitem(position, column.astype(object).map(as_text))
    safe.columns = [as_text(name) for name in table.columns]
    encoding = "utf-8" if "".join(texts).isascii() else "utf-8-sig"
    safe.to_csv(path, sep=delimiter, index=False, lineterminator="\n", encoding=encoding)


def summary(results: Results) -> pd.DataFrame:
    """The main measures of every arm, as text, for a terminal or a notebook."""
    main, partition = HEADLINES[results.task].summary, leading_partition(results)
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    sets = [f"{step.column}={name}" for step in results.steps_of(SubgroupStep) if step.sets for name in step.levels]
    places = sets or [""]
    for e in results.gathered("estimates"):
        if e.partition == partition and e.subgroup in places and not e.class_ and e.measure in main:
            limits = "" if e.lower is None else f" ({e.lower:.3f} to {e.upper:.3f})"
            key = (*e.arm, e.subgroup.partition("=")[2]) if sets else e.arm
            key = key if e.horizon is None else (*key, f"{e.horizon:g}")
            rows.setdefault(key, {})[e.measure] = "" if e.estimate is None else f"{e.estimate:.3f}{limits}"
    names = ["model", "calibrator", *["set"] * bool(sets), *["horizon"] * (results.horizon is not None)]
    return pd.DataFrame(list(rows.values()), pd.MultiIndex.from_tuples(rows, names=names))
