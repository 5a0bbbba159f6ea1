"""A horizon is a key of each record, and a survival model is fitted once for all of them."""

from unittest import mock

import pytest
from pydantic import ValidationError

from calibreport.core.survival.cox import Cox
from calibreport.results.alerts import Alert
from calibreport.results.contents import LISTS
from helpers import timed, times

KEYS = {"models": ["cox", "regression"], "design": "holdout", "calibrators": [], "bootstrap": {"replicates": 20}}


@pytest.fixture(scope="module")
def results():
    return timed(times(), horizons=[1, 2, 5], **KEYS)._results


def test_what_holds_at_every_horizon_stands_once(results):
    assert {record.horizon for record in results.hazard_ratios} == {None}
    assert {record.horizon for record in results.odds_ratios} == {1, 2, 5}
    assert [step.horizon for step in results.steps if step.kind in ("data", "predictors")] == [1, 2, 5, None]
    assert results.at(1).hazard_ratios == results.hazard_ratios
    assert {record.horizon for record in results.at(2).estimates} == {2}


def test_a_change_at_each_horizon_loses_and_reorders_nothing(results):
    same = results.changed_at_each_horizon(lambda at_horizon: at_horizon)
    assert same.by_horizon == results.by_horizon
    assert [len(getattr(same, name)) for name in LISTS] == [len(getattr(results, name)) for name in LISTS]


def test_more_horizons_take_no_more_cox_fits():
    counts = []
    for horizons in ([5], [1, 2, 3, 4, 5]):
        with mock.patch("calibreport.models.regression.cox.Cox", wraps=Cox) as cox:
            timed(times(), horizons=horizons, **KEYS | {"models": ["cox"]})
        counts.append(cox.at_zero.call_count)
    assert counts == [2, 2]  # The evaluated model, and the final one.


def test_only_the_primary_horizon_has_a_slider():
    results = timed(times(), horizons=[1, 2, 5], **KEYS, report={"primary_horizon": 2})._results
    assert {curve.horizon for curve in results.curves if curve.kind in ("slider", "decision_band")} == {2}


def test_an_alert_has_the_fields_of_its_sentence():
    assert "only 12 of" in str(Alert(code="few_events", rows=12))
    for fields in ({}, {"rows": 12, "model": "M"}):
        with pytest.raises(ValidationError, match="has the fields"):
            Alert(code="few_events", **fields)
