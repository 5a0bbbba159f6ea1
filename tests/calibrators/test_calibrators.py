import warnings

import numpy as np
import pandas as pd
import patsy
import pytest
import statsmodels.api as sm
from betacal import BetaCalibration
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.isotonic import IsotonicRegression

from calibreport.calibrators import Beta, Histogram, Intercept, Isotonic, Platt, Spline, Temperature, VennAbers
from calibreport.calibrators.catalogue import KINDS, load, save
from calibreport.calibrators.refits import CalibrationRows
from calibreport.core.scores import Scores
from calibreport.measures import evaluate
from calibreport.results import SavedCalibrator
from helpers import pick, risks, said, supplied

DATA = risks(500, slope=2.2, shift=2)
Y, P = DATA.y.to_numpy(), DATA.risk.to_numpy()
TWO_CLASS = [kind() for name, kind in KINDS.items() if kind.two_classes and name != "none"]
every_calibrator = pytest.mark.parametrize("calibrator", TWO_CLASS, ids=lambda calibrator: calibrator.kind)


def glm(design, **options):
    return sm.GLM(Y, design, sm.families.Binomial(), **options).fit(tol=1e-13).params


def test_logistic_calibrators_against_statsmodels():
    assert Temperature().fit(P, Y).temperature_ == pytest.approx(1 / glm(logit(P))[0], rel=1e-10)
    assert Platt().fit(P, Y).coefficients_ == pytest.approx(glm(sm.add_constant(logit(P))), rel=1e-10)
    assert Intercept().fit(P, Y).coefficients_ == pytest.approx(glm(np.ones(len(Y)), offset=logit(P)), rel=1e-10)


def test_isotonic_against_scikit_learn():
    new = np.linspace(0, 1, 333)
    expected = IsotonicRegression(out_of_bounds="clip").fit(P.round(2), Y).predict(new).clip(1 / 1000, 1 - 1 / 1000)
    assert Isotonic().fit(P.round(2), Y).predict_proba(new)[:, 1] == pytest.approx(expected, rel=1e-10)


def test_beta_against_betacal():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        expected = BetaCalibration(parameters="abm").fit(P[:, None], Y).predict(P[:, None])
    fit = Beta().fit(P, Y)
    # betacal stops at scikit-learn's default tolerance.
    np.testing.assert_allclose(fit.predict_proba(P)[:, 1], expected, atol=2e-3)
    assert fit.coefficients_ == pytest.approx(glm(np.column_stack([P * 0 + 1, np.log(P), -np.log1p(-P)])), rel=1e-8)
    assert Beta().fit(P, np.abs(logit(P) - 1) < 1).coefficients_[1:].min() == 0


def test_spline_against_patsys_natural_spline():
    knots = np.quantile(logit(P), [0.05, 0.35, 0.65, 0.95])
    basis = patsy.dmatrix("cr(x, knots=k[1:-1], lower_bound=k[0], upper_bound=k[-1]) - 1", {"x": logit(P), "k": knots})
    np.testing.assert_allclose(Spline().fit(P, Y).predict_proba(P)[:, 1], expit(basis @ glm(basis)), rtol=1e-8)


def test_histogram_against_pandas():
    expected = DATA.y.groupby(pd.qcut(DATA.risk, 7), observed=True).transform("mean").clip(1 / 1000, 1 - 1 / 1000)
    np.testing.assert_allclose(Histogram(bins=7).fit(P, Y).predict_proba(P)[:, 1], expected, rtol=1e-10)


@pytest.mark.parametrize("seed", range(8))
def test_venn_abers_against_its_definition(seed):
    generator = np.random.default_rng(seed)
    p = generator.random(30).round(1 + seed % 2)
    y, new = np.append([0, 1], generator.random(28) < p[2:]), np.arange(21) / 20
    lower, upper = (
        np.array([IsotonicRegression().fit_transform(np.append(p, x), np.append(y, label))[-1] for x in new])
        for label in (0, 1)
    )
    np.testing.assert_allclose(VennAbers().fit(p, y).predict_proba(new)[:, 1], upper / (1 - lower + upper), rtol=1e-10)


def test_venn_abers_against_the_venn_abers_package():
    new = risks(200, seed=2).risk.to_numpy()
    with warnings.catch_warnings(), np.errstate():
        warnings.simplefilter("ignore")
        import venn_abers  # Importing it changes NumPy's error handling.

        reference = venn_abers.VennAbers()
        reference.fit(np.column_stack([1 - P, P]), Y)
        expected, _ = reference.predict_proba(np.column_stack([1 - new, new]))
    np.testing.assert_allclose(VennAbers().fit(P, Y).predict_proba(new), expected, rtol=1e-10)


@pytest.mark.parametrize("bin_kind", ["quantile", "width"])
def test_the_ece_objective_beats_a_grid(bin_kind):
    def ece(temperature):
        return evaluate(Y, expit(logit(P) / temperature), ["ece"], bin_kind=bin_kind)["ece"]

    chosen = Temperature(objective="ece", bin_kind=bin_kind).fit(P, Y).temperature_
    assert ece(chosen) <= min(map(ece, np.geomspace(0.5, 20, 60))) + 1e-12
    assert ece(chosen) <= ece(Temperature().fit(P, Y).temperature_)


def test_temperature_without_an_optimum_takes_the_bound():
    fit = Temperature().fit([0.1, 0.3, 0.6, 0.9], [1, 1, 0, 0])
    assert (fit.temperature_, fit.caveat_) == (1e3, "reversed")


def test_a_separated_temperature_is_fitted_to_smoothed_outcomes():
    risk = np.array([0.1, 0.2, 0.3, 0.6, 0.9])
    fit, smoothed = Temperature().fit(risk, [0, 0, 0, 1, 1]), [1 / 5] * 3 + [3 / 4] * 2
    slope = sm.GLM(smoothed, logit(risk), family=sm.families.Binomial()).fit(tol=1e-12).params[0]
    assert (fit.temperature_, fit.caveat_) == (pytest.approx(1 / slope, rel=1e-8), "separation")


@every_calibrator
def test_weights_act_like_repeated_rows(calibrator):
    counts = np.resize([0, 3, 1, 7], len(Y))
    expected = clone(calibrator).fit(np.repeat(P, counts), np.repeat(Y, counts)).predict_proba(P)
    np.testing.assert_allclose(clone(calibrator).fit(P, Y, counts).predict_proba(P), expected, atol=1e-9)


@every_calibrator
def test_it_mends_overconfident_and_shifted_risks_on_new_rows(calibrator):
    new = risks(3000, seed=5, slope=2.2, shift=2)
    probabilities = clone(calibrator).fit(P, Y).predict_proba(new.risk)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (
        evaluate(new.y, probabilities, ["log_loss"])["log_loss"]
        < evaluate(new.y, new.risk, ["log_loss"])["log_loss"] - 0.03
    )


@every_calibrator
def test_row_order_and_labels_do_not_matter(calibrator):
    labels = np.array(["alive", "dead"])
    shuffled = clone(calibrator).fit(np.column_stack([1 - P, P])[::-1], labels[Y][::-1])
    plain = clone(calibrator).fit(P, Y)
    np.testing.assert_allclose(shuffled.predict_proba(P), plain.predict_proba(P), atol=1e-9)
    assert (shuffled.predict(P) == labels[plain.predict(P)]).all()


@every_calibrator
@pytest.mark.parametrize(
    "p",
    [[0.3] * 6, [0, 0, 0, 1, 1, 1], [0.1, 0.2, 0.3, 0.7, 0.8, 0.9], [0.9, 0.8, 0.7, 0.3, 0.2, 0.1], [0, 1, 0, 1, 0, 1]],
)
def test_degenerate_scores_still_give_probabilities(calibrator, p):
    probabilities = clone(calibrator).fit(p, [0, 0, 0, 1, 1, 1]).predict_proba([0, 0.25, 0.5, 1])
    assert ((probabilities >= 0) & (probabilities <= 1)).all()


@every_calibrator
def test_json_keeps_every_digit(calibrator):
    fit = clone(calibrator).fit(P, Y)
    saved = SavedCalibrator.model_validate_json(save(fit, ["0", "1"], model="m", calibrator="c").model_dump_json())
    np.testing.assert_array_equal(load(saved).predict_proba(P), fit.predict_proba(P))


@every_calibrator
def test_one_class_is_refused(calibrator):
    with pytest.raises(ValueError, match="y holds 1"):
        clone(calibrator).fit([0.2, 0.4], [1, 1])


@every_calibrator
def test_a_block_of_refits_equals_single_fits(calibrator):
    scores = Scores(P, "probability")
    counts = np.random.default_rng(1).multinomial(len(Y), np.ones(len(Y)) / len(Y), 6).astype(np.uint8)
    fit = clone(calibrator).learn(scores, Y)
    refitter = fit.refitter(CalibrationRows(scores, Y, np.arange(len(Y))))
    if calibrator.kind == "spline":  # Its replicates keep the sample's knots.
        singles = [Scores(fit.form().predict(logit(P), fit.relearn(scores, Y, row)), "logit") for row in counts * 1.0]
    else:
        singles = [clone(calibrator).learn(scores, Y, row).recalibrate(scores) for row in counts * 1.0]
    expected = [[single.log_losses(Y) for single in singles], [single.squared_errors(Y) for single in singles]]
    np.testing.assert_allclose(refitter.losses(refitter.fit(counts), scores, Y), expected, atol=1e-7)


def test_temperature_leaves_ranking_and_classification_exactly_unchanged():
    data = risks(300, slope=3)
    data.loc[:5, "risk"] = [0.5, np.nextafter(0.5, 0), 0, 1e-14, 1e-13, 1]
    results = supplied(data, calibrators=["temperature"], threshold=0.5)
    same = ["auc", "average_precision", "accuracy", "sensitivity", "specificity", "ppv", "npv", "f1", "mcc"]
    columns = ["estimate", "lower", "upper"]
    assert pick(results.estimates).loc[same, columns].equals(pick(results.estimates, "temperature").loc[same, columns])
    assert (pick(results.differences, "temperature").loc[same, columns] == 0).all(axis=None)
    stated = said(results, "performance", "classification")
    assert [one["measure"] for one in stated["findings.unchanged"]] == ["auc"]
    assert "utility.same_classes" in stated
    lower = supplied(data, calibrators=["temperature"], threshold=0.2)
    assert "utility.same_classes" not in said(lower, "classification")
