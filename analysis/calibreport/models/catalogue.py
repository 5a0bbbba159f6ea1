"""The built-in kinds of model."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Kind:
    estimator: str
    """The import path of the scikit-learn class."""
    grid: dict[str, list[Any]]
    params: dict[str, Any] = field(default_factory=dict)
    margin: bool = False
    """Whether the decision function is the score: a logit, or an SVM's margin, which stands in for one."""


_C = [0.01, 0.1, 1, 10, 100]
KINDS = {
    "svm_rbf": Kind("sklearn.svm.SVC", {"C": _C}, {"kernel": "rbf", "gamma": "scale"}, margin=True),
    "svm_linear": Kind("sklearn.svm.LinearSVC", {"C": _C}, {"loss": "squared_hinge", "max_iter": 10000}, margin=True),
    "logistic": Kind(
        "sklearn.linear_model.LogisticRegression", {"C": _C}, {"max_iter": 2000, "tol": 1e-6}, margin=True
    ),
    "random_forest": Kind(
        "sklearn.ensemble.RandomForestClassifier", {"min_samples_leaf": [1, 5, 20]}, {"n_estimators": 200}
    ),
    # Early stopping would set rows aside without regard to clusters.
    "gradient_boosting": Kind(
        "sklearn.ensemble.HistGradientBoostingClassifier",
        {"learning_rate": [0.03, 0.1], "max_depth": [2, 4]},
        {"max_iter": 150, "early_stopping": False},
        margin=True,
    ),
    "naive_bayes": Kind("sklearn.naive_bayes.GaussianNB", {"var_smoothing": [1e-9, 1e-3, 0.1]}),
    "knn": Kind("sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": [5, 15, 45]}),
    "mlp": Kind(
        "sklearn.neural_network.MLPClassifier",
        {"alpha": [0.1, 1, 10]},
        {"hidden_layer_sizes": [32], "max_iter": 500, "learning_rate_init": 0.003},
    ),
}
