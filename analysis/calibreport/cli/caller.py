"""The Quarto process that runs a hook. Quarto does not tell its hooks what it was asked to do."""

import re
import sys
import time
from pathlib import Path

import psutil

from calibreport.core.bundle import CACHE_FOLDER
from calibreport.report.project import CONFIG, read_text

TURN = Path(CACHE_FOLDER, "rendering")
_FIRST_FORMAT = re.compile(r"""^format:(?:\s|#.*|[{\["'-])*([\w-]+)""", re.MULTILINE)


def _caller() -> psutil.Process:
    """On Windows, a launcher stands between."""
    parents = psutil.Process().parents()
    return next((one for one in parents[:3] if re.search("deno|quarto", one.name())), parents[0])


def identity() -> str:
    quarto = _caller()
    return f"{quarto.pid} {quarto.create_time()}"


def previews(quarto: psutil.Process | None = None) -> bool:
    return next((word for word in (quarto or _caller()).cmdline() if word in ("preview", "render")), "") == "preview"


def previews_html(manuscript: str) -> bool:
    """A preview has one format: that of its `--to`, else the manuscript's first, else the project's."""
    named = re.search(r" (?:--to|-t)[ =](?!default\b)(\S+)", " ".join(_caller().cmdline()))
    found = named or _FIRST_FORMAT.search(manuscript) or _FIRST_FORMAT.search(read_text(Path(CONFIG)))
    return previews() and found is not None and found[1] == "html"


def wait_for_turn() -> None:
    """Quarto gives every render in a folder the same working files. An idle preview does not hold them."""
    me, told = _caller(), False
    while True:
        try:
            with TURN.open("x") as file:
                file.write(identity())
            return
        except FileExistsError:
            time.sleep(0.5)
        try:
            pid, born = TURN.read_text().split()
            owner = psutil.Process(int(pid))
            busy = owner != me and abs(owner.create_time() - float(born)) < 2 and owner.status() != psutil.STATUS_ZOMBIE
            busy = busy and not (previews(owner) and not owner.children())
        except (OSError, ValueError, psutil.Error):
            busy = False
        if not busy:
            TURN.unlink(missing_ok=True)
        elif not told:
            told = True
            print("Waiting for another render in this folder", file=sys.stderr)
