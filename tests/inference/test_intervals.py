import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from calibreport.inference.draws import Resampling
from calibreport.inference.intervals import bca, inverted, wilson
from calibreport.inference.multinomial import LARGE, multinomial, poisson
from calibreport.validation import held_out
from calibreport.validation.cross_refits import CrossRefits
from helpers import R_VALUES, pick, prose, risks, supplied


def all_counts(resampling, cells):
    spans = resampling.spans(resampling.n_units, cells)
    return [np.concatenate([resampling.counts(s) for s in spans if s.jackknife == kind]) for kind in (False, True)]


def test_draws_do_not_depend_on_the_block_size():
    resampling = Resampling(50, np.arange(30), np.arange(30, 50), 100, seed=4)
    (small, jackknife), (large, _) = all_counts(resampling, 1), all_counts(resampling, 10**6)
    np.testing.assert_array_equal(small, large)
    assert (small[:, :30].sum(axis=1) == 30).all()
    assert (small[:, 30:].sum(axis=1) == 20).all()
    assert (jackknife == 0).sum(axis=0).tolist() == [1] * 30 + [0] * 20


def test_poisson_counts_against_scipy():
    counts = np.bincount(poisson(np.random.default_rng(0), 0.97, 20_000_001).clip(0, 8))
    shares = np.append(stats.poisson.pmf(np.arange(8), 0.97), stats.poisson.sf(7, 0.97))
    assert stats.chisquare(counts, shares * 20_000_001).pvalue > 0.01


@pytest.mark.parametrize("n", [LARGE - 1, LARGE])
def test_draws_are_multinomial(n):
    counts = multinomial(np.random.default_rng(0), 4000, n)
    assert (counts.sum(axis=1) == n).all()
    shares = np.append(stats.binom.pmf(np.arange(7), n, 1 / n), stats.binom.sf(6, n, 1 / n))
    assert stats.chisquare(np.bincount(counts.clip(0, 7).ravel()), shares * counts.size).pvalue > 0.01
    assert stats.chisquare(counts.sum(axis=0)).pvalue > 0.01
    # Counts that were left independent would give half of the units twice this variance.
    assert counts[:, : n // 2].sum(axis=1).var() == pytest.approx(n / 4, rel=0.07)


def test_bca_against_scipy_and_r():
    values = np.array(R_VALUES["bca"]["values"])
    reference = stats.bootstrap((values,), np.mean, n_resamples=99999, rng=np.random.default_rng(1))
    jackknife = (values.sum() - values) / (len(values) - 1)
    interval = bca(values.mean(), reference.bootstrap_distribution, jackknife, 0.95, units=None)
    # SciPy has the same draws but another quantile rule; R has its own draws.
    assert interval[:2] == pytest.approx(tuple(reference.confidence_interval), rel=2e-3)
    assert interval[:2] == pytest.approx(R_VALUES["bca"]["limits"], rel=2e-2)


@pytest.mark.parametrize("successes", [0, 3, 25])
def test_wilson_against_statsmodels(successes):
    assert wilson(successes / 25, 25, 0.9)[:2] == pytest.approx(proportion_confint(successes, 25, 0.1, "wilson"))


def test_the_inverted_interval_is_normal_theory_for_one_clear_deviation():
    errors = stats.norm.ppf((np.arange(9999) + 0.5) / 9999)[:, None]
    assert inverted(np.array([-8.0]), errors - 8, 0.95)[:2] == pytest.approx((8 - 1.96, 8 + 1.96), abs=5e-3)
    assert inverted(np.array([1.0]), errors + 1, 0.95).lower == 0


def test_biased_measures_never_get_a_bootstrap_interval():
    results = supplied(risks(), calibrators=["platt"])
    for table in (pick(results.estimates, "platt"), pick(results.differences, "platt")):
        assert table.interval[["ece", "ici"]].str.startswith("inverted").all()
        alone = table.loc[["mce", "e50", "e90", "emax", "miscalibration", "discrimination"]]
        assert alone.lower.isna().all()
        assert alone.note.str.contains("noise inflates").all()


def test_differences_are_paired():
    results = supplied(risks(600, shift=0.1), calibrators=["intercept"], design="holdout")
    arm, paired = pick(results.estimates, "intercept").loc["brier"], pick(results.differences, "intercept").loc["brier"]
    assert paired.estimate == arm.estimate - pick(results.estimates).estimate.brier
    assert paired.upper - paired.lower < (arm.upper - arm.lower) / 3


def test_an_interval_allows_for_the_high_risk_event_that_a_small_sample_lacks():
    """None of 10 events is positive. Up to 3.7 may be expected, by the exact Poisson limit; resampling allows none."""
    data = pd.DataFrame({"y": [1] * 10 + [0] * 190, "risk": np.r_[np.linspace(0.01, 0.09, 196), [0.3] * 4]})
    results = supplied(data, calibrators=[], threshold=0.1, thresholds=[0.1], bootstrap={"replicates": 2000})
    benefit, variance = pick(results.estimates).loc["net_benefit"], 4 * 0.98 / 9**2
    assert benefit.interval == "bca_extended"
    assert 200 * (benefit.upper - benefit.estimate) == pytest.approx(1.96 * np.sqrt(variance + 2), rel=0.01)
    assert pick(results.thresholds).upper.net_benefit == pytest.approx(benefit.upper)
    assert "the bootstrap can miss rare but influential records" in prose(results)["supplement"]


def test_only_stepwise_calibrators_that_share_rows_double_the_variance_of_ranks_and_classes():
    data, kinds = risks(600, slope=2), ["isotonic", "platt"]
    shared, apart = (supplied(data, calibrators=kinds, design=design) for design in ("cross_fit", "holdout"))
    doubled = shared.differences[shared.differences.interval.str.endswith("doubled")]
    assert set(doubled.calibrator) == {"isotonic"}
    assert {"auc", "average_precision", "net_benefit"} < set(doubled.measure)
    assert not {"log_loss", "oe_ratio", "ece"} & set(doubled.measure)
    assert not apart.differences.interval.str.contains("doubled").any()
    assert "we doubled the variance" in prose(shared)["supplement"]


def test_shared_work_gives_the_numbers_of_separate_work(monkeypatch):
    data, kinds = risks(1500, slope=1.6, shift=0.3), ["temperature", "platt", "intercept", "beta"]
    made, of = [], CrossRefits.of
    monkeypatch.setattr(CrossRefits, "of", lambda *given: made.append(of(*given)) or made[-1])
    shared = supplied(data, calibrators=kinds)
    assert all(made[:3])
    monkeypatch.setattr(CrossRefits, "of", lambda *_: None)
    monkeypatch.setattr(held_out, "kept_by", lambda *_: set())
    separate = supplied(data, calibrators=kinds)
    for table in ("estimates", "differences", "parameters"):
        pd.testing.assert_frame_equal(getattr(shared, table), getattr(separate, table), rtol=1e-4, atol=1e-7)
