"""Regression, selection, pooling and sample sizes against R, whose answers are outside the project."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from scipy.stats import beta, norm

import calibreport
from calibreport.core.rubin import Pooling
from calibreport.inference import sample_size
from calibreport.inference.intervals import abcloc
from calibreport.report.figures.nomogram import Scale
from calibreport.results.index import Index
from helpers import REFERENCE, ROOT, needs_reference, pick, prose

pytestmark = needs_reference
R = json.loads((REFERENCE / "expected_modelling.json").read_text()) if REFERENCE.is_dir() else {}


@cache
def table_of(file):
    return pd.read_csv((ROOT / "data" if "nhefs" in file else REFERENCE) / file)


def run(inputs, **keys):
    table = table_of(inputs["file"]).query(inputs.get("rows", "index >= 0"))
    table = table.assign(w=table.eval(inputs["weight_column"])) if "weights" in keys else table
    study = {key: inputs[key] for key in ("outcome", "categorical", "cluster", "missing") if key in inputs}
    study |= {"models": [inputs["model"]], "calibrators": [], "design": "holdout", "bootstrap": {"replicates": 20}}
    return calibreport.compute(study | keys, table, jobs=1), table


def column(results, name="estimate"):
    return dict(zip(results.coefficients.term, results.coefficients[name], strict=True))


def near(values, tolerance=1e-6):
    return pytest.approx(values, rel=tolerance, abs=tolerance)


@pytest.mark.parametrize("name", R.get("regression", []))
def test_coefficients_odds_ratios_and_tests(name):
    values, (results, table) = R["regression"][name]["values"], run(R["regression"][name]["inputs"])
    (equation,) = results._results.equations
    assert column(results) == near(values["coefficients"])
    assert column(results, "se") == near(values["standard_errors"])
    assert {one.name: one.knots for one in equation.inputs if one.knots} == {
        k: near(v) for k, v in values["knots"].items()
    }
    assert results.final().predict_proba(table[:8])[:, 1].tolist() == near(values["first_risks"])
    assert Index(results._results).steps.final_fits["regression"].aic == near(
        2 * (len(column(results)) - values["log_likelihood"])
    )
    assert len(results.odds_ratios) == len(values["odds_ratios"])
    for theirs in values["odds_ratios"]:
        at = "; ".join(f"{key}={value}" for key, value in theirs.get("at", {}).items())
        own = results.odds_ratios[
            (results.odds_ratios.predictor == theirs["predictor"]) & (results.odds_ratios["at"] == at)
        ]
        (row,) = (row for row in own.to_dict("records") if row["to"] == pytest.approx(theirs["to"]))
        assert row["from"] == pytest.approx(theirs["from"])
        assert [row[key] for key in ("estimate", "lower", "upper")] == near(
            [theirs[key] for key in ("odds_ratio", "lower", "upper")]
        )
        joint = values["joint_wald"][theirs["predictor"]]["p_value"]
        assert (row["p_value"], row["joint_p_value"]) == pytest.approx((theirs["p_value"], joint), rel=1e-3, abs=1e-300)
    inputs, scale, points = {one.name: one for one in equation.inputs}, Scale(equation), {}
    for predictor, axis in values.get("nomogram", {}).items():
        codes = [inputs[predictor].levels.index(x) if isinstance(x, str) else x for x in axis["values"]]
        points[predictor] = (own := scale.points(inputs[predictor], np.array(codes, dtype=float))) - own.min()
    for predictor, own in points.items():
        assert list(100 * own / max(map(max, points.values()))) == near(values["nomogram"][predictor]["points"])


def test_clusters_and_weights_get_sandwich_errors_and_a_prevalence_shifts_the_intercept():
    results, values = run(R["clustered_regression"]["inputs"])[0], R["clustered_regression"]["values"]
    assert (column(results), column(results, "se")) == (near(values["coefficients"]), near(values["standard_errors"]))
    inputs, values = R["weighted"]["inputs"] | {"model": R["weighted"]["inputs"]["regression"]}, R["weighted"]["values"]
    results, _ = run(inputs, weights="w")
    assert column(results) == near(values["with_weights"]["regression_coefficients"])
    assert column(results, "se") == near(values["with_weights"]["regression_standard_errors"])
    assert column(run(inputs, prevalence=0.05)[0]) == near(values["with_prevalence"]["regression_coefficients"])


def test_firths_penalty_under_separation():
    values, (results, table) = R["firth"]["values"], run(R["firth"]["inputs"])
    assert column(results) == near(values["firth_coefficients"] | {"intercept": values["refitted_intercept"]}, 1e-4)
    for limit in ("lower", "upper"):
        assert {term: column(results, limit)[term] for term in ("age", "sex=0")} == near(
            values[f"profile_{limit}"], 1e-4
        )
    assert results.final().predict_proba(table[:8])[:, 1].tolist() == near(values["first_risks"], 1e-4)
    assert "separated by sex, so we used Firth’s penalty" in prose(results)["model"]


@pytest.mark.parametrize("name", ["lasso", "elastic_net"])
def test_penalised_coefficients(name):
    values, (results, table) = R[name]["values"], run(R[name]["inputs"])
    assert dict.fromkeys(values["coefficients"], 0) | column(results) == near(values["coefficients"], 1e-4)
    assert results.final().predict_proba(table[:8])[:, 1].tolist() == near(values["first_risks"], 1e-4)
    assert results.coefficients[["se", "lower", "upper"]].isna().all(axis=None)
    assert set(results.selection.query("final").predictor) == {k for k, x in values["coefficients"].items() if x} - {
        "intercept"
    }


def test_backward_elimination():
    values, (results, _) = R["backward"]["values"], run(R["backward"]["inputs"])
    step = Index(results._results).steps.final_fits["regression"]
    assert (step.dropped, step.aic) == (values["dropped_in_order"], near(values["aic"]))
    assert results.selection.query("final").predictor.tolist() == values["kept"]


def test_imputation_agrees_with_mice():
    inputs, values = R["imputation_guide"]["inputs"], R["imputation_guide"]["values"]
    results, _ = run(inputs)
    errors, own = pd.Series(values["standard_errors"]), results.coefficients.set_index("term")
    assert ((own.estimate - pd.Series(values["coefficients"])).abs() < errors / 2).all()
    assert (own.se / errors).between(1 / 1.5, 1.5).all()


def test_rubins_rules_and_harrells_interval():
    given = R["rubin"]["inputs"]
    pooling = Pooling(
        np.array(given["estimates"])[:, None],
        np.array(given["variances"])[:, None, None],
        given["n"] - given["coefficients"],
    )
    found = pooling.of(np.ones(1), 0.95)
    assert [found.estimate, found.se**2, found.freedom, found.lower, found.upper] == near(
        list(R["rubin"]["values"].values())
    )
    own, original = (np.array(R["abcloc"]["inputs"][key]) for key in ("in_bootstrap_sample", "in_original_rows"))
    estimate = R["abcloc"]["inputs"]["apparent"] - (own - original).mean()
    assert [estimate, *abcloc(estimate, own, original, 0.95)[:2]] == near(list(R["abcloc"]["values"].values()))


def test_intervals_after_optimism_correction():
    case = R["regression"]["nhefs_additive"]
    results, _ = run(case["inputs"], design={"kind": "optimism", "replicates": 300})
    found = pick(results.estimates, partition="corrected")
    assert pick(results.estimates, partition="train").estimate.auc == near(case["values"]["apparent_auc"])
    for measure in ("auc", "brier", "calibration_slope"):
        guide = pd.Series(case["optimism_guide"][measure])
        assert ((found.loc[measure, guide.index] - guide).abs() < 0.15 * (guide.upper - guide.lower)).all(), measure
    assert "approximate 95% confidence intervals" in prose(results)["statistics"]
    assert "gives no intervals" not in prose(results)["abstract"]


@pytest.mark.parametrize("case", R.get("sample_size_development", []))
def test_sample_sizes_for_development(case):
    given, rate = case["inputs"], case["inputs"]["prevalence"]
    r2 = given.get("r2") or (
        sample_size.r2_of_auc(given["auc"], rate) if "auc" in given else 0.15 * sample_size.largest_r2(rate)
    )
    found = {
        "r2": r2,
        "max_r2": sample_size.largest_r2(rate),
        **sample_size.for_development(given["parameters"], rate, r2),
    }
    assert found == near({key: case["values"][key] for key in found})


@pytest.mark.parametrize("case", R.get("sample_size_validation", []))
def test_sample_sizes_for_validation(case):
    given, shares = case["inputs"], (np.arange(400_000) + 0.5) / 400_000
    if "logits_from" in given:
        logits = logit(run(R["delong"]["inputs"], design="cross_fit")[0].predictions.risk.to_numpy())
    else:
        logits = (
            logit(beta.ppf(shares, *given["risk_beta"]))
            if "risk_beta" in given
            else norm.ppf(shares, *given["logit_normal_mean_sd"])
        )
    found = sample_size.for_validation(given["prevalence"], given["auc"], logits, given["widths"])
    assert found == {key: case["values"][key] for key in found}
