"""Data as hospitals and registries keep them: each is analysed rightly, or stopped with a cure that works."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml

import calibreport
from calibreport import StudyError
from calibreport.results.alerts import Alert
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import ROOT, features, invoke, pick, prose, risks, times, written

RECORDS = ROOT / "tests" / "fixtures" / "records"
EXPECTED = json.loads((RECORDS / "expected.json").read_text())
TINY = {"bootstrap": {"replicates": 20}, "calibrators": []}


def cases(*kinds):
    return [name for name, case in EXPECTED.items() if case["expect"] in kinds]


def keys_of(name, **changed):
    keys = yaml.safe_load((RECORDS / name / "study.yml").read_text())
    return keys | {"data": str(RECORDS / name / "data.csv")} | TINY | changed


def plan(table, **keys):
    return make_plan(load_study({"outcome": "y", "models": "regression", "design": "holdout", **keys}), table)


def alerts(made):
    return {step.code: step for step in made.steps if isinstance(step, Alert)}


@pytest.mark.parametrize("name", cases("stop", "warning"))
def test_check_stops_or_warns_and_names_the_cause(name):
    status, said = invoke("check", RECORDS / name / "study.yml")
    assert status == (2 if EXPECTED[name]["expect"] == "stop" else 0)
    message = said[said.index("Error: " if status else "\nWarning: ") :]
    assert [word for word in EXPECTED[name]["message_has"] if word not in message] == []


@pytest.mark.parametrize("name", ["impossible-values", "derived-column-imputed"])
def test_a_run_and_its_report_say_what_check_does(name, capsys):
    text = " ".join(prose(calibreport.compute(keys_of(name), jobs=1)).values())
    said = capsys.readouterr().err
    assert [
        word for word in EXPECTED[name]["message_has"] if word not in said or word.replace("_", " ") not in text
    ] == []
    assert "were separated" not in text


def test_semicolons_in_a_comma_file_change_no_value():
    estimates = pick(calibreport.compute(keys_of("semicolon-in-every-row"), jobs=1).estimates).estimate
    values = EXPECTED["semicolon-in-every-row"]["values"]
    assert estimates[list(values)].to_dict() == pytest.approx(values, abs=1e-6)


def test_two_columns_of_times_give_the_whole_cohort_and_its_risk():
    keys = keys_of("time-only-for-the-dead", derive={"days": "first(days_to_death, days_to_last_followup)"})
    keys["outcome"] |= {"time": "days", "censoring_by": "none"}
    analysis = calibreport.compute(keys | {"exclude": [], "models": ["cox"]}, jobs=1)
    assert pick(analysis.estimates).estimate["observed_risk"] == pytest.approx(0.436, abs=0.001)
    assert "days to death or, where that was missing, days to last followup" in prose(analysis)["supplement"]
    assert "days to" not in prose(analysis)["predictors"]


def test_combined_rows_predict_from_baseline():
    keys = keys_of("outcome-on-another-row", exclude=[])
    analysis = calibreport.compute(keys | {"data": {"path": keys["data"], "combine_by": "record_id"}}, jobs=1)
    assert pick(analysis.estimates).estimate["auc"] == pytest.approx(0.66, abs=0.04)
    assert "We combined 600 rows into one record" in prose(analysis)["data"]


@pytest.mark.parametrize("name", ["time-only-for-the-dead", "outcome-on-another-row"])
def test_the_rule_that_a_refusal_offers_lets_the_study_run(name):
    with pytest.raises(StudyError) as caught:
        make_plan(load_study(keys_of(name)))
    rule = yaml.safe_load(caught.value.hint.rpartition("say so: ")[2].strip("`."))
    made = make_plan(
        load_study(keys_of(name) | rule | {"predictors": ["sex", "marker" if "dead" in name else "sbp"], "exclude": []})
    )
    assert made.steps[0].ineligible[0].n > 200


@pytest.mark.parametrize(
    ("keys", "column", "share", "stops"),
    [
        ({"missing": "complete_case"}, "a", 0.7, True),
        ({"missing": "complete_case"}, "a", 0.3, False),
        ({"models": [], "predictions": "risk"}, "risk", 0.7, True),
        ({"include": "present(b)"}, "b", 0.7, False),
        ({"include": "c > -9", "predictors": ["a"]}, "c", 0.5, False),
    ],
)
def test_rows_that_are_left_out_never_go_with_the_outcome_unnoticed(keys, column, share, stops):
    table = features(800).assign(risk=risks(800).risk).fillna(0)
    table[column] = table[column].mask((table.y == 1) & (np.arange(800) % 10 < 10 * share))
    if stops:
        with pytest.raises(StudyError, match=f"'{column}' is missing for .* would make every risk wrong"):
            plan(table, **keys)
    else:
        assert alerts(plan(table, **keys))["left_out"].shares == (pytest.approx(share, abs=0.06), 0)


def test_gaps_that_go_with_the_outcome_are_named():
    table = features(600)
    lacking = np.random.default_rng(0).random(600) < np.where(table.y, 0.87, 0.14)
    assert alerts(plan(table.assign(a=table.a.mask(lacking))))["gaps_go_with_outcome"].column == "a"


@pytest.mark.parametrize(("odd", "rows"), [(999, 4), (-9, 4), (300, 12), (0, 9), (5400, 1)])
def test_a_value_that_is_no_measurement_is_queried_until_a_range_is_stated(odd, rows):
    table = features(300).assign(pressure=np.random.default_rng(0).normal(80, 9, 300).round())
    table.loc[: rows - 1, "pressure"] = odd
    assert alerts(plan(table))["odd_values"].rows == rows
    assert not alerts(plan(table, valid={"pressure": [-10, 6000]}))
    assert plan(table, valid={"pressure": [30, 150]}).dataset.features.pressure.isna().sum() == rows


def test_a_follow_up_time_is_a_predictor_only_if_it_is_named():
    table = times(300).assign(y=lambda rows: rows.status, os_months=lambda rows: 12 * rows.time)[
        ["a", "os_months", "y"]
    ]
    with pytest.raises(StudyError, match="'os_months' seems to be a follow-up time"):
        plan(table)
    assert "follow-up" in plan(table, predictors=["a", "os_months"]).notices[0]


def test_a_record_number_is_left_out_unless_it_is_named():
    table = features(200).assign(x=2021000000 + np.random.default_rng(0).permutation(10**5)[:200])
    made = plan(table)
    assert ("x" in made.dataset.features, "'x'" in made.notices[0]) == (False, True)
    made = plan(table, predictors=["a", "x"])
    assert ("x" in made.dataset.features, "identifier" in made.notices[0]) == (True, True)


def test_a_determined_column_goes_unless_a_model_that_can_use_it_names_it():
    table = features(200).assign(d=lambda rows: rows.a - rows.c, south=lambda rows: 1 * (rows.group == "south"))
    table.loc[:19, ["a", "d"]] = np.nan
    assert list(plan(table).dataset.features) == ["a", "b", "c", "group"]
    assert "'south', which is determined by 'group'; 'd', which is determined by 'a', 'c'" in plan(table).notices[0]
    learners = plan(table, predictors=["a", "c", "d"], models=["regression", "random_forest"]).recipe.learners
    assert [learner.predictors for learner in learners] == [("a", "c"), ("a", "c", "d")]
    assert list(plan(table[["a", "b", "y"]], derive={"tens": "b / 10"}).dataset.features) == ["a", "tens"]


@pytest.mark.parametrize("levels", [{0: "no", 1: "yes"}, {1: "yes", 2: "no"}])
def test_two_named_codes_are_a_yes_or_no_predictor(levels):
    table, codes = features(240)[["a", "b", "y"]], {name: code for code, name in levels.items()}
    words = table.assign(b=np.where(table.b > -0.5, "yes", "no"))
    coded = words.assign(b=words.b.map(codes))
    keys = {"outcome": "y", "models": ["regression"], "design": "holdout", **TINY}
    named, plain = calibreport.compute(keys | {"levels": {"b": levels}}, coded), calibreport.compute(keys, words)
    tables = [written(one).tables for one in (named, plain)]
    printed = [next(one[key] for key in one if "odds" in key).frame().to_numpy().tolist() for one in tables]
    assert (printed[0], printed[0][1][1]) == (printed[1], "Yes vs no")
    assert "We treated the codes of b as numbers." in prose(named)["supplement"]
    for rows in (coded, words):
        np.testing.assert_allclose(named.final().predict_proba(rows), plain.final().predict_proba(words))


def test_the_example_data_get_no_message():
    made = make_plan(load_study(ROOT / "examples" / "study-development.yml"))
    assert (made.notices, alerts(made)) == ([], {})
    made = plan(pd.read_csv(ROOT / "examples" / "women.csv"), outcome="death", models=[], predictions="risk")
    assert (made.notices, alerts(made)) == ([], {})
    table = pd.read_csv(ROOT / "examples" / "simulated-cohort.csv")
    outcome = {"column": "status", "time": "years", "competing": 2}
    made = plan(table, outcome=outcome, horizons=5, models="cox")
    assert (made.notices, alerts(made)) == ([], {})
