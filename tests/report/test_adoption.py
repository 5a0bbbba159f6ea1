"""An adopted part follows the results, or says that it is out of date. If it is, it is never submitted."""

import functools
import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

import calibreport
from calibreport import StudyError
from calibreport.core.bundle import BUNDLE
from calibreport.core.outputs import publish
from calibreport.report.adopted.part import NOT_PROSE, SLOT, Adopted, Look, adopted_in, files_of, for_the_author
from calibreport.report.adopted.typed import numbers_in
from calibreport.report.build import build
from calibreport.report.inline import quoted_results, unambiguous
from calibreport.report.live import Keys, Live
from calibreport.report.markdown import as_read
from calibreport.report.outline import QUOTED, Outline
from calibreport.report.project import DOCUMENT
from calibreport.report.prose import Prose
from calibreport.report.submission.files import make_submission
from calibreport.report.view import View
from calibreport.results import Results
from calibreport.results.counts import Masked
from calibreport.review.adoption import adopt
from calibreport.statements.base import Interval, Sample, Say, See
from helpers import ROOT, risks, supplied, written
from recorded_studies import write_files
from snapshots import stored

CONSTANTS = {"0", "1", "2", "zero", "one", "two"}
"""The numbers of fixed wording, and those that name a class or a status."""
MANUSCRIPT = '::: {.generated part="abstract"}\n:::\n\n::: {.generated part="data"}\n:::\n'


def words(markdown):
    return as_read(SLOT.sub("", markdown)).split()


def prose_parts(prose):
    return [part for part, text in prose.generated.items() if text and part not in NOT_PROSE]


def taken_over(prose, part):
    text = for_the_author(prose.live(part).text)
    present = prose.present(part)
    return Adopted(part, text, text, Look(results=present.results, numbers=numbers_in(text, present.values)))


@pytest.mark.parametrize("name", ["untidy", "centres-unlike", "five-scores", "classes", "against-points", "timed"])
def test_every_part_follows_other_rows_or_is_out_of_date(name, tmp_path):
    keys = write_files(name, tmp_path)
    pd.read_csv(keys["data"], dtype=str).sample(frac=0.8, random_state=1).to_csv(keys["data"], index=False)
    then, now = written(stored(name)), written(calibreport.compute(keys, jobs=1))
    followed = []
    for part in prose_parts(then):
        adopted = taken_over(then, part)
        assert {number.text for number in numbers_in(adopted.text, {})} <= CONSTANTS, part
        assert adopted.fault(then.present(part)) == ""
        assert words(adopted.filled(then.generated[part], then.values(part, []))) == words(then.generated[part])
        values = now.values(part, [])
        same = words(adopted.filled(now.generated[part], values)) == words(now.generated[part])
        assert same != bool(adopted.fault(now.present(part))), part
        followed += [part] if same and now.generated[part] != then.generated[part] else []
    assert {"data", "participants"} & set(followed)
    assert len(followed) >= 3


@functools.cache
def results_of(n, slope=2.0, unknown=0):
    table = risks(n, slope=slope)
    table = table.assign(y=table.y.mask(table.index < unknown))
    return supplied(table, calibrators="temperature", report={"submission": True})._results


@pytest.fixture
def home(tmp_path):
    (tmp_path / "report.qmd").write_text(MANUSCRIPT, encoding="utf-8")
    return tmp_path


def report(results, home):
    prose = Prose(View(results), [home / "templates", BUNDLE / "templates"], "", adopted=adopted_in(home))
    prose.write(Outline.of((home / "report.qmd").read_text("utf-8")).parts)
    return prose


def edit(file, pattern, replacement):
    text, count = re.subn(pattern, replacement, file.read_text("utf-8"))
    assert count
    file.write_text(text, encoding="utf-8")


def share_of(results):
    tested = View(results).evaluation.tested
    return f"{tested.events / tested.n:.1%}"


SHARE = r"\{\{< meta number\.abstract\.events_\w+ >\}\}"


def test_a_percentage_follows_its_count(home):
    adopt(results_of(600), home, "abstract")
    later = results_of(700)
    prose = report(later, home)
    assert f"{View(later).evaluation.tested.events} ({share_of(later)})" in as_read(prose.parts["abstract"])
    assert prose.stale == []


def test_equal_counts_keep_their_own_keys():
    prose = written(results_of(600))
    assert prose.view.steps.data.rows_read == prose.view.steps.data.n == prose.view.evaluation.tested.n
    assert QUOTED.findall(prose.live("data").text) == ["count.analysed"]
    assert "count.analysed" in QUOTED.findall(prose.live("abstract").text)
    assert QUOTED.findall(prose.live("sample-size").text) == ["count.tested", "count.tested_events"]


def live(*statements):
    wording = Prose(View(stored("sets")), [], "").wording
    keys = wording.keys = Keys("data", None, {"setting.level": "95%"})
    return Live(wording.paragraph(statements), keys.numbers)


def keys(*statements):
    return set(live(*statements).numbers)


def test_a_key_does_not_pass_to_the_same_sentence_about_something_else():
    boston, lyon = (
        Say("participants.outcomes_unknown", sample=Sample("external", [name])) for name in ("Boston", "Lyon")
    )
    three, four = (Say("abstract.studied", n=n) for n in (3, 4))
    first, second = keys(boston, three, lyon), keys(boston, lyon, three)
    assert first != second
    assert keys(boston, four, lyon, three) == first | second
    assert not keys(boston, three, four) & first
    ward, bed = (Say("performance.repeated_identifier", column=name, distinct=50, n=60) for name in ("ward", "bed"))
    assert not keys(ward) & keys(bed)


def test_a_key_does_not_pass_to_the_next_number_of_its_sentence():
    def line(*intercept):
        values = {"intercept": Interval(*intercept), "slope": Interval(1, 0.5, 1.5)}
        return Say("performance.line", arm=View(stored("sets")).question.primary, see=See(), **values)

    assert keys(line(0, -1, 1)) == keys(line(2, 1, 3))
    assert not keys(line(0, -1, 1)) & keys(line(0, None, None))


def test_a_key_follows_a_version():
    then, now = (live(Say("methods/analysis.software", calibreport=one, python="3.12.1")) for one in ("0.3.0", "0.3.1"))
    assert (then.text == now.text, then.numbers == now.numbers) == (True, False)


def test_no_key_passes_to_another_primary_horizon():
    results = stored("timed")
    other = results.model_copy(update={"manuscript": results.manuscript.model_copy(update={"primary_horizon": 2.0})})
    then, now = written(results), written(other)
    before, after = then.values("abstract", []), now.values("abstract", [])
    assert all(after.get(key, before[key]) == before[key] for key in QUOTED.findall(then.live("abstract").text))


@pytest.mark.parametrize(
    ("levels", "words", "shared"),
    [(["<65", "≥65"], ["below_65", "from_65"], "65"), (["A+", "A-"], ["a_plus", "a_minus"], "a")],
)
def test_levels_that_differ_by_a_sign_have_keys_of_their_own(levels, words, shared):
    view = View(supplied(risks(300).assign(g=np.repeat(levels, [100, 200])), calibrators=[], subgroups="g")._results)
    known = unambiguous(view)
    assert [known[f"result.m.none.g_{word}.auc.n"] for word in words] == ["100", "200"]
    assert f"result.m.none.g_{shared}.auc.n" not in known
    with pytest.raises(StudyError, match="either of two results"):
        quoted_results(view, [f"result.m.none.g_{shared}.auc.n"])


def test_bounds_capitals_and_shortened_lists_are_live():
    def worded(count, size):
        sentence = Say("findings.plainly", clause=Say("supplement_fits.some_fits", count=count, fits=size, **names))
        listed = Say("methods/data.derived", n=count, columns=list("abcdefgh"))
        part = live(sentence, listed)
        return QUOTED.findall(part.text), [as_read(value) for value in part.numbers.values()]

    names = {"calibrator": "none", "model": View(stored("sets")).question.primary.model}
    (first, values), (second, bounded) = worded(6, 20), worded(6, Masked(10, at_most=True))
    assert (values, bounded[1], first) == (["Six", "20", "six", "three"], "<11", second)


def test_a_part_that_a_studys_own_template_writes_is_out_of_date_once_its_numbers_change(home):
    (home / "templates" / "parts").mkdir(parents=True)
    (home / "templates" / "parts" / "data.md.j2").write_text("We saw {{ r.steps.data.n | people }}.")
    adopt(results_of(600), home, "data")
    assert report(results_of(600), home).stale == []
    assert "now: We saw 700 participants." in report(results_of(700), home).stale[0]


def test_a_part_that_release_0_2_0_handed_over_still_opens(tmp_path):
    with zipfile.ZipFile(ROOT / "tests" / "fixtures" / "release-0.2.0.zip") as archive:
        archive.extractall(tmp_path)
    results = Results.read(tmp_path / "developed")
    prose = report(results, tmp_path)
    text, sensitivity = prose.parts["classification"], "result.regression.none.sensitivity.estimate"
    assert f"had a sensitivity of {unambiguous(prose.view)[sensitivity]}" in as_read(text)
    assert set(re.findall(r"@([\w-]+)", text)) <= prose.known
    assert "would now say something else" in prose.stale[0]
    again = adopt(results, tmp_path, "classification")
    assert (again.new, "do not exist" in again.fault) == (False, False)
    assert "holds 49.2%, which will not follow the results. Its key is {{< meta number.classification." in again.fault
    assert "holds 48.2%, which is no longer generated." in again.fault


def test_a_changed_verdict_is_out_of_date_until_the_author_has_looked(home):
    own = adopt(results_of(600), home, "abstract").file
    text, later = own.read_text("utf-8"), results_of(600, slope=1.0)
    (fault,) = report(later, home).stale
    assert re.search(r"abstract\.md.*was: .*improved.*now: .*adopt STUDY abstract", fault, re.DOTALL)
    again = adopt(later, home, "abstract")
    assert (again.new, own.read_text("utf-8")) == (False, text)
    for fault in (again.fault, adopt(later, home, "abstract").fault, *report(later, home).stale):
        assert re.search(r"only earlier results gave:.*improved", fault, re.DOTALL)
    own.write_text("Recalibration changed little.", encoding="utf-8")
    assert report(later, home).stale == []
    files_of(home, "abstract").original.unlink()
    assert "as-generated/abstract.md is missing" in report(later, home).stale[0]


def test_a_dead_key_is_marked_and_no_looking_excuses_it(home):
    own = adopt(results_of(600, unknown=3), home, "data").file
    assert "excluded [no result for number.data.reason" in as_read(report(results_of(600), home).parts["data"])
    assert "do not exist:\n    number.data.reason_" in adopt(results_of(600), home, "data").fault
    edit(own, r"Of \{\{.*?leaving \{\{.*?\}\}\.", "None was excluded.")
    assert report(results_of(600), home).stale == []


@pytest.mark.parametrize("keyless", [False, True], ids=["typed by the author", "generated without a key"])
@pytest.mark.parametrize("looked", [False, True])
def test_a_typed_number_is_out_of_date_once_it_changes(home, keyless, looked):
    first, later, files = results_of(600), results_of(700), files_of(home, "abstract")
    adopt(first, home, "abstract")
    edit(files.own, SHARE, share_of(first))
    if keyless:
        edit(files.original, SHARE, share_of(first))
        files.look.unlink()
    if looked:
        assert adopt(first, home, "abstract").fault == ""
    assert report(first, home).stale == []
    for _ in range(2):
        assert f"{share_of(first)}, which is now {share_of(later)}" in adopt(later, home, "abstract").fault
    (fault,) = report(later, home).stale
    edit(files.own, re.escape(share_of(first)), re.search(SHARE, fault)[0])
    assert report(later, home).stale == []


def test_a_rounded_copy_is_out_of_date_once_it_no_longer_rounds_so(home):
    first, later = results_of(600), results_of(250)
    rounded = [f"{float(share_of(one)[:-1]):.0f}%" for one in (first, later)]
    assert rounded[0] != rounded[1]
    edit(adopt(first, home, "abstract").file, r"\Z", f"\nAbout {rounded[0]} fell ill.\n")
    assert report(first, home).stale == []
    assert f"holds {rounded[0]}, which is now {share_of(later)}" in adopt(later, home, "abstract").fault


def test_a_number_copied_from_a_later_report_is_found(home):
    own = adopt(results_of(600), home, "abstract").file
    edit(own, SHARE, share_of(results_of(700)))
    assert "will not follow the results" in report(results_of(700), home).stale[0]
    assert "which is now" in report(results_of(600), home).stale[0]


def test_a_number_from_elsewhere_needs_a_look_when_the_results_change(home):
    edit(adopt(results_of(600), home, "data").file, r"\Z", "\nIn the north, 141 died. Sensitivity was 81%.\n")
    assert report(results_of(600), home).stale == []
    assert re.search(r"(?s)cannot follow them:.*north 141.*was 81%", report(results_of(700), home).stale[0])
    assert adopt(results_of(700), home, "data").fault == ""


def test_new_wording_for_the_same_results_supersedes_nothing(home):
    files = files_of(home, "data")
    adopt(results_of(600), home, "data")
    for file in (files.own, files.original):
        edit(file, "We analysed", "We studied")
    again = adopt(results_of(600), home, "data")
    assert (again.fault, len(again.kept)) == ("", 1)


def test_the_authors_own_numbers_are_left_alone(home):
    own = adopt(results_of(600), home, "abstract").file
    edit(own, r"\Z", "\nFrom 2015, five wards with [600]{.literal} beds took part. <!-- 600 -->\n")
    assert report(results_of(700), home).stale == []


def test_a_number_key_serves_in_another_part_and_in_the_manuscript(home):
    key = re.search(SHARE, adopt(results_of(600), home, "abstract").file.read_text("utf-8"))[0]
    edit(adopt(results_of(600), home, "data").file, r"\Z", f"\nThe rate was {key}.\n")
    prose, used = report(results_of(700), home), QUOTED.findall(key)
    assert as_read(prose.parts["data"]).endswith(f"The rate was {share_of(results_of(700))}.")
    (quoted,) = quoted_results(prose.view, used, prose.numbers(used))["number"]["abstract"].values()
    assert as_read(quoted) == share_of(results_of(700))


def test_a_damaged_record_is_named(home):
    adopt(results_of(600), home, "data")
    files_of(home, "data").look.write_text("[[")
    with pytest.raises(calibreport.StudyError, match=r"data\.json: the file is damaged"):
        adopted_in(home)


def test_a_refused_submission_leaves_no_earlier_one_looking_current(home, capsys):
    adopt(results_of(600), home, "abstract")
    files_of(home, "abstract").original.unlink()
    _, notices = build(results_of(600), Outline.of(MANUSCRIPT), home, home, home / "cache")
    (home / DOCUMENT).mkdir()
    (home / DOCUMENT / "document.json").write_text(json.dumps({}))
    out, source = home / "output", home / "report.qmd"
    publish(dict.fromkeys(["results.json", "submission/manuscript.docx", "submission/title-page.docx"], source), out)
    (out / "submission" / "title-page.docx").write_text("the author's")

    submission = make_submission("no program is run", home, {})
    notices += publish({"results.json": source} | submission.files, out, withdrawn=submission.withdrawn)
    with pytest.raises(calibreport.StudyError, match=r"(?s)submission is refused.*adopted/abstract\.md"):
        submission.conclude(out, notices)
    assert [path.name for path in (out / "submission-stale").iterdir()] == ["manuscript.docx"]
    assert [path.read_text() for path in (out / "submission").iterdir()] == ["the author's"]
    warnings = capsys.readouterr().err
    assert ("submission-stale" in warnings, "abstract.md" in warnings) == (True, False)
