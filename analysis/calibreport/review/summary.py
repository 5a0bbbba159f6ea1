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
from calibreport.statements.base import Say

_MOST = 10
"""Lines under one heading."""
_OF_A_MODEL = ("method", "params", "grid", "class_weight", "predictors", "splines", "interactions", "select", "most")


def _settings(view: View) -> dict[str, Any]:
    steps = view.steps
    main = view.main.question
    if steps.measures.rule:
        threshold = f"chosen, {steps.measures.rule.sensitivity or 'by Youden’s index'}"
    elif view.evaluation.tested.events is not None:
        threshold = exact_percent(steps.measures.threshold)
    else:
        threshold = "none"
    settings = {
        "aim": view.question.aim,
        "primary result": f"{main.primary_measure} of {main.primary.model} under {main.primary.calibrator}",
        "reference": view.question.reference.model if view.question.aim == "comparison" else "none",
        "models": view.question.models,
        "calibrators": view.question.calibrators,
        "design": f"{steps.design.name} (splits: {len(steps.design.splits)})",
        "predictors": [column.name for column in steps.predictors.columns] if steps.predictors else [],
        "threshold": threshold,
        "thresholds": list(steps.measures.thresholds),
        "bins": f"{steps.measures.bins} by {steps.measures.bin_kind}",
        "bootstrap": f"{count(steps.bootstrap.replicates)} replicates at {view.show.level}",
        "refitting of calibrators": steps.bootstrap.refit,
        "cluster": steps.data.cluster,
        "subgroups": [level.key for level in view.layout.levels()],
        "eligibility": [rule.rule for rule in steps.data.ineligible],
        "complete cases": steps.data.complete_case,
        "weights": steps.weights and (steps.weights.prevalence or steps.weights.column),
        "seed": view.index.results.provenance.seed,
        "missing values": f"{steps.imputation.imputations} imputations" if steps.imputation else "no imputations",
        "detection limits": steps.data.detection_limit or "none",
        "small cells": view.manuscript.small_cells or "shown",
        "displays": view.manuscript.main or view.manuscript.displays,
        "calibreport": view.index.results.provenance.versions.get("calibreport"),
    }
    if timed := steps.follow_up:
        settings |= {
            "horizons": timed.horizons,
            "primary horizon": view.index.horizon,
            "censoring by": timed.censoring_by or ("predicted risk" if timed.risk_groups else "none"),
            "time": [timed.time, timed.unit],
            "status codes": timed.codes,
        }
    for step in steps.models:
        settings |= {f"model {step.name}, {key}": getattr(step, key) or "none" for key in _OF_A_MODEL}
    settings |= {f"equation {step.name}": [step.intercept, step.terms, step.bands] for step in steps.equations}
    for cox in (step for step in steps.equations if step.baseline_survival):
        settings[f"equation {cox.name}, baseline survival"] = [survival for _, survival in cox.baseline_survival]
    settings |= {f"predictions {step.name}": [*step.columns, step.scale] for step in steps.supplied}
    return settings | {f"calibrator {step.name}": step.settings for step in steps.calibrators}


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
    """The headline numbers by their labels, with the primary difference and the primary arm's first."""
    numbers = {}
    shown = [view.question.primary_measure, *view.index.headline.summary, "sensitivity", "specificity", "net_benefit"]
    for scope in view.main.sets or [view.main]:
        index = scope.index
        question = scope.question
        for arm in dict.fromkeys([question.primary, *question.arms(calibrators=question.first_calibrators)]):
            for name in shown:
                if index.has(arm, name):
                    where = ", ".join(filter(None, [index.set_name, arm.model, scope.names.calibrator(arm.calibrator)]))
                    numbers[f"{where}: {index.measures[name].label}"] = scope.show.cell(index.estimate(arm, name))
        if question.aim in ("recalibration", "comparison"):
            against = question.reference if question.aim == "comparison" else None
            primary = scope.show.cell(index.difference(question.primary, question.primary_measure, against))
            numbers = {f"{index.set_name} primary difference".strip(): primary} | numbers
    return numbers


def _conclusions(view: View, folder: Path) -> str:
    """The abstract's conclusions: from the draft's Word file if it is there, or else as this release words them."""
    prose = Prose(view, [BUNDLE / "templates"], "")
    opening = as_read(prose.wording.say(Say("abstract.conclusions")))
    lines = lines_of(open_document(folder / "report.docx")) if (folder / "report.docx").is_file() else []
    if not any(line.startswith(opening) for line in lines):
        lines = as_read(prose.fill("abstract")).splitlines()
    conclusions = next(line for line in lines if line.startswith(opening))
    return " ".join(conclusions.removeprefix(opening).split())


def _changes(title: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    pairs = ((key, old[key], new[key]) for key in new if key in old and old[key] != new[key])
    lines = [f"  {key}: {setting(before)} → {setting(after)}" for key, before, after in pairs]
    if lines:
        yield f"{title}:"
    elif old.keys() == new.keys():
        yield f"{title}: no change"
    else:
        yield f"{title}: no change in what both hold"
    yield from (line.replace("\u00a0", " ") for line in lines[:_MOST])
    if lines[_MOST:]:
        yield f"  ... and {len(lines) - _MOST} more"


def summary(old: Path, new: Path) -> Iterator[str]:
    views = [View(Results.read(folder)) for folder in (old, new)]
    for title, facts in (("Settings", _settings), ("Data", _data), ("Headline numbers", _numbers)):
        yield from _changes(title, *map(facts, views))
    before, after = map(_conclusions, views, (old, new))
    if before == after:
        yield "Conclusions: no change"
    else:
        yield from ("Conclusions:", f"  was: {before}", f"  now: {after}")
