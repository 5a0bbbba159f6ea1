"""The number of fits that `check` foresees, against those that run."""

import re

import numpy as np
import pytest

import calibreport
from calibreport.execution import workers
from calibreport.fitting import store
from calibreport.study.load import load_study
from calibreport.study.review import review
from helpers import features, write_study

BAYES = {"kind": "naive_bayes", "tune": {"var_smoothing": [1e-9, 0.1]}}
UPDATING = {"kind": "external", "data": "other.csv", "update": True}
THREE_ONE_ONE = {"kind": "nested_cv", "folds": 3, "calibration": "fold"}
long = pytest.mark.long


def study_with(folder, **keys):
    table = features(60)[["a", "b"]].assign(y=(np.arange(60) < 6).astype(int))
    table.assign(a=-table.a).to_csv(folder / "other.csv", index=False)
    return write_study(folder, table, **{"predictions": None, "calibrators": ["platt"], **keys})


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"models": ["regression"]}, "22"),
        ({"models": [BAYES], "design": UPDATING}, "7"),
        pytest.param({"models": [BAYES], "calibrators": []}, "36", marks=long),
        pytest.param({"models": [BAYES]}, "at most 72", marks=long),
        pytest.param({"models": [BAYES], "design": THREE_ONE_ONE, "tuning": {"folds": 2}}, "25", marks=long),
        pytest.param({"models": ["regression"], "explain": ["permutation"]}, "28", marks=long),
        pytest.param({"models": ["regression"], "design": {"kind": "holdout", "test": 0.5}}, "5", marks=long),
        pytest.param(
            {"models": ["regression"], "design": {"kind": "optimism", "replicates": 4}}, "at most 36", marks=long
        ),
    ],
)
def test_check_foresees_the_fits_that_run(keys, said, tmp_path, monkeypatch):
    study, candidates, real = study_with(tmp_path, **keys), [], store.run_fit
    assert f"  Model fits: {said}" in review(load_study(study))
    monkeypatch.setattr(store, "run_fit", lambda dataset, fit: candidates.extend(fit.candidates) or real(dataset, fit))
    monkeypatch.setattr(workers, "PATIENCE", np.inf)
    calibreport.compute(study, jobs=1)
    most = int(said.removeprefix("at most "))
    assert len(candidates) == most or (said.startswith("at most") and most / 2 < len(candidates) < most)


def test_a_long_run_shows_the_time_left_for_all_its_fits(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(workers, "_SECONDS_BEFORE_BAR", 0)
    calibreport.compute(study_with(tmp_path, models=[BAYES], design=UPDATING), jobs=1)
    shown = capsys.readouterr().err
    assert re.search(r"Tuning: .* 0/7, about .* left", shown)
    assert re.search(r"Fitting: .* 6/7, about .* left", shown)
