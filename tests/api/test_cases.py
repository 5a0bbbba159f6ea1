"""Inputs that break other tools, and their kinds."""

import json
import re

import numpy as np
import pytest

import calibreport
from calibreport import StudyError
from helpers import CASES, QUICK, features, fitted, pick, prose, risks, supplied

EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
MESSAGES = {
    "single-class-outcome": "has one class only",
    "logits-given-as-risk": r"column 'risk': its values run from -\d.* to \d.*declare `scale: logit`",
}
SAID = {
    "worse-than-chance": ["ran against the outcome", "no finite positive temperature was optimal"],
    "risk-exactly-0-or-1": ["away from 0 and 1", "may be sensitive to this bound"],
    "event-level": ["“Died” as the event"],
    "perfect-separation": [
        "separated the outcomes completely",
        "Platt’s smoothed outcomes",
        "same in every bootstrap sample",
    ],
    "gbk-encoding": ["GB18030", "“死亡” as the event", "结局"],
}


def compute(case):
    """The expected values have risks clipped at 1e-12."""
    outcome = {"column": case["outcome"], "event": case["event"]}
    return calibreport.compute(
        {"data": CASES / case["file"], "outcome": outcome, "predictions": [case["risk"]], "clip": 1e-12, **QUICK}
    )


@pytest.mark.parametrize("name", EXPECTED)
def test_case(name):
    case = EXPECTED[name]
    if case["expect"] == "error":
        with pytest.raises(StudyError, match=MESSAGES[name]):
            compute(case)
        return
    results = compute(case)
    found = pick(results.estimates).estimate[["auc", "brier", "log_loss", "calibration_slope", "calibration_intercept"]]
    final = results.parameters.query("parameter == 'temperature' and fold == 'final' and note == ''").value
    assert found.dropna().to_dict() | dict(zip(["temperature"], final, strict=False)) == pytest.approx(
        case["values"], abs=1e-6
    )
    text = " ".join(prose(results).values())
    assert [words for words in SAID.get(name, []) if words not in text] == []


@pytest.mark.parametrize(
    "values", [[0.3], [0.5], [0.0], [0.0, 1.0], [0.2, 0.2, 0.2, 0.9], [1e-300, 1e-200, 0.5]], ids=str
)
def test_constant_tied_and_extreme_risks_give_a_value_or_a_reason(values):
    results = supplied(risks(60).assign(risk=np.resize(values, 60)))
    for table in (results.estimates, results.differences):
        assert (table.note[table.estimate.isna() | table.lower.isna()] != "").all()
    assert results.predictions.risk.between(0, 1).all()
    assert "nan" not in " ".join(prose(results).values()).split()


def test_huge_logits():
    data = risks(100).assign(risk=lambda rows: 2000 * (rows.risk - 0.3))
    results = supplied(data, predictions=[{"column": "risk", "scale": "logit"}])
    assert pick(results.estimates).estimate.log_loss > 20
    assert pick(results.estimates, "temperature").estimate.log_loss < 0.7


def test_rows_without_an_outcome_or_a_prediction_are_counted():
    data = risks(100).astype(object)
    data.loc[[0, 1, 2], "y"] = [None, "NA", "?"]
    data.loc[[2, 3], "risk"] = None
    results = supplied(data)
    assert results.predictions.row.min() == 4
    assert re.search(
        r"Of 100 .* 3 with no recorded outcome and 1 with a missing prediction, leaving 96", prose(results)["data"]
    )


def test_a_class_too_small_for_the_inner_folds():
    data = features(60).assign(y=[1] * 3 + [0] * 57)
    with pytest.raises(StudyError, match=r"tuning\.folds: 3 folds but only 2 rows .* among the training rows"):
        fitted(data, design="holdout", models=["logistic"])


@pytest.mark.parametrize(
    ("factor", "scale", "hint"),
    [
        (100, "probability", "`scale: percent`"),
        (1, "percent", "`scale: probability`"),
        (1, "logit", "`scale: probability`"),
    ],
)
def test_a_wrong_scale(factor, scale, hint):
    with pytest.raises(StudyError, match=hint):
        supplied(risks().eval("risk = risk * @factor"), predictions=[{"column": "risk", "scale": scale}])
