"""Sheets and text files as people keep them: headings, merged and formatted cells, notes and laboratory values."""

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from calibreport import StudyError
from helpers import ROOT, fitted, prose
from test_reading import CLEAN, TEXT, assert_clean, column, read

ROWS = CLEAN.astype(object).where(CLEAN.notna(), None).to_numpy().tolist()


def save(path, rows, merged=(), change=lambda sheet: None):
    if path.suffix == ".csv":
        pd.DataFrame([[*row, *[None] * 5][:5] for row in rows], dtype=object).to_csv(path, index=False, header=False)
        return path
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    change(book.active)
    book.save(path)
    return path


@pytest.fixture(params=["data.csv", "data.xlsx"])
def path(request, tmp_path):
    return tmp_path / request.param


@pytest.mark.parametrize(
    ("head", "merged", "names"),
    [
        ([["a", "BP", None, "group", "y"], [None, "sys", "dia"]], ["B1:C1", "A1:A2", "D1:D2", "E1:E2"], "BP sys"),
        ([["a", "BP", None, "group", "y"], [None, "sys", "dia"]], ["B1:C1"], "BP sys"),
        ([["a", "BP", None, "Other", None], [None, "sys", "dia", "group", "y"]], ["B1:C1", "D1:E1"], "sys"),
        ([["Day 1", None, "Day 2", "Other", None], ["a", "x", "x", "group", "y"]], ["A1:B1", "D1:E1"], "Day 1 x"),
        ([["Cohort"], ["a", "b", "c", "group", "y"], ["years", "kg", "mg/L"]], ["A1:E1"], "b"),
        ([["a", "b", "c", "group", "y"], ["Age", "Weight", "Marker", "Where seen", "Died"]], [], "b"),
    ],
)
def test_two_header_rows(head, merged, names, path):
    plan = read(save(path, head + ROWS, merged))
    assert_clean(plan)
    assert (plan.dataset.features.columns[1], plan.steps[0].rows_read) == (names, 40)


@pytest.mark.parametrize(
    "notes",
    [
        [[None, None, None, None, "Source: hospital records"]],
        [[None] * 5, ["Draft"], [None, None, None, "* self-reported, see the protocol"]],
        [["Total", 12.5, 3.1, None, 17]],
        [[None] * 5, ["Rows:", 40]],
    ],
)
def test_notes_below_the_table(notes, path):
    plan = read(save(path, [list(CLEAN), *ROWS, *notes]))
    assert_clean(plan)
    assert (plan.steps[0].rows_read, plan.steps[0].file.note_rows) == (40, sum(map(any, notes)))


def test_a_last_row_with_little_in_it_is_still_a_case(path):
    assert (
        read(save(path, [list(CLEAN), *ROWS, [None, None, None, "Zürich"], [None] * 4 + [1]])).steps[0].rows_read == 42
    )


def test_a_note_with_commas_in_a_text_file(tmp_path):
    assert_clean(read(tmp_path / "data.csv", TEXT + "Source: wards 1, 2 and 3, spring\n"))


@pytest.mark.parametrize("kept", [1, 2, 3])
def test_a_text_file_that_is_cut_off(kept, tmp_path):
    with pytest.raises(StudyError, match="cut off"):
        read(tmp_path / "data.csv", TEXT + ",".join(["0.5", "1.2", "0."][:kept]))


@pytest.mark.parametrize("suffix", ["xpt", "sav", "dta", "parquet", "xlsx"])
@pytest.mark.parametrize("cut", [80, 333])
def test_any_other_file_that_is_cut_off(suffix, cut, tmp_path):
    path = tmp_path / f"data.{suffix}"
    own = {"parquet": CLEAN.to_parquet, "xlsx": CLEAN.to_excel}
    own[suffix](path) if suffix in own else getattr(pyreadstat, f"write_{suffix.replace('xpt', 'xport')}")(CLEAN, path)
    with pytest.raises(StudyError, match="cut off"):
        read(path, path.read_bytes()[: -cut - 240])


def test_no_header(path):
    with pytest.raises(StudyError, match="no header"):
        read(save(path, ROWS))


def test_cells_that_are_merged_down_a_column(tmp_path):
    rows = [[*row[:3], "AB"[index // 20] if index % 20 == 0 else None, row[4]] for index, row in enumerate(ROWS)]
    plan = read(save(tmp_path / "data.xlsx", [list(CLEAN), *rows], ["D2:D21", "D22:D41"]))
    assert plan.dataset.features.group.tolist() == ["A"] * 20 + ["B"] * 20
    assert plan.steps[0].file.merged_cells == 38


def percent_sheet(path, formatted, number_format="0.0%"):
    def change(sheet):
        for row in formatted:
            sheet.cell(row + 2, 1).number_format = number_format

    scaled = number_format[-1] == "%"
    rows = [[(row + 10) / (100 if row in formatted and scaled else 1), row % 2] for row in range(40)]
    return save(path / "data.xlsx", [["risk", "y"], *rows], change=change)


@pytest.mark.parametrize(("formatted", "number_format"), [(range(40), "0%"), (range(9), "0.0%"), (range(9), '0"%"')])
def test_cells_with_the_percent_format(formatted, number_format, tmp_path):
    keys = {"models": [], "predictions": {"column": "risk", "scale": "percent"}}
    plan = read(percent_sheet(tmp_path, formatted, number_format), **keys)
    np.testing.assert_allclose(plan.dataset.supplied["risk"].values, np.arange(10, 50) / 100)


def test_a_merged_percentage_is_one_in_each_of_its_cells(tmp_path):
    book = openpyxl.load_workbook(path := percent_sheet(tmp_path, range(40)))
    book.active.merge_cells("A2:A4")
    book.save(path)
    plan = read(path, models=[], predictions={"column": "risk", "scale": "percent"})
    np.testing.assert_allclose(plan.dataset.supplied["risk"].values[:4], [0.1, 0.1, 0.1, 0.13])


def test_a_predictor_in_two_units_is_refused(tmp_path):
    with pytest.raises(StudyError, match=r"row 2 has the percent format.*row 11 holds 19"):
        read(percent_sheet(tmp_path, range(9)))


def test_an_old_workbooks_formats_and_hidden_rows():
    plan = read(ROOT / "tests/fixtures/formats.xls", models=[], predictions={"column": "risk", "scale": "percent"})
    np.testing.assert_allclose(plan.dataset.supplied["risk"].values, np.arange(10, 50) / 100)
    assert "hidden rows (2)" in plan.notices[0]


def test_an_impossible_date_stops_only_a_study_that_uses_it(tmp_path):
    pyreadstat.write_dta(CLEAN.assign(seen=1e8), tmp_path / "data.dta", variable_format={"seen": "%td"})
    assert_clean(read(tmp_path / "data.dta", exclude="seen"))
    with pytest.raises(StudyError, match="'seen': it holds an impossible date"):
        read(tmp_path / "data.dta")

    def dates(sheet):
        for row in range(2, 42):
            sheet.cell(row, 6, 1e9 if row == 5 else 45000 + row).number_format = "yyyy-mm-dd"

    assert_clean(read(save(tmp_path / "data.xlsx", [[*CLEAN, "seen"], *ROWS], change=dates), exclude="seen"))


@pytest.mark.parametrize(("rule", "below"), [("half", 0.005), ("limit", 0.01)])
def test_values_beyond_a_detection_limit(rule, below, tmp_path):
    cells = ["<0,01", "0,5", "> 500", "≤0,01", "n/a", "7"]
    with pytest.raises(StudyError, match=r"`data\.detection_limit`"):
        column(tmp_path, cells)
    found = column(tmp_path, cells, data={"detection_limit": rule})
    np.testing.assert_array_equal(found[:6], [below, 0.5, 500, below, np.nan, 7])


def test_bands_are_no_detection_limits_and_the_methods_count_those_that_are(tmp_path):
    assert column(tmp_path, ["<40", "40-60", ">60"]).nunique() == 3
    data = CLEAN.assign(a=np.resize(["<1", "2", "3", "4", ">9"], 40))
    text = prose(fitted(table=data, design="holdout", data={"detection_limit": "half"}))
    assert "8 values below a detection limit to half the limit, and 8 above one to the limit" in text["data"]
    assert "half the limit, for a (8 values)" in text["supplement"]


def test_labelled_categories_keep_their_coded_order(tmp_path):
    labels = {"group": {1: "never", 2: "former", 3: "current"}}
    pyreadstat.write_sav(CLEAN.assign(group=np.resize([3, 1, 2], 40)), tmp_path / "d.sav", variable_value_labels=labels)
    assert list(read(tmp_path / "d.sav").dataset.features.group.cat.categories) == ["never", "former", "current"]


def test_advice_on_an_external_file_names_its_own_keys(tmp_path):
    CLEAN.assign(a="1,234").to_csv(tmp_path / "e.csv", index=False, sep=";", columns=["a", "group", "y"])
    with pytest.raises(StudyError, match=r"`design\.data\.decimal`"):
        read(tmp_path / "d.csv", TEXT, predictors="a", design={"kind": "external", "data": tmp_path / "e.csv"})
