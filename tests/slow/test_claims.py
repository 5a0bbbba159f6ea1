"""A small, seeded run of the false-claim simulation in benchmarks/."""

import pytest

from claim_cells import CELLS
from false_claims import run_studies, summarise

pytestmark = pytest.mark.long

BY_NAME = {cell.name: cell for cell in CELLS}


def simulated(name, studies):
    """For each kind of claim, the shares of studies in which it was false and true. No kind may often be false."""
    cell = BY_NAME[name]
    shares = summarise(cell, run_studies(cell, range(studies))).set_index("kind")
    assert set(shares.studies) == {studies}
    # With so few studies, 5% and its simulation error allow about one in ten.
    assert shares.false.max() <= 0.1
    return shares


@pytest.mark.parametrize(
    ("name", "studies", "claims", "power"),
    [
        ("Calibrated, whole_sample, 600", 60, ["no fault"], 0.8),
        ("Light censoring, calibrated, whole_sample, 600", 30, ["no fault"], 0.5),
        ("Logits + 0.7, external, 1000", 10, ["effect"], 0.9),
        ("Five unlike centres, fitted, by_group, 1000", 10, ["levels differ"], 0.9),
        ("The second model is better, whole_sample, 600", 10, ["better loss", "better AUC"], 0.8),
    ],
)
def test_what_is_true_is_found(name, studies, claims, power):
    assert simulated(name, studies).true[claims].min() >= power


@pytest.mark.parametrize(
    ("name", "studies", "comparison"),
    [
        ("Two equal models, whole_sample, 600", 40, "DeLong"),
        ("Two useless fitted models, nested_cv, 300", 30, "difference in auc"),
    ],
)
def test_models_that_are_alike_are_compared_and_seldom_told_apart(name, studies, comparison):
    assert simulated(name, studies).coverage[comparison] >= 0.85
