"""The parts through which templates see the results."""

import re

import pytest

from calibreport.core.bundle import BUNDLE
from calibreport.core.errors import StudyError
from calibreport.report.prose import Prose
from calibreport.report.view import Scope, View
from calibreport.results import Arm
from calibreport.results.index import Index
from calibreport.results.question import answerable_question, falls_back_to_auc, question_in
from helpers import risks, supplied
from snapshots import stored

PARTS = ("index", "steps", "question", "evaluation", "layout", "final", "names", "manuscript")


def test_every_member_that_a_template_names_exists():
    """Filling the templates shows this only for the branches that some study takes."""
    view = View(stored("sets"))
    text = " ".join(path.read_text(encoding="utf-8") for path in (BUNDLE / "templates").rglob("*.j2"))
    named = set(re.findall(r"(?<![\w.])r(?:\.main|\.whole)?\.(\w+)(?:\.(\w+))?", text))
    assert {part for part, _ in named} >= set(PARTS)
    assert [part for part, _ in named if not hasattr(view, part)] == []
    members = [(part, member) for part, member in named if part in PARTS and member]
    assert [(part, member) for part, member in members if member not in dir(getattr(view, part))] == []


def test_a_template_that_names_what_does_not_exist_is_refused_with_that_name(tmp_path):
    (tmp_path / "own.md.j2").write_text("{{ r.data.n }} rows")
    with pytest.raises(StudyError, match=r"own\.md\.j2.*'data'"):
        Prose(View(stored("sets")), [tmp_path], "figures").fill("own")


def test_the_auc_stands_in_only_where_an_arm_in_question_gives_no_risks():
    table = risks().assign(points=lambda rows: (20 * rows.iloc[:, 1]).round())
    score = {"column": "points", "scale": "score", "name": "Points"}
    results = supplied(table, predictions=[score], calibrators=["platt"], report={"calibrator": "none"})._results
    index = Index(results)
    asked = question_in(results, results.manuscript)
    assert (asked.primary, asked.primary_measure) == (Arm("Points", "platt"), "log_loss")
    assert not falls_back_to_auc(asked, index)
    judged = answerable_question(index, judged=True)
    assert (judged.primary, judged.primary_measure) == (Arm("Points", "none"), "auc")


def test_views_of_other_scopes_are_made_once_and_share_their_records():
    view = View(stored("timed"))
    other = next(at_horizon for at_horizon in view.horizons if at_horizon is not view)
    assert other.index.horizon != view.index.horizon
    assert other.scoped(Scope()) is view
    assert other.scoped(Scope(judged=True)).index is view.index
