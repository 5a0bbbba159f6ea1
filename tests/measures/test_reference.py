"""Published values, from data that stay outside the project."""

import json

import numpy as np
import pandas as pd
import pytest

import calibreport
from helpers import REFERENCE, ROOT, needs_reference, pick, prose

pytestmark = needs_reference
EXPECTED = json.loads((REFERENCE / "expected.json").read_text()) if REFERENCE.is_dir() else {}


@pytest.mark.parametrize("name", EXPECTED)
def test_published_values(name):
    case = EXPECTED[name]
    study = {"data": REFERENCE / case["file"], "outcome": case["outcome"], "predictions": [case["risk"]]}
    results = calibreport.compute(study | {"threshold": case.get("threshold", 0.5), "calibrators": ["temperature"]})
    estimates = pick(results.estimates)
    assert estimates.estimate[list(case["values"])].to_dict() == pytest.approx(case["values"], abs=1e-6)
    if "auc_delong" in case:
        assert estimates.loc["auc", ["lower", "upper"]].tolist() == pytest.approx(case["auc_delong"], abs=0.012)
    if name == "adnex":
        text = prose(results)["performance"]
        assert all(words in text for words in ("too low on average", "1.23"))


MODELLING = json.loads((REFERENCE / "expected_modelling.json").read_text()) if REFERENCE.is_dir() else {}
WEIGHT = "1 + 2.5 * (age < 50) + 0.5 * (sex == 'female')"


def modelled(name, **keys):
    """The results of one of R's cases, and R's values."""
    inputs = MODELLING[name]["inputs"]
    table = pd.read_csv((REFERENCE if "gusto" in inputs["file"] else ROOT / "data") / inputs["file"])
    study = {"outcome": inputs["outcome"], "models": [inputs["model"]], "threshold": inputs.get("threshold", 0.5)}
    study |= {"calibrators": [], "bootstrap": {"replicates": 20}, **keys}
    table = table.assign(w=table.eval(WEIGHT)) if "weights" in keys else table
    return calibreport.compute(study, table, jobs=1), MODELLING[name]["values"]


def agrees(results, values):
    return pick(results.estimates).estimate[list(values)].to_dict() == pytest.approx(values, abs=1e-6)


def final(results, calibrator):
    rows = results.parameters.query("fold == 'final' and calibrator == @calibrator")
    return dict(zip(rows.parameter, rows.value, strict=True))


def test_a_published_equation_and_its_updates():
    results, values = modelled("equation", calibrators=["intercept", "platt"])
    risks = results.predictions.query("calibrator == 'none'").sort_values("row").risk[:8]
    assert risks.tolist() == pytest.approx(values["first_risks"], abs=1e-9)
    assert agrees(results, values["uncalibrated"])
    assert final(results, "intercept") == pytest.approx({"intercept": values["final_intercept"]}, abs=1e-6)
    assert final(results, "platt") == pytest.approx(values["final_platt"], abs=1e-6)


def test_a_refitted_equation_predicts_as_the_regression_on_its_terms():
    inputs, coefficients = MODELLING["equation"]["inputs"], dict(MODELLING["equation"]["values"]["final_refit"])
    theirs = {"kind": "equation", "name": "R", "intercept": coefficients.pop("intercept"), "terms": coefficients}
    design = {"kind": "external", "data": REFERENCE / inputs["file"]}
    results, _ = modelled(
        "equation", models=[inputs["model"] | {"refit": True}, theirs], design=design, duplicates="independent"
    )
    risks = results.predictions.query("partition == 'test'").pivot(index="row", columns="model", values="risk")
    np.testing.assert_allclose(risks.equation_refit, risks.R, atol=1e-6)


def test_a_points_score_with_and_without_risks():
    results, values = modelled("points")
    assert agrees(results, values["uncalibrated"] | {"auc": values["without_risks"]["auc"]})  # The total ranks.
    bare = {key: value for key, value in MODELLING["points"]["inputs"]["model"].items() if key != "risks"}
    results, _ = modelled("points", models=[bare], calibrators="platt")
    assert agrees(results, {"auc": values["without_risks"]["auc"]})
    assert np.isnan(pick(results.estimates).estimate.brier)
    assert final(results, "platt") == pytest.approx(values["without_risks"]["final_platt"], abs=1e-6)


def test_delongs_test():
    inputs = MODELLING["delong"]["inputs"]
    results, values = modelled("delong", models=[inputs["reference_model"] | {"name": "Age"}, inputs["model"]])
    difference = pick(results.differences).loc["auc"]
    assert (difference.estimate, difference.p_value) == pytest.approx(
        (values["difference"], values["p_value"]), abs=1e-9
    )


@pytest.mark.parametrize("keys", [{"weights": "w"}, {"prevalence": 0.05}], ids=str)
def test_weighted_measures(keys):
    results, values = modelled("weighted", **keys)
    assert agrees(results, values[f"with_{next(iter(keys))}"]["uncalibrated"])
    assert "weights" not in keys or "equivalent to 1,378 participants" in prose(results)["data"]


@pytest.mark.parametrize(("name", "rule"), [("youden", "youden"), ("target_sensitivity", {"sensitivity": 0.9})])
def test_chosen_thresholds(name, rule):
    results, values = modelled("thresholds", threshold=rule)
    # The stored threshold is rounded down, so that it is nobody's own risk.
    assert 0 <= values[name]["threshold"] - final(results, "none")["threshold"] < 0.002
