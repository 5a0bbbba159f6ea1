import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.isotonic import IsotonicRegression

from calibreport.core.binning import Bins
from calibreport.core.scores import Scores
from calibreport.measures import curves, evaluate
from calibreport.measures.binary import BINARY
from calibreport.measures.null import calibration_tests, simulate_perfect
from calibreport.measures.sample import BinarySample
from helpers import CASES, R_VALUES, risks

HELD_FIXED = {"ece", "mce", "ici", "e50", "e90", "emax"}


def sample_of(y, p, **options):
    return BinarySample(Scores(np.asarray(p, float), "probability"), np.asarray(y), np.arange(len(y)), **options)


def counts_for(n, replicates=5):
    return np.random.default_rng(3).multinomial(n, np.ones(n) / n, replicates).astype(np.uint8)


@pytest.mark.parametrize("digits", [1, 12], ids=["ties", "distinct"])
def test_against_scikit_learn_and_statsmodels(digits):
    data = risks(700, slope=1.7, shift=0.3)
    y, p = data.y.to_numpy(), data.risk.round(digits).clip(0.01, 0.99).to_numpy()
    positive, x = p >= 0.3, logit(p)
    isotonic = metrics.brier_score_loss(y, IsotonicRegression().fit_transform(p, y))
    binomial = sm.families.Binomial()
    expected = {
        "auc": metrics.roc_auc_score(y, p),
        "average_precision": metrics.average_precision_score(y, p),
        "brier": metrics.brier_score_loss(y, p),
        "scaled_brier": metrics.r2_score(y, p),
        "log_loss": metrics.log_loss(y, p),
        "miscalibration": metrics.brier_score_loss(y, p) - isotonic,
        "discrimination": y.var() - isotonic,
        "uncertainty": y.var(),
        "oe_ratio": y.mean() / p.mean(),
        "calibration_intercept": sm.GLM(y, np.ones(len(y)), binomial, offset=x).fit(tol=1e-13).params[0],
        "calibration_slope": sm.GLM(y, sm.add_constant(x), binomial).fit(tol=1e-13).params[1],
        "accuracy": metrics.accuracy_score(y, positive),
        "error_rate": metrics.zero_one_loss(y, positive),
        "sensitivity": metrics.recall_score(y, positive),
        "specificity": metrics.recall_score(y, positive, pos_label=0),
        "ppv": metrics.precision_score(y, positive),
        "npv": metrics.precision_score(y, positive, pos_label=0),
        "f1": metrics.f1_score(y, positive),
        "mcc": metrics.matthews_corrcoef(y, positive),
        "net_benefit": np.mean(positive * np.where(y == 1, 1, -3 / 7)),
    }
    assert evaluate(y, p, expected, threshold=0.3) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("name", R_VALUES["measures"])
def test_against_r(name):
    data = pd.read_csv(CASES / f"{name}.csv")
    values = evaluate(data.outcome, data.risk) | calibration_tests(sample_of(data.outcome, data.risk))
    expected = R_VALUES["measures"][name]
    assert {key: values[key] for key in expected} == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("measure", [m for m in BINARY.values() if m.name not in HELD_FIXED], ids=str)
@pytest.mark.parametrize("n", [60, 3000], ids=["rows", "quadrature"])
def test_weights_act_like_repeated_rows(measure, n):
    data = risks(n, slope=2.5)
    y, p, counts = data.y.to_numpy(), data.risk.round(3).to_numpy(), counts_for(n)
    copies = [measure.compute(sample_of(np.repeat(y, row), np.repeat(p, row)).block())[0] for row in counts]
    # The logistic refits run on interpolation nodes, which are good to about nine digits.
    tolerance = 1e-8 if measure.name.startswith("calibration_") else 1e-10
    assert measure.compute(sample_of(y, p).block(counts)) == pytest.approx(copies, rel=tolerance)


def test_replicates_keep_the_samples_groups():
    data = risks(500, slope=2)
    counts = counts_for(500)
    groups = pd.qcut(data.risk, 10, labels=False)
    expected = [np.abs(np.bincount(groups, row * (data.y - data.risk))).sum() / 500 for row in counts]
    assert BINARY["ece"].compute(sample_of(data.y, data.risk).block(counts)) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("shape", ["usual", "rare", "mostly tied"])
def test_the_quick_smoother_agrees_with_sums_over_rows(shape):
    data = risks(4000, shift=-4 if shape == "rare" else 0)
    p = data.risk.where(data.risk > 0.5, 0.2) if shape == "mostly tied" else data.risk
    sample, counts = sample_of(data.y, p), counts_for(4000)
    by_rows = [sample.block(row[None]).smoothed[0][0] for row in counts]
    # Quadratic interpolation of the kernel; the curve's own sampling error is a hundred times larger.
    np.testing.assert_allclose(sample.block(counts).smoothed[0], by_rows, atol=2e-4)


def test_the_smoother_is_a_weighted_local_line():
    data = risks(300).sort_values("risk")
    sample, weights = sample_of(data.y, data.risk), counts_for(300, 1)
    anchor = sample.smoother.anchors[30]
    distance = (data.risk - anchor).to_numpy()
    kernel = (1 - np.minimum(np.abs(distance) / np.sort(np.abs(distance))[199], 1) ** 3) ** 3
    expected = sm.WLS(data.y.to_numpy(), sm.add_constant(distance), kernel * weights[0]).fit().params[0]
    # R sets the weights within 0.1% of the window's centre and edge to exactly 1 and 0.
    assert sample.block(weights).smoothed[0][0, 30] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("seed", range(12))
def test_row_order_and_bounds(seed):
    generator = np.random.default_rng(seed)
    n = int(generator.integers(2, 60))
    y, p = generator.integers(0, 2, n), generator.random(n).round(int(generator.integers(0, 4)))
    order = generator.permutation(n)
    values = evaluate(y, p)
    assert evaluate(y[order], p[order]) == pytest.approx(values, rel=1e-7, abs=1e-9)
    assert all(value is None or BINARY[k].bounds[0] <= value <= BINARY[k].bounds[1] for k, value in values.items())
    assert values["brier"] == pytest.approx(values["miscalibration"] - values["discrimination"] + values["uncertainty"])


def test_ties_are_never_split_between_groups():
    p = np.repeat([0.1, 0.2, 0.9], [70, 20, 10])
    assert [len(set(Bins().assign(p)[p == value])) for value in (0.1, 0.2, 0.9)] == [1, 1, 1]
    assert Bins(10, "width").assign(np.array([0, 0.1, 0.3, 0.30001, 1])).tolist() == [0, 0, 2, 3, 9]


def test_logits_are_never_clipped():
    values = evaluate([0, 1, 0, 1], [50, 60, -1, 1], scale="logit")
    assert values["auc"] == 0.75
    assert values["log_loss"] == pytest.approx((50 - 2 * np.log(expit(1))) / 4)


def test_curves_agree_with_their_measures():
    data = risks(600)
    sample = sample_of(data.y, data.risk.round(2), threshold=0.2)
    roc = curves.roc_curve(sample)
    decision = curves.decision_curve(sample)
    values = evaluate(data.y, data.risk.round(2), threshold=0.2)
    # The curve is sampled at 401 rates.
    assert np.trapezoid(roc["sensitivity"], roc["false_positive_rate"]) == pytest.approx(values["auc"], abs=2e-3)
    at = decision["threshold"] == 0.2
    assert decision["net_benefit"][at][0] == pytest.approx(values["net_benefit"])
    assert decision["treat_all"][at][0] == pytest.approx(data.y.mean() - (1 - data.y.mean()) / 4)


def test_values_expected_under_perfect_calibration():
    p, generator = risks(300).risk.to_numpy(), np.random.default_rng(9)
    direct = pd.DataFrame([evaluate(generator.random(300) < p, p, ["ece", "ici"]) for _ in range(400)]).mean()
    if_perfect = simulate_perfect(sample_of(np.arange(300) % 2, p), np.arange(300), 1).expected
    # Two simulations of 400, each with a standard error of about 2%.
    assert if_perfect == pytest.approx(direct.to_dict(), rel=0.08)


@pytest.mark.parametrize(
    ("outcome", "predictions", "message"),
    [([0, 1], [0.2, 1.4], "scale='logit'"), ([0, 2], [0.2, 0.4], "whole numbers"), ([0], [0.2, 0.4], "2 predictions")],
)
def test_bad_arrays_are_refused(outcome, predictions, message):
    with pytest.raises(ValueError, match=message):
        evaluate(outcome, predictions)
