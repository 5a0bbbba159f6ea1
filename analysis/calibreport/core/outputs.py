"""Puts files into an output folder: all or none, never over a user's work, and with nothing stale left unmarked."""

import datetime
import itertools
import shutil
import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from calibreport.core.errors import StudyError, listing
from calibreport.core.files import scratch_folder, sha256_of

MANIFEST = ".calibreport-files"
"""Lists what we wrote to an output folder, one `Written` a line. Release 0.1.0 listed the names alone."""

RESULT_FILES = (
    "results.json",
    "estimates.csv",
    "differences.csv",
    "parameters.csv",
    "thresholds.csv",
    "coefficients.csv",
    "odds_ratios.csv",
    "hazard_ratios.csv",
    "selection.csv",
    "importance.csv",
    "dependence.csv",
    "sample_size.csv",
    "equations.json",
    "predictions.csv",
    "predictions.npz",
    "calibrators.json",
)
REPORT_FILES = (*RESULT_FILES, "figures/", "tables/", "calculator.html")
"""What every render writes anew, whatever its formats."""

STALE = "-stale"


class Written(NamedTuple):
    name: str
    digest: str = ""
    """Of what we wrote. Empty where that is not known."""
    results: str = ""
    text: str = ""
    """Digests of the results, and of the manuscript, that it was made from."""


def _owned(out: Path) -> dict[str, Written]:
    manifest = out / MANIFEST
    lines = manifest.read_text(encoding="utf-8", errors="replace").splitlines() if manifest.is_file() else []
    entries = (Written(*line.split("\t")[:4]) for line in lines)
    inside = (one for one in entries if (out / one.name).resolve().is_relative_to(out.resolve()))
    return {one.name: one for one in inside if (out / one.name).is_file()}


def _manifest(entries: Iterable[Written]) -> bytes:
    return "".join("\t".join(entry) + "\n" for entry in sorted(entries)).encode()


def check_free(out: Path, names: Iterable[str]) -> None:
    """Refuse to go on if writing `names` to `out` would replace a file that we did not write."""
    if out.exists() and not out.is_dir():
        raise StudyError(str(out), "this is a file, not a folder", "Name a folder for the output.")
    owned = _owned(out)
    if foreign := [name for name in names if (out / name).exists() and name not in owned]:
        raise StudyError(
            str(out),
            f"the folder already holds {listing(foreign)}, which calibreport did not write",
            "Move that away, or name another output folder.",
        )


def unused_name(path: Path, mark: str) -> Path:
    """Such as report-edited-2026-01-31.docx."""
    stem = f"{path.stem}-{mark}-{datetime.date.today()}"
    names = (path.with_stem(stem if number == 1 else f"{stem}-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())


def _stale_name(name: str) -> str:
    first, *rest = PurePosixPath(name).parts
    return PurePosixPath(PurePosixPath(first).with_stem(PurePosixPath(first).stem + STALE), *rest).as_posix()


def _rescue(out: Path, entries: Iterable[Written]) -> tuple[dict[str, Path], list[str]]:
    """Where to keep those of `entries` that may not hold what we wrote, and what to tell the user."""
    places, notices, earlier = {}, [], unused_name(out / "output", "earlier")
    for entry in entries:
        if not entry.digest:
            places[entry.name] = earlier / entry.name
        elif sha256_of(out / entry.name) != entry.digest:
            places[entry.name] = unused_name(out / entry.name, "edited")
            notices.append(f"{out / entry.name} had been edited, and was kept as {places[entry.name].name}.")
    if any(place.is_relative_to(earlier) for place in places.values()):
        notices.append(f"Nothing shows whether the earlier output had been edited, so it was kept in {earlier}.")
    return places, notices


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and termination until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    before = {n: signal.signal(n, lambda number, _: received.append(number)) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


def _move(moves: list[tuple[Path, Path]]) -> None:
    with _uninterrupted():
        for done, (source, target) in enumerate(moves):
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                source.replace(target)
            except OSError as error:
                for origin, place in reversed(moves[:done]):
                    with suppress(OSError):
                        place.replace(origin)
                hint = "If it is open in Word or Excel, close it and run again."
                raise StudyError(str(error.filename), f"cannot be replaced ({error.strerror})", hint) from None


def make_way(out: Path, names: Iterable[str], keep: Path) -> list[str]:
    """For Quarto, which writes `names` to `out` itself: rescue those that were edited, and copy the rest to `keep`."""
    owned = _owned(out)
    entries = [owned[name] for name in names if name in owned]
    places, notices = _rescue(out, entries)
    keep.mkdir(parents=True, exist_ok=True)
    for entry in (entry for entry in entries if entry.name not in places):
        shutil.copy2(out / entry.name, keep / entry.name)
    _move([(out / name, place) for name, place in places.items()])
    return notices


def publish(
    files: dict[str, Path],
    out: Path,
    text: str = "",
    renewed: tuple[str, ...] = (),
    withdrawn: tuple[str, ...] = (),
    masked: bool = False,
) -> list[str]:
    """Copy `files` (name: source) into `out`, and return what the user should be told.

    `text` is a digest of the manuscript, if they include a report. Earlier files of ours whose names begin with one
    of `renewed`, or that lie in a folder that is written, are removed.
    Any other stays if it was made from the same results and text, and is otherwise marked. So is one whose name begins
    with one of `withdrawn`. Beside `masked` results, files of other results are removed: they may hold the counts.
    """
    check_free(out, files)
    out.mkdir(parents=True, exist_ok=True)
    owned, results = _owned(out), sha256_of(files["results.json"])[:16]
    new = {name: Written(name, sha256_of(source), results, text) for name, source in files.items()}
    marked = {name for name in owned if PurePosixPath(PurePosixPath(name).parts[0]).stem.endswith(STALE)}
    renewed += tuple({name.partition("/")[0] + "/" for name in new if "/" in name})
    gone = {name for name in owned if name in new or name.startswith(renewed)}
    revealing = {name for name, entry in owned.items() if masked and entry.results != results} - gone
    gone |= revealing
    stale = {
        name
        for name, entry in owned.items()
        if name not in gone | marked
        and (entry.results != results or (text and entry.text != text) or name.startswith(withdrawn))
    }
    fresh = {PurePosixPath(_stale_name(name)).parts[0] for name in [*new, *stale]}
    gone |= {name for name in marked if PurePosixPath(name).parts[0] in fresh}
    changing = (owned[name] for name in sorted(gone | stale))
    kept, notices = _rescue(out, (one for one in changing if one.digest or not _is(out / one.name, new.get(one.name))))
    renamed = {name: _stale_name(name) for name in sorted(stale - kept.keys())}
    check_free(out, renamed.values())
    entries = [*new.values(), *(owned[name]._replace(name=to) for name, to in renamed.items())]
    entries += [entry for name, entry in owned.items() if name not in gone | stale]
    with scratch_folder(out) as scratch:
        for index, source in enumerate(files.values()):
            shutil.copyfile(source, scratch / f"new{index}")
        (scratch / "manifest").write_bytes(_manifest(entries))
        moves = [(out / name, kept.get(name, scratch / f"old{index}")) for index, name in enumerate(gone | kept.keys())]
        moves += [(out / name, out / to) for name, to in renamed.items()]
        moves += [(scratch / f"new{index}", out / name) for index, name in enumerate(files)]
        _move([*moves, (scratch / "manifest", out / MANIFEST)])
    for folder in {(out / name).parent for name in gone | stale} - {out}:
        with suppress(OSError):
            folder.rmdir()
    if removed := sorted({PurePosixPath(name).parts[0] for name in revealing - kept.keys()}):
        notices.append(f"Removed from {out}, as files of other results may reveal small counts: {', '.join(removed)}.")
    pairs = {(PurePosixPath(name).parts[0], PurePosixPath(to).parts[0]) for name, to in renamed.items()}
    return [*notices, *(f"{out / name} is stale (out of date), and was renamed {to}." for name, to in sorted(pairs))]


def _is(path: Path, entry: Written | None) -> bool:
    return entry is not None and sha256_of(path) == entry.digest
