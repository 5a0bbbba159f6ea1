"""A small, seeded run of the false-claim simulation in benchmarks/."""

import pytest

from claim_cells import CELLS
from false_claims import run_studies, summarise

BY_NAME = {cell.name: cell for cell in CELLS}


@pytest.mark.parametrize(
    ("name", "studies", "power"),
    [
        ("Calibrated, whole_sample, 600", 60, 0.8),
        ("Two equal models, whole_sample, 600", 40, 0),
        ("Two useless fitted models, nested_cv, 300", 30, 0),
        ("Light censoring, calibrated, whole_sample, 600", 30, 0.5),
        ("Logits + 0.7, external, 1000", 10, 0.9),
        ("Five unlike centres, fitted, by_group, 1000", 10, 0.9),
    ],
)
def test_claims_are_seldom_false_and_what_is_true_is_found(name, studies, power):
    cell = BY_NAME[name]
    table = summarise(cell, run_studies(cell, range(studies))).set_index("kind")
    assert set(table.studies) == {studies}
    # With so few studies, 5% and its simulation error allow about one in ten.
    assert table.false.fillna(0).max() <= 0.1
    assert table.true.get(cell.finds, 0) >= power
