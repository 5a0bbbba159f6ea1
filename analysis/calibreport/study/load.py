"""From a path or a dict to a checked `Study`."""

import os
import re
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from calibreport.core.errors import StudyError, blaming, full_width_hint, suggest
from calibreport.data.companions import companions_of
from calibreport.results import Manuscript
from calibreport.study.imports import origin_of, own_modules
from calibreport.study.problems import Problems
from calibreport.study.schema import Data, ExternalData, Study
from calibreport.study.yaml_file import read_yaml

StudyLike = str | os.PathLike[str] | Mapping[str, Any]

_INDEPENDENT = {
    *("title", "authors", "keywords", "labels", "levels", "unit", "about", "report", "seed", "bootstrap", "bins"),
    *("tuning", "threshold", "thresholds", "explain", "sample_size", "prevalence", "clip"),
}
"""The keys without which the others still mean what they meant."""
_EXPECTED = {
    **dict.fromkeys(("model_type", "dict_type"), "It should hold keys and values, as in {a: 1, b: 2}"),
    **dict.fromkeys(("list_type", "tuple_type"), "It should be a list, as in [a, b]"),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "It should be a whole number"),
    **dict.fromkeys(("float_type", "float_parsing"), "It should be a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "It should be true or false"),
    "string_type": "It should be one word or text",
    "string_pattern_mismatch": "It should be an e-mail address",
}
"""What to say for each of pydantic's kinds of error whose own words are a programmer's."""


@dataclass(frozen=True)
class Located:
    """A study, and where its relative paths begin. Other packages use its methods, never the `study` itself."""

    study: Study
    file: Path | None
    mistakes: tuple[StudyError, ...] = ()
    """For `check` alone: what was wrong with keys that `study` now lacks, so that the rest can be checked too."""

    @property
    def folder(self) -> Path:
        return self.file.parent if self.file else Path()

    def path(self, data: Data, key: str) -> Path:
        if not data.path:
            raise StudyError(key, "this key is required", f"Name the file, as in `{key}: patients.csv`.")
        path = self.folder / Path(data.path).expanduser()
        if not path.exists() and "\\" in data.path:
            path = self.folder / data.path.replace("\\", "/")
        if not path.is_file():
            nearby = [entry.name for entry in path.parent.iterdir() if entry.is_file()] if path.parent.is_dir() else []
            hint = "Paths are relative to the study file."
            if nearby:
                hint += f" {suggest(path.name, nearby)}"
            raise StudyError(key, f"there is no file {str(path)!r}", hint)
        return path

    def data_file(self) -> Path:
        return self.path(self.study.data, "data")

    def external_files(self) -> list[Path]:
        return [self.path(data, key) for key, data in self.external().values()]

    def external(self) -> dict[str, tuple[str, ExternalData]]:
        """Each external file's key and settings, by the name of its set, which for `design.data` is empty."""
        return self.study.external

    def companions(self, path: Path) -> list[Path]:
        """The files that are read with the data file at `path`, which depend on the columns that the study names."""
        study = self.study
        names = [
            study.outcome.column,
            *(name for entry in study.predictions for name in entry.sources),
            *(name for entry in study.predictions for run in entry.runs or [] for name in run),
            *(subgroup.column for subgroup in study.subgroups),
            *(study.predictors or []),
            *(study.characteristics or []),
            study.weights or "",
            study.cluster or "",
            (study.design and study.design.column) or "",
        ]
        return companions_of(path, names)

    def data_files(self) -> list[Path]:
        """Every file that the data are read from."""
        files = [self.data_file(), *self.external_files()]
        return [*files, *(companion for file in files for companion in self.companions(file))]

    def further_libraries(self) -> list[str]:
        """The libraries that this study uses, and others may not."""
        libraries = []
        if any(keys.kind == "regression" for keys in self.study.listed):
            libraries.append("statsmodels")
        if "shap" in self.study.explain:
            libraries.append("shap")
        return libraries

    def estimator_origins(self) -> list[tuple[dict[str, str], str]]:
        return [origin_of(keys.estimator, self.folder) for keys in self.study.listed if keys.estimator is not None]

    def imported_sources(self) -> list[str]:
        """The user's own files that were imported, wherever they lie. The estimators must have been made."""
        if not any(digest for _, digest in self.estimator_origins()):
            return []
        return sorted({str(module.__file__) for module in own_modules()})

    @property
    def seed(self) -> int:
        return self.study.seed

    def manuscript(self) -> Manuscript:
        return self.study.manuscript()

    def analysis_settings(self) -> dict[str, Any]:
        return self.study.analysis_settings()


def _sections(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from _sections(argument)


def _follow(error: ErrorDetails, keys: Any) -> tuple[str, list[str]]:
    """The study key that a pydantic error points at, as the user wrote it, and the keys that are allowed there.

    The error's location also names the types that a value might have had. They are no part of the key.
    """
    key, allowed = "", []
    section: type[BaseModel] | None = Study
    for part in error["loc"]:
        written = isinstance(keys, dict) and part in keys
        if isinstance(part, int) and not written:
            key += f"[{part + 1}]"
            keys = keys[part] if isinstance(keys, list) else keys
        elif written or (section is not None and part in section.model_fields):
            key += f".{part}"
            keys = keys[part] if written else keys
            allowed = list(section.model_fields) if section else []
            if known := section and section.model_fields.get(str(part)):
                section = next(_sections(known.annotation), None)
    return key.lstrip("."), allowed


def _causes(failure: ValidationError) -> list[ErrorDetails]:
    """One error for each unknown key, and otherwise one for each of the study's keys or entries."""
    errors = failure.errors()
    unknown = [error for error in errors if error["type"] == "extra_forbidden"]
    # A misspelt key also shows as a missing one, and a value fails once for each type that it might have had.
    by_entry = {_entry(error): error for error in unknown}
    misspelt_in = {error["loc"][:-1] for error in unknown}
    others = []
    for error in errors:
        if _entry(error) not in by_entry and not (error["type"] == "missing" and error["loc"][:-1] in misspelt_in):
            by_entry[_entry(error)] = error
            others.append(error)
    return [*unknown, *others]


def _entry(error: ErrorDetails) -> tuple[int | str, ...]:
    """The top-level key that an error lies under, with the position if that key holds a list."""
    location = error["loc"]
    return location[:2] if len(location) > 1 and isinstance(location[1], int) else location[:1]


def _explain(error: ErrorDetails, keys: Any) -> StudyError:
    key, allowed = _follow(error, keys)
    value = error["input"]
    if isinstance(value, str) and error["type"] != "extra_forbidden" and (hint := full_width_hint(value)):
        return StudyError(key, f"found {repr(value)[:80]}", hint)
    if key.startswith("threshold") and not key.startswith("thresholds"):
        hint = "Give a risk between 0 and 1, `youden`, or a target such as `{sensitivity: 0.9}`."
        return StudyError("threshold", f"found {repr(value)[:80]}", hint)
    if error["type"] == "extra_forbidden":
        stray = " If it is part of a text, put the text in quotes." if value is None else ""
        return StudyError(key, "unknown key", suggest(error["loc"][-1], allowed) + stray)
    if error["type"] == "missing":
        return StudyError(key, "this key is required", "Add it to the study.")
    if error["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        return StudyError(key, f"{value!r} is not known", suggest(value, choices))
    if error["type"] == "value_error":
        return StudyError(key, str(error["ctx"]["error"]))
    expected = _EXPECTED.get(error["type"], error["msg"])
    found = "found nothing" if value is None else f"found {repr(value)[:80]}"
    return StudyError(key, found, f"{expected.replace('Input', 'It')}.")


def _plain(value: Any) -> Any:
    """Paths as text and tuples as lists, as a study file would give them."""
    if isinstance(value, Mapping):
        return {key: item if key in ("params", "tune") else _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _without_faulty_keys(keys: dict[str, Any], failure: ValidationError) -> dict[str, Any] | None:
    """The keys without those at fault, unless leaving one out could make the others look wrong."""
    faulty = {error["loc"][0] for error in failure.errors() if error["loc"]}
    if not faulty or not faulty <= _INDEPENDENT:
        return None
    return {key: value for key, value in keys.items() if key not in faulty}


def load_study(study: StudyLike, to_check: bool = False) -> Located:
    """The checked study. With `to_check`, a wrong value that no other key depends on is kept among its `mistakes`."""
    file = None if isinstance(study, Mapping) else Path(study)
    with blaming(file):
        keys = study if file is None else read_yaml(file)
        if not isinstance(keys, Mapping):
            raise StudyError("", "this is not a study file", "It needs at least the keys `data` and `outcome`.")
        problems, mistakes = Problems(), tuple[StudyError, ...]()
        try:
            checked = Study.model_validate(_plain(keys))
        except ValidationError as failure:
            mistakes = tuple(_explain(error, _plain(keys)) for error in _causes(failure))
            problems.add(mistakes)
            rest = _without_faulty_keys(_plain(keys), failure) if to_check else None
            if rest is None:
                problems.stop_if_any()
            checked = Study.model_validate(rest)
        if clashes := list(checked.clashes()):
            problems.add(clashes)
            problems.stop_if_any()
    return Located(checked, file, mistakes)
