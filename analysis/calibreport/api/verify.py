"""`calibreport verify`: whether saved results are still what the study and its data give.

A folder from another release is held to all that it contains. Fields, rows, columns and files that only this release
writes are no difference, and nor is the wording of a note or a label.
"""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from calibreport.api.computing import analyse
from calibreport.core.errors import warn
from calibreport.results import Estimate, Results, tables
from calibreport.study.load import Located

TOLERANCE = 1e-9
"""Other processors and library versions sum in other orders."""

_CURVE_TOLERANCE = 2e-6
_NAMING = ("kind", "model", "calibrator", "partition", "subgroup", "class", "measure", "parameter", "fold")
_RECORDS = ("steps", "measures", "class_measures", "estimates", "differences", "parameters", "statistics", "curves")
_WORDING = ("note", "label", "title", "phrase")
_ALWAYS_WRITTEN = ("calibrators", "estimates", "differences", "parameters", "predictions")
_SHOWN = 10


@dataclass(frozen=True)
class Verification:
    matches: bool
    lines: list[str]


def _name(item: Any, index: int) -> str:
    record = item if isinstance(item, dict) else {}
    keys = (*_NAMING, "reference_model", "name", "column", "code")
    words = [
        str(one[key]) for one in (record, record.get("facts", {})) for key in keys if one.get(key) not in (None, "")
    ]
    words += [f"repeat {record['repeat']}"] if (record.get("repeat") or 1) > 1 else []
    return " ".join(words) or str(index)


def _by_name(items: list[Any]) -> dict[Any, Any]:
    """Records are matched by what they are of, so that one more of them does not shift all the rest."""
    named = {_name(item, index): item for index, item in enumerate(items)}
    return named if len(named) == len(items) else dict(enumerate(items))


def _differences(saved: Any, now: Any, path: str, older: bool, tolerance: float = TOLERANCE) -> Iterator[str]:
    """With `older`, fields that only `now` has are passed over. A list must always hold the same items."""
    fields = older and isinstance(saved, dict)
    if isinstance(saved, list) and isinstance(now, list):
        saved, now = _by_name(saved), _by_name(now)
    if isinstance(saved, dict) and isinstance(now, dict):
        for key in [key for key in saved if key not in _WORDING] if fields else {**saved, **now}:
            if key in saved and key in now:
                within = _CURVE_TOLERANCE if key == "curves" else tolerance
                yield from _differences(saved[key], now[key], f"{path}[{key}]", older, within)
            else:
                yield f"{path}[{key}]: only in the {'saved' if key in saved else 'recomputed'} results"
    elif isinstance(saved, float | int) and isinstance(now, float | int):
        if not math.isclose(saved, now, rel_tol=tolerance, abs_tol=tolerance):
            yield f"{path}: saved {saved!r}, now {now!r}"
    elif saved != now:
        yield f"{path}: saved {saved!r:.80}, now {now!r:.80}"


def _without_additions(now: Results, saved: dict[str, Any]) -> Results:
    """Only the records that `saved` has, in its order. Another subgroup is a change of the study, and stays."""
    dumped, kept = now.model_dump(mode="json", by_alias=True, include=set(_RECORDS)), {}
    for field in _RECORDS:
        records = dict(zip(_by_name(dumped[field]), getattr(now, field), strict=True))
        names = [
            *_by_name(saved.get(field, [])),
            *(name for name, one in records.items() if getattr(one, "kind", "") == "subgroup"),
        ]
        kept[field] = [records[name] for name in dict.fromkeys(names) if name in records]
    horizons = {one["horizon"]: one for one in saved.get("earlier", [])}
    kept["earlier"] = [_without_additions(one, horizons.get(one.horizon, {})) for one in now.earlier]
    return now.model_copy(update=kept)


def _with_saved_rounding(now: Results, saved: Results) -> Results:
    """Where replicates differed only by rounding errors, an older release could give an interval of no width."""

    def restored(new: Estimate, old: Estimate) -> Estimate:
        points = [old.lower, old.upper, new.estimate]
        if new.interval or None in points or np.ptp(np.array(points)) > TOLERANCE:
            return new
        return new.model_copy(update=old.model_dump(include={"lower", "upper", "interval"}) | {"notes": old.notes})

    pairs = {name: (getattr(now, name), getattr(saved, name)) for name in ("estimates", "differences")}
    return now.model_copy(
        update={name: list(map(restored, new, old)) for name, (new, old) in pairs.items() if len(new) == len(old)}
    )


def _columns(path: Path) -> dict[str, np.ndarray]:
    if path.suffix == ".npz":
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)
    return {str(name): column.to_numpy() for name, column in pd.read_csv(path, low_memory=False).items()}


def _as_saved(now: dict[str, np.ndarray], saved: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Without the later columns, which go last, and without the partitions that an older release did not write."""
    columns = {name: values for name, values in list(now.items())[: len(saved)] if name not in _WORDING}
    if "partition" not in columns or "partition" not in saved:
        return columns
    kept = np.isin(now["partition"].astype(str), saved["partition"].astype(str))
    return {name: values if name == "classes" else values[kept] for name, values in columns.items()}


def _table_differences(saved: Path, now: Path, older: bool) -> Iterator[str]:
    try:
        before = _columns(saved)
    except (OSError, ValueError) as error:
        yield f"cannot be read ({getattr(error, 'strerror', None) or error})"
        return
    for name, values in (_as_saved(_columns(now), before) if older else _columns(now)).items():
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


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def _numbers(results: dict[str, Any]) -> dict[str, Any]:
    """Without the prose, and without the parts of the provenance that are compared on their own."""
    earlier = {"earlier": list(map(_numbers, results["earlier"]))} if "earlier" in results else {}
    return results | earlier | {"manuscript": None, "provenance": {"seed": results["provenance"]["seed"]}}


def verify(folder: Path, located: Located, jobs: int | None) -> Verification:
    """Everything is computed again, with no cache. Prose and library versions do not count as differences."""
    earlier = Results.read(folder)
    widens = earlier.provenance.versions.get("calibreport") != "0.1.0"
    analysis = analyse(located, None, jobs, None, widens=widens, rounded=earlier.rounded)
    warn(analysis._notices)
    saved = _json(folder / "results.json" if folder.is_dir() else folder)
    folder, whole = folder if folder.is_dir() else folder.parent, analysis._results
    before, versions = earlier.provenance, whole.provenance.versions
    older = before.versions.get("calibreport") != versions["calibreport"]
    now = _with_saved_rounding(_without_additions(whole, saved), earlier) if older else whole
    keys = ("data_sha256", "external_sha256", *["companions_sha256"] * (not older))
    digests = [(getattr(before, key), getattr(now.provenance, key)) for key in keys]
    found = {"Data": [f"SHA-256 was {old}, now {new}" for old, new in digests if old != new]}
    found["results.json"] = list(_differences(_numbers(saved), _numbers(json.loads(now.to_json())), "", older))
    absent = []
    with analysis._files() as files:
        for name, path in sorted(files.items()):
            if name == "results.json" or (older and path.stem not in _ALWAYS_WRITTEN and not (folder / name).exists()):
                continue
            if path.stem == "predictions" and not (folder / name).exists():
                absent.append(f"Note: the folder has no {name}, so the row-level predictions were not compared.")
                continue
            if older and path.stem in tables.COLUMNS:
                tables.write_csv(tables.frame(now, path.stem), path)
            if path.suffix == ".json":
                found[name] = list(_differences(_json(folder / name), _json(path), "", older))
            else:
                found[name] = list(_table_differences(folder / name, path, older))
    lines = [line for title, differences in found.items() for line in _section(title, differences)]
    lines += absent
    lines += [
        f"Note: {name} was {v}, now {versions.get(name)}"
        for name, v in before.versions.items()
        if versions.get(name) != v
    ]
    if added := sum(len(whole.gathered(field)) - len(now.gathered(field)) for field in _RECORDS):
        lines.append(f"Note: this release gives {added:,} further results, which the saved folder does not hold.")
    if not widens:
        lines.append("Note: intervals were made as in 0.1.0. This release widens some: see CHANGELOG.md.")
    matches = not any(found.values())
    if older and not matches:
        lines.append("Note: CHANGELOG.md lists the results of earlier releases that have been corrected.")
    return Verification(
        matches, [*lines, "The data and every number match." if matches else "The results do not match."]
    )
