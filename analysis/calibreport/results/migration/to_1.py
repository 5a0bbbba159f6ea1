"""From format 0 to 1: adds the facts that release 0.1.0 had in its code, and not in its results.

Everything here is as that release had it, and must not follow later changes to the code.
"""

import re
from typing import Any

_TOPICS = {
    "overall": "log_loss brier scaled_brier miscalibration discrimination uncertainty",
    "discrimination": "auc average_precision",
    "calibration": "oe_ratio calibration_intercept calibration_slope ece top_label_ece classwise_ece "
    "mce ici e50 e90 emax",
}
_FOLLOWS = {"ece": "mce", "ici": "e50 e90 emax", "brier": "miscalibration discrimination uncertainty"}
_MODELS = {
    "svm_rbf": ("RBF SVM", "RBF SVM"),
    "svm_linear": ("Linear SVM", "linear SVM"),
    "logistic": ("Logistic regression", "logistic regression model"),
    "random_forest": ("Random forest", "random forest"),
    "gradient_boosting": ("Gradient boosting", "gradient boosting model"),
    "naive_bayes": ("Naive Bayes", "naive Bayes model"),
    "knn": ("Nearest neighbours", "nearest-neighbour model"),
    "mlp": ("Neural network", "neural network"),
    "own": ("", ""),
}
_CALIBRATORS: dict[str, tuple[str, dict[str, float]]] = {
    "temperature": ("temperature scaling", {"coldest": 0.001, "hottest": 1000}),
    "platt": ("Platt scaling", {}),
    "intercept": ("intercept adjustment", {}),
    "isotonic": ("isotonic regression", {}),
    "beta": ("beta calibration", {}),
    "spline": ("spline calibration", {}),
    "histogram": ("histogram binning", {}),
    "venn_abers": ("Venn–Abers prediction", {}),
    "vector": ("vector scaling", {"weak_penalty": 0.005}),
    "dirichlet": ("Dirichlet calibration", {"weak_penalty": 0.005}),
}
_COUNTS = r"(?P<count>[\d,]+) of (?P<total>[\d,]+)"
_NOTES = {
    "not_estimable": r"Not estimable: (?P<reason>.*)\.",
    "missing_replicates": rf"Did not exist in {_COUNTS} bootstrap",
    "missing_folds": rf"Did not exist in {_COUNTS} folds",
    "too_few_replicates": "No interval: the value",
    "degenerate": "No interval: every",
    "inflated": "No interval: noise",
    "many_classes": "No interval: with this many",
    "same": "The same in both arms",
    "corrected": "No interval: the bootstrap",
    "not_corrected": "Not corrected",
    "some_centres": f"From the {_COUNTS} centres",
    "separation": "Not estimable because",
    "reversed": "No finite positive",
    "bound": "The optimum lies",
    "constant": "The scores did not vary",
    "unconverged": "The search stopped",
}


def _note(sentence: str) -> dict[str, Any]:
    for code, pattern in _NOTES.items():
        if match := re.match(pattern, sentence):
            facts = match.groupdict().items()
            return {"code": code} | {k: text if k == "reason" else int(text.replace(",", "")) for k, text in facts}
    raise ValueError(f"Unknown note: {sentence}")


def _measure(name: str) -> dict[str, Any]:
    return {
        "topic": next((topic for topic, names in _TOPICS.items() if name in names.split()), "classification"),
        "follows": next((leader for leader, names in _FOLLOWS.items() if name in names.split()), ""),
        "proper": name in ("log_loss", "brier", "scaled_brier"),
    }


def _facts(kind: str, method: str) -> dict[str, Any]:
    if kind == "model":
        title, phrase = _MODELS[method]
        traits = {"linear": method in ("svm_linear", "logistic"), "svm": method.startswith("svm")}
        return {"title": title, "phrase": phrase, **traits, "platt_folds": 5}
    if kind == "calibrator":
        phrase, constants = _CALIBRATORS[method]
        return {
            "phrase": phrase,
            "constants": constants,
            "fits_spread": method != "intercept",
            "stepwise": method in ("isotonic", "histogram", "venn_abers"),
            "one_step_refit": method in ("vector", "dirichlet"),
        }
    return {"confidence_bins": 15, "span": 2 / 3, "simulations": 400} if kind == "measures" else {}


def migrate(saved: dict[str, Any]) -> dict[str, Any]:
    saved["task"] = "binary" if len(saved["classes"]) == 2 else "multiclass"
    for measure in [*saved["measures"], *saved.get("class_measures", [])]:
        measure |= _measure(measure["name"])
    for step in saved["steps"]:
        step["facts"] |= _facts(step["kind"], step["facts"].get("method", ""))
    for record in [*saved["estimates"], *saved["differences"], *saved["parameters"]]:
        record["notes"] = [_note(sentence) for sentence in re.split(r"(?<=\.) ", record["note"]) if sentence]
    return saved
