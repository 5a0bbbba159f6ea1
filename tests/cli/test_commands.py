"""init, check, apply and schema, and the care of a user's own files."""

import io
import json

import jsonschema
import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

import calibreport
from calibreport import StudyError
from calibreport.cli import commands
from helpers import ROOT, features, risks, times, write_study


def run(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def spreadsheet(tmp_path):
    data = features(120).rename(columns={"y": "died"})
    data["age"] = np.where(data.index % 15 == 0, 999, 40 + data.index % 37)
    data = data.assign(patient_id=data.index * 7 + 100, seen=pd.date_range("2020-01-01", periods=120), site="A")
    data["remark"] = [f"came in on day {i} with a cough" for i in data.index]
    data["cause"] = np.where(data.died == 1, data.group, None)
    data.assign(died=data.died.map({0: "Alive", 1: "Dead"})).to_excel(tmp_path / "their.xlsx", index=False)
    return tmp_path / "their.xlsx"


TRAPS = [
    "'patient_id' looks like an identifier",
    "'seen' looks like a date",
    "'remark' looks like free text",
    "'site' is constant",
    "'cause' may be a leak",
    "'age': 999 may be a code for missing",
]


def test_init_points_out_traps_and_writes_a_study_that_runs(spreadsheet, tmp_path):
    said = run("init", tmp_path / "study", "--data", spreadsheet, "--outcome", "Died")
    assert [trap for trap in TRAPS if trap not in said] == []
    assert "'Dead' was taken as the event" in said
    keys = yaml.safe_load((tmp_path / "study" / "study.yml").read_text(encoding="utf-8"))
    assert keys["exclude"] == ["patient_id", "seen", "site", "remark", "cause"]
    jsonschema.validate(keys, json.loads((tmp_path / "study" / "study.schema.json").read_text()))
    checked = run("check", tmp_path / "study" / "study.yml")
    assert "3 categories (east, north, south)" in checked
    assert "Design: nested_cv, 10 splits; rows in the first: 108 to train" in checked
    with pytest.raises(StudyError, match="already holds"):
        run("init", tmp_path / "study")


def test_check_points_out_the_same_traps(spreadsheet, tmp_path):
    (tmp_path / "study.yml").write_text("data: their.xlsx\noutcome: {column: died, event: Dead}\n")
    answer = CliRunner().invoke(commands, ["check", str(tmp_path / "study.yml")])
    lines = {line.split()[0]: line for line in answer.stdout.splitlines() if line.startswith("  ")}
    traps = (trap.strip("'").split("' ") for trap in TRAPS[:-1])
    assert [column for column, words in traps if words not in lines[column]] == []
    assert "holds dates" in str(answer.exception)


def test_the_example_raises_no_alarm(tmp_path):
    run("init", tmp_path)
    assert "Warning" not in run("check", tmp_path / "study.yml")


def test_init_recognises_a_file_of_predictions(tmp_path):
    risks().to_csv(tmp_path / "p.csv", index=False)
    run("init", tmp_path / "s", "--data", tmp_path / "p.csv", "--outcome", "y")
    assert "Supplied predictions risk" in run("check", tmp_path / "s" / "study.yml")


def drafted(table, folder, *options):
    table.to_csv(folder / "data.csv", index=False)
    said = run("init", folder / "s", "--data", folder / "data.csv", *options)
    text = (folder / "s" / "study.yml").read_text(encoding="utf-8")
    assert "Design: " in run("check", folder / "s" / "study.yml")
    return said, yaml.safe_load(text), text


def test_init_finds_the_outcome_by_its_name(tmp_path):
    said, keys, _ = drafted(features().rename(columns={"y": "Died"}).assign(marital_status=1), tmp_path)
    assert (keys["outcome"]["column"], "'Died' was taken as the outcome" in said) == ("Died", True)


@pytest.mark.parametrize(("names", "words"), [({"y": "stroke"}, "no column's name"), ({"a": "status"}, "any of")])
def test_init_asks_for_an_outcome_that_is_in_doubt(names, words, tmp_path):
    with pytest.raises(StudyError, match=words):
        drafted(features().rename(columns=names), tmp_path)


@pytest.mark.parametrize(("options", "time"), [([], "time"), (["--outcome", "status"], None)])
def test_init_finds_the_time_unless_the_outcome_was_named_without_one(options, time, tmp_path):
    said, keys, _ = drafted(times()[["a", "b", "time", "status"]], tmp_path, *options)
    assert (keys["outcome"].get("time"), "may be a follow-up time" in said) == (time, not time)


@pytest.mark.parametrize(("name", "asked"), [("time", True), ("fu_months", False)])
def test_init_asks_for_the_unit_of_time_only_if_the_name_lacks_it(name, asked, tmp_path):
    _, keys, text = drafted(times()[["a", "b", "time", "status"]].rename(columns={"time": name}), tmp_path)
    assert (keys["outcome"]["time"], "time_unit" in text) == (name, asked)


@pytest.mark.parametrize(
    ("labels", "design"),
    [
        (["train", "test"], {"kind": "column", "column": "use"}),
        (["train", "val", "Test"], {"kind": "column", "column": "use", "calibration": "val", "test": "Test"}),
        (["control", "test"], {"kind": "nested_cv"}),
    ],
)
def test_init_follows_a_column_that_splits_the_rows(labels, design, tmp_path):
    assert drafted(features(240).assign(use=np.resize(labels, 240)), tmp_path)[1]["design"] == design


def test_init_writes_a_short_file_for_a_wide_table(tmp_path):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 300))).add_prefix("gene ")
    wide.iloc[:, :40] = 0
    _, keys, text = drafted(wide.assign(y=features(120).y), tmp_path)
    assert (keys["exclude"], len(text.splitlines()) < 60) == (list(wide)[:40], True)
    assert "and 249 more" in text


def test_the_published_schema_is_current_and_strict():
    schema = json.loads((ROOT / "docs" / "study.schema.json").read_text())
    assert set(schema["properties"]) == set(json.loads(run("schema"))["properties"])
    jsonschema.validate(yaml.safe_load((ROOT / "study.yml").read_text(encoding="utf-8")), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"outcome": "y", "calibrator": []}, schema)


def test_apply_uses_the_final_calibrator(tmp_path):
    data = risks(slope=2).eval("risk = 100 * risk")
    study = write_study(tmp_path, data, predictions=[{"column": "risk", "scale": "percent"}])
    run("compute", study)
    (tmp_path / "new.csv").write_text("id;Risk\n007;80,5\n=A1;\nc;2\n")
    applied = pd.read_csv(
        io.StringIO(run("apply", tmp_path / "output", tmp_path / "new.csv", "--calibrator", "isotonic"))
    )
    expected = calibreport.calibrators.Isotonic().fit(data.risk / 100, data.y).predict_proba([0.805, 0.02])[:, 1]
    np.testing.assert_allclose(applied.calibrated_risk, [expected[0], np.nan, expected[1]])
    assert applied.id.tolist() == ["007", "'=A1", "c"]
    with pytest.raises(StudyError, match="exists already"):
        run("apply", tmp_path / "output", tmp_path / "new.csv", "--out", tmp_path / "new.csv")


def test_compute_leaves_a_users_own_files(tmp_path):
    study = write_study(tmp_path, risks())
    (tmp_path / "predictions.csv").write_text("mine")
    with pytest.raises(StudyError, match=r"'predictions\.csv', which calibreport did not write"):
        run("compute", study, "--out", tmp_path)
    assert (tmp_path / "predictions.csv").read_text() == "mine"
