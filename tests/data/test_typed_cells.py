"""A cell as people type it is read as the clean one is, or gets a message that names it and its cure."""
# ruff: noqa: RUF001

import numpy as np
import pandas as pd
import pytest

import calibreport
from calibreport import StudyError
from calibreport.data.columns import ColumnReader
from calibreport.data.files import frame_table, read_table
from calibreport.data.table import Source
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import ROOT, TIMED, features, invoke, prose, times, write_study

AGES = list(range(31, 91))
WEIGHTS = list(range(48, 108))
LABORATORY = [round(0.3 + 0.07 * step, 2) for step in range(60)]
HOSPITAL = ROOT / "tests" / "fixtures" / "hospital"


def reader_of(cells, heading="x", **source):
    return ColumnReader.of_all_rows(frame_table(pd.DataFrame({heading: cells}, dtype=object), Source(**source)))


def read(cells, heading="x", **source):
    return reader_of(cells, heading, **source).predictor(heading, categorical=False)


def plan(table, **keys):
    return make_plan(load_study({"outcome": "y", "design": "holdout", "models": "logistic", **keys}), table)


@pytest.mark.parametrize(
    "word",
    ["未查", "不详", "未做", "/", "—", "Not done", "not measured.", "[Not Available]", "[Not Applicable]", "'--"],
)
def test_a_word_for_a_gap_among_numbers_is_missing_and_counted(word):
    reader = reader_of([word, word, 1.5, 2.5])
    np.testing.assert_array_equal(reader.predictor("x", False), [np.nan, np.nan, 1.5, 2.5])
    assert reader.read_as_missing == {"x": {word: 2}}


@pytest.mark.parametrize(
    ("cells", "categories"),
    [
        (["有", "无", "不详", "/", "未做"], {"有", "无"}),
        (["yes", "no", "Not recorded", "not done"], {"yes", "no"}),
        (["I", "II", "[Not Available]", "未记录"], {"I", "II"}),
        (["yes", "no", "unknown"], {"yes", "no", "unknown"}),
        (["none", "mild", "missing"], {"none", "mild", "missing"}),
        (["PCI", "CABG", "not done"], {"PCI", "CABG", "not done"}),
        (["已查", "未查"], {"已查", "未查"}),
        (["+", "-"], {"+", "-"}),
        (["10mg", "20mg", "40mg"], {"10mg", "20mg", "40mg"}),
        (["0", "1", "2", "3+"], {"0", "1", "2", "3+"}),
        (["<50", "50-70", ">70"], {"<50", "50-70", ">70"}),
        ([f"{month}月" for month in range(1, 13)], {f"{month}月" for month in range(1, 13)}),
        ([f"{ward}区" for ward in range(1, 15)], {f"{ward}区" for ward in range(1, 15)}),
    ],
)
def test_categories_keep_their_answers_and_lose_their_gaps(cells, categories):
    assert set(read(cells * 3).categories) == categories


def test_roman_numerals_are_one_however_they_are_typed_and_keep_their_order():
    reader = reader_of(["Ⅳ级", "Ⅱ级", "Ⅱ级", "II级", "Ⅰ级", "Ⅲ级"])
    assert reader.categories("x").categories.tolist() == ["Ⅰ级", "Ⅱ级", "Ⅲ级", "Ⅳ级"]
    assert reader.respelled == {"x": 1}
    assert read(["Ⅹ", "Ⅸ", "Ⅴ", "II", "II", "Ⅱ", "ii"]).categories.tolist() == ["II", "Ⅴ", "Ⅸ", "Ⅹ"]


@pytest.mark.parametrize(
    ("heading", "others", "cell", "value"),
    [
        ("年龄（岁）", AGES, "72岁", 72),
        ("age", AGES, "72 yrs", 72),
        ("age", AGES, "２５岁", 25),
        ("weight", WEIGHTS, "70kg", 70),
        ("weight_kg", WEIGHTS, "150 KG", 150),
        ("crp (mg/L)", LABORATORY, "＜0.5mg/L", 0.25),
        ("白细胞(×10^9/L)", LABORATORY, "5.5×10^9/L", 5.5),
        ("x", LABORATORY, "１．５", 1.5),
        ("x", LABORATORY, "1。5", 1.5),
        ("x", LABORATORY, "＞＝9", 9),
        ("x", [f"{weight},5 kg" for weight in WEIGHTS], "70,5kg", 70.5),
    ],
)
def test_a_number_is_read_through_its_unit_and_its_form(heading, others, cell, value):
    assert read([cell, *others], heading, detection_limit="half")[0] == value


@pytest.mark.parametrize(
    ("heading", "others", "cell", "words"),
    [
        ("年龄（岁）", AGES, "6个月", "has a unit"),
        ("age", AGES, "48 months", "has a unit"),
        ("age", list(range(1, 61)), "2 years", "has a unit"),
        ("weight", WEIGHTS, "105 lb", "has a unit"),
        ("weight", WEIGHTS, "140斤", "has a unit"),
        ("weight", [2.2 * weight for weight in WEIGHTS], "100kg", "has a unit"),
        ("weight", [f"{weight}kg" for weight in WEIGHTS], "150lb", "has a unit"),
        ("stay", list(range(2, 30)), "20 hours ", "has a unit"),
        ("creatinine (mg/dL)", LABORATORY, "2 mmol/L", "has a unit"),
        ("x", LABORATORY, "(0.79)", "may be a negative number"),
        ("x", LABORATORY, "0.79-", "may be a negative number"),
        ("x", [f"({value})" for value in LABORATORY], "(0.79)", "may be a negative number"),
        ("x", [1.5, 2.5], "(0.79)", "may be a negative number"),
        ("x", [f"{value}↑" for value in LABORATORY] + [1], "7.5↑", "is not a number alone"),
        ("age", AGES, "60-65", "is not a number but a range"),
        ("age", AGES, "1岁6个月", "is not a number alone"),
        ("age", AGES, "七十二", "is not a number but a value in words"),
        ("x", LABORATORY, "未检出", "is not a number but a laboratory"),
        ("x", list(range(8)), "无", "is not a number, and may mean zero"),
    ],
)
def test_a_value_that_cannot_be_read_is_named_and_never_called_missing(heading, others, cell, words):
    with pytest.raises(StudyError) as caught:
        read([cell, *others], heading)
    assert f"{cell.strip()!r} (row 0) {words}" in str(caught.value)
    assert "data.missing" not in str(caught.value)


def test_one_message_has_every_kind_of_cell_and_every_column():
    table = features(60).astype(object)
    table.loc[:3, "a"] = ["溶血", "<0.1", "1-2", "(0.5)"]
    table.loc[7, "b"] = "see notes"
    with pytest.raises(StudyError, match="2 problems") as caught:
        plan(table)
    named = ("'溶血' (row 0)", "'<0.1' (row 1)", "'1-2' (row 2)", "'(0.5)' (row 3)", "'see notes' (row 7)")
    cures = ("`{'a': ['溶血']}` to `data.missing`", "`data.detection_limit`", "`{'b': ['see notes']}`")
    assert [words for words in (*named, *cures) if words not in str(caught.value)] == []


def test_the_hospitals_sheet_as_typed_is_the_clean_one_but_for_the_cells_typed_over():
    typed, clean = (
        ColumnReader.of_all_rows(read_table(Source(HOSPITAL / name, detection_limit="half"), []))
        for name in ("as-typed.xlsx", "clean.xlsx")
    )
    differences = {}
    for name in clean.table.columns:
        ours = pd.Series(typed.predictor(typed.table.find(name, ""), False), dtype=object)
        theirs = pd.Series(clean.predictor(name, False), dtype=object)
        if changed := set(ours[ours.notna() & (ours != theirs)]):
            differences[name] = changed
    assert differences == {"年龄(岁)": {72}, "C反应蛋白(mg/L)": {0.25}}
    assert sorted(word for words in typed.read_as_missing.values() for word in words) == ["/", "—", "不详", "未查"]
    assert typed.typed_units == {"年龄（岁）": {"years": 1}}


@pytest.mark.parametrize("word", ["不详", "未知", "失访", "[Not Available]", "unknown"])
def test_an_outcome_that_is_not_known_is_no_class(word):
    table = features(60)
    made = plan(table.assign(y=table.y.map({0: "否", 1: "是"}).mask(table.index < 2, word)))
    assert (made.steps[0].no_outcome, made.dataset.outcome.classes) == (2, ("否", "是"))
    assert made.dataset.outcome.codes.tolist() == table.y[2:].tolist()


def test_a_status_that_is_not_known_is_missing_unless_it_is_declared():
    table = times(120)
    table["status"] = table.status.map({0: "Alive", 1: "Dead"}).mask(table.index < 3, "not reported")
    keys = {"predictors": ["a"], "horizons": [2]}
    outcome = {"column": "status", "time": "time", "event": "Dead"}
    for censored, left_out in ((["Alive"], 3), (["Alive", "not reported"], 0)):
        assert plan(table, outcome=outcome | {"censored": censored}, **keys).steps[0].no_outcome == left_out


def test_a_rule_may_name_a_word_for_a_gap():
    table = features(60)
    table.loc[:4, "group"] = "not recorded"
    (rule,) = plan(table, include="group != 'not recorded'").steps[0].ineligible
    assert (rule.n, rule.unknown) == (5, 0)


def test_typed_units_must_agree_with_the_unit_of_time_and_between_files(tmp_path):
    table = times(120)
    with pytest.raises(StudyError, match=r"time_unit: it is years, but the cells of 'time' are in months"):
        plan(table.assign(time=table.time.map("{:.2f}个月".format)), predictors=["a"], **TIMED)
    table = features(60)
    features(60, seed=1).assign(a=[f"{weight} lb" for weight in WEIGHTS]).to_csv(tmp_path / "other.csv", index=False)
    with pytest.raises(StudyError, match="in kg in one file, and in lb in another"):
        plan(table.assign(a=[f"{kg}kg" for kg in WEIGHTS]), design={"kind": "external", "data": tmp_path / "other.csv"})


def applied(folder, table):
    table.to_csv(folder / "new.csv", index=False)
    invoke("apply", folder / "output", folder / "new.csv", "--out", folder / "risks.csv")
    return pd.read_csv(folder / "risks.csv")


def test_check_the_report_and_new_rows_all_read_typed_cells_alike(tmp_path):
    clean = features(120)[["a", "y"]].assign(age=AGES * 2, smoker=["有", "无", "无"] * 40).astype(object)
    clean.loc[1, "a"] = clean.loc[2:9, "smoker"] = None
    typed = clean.copy()
    typed.loc[40, "age"], typed.loc[1, "a"], typed.loc[2:9, "smoker"] = "71岁", "未查", "不详"
    keys = {"models": [{"kind": "logistic", "tune": {}}], "design": "holdout", "bootstrap": {"replicates": 20}}
    study = write_study(tmp_path, typed, predictions=None, calibrators=[], **keys)
    checked = invoke("check", study)[1]
    assert "1 typed with the unit (years)" in checked
    assert "read as missing: '不详'" in checked
    analysis = calibreport.compute(study, jobs=1)
    analysis.save(tmp_path / "output")
    assert "removed: years in age (1 cell)" in " ".join(prose(analysis).values())
    typed.loc[5, "age"] = "36 months"
    risks, expected = applied(tmp_path, typed), applied(tmp_path, clean)
    assert "'36 months' has a unit" in risks.risk_note[5]
    assert risks.uncalibrated_risk.drop(5).notna().all()
    np.testing.assert_array_equal(risks.uncalibrated_risk.drop(5), expected.uncalibrated_risk.drop(5))
