"""A regression's intervals and tests under clusters, separation and selection. `fixtures/r/inference.R` gave R's."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, stdtrit

import calibreport
from calibreport.core.splines import knots_of
from calibreport.core.survival.follow_up import FollowUp
from calibreport.models.formula import Formula
from calibreport.models.regression.cox import CoxRegression
from calibreport.models.regression.effects import Effects
from calibreport.models.regression.logistic import LogisticRegression
from calibreport.models.training import Predictors
from calibreport.results.index import Index
from helpers import R_FOLDER, prose, written
from regression_checks import ALL_ROWS, near

R = json.loads((R_FOLDER / "inference.json").read_text())


@cache
def case(name):
    return pd.read_csv(R_FOLDER.parent / "defaults" / name / "data.csv")


def encoded(table, names, imputations=(), **formula):
    columns = {name: table[name] for name in names}
    levels = {name: None if x.dtype.kind in "if" else sorted(set(x)) for name, x in columns.items()}
    matrix = np.column_stack([x.map(levels[name].index) if levels[name] else x for name, x in columns.items()])
    return Formula(**formula).encode(Predictors(levels, matrix.astype(float), imputations))


def logistic(table, names, clusters=None, weights=None, **formula):
    design = encoded(table, names, **formula)
    parts = design.inputs, design.terms, design.matrices, clusters, design.observed()
    weights = None if weights is None else np.asarray(weights / weights.mean())
    return LogisticRegression(*parts, outcome=table.y.to_numpy(), weights=weights)


def cox(table, names, clusters=None):
    design = encoded(table, names)
    follow_up = FollowUp(table.years.to_numpy(), table.status.to_numpy(), (5,), 5, np.zeros(len(table), dtype=int))
    return CoxRegression(design.inputs, design.terms, design.matrices, clusters, follow_up=follow_up.last)


def coefficients(fit):
    return pd.DataFrame(row.model_dump() for row in Effects(fit, 0.95).coefficients([])).set_index("term")


def ratios(fit):
    return pd.DataFrame(row.model_dump() for row in Effects(fit, 0.95).ratios())


def computed(table, **keys):
    study = {"outcome": "y", "calibrators": [], "design": ALL_ROWS, "bootstrap": {"replicates": 20}}
    return calibreport.compute(study | keys, table, jobs=1)


@pytest.mark.parametrize("name", ["few", "many_weighted"])
def test_the_cluster_jackknife_against_one_step_of_glm(name):
    table = case("few-clusters-odds-ratios")
    design = (table.hospital.to_numpy(), None) if name == "few" else (np.arange(800) // 4, 1 + 2 * (table.x > 0))
    fit = logistic(table, ["x", "noise"], *design)
    assert coefficients(fit).se.tolist() == near(R[name]["se"], 1e-8)
    assert coefficients(fit).upper.tolist() == near(R[name]["upper"], 1e-8)
    assert fit.joint_p_values["noise"] == near(R[name]["joint"], 1e-8)


def test_the_cluster_jackknife_and_the_test_of_proportional_hazards_against_coxph():
    table = case("clusters-survival-tests")
    few, many = (cox(table, ["x"], table.patient.to_numpy() % count) for count in (10, 900))
    assert coefficients(few).upper.x == near(R["cox"]["few"]["upper"][0], 1e-8)
    # A small cluster is taken out with the others' risk sets as they were.
    assert coefficients(many).se.x == near(R["cox"]["many"]["se"][0], 0.03)
    assert many.proportional == near(R["cox"]["proportional"], 1e-8)


def test_what_the_clusters_cannot_test_has_no_p_value_and_is_not_eliminated():
    table = case("few-clusters-odds-ratios").query("hospital < 4")
    table = table.assign(teaching=(table.hospital == 0) * 1.0)
    fit = logistic(table, ["x", "noise", "teaching"], table.hospital.to_numpy())
    rows = ratios(fit).groupby("predictor").first()
    assert fit.untested == ["noise", "teaching"]
    assert rows.p_value.notna().to_dict() == {"noise": True, "teaching": False, "x": True}
    assert "without one of the clusters" in rows.note.teaching
    assert not {("noise",), ("teaching",)} & set(fit.backward().dropped)


def test_a_category_that_three_clusters_of_forty_have_gets_few_degrees_of_freedom():
    table = case("few-clusters-odds-ratios").assign(teaching=lambda rows: (rows.index < 60) * 1.0)
    inference = logistic(table, ["x", "teaching"], np.arange(800) // 20).inference
    of_x, of_teaching = (inference.of(contrast, 0.95).freedom for contrast in np.eye(3)[1:])
    assert of_x == 39
    assert 2 < of_teaching < 4  # The mean of three has two, and their jackknife variance is half again too large.


def test_a_spline_of_mostly_zeros_bends_and_is_compared_at_a_knot():
    table = case("few-clusters-odds-ratios").assign(x=lambda rows: (rows.x - 0.9).clip(0))
    fit = logistic(table, ["x"], splines={"x": 4})
    (row,) = Effects(fit, 0.95).ratios()
    assert (len(fit.inputs[0].knots), row.from_, row.to) == (4, 0, fit.inputs[0].knots[2])


def test_a_splines_band_takes_the_jackknife_and_t():
    table = case("few-clusters-odds-ratios")
    fit = logistic(table, ["x"], table.hospital.to_numpy(), splines={"x": 3})
    (curve,) = Effects(fit, 0.95).curves()
    (given,) = fit.inputs
    ends = Formula(splines={"x": given.knots}).encode(
        Predictors({"x": None}, np.array([[given.spread.median], [curve.series["value"][0]]]))
    )
    change = np.append(0, np.diff(ends.matrices[0], axis=0))
    half = stdtrit(7, 0.975) * np.sqrt(change @ fit.inference.pooling.covariance @ change)
    assert np.log(curve.series["upper"][0] / curve.series["estimate"][0]) == near(half)


@pytest.mark.parametrize("design", ["weights", "heavy weights", "copies", "imputations"])
def test_a_separated_term_keeps_the_profile_interval_of_its_ten_people(design):
    table, names = case("separation-with-weights"), ["age", "region"]
    if design == "copies":
        fit = logistic(pd.concat([table] * 4), names, np.tile(np.arange(600), 4))
    elif design == "imputations":
        whole = encoded(table, names).predictors.observed
        others = whole.copy()
        others[:60, 0] = whole[60:120, 0]
        fit = logistic(table.assign(age=table.age.mask(table.index < 60)), names, imputations=(whole, others, whole))
    else:
        fit = logistic(table, names, weights=table.w * (1 + 9 * (table.region == "C") * (design != "weights")))
    row = ratios(fit).set_index("to").loc["C"]
    # The design effect is an estimate, and the weights and imputed ages move the fit a little.
    # Heavy weights shrink the other categories' rows too, which widens the interval further.
    most = 1.25 if design == "heavy weights" else 1.1
    assert 0.9 < row.upper / R["separated"]["limits"][1] < most
    assert 0.9 < row.p_value / R["separated"]["p_value"] < most
    assert row.lower < row.estimate


@pytest.mark.parametrize("cause", ["event", "competing"])
def test_firths_penalty_for_cox_against_a_general_optimiser(cause):
    table, expected = case("cox-category-without-events"), R["firth_cox"]
    if cause == "competing":
        fit = cox(table.assign(status=np.where(table.status, 2, table.index % 2)), ["x", "histology"]).competing
    else:
        fit = cox(table, ["x", "histology"])
    rows = coefficients(fit)
    # R's optimiser works from numerical derivatives.
    assert rows.estimate.tolist()[1:] == near(expected["coefficients"], 1e-5)
    assert rows.loc["histology=rare", ["lower", "upper"]].tolist() == near(expected["limits"], 1e-5)
    assert ratios(fit).set_index("to").p_value.rare == near(expected["p_value"], 1e-5)


def test_a_category_that_left_before_the_first_event_is_dropped_from_a_cox_model():
    table = case("cox-category-without-events")
    rare = table.histology == "rare"
    fit = cox(table.assign(years=table.years.mask(rare, 1e-6), status=table.status.mask(rare, 0)), ["x", "histology"])
    assert ("Dropped" in coefficients(fit).note["histology=rare"], fit.separated) == (True, [])


def test_a_category_that_had_all_the_first_events_gets_a_finite_hazard_ratio():
    table = case("cox-category-without-events")
    rare = table.histology == "rare"
    fit = cox(table.assign(years=table.years.mask(rare, 1e-6), status=table.status.mask(rare, 1)), ["x", "histology"])
    (likelihood,), (best,) = fit.likelihoods, fit.inference.solutions
    assert fit.separated == ["histology"]
    assert 5 < fit.inference.estimate[2] < 12
    moved = [likelihood.penalised(best + step) for step in 1e-3 * np.vstack([np.eye(3), -np.eye(3)])]
    assert max(moved) < likelihood.penalised(best)


@pytest.mark.filterwarnings("ignore")
def test_a_fit_close_to_separation_reaches_its_maximum():
    generator = np.random.default_rng(2)
    x = generator.normal(size=80)
    table = pd.DataFrame({"x": x, "y": generator.binomial(1, expit(30 * x - 1))})
    table = table.assign(flag=generator.binomial(1, 0.15, 80), x=table.x.mask(table.index < 16))
    fit = logistic(table, ["x", "flag"], weights=pd.Series(generator.lognormal(size=80)), splines={"x": 3})
    (likelihood,), (best,) = fit.likelihoods, fit.inference.solutions
    assert not fit.separated
    assert likelihood.at(best) > likelihood.at(0 * best)
    assert np.abs(likelihood.rows(best).scores.sum(axis=0)).max() < 1e-6


def test_an_interaction_is_given_at_both_values_of_a_two_valued_number():
    table = case("interaction-with-0-1-column")
    rows = ratios(logistic(table, ["age", "male"], interactions=[("age", "male")])).query("predictor == 'age'")
    assert rows["at"].tolist() == [{"male": 0}, {"male": 1}]
    apart = [ratios(logistic(group, ["age"])).estimate[0] for _, group in table.groupby("male")]
    assert rows.estimate.tolist() == near(apart, 1e-8)
    assert apart == pytest.approx([0.9286, 1.0852], abs=1e-4)
    curved = logistic(table, ["age", "male"], interactions=[("age", "male")], splines={"age": 3})
    assert [curve.at for curve in Effects(curved, 0.95).curves()] == [{"male": 0}, {"male": 1}]


@pytest.mark.parametrize("select", ["backward", {"forward": 2}], ids=str)
def test_after_selection_inference_is_that_of_all_candidates(select):
    table, names = case("selection-odds-ratios"), ["x0", "x1", "noise0", "noise1"]
    model = {"kind": "regression", "predictors": names, "splines": {"x0": 3, "noise1": 3}}
    results = computed(table, models=[model | {"select": select}])
    (equation,) = results._results.equations
    kept = [given.name for given in equation.inputs]
    full, own = (ratios(logistic(table, columns, splines=model["splines"])) for columns in (names, kept))
    for column in ("estimate", "lower", "upper", "p_value", "joint_p_value"):
        assert results.odds_ratios[column].tolist() == near(full[column].tolist(), 1e-8)
    selected = results.odds_ratios.set_index("predictor").selected_estimate.dropna()
    assert selected.to_dict() == near(dict(zip(own.predictor, own.estimate, strict=True)), 1e-8)
    assert results.coefficients[["se", "lower", "upper"]].isna().all(axis=None)
    assert [curve.predictor for curve in results._results.predictor_curves] == ["x0"]
    assert "Not kept" in written(results).tables["odds-ratios"].frame()["Selected model: odds ratio"].tolist()


def test_too_many_candidates_leave_a_selected_model_without_intervals():
    table = case("selection-odds-ratios")[:60]
    results = computed(table, models=[{"kind": "regression", "select": {"forward": 1}}])
    assert Index(results._results).steps.final_fits["regression"].ratios_from == "selected"
    assert results.odds_ratios[["lower", "upper", "p_value", "joint_p_value"]].isna().all(axis=None)
    assert "We give no CIs for its odds ratios" in prose(results)["supplement"]


def test_collinearity_is_judged_on_observed_rows():
    generator = np.random.default_rng(0)
    table = pd.DataFrame(generator.normal(size=(300, 24)).round(2)).add_prefix("x")
    table = table.assign(total=table.x0 + table.x1, near=table.x2 + generator.normal(0, 0.05, 300))
    names, gaps = list(table), generator.random(table.shape) < 0.25
    assert (~gaps.any(axis=1)).sum() < 3
    filled = tuple(table.to_numpy() + gaps * generator.normal(0, 0.5, table.shape) for _ in range(2))
    table = table.mask(gaps).assign(y=generator.binomial(1, expit(table.x0)))
    fit = logistic(table, names, imputations=filled)
    assert np.array(names)[~fit.active].tolist() == ["total"]


@pytest.mark.parametrize("name", R["knots"])
def test_knots_against_rcspline_eval(name):
    x = np.array(R["knots"][name]["x"].split(), dtype=float)
    values, rows = np.unique(x, return_counts=True)
    for count, expected in zip((3, 4, 5), R["knots"][name]["knots"], strict=True):
        assert knots_of(x, count).tolist() == near(expected)
        assert knots_of(values, count, rows * 1.0).tolist() == near(expected)
