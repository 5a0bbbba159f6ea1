"""The factors of the sweep, and the study keys that each of their levels adds.

A new key is one more line of `FACTORS`. A level is a dict of keys, or a function that makes one from the choice of
all levels. Dicts are merged and lists are joined. A factor's first level is its plainest, and goes with any study.
"""

from sweep.cohorts import CLASSES, HORIZONS

TIMED = {"column": "y", "time": "time", "time_unit": "years"}
PREDICTORS = ["a", "b", "c", "group"]
CURVED = {"splines": {"a": 3}, "interactions": [["b", "group"]]}
TERMS = {"a": 0.9, "b": -0.5, "c > 0": 0.2, "group == 'east'": 0.6}
POINTS = {"a > 0": 2, "a > 1": 1, "b < 0": 1, "c > 0": 1, "group == 'east'": 1}
SETS = {"Boston": "boston.csv", "Lyon": "lyon.csv"}
MAIN, RIVAL = "Main", "Rival"
WAITED = {
    "derive": {"waited": "days_between(referred, seen)"},
    "include": [{"where": "waited < 14"}],
    "characteristics": ["waited"],
}
CAPTIONED = ["tbl-performance", "tbl-characteristics", "fig-flow", "stbl-provenance"]


def is_exported(choice):
    """Whether the study reads exports. Beside each lies the same file with a row for each person, and ISO dates."""
    return (choice["rows"], choice["dates"]) != ("one", "none")


def export_of(file):
    return file.replace(".csv", "-export.csv")


def source(file, choice):
    """The keys that read one file, which are the same for the study's own and for an external one."""
    keys = {"path": export_of(file) if is_exported(choice) else file}
    if choice["rows"] != "one":
        keys["combine_by"] = "record"
    if choice["rows"] == "updated":
        keys["take"] = {"y": "last", "time": "highest"} if choice["outcome"] in HORIZONS else {"y": "last"}
    if choice["dates"] != "none":
        keys["date_order"] = choice["dates"]
    return keys


def model(kind, name=MAIN, **keys):
    return {"models": [{"name": name, "kind": kind, **keys}]}


def columns_of(stem, outcome):
    """The keys that name a supplied model's columns, for a kind of outcome."""
    if outcome == "classes":
        return {"columns": [f"{stem}_{name}" for name in CLASSES]}
    if outcome in HORIZONS:
        return {"at": {horizon: f"{stem}_{horizon}" for horizon in HORIZONS[outcome]}}
    return {"column": stem}


def supplied(scale, name=MAIN, stem=None, **more):
    def keys(choice):
        columns = columns_of(stem or scale, choice["outcome"])
        return {"predictions": [{"name": name, "scale": scale, **columns, **more}]}

    return keys


def runs(choice):
    stems = ("probability", "other")
    each = [[f"{stem}_{name}" for name in CLASSES] for stem in stems] if choice["outcome"] == "classes" else stems
    return {"predictions": [{"name": MAIN, "runs": list(each)}]}


def published_cox(choice):
    by_horizon = {horizon: 0.88**horizon for horizon in HORIZONS.get(choice["outcome"], [])}
    return model("equation", baseline_survival=by_horizon or 0.7, terms=TERMS)


def external(choice):
    own_file = {"data": source("boston.csv", choice)} if choice["sets"] == "none" else {}
    return {"design": {"kind": "external", **own_file}}


def sets(lyon=None, **design):
    def keys(choice):
        files = {name: source(file, choice) for name, file in SETS.items()}
        files["Lyon"] |= lyon or {}
        return {"design": {"sets": files, **design}}

    return keys


def measures(of_classes, of_one_event):
    """The AUC comes first, so that it stands in the first table if they take several."""
    return lambda choice: {
        "report": {"measures": ["auc", *(of_classes if choice["outcome"] == "classes" else of_one_event)]}
    }


def captions(choice):
    curves = [] if choice["outcome"] == "classes" else ["fig-roc"]
    return {"report": {"captions": {label: f"Our own words for {label}" for label in CAPTIONED + curves}}}


FACTORS = {
    "outcome": {
        "binary": {"outcome": {"column": "y"}},
        "classes": {"outcome": {"column": "y"}},
        "horizon": {"outcome": TIMED, "horizons": HORIZONS["horizon"]},
        "horizons": {"outcome": TIMED, "horizons": HORIZONS["horizons"]},
        "competing": {
            "outcome": TIMED | {"event": [1], "competing": 2, "censoring_by": "none"},
            "horizons": HORIZONS["competing"],
        },
    },
    "model": {
        "ridge": model("logistic", tune={"C": [0.1, 1]}),
        "splines": model("regression", **CURVED),
        "selection": model("regression", select="backward"),
        "cox": model("cox", splines={"a": 3}),
        "margin": model("svm_linear", tune={}, probability="margin"),
        "svm": model("svm_linear", tune={}),
        "forest": model("random_forest", params={"n_estimators": 8, "min_samples_leaf": 10}),
        "equation": model("equation", intercept=-0.8, terms=TERMS),
        "published_cox": published_cox,
        "points": model("points", terms=POINTS, risks={0: 0.15, 2: 0.35, 4: 0.65}),
        "probability": supplied("probability"),
        "percent": supplied("percent"),
        "logit": supplied("logit"),
        "score": supplied("score"),
        "runs": runs,
        "human": supplied("percent", human=True),
    },
    "rival": {
        "none": {},
        "fitted": model("logistic", RIVAL, tune={}, predictors=["a", "c"]),
        "supplied": supplied("probability", RIVAL, "other"),
        "tally": model("points", RIVAL, terms=POINTS),
        "two": lambda choice: supplied("probability", RIVAL, "other")(choice) | model("naive_bayes", "Third", tune={}),
        "human": supplied("probability", RIVAL, "other", human=True),
    },
    "design": {
        "holdout": {"design": {"kind": "holdout", "test": 0.4}},
        "nested_cv": {"design": {"kind": "nested_cv", "folds": 3}},
        "calibration_fold": {"design": {"kind": "nested_cv", "folds": 3, "calibration": "fold"}},
        "repeated_cv": {"design": {"kind": "nested_cv", "folds": 2, "repeats": 2, "calibration": "cv"}},
        "cross_fit": {"design": {"kind": "cross_fit", "folds": 3}},
        "column": {"design": {"kind": "column", "column": "part"}},
        "external": external,
        "divided": {"design": {"kind": "external", "column": "centre", "test": ["Cedar"]}},
        "divided_sets": {"design": {"kind": "external", "column": "centre", "test": ["Birch", "Cedar"]}},
        "by_group": {"design": {"kind": "by_group", "column": "centre"}},
        "optimism": {"design": {"kind": "optimism", "replicates": 3}},
    },
    "sets": {
        "none": {},
        "named": sets(),
        "case_control": sets(lyon={"prevalence": 0.2}),
        "updated": sets(update=True, folds=2),
    },
    "calibrators": {
        "usual": {},
        "none": {"calibrators": []},
        "isotonic": {"calibrators": ["isotonic"]},
        "spline": {"calibrators": ["spline"]},
        "histogram": {"calibrators": [{"kind": "histogram", "bins": 5}]},
        "venn_abers": {"calibrators": ["venn_abers"]},
        "beta": {"calibrators": ["beta", "intercept"]},
        "dirichlet": {"calibrators": ["dirichlet", "vector"]},
    },
    "aim": {
        "validation": {"report": {"aim": "validation"}},
        "recalibration": {"report": {"aim": "recalibration"}},
        "comparison": {"report": {"aim": "comparison", "reference": RIVAL}},
        "development": {"report": {"aim": "development"}},
    },
    "weights": {"none": {}, "sampling": {"weights": "weight"}, "prevalence": {"prevalence": 0.15}},
    "cluster": {"none": {}, "household": {"cluster": "household"}},
    "duplicates": {"together": {}, "independent": {"duplicates": "independent"}},
    "missing": {
        "none": {},
        "default": {},
        "median": {"missing": "median"},
        "complete_case": {"missing": "complete_case"},
        "multiple": {"missing": {"method": "multiple", "imputations": 2}},
    },
    "thresholds": {
        "usual": {},
        "several": {"threshold": 0.3, "thresholds": [0.2, 0.4, 0.85]},
        "youden": {"threshold": "youden"},
        "sensitivity": {"threshold": {"sensitivity": 0.8}},
    },
    "subgroups": {
        "none": {},
        "two": {"subgroups": ["sex", {"column": "b", "cuts": [0]}]},
        "tiny": {"subgroups": ["ward"]},
    },
    "include": {"all": {}, "rule": {"include": [{"where": "b < 2", "otherwise": "too high"}]}},
    "prepared": {
        "as_saved": {},
        "derived": {
            "valid": {"a": [-6, 6]},
            "derive": {"square": "a^2", "eastern": "group == 'east' and b > 0"},
            "include": [{"where": "square < 7 and present(b)"}],
            "levels": {"eastern": {0: "no", 1: "yes"}},
            "characteristics": ["eastern"],
        },
    },
    "bounds": {"usual": {}, "stated": {"clip": 0.02, "report": {"margin": {"auc": 0.05, "log_loss": 0.03}}}},
    "small_cells": {"shown": {}, "masked": {"report": {"small_cells": 11}}},
    "explain": {"none": {}, "both": {"explain": ["permutation", "dependence"]}},
    # `source` gives the keys of these two to every file.
    "rows": {"one": {}, "visits": {}, "updated": {}},
    "dates": {"none": {}, "day_first": WAITED, "month_first": WAITED},
    "verb": {"usual": {}, "own": {"outcome": {"label": "relapse", "verb": "fell ill again"}}},
    "measures": {
        "usual": {},
        "without_primary": measures(["brier"], ["brier"]),
        "classifying": measures(["accuracy", "log_loss"], ["sensitivity", "ppv", "net_benefit", "log_loss", "brier"]),
        "errors": measures(["top_label_ece", "classwise_ece"], ["ece", "ici"]),
    },
    "per": {"usual": {}, "own": {"report": {"per": {"b": 3}}}},
    "captions": {"usual": {}, "own": captions},
}

COMMON = {
    "bootstrap": {"replicates": 40},
    "tuning": {"folds": 2},
    "characteristics": PREDICTORS,
    "report": {"model": MAIN},
}
"""The keys of every study."""

SETTINGS = {
    "outcome": ["binary", "horizon", "classes"],
    "model": ["ridge", "probability"],
    "rival": ["none", "fitted"],
    "design": ["holdout", "external"],
}
"""Levels that others depend on, as Cox does on a time. A pair counts as refused only if it is with all their blends."""
