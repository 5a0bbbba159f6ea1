"""An author steers the words by keys of the study, and a draft without them is still good English."""

import pytest

from calibreport import StudyError
from calibreport.core.bundle import BUNDLE
from calibreport.report.language import Language
from calibreport.report.prose import Prose
from calibreport.report.view import View
from helpers import features, fitted, prose, risks, supplied, written

PLAIN = {"calibrators": [], "report": {"aim": "validation"}}


@pytest.mark.parametrize(
    ("outcome", "predicted", "verb"),
    [
        ({}, "the outcome", "had the outcome"),
        ({"label": "Death by 1992"}, "death by 1992", "died"),
        ({"label": "Alive"}, "survival", "survived"),
        ({"label": "Readmitted within 30 days"}, "being readmitted within 30 days", "were readmitted within 30 days"),
        ({"label": "Acute kidney injury"}, "acute kidney injury", "had acute kidney injury"),
        ({"label": "Crohn’s disease", "verb": "were diagnosed"}, "Crohn’s disease", "were diagnosed"),
    ],
)
def test_the_outcome_is_named(outcome, predicted, verb):
    text = prose(supplied(risks(), outcome={"column": "y", **outcome}, **PLAIN))["abstract"]
    assert f"for predicting {predicted}." in text
    assert f"133 (33.2%) {verb}." in text


def test_people_are_no_model():
    table = risks().assign(guess=lambda rows: rows.risk.round(1).clip(0.05, 0.95))
    entries = [{"name": "SUPPORT score", "column": "risk"}, {"name": "Physicians", "column": "guess", "human": True}]
    text = prose(supplied(table, predictions=entries, calibrators=[], report={"aim": "comparison"}))
    assert "To compare the physicians with the SUPPORT score for" in text["abstract"]
    assert not any(words in " ".join(text.values()).lower() for words in ("physicians model", "both models"))


def test_a_caption_is_the_authors_text():
    report = {"captions": {"fig-calibration": "Calibration in *our* ward"}}
    assert r"Calibration in \*our\* ward" in written(supplied(risks(), report=report)).parts["performance"]
    with pytest.raises(StudyError, match="fig-calibration"):
        written(supplied(risks(), report={"captions": {"fig-calibraton": "Ours"}}))


def test_the_main_table_has_the_measures_that_were_asked_for():
    table = written(supplied(risks(), calibrators=[], report={"measures": ["brier", "auc"]})).tables["performance"]
    cells = table.frame().to_csv()
    assert (cells.index("Brier") < cells.index("AUC"), "Log loss" in cells) == (True, False)


def test_an_odds_ratio_is_per_the_step_that_was_asked_for():
    keys = {"models": ["regression"], "predictors": ["a", "b"], "calibrators": [], "design": "holdout"}
    results = fitted(features(600), report={"aim": "development", "per": {"a": 2}}, **keys)
    ratio = results.odds_ratios.set_index("predictor").loc["a"]
    expected = ratio.estimate ** (2 / (float(ratio["to"]) - float(ratio["from"])))
    assert f"a (odds ratio {expected:.2f} per 2 units" in prose(results)["model"]


def test_a_study_rewords_one_sentence_and_a_misspelt_one_is_refused(tmp_path):
    file = tmp_path / "languages" / "en" / "sentences" / "abstract.md.j2"
    file.parent.mkdir(parents=True)
    results = supplied(risks(), **PLAIN)._results

    def abstract():
        folders = [tmp_path, BUNDLE / "templates"]
        return Prose(View(results, words=Language(folders)), folders, "figures").fill("abstract")

    file.write_text("{% macro studied(n) %}Our cohort held {{ n | people }}.{% endmacro %}")
    assert "Our cohort held 400 participants. We assessed" in abstract()
    file.write_text("{% macro studdied(n) %}Ours.{% endmacro %}")
    with pytest.raises(StudyError, match=r"studdied.*studied"):
        abstract()
