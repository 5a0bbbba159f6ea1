from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import calibreport
from calibreport.api.run import run
from calibreport.core.outcomes import Classes
from calibreport.execution.workers import Workers
from calibreport.results import Provenance
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import QUICK, features, fitted, pick, risks, supplied

MODELS = {"models": [{"kind": "logistic", "tune": {"C": [0.01, 1]}}], "exclude": ["risk", "three", "two"]}
SUPPLIED = {"predictions": ["risk"]}
DESIGNS = {
    "holdout": (MODELS, {"kind": "holdout"}),
    "nested_cv": (MODELS, {"kind": "nested_cv", "folds": 3, "calibration": "fold"}),
    "column": (MODELS, {"kind": "column", "column": "three"}),
    "column without calibration rows": (MODELS, {"kind": "column", "column": "two", "train": 2019, "test": 2020}),
    "repeated, out of fold": (MODELS, {"kind": "nested_cv", "folds": 2, "repeats": 2, "calibration": "cv"}),
    "external": (MODELS, {"kind": "external", "data": "external.csv"}),
    "by_group": (MODELS, {"kind": "by_group", "column": "group"}),
    "external, supplied": (SUPPLIED, {"kind": "external", "data": "external.csv"}),
    "by_group, supplied": (SUPPLIED, {"kind": "by_group", "column": "group"}),
    "cross_fit": (SUPPLIED, {"kind": "cross_fit", "folds": 3}),
    "holdout, supplied": (SUPPLIED, {"kind": "holdout"}),
    "column, supplied": (SUPPLIED, {"kind": "column", "column": "three"}),
}


def table(n=240, **options):
    data = features(n, **options).assign(three=np.resize(["train", "calibration", "test"], n))
    return data.assign(two=np.resize([2019, 2019, 2020], n), risk=1 / (1 + np.exp(-2 * data.a)))


def study_for(name, folder):
    source, design = DESIGNS[name]
    design = design | {"data": folder / design["data"]} if "data" in design else design
    return {"outcome": "y", "design": design, **source, **QUICK}


def plan_for(name, folder):
    table(90, seed=1).to_csv(folder / "external.csv", index=False)
    return make_plan(load_study(study_for(name, folder)), table())


def predictions_of(plan):
    return run(plan, Provenance(data_sha256="", seed=0, versions={}), Workers(1))[1].frame(["0", "1"])


@pytest.mark.parametrize("name", DESIGNS)
def test_test_outcomes_change_no_prediction_of_their_split(name, tmp_path):
    plan = plan_for(name, tmp_path)
    before = predictions_of(plan)
    for split in plan.splits[:: max(len(plan.splits) - 1, 1)]:
        codes = plan.dataset.outcome.codes.copy()
        codes[split.assess] = 1 - codes[split.assess]
        after = predictions_of(replace(plan, dataset=replace(plan.dataset, outcome=Classes(codes, ("0", "1")))))
        in_split = (before.fold == split.fold) & (before.repeat == split.repeat)
        assert before.risk[in_split].equals(after.risk[in_split])
        assert not before.outcome[in_split].equals(after.outcome[in_split])
        # The other splits did learn from these rows, which shows that the test can fail.
        assert in_split.all() or not before.risk[~in_split].equals(after.risk[~in_split])


@pytest.mark.parametrize("name", DESIGNS)
def test_roles_are_disjoint(name, tmp_path):
    for split in plan_for(name, tmp_path).splits:
        rows = np.concatenate([split.train, split.calibrate, split.assess])
        assert len(set(rows)) == len(rows)


def test_nested_cv_can_be_three_one_one_and_is_stratified():
    design = {"kind": "nested_cv", "folds": 5, "calibration": "fold"}
    plan = make_plan(load_study({"outcome": "y", "design": design}), features(250))
    assert [(len(s.train), len(s.calibrate), len(s.assess)) for s in plan.splits] == [(150, 50, 50)] * 5
    assert sorted(np.concatenate([split.assess for split in plan.splits])) == list(range(250))
    assert np.ptp([plan.dataset.outcome.events(split.assess) for split in plan.splits]) <= 1


def within_folds(predictions, calibrator):
    rows = predictions.query("calibrator == @calibrator and partition == 'test'")
    return np.mean([roc_auc_score(fold.outcome, fold.risk) for _, fold in rows.groupby("fold")])


def test_fitted_models_average_the_auc_within_folds():
    results = fitted(features())
    assert pick(results.estimates).estimate.auc == pytest.approx(within_folds(results.predictions, "none"))
    assert pick(results.estimates, "temperature").estimate.auc == pick(results.estimates).estimate.auc


def test_fitted_models_pool_the_places_within_folds_for_precision():
    """A mean over ten folds of two events each would give 0.46 for a true 0.29."""
    results = fitted(features(), models=["regression"], predictors=["a", "b"], calibrators=[], design="nested_cv")
    rows = results.predictions.query("partition == 'test'")
    by_fold = rows.groupby("fold").risk
    places = (by_fold.rank() - 0.5) / by_fold.transform("size")
    expected = average_precision_score(rows.outcome, places)
    assert pick(results.estimates).estimate.average_precision == pytest.approx(expected, rel=1e-10)


def test_supplied_predictions_add_the_change_within_folds_to_the_whole_auc():
    data = risks()
    results = supplied(data, calibrators=["isotonic"])
    change = within_folds(results.predictions, "isotonic") - within_folds(results.predictions, "none")
    assert pick(results.estimates, "isotonic").estimate.auc == pytest.approx(roc_auc_score(data.y, data.risk) + change)


def test_training_results_are_means_over_folds_with_no_interval():
    results = fitted(features())
    rows = results.predictions.query("calibrator == 'temperature' and partition == 'train'")
    training = pick(results.estimates, "temperature", "train")
    assert training.estimate.brier == pytest.approx(((rows.risk - rows.outcome) ** 2).groupby(rows.fold).mean().mean())
    assert training.lower.isna().all()


FOREST = [{"kind": "random_forest", "params": {"n_estimators": 15}, "tune": {}}]


@pytest.mark.parametrize("name", [name for name, (source, _) in DESIGNS.items() if source is MODELS])
def test_a_forest_scores_at_chance_on_noise_even_with_copied_rows(name, tmp_path):
    """Each row appears three times, so a split that tore a cluster apart would give an AUC near 1."""

    def noise(seed):
        rows = table(450, signal=0, seed=seed).assign(patient=lambda rows: rows.index + 1000 * seed)
        return rows.loc[rows.index.repeat(3)]

    noise(1).to_csv(tmp_path / "external.csv", index=False)
    keys = study_for(name, tmp_path) | {"models": FOREST, "cluster": "patient", "calibrators": ["platt"]}
    results = calibreport.compute(keys, noise(0), jobs=1)
    assert pick(results.estimates).estimate.auc == pytest.approx(0.5, abs=0.1)
    # Out-of-fold scores that had seen their own copies would teach the calibrator a steep slope.
    assert results.parameters.query("parameter == 'slope'").value.abs().max() < 0.7
