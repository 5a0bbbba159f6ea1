"""Checks that need many fits: simulations, the bootstrap of whole models, and explanations."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from helpers import R_VALUES, ROOT, features, fitted, pick, prose, written
from modelling import imputed_study, selected_noise
from plotted import figures_of
from survival_coverage import CELLS, covered


def test_imputation_leaks_nothing_and_recovers_the_coefficient():
    found = pd.DataFrame(map(imputed_study, range(20))).mean()
    assert (0.785 < found.auc < 0.815, 0.9 < found.slope < 1.08, 0.86 < found.coefficient < 1.1) == (True,) * 3, found


@pytest.mark.long
def test_selection_among_noise_scores_at_chance():
    assert np.mean([selected_noise(seed, predictors=100, kept=5) for seed in range(2)]) < 0.58


def test_explanations_of_a_linear_model_follow_from_its_coefficients():
    table = features(1200).dropna().reset_index(drop=True)
    table["part"] = np.where(table.index < len(table) - 200, "train", "test")
    keys = {"models": ["regression"], "calibrators": [], "predictors": ["a", "b", "c"]}
    results = fitted(
        table, explain=["permutation", "shap", "dependence"], design={"kind": "column", "column": "part"}, **keys
    )
    train, test = (rows for _, rows in table.groupby(table.part == "test"))
    model = fitted(train, **keys)
    risk, slopes = (lambda rows: model.final().predict_proba(rows)[:, 1]), model.coefficients.set_index("term").estimate
    found = results.importance.set_index(["method", "predictor"])
    shuffled = [log_loss(test.y, risk(test.assign(a=np.roll(test.a, by)))) for by in range(1, 200, 4)]
    assert found.estimate["permutation", "a"] == pytest.approx(
        np.mean(shuffled) - log_loss(test.y, risk(test)), abs=0.03
    )
    assert found.lower["permutation", "c"] < 0.001 < found.lower["permutation", "a"]
    for name in "abc":
        assert found.estimate["shap", name] == pytest.approx(
            abs(slopes[name]) * (test[name] - train[name].mean()).abs().mean(), rel=0.12
        )
    for row in results.dependence[::7].itertuples():
        assert row.risk == pytest.approx(risk(test.assign(**{row.predictor: row.value})).mean())
    assert {"importance", "dependence", "odds-ratios", "nomogram"} <= set(figures_of(written(results)))


def test_optimism_against_rms_validate():
    data = pd.read_csv(ROOT / "data" / "nhefs_mortality.csv").head(300)
    predictors = [
        "age",
        "height_cm",
        "weight_kg",
        "cigarettes_per_day",
        "years_smoked",
        "sex",
        "exercise",
        "daily_activity",
    ]
    model = {"kind": "logistic", "params": {"C": 1e9, "tol": 1e-10, "solver": "newton-cholesky"}}
    design = {"kind": "optimism", "replicates": 300}
    results = fitted(data, outcome="death", predictors=predictors, models=[model], calibrators=[], design=design)
    expected = R_VALUES["validate"]
    assert pick(results.estimates, partition="train").estimate[list(expected["apparent"])].to_dict() == pytest.approx(
        expected["apparent"], abs=1e-5
    )
    # Three Monte Carlo standard errors of 300 samples. The optimism itself is 0.031, 0.014 and 0.16.
    for measure, tolerance in {"auc": 0.0045, "brier": 0.0022, "calibration_slope": 0.022}.items():
        found = pick(results.estimates, partition="corrected").estimate[measure]
        assert found == pytest.approx(expected["corrected"][measure], abs=tolerance)
    assert "almost perfectly" not in prose(results)["limitations"]


@pytest.mark.long
def test_a_small_run_of_the_coverage_of_refitted_differences():
    found = pd.DataFrame(covered(CELLS[-1], number, {}) for number in range(20))
    assert (list(found), found.mean().min() >= 0.85) == (["log_loss", "brier"], True)
