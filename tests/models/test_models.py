import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from calibreport.models.catalogue import KINDS
from helpers import features, fitted, pick, prose

SPLIT = {"design": {"kind": "column", "column": "part"}}


_C = "We tuned the inverse penalty strength C (0.01, 0.1, 1, 10, 100)"
DESCRIPTIONS = {
    "svm_rbf": [
        "a support vector machine (SVM) with a radial basis function (RBF) kernel",
        _C,
        "Platt scaling of the margin",
    ],
    "svm_linear": [
        "a linear support vector machine (SVM) with squared hinge loss",
        _C,
        "Platt scaling of the margin",
    ],
    "logistic": ["a logistic regression model with a ridge penalty", _C],
    "regression": ["an unpenalised logistic regression model"],
    "lasso": ["a logistic regression model with a lasso penalty"],
    "elastic_net": ["with an elastic-net penalty (lasso share 0.5)"],
    "random_forest": ["a random forest of 200 trees", "We tuned the minimum leaf size (1, 5, 20)"],
    "gradient_boosting": [
        "gradient boosting model of 150 rounds without early stopping",
        "We tuned the learning rate (0.03, 0.1) and the maximum tree depth (2, 4)",
    ],
    "naive_bayes": ["a Gaussian naive Bayes model", "We tuned the variance smoothing (10⁻⁹, 0.001, 0.1)"],
    "knn": ["a nearest-neighbour model", "We tuned the number of neighbours (5, 15, 45)"],
    "mlp": [
        "a feed-forward neural network with a hidden layer of 32 units",
        "We tuned the penalty strength α (0.1, 1, 10)",
    ],
}


def with_parts(table):
    return table.assign(part=np.resize(["train", "train", "calibration", "test"], len(table)))


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "cox"])
def test_every_model_learns_and_is_described(kind):
    results = fitted(features(300, signal=2), models=[kind], design="holdout", tuning={"folds": 2})
    assert pick(results.estimates).estimate.auc > 0.75
    text = prose(results)["models"]
    assert [words for words in DESCRIPTIONS[kind] if words not in text] == []
    tuned = "by grid search, with two-fold cross-validation inside the training data, to minimise the log loss"
    assert (tuned in text) == bool(KINDS[kind].grid)
    assert "_" not in text


@pytest.mark.parametrize(
    ("kind", "estimator"), [("logistic", LogisticRegression(tol=1e-6, max_iter=2000)), ("svm_rbf", SVC())]
)
def test_the_pipeline_against_one_built_by_hand(kind, estimator):
    data = with_parts(features())
    train, numbers = data.part == "train", data[["a", "b", "c"]]
    numbers = numbers.fillna(numbers[train].median())
    numbers = (numbers - numbers[train].mean()) / numbers[train].std(ddof=0)
    matrix = pd.concat([numbers, pd.get_dummies(data.group, dtype=float)], axis=1).to_numpy()
    expected = expit(estimator.fit(matrix[train], data.y[train]).decision_function(matrix[data.part == "test"]))
    results = fitted(data, models=[{"kind": kind, "tune": {}, "probability": "margin"}], **SPLIT)
    found = results.predictions.query("calibrator == 'none' and partition == 'test'").risk
    np.testing.assert_allclose(found, expected, rtol=1e-8)


def test_internal_platt_scaling_leaves_little_for_the_temperature():
    models = [{"kind": "svm_rbf", "tune": {}, "name": name, "probability": name} for name in ("margin", "platt")]
    results = fitted(features(900, signal=2), models=models, design="holdout")
    final = results.parameters.query("fold == 'final'").set_index("model").value
    assert final["margin"] < 0.7
    assert 0.85 < final["platt"] < 1.15
    assert "already included Platt scaling" in prose(results)["models"]


def test_tuning_on_auc_warns_of_scores_with_no_spread():
    model = {"kind": "svm_rbf", "tune": {"C": [1e-4, 1e-3]}, "probability": "margin"}
    text = prose(fitted(features(), models=[model], tuning={"measure": "auc"}, design="holdout"))
    assert "almost no spread" in text["limitations"]
    assert "maximise the area" in text["models"]


def test_a_category_unseen_in_training_is_predicted():
    data = with_parts(features())
    data.loc[3, "group"] = "west"
    risk = fitted(data, **SPLIT).predictions.query("row == 3").risk
    assert len(risk) == 2
    assert risk.between(0.001, 0.999).all()
