"""The rules of docs/architecture.md that `lint-imports` does not check."""

import re
from typing import get_args

import pytest
from pydantic import ValidationError

from calibreport.calibrators.catalogue import KINDS
from calibreport.core.bundle import BUNDLE, PACKAGE
from calibreport.core.outcomes import OutcomeKind
from calibreport.reading import limitations
from calibreport.results import Note, Results
from calibreport.results.alerts import WARNINGS, AlertCode
from calibreport.results.notes import SENTENCES, NoteCode
from calibreport.results.steps import OptimismStep
from calibreport.statements.styles import STYLES

MODULES = {path.relative_to(PACKAGE): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
TEMPLATES = {
    path.relative_to(BUNDLE / "templates").as_posix(): path.read_text(encoding="utf-8")
    for path in (BUNDLE / "templates").rglob("*.md.j2")
}


def defined_in(start):
    text = "\n".join(text for name, text in TEMPLATES.items() if name.startswith(start))
    groups = re.findall(r"(?m)^\{% (?:macro|set) ([a-z][\w, ]*?)(?:\(| =)", text)
    return {name for group in groups for name in group.split(", ")}


def test_only_the_study_package_reads_a_study():
    reading = r"(?<!calibreport)\.study\b(?!\.yml)|import .*\bStudy\b"
    assert [path for path, text in MODULES.items() if path.parts[0] != "study" and re.search(reading, text)] == []


def test_templates_have_no_do_tag_and_never_ask_for_the_task_or_compare_a_result():
    forbidden = r"\{%-? *do\b|\.binary\b|results\.task\b|\.(?:estimate|lower|upper) *[<>]"
    assert [name for name, text in TEMPLATES.items() if re.search(forbidden, text)] == []


def test_every_task_has_the_same_words():
    first, *others = (
        set().union(*(defined_in(f"tasks/{name}/") for name in (task, *STYLES[task].words)))
        for task in get_args(OutcomeKind)
    )
    assert all(words == first for words in others)
    assert set(re.findall(r"\btask\.(\w+)", " ".join(TEMPLATES.values()))) <= first


def test_every_code_and_calibrator_has_its_sentence():
    assert set(get_args(limitations.Code)) == defined_in("phrases/limitations")
    assert set(get_args(AlertCode)) == set(WARNINGS) == defined_in("phrases/alerts")
    assert set(get_args(NoteCode)) == set(SENTENCES)
    assert set(KINDS) - {"none"} <= defined_in("phrases/calibrators")


def test_a_misspelt_step_or_note_is_refused():
    with pytest.raises(ValidationError, match="usde"):
        OptimismStep(usde=1, discarded=0)
    with pytest.raises(ValidationError, match="modle"):
        Results.model_validate({"steps": [{"kind": "modle", "facts": {}}]})
    with pytest.raises(ValidationError):
        Note(code="degenrate")
