"""Which columns are no predictors, and which show that one person has several rows."""

import numpy as np
import pandas as pd
import pytest

from calibreport.data.columns import ColumnReader
from calibreport.data.files import frame_table
from calibreport.data.identifiers import repeated_identifiers
from calibreport.data.profile import have_a_unit, profile_column, why_no_predictor
from calibreport.data.table import Source

N = 600
RANDOM = np.random.default_rng(0)
NAMES = RANDOM.choice([surname + given for surname in "王李张刘陈杨黄赵" for given in "伟芳娜敏静丽强磊军洋"], N)
SEX = RANDOM.choice(["男", "女"], N)
BIRTHS = (pd.Timestamp("1940-01-01") + pd.to_timedelta(RANDOM.integers(0, 15_000, N), "D")).strftime("%Y-%m-%d")
PEOPLE = pd.DataFrame({"姓名": NAMES, "性别": SEX, "出生日期": BIRTHS, "年龄": RANDOM.integers(40, 80, N)})


def profile(name, cells, categorical=False):
    table = frame_table(pd.DataFrame({name: cells}), Source())
    return profile_column(ColumnReader.of_all_rows(table), name, np.arange(len(cells)) % 2, categorical)


def repeated(frame):
    return [alert.column for alert in repeated_identifiers(frame_table(frame, Source()), np.arange(len(frame)))]


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("患者姓名", NAMES, "a name"),
        ("x", NAMES, "a name"),
        ("surgeon_name", RANDOM.choice(["Ames", "Boyd", "Cole"], N), "a name"),
        ("x", RANDOM.integers(10**9, 10**10, N), "an identifier"),
        ("days", 2021_000_000 + RANDOM.integers(0, 10**6, N), "an identifier"),
        ("x", RANDOM.integers(2 * 10**7, 3 * 10**7, N), "an identifier"),
        ("x", RANDOM.permutation(N), "an identifier"),
        *((name, RANDOM.integers(1, 9000, N), "an identifier") for name in ("住院号", "病案号", "门诊号", "MRN")),
        ("床号", RANDOM.integers(1, 40, N), "an identifier"),
        ("联系电话", RANDOM.integers(10**6, 10**8, N), "an identifier"),
        ("身份证号", [f"11010519{row:09}{'X' if row % 11 == 0 else row % 10}" for row in range(N)], "an identifier"),
        ("x", BIRTHS, "a date"),
        ("x", BIRTHS.str.replace("-", "").astype(int), "a date"),
        ("入院日期", RANDOM.integers(44_000, 44_400, N), "a date"),
        ("x", [f"患者因咳嗽咳痰{row // 2 if row < 400 else row}天入院治疗" for row in range(N)], "free text"),
    ],
)
def test_a_column_that_is_no_predictor_is_told_and_never_quoted(name, cells, reason):
    found = profile(name, cells)
    assert (found.unusable, found.fault) == (f"looks like {reason}", "")
    assert "(" not in found.reading
    assert "from" not in found.reading


@pytest.mark.parametrize("rows", [30, 200, 5000])
def test_measurements_with_many_whole_values_are_predictors(rows):
    generator = np.random.default_rng(rows)
    for _ in range(20):
        columns = {
            "plt": generator.normal(250_000, 60_000, rows),
            "rbc": generator.normal(4.5, 0.4, rows).round(2) * 10**6,
            "x": generator.normal(3 * 10**7, 4 * 10**6, rows),
            "y": generator.lognormal(17, 1, rows),
            "cost": generator.uniform(10**5, 10**6, rows),
            "days": np.sort(generator.choice(9000, rows, replace=False)),
            "oxygenation_index": generator.normal(300, 80, rows),
            "lymph_node_no": generator.poisson(15, rows),
            "FeNO": generator.lognormal(3, 0.5, rows),
        }
        assert [name for name, values in columns.items() if why_no_predictor(name, values.round() * 1.0)] == []


def test_categories_with_long_or_chinese_labels_are_predictors():
    chapters = [f"diseases of the organs in chapter {number}" for number in range(15)]
    assert profile("diagnosis", RANDOM.choice(chapters, N)).unusable == ""
    assert profile("诊断", RANDOM.choice(["高血压", "白内障", "黄疸", "肺炎"], N)).unusable == ""
    assert profile("drug_name", RANDOM.choice(list("abcdefghijkl"), N)).unusable == ""


@pytest.mark.parametrize("form", ["{}", "{}级", "{} stars"])
def test_codes_that_count_up_have_no_unit_to_remove(form):
    assert not have_a_unit([form.format(code) for code in range(1, 7)])
    assert have_a_unit([f"{dose} drops" for dose in range(10, 70, 10)])


@pytest.mark.parametrize("columns", [["姓名"], ["姓名", "性别", "年龄"], list(PEOPLE)])
def test_namesakes_are_not_one_person(columns):
    assert repeated(PEOPLE[columns]) == []


def test_a_name_that_repeats_with_its_sex_and_birth_date_is_one_person():
    assert repeated(pd.concat([PEOPLE, PEOPLE.head(20)])) == ["姓名"]


def test_a_number_repeats_only_where_its_rows_could_be_one_person():
    numbered = PEOPLE.drop(columns="姓名").assign(病案号=np.arange(N), 床号=np.arange(N) % 40)
    assert repeated(numbered) == []
    assert repeated(pd.concat([numbered, numbered.head(3)])) == ["病案号"]
    assert repeated(numbered.assign(病案号=np.arange(N) % 200)) == []
