"""Multiple imputation: when it is the default, and what its equations keep."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

import calibreport
from calibreport.fitting.fits import Fit, fit_models
from calibreport.models.imputation import ALWAYS_KEPT, Imputation, gaps
from calibreport.models.imputation.conditionals import Multinomial
from calibreport.models.imputation.screening import Screen
from calibreport.results.modelling import ImputationStep
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import TIMED, features, fitted, invoke, prose, times, write_study
from imputation import CELLS, imputed_study, seconds

CASES = Path(__file__).parents[1] / "fixtures" / "defaults"


def coefficients(case, **keys):
    """Those of the case's first model, fitted to all its rows."""
    table = pd.read_csv(CASES / case / "data.csv")
    plan = make_plan(load_study({"outcome": "y"} | keys), table)
    fit = Fit(plan.recipe.learners[0], [{}], plan.dataset.rows, plan.dataset.rows, 0)
    return {row.term: row for row in fit_models(plan.dataset, fit).candidates[0].describe(0.95, None).coefficients}


def test_by_default_an_inert_drug_stays_inert():
    drug = coefficients("median-imputation-odds-ratio", models=["regression"])["drug"]
    # The full data give 1.169 (0.869 to 1.571). Chance moves the mean of ten imputations by about 3%.
    assert np.exp([drug.estimate, drug.lower, drug.upper]) == pytest.approx([1.169, 0.83, 1.64], rel=0.1)
    by_median = coefficients("median-imputation-odds-ratio", models=["regression"], missing="median")["drug"]
    assert np.exp(by_median.estimate) == pytest.approx(1.90, abs=0.005)


def test_an_interaction_is_not_flattened():
    model = {"kind": "regression", "interactions": [["marker", "sex"]]}
    found = coefficients(
        "imputation-ignores-interaction", models=[model], missing={"method": "multiple", "imputations": 30}
    )
    (product,) = (row for term, row in found.items() if ":" in term)
    # The full data give -1.62 and the complete cases -1.56. Equations without the product give -1.39.
    assert -1.72 < product.estimate < -1.48


@pytest.mark.parametrize(
    ("keys", "table", "counts"),
    [
        ({"models": ["naive_bayes", "regression"]}, features(), [10, 10]),
        ({"models": ["cox"], **TIMED}, times(competing=True).iloc[:, :6].assign(c=features(400).c), [10]),
        ({"models": ["regression"]}, features().dropna(), [0]),
        ({"models": ["regression"], "missing": "median"}, features(), [0]),
        ({"models": ["logistic"]}, features(), [0]),
    ],
    ids=["every model", "cox", "no gap", "median", "no regression"],
)
def test_which_studies_impute(keys, table, counts):
    plan = make_plan(load_study({"outcome": "y"} | keys), table)
    assert [learner.imputer.count for learner in plan.recipe.learners] == counts
    assert any(isinstance(step, ImputationStep) for step in plan.steps) == plan.intake.imputes == any(counts)


def test_without_a_gap_the_key_changes_no_word_or_number():
    keys = {"models": ["regression"], "design": "holdout", "calibrators": []}
    plain, asked = (fitted(features().dropna(), **keys, **more) for more in ({}, {"missing": "multiple"}))
    pd.testing.assert_frame_equal(plain.estimates, asked.estimates)
    assert prose(plain) == prose(asked)


def test_new_rows_with_gaps_are_imputed_and_told_so(tmp_path):
    model = {"kind": "regression", "splines": {"c": 3}, "interactions": [["c", "group"]]}
    study = write_study(tmp_path, features(), predictions=None, models=[model], design="holdout", calibrators=[])
    results = calibreport.compute(study, jobs=1)
    results.save(tmp_path / "out")
    methods = " ".join(prose(results).values())
    assert all(words in methods for words in ("ten imputations", "product of the outcome", "similar outcome"))
    assert "replaced by the median" not in methods
    new = pd.DataFrame({"a": [0.5, 0.5, None], "b": 1.0, "c": [0.1, None, None], "group": ["east", "east", None]})
    new.to_csv(tmp_path / "new.csv", index=False)
    line = ["apply", tmp_path / "out", tmp_path / "new.csv", "--out"]
    invoke(*line, tmp_path / "alone.csv")
    invoke(*line, tmp_path / "with.csv", "--study", study)
    alone, with_study = (pd.read_csv(tmp_path / name) for name in ("alone.csv", "with.csv"))
    assert alone.uncalibrated_risk.notna().tolist() == [True, False, False]
    assert "add --study" in alone.to_csv()
    assert "c is missing, and was imputed" in with_study.to_csv()
    np.testing.assert_allclose(with_study.uncalibrated_risk, results.final().predict_proba(new)[:, 1], atol=1e-9)


@pytest.mark.parametrize(("categories", "terms"), [(2, 4), (4, 4), (12, 16)])
def test_a_categorys_probabilities_are_scikit_learns(categories, terms):
    generator = np.random.default_rng(0)
    x = generator.normal(size=(600, terms))
    shares = softmax(x @ generator.normal(scale=0.5, size=(terms, categories)), axis=1)
    values = (generator.random((600, 1)) > shares.cumsum(axis=1)).sum(axis=1).astype(float)
    design = np.vstack([np.ones(600), x.T])
    # For two classes, scikit-learn penalises one set of slopes, and not a half of it for each class.
    theirs = LogisticRegression(C=20 if categories == 2 else 10, tol=1e-10, max_iter=1000).fit(x, values)
    # The search stops well within a standard error.
    found = Multinomial.fit(design, values).probabilities(design)
    np.testing.assert_allclose(found.T, theirs.predict_proba(x), atol=0.005 if terms < 10 else 0.03)


def test_screening_is_forward_selection_and_finds_a_confounder_behind_copies_of_one_marker():
    generator = np.random.default_rng(0)
    marker, own = generator.normal(size=(2, 500))
    drug = generator.random(500) < expit(own)
    coded = np.vstack([marker + own, drug, marker + 0.3 * generator.normal(size=(30, 500))])
    coded -= coded.mean(axis=1, keepdims=True)
    expected = []

    def left_over(candidate):
        return np.linalg.lstsq(coded[[*expected, candidate]].T, coded[0])[1][0]

    for _ in range(ALWAYS_KEPT):
        expected.append(min(set(range(1, 32)) - set(expected), key=left_over))
    assert Screen(coded, list(np.arange(32)[:, None])).related(0, 500, []) == sorted(expected)
    assert 1 in expected
    assert np.abs(np.corrcoef(coded)[0, 1:]).argmin() == 0


@pytest.mark.parametrize("predictors", [6, 20])
def test_awkward_columns_are_filled_with_values_that_were_seen(predictors):
    """A column is empty, constant, seen once, a copy, of one category, or of categories that the outcome separates."""
    generator = np.random.default_rng(0)
    matrix, outcome = generator.normal(size=(14, predictors)), np.arange(14) % 2
    matrix[:, 0], matrix[:, 1], matrix[1:, 2], matrix[:, 4], matrix[:, 5] = np.nan, 7, np.nan, 0, 2 * outcome
    matrix[:, 3] = matrix[:, -1]
    matrix[3:6, [1, 3]], matrix[5:8, 4:6] = np.nan, -1
    levels = {f"x{j}": {4: ["only"], 5: ["a", "b", "c"]}.get(j) for j in range(predictors)}
    for imputer in Imputation(2, 0, {"x1": 3, "x0": 3}, [("x3", "x5")]).imputers(levels, matrix, outcome):
        alone = np.vstack([imputer.fill_each(row[None]) for row in matrix])
        np.testing.assert_array_equal(imputer.fill_each(matrix), alone)
        for filled in (imputer.completed, imputer.fill(matrix), alone):
            assert gaps(levels, filled).any(axis=0).tolist() == [True] + [False] * (predictors - 1)
            assert all(np.isin(filled[:, j], matrix[:, j]).all() for j in range(1, predictors))


@pytest.mark.long
@pytest.mark.parametrize("name", CELLS)
def test_imputed_coefficients_are_nearly_unbiased(name):
    truth, mean, coverage, simpler, _ = np.mean([imputed_study(seed, *CELLS[name]) for seed in range(30)], axis=0)
    assert abs(mean - truth) < min(0.1, abs(simpler - truth) / 2)
    assert coverage > 0.8


@pytest.mark.long
def test_ten_times_the_predictors_cost_at_most_fifteen_times_as_much():
    small, large = np.min([[seconds(10, seed), seconds(100, seed)] for seed in range(3)], axis=0)
    assert large < 15 * small
