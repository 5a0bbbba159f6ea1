"""Regression, pooling and sample sizes against values from R that are kept outside the project, with others' data."""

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
from helpers import REFERENCE, ROOT, needs_reference, pick, prose
from regression_checks import ALL_ROWS, assert_as_in_rms, by_term

pytestmark = needs_reference
R = json.loads((REFERENCE / "expected_modelling.json").read_text()) if REFERENCE.is_dir() else {}


@cache
def table_of(file):
    return pd.read_csv((ROOT / "data" if "nhefs" in file else REFERENCE) / file)


def run(inputs, **keys):
    table = table_of(inputs["file"]).query(inputs.get("rows", "index >= 0"))
    study = {key: inputs[key] for key in ("outcome", "categorical", "cluster", "missing") if key in inputs}
    study |= {"models": [inputs["model"]], "calibrators": [], "design": ALL_ROWS, "bootstrap": {"replicates": 20}}
    return calibreport.compute(study | keys, table, jobs=1), table


def near(values, tolerance=1e-6):
    return pytest.approx(values, rel=tolerance, abs=tolerance)


def test_splines_in_a_large_trial():
    case = R["regression"]["gusto"]
    assert_as_in_rms(*run(case["inputs"]), case["values"], 1e-6)


def test_clusters_in_a_large_trial():
    case = R["clustered_regression"]
    results, _ = run(case["inputs"])
    assert by_term(results) == near(case["values"]["coefficients"])
    # R's errors are the sandwich's, which the jackknife's approach from above as the clusters grow many.
    excess = pd.Series(by_term(results, "se")) / pd.Series(case["values"]["standard_errors"])
    assert excess.between(1, 1.002).all()


def test_firths_penalty_under_separation():
    values, (results, table) = R["firth"]["values"], run(R["firth"]["inputs"])
    assert by_term(results) == near(values["firth_coefficients"] | {"intercept": values["refitted_intercept"]}, 1e-4)
    for limit in ("lower", "upper"):
        assert {term: by_term(results, limit)[term] for term in ("age", "sex=0")} == near(
            values[f"profile_{limit}"], 1e-4
        )
    assert results.final().predict_proba(table[:8])[:, 1].tolist() == near(values["first_risks"], 1e-4)
    assert "for sex were not finite, so we used Firth’s penalty" in prose(results)["model"]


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
    assert "95% CI" in prose(results)["abstract"]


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
