"""The view through which sentences, tables and a study's own templates see the results."""

import pytest

from calibreport.core.errors import StudyError
from calibreport.report.prose import Prose
from calibreport.report.view import View
from calibreport.results import Arm
from calibreport.results.index import Index
from calibreport.results.question import answerable_question, falls_back_to_auc, question_in
from calibreport.statements.base import Scope
from helpers import risks, supplied
from snapshots import stored


def own_part(folder, template):
    (folder / "parts").mkdir()
    (folder / "parts" / "own.md.j2").write_text(template)
    return Prose(View(stored("sets")), [folder], "figures").fill("own")


def test_a_studys_own_template_sees_the_results(tmp_path):
    expected = f"{View(stored('sets')).steps.data.n} participants"
    assert own_part(tmp_path, "{{ r.steps.data.n | people }}") == expected


def test_a_template_that_names_what_does_not_exist_is_refused_with_that_name(tmp_path):
    with pytest.raises(StudyError, match=r"own\.md\.j2.*'data'"):
        own_part(tmp_path, "{{ r.data.n }} rows")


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
