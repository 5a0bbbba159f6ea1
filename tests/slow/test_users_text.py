"""Whatever a user types stays text, in every format."""

import csv
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import rendered
from calibreport.report.fonts import missing_font_warning
from helpers import command, risks, write_study

TITLE = "A *b* {{< env HOME >}} @fig-x -- <i>c</i> $x$ #d [e](f) ::: 死亡风险"
MODEL = "=SUM(A1) _m_ `c` \\n $a$"
LEVELS = ["- 1. <b>", "+北京 {{< meta title >}}"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    keys = {"title": TITLE, "authors": [{"name": "O'Neil ~x~", "affiliation": "R&D // 1"}], "subgroups": ["地区"]}
    keys |= {"predictions": [{"name": MODEL, "column": "risk"}], "calibrators": [{"kind": "platt", "name": "_p|q"}]}
    path = write_study(folder, risks(200).assign(地区=np.resize(LEVELS, 200)), **keys)
    answer = command("render", path)
    assert answer.returncode == 0, answer.stderr
    return path


def test_in_the_reports(study):
    for name, text in rendered.texts(study.parent / "output").items():
        squeezed = text.replace(" ", "")
        # A PDF holds Chinese only where the system has a font for it.
        wanted = [TITLE[:-5], MODEL, "O'Neil ~x~", "R&D // 1", "_p|q", LEVELS[0], "{{< meta title >}}"]
        wanted += ["死亡风险", "+北京"] if name != "pdf" or not missing_font_warning([TITLE]) else []
        assert (name, [words for words in wanted if words.replace(" ", "") not in squeezed]) == (name, [])


def test_in_spreadsheets(study):
    paths = list((study.parent / "output").rglob("*.csv"))
    cells = {cell for path in paths for row in csv.reader(path.read_text("utf-8-sig").splitlines()) for cell in row}
    assert f"'{MODEL}" in cells
    assert [cell for cell in cells if cell.startswith(("=", "+", "@", "- "))] == []


def test_a_missing_font_is_named(monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    assert "fonts-noto-cjk" in missing_font_warning(["未知字"])
    assert missing_font_warning(["Größe, Ωμέγα ≤ 5"]) is None


@pytest.mark.parametrize("trouble", ["interrupt", "typst", "reference"])
def test_a_render_that_does_not_finish_leaves_the_last_one_whole(study, trouble):
    out = study.parent / "output"
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    other = study.with_name("other.yml")
    other.write_text(study.read_text(encoding="utf-8").replace("Neil", "Brien"), encoding="utf-8")
    fault = {"typst": "```{=typst}\n#nonsense\n```", "reference": "See @tbl-nowhere.", "interrupt": ""}[trouble]
    study.with_name("report.qmd").write_text(f'::: {{.generated part="byline"}}\n:::\n\n{fault}\n')
    line = [sys.executable, "-m", "calibreport", "render", str(other), "--to", "docx,pdf"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, encoding="utf-8") as process:
        if trouble == "interrupt":
            time.sleep(1)
            process.send_signal(signal.SIGTERM)
        errors = process.communicate()[1]
    assert process.returncode != 0
    assert "Traceback" not in errors
    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file()} == before
