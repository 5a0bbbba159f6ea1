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
"""Lists what we wrote to an output folder, one `Written` a line."""

STALE = "-stale"


class Written(NamedTuple):
    """A line of the manifest: a file that we wrote, and what it was made from."""

    name: str
    digest: str = ""
    """The digest of what we wrote. A file that does not match it is the user's, and is never deleted."""
    results: str = ""
    """The digest of the results."""
    text: str = ""
    """The digest of the manuscript."""


def _owned(out: Path) -> dict[str, Written]:
    """The manifest's entries by name, for the files that still lie in `out`."""
    manifest = out / MANIFEST
    if not manifest.is_file():
        return {}
    owned = {}
    for line in manifest.read_text(encoding="utf-8", errors="replace").splitlines():
        entry = Written(*line.split("\t")[:4])
        path = out / entry.name
        if path.resolve().is_relative_to(out.resolve()) and path.is_file():
            owned[entry.name] = entry
    return owned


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
    """A free name beside `path`, such as report-edited-2026-01-31.docx."""
    stem = f"{path.stem}-{mark}-{datetime.date.today()}"
    names = (path.with_stem(stem if number == 1 else f"{stem}-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())


def _top(name: str) -> str:
    """The file or folder, directly in the output folder, that holds `name`."""
    return PurePosixPath(name).parts[0]


def _stale_name(name: str) -> str:
    """The name under which a file is marked as out of date, such as report-stale.docx or figures-stale/roc.png."""
    top = PurePosixPath(_top(name))
    return PurePosixPath(top.with_stem(top.stem + STALE), *PurePosixPath(name).parts[1:]).as_posix()


def _rescue(out: Path, entries: Iterable[Written]) -> tuple[dict[str, Path], list[str]]:
    """Where to keep those of `entries` that do not match their digest, and what to tell the user."""
    places = {}
    notices = []
    for entry in entries:
        path = out / entry.name
        if sha256_of(path) != entry.digest:
            places[entry.name] = unused_name(path, "edited")
            edited = "had been edited" if entry.digest else "may have been edited"
            notices.append(f"{path} {edited}, and was kept as {places[entry.name].name}.")
    return places, notices


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and termination until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []

    def hold(number: int, _frame: object) -> None:
        received.append(number)

    before = {number: signal.signal(number, hold) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


def _move(moves: list[tuple[Path, Path]]) -> None:
    """Move each source to its target. If one move fails, the others are undone."""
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
    """Rescue those of `names` that were edited, and copy the rest to `keep`, before Quarto itself writes to `out`."""
    owned = _owned(out)
    entries = [owned[name] for name in names if name in owned]
    places, notices = _rescue(out, entries)
    keep.mkdir(parents=True, exist_ok=True)
    for entry in entries:
        if entry.name not in places:
            shutil.copy2(out / entry.name, keep / entry.name)
    _move([(out / name, place) for name, place in places.items()])
    return notices


def _swap(
    out: Path, files: dict[str, Path], entries: list[Written], removed: set[str], set_aside: dict[str, Path]
) -> None:
    """Remove or set aside earlier files, and put in `files` and a manifest of `entries`: all of that, or nothing."""
    with scratch_folder(out) as scratch:
        for index, source in enumerate(files.values()):
            shutil.copyfile(source, scratch / f"new{index}")
        (scratch / "manifest").write_bytes(_manifest(entries))
        moves = [(out / name, scratch / f"old{index}") for index, name in enumerate(removed)]
        moves += [(out / name, place) for name, place in set_aside.items()]
        moves += [(scratch / f"new{index}", out / name) for index, name in enumerate(files)]
        _move([*moves, (scratch / "manifest", out / MANIFEST)])
    for folder in {(out / name).parent for name in [*removed, *set_aside]} - {out}:
        with suppress(OSError):  # It stays unless it is empty.
            folder.rmdir()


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
    owned = _owned(out)
    results = sha256_of(files["results.json"])[:16]
    new = {name: Written(name, sha256_of(source), results, text) for name, source in files.items()}

    renewed += tuple({_top(name) + "/" for name in new if "/" in name})
    gone = {name for name in owned if name in new or name.startswith(renewed)}
    of_other_results = {name for name, entry in owned.items() if entry.results != results}
    of_other_text = {name for name, entry in owned.items() if text and entry.text != text}
    revealing = of_other_results - gone if masked else set()
    gone |= revealing

    marked = {name for name in owned if PurePosixPath(_top(name)).stem.endswith(STALE)}
    outdated = of_other_results | of_other_text | {name for name in owned if name.startswith(withdrawn)}
    stale = outdated - gone - marked
    # A file that is marked already gives way to a newer version, whether that is current or stale itself.
    superseded = {_top(_stale_name(name)) for name in [*new, *stale]}
    gone |= {name for name in marked if _top(name) in superseded}

    rescued, notices = _rescue(out, (owned[name] for name in sorted(gone | stale)))
    renamed = {name: _stale_name(name) for name in sorted(stale - rescued.keys())}
    check_free(out, renamed.values())
    entries = [*new.values(), *(owned[name]._replace(name=to) for name, to in renamed.items())]
    entries += [entry for name, entry in owned.items() if name not in gone | stale]
    set_aside = rescued | {name: out / to for name, to in renamed.items()}
    _swap(out, files, entries, gone - rescued.keys(), set_aside)

    if removed := sorted(set(map(_top, revealing - rescued.keys()))):
        notices.append(f"Removed from {out}, as files of other results may reveal small counts: {', '.join(removed)}.")
    for name, to in sorted({(_top(name), _top(to)) for name, to in renamed.items()}):
        notices.append(f"{out / name} is stale (out of date), and was renamed {to}.")
    return notices
