"""Censoring that depends on the risk or the place, and horizons that nobody reached."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.stats import rankdata

import calibreport
from calibreport import StudyError
from calibreport.core.survival.follow_up import FollowUp
from calibreport.core.survival.strata import Conditions
from calibreport.measures import concordance
from calibreport.validation.censoring import dependence
from helpers import R_FOLDER, pick, prose, timed, times

R = json.loads((R_FOLDER / "censoring.json").read_text())
COHORT = pd.read_csv(R_FOLDER / "cohort.csv")
CASES = R_FOLDER.parent / "defaults"
ALONE = {"calibrators": [], "bootstrap": {"replicates": 32}, "horizons": 5}


def followed(table, columns=None, places=None):
    rows, zeros = np.arange(len(table)), np.zeros(len(table), dtype=int)
    plain = FollowUp(table.time.to_numpy(), table.status.to_numpy(), (5,), 5, zeros)
    if columns is None:
        return plain
    given = {5: np.asarray(columns, dtype=float)}
    return replace(plain, conditions=Conditions(rows, zeros if places is None else places, rows, given))


def observed(follow_up):
    return np.mean(follow_up.censoring.weights * follow_up.occurred)


def censored_at(table, end):
    """The table with follow-up that ends then, and with what would have been `seen` by five years."""
    seen = (table.status == 1) & (table.time <= 5)
    return table.assign(seen=seen, time=np.minimum(table.time, end), status=table.status * (table.time <= end))


def lost_by_risk(n):
    table = times(n, censored=False)
    return censored_at(table, np.random.default_rng(1).exponential(10 * np.exp(-0.8 * table.a + 0.4 * table.b)))


def case(name, **keys):
    study = yaml.safe_load((CASES / name / "study.yml").read_text())
    return calibreport.compute(study | {"data": CASES / name / "data.csv"} | keys, jobs=1)


def test_measures_within_groups_of_risk_against_r():
    results = timed(COHORT, predictions="risk", threshold=0.5, **ALONE)
    estimates = pick(results.estimates).estimate
    assert estimates[list(R["values"])].to_dict() == pytest.approx(R["values"], rel=1e-10)
    (curve,) = (curve.series for curve in results._results.curves if curve.kind == "decision")
    (step,) = (step for step in results._results.steps if step.kind == "follow_up")
    # Curves are stored to six decimals.
    assert curve["treat_all"][curve["threshold"].index(0.5)] == pytest.approx(2 * estimates.observed_risk - 1, abs=1e-6)
    assert step.cohorts[0].incidence[-1] == pytest.approx(estimates.observed_risk, abs=1e-6)
    assert "up to seven groups of the model’s own predicted risk" in prose(results)["supplement"]


def test_a_fitted_model_and_its_calibrator_share_the_groups_of_its_held_out_risks():
    table = lost_by_risk(400)
    results = timed(table, models=["cox"], design="holdout", **ALONE | {"calibrators": "platt"})
    tested = results.predictions.query("partition == 'test' and calibrator == 'none'")
    expected = observed(followed(tested, tested[["risk"]]))
    for calibrator in ("none", "platt"):
        assert pick(results.estimates, calibrator, model="cox").estimate.observed_risk == pytest.approx(expected)


def test_the_test_of_dependence_against_r():
    for name, clusters in (("independent", None), ("clustered", COHORT.ward.to_numpy())):
        found = dependence(followed(COHORT), rankdata(COHORT.risk), clusters)
        assert found == pytest.approx(R["dependence"][name], rel=1e-10)


def test_true_risks_are_not_called_miscalibrated():
    """The values are those of the uncensored times. One curve gives 0.35, 0.895, 0.828 and 0.188."""
    results = case("censoring-depends-on-risk", calibrators=[])
    estimates = pick(results.estimates)
    truth = {"observed_risk": 0.3864, "oe_ratio": 0.989, "auc": 0.8, "net_benefit": 0.209, "calibration_slope": 1.07}
    for measure, value in truth.items():
        assert estimates.lower[measure] < value < estimates.upper[measure], measure
    assert estimates.lower.oe_ratio < 1 < estimates.upper.oe_ratio
    assert "censor" not in " ".join(results._warnings())


@pytest.mark.parametrize("noise", [0, 3, 300])
def test_a_score_of_several_columns_finds_who_is_lost(noise):
    table = lost_by_risk(4000)
    columns = np.column_stack([table.a, table.b, np.random.default_rng(2).normal(size=(len(table), noise))])
    errors = [observed(one) - table.seen.mean() for one in (followed(table), followed(table, columns))]
    assert errors[0] < -0.03
    # Among hundreds of useless columns, the score finds only part of the dependence.
    assert abs(errors[1] / errors[0]) < (0.6 if noise > 100 else 0.2)


def test_strata_do_not_learn_who_was_lost_from_noise():
    table = times(400)
    noise = np.random.default_rng(2).normal(size=(400, 90))
    assert observed(followed(table, noise)) == pytest.approx(observed(followed(table)), abs=0.015)


def test_strata_keep_ties_together_and_ignore_order_and_copies():
    table = lost_by_risk(600)
    whole = followed(table, table[["a", "b"]] > 0)
    assert len(set(whole.censoring.strata)) == 4
    rows = np.random.default_rng(0).permutation(np.tile(np.arange(600), 3))
    np.testing.assert_allclose(whole.take(rows).censoring.weights, whole.censoring.weights[rows], rtol=1e-10)


def test_a_group_whose_follow_up_ends_early_joins_the_next():
    table = times(1000, censored=False)
    table = censored_at(table, np.where(table.a.rank() > 900, 2, 9))
    censoring = followed(table, table[["a"]]).censoring
    assert set(censoring.strata[table.a.rank() > 800]) == {8}
    assert censoring.weights.sum() == pytest.approx(1000)


def test_concordance_is_the_same_in_batches_of_strata(monkeypatch):
    follow_up, rows = followed(COHORT, COHORT[["risk"]]), np.arange(400)
    found = []
    for copies in (10**6, 300):
        monkeypatch.setattr(concordance, "_MOST_COPIES", copies)
        found.append(concordance.Concordance(COHORT.a.to_numpy(), follow_up, rows, rows).measure(np.ones((1, 400))))
    np.testing.assert_allclose(*found, rtol=1e-12)


def test_centres_with_unlike_follow_up_and_risks_keep_their_own_censoring():
    table = times(3000, censored=False).assign(site=np.resize(["new", "old"], 3000))
    table["time"] /= np.where(table.site == "new", 3, 1)
    table = censored_at(table, np.where(table.site == "new", np.random.default_rng(1).uniform(0, 6, 3000), 9))
    estimates = pick(timed(table, design={"kind": "by_group", "column": "site"}, **ALONE).estimates).estimate
    assert observed(followed(table, table[["risk_5"]])) < table.seen.mean() - 0.025
    assert estimates.observed_risk == pytest.approx(table.seen.mean(), abs=0.012)


@pytest.mark.long
def test_a_classifier_learns_the_risk_although_those_at_risk_are_lost():
    table = lost_by_risk(3000)
    results = timed(table, models=["regression"], design={"kind": "holdout"}, **ALONE)
    risks = results.predictions.query("partition == 'train'")
    assert risks.risk.mean() == pytest.approx(table.seen[risks.row].mean(), abs=0.02)


def test_a_horizon_that_nobody_reached_is_refused_although_the_last_time_is_an_event():
    with pytest.raises(StudyError, match=r"follow-up ends at 4.01 years, before horizon 10"):
        case("horizon-beyond-follow-up")


def ending_early(table, rows):
    """Those rows are censored at three years, but for one, whose competing event comes later."""
    table = censored_at(table, np.where(rows, 3, 99))
    table.loc[table.index[rows][0], ["time", "status"]] = 4, 2
    return table.drop(columns="seen")


def test_nor_may_a_set_a_large_centre_or_the_test_rows_end_early(tmp_path):
    table = times().assign(part=lambda rows: np.where(rows.group == "east", "test", "calibration"))
    table = ending_early(table, table.group == "east")
    table[table.group == "east"].to_csv(tmp_path / "short.csv", index=False)
    table.to_csv(tmp_path / "long.csv", index=False)
    for design, whose in (
        (
            {"kind": "external", "sets": {name: tmp_path / f"{name}.csv" for name in ("long", "short")}},
            "external short",
        ),
        ({"kind": "by_group", "column": "group"}, "centre 'east'"),
        ({"kind": "column", "column": "part"}, "test rows"),
    ):
        with pytest.raises(StudyError, match=f"{whose} ends at 4 years, before horizon 5"):
            timed(table, design=design, duplicates="independent", **ALONE)


@pytest.mark.long
def test_a_small_centre_that_ends_early_has_no_estimates_of_its_own():
    table = times().assign(group=lambda rows: rows.group.mask(rows.index < 35, "west"))
    results = timed(ending_early(table, table.group == "west"), design={"kind": "by_group", "column": "group"}, **ALONE)
    assert pick(results.estimates, subgroup="group=west").estimate.isna().all()
    assert 0.8 < pick(results.estimates).estimate.oe_ratio < 1.2
