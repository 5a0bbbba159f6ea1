"""`diff`, `feedback` and `adopt`."""

import io
import random
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import docx
import pytest

import calibreport
import rendered
from calibreport.core.bundle import BUNDLE
from calibreport.report.adopted.part import adopted_in
from calibreport.report.markdown import as_read
from calibreport.report.prose import Prose
from calibreport.report.quarto import require_quarto
from calibreport.report.view import View
from calibreport.results.question import as_asked
from calibreport.review.tracked import mark_changes
from calibreport.review.word import lines_of, settle
from helpers import ROOT, invoke, render_draft, risks, write_study
from snapshots import stored

FIXTURES = ROOT / "tests" / "fixtures"


def pandoc(path, changes="accept"):
    """The text as another program reads it."""
    line = [require_quarto(), "pandoc", path, f"--track-changes={changes}", "--to=html", "--mathml", "--wrap=none"]
    with tempfile.TemporaryDirectory() as folder:  # Under load, Quarto loses some of what it passes to a pipe.
        subprocess.run([*line, "--output", file := Path(folder, "page.html")], check=True)
        page = file.read_text(encoding="utf-8")
    return re.sub(r"<[^>]+>", "", re.sub(r"</(td|th|p|h\d)>", " ", page)).split()


@pytest.fixture(scope="module")
def drafts(tmp_path_factory):
    """Two renders. Between them a part is adopted and reworded, and the data and the study change."""
    folder = tmp_path_factory.mktemp("drafts")
    study = write_study(folder, risks(300), calibrators="platt", threshold=0.5)
    render_draft(study, "--to", "docx", "--out", folder / "old")
    assert invoke("adopt", study, "classification")[0] == 0
    own = folder / "adopted" / "classification.md"
    own.write_text(own.read_text("utf-8").replace(" identified ", " picked out "), "utf-8")
    write_study(folder, risks(330, slope=3), calibrators=["platt", "intercept"], threshold=0.3, thresholds=0.1)
    render_draft(study, "--to", "docx", "--out", folder / "new")
    return folder


def test_accepting_every_change_gives_the_new_text_and_rejecting_the_old(drafts):
    status, said = invoke("diff", drafts / "old", drafts / "new", "--out", marked := drafts / "changes.docx")
    assert (status, len(said.splitlines()) < 35) == (0, True)
    assert all(
        line in said for line in ("threshold: 50% → 30%", "analysed: 300 → 330", "  now: Before recalibration, the")
    )
    assert rendered.word_faults(marked) == ""
    assert pandoc(marked, "accept") == pandoc(drafts / "new" / "report.docx")
    assert pandoc(marked, "reject") == pandoc(drafts / "old" / "report.docx")
    deleted = [text.text for text in docx.Document(marked).element.xpath("//w:tc//w:delText")]
    assert "300" in deleted
    assert invoke("diff", drafts / "old", drafts / "new", "--out", marked)[0] == 2


def test_an_adopted_part_keeps_its_words_and_follows_the_results(drafts):
    text = " ".join(rendered.docx_text(drafts / "new" / "report.docx").split())
    found = calibreport.compute(drafts / "study.yml", cache=drafts / ".calibreport").estimates
    sensitivity = found.query("measure == 'sensitivity' and calibrator == 'platt'").estimate.item()
    assert f"threshold of 30%, the model picked out {sensitivity:.0%} (95% CI" in text
    assert rendered.flaws(text) == []


@pytest.mark.parametrize(
    ("name", "aims"),
    [
        ("developed", ["development", "validation"]),
        ("timed-cox", ["development", "comparison"]),
        ("classes-fitted", ["development", "recalibration"]),
        ("optimism", ["development", "comparison"]),
        ("sets", ["development", "comparison"]),
    ],
)
def test_folders_of_any_aim_are_compared_with_and_without_a_word_file(name, aims, tmp_path):
    results = stored(name)
    for aim in aims:
        asked = results.manuscript.model_copy(update={"aim": aim, "model": results.models[0], "reference": None})
        (tmp_path / aim).mkdir()
        (tmp_path / aim / "results.json").write_text(as_asked(results, asked).to_json(), encoding="utf-8")
    old, new = (tmp_path / aim for aim in aims)
    unchanged = "Settings: no change\nData: no change\nHeadline numbers: no change\nConclusions: no change\n"
    assert invoke("diff", old, old) == (0, unchanged)
    document = docx.Document()
    document.add_paragraph("Conclusions. As the draft put them.")
    document.save(old / "report.docx")
    status, said = invoke("diff", old, new)
    assert status == 0
    assert f"aim: development → {aims[1]}" in said
    assert "was: As the draft put them." in said


def random_document(generator, lines):
    document = docx.Document()
    for line in lines:
        if isinstance(line, str):
            paragraph = document.add_paragraph()
            for piece in re.findall(".{1,7}", line):
                paragraph.add_run(piece).bold = generator.random() < 0.3
        else:
            table = document.add_table(len(line), len(line[0]))
            for cell, text in zip(table._cells, (text for row in line for text in row), strict=True):
                cell.text = text
    document.add_paragraph("The end.")
    return document


@pytest.mark.parametrize("seed", range(40))
def test_random_drafts_come_back_whole(seed):
    generator = random.Random(seed)

    def words():
        return " ".join(
            generator.choices(["a", "the", "0.5", "(95%", "<b>", "风险", "−1,2"], k=generator.randint(0, 8))
        )

    def block():
        width = generator.randint(1, 3)
        return (
            words()
            if generator.random() < 0.7
            else [[words() for _ in range(width)] for _ in range(generator.randint(1, 4))]
        )

    old = [block() for _ in range(8)]
    new = [one if generator.random() < 0.5 else block() for one in old for _ in range(generator.choice([0, 1, 1, 2]))]
    for accept, lines in ((True, new), (False, old)):
        marked = random_document(generator, new)
        mark_changes(random_document(generator, old), marked)
        marked.save(file := io.BytesIO())
        settle((reread := docx.Document(file)).element.body, accept)
        assert lines_of(reread) == lines_of(random_document(generator, lines))


def test_the_old_draft_can_be_of_the_first_release(tmp_path):
    with zipfile.ZipFile(FIXTURES / "release-0.1.0.zip") as archive:
        archive.extractall(tmp_path)
    render_draft(tmp_path / "supplied.yml", "--to", "docx")
    status, said = invoke("diff", tmp_path / "supplied", tmp_path / "output")
    assert (status, "calibreport: 0.1.0 →" in said, "Data: no change" in said) == (0, True, True)
    assert (
        "holds no report.docx"
        in invoke("diff", tmp_path / "supplied", tmp_path / "output", "--out", tmp_path / "x.docx")[1]
    )
    old = shutil.copy(FIXTURES / "report-0.1.0.docx", tmp_path / "supplied" / "report.docx")
    assert invoke("diff", tmp_path / "supplied", tmp_path / "output", "--out", tmp_path / "x.docx")[0] == 0
    assert pandoc(tmp_path / "x.docx", "reject") == pandoc(old)
    assert rendered.word_faults(tmp_path / "x.docx") == ""


def test_feedback_reads_what_libreoffice_saved():
    status, said = invoke("feedback", FIXTURES / "edited-in-libreoffice.docx")
    blocks = {block.split(" (")[0]: block for block in said.split("\n\n")}
    assert (status, "6, by Clinician, Statistician" in said) == (0, True)
    assert re.search(
        r"adopt STUDY data`.*Clinician.*\[-240-\]\{\+241\+\}.*generated number", blocks["1.1 Data and outcome"], re.S
    )
    assert re.search(r"Statistician.*row “Predicted risk.*generated number", blocks["2.1 Participants"], re.S)
    (reworded,) = (block for title, block in blocks.items() if title.endswith("Classification"))
    assert all(
        words in reworded for words in ("adopt STUDY classification", "{+found events with", "We would act at 20%")
    )
    assert "generated number" not in reworded


def test_feedback_reads_a_file_that_lost_its_bookmarks(tmp_path):
    titles = "".join(
        f"# {title}\n\nText.\n\n" for title in ("Abstract", "Sample size", "Discrimination", "Limitations")
    )
    change = '[0.8]{.deletion author="A"}[0.9]{.insertion author="A"}'
    comment = '[Why?]{.comment-start id="1" author="B"}here[]{.comment-end id="1"}'
    line = [require_quarto(), "pandoc", "-o", tmp_path / "a.docx"]
    subprocess.run(
        line, input=f"{titles}It was {change} {comment}.\n\n# Discussion\n\nIt was {change}.".encode(), check=True
    )
    _, generated, own, _ = invoke("feedback", tmp_path / "a.docx")[1].split("\n\n")
    assert all(words in generated for words in ("probably generated", "generated number", "Comment on “here”: Why?"))
    assert ("your text" in own, "generated number" in own) == (True, False)


def test_a_damaged_or_unrelated_file_gets_a_clear_error(tmp_path):
    whole = (FIXTURES / "edited-in-libreoffice.docx").read_bytes()
    docx.Document().save(tmp_path / "letter.docx")
    for name, content in {"cut.docx": whole[: len(whole) // 2], "text.docx": b"words", "empty.docx": b""}.items():
        (tmp_path / name).write_bytes(content)
    shutil.copy(FIXTURES / "release-0.1.0.zip", tmp_path / "archive.docx")
    for path in [*tmp_path.iterdir(), tmp_path / "absent.docx"]:
        status, said = invoke("feedback", path)
        cause = {"letter": "does not seem to be a report", "absent": "no such file"}.get(path.stem, "damaged")
        assert (status, cause in said) == (2, True), said


def rewritten(folder, parts):
    results = calibreport.compute(folder / "study.yml", jobs=1)._results
    reports = [Prose(View(results), [BUNDLE / "templates"], "", adopted=own) for own in (adopted_in(folder), {})]
    for report in reports:
        report.write(parts)
    return reports


def test_adopting_changes_no_word_until_the_conclusion_changes(tmp_path):
    parts = ["abstract", "data", "recalibration", "participants", "performance", "parameters", "classification"]
    (tmp_path / "report.qmd").write_text("".join(f'::: {{.generated part="{part}"}}\n:::\n\n' for part in parts))
    study = write_study(
        tmp_path, risks(600, slope=2), calibrators="temperature", outcome={"column": "y", "label": "a_*b* -- @c"}
    )
    assert [invoke("adopt", study, part)[0] for part in [*parts, "supplement", "abstrac"]] == [0] * len(parts) + [2, 2]
    adopted, generated = rewritten(tmp_path, parts)
    assert adopted.stale == []
    assert [as_read(text) for text in adopted.parts.values()] == [as_read(text) for text in generated.parts.values()]
    assert re.findall(r"\d\.\d{2,}", own := (tmp_path / "adopted" / "abstract.md").read_text("utf-8")) == []
    write_study(
        tmp_path, risks(500, seed=3), calibrators="temperature", outcome={"column": "y", "label": "a_*b* -- @c"}
    )
    adopted, _ = rewritten(tmp_path, parts)
    assert "We studied 500 participants" in as_read(adopted.parts["abstract"])
    assert re.search(
        r"abstract\.md.*was: Temperature scaling improved.*now: Temperature scaling (did not clearly|made no)",
        adopted.stale[0],
        re.S,
    )
    assert "is unchanged" in invoke("adopt", study, "abstract")[1]
    assert (tmp_path / "adopted" / "abstract.md").read_text("utf-8") == own
    assert "only earlier results gave" in rewritten(tmp_path, parts)[0].stale[0]
    shutil.copy(tmp_path / "adopted" / "as-generated" / "abstract.md", tmp_path / "adopted")
    assert "abstract.md" not in str(rewritten(tmp_path, parts)[0].stale)
