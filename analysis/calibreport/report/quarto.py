"""Finds, installs and runs Quarto."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path

from calibreport.core.errors import StudyError
from calibreport.core.files import scratch_folder

OLDEST = (1, 9)
WINDOWS = os.name == "nt"
_TESTED = ".".join(map(str, OLDEST))
"""The only series that we install. A newer Quarto that is already there is used."""
_BY_HAND = (
    f"Download Quarto's own installer ({_TESTED} or newer) from https://quarto.org/docs/get-started/, run it, "
    "and open a new terminal."
)
_PACKAGES = Path(".quarto", "typst", "packages")
"""Where Quarto puts the Typst packages of a project."""


def _scripts() -> Path:
    return Path(sysconfig.get_path("scripts"))


def _new_enough(program: str) -> bool:
    try:
        answer = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=120, check=True)
    except (OSError, subprocess.SubprocessError):
        return False
    version = re.match(r"(\d+)\.(\d+)", answer.stdout.strip())
    return version is not None and (int(version[1]), int(version[2])) >= OLDEST


def find_quarto() -> str | None:
    """The Quarto in this Python environment, activated or not, or else the one on PATH."""
    candidates = dict.fromkeys([shutil.which("quarto", path=_scripts()), shutil.which("quarto")])
    return next((program for program in candidates if program and _new_enough(program)), None)


def _write_launcher(prefix: Path) -> None:
    """Writes a script that sets, for Quarto alone, the variables without which conda's build does not run."""
    if WINDOWS:
        lines = [
            "@echo off",
            "setlocal",
            f'set "CONDA_PREFIX={prefix}"',
            r'set "PATH=%CONDA_PREFIX%;%CONDA_PREFIX%\Library\bin;%CONDA_PREFIX%\bin;%PATH%"',
            r'for %%s in ("%CONDA_PREFIX%\etc\conda\activate.d\*.bat") do call "%%s"',
            f'if not defined QUARTO_PYTHON set "QUARTO_PYTHON={sys.executable}"',
            f'call "{next(prefix.glob("**/bin/quarto.[ce][mx][de]"))}" %*',
        ]
        (_scripts() / "quarto.cmd").write_text("\n".join(lines) + "\n", encoding="oem")
        return
    paths = {"DENO": "bin/deno", "PANDOC": "bin/pandoc", "TYPST": "bin/typst", "ESBUILD": "bin/esbuild"}
    paths |= {"DART_SASS": "bin/sass", "SHARE_PATH": "share/quarto"}
    if plugin := next(prefix.glob("lib/*deno_dom*"), None):
        paths["DENO_DOM"] = f"lib/{plugin.name}"
    lines = ["#!/bin/sh", *(f"export QUARTO_{name}={shlex.quote(str(prefix / path))}" for name, path in paths.items())]
    lines.append(f'[ -n "$QUARTO_PYTHON" ] || export QUARTO_PYTHON={shlex.quote(sys.executable)}')
    lines.append(f'exec {shlex.quote(str(prefix / "bin" / "quarto"))} "$@"')
    launcher = _scripts() / "quarto"
    launcher.write_text("\n".join(lines) + "\n", encoding="utf-8")
    launcher.chmod(0o755)


def install_quarto() -> str:
    """Use the Quarto that is there, else conda-forge's, else Posit's Python package. Returns the program.

    That package is not tried on Windows, where its build fails.
    """
    if program := find_quarto():
        return program
    if not os.access(_scripts(), os.W_OK):
        raise StudyError("", f"cannot install into {_scripts()}", f"Use a virtual environment, or: {_BY_HAND}")
    prefix = Path(sys.prefix) / "calibreport-quarto"
    manager = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    foreign = shutil.which("quarto", path=_scripts()) and not prefix.is_dir()
    if manager and not foreign:
        shutil.rmtree(prefix, ignore_errors=True)
        channel = ["--override-channels", "--channel", "conda-forge"]
        command = [manager, "create", "--yes", "--quiet", "--prefix", str(prefix), *channel, f"quarto={_TESTED}"]
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode == 0:
            _write_launcher(prefix)
    if not WINDOWS and not find_quarto():
        command = [sys.executable, "-m", "pip", "install", f"quarto-cli=={_TESTED}.*"]
        subprocess.run(command, stdout=sys.stderr, check=False)
    if program := find_quarto():
        return program
    raise StudyError("", "Quarto could not be installed", _BY_HAND)


@cache
def require_quarto() -> str:
    if program := find_quarto():
        return program
    hint = f"Run `calibreport install-quarto`, or: {_BY_HAND}"
    raise StudyError("", f"Quarto {_TESTED} or newer was not found", hint)


def check_settled(log: str) -> None:
    if "did not converge" in log:
        fault = "the PDF's layout did not settle, so its page, table and figure numbers may be wrong"
        raise StudyError("report.qmd", fault, "Simplify any Typst code of your own, or render to HTML and Word.")


def running_quarto() -> str:
    """The Quarto that called this hook."""
    return shutil.which("quarto", path=os.environ.get("QUARTO_BIN_PATH")) or require_quarto()


def check_layout(source: Path) -> None:
    """Lays the Typst `source` out again to read what Typst says, because a hook cannot see Quarto's log."""
    command = [running_quarto(), "typst", "compile", "--root=.", "--pages=1", "--no-pdf-tags"]
    for namespace, option in (("local", "--package-path"), ("preview", "--package-cache-path")):
        if (_PACKAGES / namespace).is_dir():  # As Quarto does, so that this finds the same packages.
            command += [option, str(_PACKAGES)]
    with scratch_folder() as scratch:
        command += [str(source), str(scratch / "page.pdf")]
        answer = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if answer.returncode:
        fault = f"Typst could not check the PDF's layout:\n{answer.stderr.strip()[:1500]}"
        raise StudyError("report.qmd", fault, "\nThe last report is unchanged.")
    check_settled(answer.stderr)


def run_quarto(program: str, project: Path, arguments: list[str]) -> None:
    """Render quietly. Quarto exits with 0 on a reference that it cannot resolve; here that is a failure."""
    answer = subprocess.run(
        [program, "render", *arguments],
        cwd=project,
        env={"QUARTO_PYTHON": sys.executable, **os.environ, "NO_COLOR": "1"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    log = re.sub(r"\x1b\[[0-9;]*m", "", answer.stdout + answer.stderr)
    if answer.returncode:
        start = re.search(r"(?im)^.*\berror\b", log)
        detail = log[start.start() if start else -1500 :].split("Stack trace")[0].strip()[:1500]
        raise StudyError("report.qmd", f"Quarto could not render it:\n{detail}", "\nThe last report is unchanged.")
    check_settled(log)
    if unresolved := re.findall(r"Unable to resolve crossref (\S+)|citation (\S+) not found", log):
        names = ", ".join(dict.fromkeys("".join(match) for match in unresolved))
        raise StudyError("report.qmd", f"it refers to {names}, which nothing defines", "Correct or remove that.")
