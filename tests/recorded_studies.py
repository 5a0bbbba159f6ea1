"""Small studies that between them use every design, task, model and calibrator, and the awkward cases of each."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from helpers import AT, FEW_FITS, TIMED, features, risks, times

LOGISTIC = {"kind": "logistic", "tune": {}}
BAYES = {"kind": "naive_bayes", "tune": {}}
RISK = {"predictions": [{"name": "M", "column": "risk"}]}
NET = {"predictions": [{"name": "Net", "columns": "z*", "scale": "logit"}]}
ABOUT = {
    "source": "A register",
    "setting": "Two clinics.",
    "eligibility": "Adults",
    "outcome_definition": "Death from any cause",
    "ethics": "approved by the board",
    "code": "https://example.org/code",
}
AUTHORS = [{"name": "First author", "affiliation": "One"}, {"name": "Second author", "affiliation": "Two"}, "Third"]


def cycle(table, **columns):
    return table.assign(**{name: np.resize(values, len(table)) for name, values in columns.items()})


def logits(n=300, classes=3, factor=2.0, seed=0):
    generator = np.random.default_rng(seed)
    true = generator.normal(0, 1.5, (n, classes))
    outcome = (true + generator.gumbel(size=true.shape)).argmax(axis=1)
    return pd.DataFrame(factor * true).add_prefix("z").assign(y=outcome)


def three_classes(n=180):
    return features(n).assign(y=lambda rows: np.where(rows.b > 0.6, "c", rows.y.map({0: "a", 1: "b"})))


def several_scores(n=500):
    table = risks(n)
    x = logit(table.risk)
    return table.assign(steep=expit(3 * x), high=expit(x + 1.5), flat=100 * expit(x / 3), own=x)


def centres(shifts, n=150):
    parts = [risks(n, seed=i, shift=shift).assign(centre=f"C{i + 1}") for i, shift in enumerate(shifts)]
    return pd.concat(parts, ignore_index=True)


def untidy():
    table = features(200).assign(same=1, share=lambda rows: (rows.a.abs() * 10).round(1).astype(str) + "%")
    table = table.astype({"y": object, "b": object}).replace({"y": {0: "alive", 1: "dead"}})
    table.loc[:2, "y"], table.loc[5:8, "b"], table.loc[10:20, "group"] = None, "unknown", None
    table.loc[30:32, "group"] = "NORTH"
    return table


def wide():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(120, 28)).round(2)).add_prefix("x")
    return pd.concat([features(120), noise], axis=1)


def incomplete_predictions():
    table = risks(260, shift=-1)
    return table.assign(risk=table.risk.mask(table.index % 50 == 0), y=table.y.mask(table.index % 70 == 1))


def with_empty_centre():
    table = centres([0, 0.5, -0.5, 0], 90)
    return table.assign(y=table.y.where(table.centre != "C4", 0))


def rare():
    return risks(3000).assign(risk=lambda rows: rows.risk / 20, y=lambda rows: rows.y * (rows.index % 20 == 0))


def probabilities():
    table = logits(240, 4, 1.0)
    return pd.DataFrame(softmax(table.iloc[:, :4], axis=1)).add_prefix("z").assign(y=table.y)


def by_centre(**keys):
    return {"design": {"kind": "by_group", "column": "centre"}, **keys}


def optimism(**keys):
    return {"design": {"kind": "optimism", "replicates": 6}, **keys}


def external(**keys):
    return {"design": {"kind": "external", "data": "external.csv"}, **keys}


def sets(update=False, **keys):
    return {
        "design": {"kind": "external", "sets": {"Boston": 1, "Lyon": 2}, **({"update": True} if update else {})},
        **keys,
    }


_POINTS = {"kind": "points", "terms": {"a >= 0": 2, "b < 0": 1, "group == 'east'": 1}}
_EQUATION = {"kind": "equation", "intercept": -0.5, "terms": {"a": 1, "max(b, -1)": -0.8, "c^2": 0.1}}
_FOREST = {"kind": "random_forest", "params": {"n_estimators": 10}, "tune": {"min_samples_leaf": [1, 2]}}
_EVERY_KIND = [
    {"kind": "svm_linear", "tune": {}},
    {"kind": "svm_rbf", "tune": {}, "probability": "platt", "name": "Scaled SVM"},
    _FOREST,
    {"kind": "gradient_boosting", "params": {"max_iter": 10}, "tune": {}},
    "knn",
    {"kind": "mlp", "params": {"max_iter": 20, "hidden_layer_sizes": [4, 3]}, "tune": {}},
    BAYES,
]
_WEIGHTED = [
    {"estimator": "sklearn.linear_model.RidgeClassifier", "params": {"class_weight": "balanced"}},
    {"kind": "logistic", "params": {"class_weight": {1: 3}, "solver": "liblinear", "C": 2}, "tune": {}},
    {"kind": "svm_rbf", "params": {"kernel": "poly"}, "tune": {"class_weight": [None, "balanced"]}},
]
_UNUSUAL = [
    {"kind": "random_forest", "tune": {"n_estimators": [10, 12]}},
    {"kind": "mlp", "params": {"max_iter": 5}, "tune": {"hidden_layer_sizes": [2, 3]}},
    {"kind": "logistic", "params": {"C": float("inf")}},
]
_SCORES = ["risk", "steep", "high", {"column": "flat", "scale": "percent"}, {"column": "own", "scale": "logit"}]
_EVERY_CALIBRATOR = ["beta", "intercept", "spline", "histogram", "venn_abers"]
_EVERY_CALIBRATOR += [{"kind": "temperature", "objective": "ece", "name": "by ECE"}]
_MARGIN = {"kind": "svm_rbf", "probability": "margin"}
_PARTS = ["train", "train", "calibration", "test"]
_COLUMN = {"kind": "column", "column": "part"}

STUDIES = {
    "nested-svm": (
        lambda: features(300),
        {
            "models": [_MARGIN | {"tune": {"C": [0.1, 1, 10]}}, {"kind": "logistic", "tune": {"C": [0.1, 1]}}],
            **FEW_FITS,
            "subgroups": "group",
            "outcome": {"column": "y", "label": "death"},
            "authors": AUTHORS,
            "about": ABOUT,
        },
    ),
    "nested-repeats": (
        features,
        {
            "models": ["logistic"],
            "calibrators": ["platt"],
            "design": {"kind": "nested_cv", "folds": 4, "repeats": 3, "calibration": "cv"},
            "threshold": 0.3,
            "authors": AUTHORS[:1],
        },
    ),
    "plain-cv": (lambda: features().drop(columns=["group", "c"]), {"models": [LOGISTIC, BAYES], "calibrators": []}),
    "every-model": (features, {"models": _EVERY_KIND, "calibrators": ["temperature", "platt"], "design": "holdout"}),
    "class-weights": (features, {"models": _WEIGHTED, "calibrators": "intercept", "design": "holdout"}),
    "flat-scores": (
        lambda: features(signal=0),
        {"models": [_MARGIN | {"tune": {"C": [1e-4, 1e-3]}}], "tuning": {"measure": "auc"}, **FEW_FITS},
    ),
    "one-predictor": (features, {"models": [LOGISTIC], "predictors": "group", "calibrators": [], "design": "holdout"}),
    "wide": (wide, {"models": [LOGISTIC], "calibrators": "spline", "design": "holdout"}),
    "untidy": (
        untidy,
        {"models": [LOGISTIC], "outcome": {"column": "y", "event": "alive"}, "calibrators": "isotonic"},
    ),
    "column-fitted": (lambda: cycle(features(), part=_PARTS), {"models": [LOGISTIC], "design": _COLUMN}),
    "column-unused": (
        lambda: cycle(features(), part=_PARTS),
        {"models": [LOGISTIC], "design": _COLUMN, "calibrators": []},
    ),
    "external-fitted": (features, external(models=[LOGISTIC, BAYES], calibrators="temperature")),
    "external-plain": (features, external(models=[LOGISTIC], calibrators=[])),
    "centres-fitted": (
        lambda: cycle(features(300), centre=[1, 2, 3]),
        by_centre(models=[LOGISTIC, BAYES], calibrators="platt", subgroups="group"),
    ),
    "optimism": (features, optimism(models=[LOGISTIC, BAYES], subgroups="group")),
    "optimism-forest": (lambda: features(150, signal=0), optimism(models=[_FOREST], calibrators=[])),
    "clusters-fitted": (
        lambda: features().assign(ward=np.arange(240) // 12),
        {"models": [LOGISTIC], "cluster": "ward", "calibrators": "temperature", "design": "holdout"},
    ),
    "cross-fit": (lambda: risks(600, slope=2), RISK | {"bootstrap": {"replicates": 400}}),
    "every-calibrator": (
        lambda: risks(400, slope=2, shift=1),
        RISK | {"calibrators": _EVERY_CALIBRATOR, "bins": {"kind": "width", "count": 8}},
    ),
    "validation": (lambda: risks(3000, seed=2), {"predictions": ["risk"], "calibrators": [], "unit": "image"}),
    "validation-shifted": (incomplete_predictions, RISK | {"calibrators": [], "report": {"omit": "classification"}}),
    "five-scores": (several_scores, {"predictions": _SCORES, "calibrators": "platt", "design": "holdout"}),
    "refitted-apart": (
        lambda: cycle(risks(slope=0.5), part=["calibration", "test"], age=np.arange(40, 77)),
        RISK | {"design": _COLUMN, "bootstrap": {"replicates": 40, "refit": "calibrator"}, "characteristics": "age"},
    ),
    "held-fixed": (
        lambda: risks().assign(ward=np.arange(400) // 4),
        RISK | {"cluster": "ward", "bootstrap": {"replicates": 96, "refit": "none", "level": 0.9}},
    ),
    "auc-primary": (risks, RISK | {"calibrators": "temperature", "report": {"primary_measure": "auc"}}),
    "external-supplied": (risks, external(**RISK, calibrators="platt", report={"primary_measure": "net_benefit"})),
    "centres-unlike": (lambda: centres([-1.5, -0.5, 0, 0.5, 1.5]), by_centre(**RISK, calibrators="intercept")),
    "centre-without-events": (with_empty_centre, by_centre(**RISK, calibrators=[])),
    "two-centres": (lambda: centres([-1, 1]), by_centre(**RISK, calibrators="temperature")),
    "small-subgroups": (
        lambda: cycle(risks(700), site=[*"ABCDEF", None], smoker=["yes", "no", "no"]),
        RISK | {"calibrators": "temperature", "subgroups": ["site", "smoker"]},
    ),
    "rare": (rare, RISK | {"calibrators": "platt", "threshold": 0.02}),
    "reversed": (lambda: risks(slope=-1), RISK | {"calibrators": ["platt", "temperature"]}),
    "separated": (
        lambda: risks(80).assign(y=lambda rows: (rows.risk > 0.5).astype(int), again=lambda rows: rows.risk),
        {"predictions": ["risk", "again"], "calibrators": ["temperature", "platt", "beta"]},
    ),
    "clipped": (lambda: risks(300, slope=2).round(1), RISK | {"calibrators": ["temperature", "isotonic"]}),
    "constant": (lambda: risks(60).assign(risk=0.3), RISK | {"calibrators": ["platt", "histogram"]}),
    "classes": (lambda: cycle(logits(), site=["a", "b"]), NET | {"subgroups": "site", "unit": "image"}),
    "classes-every-calibrator": (
        logits,
        NET | {"calibrators": ["vector", "dirichlet", "isotonic", "temperature"], "design": "holdout"},
    ),
    "classes-validation": (probabilities, {"predictions": [{"columns": "z*"}], "calibrators": []}),
    "classes-many": (lambda: logits(400, 24), NET | {"calibrators": ["temperature", "vector"]}),
    "classes-fitted": (
        three_classes,
        {
            "models": [{"kind": "svm_linear", "tune": {}}, BAYES],
            "outcome": {"column": "y", "label": "severity"},
            "design": {"kind": "nested_cv", "folds": 3, "repeats": 2},
        },
    ),
    "classes-centres": (
        lambda: cycle(three_classes(240), centre=["A", "B", "C"]),
        by_centre(models=[LOGISTIC], calibrators="vector"),
    ),
    "classes-balanced": (
        lambda: cycle(logits(600, 5), y=range(5)),
        NET | {"calibrators": [{"kind": "temperature", "objective": "ece"}], "bins": {"kind": "width"}},
    ),
    "many-centres": (
        lambda: centres(np.linspace(-1, 1, 11), 40),
        by_centre(**RISK, calibrators=["isotonic", "histogram"]),
    ),
    "optimism-memorising": (
        lambda: features(120, signal=0).assign(ward=np.arange(120) // 2),
        optimism(models=_UNUSUAL, cluster="ward", calibrators="temperature"),
    ),
    "external-complete": (
        features,
        external(models=[LOGISTIC, BAYES], predictors=["a", "b"], calibrators=[]),
    ),
    "column-two-parts": (
        lambda: cycle(features(60), part=["train", "train", "test"], sex=["f", "m", None]),
        {
            "models": [LOGISTIC, BAYES],
            "predictors": ["a", "group", "sex"],
            "design": _COLUMN,
            "calibrators": "platt",
            "bootstrap": {"replicates": 24, "refit": "calibrator"},
        },
    ),
    "marker": (
        lambda: features(400),
        {
            "models": [
                LOGISTIC | {"name": "Clinical", "predictors": ["a", "c"]},
                LOGISTIC | {"name": "With b", "predictors": ["a", "b", "c"]},
            ],
            "report": {"aim": "comparison"},
            "calibrators": "temperature",
            "thresholds": [0.2, 0.5],
            "subgroups": [{"column": "a", "cuts": [0]}],
            **FEW_FITS,
        },
    ),
    "against-points": (
        lambda: features(400),
        {
            "models": [_POINTS, LOGISTIC],
            "report": {"aim": "comparison"},
            "design": "holdout",
            "include": [{"where": "a > -2", "otherwise": "too low"}, "c < 2"],
        },
    ),
    "score-alone": (features, {"models": [_POINTS], "calibrators": [], "subgroups": "group", "threshold": "youden"}),
    "score-scaled": (features, {"predictions": [{"column": "a", "scale": "score"}], "subgroups": "group"}),
    "equation-refitted": (
        features,
        {
            "models": [_EQUATION | {"refit": True}],
            "missing": "complete_case",
            "threshold": {"sensitivity": 0.8},
            "calibrators": "intercept",
        },
    ),
    "score-second": (features, {"models": [LOGISTIC, _POINTS, _EQUATION], "missing": "median", "calibrators": "platt"}),
    "weighted": (
        lambda: cycle(features(), w=[1, 2, 5]),
        {"models": [LOGISTIC, BAYES], "weights": "w", "thresholds": 0.3, **FEW_FITS},
    ),
    "case-control": (
        features,
        {"models": [LOGISTIC], "prevalence": 0.1, "threshold": 0.1, "calibrators": "platt", "design": "holdout"},
    ),
    "sets": (
        features,
        sets(
            models=[LOGISTIC, BAYES, _POINTS | {"risks": {0: 0.2, 2: 0.5, 3: 0.8}}],
            report={"aim": "comparison"},
            calibrators="platt",
        ),
    ),
    "sets-updated": (features, sets(True, models=[LOGISTIC], calibrators="intercept", thresholds=[0.3])),
    "runs": (
        several_scores,
        {"predictions": [{"name": "Net", "runs": ["risk", "steep", "high"]}], "calibrators": "temperature"},
    ),
    "five-compared": (
        several_scores,
        {"predictions": _SCORES, "calibrators": [], "report": {"reference": "high", "model": "risk"}},
    ),
    "classes-compared": (
        three_classes,
        {"models": [LOGISTIC, BAYES], "report": {"aim": "comparison", "calibrator": "temperature"}},
    ),
    "developed": (
        lambda: features(400),
        {
            "models": [{"kind": "regression", "splines": {"a": 3}, "select": "backward"}, BAYES],
            "missing": {"method": "multiple", "imputations": 2},
            "explain": ["permutation", "dependence"],
            "design": {"kind": "nested_cv", "folds": 5},
            "calibrators": "platt",
            "report": {"aim": "development", "displays": 6},
        },
    ),
    "timed": (times, {**TIMED, **AT, "threshold": 0.3, "thresholds": 0.5, "calibrators": ["platt", "isotonic"]}),
    "timed-cox": (
        lambda: times(500, competing=True),
        {
            **TIMED,
            "models": [{"kind": "cox", "splines": {"a": 3}}, LOGISTIC],
            "predictors": ["a", "b", "c", "group"],
            "calibrators": "platt",
            "threshold": 0.3,
            "report": {"aim": "development", "primary_horizon": 2},
            **FEW_FITS,
        },
    ),
    "classes-optimism": (three_classes, optimism(models=[LOGISTIC], subgroups="group")),
}
"""Each has a function that makes its data, and its keys."""


def write_files(name, folder):
    """Write the study's data into `folder`, and return its keys."""
    table, keys = STUDIES[name]
    table().to_csv(folder / "data.csv", index=False)
    keys = {"data": str(folder / "data.csv"), "outcome": "y", "bootstrap": {"replicates": 96}, **keys}
    if keys.get("design") == external()["design"]:
        other = risks(200, seed=1, shift=1) if "predictions" in keys else features(150, seed=1).replace("east", "west")
        other.to_csv(folder / "external.csv", index=False)
        keys["design"] = keys["design"] | {"data": str(folder / "external.csv")}
    if seeds := isinstance(keys.get("design"), dict) and keys["design"].get("sets"):
        for place, seed in seeds.items():
            features(220, seed=seed, signal=1 / seed).to_csv(folder / f"{place}.csv", index=False)
        keys["design"] = keys["design"] | {"sets": {place: str(folder / f"{place}.csv") for place in seeds}}
    return keys
