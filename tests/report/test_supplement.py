"""What the supplement, the checklist and the front matter choose to say, for stored results."""

import re
from functools import cache

import pytest

import snapshots
from calibreport.core.bundle import BUNDLE
from calibreport.report.language import Language
from calibreport.report.pages.words import labels_under
from calibreport.report.project import MANUSCRIPT, PACKAGED
from calibreport.report.prose import Prose
from calibreport.report.view import View
from calibreport.results.counts import Masked
from calibreport.results.data_steps import DivisionStep, TableStep
from calibreport.results.store import Author
from calibreport.statements.base import Say
from calibreport.statements.paper import Paper
from calibreport.statements.parts.front import title_page
from calibreport.statements.supplement import calibrators, provenance, tripod
from helpers import readable, written

stored = cache(snapshots.stored)


def said(items, name):
    return [item.arguments for item in items if isinstance(item, Say) and item.name == name]


def with_manuscript(name, **changes):
    results = stored(name)
    return results.model_copy(update={"manuscript": results.manuscript.model_copy(update=changes)})


def test_init_writes_the_examples_manuscript():
    assert PACKAGED[MANUSCRIPT].read_bytes() == (BUNDLE / MANUSCRIPT).read_bytes()


def test_the_calculators_scripts_use_every_message_and_no_other():
    scripts = "".join(path.read_text(encoding="utf-8") for path in (BUNDLE / "templates" / "calculator").glob("*.js"))
    used = set(re.findall(r'\b(?:say|listed)\("(\w+)"', scripts))
    assert used == set(labels_under(Language.packaged(), "pages.calculator.messages"))


def test_a_supplement_speaks_of_no_calibrator_that_the_study_lacks():
    text = written(stored("validation-shifted")).parts["supplement"]
    assert re.findall("(?i)calibrator|recalibrat|uncalibrated", text[text.index("{#sec-further") :]) == []


def test_a_final_calibrator_is_printed_with_its_own_numbers():
    results = stored("developed")
    entries = said(calibrators.final_calibrators(Paper(results)), "supplement_calibrators.fits")
    printed = {entry["model"]: entry["fits"][0].arguments["formula"].arguments["coefficients"] for entry in entries}
    assert printed == {saved.model: saved.state["coefficients"] for saved in results.final_calibrators}


def test_no_equation_is_offered_for_predictions_that_were_supplied_wrongly():
    items = list(calibrators.final_calibrators(Paper(stored("reversed"))))
    assert said(items, "supplement_calibrators.mistaken")
    assert not said(items, "supplement_calibrators.fits")


def test_a_divided_file_is_described_once_and_its_small_counts_stay_bounds():
    results = stored("external-fitted")
    cells = {"read_as_missing": {"a": {"?": Masked(10, at_most=True)}}}
    steps = [step.model_copy(update=cells) if isinstance(step, TableStep) else step for step in results.steps]
    divided = results.model_copy(update={"steps": [*steps, DivisionStep(column="year", term="year > 2010")]})
    items = list(provenance.provenance(Paper(divided)))
    assert len(said(items, "supplement_provenance.read")) == 1
    (missing,) = said(items, "supplement_provenance.read_as_missing")
    assert str(missing["entries"][0].arguments["cells"]) == "<21"


@pytest.mark.parametrize(
    ("name", "absent"),
    [
        ("validation-shifted", "9a 12a 12b 12c 12d 12f 13 15 22 23b 24 27a 27b"),
        ("centres-unlike", "9a 12a 12b 12c 13 15 22 27a 27b"),
        ("developed", "12d 13 16 20c 23b"),
        ("class-weights", "12d 23b"),
        ("sets", "13"),
    ],
)
def test_the_checklist_marks_what_does_not_apply(name, absent):
    assert set(tripod.inapplicable(Paper(stored(name)))) == set(absent.split())


def test_the_checklist_points_only_to_sections_that_hold_the_part():
    paper = Paper(stored("nested-svm"))
    assert len(tripod.entries(paper, set())) == 52
    assert tripod.entries(paper, {"sec-limitations"})["26"] == ([], "author")
    assert tripod.entries(paper, {"sec-limitations", "part-limitations"})["26"] == (["sec-limitations"], "drafted")
    assert tripod.entries(paper, {"sec-horizons", "part-subgroups"})["14"].sections == ["sec-horizons"]


def front_of(*authors):
    view = View(with_manuscript("validation-shifted", authors=[Author(**author) for author in authors]))
    return readable(Prose(view, [BUNDLE / "templates"], "figures").worded(title_page(view)))


def test_affiliations_are_numbered_unless_all_share_one():
    first = {"name": "A One", "affiliation": "North", "email": "a@example.org", "corresponding": True}
    shared = front_of(first, {"name": "B Two", "affiliation": "North"})
    assert "A One, B Two\n\nNorth\n\nCorrespondence to A One (a@example.org)" in shared
    apart = front_of(first, {"name": "B Two", "affiliation": "South", "further_affiliations": ["North"]}, {"name": "C"})
    assert "A One^1^, B Two^2,1^, C\n\n^1^North; ^2^South" in apart
