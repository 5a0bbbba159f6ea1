"""Which model and calibrator are published, and that every way to a risk takes those."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.special import expit, logit

import calibreport
from browser import PHONE, chromium, needs_browser, opened
from calibreport import StudyError
from calibreport.core.bundle import BUNDLE
from calibreport.report.pages.calculator import calculator
from calibreport.results.steps import DesignStep
from helpers import QUICK, ROOT, features, fitted, invoke, prose, risks, supplied, written

TWO_SETS = ROOT / "tests" / "fixtures" / "defaults" / "update-two-sets"
INTERCEPTS = {"A": 1.1939, "B": -1.1046}
"""From offset logistic fits by a separate Newton solver."""
PARTS = ["train", "train", "calibration", "test"]
ONE_TEST = [{"kind": "holdout"}, {"kind": "column", "column": "part"}]


def words(results):
    return " ".join(" ".join(prose(results).values()).split())


def assert_publishes_what_it_tested(results, table):
    tested = results.predictions.query("partition == 'test' and calibrator == 'platt'")
    found = results.final(calibrator="platt").predict_proba(table.iloc[tested.row])[:, 1]
    np.testing.assert_allclose(found, tested.risk, rtol=1e-9)


@pytest.mark.parametrize(("design", "model"), [(ONE_TEST[0], "regression"), (ONE_TEST[1], "naive_bayes")])
def test_the_published_model_is_the_tested_one(design, model):
    table = features().assign(part=np.resize(PARTS, 240))
    results = fitted(table, design=design, models=[model], predictors=["a", "b"], calibrators=["platt"])
    assert_publishes_what_it_tested(results, table)


@pytest.mark.parametrize("design", ONE_TEST)
def test_the_published_calibrator_of_supplied_risks_is_the_tested_one(design):
    table = risks().assign(part=np.resize(PARTS, 400))
    results = supplied(table, design=design, calibrators=["platt"])
    assert_publishes_what_it_tested(results, table)
    text = words(results)
    assert "we kept the fits that were tested" in text
    assert not re.search("not (itself|themselves) evaluated", text)


def test_the_final_rows_give_away_no_masked_count():
    table = risks().assign(part=["calibration"] * 20 + ["train"] * 180 + ["test"] * 200)
    results = supplied(table, design=ONE_TEST[1], report={"small_cells": 11})
    (step,) = results._results.steps_of(DesignStep)
    assert step.final.calibrate.model_dump()["events"] == "<11"


def updated(**keys):
    study = yaml.safe_load((TWO_SETS / "study.yml").read_text())
    study["design"]["sets"] = {name: TWO_SETS / file for name, file in study["design"]["sets"].items()}
    return calibreport.compute(study | {"data": TWO_SETS / "data.csv", **QUICK, **keys}, jobs=1)


@pytest.fixture(scope="module")
def two_sets():
    return updated()


@pytest.fixture(scope="module")
def new():
    return pd.read_csv(TWO_SETS / "a.csv").head(5)


def test_each_updated_set_has_its_own_final_calibrator(two_sets, new):
    stored = two_sets.parameters.query("fold == 'final'").set_index("set").value
    assert stored.to_dict() == pytest.approx(INTERCEPTS, abs=5e-5)
    before = logit(two_sets.final(calibrator="none").predict_proba(new)[:, 1])
    for name, intercept in stored.items():
        np.testing.assert_allclose(two_sets.final(set=name).predict_proba(new)[:, 1], expit(before + intercept))
    with pytest.raises(StudyError, match=r"own updated calibrator \('A', 'B'\)"):
        two_sets.final(calibrator="intercept")
    text = words(two_sets)
    assert "each external set has a final recalibration" in text
    assert re.search(r"A data gave [^;]*1\.19\d* \+ z\).*B data gave [^;]*1\.10\d* \+ z\)", text)


def test_apply_asks_for_the_set(two_sets, new, tmp_path):
    two_sets.save(tmp_path)
    new.to_csv(file := tmp_path / "new.csv", index=False)
    for source in ("results.json", "calibrators.json"):
        status, printed = invoke("apply", tmp_path, file, "--calibrator", "intercept")
        assert (status, "--set" in printed) == (2, True)
        assert "there is no set 'C'" in invoke("apply", tmp_path, file, "--set", "C")[1]
        out = tmp_path / f"{source}.csv"
        assert "as updated in B" in invoke("apply", tmp_path, file, "--set", "b", "--out", out)[1]
        np.testing.assert_allclose(pd.read_csv(out).calibrated_risk, two_sets.final(set="B").predict_proba(new)[:, 1])
        (tmp_path / source).unlink()


@pytest.mark.long
def test_a_chosen_threshold_is_the_set_s_own():
    results = updated(threshold="youden", calibrators=["isotonic"])
    chosen = results.parameters.query("fold == 'final' and calibrator == 'isotonic'").set_index("set").value
    assert {name: results.final(set=name).threshold for name in "AB"} == chosen.to_dict()
    with pytest.raises(StudyError, match="own updated threshold"):
        results.final(calibrator="none")


@needs_browser
@pytest.mark.long
def test_the_calculator_asks_for_the_set(two_sets, new, tmp_path):
    html = calculator(written(two_sets).view, "Title", [BUNDLE / "templates"])
    (file := tmp_path / "calculator.html").write_text(html, encoding="utf-8")
    with chromium() as browser, opened(browser, file, PHONE) as page:
        for label in page.locator(".field > label").all_inner_texts():
            page.get_by_label(label, exact=True).fill(str(new.at[0, label.lower()]))
        assert "Choose the setting" in page.inner_text("#note")
        for name in INTERCEPTS:
            page.select_option("#set", label=name)
            expected = two_sets.final(set=name).predict_proba(new)[0, 1]
            assert float(page.get_attribute("#risk", "data-risk")) == pytest.approx(expected)
