"""A real render of the example, as `quarto render report.qmd` does it."""

import os
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import rendered
from calibreport.report.quarto import require_quarto
from helpers import ROOT, command, pick


def quarto(folder, *arguments, **environment):
    return subprocess.run(
        [require_quarto(), "render", "report.qmd", *arguments],
        cwd=folder,
        env={**os.environ, "QUARTO_PYTHON": sys.executable, **environment},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a study")
    for name in ("report.qmd", "_quarto.yml", "_calibreport.py", "study.yml", "study-holdout.yml"):
        shutil.copy(ROOT / name, folder)
    shutil.copytree(ROOT / "data", folder / "data")
    answer = quarto(folder)
    assert answer.returncode == 0, answer.stderr
    assert "WARN" not in answer.stderr
    return folder


def test_all_three_formats_are_finished_and_agree_with_the_results(example):
    estimates = pd.read_csv(example / "output" / "estimates.csv", converters={"subgroup": str, "class": str})
    brier = pick(estimates, "temperature", model="svm_rbf").loc["brier"]
    assert 0.11 < brier.estimate < 0.13
    for text in rendered.texts(example / "output").values():
        assert rendered.flaws(text) == []
        assert f"{brier.estimate:.3f} ({brier.lower:.3f} to {brier.upper:.3f})" in text
        assert all(words in text for words in ("Table 1", "Figure 2", "Table S1", "Figure S1", "Guo C, Pleiss G"))
        assert re.findall(r"\b[a-z]+_[a-z_]+\b", text) == []


def test_the_html_needs_no_network(example):
    page = (example / "output" / "report.html").read_text(encoding="utf-8")
    assert re.findall(r"<(?:script|link|img|iframe)\b[^>]*\b(?:src|href)=\"(?!data:)[^\"]*", page) == []
    assert re.findall(r"(?:@import|url\()\s*['\"]?(?:https?:)?//", page) == []


def test_nothing_is_left_beside_the_manuscript(example):
    assert [path.name for path in example.glob("report*")] == ["report.qmd"]


def test_a_bad_study_gives_one_message_and_leaves_the_report(example):
    before = snapshot(example / "output")
    (example / "bad.yml").write_text("data: data/nhefs_mortality.csv\noutcome: deaht\n")
    answer = quarto(example, CALIBREPORT_STUDY="bad.yml")
    assert answer.returncode != 0
    assert answer.stderr.count("there is no column 'deaht'") == 1
    assert "Traceback" not in answer.stderr
    assert snapshot(example / "output") == before


def test_the_hold_out_example_renders_from_any_folder(example, tmp_path):
    answer = command("render", example / "study-holdout.yml", "--out", "here", "--to", "html", cwd=tmp_path)
    assert answer.returncode == 0, answer.stderr
    assert [path.name for path in (tmp_path / "here").glob("report.*")] == ["report.html"]
    text = " ".join(rendered.html_text(tmp_path / "here" / "report.html").split())
    assert rendered.flaws(text) == []
    assert "We set aside a random 30% of the participants" in text
    assert "Classification by the linear SVM in the training data" in text
