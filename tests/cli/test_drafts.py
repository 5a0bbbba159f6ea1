"""`init` drafts the paper that the data suggest, and `check` finds nothing in it that `init` could have mended."""

import numpy as np
import pandas as pd
import pytest
import yaml

from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import ROOT, features, invoke, risks, times

FIXTURES = ROOT / "tests" / "fixtures"


def drafted(data, folder, *options):
    status, said = invoke("init", folder / "s", "--data", data, *options)
    assert status == 0, said
    status, checked = invoke("check", folder / "s" / "study.yml")
    assert status == 0, checked
    text = (folder / "s" / "study.yml").read_text(encoding="utf-8")
    assert len(text.splitlines()) < 60
    return yaml.safe_load(text), [line for line in checked.splitlines() if "Warning" in line and "Riley" not in line]


def saved(table, folder):
    table.to_csv(folder / "data.csv", index=False)
    return folder / "data.csv"


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("time-only-for-the-dead", "derive", {"follow_up_days": "first(days_to_death, days_to_last_followup)"}),
        ("follow-up-time-as-predictor", "models", ["cox", "random_forest"]),
        ("horizon-in-another-unit", "horizons", [60]),
        ("impossible-values", "valid", {"age": [0, 120]}),
        ("derived-column-imputed", "exclude", ["pulse_pressure"]),
        ("semicolon-in-every-row", "design", {"kind": "column", "column": "part"}),
        ("outcome-on-another-row", "exclude", ["redcap_event_name"]),
    ],
)
def test_a_registrys_export(name, key, value, tmp_path):
    options = ["--outcome", "aki"] * (name == "outcome-on-another-row")
    keys, warnings = drafted(FIXTURES / "records" / name / "data.csv", tmp_path, *options)
    assert (keys[key], warnings) == (value, [])


@pytest.mark.parametrize("name", ["clean.xlsx", "as-typed.xlsx"])
def test_a_hospitals_sheet(name, tmp_path):
    keys, warnings = drafted(FIXTURES / "hospital" / name, tmp_path, "--outcome", "术后肺部感染")
    assert (keys["exclude"], "cluster" in keys, keys["report"]["aim"]) == (["姓名", "住院号"], False, "development")
    assert warnings == []


def test_leaks_are_left_out_and_codes_declared(tmp_path):
    table = features(600).assign(weight=lambda rows: np.where(rows.index < 9, 999, 50 + rows.index % 41))
    table["late"] = table.b.mask(np.random.default_rng(0).random(600) < np.where(table.y, 0.87, 0.14)) ** 2
    table["place"] = np.where(table.y & (table.index % 2), "morgue", "home")
    keys, warnings = drafted(saved(table, tmp_path), tmp_path)
    assert (keys["exclude"], keys["data"]["missing"], warnings) == (["late", "place"], {"weight": [999]}, [])


@pytest.mark.parametrize(
    ("table", "aim", "drafts"),
    [
        (features(), None, "development"),
        (risks(), None, "validation"),
        (risks(), "recalibration", "recalibration"),
        (features(), "comparison", "comparison"),
        (features().assign(risk=risks(240).risk), "development", "development"),
        (features().assign(score=np.arange(240) % 9), "validation", "validation"),
    ],
)
def test_the_aim(table, aim, drafts, tmp_path):
    keys, _ = drafted(saved(table, tmp_path), tmp_path, *(["--aim", aim] if aim else []))
    assert (keys["report"]["aim"], keys["calibrators"][0]) == (drafts, "platt")


@pytest.mark.parametrize(("table", "aim"), [(features(), "validation"), (risks(), "comparison")])
def test_an_aim_that_the_data_cannot_serve_is_refused(table, aim, tmp_path):
    status, said = invoke("init", tmp_path / "s", "--data", saved(table, tmp_path), "--aim", aim)
    assert (status, f"a {aim} needs" in said) == (2, True)


def test_several_labels_as_the_event(tmp_path):
    table = features().assign(y=lambda rows: np.where(rows.y, ["dead", "vegetative"] * 120, ["good", "fair"] * 120))
    keys, _ = drafted(saved(table, tmp_path), tmp_path, "--event", "dead", "--event", "vegetative")
    assert keys["outcome"]["event"] == ["dead", "vegetative"]


def test_a_cancer_portals_file(tmp_path):
    table = times(300)[["a", "b"]].assign(OS_MONTHS=12 * times(300).time, DFS_MONTHS=times(300, seed=1).time)
    table["OS_STATUS"] = times(300).status.map({0: "0:LIVING", 1: "1:DECEASED"})
    table["CAUSE"] = table.OS_STATUS.map({"1:DECEASED": "cancer"}).mask(table.index % 2 == 0)
    notes = "".join("#" + "\t".join([word] * 6) + "\n" for word in ("Title", "Description", "STRING", "1"))
    (tmp_path / "data.txt").write_text(notes + table.to_csv(sep="\t", index=False))
    keys, warnings = drafted(tmp_path / "data.txt", tmp_path)
    assert (keys["outcome"]["time"], keys["outcome"]["event"]) == ("OS_MONTHS", "1:DECEASED")
    assert (keys["exclude"], warnings) == (["DFS_MONTHS", "CAUSE"], [])


def test_codes_in_a_heading_and_risks_in_percent(tmp_path):
    name = "status (1=dead, 2=alive)"
    table = risks().assign(**{name: 2 - risks().y, "risk": (100 * risks().risk).round(1)}).drop(columns="y")
    keys, _ = drafted(saved(table, tmp_path), tmp_path, "--outcome", name)
    assert (keys["outcome"]["event"], keys["predictions"][0]["scale"]) == ("1", "percent")


@pytest.mark.parametrize("visits", [True, False])
def test_the_rows_of_one_patient_are_one_case(visits, tmp_path):
    table = times(200)[["a", "b"]].assign(patient_id=range(200), fu_days=(100 * times(200).time).round() + 2)
    table["vital_status"] = times(200).status.map({0: "Alive", 1: "Dead"})
    rows = [table, table.assign(b=0)]
    if visits:
        earlier = table.assign(vital_status="Alive", fu_days=0)
        rows = [earlier, table.drop(columns="a"), earlier.drop(columns="a").assign(fu_days=1)]
    keys, _ = drafted(saved(pd.concat(rows), tmp_path), tmp_path)
    plan = make_plan(load_study(tmp_path / "s" / "study.yml"))
    assert (keys["data"]["combine_by"], plan.dataset.outcome.follow_up.time.tolist()) == (
        "patient_id",
        table.fu_days.tolist(),
    )
    assert plan.dataset.outcome.follow_up.status.tolist() == times(200).status.tolist()
