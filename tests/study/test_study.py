"""A mistake gives one message that names the key and a way forward."""

import pytest

import calibreport
from calibreport import StudyError
from helpers import QUICK, command, features, risks, write_study

MISTAKES = [
    ({"calibrator": ["platt"]}, r"calibrator: unknown key. Did you mean 'calibrators'\?"),
    ({"bootstrap": {"replicats": 100}}, r"bootstrap.replicats: unknown key. Did you mean 'replicates'\?"),
    ({"models": ["logistic", "svm_rfb"]}, r"models\[2\].kind: 'svm_rfb' is not known. Did you mean 'svm_rbf'"),
    ({"models": [{"kind": "knn", "params": {"neighbors": 3}}]}, "params.neighbors: .* Did you mean 'n_neighbors'"),
    ({"models": [{"kind": "logistic", "tune": {"C": [1, -1]}}]}, "tune.C: The 'C' parameter"),
    ({"models": ["logistic", "logistic"]}, "the name 'logistic' is taken"),
    ({"outcome": "yy"}, "outcome: there is no column 'yy' in the data. Did you mean 'y'"),
    ({"outcome": {"column": "y", "event": "dead"}}, "'dead' does not occur in 'y'"),
    ({"outcome": "a"}, "different values"),
    ({"threshold": 50}, "threshold: found 50. Give a risk between 0 and 1"),
    (
        {"design": {"kind": "nested_cv", "folds": 100}},
        r"design.folds: 100 folds but only \d+ rows with the outcome '1'",
    ),
    ({"design": {"kind": "holdout", "folds": 3}}, "holdout has no such key"),
    ({"design": "cross_fit"}, "for supplied predictions"),
    ({"design": {"kind": "column", "column": "group"}}, "'group' holds 'east', 'north', 'south'"),
    ({"predictors": ["a", "y"]}, "'y' is the outcome"),
    ({"calibrators": [{"kind": "platt", "objective": "ece"}]}, "platt has no such key"),
    ({"predictions": [{"column": "a"}]}, "column 'a': its values run from .* declare `scale: logit`"),
    ({"predictions": [{"name": "m"}]}, "give either `column` or `columns`"),
]


@pytest.mark.parametrize(("keys", "message"), MISTAKES, ids=[message[:40] for _, message in MISTAKES])
def test_mistakes(keys, message):
    with pytest.raises(StudyError, match=message):
        calibreport.compute({"outcome": "y", **QUICK, **keys}, features(120))


def test_the_command_exits_with_2_and_no_traceback(tmp_path):
    answer = command("compute", write_study(tmp_path, risks(), outcome="died"))
    assert answer.returncode == 2
    assert answer.stderr.count("\n") == 1
    assert "study.yml: outcome: there is no column 'died' in data.csv" in answer.stderr
    assert not (tmp_path / "output").exists()
