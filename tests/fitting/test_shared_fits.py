"""The inner folds of tuning and calibration, which splits share."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from calibreport.core.outcomes import Classes
from calibreport.fitting.develop import Developer
from calibreport.fitting.fits import run_fit
from calibreport.results.steps import DesignStep
from calibreport.splits.inner import InnerRounds
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import ROOT, features, fitted, pick, prose

TUNED = [{"kind": "naive_bayes", "tune": {"var_smoothing": [1e-9, 0.1]}}]


def plan_for(table, **keys):
    study = {"outcome": "y", "models": ["regression"], "predictors": ["a", "b"], "calibrators": ["platt"]}
    return make_plan(load_study(study | keys), table)


def six_events():
    """They fill six folds, which are enough to share the fits of tuning too."""
    return features(60)[["a", "b"]].assign(y=np.arange(60) < 6)


def developed(plan):
    """The arms, and the number of fits behind them."""
    fits = []

    def run(asked, label):
        fits.extend(asked)
        return [run_fit(plan.dataset, fit) for fit in asked]

    final = plan.design.final(plan.dataset, plan.splits)
    return Developer(plan.dataset, plan.recipe, run).arms(plan.splits, final)[None], len(fits)


def design_of(plan):
    return next(step for step in plan.steps if isinstance(step, DesignStep))


def test_calibrators_learn_from_the_scores_that_scikit_learn_gives_on_the_other_folds():
    table = features()
    plan = plan_for(table)
    (_, platt), fits = developed(plan)
    assert fits == 10 + 45
    unpenalised = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    for fold in (platt.folds[0], platt.folds[7], platt.final):
        split = fold.scored.split
        rows, folds = table.iloc[split.train], PredefinedSplit(split.folds[split.train])
        logits = cross_val_predict(unpenalised, rows[["a", "b"]], rows.y, cv=folds, method="decision_function")
        np.testing.assert_allclose(fold.scored.calibrate.values, logits, atol=1e-7)  # Both solvers iterate.
        np.testing.assert_allclose(
            fold.calibrator.recalibrate(fold.scored.calibrate).risk(),
            expit(unpenalised.fit(logits[:, None], rows.y).decision_function(logits[:, None])),
            atol=1e-6,
        )


def test_a_shared_fit_takes_no_test_outcome_to_its_own_prediction():
    plan = plan_for(six_events(), models=TUNED)
    codes = plan.dataset.outcome.codes.copy()
    codes[plan.splits[3].assess] = np.roll(codes[plan.splits[3].assess], 1)
    flipped = replace(plan, dataset=replace(plan.dataset, outcome=Classes(codes, ("0", "1"))))
    before, after = (developed(one)[0][1].folds for one in (plan, flipped))
    same = [
        np.array_equal(first.predictions("assess").values, second.predictions("assess").values)
        for first, second in zip(before, after, strict=True)
    ]
    assert same == [fold == 3 for fold in range(6)]


@pytest.mark.parametrize("folds", [2, 5, 6, 10, 12, 21])
def test_inner_rounds_part_the_training_rows_and_see_no_others(folds):
    plan = plan_for(features(), design={"kind": "nested_cv", "folds": folds, "repeats": 2})
    inner, named = InnerRounds(plan.dataset, 0), {}
    for split in [*plan.splits[::3], plan.design.final(plan.dataset, plan.splits)]:
        assert len(inner.to_calibrate(split)) >= 9
        for rounds in (inner.to_tune(split, 3), inner.to_calibrate(split)):
            held_out = [np.intersect1d(one.held_out, split.train) for one in rounds]
            assert sorted(np.concatenate(held_out)) == list(split.train)
            for one, rows in zip(rounds, held_out, strict=True):
                assert np.array_equal(one.train, np.setdiff1d(split.train, rows))
                assert np.array_equal(named.setdefault(one.name, one.train), one.train)


@pytest.mark.long
def test_calibrators_change_no_result_of_a_model():
    with_one, without = (
        developed(plan_for(six_events(), models=TUNED, calibrators=asked))[0][0] for asked in (["platt"], [])
    )
    assert np.array_equal(with_one.pool("assess").scores.values, without.pool("assess").scores.values)
    assert with_one.final.scored.settings == without.final.scored.settings


@pytest.mark.parametrize(
    ("design", "expected"),
    [
        ({"kind": "nested_cv"}, (10, [9], 10)),
        ({"kind": "nested_cv", "folds": 5}, (5, [10], 10)),
        ({"kind": "nested_cv", "folds": 5, "calibration": "fold"}, (5, [], 10)),
        ({"kind": "holdout"}, (1, [10], 10)),
        ({"kind": "by_group", "column": "group"}, (1, [10], 10)),
    ],
)
def test_the_design_records_its_folds(design, expected):
    step = design_of(plan_for(features(), design=design))
    assert (step.folds, step.calibration_folds, step.final_calibration_folds) == expected


def test_a_rare_class_takes_fewer_folds_and_the_paper_says_so():
    text = " ".join(prose(fitted(six_events(), models=["regression"], design="nested_cv"))["supplement"].split())
    assert "into six folds" in text
    assert "More folds would have left" in text
    assert "predictions from five-fold cross-validation" in text


@pytest.mark.parametrize("clusters", [5, 7, 10, 11])
def test_few_clusters_of_unlike_sizes_fill_every_fold(clusters):
    sizes = np.arange(2, clusters + 2) ** 2
    table = features(sizes.sum()).assign(site=np.repeat(np.arange(clusters), sizes))
    plan = plan_for(table.assign(y=np.arange(len(table)) % 3 == 0), cluster="site")
    assert len(plan.splits) == min(clusters, 10)
    assert all(len(split.assess) for split in plan.splits)


def test_the_default_design_comes_nearer_to_the_slope_of_the_published_model():
    """In 20,000 new rows that slope is 1.04. The sample is an unlucky one, for which 0.2.0 gave 0.66."""
    table = pd.read_csv(ROOT / "tests" / "fixtures" / "defaults" / "default-design-trains-on-60-percent" / "data.csv")

    def slope(calibrators, **design):
        results = fitted(table, models=["regression"], calibrators=calibrators, design={"kind": "nested_cv", **design})
        return pick(results.estimates).estimate.calibration_slope

    assert slope(["platt"], folds=5, calibration="fold") == pytest.approx(0.66, abs=0.005)
    assert 0.74 < slope([]) < 1.04
