"""A small, seeded run of the simulation in benchmarks/. With 100 studies, coverage has a standard error of 2 points."""

import pytest

from coverage_study import Cell
from interval_coverage import run_studies, summarise

pytestmark = pytest.mark.long


@pytest.mark.parametrize(
    "cell",
    [
        Cell("test set", 200, 0.25, "calibrated", ("platt",)),
        Cell("cross_fit", 400, 0.25, "nearly calibrated", ("temperature",)),
    ],
    ids=lambda cell: cell.design,
)
def test_intervals_cover(cell):
    table = summarise(cell, run_studies(cell, range(100))).query("studies > 50")
    assert len(table) > 45
    assert 0.94 <= table.coverage.mean() <= 0.98
    assert table.coverage.min() >= 0.87
    assert (
        table.query("measure in ['ece', 'ici'] or measure == 'log_loss' and quantity == 'difference'").coverage.min()
        >= 0.92
    )
