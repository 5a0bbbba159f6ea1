"""Row weights are real numbers, through every measure and calibrator."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.base import clone
from statsmodels import api as sm

from calibreport.calibrators import Histogram, Spline, Temperature
from calibreport.calibrators.catalogue import KINDS
from calibreport.calibrators.refits import CalibrationRows
from calibreport.core.quantiles import quantiles
from calibreport.core.scores import Scores
from calibreport.measures import curves
from calibreport.measures.binary import BINARY
from calibreport.measures.multiclass import MULTICLASS, MulticlassSample
from calibreport.measures.ranking import Ranking
from calibreport.measures.sample import BinarySample

N = 300
_GENERATOR = np.random.default_rng(4)
_TRUE = _GENERATOR.normal(0, 1.5, (N, 3))
DATA = {
    2: (
        expit(2 * _TRUE[:, 0] + 0.5).round(3).clip(0.001, 0.999),
        (_GENERATOR.random(N) < expit(_TRUE[:, 0])).astype(int),
    ),
    3: (softmax(2 * _TRUE, axis=1), (_TRUE + _GENERATOR.gumbel(size=(N, 3))).argmax(axis=1)),
}
REAL, WHOLE, NUDGE = _GENERATOR.lognormal(0, 0.8, N), np.resize([0, 3, 1, 7], N), _GENERATOR.uniform(-1, 1, N)
COUNTS = _GENERATOR.multinomial(N, np.ones(N) / N, 4).astype(np.uint8)

_MEASURES = [(2, measure) for measure in BINARY.values()] + [(3, measure) for measure in MULTICLASS.values()]
_CALIBRATORS = [(k, kind()) for k in DATA for name, kind in KINDS.items() if kind.handles(k) and name != "none"]
every_measure = pytest.mark.parametrize(("classes", "measure"), _MEASURES, ids=str)
every_calibrator = pytest.mark.parametrize(
    ("classes", "calibrator"), [*_CALIBRATORS, (2, Temperature(objective="ece"))], ids=str
)


def sample(classes, weights=None, rows=slice(None)):
    p, y = (part[rows] for part in DATA[classes])
    kind = BinarySample if classes == 2 else MulticlassSample
    return kind(Scores(p, "probability"), y, np.arange(len(y)), weights=weights)


def value(classes, measure, weights=None, rows=slice(None)):
    return measure.compute(sample(classes, weights, rows).block())[0]


def predicted(classes, calibrator, weights=None, rows=slice(None)):
    p, y = DATA[classes]
    return clone(calibrator).fit(p[rows], y[rows], weights).predict_proba(p)


@every_measure
@pytest.mark.parametrize("factor", [1e-12, 1.0001, 37.5])
def test_scaling_all_weights_changes_no_measure(classes, measure, factor):
    for weights in (REAL, WHOLE * 1.0):
        assert value(classes, measure, factor * weights) == pytest.approx(value(classes, measure, weights), rel=1e-8)
    assert value(classes, measure, np.full(N, factor)) == pytest.approx(value(classes, measure), rel=1e-10)


@every_measure
def test_whole_weights_act_as_repeated_rows_in_measures(classes, measure):
    repeated = value(classes, measure, rows=np.repeat(np.arange(N), WHOLE))
    assert value(classes, measure, WHOLE * 1.0) == pytest.approx(repeated, rel=1e-10)


@every_measure
def test_weights_act_continuously_on_measures(classes, measure):
    for weights in (np.ones(N), WHOLE * 1.0, REAL):
        nudged = value(classes, measure, weights * (1 + 1e-7 * NUDGE))
        assert nudged == pytest.approx(value(classes, measure, weights), abs=1e-5)
    assert value(classes, measure, REAL) != pytest.approx(value(classes, measure, REAL.round() + 1), abs=1e-6)


@every_measure
def test_a_replicate_multiplies_the_weights_by_its_counts(classes, measure):
    """Replicates keep the sample's groups and bandwidths, so both sides have those of the weighted sample."""
    weighted = sample(classes, REAL)
    singly = [measure.compute(weighted.block(row[None]))[0] for row in COUNTS]
    smoothed = measure.name in ("ici", "e50", "e90", "emax")  # A block interpolates the smoother's kernel.
    assert measure.compute(weighted.block(COUNTS)) == pytest.approx(singly, rel=1e-8, abs=5e-4 * smoothed)
    if not (smoothed or measure.name in ("ece", "mce")):
        assert singly == pytest.approx([value(classes, measure, REAL * row) for row in COUNTS], rel=1e-8)


def test_weighted_measures_against_scikit_learn_and_statsmodels():
    p, y = DATA[2]
    line = sm.GLM(y, sm.add_constant(np.log(p / (1 - p))), sm.families.Binomial(), freq_weights=REAL).fit(tol=1e-13)
    expected = {
        "auc": metrics.roc_auc_score(y, p, sample_weight=REAL),
        "average_precision": metrics.average_precision_score(y, p, sample_weight=REAL),
        "brier": metrics.brier_score_loss(y, p, sample_weight=REAL),
        "log_loss": metrics.log_loss(y, p, sample_weight=REAL),
        "mcc": metrics.matthews_corrcoef(y, p >= 0.5, sample_weight=REAL),
        "calibration_slope": line.params[1],
    }
    assert {name: value(2, BINARY[name], REAL) for name in expected} == pytest.approx(expected, rel=1e-10)
    macro = metrics.roc_auc_score(*DATA[3][::-1], multi_class="ovr", sample_weight=REAL)
    assert value(3, MULTICLASS["auc"], REAL) == pytest.approx(macro, rel=1e-10)


@pytest.mark.parametrize(
    "curve",
    [curves.grouped_points, curves.risk_distribution, curves.roc_curve, curves.decision_curve, curves.isotonic_curve],
)
def test_whole_weights_act_as_repeated_rows_in_curves(curve):
    repeated, weighted = curve(sample(2, rows=np.repeat(np.arange(N), WHOLE))), curve(sample(2, WHOLE * 0.25))
    for name, values in repeated.items():
        np.testing.assert_allclose(weighted[name], values, atol=1e-12)


@every_calibrator
@pytest.mark.parametrize("weights", [WHOLE, 2 + WHOLE], ids=["from 0", "from 2"])
def test_whole_weights_act_as_repeated_rows_in_calibrators(classes, calibrator, weights):
    repeated = predicted(classes, calibrator, rows=np.repeat(np.arange(N), weights))
    # The searches for several classes, and for the least ECE, stop at about 1e-8.
    np.testing.assert_allclose(predicted(classes, calibrator, weights), repeated, atol=1e-5)


@every_calibrator
@pytest.mark.parametrize("weights", [np.ones(N), WHOLE, REAL], ids=["equal", "whole", "real"])
def test_weights_act_continuously_on_calibrators(classes, calibrator, weights):
    before = predicted(classes, calibrator, weights)
    for nudged in (weights * 1.0001, weights * 0.9999, weights * (1 + 1e-6 * NUDGE)):
        np.testing.assert_allclose(predicted(classes, calibrator, nudged), before, atol=1e-4)


def test_fractional_weights_place_the_cuts_and_knots():
    p, y = DATA[2]
    weights = np.where(p > 0.5, 9.5, 0.5)
    shares = np.bincount(np.searchsorted(Histogram(bins=4).fit(p, y, weights).cuts_, p), weights) / weights.sum()
    assert shares == pytest.approx([0.25] * 4, abs=0.02)
    # NumPy's weighted quantile does not interpolate between neighbours.
    middle = np.quantile(np.log(p / (1 - p)), 0.5, weights=weights, method="inverted_cdf")
    assert Spline(knots=3).fit(p, y, weights).knots_[1] == pytest.approx(middle, abs=0.03)
    assert Spline().fit(p, y, np.full(N, 1 / N)).knots_ == pytest.approx(Spline().fit(p, y).knots_)


@pytest.mark.parametrize("seed", range(6))
def test_quantiles_of_whole_weights_against_numpy(seed):
    generator = np.random.default_rng(seed)
    values, rows = generator.normal(size=2 + 5 * seed).round(1), generator.integers(1, 5, 2 + 5 * seed)
    shares = np.linspace(0, 1, 21)
    np.testing.assert_allclose(
        quantiles(values, shares, rows * 1.0), np.quantile(np.repeat(values, rows), shares), atol=1e-12
    )


@every_calibrator
def test_a_refit_with_every_row_drawn_once_is_the_weighted_fit(classes, calibrator):
    scores, y = Scores(DATA[classes][0], "probability"), DATA[classes][1]
    fit = clone(calibrator).learn(scores, y, REAL)
    refitter = fit.refitter(CalibrationRows(scores, y, np.arange(N), REAL))
    losses = refitter.losses(refitter.fit(np.ones((2, N), dtype=np.uint8)), scores, y)[0, 0]
    np.testing.assert_allclose(losses, fit.recalibrate(scores).log_losses(y), atol=1e-5)


@pytest.mark.parametrize("weight", [0.1, 0.7, 1.1, 1 / 3])
def test_rounding_never_moves_a_step_of_the_roc_curve(weight):
    outcome, rows, rates = np.resize([0, 1], 80), np.arange(80), np.linspace(0, 1, 41)
    curve = Ranking(-1.0 * rows, outcome, rows, np.full(80, weight)).roc(rates)
    np.testing.assert_allclose(curve, rates, atol=1e-9)
