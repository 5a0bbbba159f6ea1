"""The built-in kinds of model. The study file's schema reads this, so it imports no scikit-learn."""

from dataclasses import dataclass, field
from typing import Any

from calibreport.core.outcomes import OutcomeKind
from calibreport.models.capabilities import CLASSES


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    """Its name in headings and tables."""
    phrase: str
    """Its name in sentences, after "a" or "the"."""
    estimator: str
    """The import path of a scikit-learn classifier, or of an `Estimator` of our own."""
    grid: dict[str, list[Any]]
    params: dict[str, Any] = field(default_factory=dict)
    margin: bool = False
    """Whether the decision function is the score: a logit, or an SVM's margin, which stands in for one."""
    svm: bool = False
    linear: bool = False
    """Whether the score is a weighted sum of the coded predictors."""
    outcomes: tuple[OutcomeKind, ...] = CLASSES
    """The outcomes that it fits as they are. An estimator of two classes may also be fitted at each horizon."""
    formula: bool = False
    """Whether it takes `splines`, `interactions` and `reference`, in place of `params` and `tune`."""


_C: dict[str, list[Any]] = {"C": [0.01, 0.1, 1, 10, 100]}
_KINDS = (
    Kind(
        "svm_rbf",
        "RBF SVM",
        "RBF SVM",
        "sklearn.svm.SVC",
        _C,
        {"kernel": "rbf", "gamma": "scale"},
        margin=True,
        svm=True,
    ),
    Kind(
        "svm_linear",
        "Linear SVM",
        "linear SVM",
        "sklearn.svm.LinearSVC",
        _C,
        {"loss": "squared_hinge", "max_iter": 10000},
        margin=True,
        svm=True,
        linear=True,
    ),
    Kind(
        "logistic",
        "Logistic regression",
        "logistic regression model",
        "sklearn.linear_model.LogisticRegression",
        _C,
        {"max_iter": 2000, "tol": 1e-6},
        margin=True,
        linear=True,
    ),
    Kind(
        "regression",
        "Regression",
        "regression model",
        "calibreport.models.estimators.regression.Logistic",
        {},
        margin=True,
        linear=True,
        outcomes=("binary",),
        formula=True,
    ),
    Kind(
        "cox",
        "Cox regression",
        "Cox model",
        "calibreport.models.estimators.cox.Cox",
        {},
        margin=True,
        linear=True,
        outcomes=("survival",),
        formula=True,
    ),
    # liblinear would penalise the intercept.
    *(
        Kind(
            name,
            title,
            phrase,
            "sklearn.linear_model.LogisticRegression",
            {"C": [0.01, 0.03, 0.1, 0.3, 1, 10]},
            {"l1_ratio": share, "solver": "saga", "max_iter": 5000, "tol": 1e-6},
            margin=True,
            linear=True,
            outcomes=("binary",),
        )
        for name, title, phrase, share in (
            ("lasso", "Lasso", "lasso model", 1),
            ("elastic_net", "Elastic net", "elastic-net model", 0.5),
        )
    ),
    Kind(
        "random_forest",
        "Random forest",
        "random forest",
        "sklearn.ensemble.RandomForestClassifier",
        {"min_samples_leaf": [1, 5, 20]},
        {"n_estimators": 200},
    ),
    # Early stopping would set rows aside without regard to clusters.
    Kind(
        "gradient_boosting",
        "Gradient boosting",
        "gradient boosting model",
        "sklearn.ensemble.HistGradientBoostingClassifier",
        {"learning_rate": [0.03, 0.1], "max_depth": [2, 4]},
        {"max_iter": 150, "early_stopping": False},
        margin=True,
    ),
    Kind(
        "naive_bayes",
        "Naive Bayes",
        "naive Bayes model",
        "sklearn.naive_bayes.GaussianNB",
        {"var_smoothing": [1e-9, 1e-3, 0.1]},
    ),
    Kind(
        "knn",
        "Nearest neighbours",
        "nearest-neighbour model",
        "sklearn.neighbors.KNeighborsClassifier",
        {"n_neighbors": [5, 15, 45]},
    ),
    Kind(
        "mlp",
        "Neural network",
        "neural network",
        "sklearn.neural_network.MLPClassifier",
        {"alpha": [0.1, 1, 10]},
        {"hidden_layer_sizes": [32], "max_iter": 500, "learning_rate_init": 0.003},
    ),
)
REFIT = Kind(
    "refit", "", "", "sklearn.linear_model.LogisticRegression", {}, margin=True, linear=True, outcomes=("binary",)
)
"""The regression on a published equation's terms."""

KINDS = {kind.name: kind for kind in _KINDS}
