"""What the Results single out, held to the numbers in their tables."""

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import chi2, norm
from sklearn.metrics import roc_curve

from calibreport.results import Arm
from calibreport.results.index import Index
from helpers import features, fitted, pick, prose, risks, said, supplied, timed, times

DEVELOPED = {"calibrators": [], "design": "holdout", "report": {"aim": "development"}}


def test_a_u_shaped_association_is_named_by_its_overall_test():
    table = features(900)
    table["y"] = np.random.default_rng(0).binomial(1, expit(table.a**2 - 1 + 0.4 * table.b))
    models = [{"kind": "regression", "splines": {"a": 4}}]
    sentences = said(fitted(table, models=models, predictors=["a", "b"], **DEVELOPED), "model")
    assert [one["column"] for one in sentences["model.jointly"]] == ["a"]


def test_the_roc_curve_of_folds_pools_their_predictions():
    results = fitted(features(), models=["regression"], calibrators=[], design={"kind": "nested_cv", "folds": 5})
    curve = Index(results._results).curve(Arm("regression", "none"), "roc")
    rows = results.predictions.query("partition == 'test'")
    rates, sensitivities, _ = roc_curve(rows.outcome.astype(int), rows.risk, drop_intermediate=False)
    for rate, pooled in list(zip(curve["false_positive_rate"], curve["pooled"], strict=True))[3::40]:
        assert pooled == pytest.approx(sensitivities[rates <= rate + 1e-12].max(), abs=0.03)


def test_no_level_is_tested_as_more_precise_than_its_interval():
    table = risks(500).assign(group=lambda rows: np.where(rows.index < 45, "small", "large"))
    results = supplied(table, subgroups="group", calibrators=[])
    areas = [pick(results.estimates, subgroup=f"group={name}").loc["auc"] for name in ("small", "large")]
    values = np.array([logit(area.estimate) for area in areas])
    errors = np.array([(logit(area.upper) - logit(area.lower)) / 2 / norm.ppf(0.975) for area in areas])
    (test,) = (one for one in results._results.statistics if one.kind == "heterogeneity_auc")
    assert test.values["p"] >= chi2.sf(np.diff(values)[0] ** 2 / (errors**2).sum(), 1) - 1e-9


def test_results_far_better_than_in_development_are_called_suspect():
    table = features(900, signal=0.5).assign(year=np.repeat([2018, 2019, 2020], 300))
    keys = {"models": ["regression"], "predictors": ["a", "b"], "calibrators": []}
    keys["design"] = {"kind": "external", "column": "year", "test": [2020]}
    assert "limitations.too_good" not in said(fitted(table, **keys), "abstract", "limitations")
    table.loc[600:, "a"] += 3 * table.y
    assert len(said(fitted(table, **keys), "abstract", "limitations")["limitations.too_good"]) == 2


def test_two_scores_are_compared_by_their_auc_and_get_a_net_benefit():
    scores = [{"column": name, "scale": "score"} for name in "ab"]
    results = fitted(features(500), predictions=scores, calibrators="platt", report={"aim": "comparison"})
    text = prose(results)
    assert "The primary comparison was the AUC of" in text["statistics"]
    assert "not assessed" not in text["performance"] and "net benefit" in text["decisions"]


def test_a_difference_in_accuracy_is_in_percentage_points():
    report = {"aim": "comparison", "primary_measure": "accuracy"}
    table = features(300).assign(y=lambda rows: np.where(rows.b > 0.6, 2, rows.y))
    results = fitted(table, models=["logistic", "naive_bayes"], calibrators=[], design="holdout", report=report)
    difference = results.differences.query("measure == 'accuracy' and subgroup == ''").estimate.iloc[0]
    assert f"difference {100 * difference:.1f} percentage points".replace("-", "−") in prose(results)["abstract"]


@pytest.mark.parametrize("competing", [False, True])
def test_the_pooled_roc_curve_allows_for_censoring(competing):
    keys = {"models": ["cox"], "predictors": ["a", "b"], "calibrators": [], "horizons": 5}
    results = timed(times(900, competing=competing), design={"kind": "nested_cv", "folds": 3}, **keys)
    curve = Index(results._results).curve(Arm("cox", "none"), "roc")
    area = np.trapezoid(curve["pooled"], curve["false_positive_rate"])
    assert area == pytest.approx(pick(results.estimates).loc["auc"].estimate, abs=0.01)


@pytest.mark.parametrize(("report", "measure"), [({}, "brier"), ({"primary_measure": "log_loss"}, "log_loss")])
def test_risks_of_0_and_1_are_compared_by_the_brier_score_unless_the_study_says_otherwise(report, measure):
    neighbours = [{"kind": "knn", "params": {"n_neighbors": 3}}]
    results = fitted(features(), models=neighbours, calibrators=["platt"], design="holdout", report=report)
    (primary,) = said(results, "statistics")["methods/analysis.primary_before_and_after"]
    assert primary["measure"] == measure
