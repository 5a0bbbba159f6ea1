"""A real render of the example, as `quarto render report.qmd` does it."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import docx
import pandas as pd
import psutil
import pytest
import yaml
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

import calibreport
import rendered
from browser import PHONE, chromium, needs_browser, opened
from calibreport.cli.caller import has_rendered, listed_files, previews_html
from calibreport.report.quarto import check_layout, require_quarto
from calibreport.results.records import SLIDER_MEASURES
from helpers import ROOT, invoke, pick, render_draft, risks, write_study


def quarto(folder, *arguments, **environment):
    return subprocess.run(
        [require_quarto(), "render", "report.qmd", *arguments],
        cwd=folder,
        env={**os.environ, "QUARTO_PYTHON": sys.executable, **environment},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a study")
    assert invoke("init", folder)[0] == 0
    answer = quarto(folder, LOKY_MAX_CPU_COUNT="2")  # With workers, as on a user's machine.
    assert answer.returncode == 0, answer.stderr
    assert "WARN" not in answer.stderr
    return folder


@pytest.fixture(scope="module")
def pages(example):
    return rendered.pdf_pages(example / "output" / "report.pdf")


def test_all_three_formats_are_finished_and_agree_with_the_results(example):
    estimates = pd.read_csv(example / "output" / "estimates.csv", dtype={"subgroup": "string", "class": "string"})
    estimates = estimates.fillna({"subgroup": "", "class": ""})
    brier = pick(estimates, "temperature", model="svm_rbf").loc["brier"]
    assert 0.11 < brier.estimate < 0.13
    for text in rendered.texts(example / "output").values():
        assert rendered.flaws(text) == []
        assert f"{brier.estimate:.3f} ({brier.lower:.3f} to {brier.upper:.3f})" in text
        assert all(words in text for words in ("Table 1", "Figure 2", "Table S1", "Figure S1", "Guo C, Pleiss G"))
        assert re.findall(r"\b[a-z]+_[a-z_]+\b", text) == []


def test_the_html_needs_no_network(example):
    page = (example / "output" / "report.html").read_text(encoding="utf-8")
    assert re.findall(r"<(?:script|link|img|iframe)\b[^>]*\b(?:src|href)=\"(?!data:)[^\"]*", page) == []
    assert re.findall(r"(?:@import|url\()\s*['\"]?(?:https?:)?//", page) == []


def test_nothing_is_left_beside_the_manuscript(example):
    assert [path.name for path in example.glob("report*")] == ["report.qmd"]


def test_a_bad_study_gives_one_message_and_leaves_the_report(example):
    before = snapshot(example / "output")
    (example / "bad.yml").write_text("data: data/nhefs_mortality.csv\noutcome: deaht\n")
    answer = quarto(example, CALIBREPORT_STUDY="bad.yml")
    assert answer.returncode != 0
    assert answer.stderr.count("there is no column 'deaht'") == 1
    assert "Traceback" not in answer.stderr
    assert snapshot(example / "output") == before


def small(folder):
    for name in ("_quarto.yml", "_calibreport.py"):
        shutil.copy(ROOT / name, folder)
    (folder / "report.qmd").write_text('::: {.generated part="abstract"}\n:::\n')
    write_study(folder, risks(), calibrators=[])
    return folder


def test_a_preview_needs_no_flags_and_follows_the_manuscript(tmp_path):
    def served(words):
        for _ in range(240):
            with contextlib.suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/report.html") as page:
                if words in page.read().decode():
                    return True
            time.sleep(0.5)
        return False

    def write(text):
        with (tmp_path / "report.qmd").open("a") as manuscript:
            manuscript.write(f"\n{text}\n")

    small(tmp_path)
    write('::: {.generated part="performance"}\n:::')
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    line = [require_quarto(), "preview", "report.qmd", "--no-browser", "--port", str(port)]
    environment = {**os.environ, "QUARTO_PYTHON": sys.executable}
    with psutil.Popen(line, cwd=tmp_path, env=environment, stderr=subprocess.DEVNULL) as preview:
        try:
            assert served("We studied 400")
            first = (prepared := tmp_path / ".calibreport" / "pending" / "results.json").stat().st_mtime_ns
            write("An added sentence.")
            assert served("An added sentence.")
            assert prepared.stat().st_mtime_ns == first, "a change of prose needs no new build"
            assert {path.suffix for path in tmp_path.glob(".calibreport/figures/*/figure.*")} == {".svg"}
            risks(300).to_csv(tmp_path / "data.csv", index=False)
            write("Another sentence.")
            assert served("We studied 300")
            write("Its AUC was {{< meta result.m.none.auc.estimate >}}.")
            assert served("Its AUC was <span")
            time.sleep(2)
        finally:
            for process in [*preview.children(recursive=True), preview]:
                with contextlib.suppress(psutil.Error):
                    process.kill()
    assert quarto(tmp_path, "--to", "html").returncode == 0
    assert [path.name for path in tmp_path.glob("report*")] == ["report.qmd"]
    assert (tmp_path / "output" / "figures" / "calibration.tiff").is_file()


@pytest.mark.parametrize(
    ("line", "front", "html"),
    [
        ("preview report.qmd", "# format: docx", True),
        ("preview report.qmd --to default", "lang: en", True),
        ("preview report.qmd --to html", "format: docx", True),
        ("preview report.qmd --to=docx", "", False),
        ("preview report.qmd", "format:\n  # For the journal\n  docx: default\n  html: default", False),
        ("preview report.qmd", "format: {typst: default, html: default}", False),
        ("render report.qmd --to html", "", False),
    ],
)
def test_only_a_preview_of_html_goes_without_figures_for_print(monkeypatch, line, front, html):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(psutil.Process, "cmdline", lambda _: ["quarto", *line.split()])
    assert previews_html(f"---\n{front}\n---\n") == html


def test_a_layout_that_does_not_settle_is_refused_under_plain_quarto(tmp_path):
    restless = '#let s = state("s", 0)\n#context s.update(s.final() + 1)\n#context s.get()'
    with (small(tmp_path) / "report.qmd").open("a") as manuscript:
        manuscript.write(f"\n```{{=typst}}\n{restless}\n```\n")
    answer = quarto(tmp_path, "--to", "typst")
    assert (answer.returncode != 0, "layout did not settle" in answer.stderr) == (True, True), answer.stderr
    assert [path.name for path in [*tmp_path.glob("report*"), *tmp_path.glob("output/*")]] == ["report.qmd"]


def test_a_layout_that_typst_cannot_check_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "report.typ").write_text("#undefined-name")
    with pytest.raises(calibreport.StudyError, match=r"(?s)could not check the PDF's layout.*undefined-name"):
        check_layout(Path("report.typ"))


def test_both_hooks_work_when_quarto_lists_its_files_in_files(tmp_path):
    (small(tmp_path) / "outputs.txt").write_text("of-an-earlier-render.html")
    lists = {f"QUARTO_USE_FILE_FOR_PROJECT_{kind}_FILES": f"{kind.lower()}s.txt" for kind in ("INPUT", "OUTPUT")}
    answer = quarto(tmp_path, "--to", "docx", **lists)
    assert answer.returncode == 0, answer.stderr
    assert (tmp_path / "outputs.txt").read_text() == "report.docx"
    assert "We studied 400" in rendered.docx_text(tmp_path / "output" / "report.docx")


@pytest.mark.parametrize("in_files", [(), ("INPUT",), ("OUTPUT",), ("INPUT", "OUTPUT")], ids=str)
def test_each_hook_knows_its_turn_and_its_files_in_two_renders(in_files, tmp_path, monkeypatch):
    for kind in in_files:
        monkeypatch.setenv(f"QUARTO_USE_FILE_FOR_PROJECT_{kind}_FILES", str(tmp_path / kind))
    for second, (kind, name) in enumerate([("INPUT", "论文.qmd"), ("OUTPUT", "论文.html")] * 2):
        with monkeypatch.context() as hook:
            if kind in in_files:
                (tmp_path / kind).write_text(name, encoding="utf-8")
                os.utime(tmp_path / kind, (second, second))
            else:
                hook.setenv(f"QUARTO_PROJECT_{kind}_FILES", name)
            assert (has_rendered(), listed_files(kind)) == (kind == "OUTPUT", [Path(name)])


def test_a_python_without_calibreport_says_to_select_the_interpreter():
    line = [sys.executable, "-I", "-S", ROOT / "_calibreport.py"]
    answer = subprocess.run(line, capture_output=True, encoding="utf-8", check=False)
    assert answer.returncode == 1
    assert "In VS Code or Positron, select the Python interpreter" in answer.stderr


def test_the_hold_out_example_renders_from_any_folder(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    render_draft(example / "study-holdout.yml", "--out", "here", "--to", "html")
    assert [path.name for path in (tmp_path / "here").glob("report.*")] == ["report.html"]
    text = " ".join(rendered.html_text(tmp_path / "here" / "report.html").split())
    assert rendered.flaws(text) == []
    assert "We set aside a random 30% of the participants" in text
    assert "Classification of the training data by" in text


def test_a_title_breaks_between_words(tmp_path):
    title = "Validation in women of a model for death by 1992 that was developed in men"
    write_study(small(tmp_path), risks(200), title=title, predictions=["risk"], calibrators=[])
    assert quarto(tmp_path, "--to", "typst").returncode == 0
    assert "\ndeveloped in" in rendered.pdf_pages(tmp_path / "output" / "report.pdf")[0]


def test_the_main_text_fits_ten_pages(pages):
    assert 4 <= next(index for index, page in enumerate(pages) if page.startswith("Supplement")) <= 10


def plain_lines(pages):
    """The reader of PDFs may add a space after one that does not break."""
    return re.sub("\xa0 ?", " ", "\n".join(pages))


def test_the_pdf_numbers_its_pages_tables_and_figures_in_order(pages):
    """They go wrong, with no error, if Typst's layout does not settle."""
    assert [page.split()[-1] for page in pages] == [str(number + 1) for number in range(len(pages))]
    for name in ("Table ", "Table S", "Figure ", "Figure S"):
        captions = re.findall(rf"(?m)^{name}(\d+)\. [A-Z(]", plain_lines(pages))
        assert list(map(int, captions)) == list(range(1, len(captions) + 1)) != []


def test_every_figure_and_table_is_exported_and_word_tables_are_real(example):
    out = example / "output"
    document = docx.Document(out / "report.docx")
    assert len(document.tables) == len(list((out / "tables").glob("*.csv")))
    assert all(len(table.columns) > 1 and not table.cell(0, 0).tables for table in document.tables)
    assert len(document.inline_shapes) == len(list((out / "figures").glob("*.tiff"))) > 10
    for path in (out / "figures").glob("*.tiff"):
        with Image.open(path) as image:
            assert image.info["dpi"] == (600, 600)
            assert round(image.width / 600 * 25.4) in (85, 130, 170)
        assert len(PdfReader(path.with_suffix(".pdf")).pages[0].images) == 0


@needs_browser
def test_the_html_alone_on_a_phone(example, tmp_path):
    alone = shutil.copy(example / "output" / "report.html", tmp_path / "alone.html")
    with chromium() as browser, opened(browser, alone, PHONE) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
        expect(page.locator("details.contents")).to_be_visible()
        broken = "links => links.map((link) => link.hash.slice(1)).filter((id) => id && !document.getElementById(id))"
        assert page.locator("a[href^='#']").evaluate_all(broken) == []
        bad = "images => images.filter((image) => !image.naturalWidth || image.alt.length < 15).length"
        assert page.locator("main img").evaluate_all(bad) == 0
        expect(page.locator("#stbl-measures-2-1")).to_be_hidden()
        page.get_by_role("tab", name="Radial SVM").tap()
        expect(page.locator("#stbl-measures-2-1")).to_be_visible()
        page.locator("#fig-roc img").tap()
        assert page.locator("dialog[open] img").bounding_box()["width"] > PHONE["viewport"]["width"]


@needs_browser
def test_the_slider_gives_the_numbers_of_a_run_at_its_threshold(example):
    with chromium() as browser, opened(browser, example / "output" / "report.html", PHONE) as page:
        explorer = page.locator(".explorer")
        explorer.get_by_label("Predictions").select_option("Radial SVM, isotonic regression")
        slider = explorer.get_by_label("Risk threshold")
        assert slider.bounding_box()["height"] >= 32
        while slider.get_attribute("aria-valuetext") != "20%" and slider.input_value() != "0":
            slider.press("ArrowLeft")
        cells = explorer.locator("td").all_text_contents()
    keys = yaml.safe_load((example / "study.yml").read_text("utf-8"))
    keys |= {"threshold": 0.2, "models": keys["models"][1:], "calibrators": ["isotonic"], "subgroups": []}
    (example / "lower.yml").write_text(yaml.safe_dump(keys), "utf-8")
    run = calibreport.compute(example / "lower.yml", cache=example / ".calibreport")
    rows = run.predictions.query("model == 'svm_rbf' and calibrator == 'isotonic' and partition == 'test'")
    counts = [((rows.outcome == y) & ((rows.risk >= 0.2) == called)).sum() for y in (1, 0) for called in (True, False)]
    own = pick(run.estimates, "isotonic", model="svm_rbf").loc[list(SLIDER_MEASURES)]
    measures = [f"{one.estimate:.3f} ({one.lower:.3f}\u00a0to\u00a0{one.upper:.3f})" for one in own.itertuples()]
    assert cells == [*(f"{count:,}" for count in counts), *measures]


def test_six_displays_stand_on_or_after_the_pages_that_cite_them_and_do_not_divide_the_references(pages):
    text = plain_lines(pages)
    captions = list(re.finditer(r"(?m)^((?:Table|Figure) \d+)\. [A-Z(]", text))
    assert len(captions) == 6
    assert all(one.start() < text.index("\nReferences\n") for one in captions)
    for one in captions:
        page = next(at for at in range(1, len(pages) + 1) if len(plain_lines(pages[:at])) > one.start())
        assert " ".join(plain_lines(pages[:page]).split()).count(one[1]) > 1
    assert re.search(r"net benefit[^()]*\(Figure 2B\)", " ".join(text.split()))
    assert text.index("Guo C") < text.index("\nSupplement\n") < text.index("Hosmer DW")


def test_word_accepts_the_report(example):
    assert rendered.word_faults(example / "output" / "report.docx") == ""
