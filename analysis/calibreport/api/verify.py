"""`calibreport verify`: whether saved results are still what the study and its data give."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from calibreport.api.computing import analyse
from calibreport.core.errors import warn
from calibreport.results import Provenance, Results
from calibreport.study.load import Located

TOLERANCE = 1e-9
"""Other processors and library versions sum in other orders."""

_CURVE_TOLERANCE = 2e-6
"""Curves are stored with six decimals."""
_NAMING = (
    *("kind", "model", "calibrator", "partition", "subgroup", "class", "measure", "parameter", "fold"),
    *("reference_model", "name", "column", "code", "horizon", "set"),
)
_SHOWN = 10


@dataclass(frozen=True)
class Verification:
    matches: bool
    lines: list[str]


class Mismatch(NamedTuple):
    one_sided: bool
    """Whether only one side has the value. Those are listed last, since a number that moved matters more."""
    line: str


def _name(record: Any, position: int) -> str:
    """What a record is about, in a few words. Any other item goes by its position."""
    if not isinstance(record, dict):
        return str(position)
    fields = record | record.get("facts", {})
    words = [str(fields[key]) for key in _NAMING if fields.get(key) not in (None, "")]
    if (record.get("repeat") or 1) > 1:
        words.append(f"repeat {record['repeat']}")
    return " ".join(words) or str(position)


def _by_name(items: list[Any]) -> dict[Any, Any]:
    """Records are matched by what they are about, so that one more of them does not shift all the rest."""
    named = {_name(item, position): item for position, item in enumerate(items)}
    return named if len(named) == len(items) else dict(enumerate(items))


def _json_mismatches(saved: Any, now: Any, path: str = "", tolerance: float = TOLERANCE) -> Iterator[Mismatch]:
    if saved == now:
        return
    if isinstance(saved, list) and isinstance(now, list):
        saved, now = _by_name(saved), _by_name(now)
    if isinstance(saved, dict) and isinstance(now, dict):
        for key in saved | now:
            if key in saved and key in now:
                within = _CURVE_TOLERANCE if key == "curves" else tolerance
                yield from _json_mismatches(saved[key], now[key], f"{path}[{key}]", within)
            else:
                yield Mismatch(True, f"{path}[{key}]: only in the {'saved' if key in saved else 'recomputed'} results")
    elif isinstance(saved, float | int) and isinstance(now, float | int):
        if not math.isclose(saved, now, rel_tol=tolerance, abs_tol=tolerance):
            yield Mismatch(False, f"{path}: saved {saved!r}, now {now!r}")
    else:
        yield Mismatch(saved is None, f"{path}: saved {saved!r:.80}, now {now!r:.80}")


def _columns(path: Path) -> dict[str, np.ndarray]:
    if path.suffix == ".npz":
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)
    return {str(name): column.to_numpy() for name, column in pd.read_csv(path, low_memory=False).items()}


def _table_mismatches(saved: Path, now: Path) -> Iterator[Mismatch]:
    try:
        before = _columns(saved)
    except (OSError, ValueError) as error:
        yield Mismatch(True, f"cannot be read ({getattr(error, 'strerror', None) or error})")
        return
    for name, values in _columns(now).items():
        if (old := before.get(name)) is None:
            yield Mismatch(True, f"column {name}: missing")
            continue
        if old.shape != values.shape:
            yield Mismatch(True, f"column {name}: {len(old):,} rows saved, now {len(values):,}")
            continue
        if old.dtype.kind in "if" and values.dtype.kind in "if":
            same = np.isclose(old, values, TOLERANCE, TOLERANCE, equal_nan=True)
        else:
            same = old.astype(str) == values.astype(str)
        if len(places := np.argwhere(~same)):
            first = tuple(places[0])
            example = f"first in row {first[0] + 1}: saved {old[first]}, now {values[first]}"
            yield Mismatch(False, f"column {name}: {len(places):,} differ, {example}")


def _data_mismatches(saved: Provenance, now: Provenance) -> Iterator[Mismatch]:
    for digest in ("data_sha256", "external_sha256", "companions_sha256"):
        if (old := getattr(saved, digest)) != (new := getattr(now, digest)):
            yield Mismatch(False, f"SHA-256 was {old}, now {new}")


def _section(title: str, mismatches: list[Mismatch]) -> Iterator[str]:
    yield f"{title}: {'DIFFERS' if mismatches else 'matches'}"
    for mismatch in sorted(mismatches, key=lambda mismatch: mismatch.one_sided)[:_SHOWN]:
        yield f"  {mismatch.line}"
    if len(mismatches) > _SHOWN:
        yield f"  ... and {len(mismatches) - _SHOWN:,} more"


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def _numbers(results: Results) -> dict[str, Any]:
    """The results without the prose, and without the parts of the provenance that are compared on their own."""
    content: dict[str, Any] = json.loads(results.to_json())
    content["steps"] = content.pop("steps")  # Now they come last, and a moved estimate is listed before them.
    return content | {"manuscript": None, "provenance": {"seed": results.provenance.seed}}


def _version_notes(saved: Provenance, now: Provenance, matches: bool) -> Iterator[str]:
    for name, version in saved.versions.items():
        if now.versions.get(name) != version:
            yield f"Note: {name} was {version}, now {now.versions.get(name)}"
    if not matches and saved.versions.get("calibreport") != now.versions["calibreport"]:
        yield "Note: today's methods were used. CHANGELOG.md says what each release changed."


def verify(path: Path, located: Located, jobs: int | None) -> Verification:
    """Computes everything again, with no cache. Prose and library versions do not count as differences."""
    saved, folder = Results.read(path), path if path.is_dir() else path.parent
    analysis = analyse(located, None, jobs, None)
    warn(analysis._notices)
    now = analysis._results
    sections = {
        "Data": list(_data_mismatches(saved.provenance, now.provenance)),
        "results.json": list(_json_mismatches(_numbers(saved), _numbers(now))),
    }
    notes = []
    with analysis._files() as files:
        for name, file in sorted(files.items()):
            if name == "results.json":
                continue
            if file.stem == "predictions" and not (folder / name).exists():
                notes.append(f"Note: the folder has no {name}, so the row-level predictions were not compared.")
            elif file.suffix == ".json":
                sections[name] = list(_json_mismatches(_json(folder / name), _json(file)))
            else:
                sections[name] = list(_table_mismatches(folder / name, file))
    matches = not any(sections.values())
    lines = [line for title, mismatches in sections.items() for line in _section(title, mismatches)]
    lines += [*notes, *_version_notes(saved.provenance, now.provenance, matches)]
    lines.append("The data and every number match." if matches else "The results do not match.")
    return Verification(matches, lines)
