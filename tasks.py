"""Set up, render and test this checkout. Standard library only.

python3 tasks.py setup    make .venv, with the package and Quarto
python3 tasks.py report   set up if needed, then `quarto render report.qmd`
python3 tasks.py test     set up if needed, then the linter, the type checker, the layer check and the tests;
                          with --quick, nothing but the tests outside tests/slow
python3 tasks.py sweep    set up if needed, then every command on all pairs of features; --help lists its options
python3 tasks.py long     set up if needed, then what `test` leaves out: simulations, and further whole studies
"""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PATH = os.pathsep.join([str(SCRIPTS), os.environ.get("PATH", "")])


def run(program: str, *arguments: str) -> None:
    """Run a program as if the environment were activated, and stop if it fails."""
    environment = {**os.environ, "PATH": PATH, "VIRTUAL_ENV": str(VENV)}
    environment["QUARTO_PYTHON"] = shutil.which("python", path=SCRIPTS) or ""
    command = [shutil.which(program, path=PATH) or program, *arguments]
    if status := subprocess.run(command, cwd=ROOT, env=environment, check=False).returncode:
        sys.exit(status)


def setup(extra: str = "") -> None:
    """Install again only if pyproject.toml has changed, or the folder has moved, since the last time."""
    if not shutil.which("python", path=SCRIPTS):
        run(sys.executable, "-m", "venv", "--clear", str(VENV))
    stamp = VENV / f"installed-{extra or 'base'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if not (stamp.is_file() and stamp.read_text() == wanted and shutil.which("quarto", path=PATH)):
        print("Installing calibreport into .venv", flush=True)
        run("python", "-m", "pip", "install", "--quiet", "--editable", f".[{extra}]" if extra else ".")
        run("python", "-m", "calibreport", "install-quarto")
        for done in (stamp, VENV / "installed-base"):
            done.write_text(wanted)


def report(*arguments: str) -> None:
    setup()
    run("quarto", "render", "report.qmd", *arguments)


def test(*arguments: str) -> None:
    setup("dev")
    if "--quick" not in arguments:
        run("ruff", "check", ".")
        run("ruff", "format", "--check", ".")
        run("mypy")
        run("lint-imports")
    run("python", "-m", "compileall", "-q", "analysis")  # Or, under PYTHONDONTWRITEBYTECODE, each command would.
    options = ["--ignore=tests/slow" if argument == "--quick" else argument for argument in arguments]
    options += ["-m", "not long"]
    # A file's tests share their renders, so they stay in one process. The files keep the order of tests/conftest.py.
    run("pytest", "--numprocesses", "2", "--dist", "loadfile", "--no-loadscope-reorder", *options)


def long(*arguments: str) -> None:
    setup("dev")
    run("pytest", "--numprocesses", "2", "-m", "long", *arguments)


def sweep(*arguments: str) -> None:
    setup("dev")
    run("python", "tests/run_sweep.py", *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 (this file also runs on a Python too old for the package)
        sys.exit("calibreport needs Python 3.11 or newer.")
    tasks: dict[str, Callable[..., None]] = {
        "setup": setup,
        "report": report,
        "test": test,
        "sweep": sweep,
        "long": long,
    }
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    tasks[sys.argv[1]](*sys.argv[2:])
