"""The model itself: no leak into it, and every way of getting a risk out of it."""

import importlib.util
import io
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import calibreport
from calibreport import StudyError
from calibreport.fitting.store import FitRunner
from calibreport.report.figures.nomogram import nomogram
from calibreport.report.view import View
from helpers import features, fitted, invoke, pick, prose, readable, said, write_study, written
from recorded_studies import LOGISTIC, three_classes

CURVED = {"kind": "regression", "splines": {"a": 4}, "interactions": [["b", "group"]]}
IMPUTED = {"method": "multiple", "imputations": 2}


def test_selection_finds_the_signal_and_is_counted():
    results = fitted(features(600), models=[{"kind": "naive_bayes", "tune": {}, "select": {"forward": 2}}])
    assert results.selection.set_index("predictor").selected.to_dict() == {"a": 5, "b": 5, "c": 0, "group": 0}
    assert said(results, "model")["model.kept"][0]["kept"] == ["a", "b"]


def test_aliased_columns_and_tied_knots_are_noted():
    table = features(400).assign(twin=lambda rows: 2 * rows.b + 1, flag=np.resize([0] * 9 + [1], 400) * 1.0)
    results = fitted(table, models=[{"kind": "regression", "splines": {"flag": 3}}])
    notes = results.coefficients.set_index("term").note
    assert ("twin" in notes, "fewer than three" in notes.flag) == (False, True)
    text = prose(results)
    assert "fewer than three knots were distinct" in text["supplement"]
    assert "We left out twin (determined by other predictors)" in text["predictors"]
    assert "twin, because it was determined by b" in text["supplement"]


@pytest.mark.parametrize(
    "model", [CURVED, LOGISTIC, {"kind": "svm_linear", "tune": {}}], ids=lambda model: model["kind"]
)
def test_the_printed_equation_gives_the_risk(model):
    table = features(500).assign(a=lambda rows: 2000 + 40 * rows.a, b=lambda rows: rows.b / 500).dropna()
    results = fitted(table, models=[model], calibrators=[], design="holdout")
    report = written(results)
    printed = report.tables["supplement-equation-1"].frame()
    numbers = re.search(r"knots for a are (.*?)\.\s", readable(report.parts["supplement"]) + "knots for a are 0. ")[1]
    t = [float(knot.replace(",", "")) for knot in re.split(", | and ", numbers)]

    def column(name):
        name, _, level = name.lower().partition(": ")
        if not (j := name.count("′")):
            return 1 if name == "intercept" else table[name] == level if level else table[name]
        c = [np.maximum(table.a - knot, 0) ** 3 for knot in t]
        last, before = t[-1] - t[j - 1], t[-2] - t[j - 1]
        return (c[j - 1] - (c[-2] * last - c[-1] * before) / (t[-1] - t[-2])) / (t[-1] - t[0]) ** 2

    z = 0
    for term, coefficient in printed.iloc[:, :2].itertuples(index=False):
        first, *second = map(column, term.split(" × "))
        z = z + float(coefficient.replace("−", "-").replace(",", "")) * first * (second[0] if second else 1)
    np.testing.assert_allclose(expit(z), results.final(calibrator="none").predict_proba(table)[:, 1], atol=0.001)


def test_the_nomogram_gives_the_risk():
    table = features(800).dropna()
    results = fitted(table, models=[{"kind": "regression", "splines": {"a": 4}}], calibrators=[], design="holdout")
    axes = nomogram(View(results._results), "regression").axes[0]
    names, heights = [label.get_text() for label in axes.get_yticklabels()], axes.get_yticks()
    scales = {name: {} for name in names}
    for text in axes.texts:
        x, y = text.get_position()
        scales[names[np.searchsorted(heights - 0.3, y) - 1]][text.get_text().split(" (")[0].replace("−", "-")] = x

    def marks(name):
        return np.array(sorted((float(label.removesuffix("%")), x) for label, x in scales[name].items())).T

    def read(name, value):
        return np.interp(value, *marks(name))

    rows = table[(table[["a", "b", "c"]].abs() < 1.4).all(axis=1)]
    total = sum(read(name.upper(), rows[name]) for name in "abc") + rows.group.map(scales["Group"])
    marked, places = marks("Predicted risk")  # The scale is even in the log odds.
    risks = expit(np.interp(read("Total points", total), places, logit(marked / 100)))
    np.testing.assert_allclose(risks, results.final().predict_proba(rows)[:, 1], atol=0.02)


@pytest.mark.parametrize(("middle", "half"), [(2017.5, 2.4), (7.4, 0.17), (0.1, 0.75), (0, 3e-3), (250_000, 90_000)])
def test_each_number_of_a_nomogram_stands_once_and_at_its_value(middle, half):
    table = features(400).dropna()[["a", "y"]]
    table["a"] = middle + half * np.tanh(table.a)
    results = fitted(table, models=["regression"], calibrators=[], design="holdout")
    axes = nomogram(View(results._results), "regression").axes[0]
    marks = [(text.get_text(), text.get_position()[0]) for text in axes.texts if 0.5 < text.get_position()[1] < 1.5]
    values = np.array([float(label.replace("−", "-").replace(",", "")) for label, _ in marks])
    assert len(set(values)) == len(values) >= 5
    (equation,) = results._results.equations
    spread = equation.inputs[0].spread
    expected = np.interp(values, [spread.first_centile, spread.last_centile], [0, 100])
    np.testing.assert_allclose([x for _, x in marks], expected, atol=1e-6)


@pytest.mark.parametrize(
    "keys",
    [
        {"models": [CURVED], "missing": IMPUTED},
        {"models": [{"kind": "svm_linear", "tune": {}, "probability": "platt"}], "calibrators": "isotonic"},
        {"models": [LOGISTIC], "missing": IMPUTED, "prevalence": 0.1},
        {"models": [{"kind": "naive_bayes", "select": {"forward": 3}}]},
    ],
    ids=str,
)
def test_apply_scores_new_rows_as_the_final_model_does(keys, tmp_path):
    study = write_study(tmp_path, features(300), predictions=None, design="holdout", **{"calibrators": "platt"} | keys)
    results, new = calibreport.compute(study, jobs=1), features(30, seed=5).drop(columns="y")
    results.save(tmp_path / "out")
    new.to_csv(tmp_path / "new.csv", index=False)
    line = ["apply", tmp_path / "out", tmp_path / "new.csv", "--out", tmp_path / "risks.csv"]
    linear = len(results.coefficients)
    assert linear or "Add --study" in invoke(*line)[1]
    assert invoke(*line, *["--study", study] * (not linear))[0] == 0
    # A median is stored with the equation. The imputation models are not.
    found, scored = pd.read_csv(tmp_path / "risks.csv").calibrated_risk, new.c.notna() | ("missing" not in keys)
    assert found.notna().tolist() == scored.tolist()
    np.testing.assert_allclose(found[scored], results.final().predict_proba(new[scored])[:, 1], atol=1e-9)
    new.replace("east", "west").to_csv(tmp_path / "new.csv", index=False)
    assert not linear or "never saw 'west'" in invoke(*line[:3])[1]


def test_apply_scores_a_published_equation_and_its_refit(tmp_path):
    model = {"kind": "equation", "intercept": -0.5, "terms": {"a": 1, "group == 'east'": 0.9}, "refit": True}
    results = calibreport.compute(
        write_study(tmp_path, features(), predictions=None, models=[model], calibrators=[]), jobs=1
    )
    results.save(tmp_path / "out")
    (new := pd.DataFrame({"a": [0.5, 1], "group": ["north", "south"]})).to_csv(tmp_path / "new.csv", index=False)
    for name, expected in (
        ("equation", expit(new.a - 0.5)),
        ("equation_refit", results.final("equation_refit").predict_proba(new)[:, 1]),
    ):
        printed = invoke("apply", tmp_path / "out", tmp_path / "new.csv", "--model", name)[1]
        np.testing.assert_allclose(pd.read_csv(io.StringIO(printed), nrows=2).uncalibrated_risk, expected)


def test_a_study_that_asks_for_none_of_this_gets_only_its_equation():
    text = prose(results := fitted(features()))
    assert (text["model"], text["explanations"], "Riley’s" in text["sample-size"]) == ("", "", False)
    assert "Equation of the" in text["supplement"]
    assert pick(results.estimates).estimate.auc > 0.7


def test_too_few_rows_warn_in_check_on_the_terminal_and_in_the_report(tmp_path):
    study = write_study(tmp_path, features(), predictions=None, models=[CURVED], report={"aim": "development"})
    assert all("Riley's criteria ask for" in invoke(command, study)[1] for command in ("check", "compute"))
    sizes = pd.read_csv(tmp_path / "output" / "sample_size.csv").query("purpose == 'development'")
    text = prose(results := calibreport.compute(study, cache=tmp_path / ".calibreport"))
    assert f"Riley’s criteria require {sizes.required.max()} participants" in text["sample-size"]
    assert "with nine candidate parameters" in text["sample-size"]
    assert "only 240 were available" in text["sample-size"]
    assert "limitations.underpowered" in said(results, "limitations")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"models": [{"kind": "regression", "splines": {"group": 3}}]}, "holds categories"),
        ({"models": [{"kind": "regression", "splines": {"a": [2, 1, 0]}}]}, "do not ascend"),
        ({"models": [{"kind": "regression", "reference": {"group": "west"}}]}, "'west' does not occur"),
        ({"models": [{"kind": "regression", "predictors": "a", "interactions": [["a", "b"]]}]}, "not a predictor"),
        ({"models": [{"kind": "knn", "select": "backward"}]}, "is for `kind: regression`"),
        ({"models": [{"kind": "logistic", "splines": {"a": 3}}]}, "has no key `splines`"),
        ({"explain": "permutation", "design": "optimism"}, "needs test rows"),
        ({"explain": "shap"}, "Install it: pip install shap"),
        ({"sample_size": {"r2": 0.9}}, "cannot exceed"),
        (
            {"models": [], "predictions": [{"column": "a", "scale": "logit"}], "report": {"aim": "development"}},
            "does not fit",
        ),
        ({"models": ["regression"], "classes": 3}, "needs two classes"),
    ],
    ids=str,
)
def test_what_cannot_be_done_is_refused_before_any_fit(keys, message, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    monkeypatch.setattr(FitRunner, "__call__", None)
    with pytest.raises(StudyError, match=message):
        fitted(
            three_classes() if "classes" in keys else features(),
            **{key: keys[key] for key in keys.keys() - {"classes"}},
        )
