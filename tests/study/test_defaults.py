"""What a study gets for the keys that it leaves out."""

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import average_precision_score, roc_auc_score

import calibreport
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import ROOT, features, fitted, pick, prose, risks, supplied, timed, times

CASES = ROOT / "tests" / "fixtures" / "defaults"
FEW = {"bootstrap": {"replicates": 20}}


def case(name, **keys):
    study = yaml.safe_load((CASES / name / "study.yml").read_text()) | FEW
    return calibreport.compute(study | {"data": str(CASES / name / "data.csv")} | keys, jobs=1)


def test_the_default_models_and_calibrators():
    recipe = make_plan(load_study(CASES / "zero-configuration" / "study.yml")).recipe
    assert recipe.models == ["logistic", "gradient_boosting"]
    assert recipe.calibrator_names == ["platt", "temperature", "isotonic"]


@pytest.mark.long
def test_the_default_calibrator_mends_the_mean_that_class_weights_shift():
    data = pd.read_csv(CASES / "class-weight-default-calibrator" / "data.csv")
    model = {"kind": "logistic", "params": {"class_weight": "balanced"}, "tune": {}}
    analysis = fitted(data, models=[model], calibrators=None, design="holdout", report={"aim": "development"})
    assert "The main results are those after Platt scaling" in prose(analysis)["recalibration"]
    assert analysis.final().predict_proba(data)[:, 1].mean() == pytest.approx(0.091, abs=0.005)


@pytest.mark.parametrize(("key", "kind", "most"), [("models", "logistic", 50), ("calibrators", "platt", 20)])
def test_too_many_models_or_calibrators_are_refused(key, kind, most):
    entries = [{"kind": kind, "name": f"number {number}"} for number in range(5000)]
    with pytest.raises(calibreport.StudyError, match=f"{key}: there are 5,000, more than the limit of {most}"):
        fitted(features(), **{key: entries})


def test_the_default_threshold_is_the_event_rate():
    assert make_plan(load_study(CASES / "zero-configuration" / "study.yml")).task.threshold == 0.09


@pytest.mark.parametrize(
    ("keys", "threshold", "words"),
    [
        ({}, 0.3, "event rate in the sample"),
        ({"prevalence": 0.012}, 0.012, "weighted event rate"),
        ({"weights": "w"}, 0.46, "weighted event rate"),
        (
            {"design": {"kind": "column", "column": "part", "calibration": "a", "test": "b"}},
            0.2,
            "in the development data",
        ),
    ],
)
def test_the_default_threshold_is_the_rate_of_the_population_that_was_developed_on(keys, threshold, words):
    outcome = np.repeat([1, 0, 1, 0], [20, 80, 40, 60])
    data = risks(200).assign(y=outcome, w=1 + outcome, part=np.repeat(["a", "b"], 100))
    analysis = supplied(data, calibrators=["platt"], **FEW, **keys)
    tested = data[100:] if "design" in keys else data
    assert pick(analysis.estimates).estimate.sensitivity == pytest.approx(
        (tested.risk[tested.y == 1] >= threshold).mean()
    )
    assert words in prose(analysis)["supplement"].partition("That threshold was")[2].partition(".")[0]


def test_each_horizon_has_its_observed_risk_as_its_threshold():
    data = times(censored=False)
    analysis = timed(data, calibrators=[], **FEW)
    for horizon in (2, 5):
        occurred = data.time <= horizon
        expected = (data[f"risk_{horizon}"][occurred] >= round(occurred.mean(), 2)).mean()
        assert pick(analysis.estimates, horizon=horizon).estimate.sensitivity == pytest.approx(expected)
    assert "the share with the event by 5 years" in prose(analysis)["supplement"]


def test_a_prevalence_leaves_the_external_cohort_as_it_is():
    name = "prevalence-with-external-cohort"
    analysis = case(name, design={"kind": "external", "data": str(CASES / name / "external.csv")})
    rows = analysis.predictions.query("partition == 'test'")
    assert pick(analysis.estimates).estimate.oe_ratio == pytest.approx(rows.outcome.sum() / rows.risk.sum())
    assert pick(analysis.estimates).estimate.oe_ratio == pytest.approx(2.68, abs=0.005)
    assert "The external data were not weighted" in prose(analysis)["supplement"]


@pytest.mark.long
def test_each_external_set_is_weighted_by_its_own_prevalence(tmp_path):
    tables = {"A": risks(seed=1), "B": risks(seed=2)}
    for name, table in tables.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    sets = {"A": {"path": str(tmp_path / "A.csv"), "prevalence": 0.1}, "B": str(tmp_path / "B.csv")}
    analysis = supplied(risks(), design={"kind": "external", "sets": sets}, calibrators=[], **FEW)
    means = tables["A"].groupby("y").risk.mean()
    expected = {"A": 0.1 / (0.9 * means[0] + 0.1 * means[1]), "B": tables["B"].y.mean() / tables["B"].risk.mean()}
    for name, ratio in expected.items():
        assert pick(analysis.estimates, subgroup=f"set={name}").estimate.oe_ratio == pytest.approx(ratio)
    assert "we weighted the A data to a prevalence of 10%." in prose(analysis)["data"]


@pytest.mark.parametrize(
    "sign", [1, pytest.param(-1, marks=pytest.mark.long)], ids=["points of risk", "points of health"]
)
def test_a_points_score_is_ranked_by_its_total_under_every_calibrator(sign):
    data = pd.read_csv(CASES / "points-auc-from-bands" / "data.csv")
    total = data[list("abcdefgh")].sum(axis=1)
    bands = {0: 0.1, 3: 0.28, 5: 0.6} if sign == 1 else {-8: 0.6, -4: 0.28, -2: 0.1}
    banded = {"name": "Bands", "kind": "points", "terms": dict.fromkeys("abcdefgh", sign), "risks": bands}
    same = {"name": "Total", "kind": "equation", "terms": dict.fromkeys("abcdefgh", 0.5), "intercept": -3}
    analysis = case("points-auc-from-bands", models=[banded, same], calibrators=["isotonic"])
    for calibrator in ("none", "isotonic"):
        found = pick(analysis.estimates, calibrator, model="Bands").estimate
        assert found.auc == pytest.approx(roc_auc_score(data.y, total), rel=1e-10)
        assert found.average_precision == pytest.approx(average_precision_score(data.y, total), rel=1e-10)
    risk = np.array([0.1, 0.28, 0.6])[np.digitize(total, [3, 5])]
    assert pick(analysis.estimates, model="Bands").estimate.brier == pytest.approx(((data.y - risk) ** 2).mean())
    # The two models rank alike, so DeLong's test has nothing to go on.
    assert analysis.differences.query("measure == 'auc'").p_value.isna().all()


@pytest.mark.long
def test_a_study_of_only_data_and_an_outcome_is_about_a_useful_model():
    found = pick(case("zero-configuration").estimates, model="logistic").estimate
    assert found.auc == pytest.approx(0.778, abs=0.01)  # The folds differ from those behind this value.
    assert min(found.sensitivity, found.specificity) > 0.6
