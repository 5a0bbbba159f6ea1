"""The Quarto process that runs a hook. Quarto does not tell its hooks what it was asked to do."""

import os
import re
import sys
import time
from pathlib import Path
from typing import Literal

import psutil

from calibreport.core.bundle import CACHE_FOLDER
from calibreport.report.project import CONFIG, read_text

TURN = Path(CACHE_FOLDER, "rendering")
_FIRST_FORMAT = re.compile(r"""^format:(?:\s|#.*|[{\["'-])*([\w-]+)""", re.MULTILINE)


def _caller() -> psutil.Process:
    """Quarto's process. On Windows it is not the parent, since a launcher stands between."""
    parents = psutil.Process().parents()
    return next((parent for parent in parents[:3] if re.search("deno|quarto", parent.name())), parents[0])


def identity() -> str:
    """What tells this Quarto process from any other, even a later one with the same number."""
    quarto = _caller()
    return f"{quarto.pid} {quarto.create_time()}"


def _list_file(kind: Literal["INPUT", "OUTPUT"]) -> Path | None:
    """The file in which Quarto lists its inputs or outputs, if it was told to use one in place of a variable."""
    name = os.environ.get(f"QUARTO_USE_FILE_FOR_PROJECT_{kind}_FILES")
    return Path(_caller().cwd(), name) if name else None


def listed_files(kind: Literal["INPUT", "OUTPUT"]) -> list[Path]:
    """The manuscripts that Quarto is about to render, or the reports that it has made."""
    file = _list_file(kind)
    names = file.read_text(encoding="utf-8") if file else os.environ.get(f"QUARTO_PROJECT_{kind}_FILES", "")
    return [Path(name) for name in names.splitlines() if name]


def has_rendered() -> bool:
    """Whether this is the hook that follows the render.

    Quarto lists its inputs for the first hook and its outputs for the second. Lists in files outlive a render, so of
    two such files the later one counts.
    """
    inputs, outputs = _list_file("INPUT"), _list_file("OUTPUT")
    if outputs is None:
        return "QUARTO_PROJECT_OUTPUT_FILES" in os.environ
    if inputs is None:
        return "QUARTO_PROJECT_INPUT_FILES" not in os.environ
    return outputs.is_file() and outputs.stat().st_mtime_ns > inputs.stat().st_mtime_ns


def previews(quarto: psutil.Process | None = None) -> bool:
    """Whether a Quarto process, by default the caller, runs a preview and not a render."""
    words = (quarto or _caller()).cmdline()
    return next((word for word in words if word in ("preview", "render")), "") == "preview"


def previews_html(manuscript: str) -> bool:
    """Whether Quarto previews HTML. A preview's format is its `--to`, else the first of the manuscript or project."""
    named = re.search(r" (?:--to|-t)[ =](?!default\b)(\S+)", " ".join(_caller().cmdline()))
    chosen = named or _FIRST_FORMAT.search(manuscript) or _FIRST_FORMAT.search(read_text(Path(CONFIG)))
    return previews() and chosen is not None and chosen[1] == "html"


def _another_renders(caller: psutil.Process) -> bool:
    """Whether the process that took the turn is another one, and is still at work. An idle preview is not."""
    try:
        pid, born = TURN.read_text().split()
        owner = psutil.Process(int(pid))
        alive = abs(owner.create_time() - float(born)) < 2 and owner.status() != psutil.STATUS_ZOMBIE
        return owner != caller and alive and not (previews(owner) and not owner.children())
    except (OSError, ValueError, psutil.Error):
        return False


def wait_for_turn() -> None:
    """Wait until no other render runs in this folder, since Quarto gives them all the same working files."""
    caller = _caller()
    told = False
    while True:
        try:
            with TURN.open("x") as file:
                file.write(identity())
            return
        except FileExistsError:
            time.sleep(0.5)
        if not _another_renders(caller):
            TURN.unlink(missing_ok=True)
        elif not told:
            told = True
            print("Waiting for another render in this folder", file=sys.stderr)
