"""A file as people really save it gives the same data as a clean one, or a message that settles the doubt."""

import gzip

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from calibreport import StudyError
from calibreport.data import limits
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import features, invoke

CLEAN = features(40).replace({"group": {"north": "Zürich", "south": "Genève", "east": "none"}})
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")
GERMAN = CLEAN.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")


def read(path, content=None, **keys):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    data = {"path": path, **keys.pop("data", {})}
    return make_plan(load_study({"data": data, "outcome": "y", "design": "holdout", "models": "logistic", **keys}))


def assert_clean(plan):
    found = plan.dataset.features
    np.testing.assert_array_equal(found.iloc[:, :3], CLEAN[["a", "b", "c"]])
    assert found.iloc[:, 3].str.lower().tolist() == CLEAN.group.str.lower().tolist()
    assert plan.dataset.outcome.codes.tolist() == CLEAN.y.tolist()


FORMS = {
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "UTF-16 with tabs": TEXT.replace(",", "\t").encode("utf-16"),
    "UTF-16 with no mark": TEXT.encode("utf-16-le"),
    "Windows-1252": TEXT.encode("cp1252"),
    "gzip": gzip.compress(TEXT.encode()),
    "decimal commas": GERMAN,
    "sep line": "sep=;\r\n" + GERMAN,
    "title": 'Cohort, spring 2024\n\n"Exported by the registry",,,,\n' + TEXT,
    "empty rows and columns": "".join(f",{line},,\n,,,,,,,\n\n" for line in TEXT.splitlines()),
    "spaces and case": TEXT.replace(",", " , ").replace("Zürich", "ZÜRICH", 3).replace("group , y", "Group , Y"),
    "missing spelled out": CLEAN.to_csv(index=False, na_rep="#N/A"),
    "note below": TEXT + "\nSource: the registry\n",
    "index column": CLEAN.to_csv(),
    "old Mac lines": TEXT.replace("\n", "\r"),
    "yes and no": CLEAN.assign(y=CLEAN.y.map({0: "No", 1: " yes"})).to_csv(index=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_as_people_save_it(form, tmp_path):
    assert_clean(read(tmp_path / "data.csv", FORMS[form]))


def test_chinese_in_gb18030(tmp_path):
    plan = read(tmp_path / "data.csv", TEXT.replace("group", "地区").replace("Zürich", "北京").encode("gb18030"))
    assert "北京" in plan.dataset.features["地区"].cat.categories


def test_excel_with_a_title_and_other_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        pd.DataFrame({"Notes": ["Read me"]}).to_excel(book, sheet_name="About", index=False)
        CLEAN.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=1, na_rep="n/a")
        book.sheets["Data"]["A1"] = "Our cohort"
    assert_clean(read(tmp_path / "data.xlsx"))


def test_two_sheets_that_fit_must_be_told_apart(tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        CLEAN[::-1].to_excel(book, sheet_name="2023", index=False)
        CLEAN.to_excel(book, sheet_name="2024", index=False)
    with pytest.raises(StudyError, match=r"`data\.sheet`"):
        read(tmp_path / "data.xlsx")
    assert_clean(read(tmp_path / "data.xlsx", data={"sheet": 2024}))


def test_parquet_and_sas(tmp_path):
    CLEAN.to_parquet(tmp_path / "data.parquet")
    assert_clean(read(tmp_path / "data.parquet"))
    pyreadstat.write_xport(CLEAN, tmp_path / "data.xpt", column_labels={"a": "Albumin"})
    plan = read(tmp_path / "data.xpt")
    assert_clean(plan)
    assert plan.steps[0].labels == {"a": "Albumin"}


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_labels_and_declared_missing_codes(suffix, tmp_path):
    coded = CLEAN.assign(group=CLEAN.group.map({"Zürich": 1, "Genève": 2, "none": 3}), y=CLEAN.y + 1)
    labels = {"group": {1: "Zürich", 2: "Genève", 3: "none"}, "y": {1: "alive", 2: "dead"}}
    options = {"column_labels": {"a": "Albumin"}, "variable_value_labels": labels}
    path = tmp_path / f"data.{suffix}"
    if suffix == "sav":
        pyreadstat.write_sav(coded.fillna(-99), path, missing_ranges={"c": [-99]}, **options)
    else:
        pyreadstat.write_dta(
            coded.assign(c=coded.c.astype(object).fillna("a")), path, missing_user_values={"c": ["a"]}, **options
        )
    for event in ("dead", 2):
        plan = read(path, outcome={"column": "y", "event": event})
        assert_clean(plan)
        assert plan.dataset.outcome.classes == ("alive", "dead")
    assert plan.steps[0].labels == {"a": "Albumin"}


def column(tmp_path, cells, delimiter=";", **keys):
    lines = [f"{index % 2}{delimiter}{cell}" for index, cell in enumerate(np.resize(cells, 48))]
    return read(tmp_path / "data.csv", "\n".join([f"y{delimiter}x", *lines]), **keys).dataset.features.x


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12,5 %", "7%"], [0.125, 0.07]),
        (["1.234,5", "−2"], [1234.5, -2]),
        (["1,234.5", "1e3"], [1234.5, 1000]),
        (["1", "2", "-", "unknown", "NULL"], [1, 2, np.nan, np.nan, np.nan]),
    ],
)
def test_numbers(cells, expected, tmp_path):
    np.testing.assert_array_equal(column(tmp_path, cells)[: len(cells)], expected)


def test_a_category_that_looks_like_missing_is_kept(tmp_path):
    assert column(tmp_path, ["None", "unknown", "mild", "N/A"]).cat.categories.tolist() == ["mild", "None", "unknown"]
    assert column(tmp_path, ["NA", "EU", "AS"]).notna().all()


@pytest.mark.parametrize(
    ("cells", "message", "settled", "first"),
    [
        (["1,234", "2,500"], "`data.decimal`", {"decimal": ","}, 1.234),
        (["1.234", "900"], "`data.decimal`", {"decimal": ","}, 1234),
        ([*range(1, 30), "lost"], r"'lost' \(line 31\) is not a number.*`data.missing`", {"missing": {"x": "lost"}}, 1),
    ],
)
def test_doubt_names_the_key_that_settles_it(cells, message, settled, first, tmp_path):
    with pytest.raises(StudyError, match=message):
        column(tmp_path, cells)
    assert column(tmp_path, cells, data=settled)[0] == first


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.replace("none", "no,ne", 1), r"line \d+: 6 cells where the header has 5"),
        (TEXT.replace("none", '"none', 1), "quot"),
        (TEXT.replace("a,b", "a,a"), "more than one column is called 'a'"),
        (CLEAN.assign(seen=pd.date_range("2020-01-01", periods=40)).to_csv(index=False), "holds dates"),
        (CLEAN.assign(name=[f"P{i}" for i in range(40)]).to_csv(index=False), "like an identifier"),
        ("", "no rows of data"),
        ("a,y\n", "no rows of data"),
        (b"PK\x03\x04 broken", "not a readable workbook"),
        (gzip.compress(TEXT.encode())[:200], "damaged"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) and "\n" not in value else "",
)
def test_broken_files(content, message, tmp_path):
    with pytest.raises(StudyError, match=message):
        read(tmp_path / "data.csv", content)


@pytest.mark.parametrize(
    ("limit", "words"), [("FILE_BYTES", "bytes"), ("ROWS", "rows"), ("COLUMNS", "columns"), ("LEVELS", "categories")]
)
def test_limits(limit, words, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(StudyError, match=f"limit of 2 {words}"):
        read(tmp_path / "data.csv", TEXT)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_study_file_keeps_what_was_typed(encoding, tmp_path):
    text = "title: Étude\r\noutcome: {column: on, event: no}\r\nexclude: [010, 1:30, 2020-01-01]\r\nthreshold: 1e-1\r\n"
    (tmp_path / "study.yml").write_bytes(text.encode(encoding))
    study = load_study(tmp_path / "study.yml").study
    assert (study.title, study.outcome.column, study.outcome.event) == ("Étude", "on", "no")
    assert (study.exclude, study.threshold) == (["010", "1:30", "2020-01-01"], 0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("outcome: y\nseed: 1\nseed: 2\n", "line 3: the key 'seed' appears twice"),
        ("outcome: y\ntitle: a: b\n", "line 2: not valid YAML"),
        ("outcome: {column: y, label: death, any cause}\n", "put the text in quotes"),
        ("outcome: " + "[" * 5000, "nested deeper than the limit"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12)),
            "aliases expand",
        ),
        ("outcome: !!python/object/apply:len [[]]\n", "not valid YAML"),
        ("#" * 2**21, "limit of 1 MB"),
        ("", "not a study file"),
    ],
    ids=range(8),
)
def test_broken_study_files(text, message, tmp_path):
    (tmp_path / "study.yml").write_text(text)
    with pytest.raises(StudyError, match=message):
        load_study(tmp_path / "study.yml")


def test_genotypes_and_two_letter_answers(tmp_path):
    assert column(tmp_path, ["AA", "Aa", "aa"]).nunique() == 3
    assert column(tmp_path, ["SI", "NO", "NA"]).isna().sum() == 16


def test_an_unknown_outcome_is_missing_and_listing_classes_does_not_flip_the_event(tmp_path):
    text = CLEAN.assign(y=CLEAN.y.map({0: "no", 1: "yes"}).mask(CLEAN.index < 2, "unknown")).to_csv(index=False)
    assert read(tmp_path / "data.csv", text).steps[0].no_outcome == 2
    assert_clean(read(tmp_path / "data.csv", TEXT, outcome={"column": "y", "classes": [1, 0]}))


def test_codes_that_a_label_calls_missing_are_no_measurements(tmp_path):
    pyreadstat.write_dta(CLEAN.fillna(-9), tmp_path / "data.dta", variable_value_labels={"c": {-9: "Missing"}})
    assert_clean(read(tmp_path / "data.dta"))
    pyreadstat.write_dta(CLEAN.fillna(-9), tmp_path / "data.dta", variable_value_labels={"c": {-9: "Refused"}})
    with pytest.raises(StudyError, match="-9 is labelled 'Refused'"):
        read(tmp_path / "data.dta")


@pytest.mark.parametrize("words", [("décédé", "âge"), ("да", "нет"), ("é", "≥5 µg"), ("北京", "Ελλάδα")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_is_read_as_it_is_and_without_a_warning(words, encoding, tmp_path):
    plan = read(tmp_path / "data.csv", CLEAN.assign(group=np.resize(words, 40)).to_csv(index=False).encode(encoding))
    assert (set(plan.dataset.features.group), plan.notices) == (set(words), [])


def test_any_other_encoding_is_a_guess_until_it_is_named(tmp_path):
    content = CLEAN.assign(group=np.resize(["да", "нет"], 40)).to_csv(index=False).encode("cp1251")
    assert "`data.encoding`" in read(tmp_path / "data.csv", content).notices[0]
    assert "--encoding" in invoke("init", tmp_path / "s", "--data", tmp_path / "data.csv", "--outcome", "y")[1]
    plan = read(tmp_path / "data.csv", data={"encoding": "cp1251"})
    assert (set(plan.dataset.features.group), plan.notices) == ({"да", "нет"}, [])
    assert "'Zürich'" in read(tmp_path / "data.csv", TEXT.encode("cp1252")).notices[0]


def test_free_text_is_kept_as_typed(tmp_path):
    text = "outcome: {column: y, event: 1.0}\ntitle: 1e3\nlevels: {g: {1: 1.50}}\nabout:\n  ethics: 2021.10\n"
    (tmp_path / "study.yml").write_text(text + "  funding: Grant #12 # ask\n  conflicts: false # none\n")
    study = load_study(tmp_path / "study.yml").study
    assert (study.title, study.outcome.event, study.levels) == ("1e3", "1", {"g": {"1": "1.50"}})
    assert study.manuscript().about == {"ethics": "2021.10", "funding": "Grant #12 # ask", "conflicts": "false"}
