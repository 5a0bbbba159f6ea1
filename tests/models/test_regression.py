"""Regression, selection and imputation against R. `fixtures/r/regression.R` made the values."""

import json

import numpy as np
import pandas as pd
import pytest

import calibreport
from calibreport.models.regression.logistic import LogisticRegression
from calibreport.results.equations import Factor, Term
from helpers import R_FOLDER, ROOT, pick, said
from regression_checks import ALL_ROWS, assert_as_in_rms, by_term, final_fit, first_risks, near

R = json.loads((R_FOLDER / "regression.json").read_text())
SMOKERS = pd.read_csv(ROOT / "data" / "nhefs_mortality.csv")
SPLINED = {
    "additive": {
        "predictors": ["age", "weight_kg", "cigarettes_per_day", "sex", "exercise"],
        "splines": {"age": 4, "weight_kg": 3},
        "reference": {"sex": "female", "exercise": "moderate"},
    },
    "interaction": {
        "predictors": ["age", "sex", "years_smoked", "education"],
        "splines": {"age": 4},
        "interactions": [["age", "sex"]],
        "reference": {"sex": "female", "education": "high school"},
    },
    "knots": {"predictors": ["age", "cigarettes_per_day"], "splines": {"age": 5, "cigarettes_per_day": [5, 20, 40]}},
}
PLAIN = {"predictors": ["age", "sex", "cigarettes_per_day"], "reference": {"sex": "female"}}


def developed(model, table=SMOKERS, **keys):
    """The results of a study of one model, by default a regression on the smokers. Its final fit uses every row."""
    study = {"outcome": "death", "models": [{"kind": "regression"} | model], "calibrators": [], "design": ALL_ROWS}
    return calibreport.compute(study | {"bootstrap": {"replicates": 20}} | keys, table, jobs=1)


@pytest.mark.parametrize("name", SPLINED)
def test_coefficients_odds_ratios_and_tests_against_rms(name):
    assert_as_in_rms(developed(SPLINED[name]), SMOKERS, R[name])


def test_robust_errors_against_sandwich():
    weights = 1 + 2.5 * (SMOKERS.age < 50) + 0.5 * (SMOKERS.sex == "female")
    results = developed(PLAIN, SMOKERS.assign(w=weights), weights="w")
    assert by_term(results) == near(R["robust"]["weights"]["coefficients"])
    assert by_term(results, "se") == near(R["robust"]["weights"]["standard_errors"])


def test_a_prevalence_shifts_the_intercept():
    assert by_term(developed(PLAIN, prevalence=0.05)) == near(R["prevalence"])


def test_backward_elimination_against_step():
    candidates = ["age", "sex", "race", "education", "height_cm", "weight_kg", "cigarettes_per_day", "years_smoked"]
    candidates += ["exercise", "daily_activity", "bronchitis_emphysema", "heart_medication"]
    results = developed({"predictors": candidates, "select": "backward"})
    assert final_fit(results).dropped == R["backward"]["dropped_in_order"]
    assert final_fit(results).aic == near(R["backward"]["aic"])
    assert results.selection.query("final").predictor.tolist() == R["backward"]["kept"]


@pytest.mark.parametrize(("kind", "l1_ratio"), [("lasso", 1), ("elastic_net", 0.5)])
def test_penalised_coefficients_against_glmnet(kind, l1_ratio):
    predictors = ["age", "height_cm", "weight_kg", "cigarettes_per_day", "years_smoked"]
    results = developed({"kind": kind, "predictors": predictors, "params": {"C": 0.03, "l1_ratio": l1_ratio}})
    expected = R[kind]["coefficients"]
    # scikit-learn's stochastic solver stops well short of the exact minimum.
    assert dict.fromkeys(expected, 0) | by_term(results) == pytest.approx(expected, rel=1e-4, abs=1e-4)
    assert first_risks(results, SMOKERS) == pytest.approx(R[kind]["first_risks"], abs=1e-4)
    assert results.coefficients[["se", "lower", "upper"]].isna().all(axis=None)
    assert set(results.selection.query("final").predictor) == {name for name in predictors if expected[name]}


def test_firths_penalty_under_separation_against_logistf():
    table, expected = pd.read_csv(R_FOLDER / "separated.csv"), R["firth"]
    results = developed({}, table, outcome="y")
    # Our iterations stop at a step of 1e-8, and the search for a limit at 1e-7 standard errors.
    assert by_term(results) == near(expected["coefficients"], 1e-7)
    assert first_risks(results, table) == near(expected["first_risks"], 1e-7)
    for limit in ("lower", "upper"):
        assert {term: by_term(results, limit)[term] for term in expected[limit]} == near(expected[limit], 1e-6)
    assert results.odds_ratios.set_index("predictor").p_value.to_dict() == near(expected["p_values"])
    assert said(results, "model")["model.firth"] == [{"columns": ["exposed"]}]


def test_rubins_rules_on_mices_own_imputations():
    copies = [rows for _, rows in pd.read_csv(R_FOLDER / "imputed.csv").groupby("copy")]
    designs = [np.column_stack([rows.a, rows.b, rows.group == "north"]) for rows in copies]
    terms = [Term(factors=[Factor(predictor=name)]) for name in ("a", "b", "north")]
    pooling = LogisticRegression([], terms, designs, outcome=copies[0].y.to_numpy()).inference.pooling
    pooled = pd.DataFrame(pooling.of(contrast, 0.95) for contrast in np.eye(4))
    for column, expected in R["rubin"].items():
        assert pooled[column].tolist() == near(list(expected.values())), column


def test_multiple_imputation_against_mice():
    table = pd.read_csv(R_FOLDER / "incomplete.csv")
    missing = {"method": "multiple", "imputations": 40}
    results = developed({"reference": {"group": "east"}}, table, outcome="y", missing=missing)
    ours, theirs = results.coefficients.set_index("term"), pd.DataFrame(R["imputation"])
    # The draws differ. With 40 of them and half the information missing, chance moves an estimate by about 0.11
    # standard errors, and its error by 6%. The median and complete cases each miss by more than five errors.
    assert ((ours.estimate - theirs.estimate) / theirs.se).between(-0.4, 0.4).all()
    assert (ours.se / theirs.se).between(0.8, 1.25).all()


def test_delongs_test_against_proc():
    table = SMOKERS.assign(score=SMOKERS.age + 5 * (SMOKERS.sex == "male") + SMOKERS.cigarettes_per_day / 8)
    scores = [{"column": column, "scale": "score"} for column in ("age", "score")]
    study = {"outcome": "death", "predictions": scores, "calibrators": [], "bootstrap": {"replicates": 20}}
    difference = pick(calibreport.compute(study, table, jobs=1).differences).loc["auc"]
    assert difference.estimate == near(R["delong"]["auc"] - R["delong"]["reference_auc"])
    assert difference.p_value == near(R["delong"]["p_value"])
