"""Authors' labels and sentences, as generated sentences take them in."""

import numpy as np
import pytest

from calibreport.report.view import View
from helpers import features, fitted, prose, risks, supplied

PLAIN = {"calibrators": []}
REGRESSION = {"calibrators": [], "design": "holdout", "report": {"aim": "development"}}


@pytest.fixture(scope="module")
def results():
    return supplied(risks(), **PLAIN)._results


def names_with(results, **manuscript):
    return View(results.model_copy(update={"manuscript": results.manuscript.model_copy(update=manuscript)})).names


@pytest.mark.parametrize(
    ("label", "in_sentence", "with_unit"),
    [
        ("Glucose (mg/dL)", "glucose", "5\u00a0mg/dL"),
        ("Second formant (Hz)", "second formant", "5\u00a0Hz"),
        ("FEV1 (% of predicted)", "FEV1", "5% of predicted"),
        ("Cigarettes (per day)", "cigarettes", "5/day"),
        ("cash incentive (US$)", "cash incentive", "US$5"),
        ("marker (log2 units)", "marker", "5\u00a0log2 units"),
        ("Child-Pugh score", "Child-Pugh score", "5"),
        ("Hispanic ethnicity", "Hispanic ethnicity", "5"),
        ("Inventory of Drug Use Consequences", "Inventory of Drug Use Consequences", "5"),
        ("Reading the Mind in the Eyes score", "Reading the Mind in the Eyes score", "5"),
        ("Married", "being married", "5"),
        ("mother ever worked", "“mother ever worked”", "5"),
    ],
)
def test_a_label_in_a_sentence(results, label, in_sentence, with_unit):
    names = names_with(results, labels={"x": label})
    assert (names.variable("x"), names.with_unit("x", "5")) == (in_sentence, with_unit)


@pytest.mark.parametrize(
    ("label", "verb"),
    [
        ("consultation with a doctor", "had a consultation with a doctor"),
        ("cirrhosis on biopsy", "had cirrhosis on biopsy"),
        ("acute kidney injury", "had acute kidney injury"),
        ("missing at least one game", "had the outcome (missing at least one game)"),
    ],
)
def test_the_verb_of_an_outcome(results, label, verb):
    assert names_with(results, outcome_label=label).verb == verb


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        ("The Cleveland cohort", "The data came from the Cleveland cohort."),
        ("A placebo-controlled trial", "The data came from a placebo-controlled trial."),
        ("a published series of 227 patients", "The data came from a published series of 227 patients."),
        ("Anonymised records of one hospital", "The data came from anonymised records of one hospital."),
        ("Four hospitals recruited the patients", "Four hospitals recruited the patients."),
    ],
)
def test_a_phrase_gets_an_opening_and_a_sentence_none(source, sentence):
    assert prose(supplied(risks(), about={"source": source}, **PLAIN))["data"].startswith(sentence)


def test_no_generated_sentence_repeats_the_authors():
    about = {"source": "We studied 400 adults in Leeds.", "outcome_definition": "The outcome was death by day 30."}
    text = prose(supplied(risks(400), about=about, **PLAIN))
    assert text["data"].count("The outcome was") == 1
    assert text["abstract"].partition("**Results.**")[0].count("400") == 1


def test_a_name_is_not_glossed_by_itself():
    def introduced(name):
        return prose(fitted(features(), models=[{"kind": "regression", "name": name}], **REGRESSION))["models"]

    assert introduced("Logistic model") == "We fitted a logistic regression model."
    assert introduced("Leeds") == "We fitted a logistic regression model (the Leeds model)."


def test_regions_are_not_called_centres():
    table = risks(900).assign(region=np.tile(["Northeast", "Midwest", "West"], 300))
    text = prose(supplied(table, design={"kind": "by_group", "column": "region"}, **PLAIN))
    assert "between regions" in text["centres"] and "in the Midwest" in text["centres"]
    assert "centre" not in text["abstract"] + text["limitations"]


def test_a_rule_that_goes_with_the_outcome_is_reported_by_its_reason():
    table = risks(1200)
    table["admitted"] = 1 - table.y * (table.index % 3 > 0)
    rule = {"where": "admitted == 1", "otherwise": "were not admitted"}
    text = prose(supplied(table, include=[rule], **PLAIN))
    assert "who were not admitted, leaving" in text["data"]
    assert "The exclusion “were not admitted” removed 68% of the records that met the definition" in text["supplement"]
    assert "like those removed by the exclusion “were not admitted”" in text["limitations"]
