"""Where a calibration curve is said to leave the diagonal."""

import numpy as np
import pytest

from helpers import risks, said, supplied

PLAIN = {"calibrators": [], "bootstrap": {"replicates": 400}}


def strays(table):
    return said(supplied(table, **PLAIN), "performance").get("findings.strayed_at", [])


def test_a_plateau_at_the_top_is_found_though_the_slope_is_near_one():
    table = risks(2000, seed=1, slope=0.8)
    is_high = table.risk > 0.7
    table.loc[is_high, "y"] = (np.random.default_rng(0).random(is_high.sum()) < 0.66).astype(int)
    found = strays(table)[-1]
    assert (found["direction"], found["stretch"].name) == ("high", "findings.above")
    assert 0.6 < found["stretch"].arguments["lowest"] < 0.9


@pytest.mark.parametrize("seed", range(3))
def test_true_risks_do_not_stray(seed):
    assert strays(risks(800, seed=seed)) == []
