"""Installed outside the checkout, from a wheel and from a git URL."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import rendered
from calibreport import StudyError
from calibreport.report import quarto
from calibreport.report.quarto import require_quarto
from helpers import ROOT, risks

SHIPPED = [
    "pyproject.toml",
    "README.md",
    "report.qmd",
    "_quarto.yml",
    "_calibreport.py",
    "study.yml",
]


@pytest.fixture(autouse=True)
def without_the_checkout(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)


def call(*line, **options):
    answer = subprocess.run(list(map(str, line)), capture_output=True, encoding="utf-8", check=False, **options)
    assert answer.returncode == 0, answer.stderr
    return answer.stdout


def copy_of_the_project(folder):
    for name in ("analysis", "templates", "data", "examples"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "output", ".*"))
    for name in SHIPPED:
        shutil.copy(ROOT / name, folder)
    return folder


def install(package, home):
    """Into a new environment, which borrows this one's libraries but not its editable calibreport."""
    venv.create(home)
    paths = sysconfig.get_paths("venv", vars={"base": str(home), "platbase": str(home)})
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = shutil.which("python", path=paths["scripts"])
    call(python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--ignore-installed", package)
    return paths


def installed_files(paths):
    folder = Path(paths["purelib"])
    files = [*folder.glob("calibreport/**/*"), *folder.glob("calibreport-*/entry_points.txt")]
    return {path.relative_to(folder): path.read_bytes() for path in files if path.is_file() and path.suffix != ".pyc"}


def test_a_wheel_and_a_git_url_install_the_same_and_a_spreadsheet_becomes_a_report(tmp_path):
    project, home = copy_of_the_project(tmp_path / "project"), tmp_path / "venv"
    git = ["git", "-C", project, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        call(*git, *step)
    call(sys.executable, "-m", "pip", "-q", "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, project)
    (wheel,) = tmp_path.glob("*.whl")
    paths = install(f"git+{project.as_uri()}", home)
    assert installed_files(paths) == installed_files(install(wheel, tmp_path / "other")) != {}
    shutil.rmtree(project, ignore_errors=True)
    python = shutil.which("python", path=paths["scripts"])
    assert str(home) in call(python, "-c", "from calibreport.core.bundle import BUNDLE; print(BUNDLE)", cwd=tmp_path)

    risks(120).rename(columns={"y": "died"}).to_excel(tmp_path / "their.xlsx", index=False)
    program = shutil.which("calibreport", path=paths["scripts"])
    call(program, "init", "study", "--data", "their.xlsx", "--outcome", "died", cwd=tmp_path)
    call(program, "init", "example", cwd=tmp_path)
    call(program, "check", "example/study-development.yml", cwd=tmp_path)
    environment = {**os.environ, "PATH": os.pathsep.join([str(Path(require_quarto()).parent), os.environ["PATH"]])}
    environment["QUARTO_PYTHON"] = python
    call(program, "render", "study/study.yml", "--to", "docx", cwd=tmp_path, env=environment)
    call(require_quarto(), "render", "report.qmd", "--to", "html", cwd=tmp_path / "study", env=environment)
    out = tmp_path / "study" / "output"
    for text in (rendered.html_text(out / "report.html"), rendered.docx_text(out / "report.docx")):
        assert "We studied 120 participants" in text


@pytest.mark.parametrize(
    ("windows", "managers", "packages"),
    [
        (True, [], []),
        (True, ["conda"], ["quarto=1.9"]),
        (False, [], ["quarto-cli==1.9.*"]),
        (False, ["conda"], ["quarto=1.9", "quarto-cli==1.9.*"]),
    ],
)
def test_only_the_tested_quarto_is_tried_and_then_its_installer_is_named(
    windows, managers, packages, tmp_path, monkeypatch
):
    tried = []

    def failing(command, **_):
        tried.append(command[-1])
        return subprocess.CompletedProcess(command, 1)

    monkeypatch.setattr(quarto, "WINDOWS", windows)
    monkeypatch.setattr(quarto, "_scripts", lambda: tmp_path)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(shutil, "which", lambda name, path=None: name if name in managers else None)
    monkeypatch.setattr(subprocess, "run", failing)
    with pytest.raises(StudyError, match=r"installer .* https://quarto\.org/docs/get-started/"):
        quarto.install_quarto()
    assert tried == packages
