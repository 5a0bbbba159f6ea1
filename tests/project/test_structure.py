"""The rules of docs/architecture.md that `lint-imports` does not check."""

import ast
import functools
import re
from typing import get_args

import pytest
from pydantic import ValidationError

from calibreport.calibrators.catalogue import KINDS
from calibreport.core.bundle import BUNDLE, PACKAGE
from calibreport.measures.binary import BINARY, CLASSIFICATION
from calibreport.measures.multiclass import MULTICLASS
from calibreport.measures.survival import SURVIVAL
from calibreport.reading import limitations
from calibreport.report.language import Language
from calibreport.results import Note, Results
from calibreport.results.alerts import WARNINGS, AlertCode
from calibreport.results.notes import SENTENCES, NoteCode
from calibreport.results.steps import OptimismStep
from calibreport.statements.limitations import _BY_WEIGHT

MODULES = {path.relative_to(PACKAGE): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
LANGUAGE = BUNDLE / "templates" / "languages" / "en"
SENTENCES_IN = {
    path.relative_to(LANGUAGE / "sentences").as_posix().removesuffix(".md.j2"): path.read_text(encoding="utf-8")
    for path in (LANGUAGE / "sentences").rglob("*.md.j2")
}
MACROS = {f"{file}.{name}" for file, text in SENTENCES_IN.items() for name in re.findall(r"\{% macro (\w+)", text)}
OTHER_TEMPLATES = "\n".join(
    path.read_text(encoding="utf-8")
    for path in (BUNDLE / "templates").rglob("*")
    if path.suffix in (".j2", ".lua", ".js", ".html") and LANGUAGE not in path.parents
)
NODES = [node for text in MODULES.values() for node in ast.walk(ast.parse(text))]
STRINGS = {node.value for node in NODES if isinstance(node, ast.Constant) and isinstance(node.value, str)}
STRINGS |= set(re.findall(r"""["']([\w.-]+)["']""", "\n".join([*SENTENCES_IN.values(), OTHER_TEMPLATES])))
BUILT = {
    pieces
    for node in NODES
    if isinstance(node, ast.JoinedStr)
    for pieces in [tuple(piece.value if isinstance(piece, ast.Constant) else None for piece in node.values)]
    if re.fullmatch(r"[\w./]*[a-z]{2}[\w./]*", "".join(filter(None, pieces)))
}
BUILT |= {(start, None) for start in re.findall(r'"([\w.]+)" ~', OTHER_TEMPLATES)}
"""The f-strings, and their like in templates, that may make a name, with None for each gap."""
OPEN_SECTIONS = (
    *("methods.settings.", "methods.setting_values.", "tables.settings."),
    *("checklist.items.", "document.quarto.", "notes.reasons."),
)
"""Their keys are estimators' settings, TRIPOD's items, Quarto's words and the reasons in stored results."""
MEASURES = {*BINARY, *CLASSIFICATION, *MULTICLASS, *SURVIVAL}

SAID_AS = {
    "reversed": "findings.reversed",
    "absurd_logits": "findings.absurd_logits",
    "threshold": "utility.far_threshold",
    "two_centres": "variation.two_centres",
    "out_of_bag": "findings.out_of_bag",
    "few_events": "limitations.few_events",
    "small_sample": "limitations.underpowered",
    "firth": "model.firth",
    "outcome_unknown": "participants.outcomes_unknown",
    "gaps_go_with_outcome": "participants.gaps",
    "left_out": "participants.removed",
    **{code: f"participants.{code}" for code in ("odd_values", "other_scale")},
}
"""The statement of each alert that has none of its name in `performance`."""


def spells(pieces, name):
    """Whether an f-string gives the name, with another name in each gap."""
    if not pieces:
        return not name
    first, *rest = pieces
    if first is not None:
        return name.startswith(first) and spells(rest, name[len(first) :])
    gaps = (name[:end] for end in range(len(name) + 1))
    return any(spells(rest, name[len(gap) :]) and is_named(gap) for gap in gaps)


@functools.cache
def is_named(name):
    return name in STRINGS or name.isdigit() or any(spells(pieces, name) for pieces in BUILT)


def is_used(label):
    """A label may also be asked for by its section and a code, or by a page that is handed its section."""
    section, _, code = label.rpartition(".")
    if is_named(label) or label.startswith(OPEN_SECTIONS) or (is_named(section) and is_named(code)):
        return True
    if label.startswith("measures."):
        return section.removeprefix("measures.") in MEASURES and is_named(code)
    handed = re.fullmatch(r"(?:document|pages\.\w+)\.(.+)", label)
    return bool(handed and (is_named(handed[1]) or re.search(rf"\b{code}\b", OTHER_TEMPLATES)))


def test_only_the_study_package_reads_a_study():
    reading = r"(?<!calibreport)\.study\b(?!\.yml)|import .*\bStudy\b"
    assert [path for path, text in MODULES.items() if path.parts[0] != "study" and re.search(reading, text)] == []


def test_every_alert_has_its_warning_and_its_statement():
    assert set(get_args(AlertCode)) == set(WARNINGS)
    assert {SAID_AS.get(code, f"performance.{code}") for code in WARNINGS} - MACROS == set()


def test_every_limitation_has_its_rank_and_its_statement():
    codes = get_args(limitations.Code)
    assert set(codes) == set(_BY_WEIGHT)
    assert {f"limitations.{code.replace('one_external', 'external')}" for code in codes} - MACROS == set()


def test_every_note_and_calibrator_has_its_words():
    assert set(get_args(NoteCode)) == set(SENTENCES)
    sections = ("calibrators", "methods.calibrator_effects", "methods.calibrator_sources")
    labels = {f"{section}.{kind}" for section in sections for kind in KINDS if kind != "none"}
    assert labels - set(Language.packaged().labels) == set()


def test_every_macro_is_used():
    assert not is_named("findings.rival_unheard_of")
    assert sorted(name for name in MACROS if not is_named(name)) == []


def test_every_label_is_used():
    assert not is_used("findings.faults.unheard_of")
    assert sorted(label for label in Language.packaged().labels if not is_used(label)) == []


def test_every_statement_that_the_source_spells_out_has_its_macro():
    """Wording a part shows this only for the branches that some study takes."""
    statements = "\n".join(text for path, text in MODULES.items() if path.parts[0] == "statements")
    names = {name for name in re.findall(r'"([\w/]+\.\w+)"', statements) if name.rpartition(".")[0] in SENTENCES_IN}
    assert {name for name in names - MACROS if not name.endswith((".csv", ".json"))} == set()


def test_a_misspelt_step_or_note_is_refused():
    with pytest.raises(ValidationError, match="usde"):
        OptimismStep(usde=1, discarded=0)
    with pytest.raises(ValidationError, match="modle"):
        Results.model_validate({"steps": [{"kind": "modle", "facts": {}}]})
    with pytest.raises(ValidationError):
        Note(code="degenrate")
