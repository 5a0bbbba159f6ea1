"""The numbers of a time to an event, against R, statsmodels and their definitions."""

import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg

import calibreport
from calibreport.core.rounding import blurred
from calibreport.core.survival.cox import Cox, RiskSets
from calibreport.core.survival.follow_up import FollowUp
from calibreport.measures.concordance import Concordance
from calibreport.results.index import Index
from helpers import QUICK, R_FOLDER, REFERENCE, needs_reference, pick, supplied, timed, times

R = json.loads((R_FOLDER / "survival.json").read_text())
COHORT = pd.read_csv(R_FOLDER / "cohort.csv")
"""Its column `status` has competing events, and `single` counts them as censorings."""
FOLDER = REFERENCE / "survival"
PUBLISHED = json.loads((FOLDER / "expected.json").read_text()) if FOLDER.is_dir() else {}
CODES = {"column": "status", "time": "time", "event": 1, "censored": 0, "competing": 2, "censoring_by": "none"}


def follow_up(time, status, horizon):
    return FollowUp(np.asarray(time, float), np.asarray(status), (horizon,), horizon, np.zeros(len(time), dtype=int))


def assert_measures_and_calibrators(study, table, expected, tolerance, smoothed, apart=()):
    """`smoothed` is the tolerance of the measures that rest on the lowess curve. Those `apart` are not compared."""
    results = calibreport.compute(study | {"calibrators": []}, table, jobs=1)
    estimates = pick(results.estimates)
    assert set(estimates.index) == set(expected["values"])
    assert set(estimates.n) == {expected["n"]}
    assert set(estimates.events) == {expected["events"]}
    assert set(estimates.horizon) == {study["horizons"]}
    for measure, value in expected["values"].items():
        if measure in apart:
            continue
        within = smoothed if measure in ("ici", "e50", "e90", "emax") else tolerance
        wanted = np.nan if value is None else value
        assert estimates.estimate[measure] == pytest.approx(wanted, abs=within, nan_ok=True), measure

    (curve,) = (curve.series for curve in results._results.curves if curve.kind == "decision")
    at = curve["threshold"].index(study["threshold"])
    # A curve is stored to six decimals.
    assert curve["net_benefit"][at] == pytest.approx(estimates.estimate["net_benefit"], abs=1e-6)
    assert "treat_all" in apart or curve["treat_all"][at] == pytest.approx(expected["treat_all"], abs=1e-6)

    (followed,) = (step for step in results._results.steps if step.kind == "follow_up")
    (states,) = followed.cohorts[0].states
    counts = [expected[key] for key in ("competing_events", "censored_before", "event_free")]
    assert [states.competing, states.lost, states.free] == counts

    recalibrated = {"calibrators": ["temperature", "intercept", "platt"], "design": {"kind": "cross_fit", "folds": 2}}
    final = calibreport.compute(study | recalibrated, table, jobs=1).parameters.query("fold == 'final'")
    assert final.value.tolist() == pytest.approx(list(expected["final_calibrators"].values()), abs=tolerance)


@pytest.mark.parametrize("column", ["single", "status"])
def test_measures_and_calibrators_against_r(column):
    study = {"outcome": CODES | {"column": column}, "horizons": 5, "predictions": "risk", "threshold": 0.3, **QUICK}
    assert_measures_and_calibrators(study, COHORT, R[column], 1e-10, smoothed=1e-10)


@pytest.mark.parametrize("column", ["single", "status"])
def test_weights_and_pseudo_values_against_prodlim_and_survival(column):
    followed = follow_up(COHORT.time, COHORT[column], 5)
    np.testing.assert_allclose(followed.censoring.weights, R[column]["weights"], rtol=1e-10)
    np.testing.assert_allclose(
        followed.censoring.pseudo(followed.occurred), R[column]["pseudo_values"], rtol=0, atol=1e-10
    )


@pytest.mark.parametrize("clustered", [False, True], ids=["independent", "clustered"])
@pytest.mark.parametrize(("column", "causes"), [("single", ["event"]), ("status", ["event", "competing"])])
def test_cox_against_survival(column, causes, clustered, tmp_path):
    COHORT.assign(ward=COHORT.ward + 100)[:100].to_csv(tmp_path / "new.csv", index=False)
    study = {"outcome": CODES | {"column": column}, "horizons": [2, 5], "predictors": ["a", "b", "group"], **QUICK}
    study |= {"models": [{"kind": "cox", "reference": {"group": "east"}}], "calibrators": []}
    study |= {"design": {"kind": "external", "data": tmp_path / "new.csv"}, "cluster": "ward" if clustered else None}
    study["duplicates"] = "independent"  # The reference has the risks of development rows.
    results = calibreport.compute(study, COHORT, jobs=1)
    coefficients = results.coefficients.query("term != 'intercept'").set_index("term")
    assert set(coefficients.cause) == set(causes)
    for cause in causes:
        ours, theirs = coefficients[coefficients.cause == cause], R["cox"][cause]
        errors = theirs["clustered_errors" if clustered else "standard_errors"]
        assert ours.estimate.to_dict() == pytest.approx(theirs["coefficients"], rel=1e-10)
        assert ours.se.to_dict() == pytest.approx(errors, rel=1e-10)
    if not clustered:  # tests/models/test_inference.py has the robust test.
        proportional = Index(results._results).steps.final_fits["cox"].proportional
        assert proportional == pytest.approx(R["cox"]["event"]["proportional"], rel=1e-10)
    for horizon, expected in R["cox"]["first_risks"][column].items():
        risks = results.predictions.query(f"partition == 'test' and horizon == {horizon}").sort_values("row").risk[:8]
        np.testing.assert_allclose(risks, expected, rtol=1e-10)


@needs_reference
@pytest.mark.parametrize("name", ["gbsg", "gbsg_pgr", "gbsg_4.99", "gbsg_2", "gbsg_by_risk", "breast", "ties"])
def test_measures_and_calibrators_on_published_data(name):
    case = PUBLISHED[name]
    if name == "ties":  # A group of one row, whose own error would give its risk away.
        case = case | {"values": case["values"] | {"mce": blurred(case["values"]["mce"])}}
    study = {
        "outcome": CODES | {"censoring_by": case.get("censoring_by") or "none"},
        "horizons": case["horizon"],
        **QUICK,
    }
    study |= {"predictions": case["risk"], "threshold": case["threshold"]}
    # The published values of these ignore the strata. test_dependent_censoring.py has values within strata.
    unstratified = ("uno_c", "sensitivity", "specificity", "ppv", "npv", "net_benefit", "treat_all")
    apart = unstratified if case.get("censoring_by") else ()
    assert_measures_and_calibrators(study, pd.read_csv(FOLDER / case["file"]), case, 1e-6, 1e-3, apart)


@needs_reference
def test_weights_and_pseudo_values_with_every_kind_of_tie():
    table = pd.read_csv(FOLDER / "ties.csv")
    followed = follow_up(table.time, table.status, 3)
    assert followed.censoring.weights == pytest.approx(PUBLISHED["ties"]["weights"])
    assert followed.censoring.pseudo(followed.occurred) == pytest.approx(PUBLISHED["ties"]["pseudo_values"])


@needs_reference
@pytest.mark.parametrize("name", ["rotterdam_cox", "breast_cox"])
def test_cox_on_published_data(name):
    case = PUBLISHED[name]
    study = {"data": FOLDER / case["development"], "outcome": CODES, "horizons": case["horizons"], **QUICK}
    study |= {"models": ["cox"], "predictors": case["predictors"], "calibrators": []}
    results = calibreport.compute(study | {"design": {"kind": "external", "data": FOLDER / case["validation"]}}, jobs=1)
    by_cause = case["coefficients"] if "event" in case["coefficients"] else {"event": case["coefficients"]}
    for cause, expected in by_cause.items():
        coefficients = results.coefficients.query(f"cause == '{cause}' and term != 'intercept'")
        assert dict(zip(coefficients.term, coefficients.estimate, strict=True)) == pytest.approx(expected, abs=1e-6)
    tested, expected = results.predictions.query("partition == 'test'"), pd.read_csv(FOLDER / case["validation"])
    for horizon, column in zip(np.atleast_1d(case["horizons"]), np.atleast_1d(case["risk_columns"]), strict=True):
        np.testing.assert_allclose(tested.risk[tested.horizon == horizon], expected[column], atol=1e-6)


def test_cox_with_heavy_ties_against_statsmodels():
    table = times(300).assign(time=lambda rows: np.ceil(rows.time))
    x, event = table[["a", "b", "c"]].to_numpy(), (table.status == 1).to_numpy()
    fit = Cox.at_zero(RiskSets(table.time.to_numpy(), event), x).maximum()
    other = PHReg(table.time, x, event, ties="efron").fit()
    np.testing.assert_allclose(fit.estimate, other.params, atol=1e-7)
    np.testing.assert_allclose(
        np.linalg.inv(fit.information()) / np.outer(fit.spread, fit.spread), other.cov_params(), atol=1e-8
    )


@pytest.mark.parametrize("seed", range(5))
def test_concordance_against_every_pair(seed):
    generator = np.random.default_rng(seed)
    time, status, risk = generator.integers(0, 7, 60), generator.integers(0, 3, 60), generator.integers(0, 9, 60) / 9
    followed = follow_up(time, status, 4)
    w, events = followed.censoring.weights, (followed.occurred == 1)[:, None]
    later = events & ((time > time[:, None]) | ((time == time[:, None]) & (status == 0)))
    rival = events & (status == 2) & (time <= time[:, None])
    agree, counts = (np.sign(risk[:, None] - risk) + 1) / 2, np.vstack([np.ones(60), generator.poisson(1, 60)])
    expected = []
    for pairs in (later | rival, later * w[:, None] ** 2 + rival * np.outer(w, w)):
        whole, one_side = (np.average(agree, weights=pairs * (c[:, None] + c)) for c in counts)
        expected.append([whole, 2 * one_side - whole])
    np.testing.assert_allclose(Concordance(risk, followed, np.arange(60), np.arange(60)).measure(counts), expected)


def test_concordance_in_a_small_fold_varies_as_under_exact_resampling():
    generator = np.random.default_rng(0)
    risk, units = generator.uniform(size=40), np.arange(40) // 2
    time, status = generator.exponential(1 / (0.5 + risk)), generator.integers(0, 2, 40)
    counts = generator.poisson(1, (2000, 20)).astype(float)  # The fold's share of a large sample's resamples.
    pairs, agree = ((status == 1) & (time <= 1))[:, None] & (time > time[:, None]), risk[:, None] > risk
    drawn = [pairs * np.outer(c[units], c[units]) for c in counts]
    exact = [np.average(agree, weights=weights) for weights in drawn if weights.any()]
    found = Concordance(risk, follow_up(time, status, 1), np.arange(40), units).measure(counts)[0]
    assert np.nanstd(found) == pytest.approx(np.std(exact), rel=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_pseudo_values_are_the_influence_on_the_weighted_mean(seed):
    table = times(40, seed, competing=True).assign(time=lambda rows: np.ceil(rows.time))
    followed = follow_up(table.time, table.status, 3)

    def mean(rows):
        return np.mean(followed.take(rows).censoring.weights * followed.occurred[rows])

    many = np.tile(np.arange(40), 500)
    moved = [mean(many) + (mean(np.append(many, row)) - mean(many)) * (len(many) + 1) for row in range(40)]
    assert followed.censoring.pseudo(followed.occurred) == pytest.approx(moved, abs=2e-3)


def test_with_nobody_censored_the_results_are_those_of_two_classes():
    table = times(censored=False, competing=True).assign(y=lambda rows: (rows.status == 1) & (rows.time <= 5))
    table["part"] = np.resize(["calibration", "test"], len(table))
    keys = {"design": {"kind": "column", "column": "part"}, "calibrators": ["platt", "temperature", "isotonic"]}
    keys |= {"threshold": 0.3, "thresholds": [0.2, 0.5], "subgroups": "group"}
    by_horizon, binary = timed(table, horizons=5, **keys), supplied(table.assign(risk=table.risk_5), **keys)
    for name in ("estimates", "differences", "thresholds"):
        on = ["calibrator", "partition", "subgroup", "measure"]
        if name == "thresholds":
            on.append("threshold")
        both = getattr(by_horizon, name).merge(getattr(binary, name), on=on)
        assert len(set(both.measure)) == (5 if name == "thresholds" else 18)
        for column in ("estimate", "lower", "upper"):
            np.testing.assert_allclose(both[f"{column}_x"], both[f"{column}_y"], atol=1e-8)


def test_cutting_follow_up_at_the_horizon_changes_nothing():
    table = times().assign(time=lambda rows: np.ceil(2 * rows.time) / 2)
    cut = table.assign(time=table.time.clip(upper=5), status=table.status.where(table.time <= 5, 0))
    keys = {"models": ["cox"], "predictors": ["a", "b"], "calibrators": "platt", "design": "holdout"}
    pd.testing.assert_frame_equal(timed(cut, **keys).estimates, timed(table, **keys).estimates, atol=1e-9)


def test_the_slider_and_further_thresholds_agree_with_a_run_at_that_threshold():
    table = times(competing=True)
    further, at_threshold = timed(table, calibrators=[], thresholds=[0.3]), timed(table, calibrators=[], threshold=0.3)
    both = further.thresholds.merge(at_threshold.estimates, on=["measure", "horizon"])
    assert len(both) == 10
    for column in ("estimate", "lower", "upper"):
        np.testing.assert_allclose(both[f"{column}_x"], both[f"{column}_y"], atol=1e-9)
    (slider,) = (curve.series for curve in further._results.curves if curve.kind == "slider")
    assert slider["ppv_lower"][slider["threshold"].index(0.3)] == pytest.approx(
        pick(at_threshold.estimates, horizon=5).lower.ppv
    )


def test_the_sandwich_the_test_of_proportional_hazards_and_the_median_against_r():
    """The values are those of coxph, cox.zph and survfit in survival 3.8."""
    table = times(300).assign(time=lambda rows: np.ceil(rows.time))
    sets = RiskSets(table.time.to_numpy(), (table.status == 1).to_numpy())
    fit = Cox.at_zero(sets, table[["a", "b", "c"]].to_numpy()).maximum()
    errors = np.sqrt((fit.influence().reshape(100, 3, 3).sum(axis=1) ** 2).sum(axis=0))
    assert errors == pytest.approx([0.10652920582, 0.07384655478, 0.08296389826])
    assert (fit.proportionality(), follow_up(table.time, table.status, 5).median()) == pytest.approx((0.3606013561, 7))
    by_terms = [fit.proportionality(terms=np.array(own)) for own in ([True, False, False], [False, True, True])]
    assert by_terms == pytest.approx([0.3493660516, 0.2792485222])
