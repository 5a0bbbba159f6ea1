"""What the paper says of penalised, multinomial and competing-risks models, against the models themselves."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit, softmax

from helpers import features, fitted, prose, said, timed, times, written
from recorded_studies import three_classes

DEVELOPED = {"calibrators": [], "report": {"aim": "development"}}
USUAL = {"a": 0.3, "b": -0.2, "c": 0.1, "group": "north"}


def table_of(results, name):
    return written(results).tables[name].frame()


def number(text):
    return float(text.replace("−", "-").rstrip("ᵃ"))


def test_a_penalised_models_odds_ratios_are_those_of_its_predictions():
    results = fitted(features(400), **DEVELOPED)
    rows = table_of(results, "odds-ratios").set_index("Predictor")
    assert rows.Comparison["A"] == "Per one-unit increase"
    risks = results.final().predict_proba(pd.DataFrame([USUAL, USUAL | {"a": 1.3}]))[:, 1]
    assert number(rows["Odds ratio"]["A"]) == pytest.approx(np.exp(np.diff(logit(risks)))[0], abs=0.005)
    (sentence,) = said(results, "model")["model.largest_effects"]
    assert [entry.arguments["ratio"].predictor for entry in sentence["entries"]] == ["a", "b", "group"]


def test_the_printed_equations_of_several_classes_give_the_models_probabilities():
    results = fitted(three_classes(300), predictors=["a", "c", "group"], **DEVELOPED)
    rows = table_of(results, "supplement-equation-1").set_index("Term").map(number)
    sums = rows.loc["Intercept"] + 0.3 * rows.loc["A"] + 0.1 * rows.loc["C"] + rows.loc["Group: north"]
    expected = results.final().predict_proba(pd.DataFrame([USUAL]))[0]
    assert softmax([0, *sums]) == pytest.approx(expected, abs=0.001)
    assert "For the outcome “b” against “a”, the predictors, in order of strength, were" in prose(results)["model"]


def test_the_printed_baselines_of_competing_events_give_the_models_risk():
    results = timed(times(500, competing=True), models=["cox"], predictors=["a", "c"], horizons=[5], **DEVELOPED)
    ratios = []
    for name in ("supplement-equation-1", "supplement-equation-1-competing"):
        coefficients = table_of(results, name).set_index("Term").Coefficient[lambda cells: cells != ""].map(number)
        ratios.append(np.exp(coefficients["Intercept"] + 0.3 * coefficients["A"] + 0.1 * coefficients["C"]))
    free, risk = 1, 0
    for row in written(results).tables["supplement-equation-1-baselines"].rows[1:]:
        own, other = (ratio * number(cell) for ratio, cell in zip(ratios, row.cells[1:], strict=True))
        risk += free * -np.expm1(-own - other) * own / (own + other)
        free *= np.exp(-own - other)
    assert risk == pytest.approx(results.final().predict_proba(pd.DataFrame([USUAL]))[0, 1], abs=0.001)


def test_a_single_yes_or_no_predictor_gets_its_two_risks_and_no_nomogram():
    table = features(400).assign(smoker=lambda rows: (rows.a > 0).astype(int))
    results = fitted(table, models=["regression"], predictors=["smoker"], **DEVELOPED)
    risks = [entry["risk"] for entry in said(results, "model")["model.risk_in"]]
    assert risks == pytest.approx(table.groupby("smoker").y.mean().tolist())
    assert "nomogram" not in prose(results)["model"]
    assert "Unadjusted odds ratios" in prose(results)["model"]


def test_a_predictor_in_an_interaction_can_be_among_the_strongest():
    table = features(600).assign(smoker=lambda rows: (rows.b > 0).astype(int))
    model = {"kind": "regression", "interactions": [["a", "smoker"]]}
    results = fitted(table, models=[model], predictors=["a", "smoker", "group"], **DEVELOPED)
    assert "a in those with" in prose(results)["model"]
    assert "Per one-unit increase (in those without smoker)" in set(table_of(results, "odds-ratios").Comparison)


def test_hazards_that_are_not_proportional_are_traced_to_their_predictor():
    table = times(800, censored=False)
    early = np.random.default_rng(1).exponential(0.4, len(table))
    table["time"] = np.where((table.c > 0.7) & (early < 0.5), np.minimum(early, table.time), table.time)
    results = timed(table, models=["cox"], **DEVELOPED)
    (found,) = said(results, "model")["model.unproportional_for"]
    assert found["entries"][0].arguments["column"] == "c"
    assert "limitations.censoring" not in said(results, "limitations")
