"""The main Methods say what was done within their budget, and the Supplementary Methods say how."""

import re

import numpy as np
import pandas as pd
import pytest

import calibreport
import snapshots
from calibreport.report.prose import Prose
from calibreport.report.view import View
from calibreport.statements import methods
from calibreport.statements.base import Say
from calibreport.statements.paper import Paper
from helpers import BUNDLE, QUICK, features, fitted, readable, risks, supplied, timed, times

MAIN = ("data", "predictors", "sample_size", "models", "recalibration", "design", "measures", "statistics", "software")
BUDGET = 650


def worded(results, *parts):
    view = View(getattr(results, "_results", results))
    prose = Prose(view, [BUNDLE / "templates"], "figures", known={"sec-supplementary-methods", "fig-design"})
    return readable("\n\n".join(prose.worded(getattr(methods, part)(view)) for part in parts))


def main(results):
    return worded(results, *MAIN)


def in_full(results):
    return worded(results, "in_full")


def length(text):
    return len(re.sub(r" ?\[@.*?\]|\{#.*?\}|##|\x02.*?\x02", "", text).split())


def said(results, part):
    items = getattr(methods, part)(Paper(getattr(results, "_results", results)))
    return [item.name.rpartition(".")[2] for item in items if isinstance(item, Say)]


def untidy_trials():
    """A table that needs every kind of preparation."""
    n = 700
    generator = np.random.default_rng(3)
    table = features(n).assign(
        record=np.arange(n),
        trial=np.resize(["International", "International", "Europe", "America"], n),
        ward=np.arange(n) % 80,
        w=np.resize([1, 2, 3], n),
        age=generator.integers(12, 90, n),
        crp=generator.lognormal(1, 1, n).round(2).astype(object),
        same=1,
        total=lambda rows: rows.a + rows.b,
    )
    table["y"] = np.where(table.y, generator.choice(["dead", "vegetative"], n), generator.choice(["good", "fair"], n))
    table.loc[::23, "crp"], table.loc[5::41, "crp"] = "<0.1", ">200"
    table.loc[3::29, "age"], table.loc[7::31, "y"] = 999, None
    return pd.concat([table, table[:40].assign(b=0.0)], ignore_index=True)


def with_everything(folder, **report):
    untidy_trials().to_csv(folder / "data.csv", index=False)
    study = {
        "data": {"path": str(folder / "data.csv"), "combine_by": "record", "detection_limit": "half"},
        "outcome": {"column": "y", "event": ["dead", "vegetative"], "label": "death or vegetative state"},
        "valid": {"age": [0, 110]},
        "derive": {"log_crp": "log(crp)"},
        "include": [{"where": "age >= 18", "otherwise": "younger than 18"}, "age < 85", "a > -2"],
        "labels": {"age": "age (years)", "a": "systolic blood pressure", "crp": "C-reactive protein"},
        "weights": "w",
        "cluster": "ward",
        "subgroups": "group",
        "design": {"kind": "external", "column": "trial", "test": ["Europe", "America"]},
        "models": [
            {"kind": "regression", "splines": {"age": 3}, "interactions": [["a", "b"]], "select": "backward"},
            {"kind": "logistic", "params": {"class_weight": "balanced"}, "tune": {"C": [0.1, 1]}},
            {"kind": "points", "name": "Bedside", "terms": {"age >= 65": 2, "a > 0": 1}},
        ],
        "missing": {"imputations": 2},
        "explain": ["permutation", "dependence"],
        "sample_size": {"auc": 0.8},
        "calibrators": ["platt", "isotonic", "spline"],
        "report": {"aim": "comparison", "model": "regression", "reference": "logistic", **report},
        **QUICK,
    }
    return calibreport.compute(study, jobs=1)


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    return with_everything(tmp_path_factory.mktemp("everything"), small_cells=11)


@pytest.mark.parametrize("name", snapshots.NAMES)
def test_a_recorded_study_keeps_the_budget_and_has_both_texts(name):
    results = snapshots.stored(name)
    assert length(main(results)) <= BUDGET
    assert in_full(results).startswith("## Supplementary Methods {#sec-supplementary-methods .unnumbered}")


def test_a_study_that_uses_everything_keeps_the_budget(everything):
    assert length(main(everything)) <= BUDGET - 40, "duplicates and longer names must fit too"


def test_the_main_methods_say_all_that_was_done_to_the_table(everything):
    text = main(everything)
    for words in (
        "combined",
        "the Europe and America data for external validation and the International data for development",
        "younger than 18",
        "“age < 85 years”",
        "“dead” and “vegetative”",
        "implausible",
        "detection limit",
        "derived",
        "sampling weights",
        "from 80 ",
        "determined",
        "“<11”",
    ):
        assert words in text


def test_an_abbreviation_is_defined_once_and_at_its_first_use(everything):
    text = main(everything)
    for short in ("AUC", "O:E", "CIs", "ICI", "ECE"):
        assert text.count(f"({short})") == 1
        assert text.index(short) == text.index(f"({short})") + 1


def test_the_supplement_has_the_formulas_and_ranges(everything):
    text = in_full(everything)
    assert "log crp as ln(C-reactive protein)" in text
    assert "age outside 0 to 110 years" in text
    assert "2 points if age ≥ 65 years; 1 point if systolic blood pressure > 0" in text


def test_a_derived_predictor_is_a_transformation():
    assert "no further transformations" in in_full(fitted(features()))
    assert "no further transformations" not in in_full(fitted(features(), derive={"square": "a^2"}))


def test_duplicates_are_counted():
    table = features()
    assert "30 records that were identical to others" in main(fitted(pd.concat([table, table[:30]], ignore_index=True)))


def test_a_temporal_validation_names_its_periods():
    table = features(400).assign(year=np.resize([2010, 2012, 2015, 2018], 400))
    text = main(fitted(table, design={"kind": "external", "test": "year >= 2015"}))
    assert "the 2010–2012 data for development and the 2015–2018 data for temporal" in text


def test_people_are_no_model():
    table = risks().assign(doctor=lambda rows: rows.risk.round(1).clip(0.05, 0.95))
    predictions = [{"name": "Score", "column": "risk"}, {"name": "physicians", "column": "doctor", "human": True}]
    text = worded(supplied(table, predictions=predictions, calibrators=[]), "models")
    assert "the physicians’ estimates" in text


def test_a_model_is_called_what_its_settings_made_it():
    unpenalised = {"kind": "logistic", "params": {"C": float("inf")}}
    assert worded(fitted(features(), models=[unpenalised]), "models") == "We fitted a logistic regression model."


def test_more_models_and_calibrators_add_no_sentences():
    table = risks().assign(**{f"m{power}": lambda rows, power=power: rows.risk**power for power in range(2, 7)})
    few = supplied(table, predictions=["risk", "m2", "m3"], calibrators=["platt"])
    many = supplied(table, predictions=list(table.columns[1:]), calibrators=["platt", "intercept", "temperature"])
    assert [len(said(few, part)) for part in MAIN] == [len(said(many, part)) for part in MAIN]


def test_a_margin_is_stated_only_for_a_comparison_that_is_made():
    assert "similar" not in said(snapshots.stored("validation-shifted"), "statistics")
    assert "similar" not in said(snapshots.stored("optimism"), "statistics")
    text = worded(snapshots.stored("centres-unlike"), "statistics")
    assert "log loss" in text
    assert "AUC" not in text


@pytest.mark.parametrize(
    ("name", "useful"), [("developed", True), ("timed", True), ("optimism", False), ("classes", False)]
)
def test_useful_thresholds_are_defined_where_they_can_be_claimed(name, useful):
    assert ("useful" in said(snapshots.stored(name), "statistics")) == useful


def test_the_correction_for_few_events_is_mentioned_only_with_few_events():
    assert "extended" not in said(snapshots.stored("developed"), "in_full")
    assert "extended" in said(supplied(risks(60), calibrators=[]), "in_full")


def test_a_published_cox_model_is_given_in_full():
    published = {"kind": "equation", "baseline_survival": {2: 0.8, 5: 0.6}, "terms": {"a": 0.9, "b": -0.5}}
    text = in_full(timed(times(), models=[published], calibrators=[]))
    assert "0.8 at 2 years and 0.6 at 5 years" in text
    assert "0.9 × a − 0.5 × b" in text
