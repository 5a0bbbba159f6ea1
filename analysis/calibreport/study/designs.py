"""From a study's `design` to the object that yields its splits."""

import re
from collections.abc import Sequence

from calibreport.core.errors import StudyError, listing
from calibreport.core.terms import Term
from calibreport.data.division import Division
from calibreport.splits import designs
from calibreport.study.schema import DesignKeys, Study

_KEYS = {
    "holdout": ["test"],
    "nested_cv": ["folds", "repeats", "calibration"],
    "cross_fit": ["folds", "repeats"],
    "external": ["data", "sets", "column", "train", "test", "update", "folds"],
    "by_group": ["column"],
    "optimism": ["replicates"],
    "column": ["column", "train", "calibration", "test"],
}


def _check_source(keys: DesignKeys) -> None:
    """An external design has its rows from one file, from several, or from a part of the study's own."""
    given = [key for key in ("data", "sets", "test") if getattr(keys, key)]
    if len(given) > 1:
        raise StudyError(f"design.{given[1]}", f"the design also has `{given[0]}`", "Keep one of the two.")
    if not keys.test and (keys.column or keys.train):
        raise StudyError("design.test", "it must say which labels are external", "Write it as in `test: [B]`.")
    if not given:
        hint = "Name the external file, or give the `column` and the `test` labels of the external rows."
        raise StudyError("design.data", "external needs this key", hint)
    if isinstance(keys.test, float):
        raise StudyError("design.test", "a share of the rows is no external set", "For that, use `kind: holdout`.")


def division_of(study: Study) -> Division | None:
    """How the study's own table is divided, if its external rows are a part of it."""
    keys = design_keys(study)
    if keys.kind != "external" or not isinstance(keys.test, list) or not keys.test:
        return None
    compares = len(keys.test) == 1 and re.search(r"\S\s*([<>≤≥≠]|[=!]=)", keys.test[0])
    if keys.column and not compares:
        return Division(keys.column, keys.test, keys.train, names=study.names_of_parts)
    if len(keys.test) > 1 or keys.train or not compares:
        raise StudyError("design.column", "labels need the column that holds them", "Add it to the design.")
    return Division(term=Term.parse(keys.test[0], "design.test", derived=True))


def design_keys(study: Study) -> DesignKeys:
    keys = study.design or DesignKeys(kind="nested_cv" if study.fits else "cross_fit")
    allowed = _KEYS[keys.kind]
    if foreign := sorted(keys.model_fields_set - {"kind", *allowed}):
        raise StudyError(f"design.{foreign[0]}", f"{keys.kind} has no such key", f"It takes {', '.join(allowed)}.")
    if keys.kind == "external":
        _check_source(keys)
    elif "column" in allowed and keys.column is None:
        raise StudyError("design.column", f"{keys.kind} needs this key", "Add it to the design.")
    if keys.kind == "external" and "folds" in keys.model_fields_set and not keys.update:
        raise StudyError("design.folds", "external has folds only with `update: true`", "Remove it, or add that.")
    if keys.kind == "cross_fit" and study.fits:
        raise StudyError("design.kind", "cross_fit is for supplied predictions", "For `models`, use nested_cv.")
    if keys.kind in ("nested_cv", "optimism") and not study.fits:
        raise StudyError(
            "design.kind", f"{keys.kind} needs models to fit", "For predictions and equations, use cross_fit."
        )
    return keys


def part_labels(keys: DesignKeys) -> dict[str, Sequence[str]]:
    """The labels that mean each role, under the column design."""
    if keys.kind != "column":
        return {}
    given = {"train": keys.train, "calibration": keys.calibration, "test": keys.test}
    return {
        role: [role] if labels is None else labels if isinstance(labels, list) else [str(labels)]
        for role, labels in given.items()
    }


def build_design(keys: DesignKeys, calibrates: bool, column: str) -> designs.Design:
    match keys.kind:
        case "holdout":
            if isinstance(keys.test, list):
                raise StudyError("design.test", f"found {', '.join(keys.test)}", "Give a share between 0 and 1.")
            return designs.Holdout(keys.test or 0.3)
        case "cross_fit":
            return designs.CrossFit(keys.folds, keys.repeats) if calibrates else designs.WholeSample()
        case "nested_cv":
            if keys.calibration not in (None, ["fold"], ["cv"]):
                raise StudyError("design.calibration", f"found {listing(keys.calibration or [''])}", "Give fold or cv.")
            # With nothing to calibrate, no fold need be set aside.
            if not calibrates or keys.calibration != ["fold"]:
                return designs.NestedCV(keys.folds, keys.repeats, "cv")
            if keys.folds == 2:
                found = "2 folds leave none to fit the model, once one calibrates and one tests"
                raise StudyError("design.folds", found, "Use 3 folds or more.")
            return designs.NestedCV(keys.folds, keys.repeats, "fold")
        case "column":
            return designs.Column(column, part_labels(keys))
        case "by_group":
            return designs.ByGroup(column)
        case "external":
            if keys.update and not calibrates:
                raise StudyError("design.update", "there is no calibrator to update with", "Name one, or remove this.")
            return designs.Updating(keys.folds or designs.FEWEST_FOLDS) if keys.update else designs.External()
        case "optimism":
            return designs.Optimism(keys.replicates)
