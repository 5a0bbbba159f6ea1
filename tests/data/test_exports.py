"""Models' output as it is exported: columns and their classes, masks, rounding, and what `init` makes of it."""

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.special import log_softmax, logit, softmax
from sklearn.metrics import log_loss

import calibreport
from calibreport import StudyError
from helpers import QUICK, features, invoke, pick, prose, risks, supplied
from recorded_studies import logits

DATA = logits(240, 4, 1.0)
Z, Y = DATA.filter(like="z").to_numpy(), DATA.y.to_numpy()
P = softmax(Z, axis=1)


def loss(table, columns, scale="probability", **keys):
    results = supplied(table, predictions=[{"columns": columns, "scale": scale}], **{"calibrators": []} | keys)
    return pick(results.estimates).estimate.log_loss


@pytest.mark.parametrize("absent", [None, 0, 2])
@pytest.mark.parametrize("order", [[0, 1, 2, 3], [2, 0, 3, 1]], ids=["in order", "shuffled"])
@pytest.mark.parametrize(
    ("labels", "pattern"),
    [
        (["low", "medium", "very high", "high"], "{}_prob"),
        (["cat", "rat", "bat", "gnat"], "P({})"),
        (["No DR", "mild", "Severe", "non-severe"], ".pred_{}"),
        ([1, 2, 3, 4], "p{}"),
        ([0, 5, 10, 11], "prob_class_{}"),
        ([-1, 0, 1, 2], "p_{}"),
        (["A", "B", "C", "D"], "{}"),
    ],
)
def test_columns_meet_their_classes(labels, pattern, order, absent):
    names = [pattern.format(label).replace(" ", "_") for label in labels]
    table = pd.DataFrame(P, columns=names).assign(y=np.array(labels)[Y])[absent != Y]
    expected = log_loss(Y[absent != Y], P[absent != Y], labels=range(4))
    assert loss(table, [names[k] for k in order]) == pytest.approx(expected)


def test_two_columns_meet_theirs():
    data = risks().assign(y=lambda rows: rows.y.map({0: "well", 1: "ill"}), p_well=lambda rows: 1 - rows.risk)
    expected = log_loss(data.y == "ill", data.risk)
    for columns in (["p_ill", "p_well"], ["p_well", "p_ill"]):
        found = loss(data.rename(columns={"risk": "p_ill"}), columns, outcome={"column": "y", "event": "ill"})
        assert found == pytest.approx(expected)


def test_a_guess_stands_only_where_the_predictions_bear_it_out():
    assert loss(DATA.assign(y=np.array(list("abcd"))[Y]), "z*", "logit") == pytest.approx(log_loss(Y, P))
    table = DATA.assign(y=np.array(list("cabd"))[Y])
    with pytest.raises(StudyError, match=r"`outcome\.classes`"):
        loss(table, "z*", "logit")
    assert loss(table, "z*", "logit", outcome={"column": "y", "classes": list("cabd")}) == pytest.approx(log_loss(Y, P))


@pytest.mark.parametrize("label", [-100, -1, 255])
def test_labels_that_mean_ignore(label):
    results = supplied(DATA.assign(y=np.r_[[label] * 9, Y[9:]]), predictions=[{"columns": "z*", "scale": "logit"}])
    assert pick(results.estimates).estimate.log_loss == pytest.approx(log_loss(Y[9:], P[9:]))
    assert "excluded 9 with no recorded outcome" in prose(results)["data"]


@pytest.mark.parametrize("mask", [-np.inf, -1e9, float(np.finfo(np.float32).min)])
def test_masked_logits(mask):
    masked = (np.arange(240) % 3 == 0) & (Y != 3)
    table = DATA.assign(z3=np.where(masked, mask, DATA.z3))
    study = {
        "predictions": [{"columns": "z*", "scale": "logit"}],
        "calibrators": ["temperature", "vector", "dirichlet"],
    }
    results = supplied(table, **study)
    exact = np.where(masked[:, None] & (np.arange(4) == 3), -np.inf, Z)
    expected = -log_softmax(exact, axis=1)[np.arange(240), Y].mean()
    found = results.estimates.query("measure == 'log_loss' and `class` == ''").estimate
    assert found.iloc[0] == pytest.approx(expected)
    assert found.max() < expected + 0.15
    wrong = supplied(table.assign(z3=np.where(np.arange(240) % 3 == 0, mask, DATA.z3)), **study)
    text = prose(wrong)["supplement"]
    assert "For 80 participants, the model ruled out a class" in text
    assert "we moved probabilities of exactly 0 or 1 inwards" in text


def test_rounded_probabilities():
    rounded = pd.DataFrame(P.round(1)).add_prefix("p").assign(y=Y)
    results = supplied(rounded, predictions=[{"columns": "p*"}], calibrators=[])
    np.testing.assert_allclose(results.predictions.filter(like="p_").sum(axis=1), 1)
    assert "we scaled the rounded probabilities" in prose(results)["supplement"]
    with pytest.raises(StudyError, match="sum to"):
        loss(rounded[Y < 3], ["p0", "p1", "p2"])


def test_arrays_in_files_of_their_own(tmp_path):
    for name, array in {"logits": Z, "labels": Y, "later": Z[:5]}.items():
        np.save(tmp_path / f"{name}.npy", array)
    study = {"data": tmp_path / "logits.npy", "predictions": {"columns": "logits", "scale": "logit"}, **QUICK}
    for labels, name in ((Y, "labels"), (Y[::-1], "labels"), (Y, "labels.npy")):
        np.save(tmp_path / "labels.npy", labels)
        results = calibreport.compute(study | {"outcome": name}, cache=tmp_path / "cache")
        assert pick(results.estimates).estimate.log_loss == pytest.approx(log_loss(labels, P))
    results.save(tmp_path / "out")
    assert invoke("apply", tmp_path / "out", tmp_path / "later.npy", "--out", tmp_path / "new.csv")[0] == 0
    np.testing.assert_allclose(pd.read_csv(tmp_path / "new.csv").iloc[:, 4:], results.final().predict_proba(Z[:5]))
    assert invoke("init", tmp_path / "s", "--data", tmp_path / "logits.npy", "--outcome", "labels")[0] == 0
    assert "logits_3 is for the class 3" in invoke("check", tmp_path / "s" / "study.yml")[1]


RISK = risks(240)


@pytest.mark.parametrize(
    ("table", "scales"),
    [
        (RISK.rename(columns={"risk": "y_prob"}).assign(y_pred=(RISK.risk > 0.5) * 1, age=Z[:, 0]), ["probability"]),
        (RISK.assign(logit=logit(RISK.risk), file=[f"{i}.png" for i in range(240)]), ["probability", "logit"]),
        (RISK.assign(risk_pct=100 * RISK.risk).drop(columns="risk"), ["percent"]),
        (pd.DataFrame({"y": RISK.y, "prob_0": 1 - RISK.risk, "prob_1": RISK.risk}), ["probability"]),
        (pd.DataFrame(Z).add_prefix("logit_").assign(y=Y, pred=Z.argmax(axis=1)), ["logit"]),
        (pd.DataFrame(Z).add_prefix("output").assign(y=Y), ["logit"]),
        (
            pd.DataFrame(P, columns=["cat", "dog", "ant", "bee"]).assign(y=np.array(["cat", "dog", "ant", "bee"])[Y]),
            ["probability"],
        ),
        (features().assign(NT_proBNP=Z[:, 0], prednisolone=P[:, 0], pain_score=Y), []),
        (pd.DataFrame(Z).add_prefix("x").assign(y=Y), []),
    ],
)
def test_init_recognises_predictions(table, scales, tmp_path):
    table.to_csv(tmp_path / "data.csv", index=False)
    invoke("init", tmp_path, "--data", tmp_path / "data.csv", "--outcome", "y")
    keys = yaml.safe_load((tmp_path / "study.yml").read_text(encoding="utf-8"))
    assert ([entry["scale"] for entry in keys.get("predictions", [])], "models" in keys) == (scales, not scales)
    assert invoke("check", tmp_path / "study.yml")[0] == 0
