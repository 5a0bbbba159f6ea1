"""A user's own classifier, the final estimator, and use in a notebook."""

import pickle

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression, RidgeClassifier

import calibreport
from calibreport import StudyError
from calibreport.study.imports import origin_of
from helpers import features, fitted, pick, prose, risks, supplied


def test_lightgbm_by_import_path_with_class_weights():
    params = {"n_estimators": 30, "class_weight": "balanced"}
    model = {"estimator": "lightgbm.LGBMClassifier", "params": params, "tune": {"num_leaves": [3, 7]}}
    results = fitted(features(400, signal=2), models=[model], design="holdout")
    assert pick(results.estimates, model="LGBMClassifier").estimate.auc > 0.8
    assert "weighted in inverse proportion to their frequency" in prose(results)["supplement"]
    assert "lightgbm" in results._results.provenance.versions


def test_an_object_equals_the_built_in_kind_and_is_left_unfitted():
    data = features().replace({"y": {0: "well", 1: "ill"}})
    settings = {"class_weight": {"ill": 4}, "max_iter": 2000, "tol": 1e-6}
    own = LogisticRegression(**settings)
    models = [own, {"kind": "logistic", "params": settings, "tune": {}}, RidgeClassifier()]
    results = fitted(data, outcome={"column": "y", "event": "ill"}, models=models, design="holdout")
    oe = pick(results.estimates).set_index("model", append=True).estimate.oe_ratio
    assert oe["LogisticRegression"] == pytest.approx(oe["logistic"])
    assert oe["logistic"] < 0.8
    assert not hasattr(own, "coef_")
    assert "1 for “well” and 4 for “ill”" in prose(results)["supplement"]


def described(folder, name, files):
    """Leaves the metadata of a distribution whose one module is `mine`."""
    (folder / name).mkdir(parents=True)
    about = "METADATA" if name.endswith(".dist-info") else "PKG-INFO"
    for file, text in {about: "Name: mine\nVersion: 1.0\n", "top_level.txt": "mine\n", **files}.items():
        (folder / name / file).write_text(text)


WHEEL = {"WHEEL": "Wheel-Version: 1.0\n"}


def test_an_installed_estimator_is_known_by_its_version_whatever_its_folder_is_called(tmp_path, monkeypatch):
    described(tmp_path / "libraries", "mine-1.0.dist-info", WHEEL)
    (tmp_path / "libraries" / "mine.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path / "libraries")
    assert origin_of("mine.Model", tmp_path) == ({"mine": "1.0"}, "")


@pytest.mark.parametrize("kind", ["editable", "among installed packages"])
def test_a_change_to_the_users_own_code_changes_its_digest(kind, tmp_path, monkeypatch):
    source = tmp_path / "source"
    if kind == "editable":
        described(tmp_path / "libraries", "mine-1.0.dist-info", WHEEL)
        described(source, "mine.egg-info", {})
        monkeypatch.syspath_prepend(tmp_path / "libraries")
    else:
        described(source, "other-1.0.dist-info", WHEEL | {"top_level.txt": "other\n"})
    monkeypatch.syspath_prepend(source)
    digests = set()
    for text in ("depth = 1", "depth = 2"):
        (source / "mine.py").write_text(text)
        digests.add(origin_of("mine.Model", tmp_path)[1])
    assert len(digests - {""}) == 2


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("nowhere.Model", "cannot be imported"),
        ("math.sqrt", "not a scikit-learn"),
        ("sklearn.svm.SVR", "gives no scores"),
    ],
)
def test_what_is_no_classifier_is_refused(path, message):
    with pytest.raises(StudyError, match=message):
        fitted(features(), models=[{"estimator": path}])


def test_the_final_estimator_is_the_refitted_model_under_the_printed_equation():
    data = features()
    results = fitted(data, models=[{"kind": "svm_rbf", "tune": {"C": [0.01, 1]}, "probability": "margin"}])
    temperature = results.parameters.query("fold == 'final'").value.item()
    final, plain = pickle.loads(pickle.dumps(results.final("svm_rbf", "temperature"))), results.final(calibrator="none")
    new = features(20, seed=3).assign(group=lambda rows: rows.group.str.upper()).iloc[:, ::-1]
    np.testing.assert_allclose(
        final.predict_proba(new)[:, 1], expit(logit(plain.predict_proba(new)[:, 1]) / temperature)
    )
    assert final.pipeline[-1].shape_fit_[0] == len(data)
    assert final.score(data, data.y) > 0.7
    assert f"(z / {temperature:#.4g})$" in prose(results)["supplement"]


def test_a_notebook_gets_a_table_and_figures():
    results = supplied(risks(), predictions=[{"name": "<b>", "column": "risk"}])
    assert "<table" in results._repr_html_()
    assert "<b>" not in results._repr_html_()
    for kind in ("calibration", "roc", "decision", "confusion"):
        assert calibreport.plot(results, kind)._repr_png_().startswith(b"\x89PNG")
