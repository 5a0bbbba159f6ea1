"""What differs between two output folders, in a screenful."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from calibreport.core.bundle import BUNDLE
from calibreport.report.markdown import as_read
from calibreport.report.numbers import count, exact_percent, setting
from calibreport.report.prose import Prose
from calibreport.report.view import View
from calibreport.results import Results
from calibreport.results.counts import Masked
from calibreport.review.word import lines_of, open_document

_MOST = 10
"""Lines under one heading."""
_OF_A_MODEL = ("method", "params", "grid", "class_weight", "predictors", "splines", "interactions", "select", "most")
_CONCLUSIONS = "Conclusions."


def _settings(view: View) -> dict[str, Any]:
    steps, main = view.steps, view.main.question
    threshold = exact_percent(view.steps.measures.threshold) if view.evaluation.tested.events is not None else "none"
    found = {
        "aim": view.question.aim,
        "primary result": f"{main.primary_measure} of {main.primary.model} under {main.primary.calibrator}",
        "reference": view.question.reference.model if view.question.aim == "comparison" else "none",
        "models": view.question.models,
        "calibrators": view.question.calibrators,
        "design": f"{view.steps.design.name} (splits: {len(view.steps.design.splits)})",
        "predictors": [column.name for column in steps.predictors.columns] if steps.predictors else [],
        "threshold": f"chosen, {view.steps.measures.rule.sensitivity or 'by Youden’s index'}"
        if view.steps.measures.rule
        else threshold,
        "thresholds": list(steps.measures.thresholds),
        "bins": f"{steps.measures.bins} by {steps.measures.bin_kind}",
        "bootstrap": f"{count(steps.bootstrap.replicates)} replicates at {view.show.level}",
        "refitting of calibrators": steps.bootstrap.refit,
        "cluster": view.steps.data.cluster,
        "subgroups": [level.key for level in view.layout.levels()],
        "eligibility": [rule.rule for rule in view.steps.data.ineligible],
        "complete cases": view.steps.data.complete_case,
        "weights": steps.weights and (steps.weights.prevalence or steps.weights.column),
        "seed": view.index.results.provenance.seed,
        "missing values": f"{steps.imputation.imputations} imputations" if steps.imputation else "no imputations",
        "detection limits": view.steps.data.detection_limit or "none",
        "small cells": view.manuscript.small_cells or "shown",
        "displays": view.manuscript.main or view.manuscript.displays,
        "calibreport": view.index.results.provenance.versions.get("calibreport"),
    }
    if timed := steps.follow_up:
        found |= {
            "horizons": timed.horizons,
            "primary horizon": view.index.horizon,
            "censoring by": timed.censoring_by or "none",
        }
        found |= {"time": [timed.time, timed.unit], "status codes": timed.codes}
    for step in steps.models:
        found |= {f"model {step.name}, {key}": getattr(step, key) or "none" for key in _OF_A_MODEL}
    found |= {f"equation {step.name}": [step.intercept, step.terms, step.bands] for step in steps.equations}
    found |= {f"predictions {step.name}": [*step.columns, step.scale] for step in steps.supplied}
    return found | {f"calibrator {step.name}": step.settings for step in steps.calibrators}


def _data(view: View) -> dict[str, Any]:
    provenance = view.index.results.provenance
    return {
        "file (SHA-256)": provenance.data_sha256[:12],
        "external files (SHA-256)": (provenance.external_sha256 or "none")[:12],
        "outcome": [view.steps.data.outcome, *view.index.classes[:12]],
        "records": "masked" if isinstance(view.steps.data.rows_read, Masked) else view.steps.data.rows_read,
        "analysed": view.steps.data.n,
        "events": view.evaluation.events(view.steps.data),
        "tested": view.evaluation.tested.n,
    }


def _numbers(view: View) -> dict[str, Any]:
    """The primary arm's come first."""
    found, shown = (
        {},
        [view.question.primary_measure, *view.index.headline.summary, "sensitivity", "specificity", "net_benefit"],
    )
    for one in view.main.sets or [view.main]:
        arms = dict.fromkeys([one.question.primary, *one.question.arms(calibrators=one.question.first_calibrators)])
        for arm, name in ((arm, name) for arm in arms for name in shown if one.index.has(arm, name)):
            where = ", ".join(filter(None, [one.index.set_name, arm.model, one.names.calibrator(arm.calibrator)]))
            found[f"{where}: {one.index.measures[name].label}"] = one.show.cell(one.index.estimate(arm, name))
        if one.question.aim in ("recalibration", "comparison"):
            against = one.question.reference if one.question.aim == "comparison" else None
            primary = one.show.cell(one.index.difference(one.question.primary, one.question.primary_measure, against))
            found = {f"{one.index.set_name} primary difference".strip(): primary} | found
    return found


def _conclusions(view: View, folder: Path) -> str:
    """As the draft itself put them, if its Word file is there. Otherwise as this release words them."""
    lines = lines_of(open_document(folder / "report.docx")) if (folder / "report.docx").is_file() else []
    if not any(line.startswith(_CONCLUSIONS) for line in lines):
        lines = as_read(Prose(view, [BUNDLE / "templates"], "").fill("parts/abstract")).splitlines()
    return " ".join(next(one for one in lines if one.startswith(_CONCLUSIONS)).removeprefix(_CONCLUSIONS).split())


def _changes(title: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    pairs = ((key, old[key], new[key]) for key in new if key in old and old[key] != new[key])
    lines = [f"  {key}: {setting(before)} → {setting(after)}" for key, before, after in pairs]
    yield f"{title}:" if lines else f"{title}: no change" + " in what both hold" * (old.keys() != new.keys())
    yield from (line.replace("\u00a0", " ") for line in lines[:_MOST])
    if lines[_MOST:]:
        yield f"  ... and {len(lines) - _MOST} more"


def summary(old: Path, new: Path) -> Iterator[str]:
    views = [View(Results.read(folder)) for folder in (old, new)]
    for title, facts in (("Settings", _settings), ("Data", _data), ("Headline numbers", _numbers)):
        yield from _changes(title, *map(facts, views))
    before, after = map(_conclusions, views, (old, new))
    yield from (
        ["Conclusions: no change"] if before == after else ["Conclusions:", f"  was: {before}", f"  now: {after}"]
    )
