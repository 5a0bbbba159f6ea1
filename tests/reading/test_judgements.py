"""The reading of the results, tested apart from its words."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from calibreport.reading import read
from calibreport.report.view import View
from calibreport.results import Arm
from helpers import features, fitted, having, risks, said, supplied
from recorded_studies import logits

DOWN, UP, UNCLEAR = (-0.03, -0.05, -0.01), (0.03, 0.01, 0.05), (-0.01, -0.03, 0.01)
BEFORE, AFTER = Arm("M", "none"), Arm("M", "platt")


@pytest.fixture(scope="module")
def results():
    return supplied(risks(1200, slope=2), calibrators=["platt"], design="holdout")._results


@pytest.fixture(scope="module")
def validation():
    return supplied(risks(600), calibrators=[])._results


def with_margin(results, margin):
    return results.model_copy(update={"manuscript": results.manuscript.model_copy(update={"margin": margin})})


def codes(results):
    reading = read(getattr(results, "_results", results))
    return {one.code for one in [*reading.limits_of_design, *reading.limits_of_predictions]}


@pytest.mark.parametrize(
    ("measure", "difference", "verdict"),
    [
        ("log_loss", DOWN, "improved"),
        ("log_loss", UP, "worsened"),
        ("log_loss", UNCLEAR, "inconclusive"),
        ("log_loss", (-0.002, -0.003, -0.001), "immaterial"),
        ("log_loss", (0.001, -0.003, 0.004), "immaterial"),
        ("auc", (0.01, 0.001, 0.019), "immaterial"),
        ("auc", UP, "improved"),
        ("auc", DOWN, "worsened"),
        ("brier", (-0.01, -0.02, 0.0), "inconclusive"),
        ("calibration_slope", UP, "rose"),
        ("oe_ratio", DOWN, "fell"),
        ("f1", UP, "rose"),
        ("log_loss", (-0.03, None, None), "undetermined"),
    ],
)
def test_a_verdict_follows_the_interval_and_the_measure(results, measure, difference, verdict):
    changed = having(results, **{measure: difference})
    inexact = [one.model_copy(update={"interval": "bca"}) for one in changed.differences]
    assert read(changed.model_copy(update={"differences": inexact})).change(AFTER, measure).verdict == verdict


def test_what_the_method_cannot_move_is_unchanged(results):
    assert read(results).change(AFTER, "auc").verdict == "unchanged"


@pytest.mark.parametrize(
    ("difference", "kind"), [(DOWN, "improved"), (UP, "worsened"), (UNCLEAR, "improved_elsewhere")]
)
def test_the_conclusion_on_recalibration(results, difference, kind):
    assert f"conclusions.{kind}" in said(having(results, log_loss=difference), "abstract")


def test_measures_that_disagree(results):
    effect = read(having(results, log_loss=UP, brier=DOWN, ece=UNCLEAR, ici=UP)).effect("M")
    assert [change.measure for change in effect.opposed] == ["brier"]
    assert not read(having(results, log_loss=UP, brier=UP, ece=UNCLEAR, ici=UP)).effect("M").opposed


@pytest.mark.parametrize(
    ("oe", "slope", "kind", "faults"),
    [
        ((1, 0.9, 1.1), (1, 0.9, 1.1), "no_clear_miscalibration", ()),
        ((1, 0.5, 1.9), (1, 0.9, 1.1), "calibration_unknown", ()),
        ((1, 0.9, 1.1), (None, None, None), "calibration_unknown", ()),
        ((1.1, 1.001, 1.2), (1, 0.9, 1.1), "miscalibrated", ("low",)),
        ((1.4, 1.2, 1.6), (1, 0.9, 1.1), "miscalibrated", ("low",)),
        ((0.7, 0.6, 0.8), (0.5, 0.4, 0.6), "miscalibrated", ("high", "extreme")),
        ((1, 0.9, 1.1), (1.6, 1.3, 1.9), "miscalibrated", ("moderate",)),
    ],
)
def test_the_conclusion_on_calibration(validation, oe, slope, kind, faults):
    conclusion = read(having(validation, "estimates", oe_ratio=oe, calibration_slope=slope)).conclusion
    assert (conclusion.kind, conclusion.faults) == (kind, faults)


@pytest.mark.parametrize(
    ("lower", "slope", "margin", "faults"),
    [(0.011, 1, {}, ("bent",)), (0.009, 1, {}, ()), (0.011, 1, {"ici": 0.02}, ()), (0.05, 0.5, {}, ("extreme",))],
)
def test_the_shape_is_a_fault_beyond_its_margin_where_nothing_else_explains_it(
    validation, lower, slope, margin, faults
):
    measures = {"oe_ratio": (1, 0.9, 1.1), "calibration_slope": (slope, slope - 0.1, slope + 0.1)}
    results = having(validation, "estimates", **measures, ici=(0.06, lower, 0.1))
    assert read(with_margin(results, margin)).conclusion.faults == faults


@pytest.mark.parametrize(("lower", "faults"), [(0.05, ("low",)), (0.08, ("low", "bent"))])
def test_a_faulty_mean_hides_only_the_error_that_it_explains(validation, lower, faults):
    """With 35% events, an O:E ratio of 1.2 is an error of 0.06."""
    measures = {"oe_ratio": (1.2, 1.1, 1.3), "calibration_slope": (1, 0.9, 1.1), "ici": (0.1, lower, 0.12)}
    assert read(having(validation, "estimates", **measures)).conclusion.faults == faults


def test_a_stated_margin_decides_and_an_unclear_change_says_what_it_allows(results):
    unclear = having(results, log_loss=(-0.01, -0.03, 0.001))
    assert read(unclear).change(AFTER, "log_loss").allows == {"better": 0.03}
    assert read(with_margin(unclear, {"log_loss": 0.04})).change(AFTER, "log_loss").verdict == "immaterial"


def test_a_rare_outcome_has_a_smaller_margin_of_calibration(validation):
    rare = risks(600).assign(y=np.arange(600) % 25 == 0)
    assert read(supplied(rare, calibrators=[])._results).margin("ici").size == 0.004
    assert read(validation).margin("ici").size == 0.01


def test_a_model_that_does_not_fit_the_mean_is_not_pinned():
    weighted = make_pipeline(LogisticRegression(class_weight={0: 1, 1: 1.4}))
    models = [{"name": "weighted", "estimator": weighted}, {"kind": "naive_bayes", "tune": {}}, "regression"]
    assert read(fitted(features().dropna(), models=models, calibrators=[])._results).pinned_models == ["regression"]


def test_the_conclusion_on_several_classes():
    study = {"predictions": [{"columns": "z*", "scale": "logit"}], "calibrators": []}
    kinds = [read(supplied(logits(900, factor=factor), **study)._results).conclusion.kind for factor in (1, 3)]
    assert kinds == ["calibration_unknown", "miscalibrated"]


def test_only_an_intercept_pins_the_mean_and_only_where_the_test_rows_are_a_random_part(results):
    shared = read(supplied(risks(shift=1), calibrators=["temperature", "intercept", "platt"])._results)
    names = ("none", "temperature", "intercept", "platt")
    assert [shared.calibration(Arm("M", name)).pinned for name in names] == ["", "", "mean", "both"]
    assert read(results).calibration(AFTER).pinned == "mean"
    parts = risks().assign(part=["calibration", "test"] * 200)
    assert not read(supplied(parts, design={"kind": "column", "column": "part"})._results).pinned(AFTER)
    models = [{"kind": "logistic", "tune": {}}, {"kind": "svm_rbf", "tune": {}, "probability": "margin"}]
    own = read(fitted(features(), models=models)._results)
    assert own.pinned_models == ["logistic"]


def test_limitations_follow_the_study(results):
    assert codes(results) == {"supplied"}
    assert codes(supplied(risks(80), calibrators=[])) == {"supplied", "few_events"}
    assert {"internal", "simple_imputation"} <= codes(fitted(features()))
    assert "simple_imputation" not in codes(fitted(features().dropna()))


def test_only_a_bound_that_can_decide_the_log_loss_is_warned_of():
    rounded, warning = risks(slope=3).round(1), "supplement_fits.clipped"
    assert warning not in said(supplied(rounded, calibrators=[]), "supplement")
    assert warning in said(supplied(rounded, calibrators=[], clip=1e-12), "supplement")


def test_the_range_over_subgroups():
    data = risks(900).assign(site=np.resize(["a", "b", "c"], 900))
    data["risk"] = data.risk * data.site.map({"a": 1, "b": 0.4, "c": 0.7})
    results = supplied(data, calibrators=[], subgroups="site")._results
    view = View(results)
    found = view.reading.strata(view.layout.levels()).range("oe_ratio")
    assert (found.lowest[1].value, found.highest[1].value) == ("a", "b")
