"""Holds a study's final regression to what R's rms gives."""

import numpy as np
import pytest

from calibreport.report.figures.nomogram import Scale
from calibreport.results.index import Index

EXACT = 1e-10
ALL_ROWS = {"kind": "nested_cv", "folds": 2}
"""A quick design whose final model is fitted to every row."""


def by_term(results, column="estimate"):
    return dict(zip(results.coefficients.term, results.coefficients[column], strict=True))


def first_risks(results, table):
    return results.final().predict_proba(table[:8])[:, 1].tolist()


def final_fit(results):
    return Index(results._results).steps.final_fits["regression"]


def near(values, tolerance=EXACT):
    return pytest.approx(values, rel=tolerance, abs=0)


def assert_odds_ratios(results, expected, tolerance):
    ratios = results.odds_ratios
    assert len(ratios) == len(expected["odds_ratios"])
    for theirs in expected["odds_ratios"]:
        at = "; ".join(f"{key}={value}" for key, value in theirs.get("at", {}).items())
        rows = ratios[(ratios.predictor == theirs["predictor"]) & (ratios["at"] == at)].to_dict("records")
        (ours,) = (row for row in rows if row["to"] == pytest.approx(theirs["to"]))
        assert ours["from"] == pytest.approx(theirs["from"])
        limits = [theirs["odds_ratio"], theirs["lower"], theirs["upper"]]
        assert [ours["estimate"], ours["lower"], ours["upper"]] == near(limits, tolerance)
        # A far tail magnifies the relative error of its statistic by about half the statistic.
        p_values = [theirs["p_value"], expected["joint_wald"][theirs["predictor"]]["p_value"]]
        assert [ours["p_value"], ours["joint_p_value"]] == pytest.approx(p_values, rel=1000 * tolerance, abs=1e-300)


def assert_nomogram(equation, axes, tolerance):
    inputs = {predictor.name: predictor for predictor in equation.inputs}
    points = {}
    for name, axis in axes.items():
        codes = [inputs[name].levels.index(value) if isinstance(value, str) else value for value in axis["values"]]
        unshifted = Scale(equation).points(inputs[name], np.array(codes, dtype=float))
        points[name] = unshifted - unshifted.min()
    for name, axis in axes.items():
        scaled = 100 * points[name] / max(map(max, points.values()))
        assert list(scaled) == pytest.approx(axis["points"], rel=tolerance, abs=tolerance)


def assert_as_in_rms(results, table, expected, tolerance=EXACT):
    (equation,) = results._results.equations
    assert by_term(results) == near(expected["coefficients"], tolerance)
    assert by_term(results, "se") == near(expected["standard_errors"], tolerance)
    knots = {predictor.name: predictor.knots for predictor in equation.inputs if predictor.knots}
    assert knots == {name: near(positions, tolerance) for name, positions in expected["knots"].items()}
    assert first_risks(results, table) == near(expected["first_risks"], tolerance)
    assert final_fit(results).aic == near(2 * (len(expected["coefficients"]) - expected["log_likelihood"]), tolerance)
    assert_odds_ratios(results, expected, tolerance)
    assert_nomogram(equation, expected.get("nomogram", {}), tolerance)
