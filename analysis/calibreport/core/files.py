"""Fingerprints of files, and folders that are never left half-finished."""

import hashlib
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from calibreport.core.bundle import analysis_code

IN_USE = 3600
"""The seconds after its last use in which a cache's entry may still be needed by another run."""

_SEAL = ".checksums"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_under(folder: Path) -> list[str]:
    """The relative names of all files below `folder`, sorted."""
    paths = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def fingerprint(*parts: str | Path) -> str:
    """A digest of texts, files and whole folders."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, str):
            digest.update(part.encode())
        elif part.is_dir():
            for name in files_under(part):
                digest.update(name.encode() + (part / name).read_bytes())
        elif part.is_file():
            digest.update(sha256_of(part).encode())
        digest.update(b"\0")
    return digest.hexdigest()


def code_fingerprint() -> str:
    return fingerprint(*analysis_code())


def content_digest(value: object) -> str:
    """A digest of a Python object, such as an estimator. Nothing that is pickled here is ever stored or loaded."""
    import cloudpickle

    return hashlib.sha256(cloudpickle.dumps(value)).hexdigest()


def prune(folder: Path, keep: int) -> None:
    """Remove all but the `keep` entries of a cache's folder that were used last, and those that may be in use."""
    used = {}
    for entry in folder.glob("[!.]*"):
        with suppress(FileNotFoundError):
            used[entry] = entry.stat().st_mtime
    for entry in sorted(used, key=used.__getitem__, reverse=True)[keep:]:
        if time.time() - used[entry] > IN_USE:
            shutil.rmtree(entry, ignore_errors=True)


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Yield a new folder in `parent`, and remove it afterwards. Without `parent`, it is a private temporary one.

    In `parent` it gets the ordinary permissions. On Windows, a file that is renamed out of a private folder stays
    private, and would be closed to co-authors on a shared drive.
    """
    if parent is None:
        with tempfile.TemporaryDirectory(prefix=".calibreport-", ignore_cleanup_errors=True) as private:
            yield Path(private).resolve()
        return
    folder = parent.resolve() / f".calibreport-{secrets.token_hex(4)}"
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _checksums(folder: Path) -> str:
    return "".join(f"{sha256_of(folder / name)} {name}\n" for name in files_under(folder) if name != _SEAL)


def is_intact(entry: Path) -> bool:
    """Whether a cache's entry is there, with every file as it was written. It is marked as used."""
    try:
        os.utime(entry)
        return (entry / _SEAL).read_bytes() == _checksums(entry).encode()
    except OSError:
        return False


@contextmanager
def cache_entry(target: Path, replace: bool = False) -> Iterator[Path]:
    """Yield a folder to fill, which becomes `target` only if the block succeeds.

    Another process may have put the same content there meanwhile, and be reading it. That is left alone.
    """
    with scratch_folder(target.parent) as scratch:
        new = scratch / "new"
        new.mkdir()
        yield new
        (new / _SEAL).write_bytes(_checksums(new).encode())
        if replace or not is_intact(target):
            shutil.rmtree(target, ignore_errors=True)
            try:
                new.rename(target)
            except OSError:
                if not target.is_dir():
                    raise


@contextmanager
def mirrored(target: Path) -> Iterator[Path]:
    """Yield a folder to fill, and then make `target` equal it. Quarto's preview watches for files that change."""
    with scratch_folder(target.parent) as new:
        yield new
        names = files_under(new)
        for name in set(files_under(target)) - set(names):
            (target / name).unlink()
        for name in names:
            if not (target / name).is_file() or sha256_of(target / name) != sha256_of(new / name):
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                (new / name).replace(target / name)


def stamps_of(paths: Iterable[str | Path]) -> dict[str, str]:
    """The sizes and times of files and of whole folders, which show a change without reading them."""

    def stamp(path: Path) -> str:
        if path.is_dir():
            return fingerprint(*(name + stamp(path / name) for name in files_under(path)))
        return f"{path.stat().st_size} {path.stat().st_mtime_ns}" if path.exists() else ""

    return {str(path): stamp(Path(path)) for path in paths}
