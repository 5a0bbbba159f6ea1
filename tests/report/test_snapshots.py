"""After a change that is meant, run `python tests/snapshots.py` and read the diff."""

import numpy as np
import pytest

import calibreport
from calibreport.results import Arm
from calibreport.results.index import Index
from helpers import pick, risks, supplied
from plotted import panels_of
from snapshots import FOLDER, NAMES, stored, text_of


@pytest.mark.parametrize("name", NAMES)
def test_fixed_results_give_the_recorded_report(name):
    assert text_of(stored(name)) == (FOLDER / f"{name}.md").read_text(encoding="utf-8")


def drawn(results, kind, **options):
    return [[values for _, values in panel["drawn"]] for panel in panels_of(calibreport.plot(results, kind, **options))]


def test_figures_plot_what_the_data_give():
    data = risks(400, slope=2).assign(sex=np.resize(["f", "m", "m"], 400))
    results = supplied(data, calibrators=["platt"], subgroups="sex", threshold=0.3)
    scaled = results.predictions.query("calibrator == 'platt'").sort_values("row").risk.to_numpy()
    for risk, calibration, matrix in zip(
        (data.risk, scaled), drawn(results, "calibration"), drawn(results, "confusion"), strict=False
    ):
        deciles = data.assign(risk=risk).groupby(np.argsort(np.argsort(risk)) // 40)[["risk", "y"]].mean()
        np.testing.assert_allclose(calibration[2], deciles, atol=1e-6)
        cells = [[np.mean((risk[data.y == y] >= 0.3) == positive) for positive in (1, 0)] for y in (1, 0)]
        np.testing.assert_allclose(matrix[0], cells)
    roc = drawn(results, "roc")[0][1]
    assert np.trapezoid(roc[:, 1], roc[:, 0]) == pytest.approx(pick(results.estimates).estimate.auc, abs=2e-3)
    for risk, line in zip((scaled, data.risk), drawn(results, "decision")[0], strict=False):
        assert np.interp(0.3, *line.T) == pytest.approx(np.mean((risk >= 0.3) * np.where(data.y, 1, -3 / 7)), abs=1e-6)
    women = Index(results._results).estimate(Arm("M", "none"), "oe_ratio", subgroup="sex=f")
    _, interval, point, *_ = drawn(results, "subgroups")[1]
    assert point[0, 0] == pytest.approx(data.y[::3].sum() / data.risk[::3].sum())
    assert interval[:, 0].tolist() == [women.lower, women.upper]
