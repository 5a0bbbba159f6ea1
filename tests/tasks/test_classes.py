"""Several classes: measures, calibrators, designs and words."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, logit, softmax
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

import calibreport
from calibreport import StudyError
from calibreport.api.apply import apply_to_file
from calibreport.calibrators import Dirichlet, Isotonic, Temperature, Vector
from calibreport.calibrators.catalogue import load, save
from calibreport.calibrators.refits import CalibrationRows
from calibreport.core.scores import Scores
from calibreport.data.table import Source
from calibreport.measures import evaluate
from calibreport.measures.multiclass import MULTICLASS, MulticlassSample
from helpers import QUICK, REFERENCE, features, fitted, needs_reference, pick, prose, risks, said, supplied


def logits(n=600, classes=4, seed=0):
    """Outcomes, and logits that are twice too large."""
    generator = np.random.default_rng(seed)
    true = generator.normal(0, 1.5, (n, classes))
    return (true + generator.gumbel(size=true.shape)).argmax(axis=1), 2 * true


def table(*arguments):
    y, z = logits(*arguments)
    return pd.DataFrame(z).add_prefix("z").assign(y=y)


Y, Z = logits()
P = softmax(Z, axis=1)
NET = {"predictions": [{"name": "Net", "columns": "z*", "scale": "logit"}]}
CALIBRATORS = [kind(scale="logit") for kind in (Temperature, Vector, Dirichlet, Isotonic)]
every_calibrator = pytest.mark.parametrize("calibrator", CALIBRATORS, ids=lambda calibrator: calibrator.kind)


def binned_error(probability, occurred):
    bins = pd.cut(probability, np.linspace(0, 1, 16), include_lowest=True)
    return pd.Series(occurred - probability).groupby(bins, observed=True).sum().abs().sum() / len(probability)


def test_measures_against_scikit_learn_and_pandas():
    expected = {
        "log_loss": metrics.log_loss(Y, P),
        "brier": metrics.brier_score_loss(Y, P, scale_by_half=False),
        "accuracy": metrics.accuracy_score(Y, P.argmax(axis=1)),
        "auc": metrics.roc_auc_score(Y, P, multi_class="ovr"),
        "top_label_ece": binned_error(P.max(axis=1), P.argmax(axis=1) == Y),
        "classwise_ece": np.mean([binned_error(P[:, k], k == Y) for k in range(4)]),
    }
    assert evaluate(Y, Z, scale="logit") == pytest.approx(expected, rel=1e-10)
    assert evaluate(Y, P) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("measure", MULTICLASS.values(), ids=str)
def test_weights_act_like_repeated_rows_in_measures(measure):
    counts = np.resize([0, 3, 1, 7], len(Y)).astype(np.uint8)
    expected = evaluate(np.repeat(Y, counts), np.repeat(Z, counts, axis=0), scale="logit")[measure.name]
    block = MulticlassSample(Scores(Z, "logit"), Y, np.arange(len(Y))).block(counts[None])
    assert measure.compute(block)[0] == pytest.approx(expected, rel=1e-10)


class Given(ClassifierMixin, BaseEstimator):
    """Passes its input on as probabilities."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        return X

    def predict(self, X):
        return X.argmax(axis=1)


def by_scikit_learn(method):
    return CalibratedClassifierCV(FrozenEstimator(Given().fit(P, Y)), method=method).fit(P, Y).predict_proba(P)


def test_temperature_and_isotonic_against_scikit_learn():
    # scikit-learn adds 1e-12 before taking logs, and does not bound isotonic rates at 1/(2m).
    np.testing.assert_allclose(Temperature().fit(P, Y).predict_proba(P), by_scikit_learn("temperature"), atol=1e-5)
    np.testing.assert_allclose(Isotonic().fit(P, Y).predict_proba(P), by_scikit_learn("isotonic"), atol=4 / 1200)


def test_dirichlet_without_its_penalty_is_multinomial_regression_on_log_probabilities():
    expected = LogisticRegression(C=1e9, tol=1e-10, max_iter=5000).fit(np.log(P), Y).predict_proba(np.log(P))
    # The weak prior that keeps fits finite remains.
    np.testing.assert_allclose(Dirichlet(penalty=0).fit(P, Y).predict_proba(P), expected, atol=1e-3)


@pytest.mark.parametrize("kind", [Vector, Dirichlet])
def test_penalised_fits_against_a_plain_search(kind):
    x, diagonal = (Z if kind is Vector else log_softmax(Z, axis=1)), np.eye(4)

    def predict(flat):
        return log_softmax(x @ (flat[4:].reshape(4, 4) * (diagonal if kind is Vector else 1)).T + flat[:4], axis=1)

    def loss(flat):
        penalty = ((flat[4:].reshape(4, 4) - diagonal) ** 2 * np.where(diagonal, 0.005, 100)).sum() + 0.005 * flat[
            :4
        ] @ flat[:4]
        return penalty - predict(flat)[np.arange(len(Y)), Y].sum()

    expected = np.exp(predict(minimize(loss, np.append(np.zeros(4), diagonal), method="BFGS", jac="3-point").x))
    np.testing.assert_allclose(kind(scale="logit").fit(Z, Y).predict_proba(Z), expected, atol=1e-5)


@every_calibrator
def test_invariants(calibrator):
    fit, (y, z), counts = clone(calibrator).fit(Z, Y), logits(3000, seed=1), np.resize([0, 3, 1, 7], len(Y))
    new = fit.predict_proba(z)
    np.testing.assert_allclose(new.sum(axis=1), 1)
    assert evaluate(y, new)["log_loss"] < evaluate(y, z, scale="logit")["log_loss"] - 0.05
    np.testing.assert_array_equal(load(save(fit, "abcd", model="m", calibrator="c")).predict_proba(z), new)
    # The quasi-Newton searches stop at a gradient of about 1e-8.
    reordered = clone(calibrator).fit(Z[::-1, ::-1], 3 - Y[::-1]).predict_proba(z[:, ::-1])[:, ::-1]
    np.testing.assert_allclose(reordered, new, atol=1e-5)
    copied = clone(calibrator).fit(np.repeat(Z, counts, axis=0), np.repeat(Y, counts)).predict_proba(z)
    np.testing.assert_allclose(clone(calibrator).fit(Z, Y, counts).predict_proba(z), copied, atol=1e-5)
    for outcome, scores in ((Z.argmax(axis=1), Z), (Y % 3, Z), (Y, 0 * Z)):
        assert np.isfinite(clone(calibrator).fit(scores, outcome).predict_proba(z)).all()


@pytest.mark.parametrize("calibrator", CALIBRATORS[:3], ids=lambda calibrator: calibrator.kind)
def test_refits_follow_single_fits(calibrator):
    Y, Z = logits(3000)
    scores = Scores(Z, "logit")
    counts = np.random.default_rng(1).multinomial(len(Y), np.ones(len(Y)) / len(Y), 6).astype(np.uint8)
    fit = clone(calibrator).learn(scores, Y)
    refitter = fit.refitter(CalibrationRows(scores, Y, np.arange(len(Y))))
    expected = np.array(
        [clone(calibrator).learn(scores, Y, row.astype(float)).recalibrate(scores).log_losses(Y) for row in counts]
    )
    error = refitter.losses(refitter.fit(counts), scores, Y)[0] - expected
    # One Newton step is right to first order; the temperature is interpolated.
    assert (
        error.std()
        < (1e-5 if fit.kind == "temperature" else 0.15) * (expected - fit.recalibrate(scores).log_losses(Y)).std()
    )


def test_supplied_logits_with_clusters_subgroups_and_apply(tmp_path):
    data = table().assign(scan=np.arange(600) // 2, site=np.resize(["a", "b", "b"], 600))
    results = supplied(data, **NET, cluster="scan", subgroups="site", unit="image")
    accuracy = pick(results.differences, "temperature").loc["accuracy"]
    assert (accuracy.estimate, accuracy.interval) == (0, "exact")
    assert pick(results.estimates, **{"class": "2"}).estimate.oe_ratio == pytest.approx((Y == 2).sum() / P[:, 2].sum())
    assert pick(results.estimates, subgroup="site=a").estimate.log_loss == pytest.approx(
        metrics.log_loss(Y[::3], P[::3])
    )
    text = prose(results)
    assert "600 images" in text["abstract"]
    assert not any(
        word in text[part] for word in ("participant", "event") for part in ("abstract", "measures", "performance")
    )
    assert "O:E" not in text["abstract"] + text["performance"]
    results.save(tmp_path)
    with np.load(tmp_path / "predictions.npz") as saved:
        first = saved["calibrator"] == "none"
        np.testing.assert_allclose(saved["probabilities"][first], P[saved["row"][first]])
    data.to_csv(tmp_path / "new.csv", index=False)
    applied = apply_to_file(tmp_path, Source(tmp_path / "new.csv"), None, None, None).table
    np.testing.assert_allclose(applied.filter(like="calibrated"), Temperature(scale="logit").fit(Z, Y).predict_proba(Z))


@pytest.mark.parametrize(
    "design",
    ["holdout", "nested_cv", {"kind": "by_group", "column": "group"}, {"kind": "optimism", "replicates": 3}],
    ids=str,
)
def test_fitted_models_under_each_design(design):
    data = features(180).assign(y=lambda rows: np.where(rows.b > 0.6, "c", rows.y.map({0: "a", 1: "b"})))
    results = fitted(data, design=design, calibrators=["vector"], models=[{"kind": "svm_linear", "tune": {}}])
    assert results.estimates.query("measure == 'accuracy' and subgroup == '' and `class` == ''").estimate.min() > 0.6
    assert "three classes: “a”, “b” and “c”" in prose(results)["data"]
    assert set(results.final().predict(data)) == {"a", "b", "c"}


def test_many_classes_from_an_npz_file(tmp_path):
    y, z = logits(300, 40)
    np.savez(tmp_path / "net.npz", logits=z.astype(np.float32), labels=np.where(y == 7, 8, y), names=np.arange(40))
    study = {"data": tmp_path / "net.npz", "outcome": "labels", "predictions": [{"column": "logits", "scale": "logit"}]}
    results = calibreport.compute(study | QUICK)
    assert pick(results.estimates).lower.notna().to_dict() == {
        name: name not in ("auc", "classwise_ece") for name in MULTICLASS
    }
    assert list(pick(results.estimates, **{"class": "7"}).index) == ["auc", "oe_ratio", "ece"]
    assert "the results of each class have no CIs" in prose(results)["supplement"]
    assert "performance.by_class" in said(results, "classes")
    np.savez(tmp_path / "net.npz", logits=z, labels=y.astype(object))
    with pytest.raises(StudyError, match="never unpickled"):
        calibreport.compute(study)


def test_two_columns_of_logits_give_the_two_class_report():
    data = risks().assign(z0=3.0, z1=lambda rows: 3 + logit(rows.risk))
    np.testing.assert_allclose(
        supplied(data, **NET).estimates.estimate,
        supplied(data, predictions=[{"column": "risk"}]).estimates.estimate,
        atol=2e-3,
    )
    flipped = supplied(data, **NET, outcome={"column": "y", "event": 0}, calibrators=[])
    assert pick(flipped.estimates).estimate.brier == pytest.approx(metrics.brier_score_loss(data.y, data.risk))


def test_an_order_of_classes_that_is_in_doubt_must_be_stated():
    data = table().assign(y=np.array(["c2", "c10", "c1", "c3"])[Y])
    with pytest.raises(StudyError, match=r"outcome\.classes"):
        supplied(data, **NET)
    results = supplied(data, **NET, outcome={"column": "y", "classes": ["c2", "c10", "c1", "c3"]}, calibrators=[])
    assert pick(results.estimates).estimate.log_loss == pytest.approx(metrics.log_loss(Y, P))


@needs_reference
@pytest.mark.parametrize(
    ("file", "expected", "temperature"),
    [
        (
            "cifar10_resnet20_logits",
            {"accuracy": 0.926, "log_loss": 0.281522, "brier": 0.118698, "top_label_ece": 0.038959},
            1.67013,
        ),
        ("pneumoniamnist_resnet50_scores", {"log_loss": 0.530330}, 3.77739),
    ],
)
def test_published_networks(file, expected, temperature):
    predictions = [{"columns": "logit_*", "scale": "logit"}]
    study = {
        "data": REFERENCE / f"{file}.csv",
        "outcome": "label",
        "predictions": predictions,
        "calibrators": "temperature",
    }
    results = calibreport.compute(study | {"bootstrap": {"replicates": 24}})
    before, after = pick(results.estimates).estimate, pick(results.estimates, "temperature").estimate
    assert before[list(expected)].to_dict() == pytest.approx(expected, abs=1e-6)
    assert results.parameters.query("fold == 'final'").value.item() == pytest.approx(temperature, abs=1e-5)
    assert after.top_label_ece < 0.012 if "cifar" in file else round(before.top_label_ece, 3) == 0.077


def test_columns_are_never_matched_to_the_wrong_classes(tmp_path):
    names = ["low", "medium", "high", "top"]
    data = pd.DataFrame(P, columns=[f"p_{name}" for name in names])
    study = {"predictions": [{"columns": list(data)}], "calibrators": []}
    by_name = supplied(data.assign(y=np.array(names)[Y]), **study)
    assert pick(by_name.estimates).estimate.log_loss == pytest.approx(metrics.log_loss(Y, P))
    pyreadstat.write_sav(data.assign(y=Y), tmp_path / "d.sav", variable_value_labels={"y": dict(enumerate(names))})
    results = calibreport.compute({"data": tmp_path / "d.sav", "outcome": "y", **study, **QUICK})
    assert pick(results.estimates).estimate.log_loss == pytest.approx(metrics.log_loss(Y, P))
