"""The files for sharing give nobody away. Each recovery is shown to work on the exact results, and then to fail."""

import itertools
import json
import re
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import calibreport
from calibreport.api.computing import analyse
from calibreport.study.load import load_study
from helpers import QUICK, fitted, pick, prose, risks, supplied, written
from plotted import figures_of

RANGES = {"age": range(40, 81), "pressure": range(100, 181), "score": range(6), "male": range(2)}
EVERYONE = pd.DataFrame(list(itertools.product(*RANGES.values())), columns=list(RANGES))
"""What a search runs through: every patient that there could be."""
RULE = {"age": 0.04731, "pressure": 0.013579, "score": 0.2917, "male": 0.4103}


def patients(n, seed=0):
    return EVERYONE.sample(n, random_state=seed, ignore_index=True)


def exact_and_shared(study, table):
    with mock.patch("calibreport.api.run.for_sharing", lambda results, *_: results):
        exact = analyse(load_study(study | QUICK), table, 1, None)
    return exact, analyse(load_study(study | QUICK), table, 1, None)


def recovered(leaked, of_everyone, table):
    """How many of the study's patients are the only possible source of one of the `leaked` numbers."""
    matches = (np.flatnonzero(np.isclose(of_everyone, value, rtol=1e-9, atol=0)) for value in leaked)
    identified = EVERYONE.iloc[[at[0] for at in matches if len(at) == 1]].drop_duplicates()
    return len(identified.merge(table[list(RANGES)]))


def numbers_in(analysis, folder):
    analysis.save(folder)
    texts = [file.read_text() for file in folder.iterdir() if not file.name.startswith((".", "predictions"))]
    return np.unique([float(number) for number in re.findall(r"-?\d+\.\d+(?:e-?\d+)?", " ".join(texts))])


def test_no_patient_follows_from_the_steps_of_a_baseline_hazard():
    table, generator = patients(180), np.random.default_rng(1)
    hazard = 0.002 * np.exp(table[list(RULE)] @ pd.Series(RULE) - 2)
    ends = generator.exponential(size=(2, len(table))) / [hazard, np.full(len(table), 0.05)]
    table = table.assign(time=ends.min(axis=0), status=1 + ends.argmin(axis=0))
    outcome = {"column": "status", "time": "time", "time_unit": "years", "competing": 2}
    study = {"outcome": outcome, "horizons": [8], "models": ["cox"], "predictors": list(RANGES), "calibrators": []}
    n_recovered, every_risk, values = [], [], {name: EVERYONE[name].to_numpy(float) for name in RANGES}
    for analysis in exact_and_shared(study, table):
        (equation,) = analysis._results.equations
        steps = np.array([step for step in equation.hazards.event if step])
        n_recovered.append(recovered(-np.diff(1 / steps), np.exp(equation.sums(values)[0]), table))
        every_risk.append(expit(equation.logits(values)))
    assert n_recovered[0] > 30
    assert n_recovered[1] == 0
    assert np.abs(every_risk[0] - every_risk[1]).max() < 0.001


@pytest.mark.parametrize("calibrator", ["isotonic", "histogram", "venn_abers", "spline"])
def test_no_patient_follows_from_the_knots_of_a_calibrator(calibrator, tmp_path):
    table, logits = patients(401), (EVERYONE @ pd.Series(RULE) - 6).to_numpy()
    table["y"] = (np.random.default_rng(1).random(len(table)) < expit(table @ pd.Series(RULE) - 6)).astype(int)
    model = {"name": "Rule", "kind": "equation", "intercept": -6, "terms": RULE}
    study = {"outcome": "y", "models": [model], "calibrators": [calibrator], "threshold": "youden"}
    exact, shared = exact_and_shared(study, table)
    n_recovered = []
    for name, analysis in (("exact", exact), ("shared", shared)):
        leaked = numbers_in(analysis, tmp_path / name)
        of_patients = (table[list(RANGES)] @ pd.Series(RULE) - 6).to_numpy()
        near = [
            value for value in leaked if np.isclose([of_patients, expit(of_patients)], value, rtol=1e-9, atol=0).any()
        ]
        n_recovered.append(recovered(near, logits, table) + recovered(near, expit(logits), table))
    assert n_recovered[0] >= 3
    assert n_recovered[1] == 0
    new = patients(3000, seed=2)
    moved = np.abs(exact.final().predict_proba(new) - shared.final().predict_proba(new))[:, 1]
    at_an_edge = 0 if calibrator == "spline" else 0.03
    assert np.mean(moved >= 0.001) <= at_an_edge


def test_no_file_holds_an_extreme_value_or_a_rows_own_risk(tmp_path):
    generator = np.random.default_rng(3)
    table = pd.DataFrame({"a": generator.normal(60, 9, 150), "b": generator.lognormal(1, 0.5, 150)})
    table["y"] = (generator.random(150) < expit((table.a - 60) / 6)).astype(int)
    analysis = fitted(table, calibrators=["isotonic"], report={"aim": "development"})
    stored = numbers_in(analysis, tmp_path)
    uncalibrated = analysis.predictions.query("calibrator == 'none'").risk
    for secret in (table[["a", "b"]].agg(["min", "max"]).to_numpy().ravel(), uncalibrated.to_numpy()):
        assert not np.isclose(stored[:, None], secret, rtol=1e-9, atol=0).any()


def test_a_group_under_ten_rows_has_no_estimate_no_curve_and_no_count_of_events():
    table = risks(300).assign(ward=["alone"] + ["few"] * 9 + ["ten"] * 10 + ["rest"] * 280)
    analysis = supplied(table, subgroups=["ward"], calibrators=["platt"])
    for level in ("alone", "few"):
        rows = pick(analysis.estimates, subgroup=f"ward={level}")
        assert rows[["estimate", "lower", "upper", "events"]].isna().all(axis=None)
        assert set(rows.note) == {"Withheld: the group has fewer than 10 rows."}
        assert f"ward={level}" not in {curve["subgroup"] for curve in json.loads(analysis._results.to_json())["curves"]}
    assert pick(analysis.estimates, subgroup="ward=ten").estimate["brier"] == pytest.approx(
        ((table.risk - table.y)[10:20] ** 2).mean()
    )
    assert "no estimates for a group of fewer than ten participants" in prose(analysis)["supplement"]
    report = written(analysis)
    report.figures = {name: figure for name, figure in report.figures.items() if name == "supplement-subgroups-1"}
    assert len(figures_of(report)["supplement-subgroups-1"]) >= 4


def test_a_test_set_under_ten_rows_is_refused():
    table = risks(200).assign(part=["test"] * 8 + ["train"] * 192, y=lambda rows: np.resize([0, 1], len(rows)))
    with pytest.raises(calibreport.StudyError, match="only 8 rows in the test data"):
        supplied(table, design={"kind": "column", "column": "part"})
