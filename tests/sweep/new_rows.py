"""Checks that every way from a new row to its risk gives the same one."""

import shutil

import numpy as np
import pandas as pd
import pytest

from browser import opened
from calibreport import StudyError
from calibreport.core.bundle import BUNDLE
from calibreport.report.pages.calculator import calculator
from calibreport.results.stored_models import StoredModels
from calibreport.sharing import baseline
from helpers import invoke
from sweep.cohorts import CLASSES
from sweep.factors import MAIN, export_of, is_exported
from sweep.trial import read_csv, succeeds

_SAME = {"rtol": 0, "atol": 1e-9}


def _updated(trial):
    """Where each set has its own calibrator, what names one set's for the arm that the paper is about."""
    if trial.choice["sets"] != "updated":
        return {}
    return {"set": "Boston", "calibrator": StoredModels.read(trial.output).default.calibrator}


def _applied(trial, name, source, *options, file="new.csv"):
    """The columns that `apply` adds to a file."""
    out = trial.folder / f"applied-{name}.csv"
    if (updated := _updated(trial)) and updated["calibrator"] != "none":
        options = ("--set", updated["set"], "--calibrator", updated["calibrator"], *options)
    if not out.exists():
        succeeds("apply", source, trial.folder / file, "--out", out, *options)
    return read_csv(out).iloc[:, len(pd.read_csv(trial.folder / file).columns) :]


def _with_study(trial):
    return _applied(trial, "with-study", trial.output, "--study", trial.study)


def _risks(trial, applied):
    """The arm's own, which come last: a column for the event, or one for each class."""
    values = applied.drop(columns=["horizon", "risk_note"], errors="ignore").to_numpy(dtype=float)
    return values[:, -len(CLASSES) :] if trial.choice["outcome"] == "classes" else values[:, -1:]


def _supplied(trial):
    return next((one for one in trial.keys.get("predictions", []) if one["name"] == MAIN), None)


def apply_gives_the_same_with_and_without_the_study(trial):
    whole, new = _with_study(trial), pd.read_csv(trial.folder / "new.csv")
    new = new.loc[new.index.repeat(len(trial.horizons))].reset_index(drop=True)
    complete = new.notna().all(axis=1)
    usable = complete & (new["b"] < 2)
    assert np.isfinite(_risks(trial, whole)[usable]).all(), f"a complete row got no risk: {whole.get('risk_note')}"
    has_equation = any(equation["model"] == MAIN for equation in trial.stored["equations"])
    if not (has_equation or _supplied(trial) or trial.choice["model"] in ("equation", "published_cox", "points")):
        named = ("--set", "Boston") if _updated(trial) else ()
        status, printed = invoke("apply", trial.output, trial.folder / "new.csv", *named)
        assert (status, "Add --study" in printed) == (2, True), printed
        return
    sources = {"alone": trial.output}
    if has_equation or (_supplied(trial) and trial.stored["final_calibrators"]):
        sources["passed-on"] = trial.folder / "passed-on"
        shutil.copytree(trial.output, sources["passed-on"], ignore=shutil.ignore_patterns("results.json", "*.csv"))
    # Only the study's data can impute.
    rows = complete if trial.stored["intake"]["imputes"] else slice(None)
    for name, source in sources.items():
        risks = _risks(trial, _applied(trial, name, source))
        np.testing.assert_allclose(risks[rows], _risks(trial, whole)[rows], **_SAME, err_msg=name)


def apply_gives_each_row_of_an_export_the_risk_of_its_case(trial):
    if not is_exported(trial.choice):
        return
    file = export_of("new.csv")
    export = pd.read_csv(trial.folder / file)
    cases = pd.factorize(export["record"])[0] if "record" in export else export.index
    found = _risks(trial, _applied(trial, "export", trial.output, "--study", trial.study, file=file))
    by_case = _risks(trial, _with_study(trial)).reshape(-1, len(trial.horizons), found.shape[1])
    np.testing.assert_allclose(found, by_case[cases].reshape(found.shape), **_SAME)


def final_gives_what_apply_does(trial):
    no_risks = trial.choice["model"] in ("margin", "score") and trial.choice["calibrators"] == "none"
    if len(trial.horizons) > 1 or no_risks:
        with pytest.raises(StudyError, match="several horizons" if len(trial.horizons) > 1 else "no risk"):
            trial.analysis.final()
        return
    expected, new = _risks(trial, _with_study(trial)), pd.read_csv(trial.folder / "new.csv")
    found = trial.analysis.final(**_updated(trial)).predict_proba(new)[:, -expected.shape[1] :]
    np.testing.assert_allclose(found, expected, **_SAME)


def apply_gives_the_risks_that_were_validated(trial):
    """Under these two designs, the model that predictions.csv holds is the final one."""
    file = {"external": "boston.csv", "optimism": "data.csv"}.get(trial.choice["design"])
    if not file or trial.choice["model"] in ("margin", "score"):
        return
    applied = _applied(trial, "validated", trial.output, "--study", trial.study, "--calibrator", "none", file=file)
    partition = "test" if trial.choice["design"] == "external" else "train"
    rows = trial.predictions.query("model == @MAIN and calibrator == 'none' and repeat == 1")
    rows = rows[rows["partition"] == partition]
    rows = rows[rows["set"] == "Boston"] if "set" in rows else rows
    if trial.stored["intake"]["imputes"]:  # An incomplete row gets other random draws.
        rows = rows[pd.read_csv(trial.folder / file).notna().all(axis=1)[rows["row"]].to_numpy()]
    horizons = trial.keys.get("horizons", [])
    places = rows["row"] * len(horizons) + rows["horizon"].map(horizons.index) if horizons else rows["row"]
    # A Cox model's baseline is stored in round steps.
    rounded = trial.choice["model"] == "cox" and trial.choice["outcome"] != "horizon"
    tolerance = _SAME | {"atol": baseline.TOLERANCE} if rounded else _SAME
    np.testing.assert_allclose(_risks(trial, applied)[places], rows.filter(regex="^risk$|^p_"), **tolerance)


def calculator_gives_what_apply_does(trial):
    """Without a browser, the page is only made."""
    html = calculator(trial.prose.view, "Title", [BUNDLE / "templates"])
    if not (html and trial.browser):
        return
    (file := trial.folder / "calculator.html").write_text(html, encoding="utf-8")
    new = pd.read_csv(trial.folder / "new.csv").assign(risk=_risks(trial, _with_study(trial))[:, 0]).dropna()
    with opened(trial.browser, file) as page:
        if page.locator("#set").count():
            page.select_option("#set", label="Boston")
        labels = page.locator(".field > label").all_inner_texts()
        for row in new.head(4).to_dict("records"):
            for label in labels:
                field, value = page.get_by_label(label, exact=True), row[label.lower()]
                if isinstance(value, str):
                    field.select_option(label=value)
                else:
                    field.fill(str(value))
            shown = page.locator("#risk").get_attribute("data-risk")
            assert shown, f"the calculator gives no risk: {page.locator('#note').inner_text()}"
            np.testing.assert_allclose(float(shown), row["risk"], **_SAME)
