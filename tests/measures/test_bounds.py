"""Probabilities of 0 or 1 move in by half their resolution, and by the same amount wherever they are used."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from calibreport.calibrators import Platt
from calibreport.calibrators.catalogue import load
from calibreport.core.bounds import bound_of
from calibreport.measures import evaluate
from helpers import features, fitted, pick, prose, risks, supplied

FEW = {"bootstrap": {"replicates": 20}}
ROUNDED = risks(500, slope=3).round(2)


@pytest.mark.parametrize(
    ("values", "moved"),
    [
        ([0, 0.03, 0.47, 1], 0.005),
        (np.float32([0, 0.03, 0.47, 1]), 0.005),
        ([0, 0.1, 0.25, 1], 0.025),
        (np.arange(16) / 15, 1 / 30),
        ([0, 0.00314159265, 0.2718281828], 0.0031 / 2),
        ([0, 1.1e-12, 0.5, 1], 1e-12),
        ([0, 1, 1], 0.25),
        ([[0, 0.01, 0.99], [0, 0, 1]], 0.0025),
    ],
    ids=["percent", "single", "fives", "votes", "no grid", "floor", "classes", "three classes"],
)
def test_half_the_resolution(values, moved):
    assert bound_of([np.asarray(values, dtype=float)]).to == pytest.approx(moved, rel=1e-10)


@pytest.mark.parametrize(
    ("clip", "moved"), [(None, 0.005), (0.02, 0.02), pytest.param(1e-12, 1e-12, marks=pytest.mark.long)]
)
def test_the_measures_and_the_final_calibrator_share_the_bound(clip, moved):
    analysis = supplied(ROUNDED, calibrators=["platt"], clip=clip, **FEW)
    inside, found = ROUNDED.risk.clip(moved, 1 - moved), pick(analysis.estimates).estimate
    slope = LogisticRegression(C=np.inf, tol=1e-12).fit(logit(inside).to_frame(), ROUNDED.y).coef_.item()
    assert found.log_loss == pytest.approx(log_loss(ROUNDED.y, inside), rel=1e-10)
    assert found.log_loss == pytest.approx(evaluate(ROUNDED.y, ROUNDED.risk, clip=clip)["log_loss"], rel=1e-10)
    assert found.calibration_slope == pytest.approx(slope, rel=1e-5)
    assert found.brier == pytest.approx(((ROUNDED.y - ROUNDED.risk) ** 2).mean(), rel=1e-10)
    expected = Platt(scale="logit").fit(logit(inside), ROUNDED.y).predict_proba(logit([moved, 1 - moved]))
    np.testing.assert_allclose(analysis.final().predict_proba(pd.DataFrame({"risk": [0, 1]})), expected, rtol=1e-6)
    count = (inside != ROUNDED.risk).sum()
    assert f"before recalibration ({count} participants)" in prose(analysis)["supplement"]


def test_a_new_risk_that_is_finer_than_the_resolution_is_taken_as_it_is():
    calibrator = Platt().fit(ROUNDED.risk, ROUNDED.y)
    intercept, slope = calibrator.coefficients_
    expected = expit(intercept + slope * logit([0.005, 0.001]))
    np.testing.assert_allclose(calibrator.predict_proba([0, 0.001])[:, 1], expected, rtol=1e-10)


def test_a_calibrator_that_was_stored_without_a_bound_clips_at_one_in_a_trillion():
    (saved,) = supplied(ROUNDED, calibrators=["temperature"], **FEW)._results.final_calibrators
    del saved.state["bound"]
    expected = expit(logit(1e-12) / saved.state["temperature"])
    assert load(saved).predict_proba([0, 0.5])[0, 1] == pytest.approx(expected, rel=1e-10)


def test_neighbours_move_by_half_a_vote():
    model = {"kind": "knn", "params": {"n_neighbors": 7}}
    analysis = fitted(features(signal=2), models=[model], design="holdout", **FEW)
    rows = analysis.predictions.query("calibrator == 'none' and partition == 'test'")
    expected = log_loss(rows.outcome, rows.risk.clip(1 / 14, 13 / 14))
    assert pick(analysis.estimates).estimate.log_loss == pytest.approx(expected, rel=1e-10)
    words = "smallest step that the predictions could take from those values, which was a distance of 0.0714"
    assert words in prose(analysis)["supplement"]
