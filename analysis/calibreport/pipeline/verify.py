"""`calibreport verify`: whether saved results are still what the study and its data give."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from calibreport.pipeline.computing import analyse
from calibreport.results import Results
from calibreport.study.load import Located

TOLERANCE = 1e-9
"""Other processors and library versions sum in other orders."""
_CURVE_TOLERANCE = 2e-6
_NAMING = (
    "kind",
    "model",
    "calibrator",
    "partition",
    "subgroup",
    "class",
    "measure",
    "parameter",
    "fold",
    "reference_model",
)
_SHOWN = 10


@dataclass(frozen=True)
class Verdict:
    matches: bool
    lines: list[str]


def _name(item: Any, index: int) -> str:
    record = item if isinstance(item, dict) else {}
    facts = record.get("facts", {})
    words = [
        str(one[key])
        for one in (record, facts)
        for key in (*_NAMING, "name", "column")
        if one.get(key) not in (None, "")
    ]
    words += [f"repeat {record['repeat']}"] if (record.get("repeat") or 1) > 1 else []
    return " ".join(words) or str(index)


def _by_name(items: list[Any]) -> dict[Any, Any]:
    """Records are matched by what they are of, so that one more of them does not shift all the rest."""
    named = {_name(item, index): item for index, item in enumerate(items)}
    return named if len(named) == len(items) else dict(enumerate(items))


def _differences(saved: Any, now: Any, path: str, tolerance: float) -> Iterator[str]:
    if isinstance(saved, list) and isinstance(now, list):
        saved, now = _by_name(saved), _by_name(now)
    if isinstance(saved, dict) and isinstance(now, dict):
        for key in {**saved, **now}:
            if key in saved and key in now:
                yield from _differences(
                    saved[key], now[key], f"{path}[{key}]", _CURVE_TOLERANCE if key == "curves" else tolerance
                )
            else:
                yield f"{path}[{key}]: only in the {'saved' if key in saved else 'recomputed'} results"
    elif isinstance(saved, float | int) and isinstance(now, float | int):
        if not math.isclose(saved, now, rel_tol=tolerance, abs_tol=tolerance):
            yield f"{path}: saved {saved!r}, now {now!r}"
    elif saved != now:
        yield f"{path}: saved {saved!r:.80}, now {now!r:.80}"


def _columns(path: Path) -> dict[str, np.ndarray]:
    if path.suffix == ".npz":
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)
    return {str(name): column.to_numpy() for name, column in pd.read_csv(path, low_memory=False).items()}


def _table_differences(saved: Path, now: Path) -> Iterator[str]:
    try:
        before = _columns(saved)
    except (OSError, ValueError) as error:
        yield f"cannot be read ({getattr(error, 'strerror', None) or error})"
        return
    for name, values in _columns(now).items():
        old = before.get(name)
        if old is None or old.shape != values.shape:
            yield f"column {name}: " + ("missing" if old is None else f"{len(old):,} rows saved, now {len(values):,}")
            continue
        numeric = old.dtype.kind in "if" and values.dtype.kind in "if"
        same = (
            np.isclose(old, values, TOLERANCE, TOLERANCE, equal_nan=True)
            if numeric
            else old.astype(str) == values.astype(str)
        )
        if len(places := np.argwhere(~same)):
            first = tuple(places[0])
            example = f"first in row {first[0] + 1}: saved {old[first]}, now {values[first]}"
            yield f"column {name}: {len(places):,} differ, {example}"


def _section(title: str, found: list[str]) -> list[str]:
    more = [f"  ... and {len(found) - _SHOWN:,} more"] if len(found) > _SHOWN else []
    return [f"{title}: {'DIFFERS' if found else 'matches'}", *(f"  {line}" for line in found[:_SHOWN]), *more]


def verify(folder: Path, located: Located, jobs: int | None) -> Verdict:
    """Everything is computed again, with no cache. Prose and library versions do not count as differences."""
    saved, analysis = Results.read(folder), analyse(located, None, jobs, None)
    folder, now = folder if folder.is_dir() else folder.parent, analysis._results
    digests = [
        (getattr(saved.provenance, key), getattr(now.provenance, key)) for key in ("data_sha256", "external_sha256")
    ]
    found = {"Data": [f"SHA-256 was {old}, now {new}" for old, new in digests if old != new]}
    apart: dict[str, Any] = {"manuscript": True, "provenance": {"data_sha256", "external_sha256", "versions"}}
    old, new = (results.model_dump(by_alias=True, exclude=apart) for results in (saved, now))
    found["results.json"] = list(_differences(old, new, "", TOLERANCE))
    with analysis._files() as files:
        for name, path in sorted(files.items()):
            if path.suffix != ".json":
                found[name] = list(_table_differences(folder / name, path))
            elif name != "results.json":
                found[name] = list(_differences(_json(folder / name), _json(path), "", TOLERANCE))
    lines = [line for title, differences in found.items() for line in _section(title, differences)]
    versions = now.provenance.versions
    lines += [
        f"Note: {name} was {v}, now {versions.get(name)}"
        for name, v in saved.provenance.versions.items()
        if versions.get(name) != v
    ]
    matches = not any(found.values())
    return Verdict(matches, [*lines, "The data and every number match." if matches else "The results do not match."])


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
