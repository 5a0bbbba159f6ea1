"""Where a calibration curve is said to leave the diagonal."""

import numpy as np
import pytest

from calibreport.reading import curve
from calibreport.reading.curve import is_lumpy
from calibreport.results import Arm
from calibreport.results.index import Index
from helpers import prose, risks, said, supplied

PLAIN = {"calibrators": [], "bootstrap": {"replicates": 400}}


def strays(table):
    return said(supplied(table, **PLAIN), "performance").get("findings.strayed_at", [])


def test_a_plateau_at_the_top_is_found_though_the_slope_is_near_one():
    table = risks(2000, seed=1, slope=0.8)
    is_high = table.risk > 0.7
    table.loc[is_high, "y"] = (np.random.default_rng(0).random(is_high.sum()) < 0.66).astype(int)
    found = strays(table)[-1]
    assert (found["direction"], found["stretches"][-1].name) == ("high", "findings.above")
    assert 0.6 < found["stretches"][-1].arguments["lowest"] < 0.9


@pytest.mark.parametrize("seed", range(3))
def test_true_risks_do_not_stray(seed):
    assert strays(risks(800, seed=seed)) == []


def test_a_dip_is_not_said_to_reach_the_lowest_risks_if_those_are_many_and_sound():
    table = risks(4000, seed=2)
    middle = table.risk.between(*table.risk.quantile([0.45, 0.65]))
    table.loc[middle, "y"] = (np.random.default_rng(0).random(middle.sum()) < table.risk[middle] - 0.15).astype(int)
    (found,) = curve.strays(Index(supplied(table, **PLAIN)._results), Arm("M", "none"))
    assert (found.fault, found.from_start, found.to_end) == ("high", False, False)


def test_two_stretches_on_one_side_are_not_joined_across_sound_risks():
    generator = np.random.default_rng(0)
    risk = generator.uniform(0.2, 0.95, 6000)
    truth = risk - 0.15 * ((risk < 0.4) | (risk > 0.8)) + 0.15 * (abs(risk - 0.6) < 0.15)
    too_high, too_low = strays(risks(6000).assign(risk=risk, y=generator.binomial(1, truth)))
    assert [one.name for one in too_high["stretches"]] == ["findings.below", "findings.above"]
    assert too_low["direction"] == "low"


def test_opposite_errors_in_two_subgroups_reach_the_abstract_by_name():
    table = risks(3000, seed=3).assign(er=lambda rows: np.where(rows.index % 2, "positive", "negative"))
    odds = table.risk / (1 - table.risk) * np.where(table.er == "positive", 2, 0.5)
    results = supplied(table.assign(risk=odds / (1 + odds)), subgroups=["er"], report={"aim": "validation"}, **PLAIN)
    assert "overestimated in the positive group and underestimated in the negative group" in prose(results)["abstract"]


def test_a_curve_that_bridges_a_few_true_risks_shows_no_fault():
    generator = np.random.default_rng(0)
    truth = generator.choice([0.03, 0.24, 0.88], 900, p=[0.1, 0.5, 0.4])
    table = risks(900).assign(risk=truth + generator.normal(0, 0.004, 900), y=generator.binomial(1, truth))
    results = supplied(table, **PLAIN)
    assert is_lumpy(Index(results._results), Arm("M", "none"))
    assert not {"findings.faults", "findings.strayed"} & set(said(results, "performance"))
    assert not is_lumpy(Index(supplied(risks(900), **PLAIN)._results), Arm("M", "none"))
