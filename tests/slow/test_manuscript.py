"""What makes the report ready to submit: traced numbers, Table 1, the checklist, the author's own text, and verify."""

import re
from types import SimpleNamespace

import docx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import calibreport
import rendered
from calibreport import StudyError
from calibreport.cli import commands
from calibreport.report.inline import quoted_results
from calibreport.report.prose import Prose
from calibreport.report.view import View
from calibreport.results import Arm
from calibreport.results.index import Index
from helpers import ROOT, features, fitted, pick, prose, render_draft, risks, supplied, write_study, written

NUMBER = r"−?\d[\d,]*(?:\.\d+)?%?"


def rounds_to(value, text):
    if text.endswith("%"):
        return value is not None and rounds_to(100 * value, text[:-1])
    digits = len(text.partition(".")[2])
    return value is not None and abs(value - float(text.replace("−", "-").replace(",", ""))) <= 0.5001 * 10**-digits


@pytest.fixture(scope="module")
def study():
    models = [{"kind": "logistic", "tune": {}}, {"kind": "naive_bayes", "tune": {}}]
    return fitted(
        features(500),
        models=models,
        calibrators=["temperature", "isotonic"],
        subgroups="group",
        threshold=0.3,
        design="holdout",
    )


def in_points(record):
    return SimpleNamespace(**{name: 100 * getattr(record, name) for name in ("estimate", "lower", "upper")})


def records_named(study):
    """What each quotation of the abstract and Results is about, in the order in which they are printed."""
    index = Index(study._results)
    before, after, second = Arm("logistic", "none"), Arm("logistic", "temperature"), Arm("naive_bayes", "temperature")
    unscaled, estimate, difference = Arm("naive_bayes", "none"), index.estimate, index.difference
    named = {
        "abstract": [
            *(estimate(before, name) for name in ("calibration_slope", "auc")),
            difference(after, "log_loss"),
            *(estimate(unscaled, name) for name in ("calibration_slope", "auc")),
            difference(second, "log_loss"),
            estimate(second, "calibration_slope"),
        ],
        "performance": [
            *(estimate(before, name) for name in ("calibration_slope", "auc")),
            difference(after, "log_loss"),
            in_points(difference(after, "ici")),
            estimate(after, "calibration_slope"),
            *(estimate(unscaled, name) for name in ("oe_ratio", "calibration_slope", "auc")),
            difference(second, "log_loss"),
            *(estimate(second, name) for name in ("oe_ratio", "calibration_slope")),
        ],
        "comparisons": [
            *(difference(Arm(model, "isotonic"), "log_loss") for model in ("logistic", "naive_bayes")),
            *(difference(second, name, after) for name in ("auc", "log_loss")),
        ],
        "classification": [
            *(estimate(after, name) for name in ("sensitivity", "specificity", "ppv")),
            *(estimate(arm, name) for arm in (before, second) for name in ("sensitivity", "specificity")),
        ],
    }
    named = {part: [(one.estimate, one.lower, one.upper) for one in records] for part, records in named.items()}
    finals = [final for arm in (after, second) for final in index.parameters(arm, final=True)]
    return named | {"parameters": [(final.value, final.lower, final.upper) for final in finals]}


def quotes(text, expected):
    found = re.findall(rf"({NUMBER})(?: \(|, )(?:95% CI )?({NUMBER}) to ({NUMBER})", text)
    return len(found) == len(expected) and all(all(map(rounds_to, *pair)) for pair in zip(expected, found, strict=True))


def test_each_quoted_interval_is_that_of_the_result_it_names(study):
    text = prose(study)
    for part, expected in records_named(study).items():
        assert quotes(text[part], expected), part
        assert len(expected) == 1 or not quotes(text[part], [expected[1], expected[0], *expected[2:]])


def test_each_number_stands_beside_the_name_of_its_own_measure(study):
    text = prose(study)
    first = pick(study.estimates, model="logistic").estimate
    scaled = pick(study.estimates, "temperature", model="logistic").estimate
    groups = {
        name: pick(study.estimates, "temperature", subgroup=f"group={name}", model="logistic").estimate
        for name in ("north", "south", "east")
    }
    tested = study.predictions.query("partition == 'test'").drop_duplicates("row").outcome
    expected = [
        ("participants", "Of # participants in the test data, #", [len(tested), tested.sum()]),
        ("abstract", "Of # participants in the test data, #", [len(tested), tested.sum()]),
        ("abstract", r"\(AUC\) of #", [first.auc]),
        ("abstract", "calibration slope of #", [first.calibration_slope]),
        ("abstract", r"log loss(?: from|, which was) # (?:to|before and) #", [first.log_loss, scaled.log_loss]),
        ("performance", "[Bb]efore recalibration,.*?calibration slope of #", [first.calibration_slope]),
        ("performance", "After temperature scaling,.*?calibration slope was #", [scaled.calibration_slope]),
        ("classification", "identified #.*?specificity of #", [scaled.sensitivity, scaled.specificity]),
        *(("subgroups", rf"# \([^)]+\) in the {name} group", [own.auc]) for name, own in groups.items()),
    ]
    for part, pattern, values in expected:
        found = re.search(pattern.replace("#", r"(−?\d+(?:\.\d+)?%?)"), text[part])
        assert found and all(map(rounds_to, values, found.groups())), pattern


def test_every_cell_of_the_main_table_is_its_own_result(study):
    index, model = Index(study._results), None
    labels = {measure.label: name for name, measure in index.measures.items()}
    rows = [row for row in written(study).tables["performance"].rows if "by chance" not in row.cells[0]]
    models = {"Ridge regression": "logistic", "Naive Bayes": "naive_bayes"}
    for row in rows:
        if row.heading:
            model = models.get(row.cells[0])
            assert model or row.cells[0].startswith("The naive Bayes model minus")
            continue
        name = labels[row.cells[0]]
        if model:
            before, after = Arm(model, "none"), Arm(model, "temperature")
            records = [index.estimate(before, name), index.estimate(after, name), index.difference(after, name)]
        else:
            stages = ("none", "temperature")
            records = [index.difference(Arm("naive_bayes", stage), name, Arm("logistic", stage)) for stage in stages]
        assert all(row.cells[1:3]), row
        for cell, one in zip(row.cells[1:], records, strict=False):
            assert all(map(rounds_to, (one.estimate, one.lower, one.upper), re.findall(NUMBER, cell))), row
    assert len(rows) == 21


def test_table_one_against_pandas(study):
    data, table = features(500), written(study).tables["characteristics"].frame().set_index("Characteristic")
    titles = [title.split(" (")[0] for title in table]
    assert titles == ["With the outcome, all data", "Without the outcome, all data", "Development", "Test"]
    low, median, high = data.c[data.y == 1].quantile([0.25, 0.5, 0.75])
    assert table.loc["C"].iloc[0] == f"{median:.2f} ({low:.2f} to {high:.2f})".replace("-", "−")
    assert list(table.loc["Missing"].iloc[:2]) == [str(count) for count in data.c.isna().groupby(1 - data.y).sum()]
    east = data.group[study.predictions.query("partition == 'test'").row.unique()] == "east"
    assert table.loc["East"].iloc[3] == f"{east.sum()} ({east.mean():.1%})"


def test_levels_name_and_order_categories_and_change_no_number():
    data = features().assign(sex=np.resize([1, 2, 2], 240), y=lambda rows: np.where(rows.b > 0.8, 2, rows.y))
    levels = {
        "Group": ["south", "north", "west", "east"],
        "sex": {2: "female", 1: "male"},
        "y": {0: "mild", 2: "fatal"},
    }
    plain, named = (fitted(data, design="holdout", subgroups="sex", **keys) for keys in ({}, {"levels": levels}))
    pd.testing.assert_frame_equal(plain.estimates, named.estimates)
    table = written(named).tables["characteristics"].frame().set_index("Characteristic")
    assert list(table.index[-5:]) == ["Group", "South", "North", "East", "Sex: male"]
    assert [title.split(",")[0] for title in table][:3] == ["Mild", "Fatal", "Class 1"]
    male = data.sex[data.y == 2] == 1
    assert table.loc["Sex: male"].iloc[1] == f"{male.sum()} ({male.mean():.1%})"
    assert written(named).tables["supplement-subgroups-1"].rows[0].cells[0].startswith("Sex: female")
    assert "three classes: “mild”, “fatal” and “1”" in prose(named)["data"]


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ({"gruop": ["east"]}, "Did you mean 'group'"),
        ({"group": ["eats"]}, "Did you mean 'east'"),
        ({"a": [1]}, "codes"),
    ],
)
def test_a_mistake_in_levels_is_an_error(levels, message):
    with pytest.raises(StudyError, match=message):
        written(fitted(features(), design="holdout", levels=levels))


def test_characteristics_give_supplied_predictions_a_table_one(tmp_path):
    def described(seed, sites):
        return risks(200, seed).assign(age=np.arange(200.0) + seed, site=np.resize(sites, 200), note="")

    described(100, ["B", "C"]).to_csv(tmp_path / "later.csv", index=False)
    data, design = described(0, ["A", "B"]), {"kind": "external", "data": tmp_path / "later.csv"}
    results = supplied(data, calibrators=[], design=design, characteristics=["site", "age"])
    table = written(results).tables["characteristics"].frame().set_index("Characteristic")
    assert list(table.index) == ["Site", "A", "B", "C", "Age", "Risk predicted by the model, %", "With the outcome"]
    assert list(table.loc["C"].iloc[2:4]) == ["0 (0.0%)", "100 (50.0%)"]
    assert list(table.loc["Age"].iloc[2:4]) == ["100 (50 to 149)", "200 (150 to 249)"]
    bare = written(supplied(data, calibrators=[])).tables["characteristics"].frame()
    assert list(bare.Characteristic) == ["Risk predicted by the model, %"]
    with pytest.raises(StudyError, match="no values to describe"):
        supplied(data, characteristics="note")


def test_the_sample_size_paragraph(study):
    events = pick(study.estimates, partition="train", model="logistic").events.auc
    auc = pick(study.estimates, model="logistic").loc["auc"]
    text = prose(study)
    assert f"no fewer than {events // 5} events per predictor parameter" in text["sample-size"]
    details = [f"({events} events)", "five candidate parameters", f"{events // 5} events per parameter"]
    details.append(f"{auc.upper - auc.lower:.3f} for the AUC")
    assert [words for words in details if words not in text["supplement"]] == []


def test_the_checklist_claims_only_what_is_there():
    def statuses(**keys):
        results = supplied(risks(), calibrators=[], **keys)
        table = written(results).tables["supplement-checklist"].frame()
        return table[table.Topic != ""].set_index("Item").Status, prose(results)

    bare, text = statuses()
    assert len(bare) == 52
    assert set(bare[["6a", "14", "17", "25"]]) == {"Author"}
    assert set(bare[["12c", "12f", "23b", "24"]]) == {"Not applicable"}
    assert bare["12e"] == "Supplied"
    assert text["declarations"] == ""
    given, text = statuses(
        about={"setting": "Two clinics", "ethics": "Approved by the board."}, report={"omit": "limitations"}
    )
    assert (given["6a"], given["17"], given["26"]) == ("As stated", "As stated", "Author")
    assert "The setting was two clinics." in text["data"]
    assert "Approved by the board." in text["declarations"]


def test_the_primary_measure_can_be_chosen():
    text = prose(supplied(risks(slope=3), report={"primary_measure": "brier"}))
    assert "The primary comparison was the Brier score" in text["statistics"]
    assert all("improved the Brier score" in text[part] for part in ("abstract", "performance"))


def test_a_misspelt_inline_result_is_an_error(study):
    with pytest.raises(StudyError, match=r"Did you mean 'result\.logistic\.none\.auc\.text'"):
        quoted_results(View(study._results), ["result.logistic.none.auk.text"])


def test_the_authors_text_bibliography_styles_and_templates(tmp_path):
    path = write_study(tmp_path, risks(), calibrators=["platt"], report={"omit": ["supplement", "decisions"]})
    (tmp_path / "mine.bib").write_text("@book{own, author={Ownname, A.}, title={Own book}, year={2020}}")
    style = (ROOT / "templates" / "quarto" / "numbered.csl").read_text(encoding="utf-8")
    (tmp_path / "journal.csl").write_text(
        style.replace('prefix="[" suffix="]"', 'prefix="⟨" suffix="⟩"'), encoding="utf-8"
    )
    template = docx.Document(ROOT / "templates" / "quarto" / "reference.docx")
    template.styles["Normal"].font.name = "Journal Serif"
    template.save(tmp_path / "journal.docx")
    (tmp_path / "templates" / "parts").mkdir(parents=True)
    (tmp_path / "templates" / "parts" / "software.md.j2").write_text("Our own words on {{ r.steps.data.n }} rows.")
    text = (ROOT / "report.qmd").read_text(encoding="utf-8").split("---", 2)[2]
    own = "It was {{< meta difference.m.platt.brier.text >}} [@own], as @tbl-performance shows.\n\n# Limitations"
    front = "---\nbibliography: mine.bib\ncsl: journal.csl\nformat: {docx: {reference-doc: journal.docx}}\n---"
    manuscript = front + text.replace("# Limitations", own)
    (tmp_path / "report.qmd").write_text(manuscript, encoding="utf-8")
    render_draft(path, "--to", "docx")
    found, out = " ".join(rendered.docx_text(tmp_path / "output" / "report.docx").split()), tmp_path / "output"
    view = View(calibreport.compute(path)._results)
    quote = " ".join(view.show.quote(view.index.difference(view.question.primary, "brier")).split())
    assert re.search(rf"It was {re.escape(quote)} ⟨\d+⟩, as Table 2 shows", found)
    assert all(words in found for words in ("Ownname A", "Platt J", "Our own words on 400 rows."))
    assert "decision curves" not in found.lower()
    assert rendered.flaws(found) == []
    assert docx.Document(out / "report.docx").styles["Normal"].font.name == "Journal Serif"
    assert (tmp_path / "report.qmd").read_text(encoding="utf-8") == manuscript


def test_verify_says_what_differs(tmp_path):
    def verify(**keys):
        answer = CliRunner().invoke(
            commands, ["verify", str(tmp_path / "out"), str(write_study(tmp_path, data, calibrators="platt", **keys))]
        )
        return answer.exit_code, answer.stdout

    data = risks(200)
    calibreport.compute(write_study(tmp_path, data, calibrators="platt")).save(tmp_path / "out")
    assert verify(title="Only prose")[0] == 0
    status, said = verify(threshold=0.2)
    assert (status, "Data: matches" in said, "M none test accuracy][estimate]: saved" in said) == (1, True, True)
    file = tmp_path / "out" / "predictions.csv"
    file.write_text(file.read_text().replace(",0.", ",0.0", 1))
    assert "predictions.csv: DIFFERS\n  column risk: 1 differ, first in row 1" in verify()[1]
    data.loc[0, "risk"] = np.sqrt(data.risk[0])
    assert "Data: DIFFERS" in verify()[1]


def test_an_edited_template_is_read_again_in_the_same_process(tmp_path):
    view, template = View(supplied(risks())._results), tmp_path / "parts" / "own.md.j2"
    template.parent.mkdir()
    for words in ("First", "Later"):
        template.write_text(words + " words on {{ r.steps.data.n }} rows.")
        assert Prose(view, [tmp_path], "figures", {}).fill("own") == f"{words} words on 400 rows."
