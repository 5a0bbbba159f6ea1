"""Workbooks, text files and study files as people save and type them."""
# ruff: noqa: RUF001

import os
import re
import zipfile

import openpyxl
import pytest

from calibreport import StudyError
from calibreport.data.files import read_table
from calibreport.data.table import Source
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import features, invoke, risks, write_study

STRICT = {
    b"http://schemas.openxmlformats.org/spreadsheetml/2006/main": b"http://purl.oclc.org/ooxml/spreadsheetml/main",
    b"http://schemas.openxmlformats.org/officeDocument/2006/": b"http://purl.oclc.org/ooxml/officeDocument/",
}


@pytest.mark.parametrize("changes", [STRICT, {rb"<fill>.*?</fill>": b"<fill/>"}])
def test_a_workbook_that_only_some_libraries_open_keeps_its_formatting(changes, tmp_path):
    book = openpyxl.Workbook()
    for row in [("y", "risk"), (0, 0.2), (1, 0.7), (1, 0.4)]:
        book.active.append(row)
    book.active["B3"].number_format = "0.0%"
    book.active.row_dimensions[4].hidden = True
    book.save(tmp_path / "usual.xlsx")
    with zipfile.ZipFile(tmp_path / "usual.xlsx") as usual, zipfile.ZipFile(tmp_path / "odd.xlsx", "w") as odd:
        for name in usual.namelist():
            content = usual.read(name)
            for old, new in changes.items():
                content = re.sub(old, new, content)
            odd.writestr(name, content)
    table = read_table(Source(tmp_path / "odd.xlsx"), [])
    assert (table.percent_cells["risk"].tolist(), table.facts["hidden_rows"]) == ([False, True, False], 1)


@pytest.mark.parametrize("title", ["", "Export, ward 3\n"])
@pytest.mark.parametrize("lines", [("grade,x,y", "low; G1,1.5,0"), ("grade;x;y", "low;1,5;0")])
def test_a_delimiter_inside_every_row_is_not_the_files(title, lines, tmp_path):
    (tmp_path / "data.csv").write_text(title.replace(",", "," * (";" in lines[0])) + lines[0] + f"\n{lines[1]}" * 30)
    assert read_table(Source(tmp_path / "data.csv"), []).columns == ["grade", "x", "y"]


def study_of(text, folder):
    (folder / "study.yml").write_text(text, encoding="utf-8")
    return load_study(folder / "study.yml")


def test_full_width_punctuation_is_read_where_it_can_mean_one_thing(tmp_path):
    typed = "title：肺炎：一项研究，初稿\noutcome：{column：死亡，event：是}\n"
    typed += "models: [logistic，cox]\nvalid：\n  年龄：【１８，110】\n"
    typed += "about:\n  source: |\n    note：as typed，here\n"
    plain = "title: 肺炎：一项研究，初稿\noutcome: {column: 死亡, event: 是}\n"
    plain += "models: [logistic, cox]\nvalid: {年龄: [18, 110]}\n"
    plain += 'about: {source: "note：as typed，here\\n"}\n'
    assert study_of(typed, tmp_path).study == study_of(plain, tmp_path).study


@pytest.mark.parametrize("line", ["exclude: [姓名，住院号]", "levels:\n  a: {1: 男，2: 女}", "valid: {年龄：[1, 2]}"])
def test_elsewhere_the_message_names_it(line, tmp_path):
    with pytest.raises(StudyError, match="full-width"):
        make_plan(study_of(f"outcome: y\n{line}\n", tmp_path), features())


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"models": [{"kind": "regression", "select": ["lasso"]}]}, "models[1].select: "),
        ({"models": [{"kind": "regression", "splines": {"age": "x"}}]}, "models[1].splines.age: "),
        ({"valid": {"age": [1, "old"]}}, "valid.age[2]: found 'old'. It should be a number."),
        ({"outcome": {"column": "y", "event": {}}}, "outcome.event: "),
        ({"data": {"sheet": [1]}}, "data.sheet: "),
    ],
)
def test_a_message_names_the_key_as_it_was_written(keys, message):
    with pytest.raises(StudyError) as caught:
        load_study({"outcome": "y", **keys})
    assert str(caught.value).startswith(message)


def test_a_folder_that_cannot_be_written_is_left_alone(tmp_path, monkeypatch):
    (folder := tmp_path / "theirs").mkdir()
    study = write_study(folder, risks(), calibrators=[])
    allowed = os.access
    monkeypatch.setattr(
        os, "access", lambda path, mode: path != folder and allowed(path, mode)
    )  # Root may write anywhere.
    assert invoke("compute", study, "--out", tmp_path / "out", "--jobs", 1)[0] == 0
    assert sorted(path.name for path in folder.iterdir()) == ["data.csv", "study.yml"]
