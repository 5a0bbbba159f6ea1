"""The words follow the result. Differences are set by hand, so that no solver's noise can move them."""

import re

import numpy as np
import pytest

from calibreport.report import numbers
from calibreport.report.view import View
from helpers import features, fitted, having, prose, readable, risks, said, supplied, written

BETTER, WORSE, UNCLEAR = (-0.03, -0.05, -0.01), (0.03, 0.01, 0.05), (-0.01, -0.03, 0.01)
CONCLUSIONS = [f"conclusions.{name}" for name in ("improved", "worsened", "immaterial", "effect_unknown")]


@pytest.fixture(scope="module")
def results():
    return supplied(risks(slope=2), calibrators=["platt"], design="holdout")._results


def effects(results, part):
    """What a part says that the calibrator did, with the measure."""
    verdicts = ("improved", "worsened", "immaterial", "effect_unclear")
    statements = said(results, part)
    return [(name, one["change"].measure) for name in verdicts for one in statements.get(f"findings.{name}", [])]


@pytest.mark.parametrize(
    ("change", "finding", "conclusion", "numbers"),
    [
        (BETTER, "improved", "improved", "−0.030, −0.050 to −0.010"),
        (WORSE, "worsened", "worsened", "0.030, 0.010 to 0.050"),
        (UNCLEAR, "effect_unclear", "effect_unknown", "−0.010, −0.030 to 0.010"),
        ((-0.0004, -0.0007, -0.0001), "immaterial", "immaterial", "−0.0004, −0.0007 to −0.0001"),
    ],
)
def test_the_verdict_stands_beside_the_interval_that_decides_it(results, change, finding, conclusion, numbers):
    changed = having(results, log_loss=change, brier=change, ece=UNCLEAR, ici=UNCLEAR)
    text = prose(changed)
    for part in ("abstract", "performance"):
        assert effects(changed, part) == [(finding, "log_loss")]
        assert f"difference {numbers}" in text[part]
    assert [name for name in said(changed, "abstract") if name in CONCLUSIONS] == [f"conclusions.{conclusion}"]


def test_measures_that_disagree(results):
    changed = having(results, log_loss=WORSE, brier=BETTER, ece=BETTER, ici=UNCLEAR)
    for part in ("abstract", "performance"):
        assert effects(changed, part) == [("improved", "brier"), ("worsened", "log_loss")]


def test_a_limit_that_decides_is_not_rounded_onto_zero(results):
    assert "−0.0040 to −0.0002" in prose(having(results, log_loss=(-0.002, -0.004, -0.0002)))["abstract"]
    assert numbers.fixed(-1e-9, 3) == "0.000"


def test_a_slight_change_has_values_that_differ(results):
    text = prose(having(results, log_loss=(-0.0004, -0.02, -0.0001)))["abstract"]
    assert re.search(r"from 0\.\d{4} to 0\.\d{4} \(difference −0\.0004", text)


def test_a_rare_outcome_gets_another_digit():
    rare = risks(4000).assign(risk=lambda rows: rows.risk / 30, y=lambda rows: rows.y * (rows.index % 30 == 0))
    digits = View(supplied(rare, calibrators=[])._results).show.precision
    assert (digits["brier"], digits["ici"], digits["e90"], digits["auc"]) == (4, 4, 4, 3)


def test_the_conclusions_name_miscalibration_that_remains():
    abstract = said(supplied(risks(1000, shift=-1.5), calibrators=["temperature"]), "abstract")
    (after,) = abstract["conclusions.faults_after"]
    assert after["arm"].calibrator == "temperature"
    assert [fault.arguments["code"] for fault in after["faults"]] == ["low", "moderate"]
    performance = said(supplied(risks(1000, shift=-1.5), calibrators=["temperature"]), "performance")
    (remaining,), (new,) = performance["findings.faults_remain"], performance["findings.new_faults"]
    assert [[fault.arguments["code"] for fault in one["faults"]] for one in (remaining, new)] == [["low"], ["moderate"]]


def test_wide_intervals_are_no_sign_of_good_calibration():
    small, large = (said(supplied(risks(n, seed=2), calibrators=[]), "abstract", "performance") for n in (50, 3000))
    unknown = {"findings.calibration_unknown", "conclusions.calibration_unknown"}
    sound = {"findings.no_clear_miscalibration", "conclusions.sound"}
    assert ((unknown | sound) & set(small), (unknown | sound) & set(large)) == (unknown, sound)


def test_a_slope_that_is_off_is_called_out_where_the_design_pins_the_mean():
    performance = said(supplied(risks(1000, slope=3), calibrators=["intercept"]), "performance")
    (remaining,) = performance["findings.faults_remain"]
    assert "extreme" in [fault.arguments["code"] for fault in remaining["faults"]]
    assert [one["result"].measure for one in performance["findings.value"]] == ["calibration_slope"]


def test_further_models_get_their_estimates_and_no_verdict():
    changes = {"A": BETTER, "B": UNCLEAR, "C": BETTER, "D": BETTER, "E": WORSE, "F": UNCLEAR}
    entries = [{"name": name, "column": "risk"} for name in changes]
    results = supplied(risks(), predictions=entries, calibrators=["platt"], design="holdout")._results
    changed = {name: having(results, log_loss=values).differences for name, values in changes.items()}
    differences = [changed[record.model][index] for index, record in enumerate(results.differences)]
    results = results.model_copy(update={"differences": differences})
    assert effects(results, "abstract") == effects(results, "performance") == [("improved", "log_loss")]
    assert "0.030 (0.010 to 0.050)" in readable(written(results).tables["supplement-calibrators"].frame().to_csv())


def test_brackets_never_follow_brackets(results):
    assert re.findall(r"\d\) \(@", " ".join(prose(results).values())) == []


def test_no_conclusion_from_what_cross_fitting_pins():
    results = supplied(risks(shift=1), calibrators=["platt"])
    performance = said(results, "performance")
    assert "findings.gaps" in performance
    assert not {"findings.value", "findings.no_clear_miscalibration"} & set(performance)
    supplement = prose(results)["supplement"]
    assert re.search(r"near 1 after Platt scaling, as is the calibration slope", supplement)


def test_methods_tell_only_of_what_ran():
    plain = " ".join(prose(supplied(risks(), calibrators=[])).values())
    assert not any(word in plain for word in ("ecalibrat", "primary comparison", "cross-", "Training", "tuned"))
    text = prose(fitted(features().dropna(), design="holdout"))
    assert "No hyperparameter was tuned" in text["supplement"]
    assert "median" not in text["predictors"]
    assert "Platt" not in text["recalibration"]


def test_the_main_text_stays_short_with_many_arms():
    def length(count):
        models = [{"kind": "logistic", "name": f"L{i}", "params": {"C": i + 1}, "tune": {}} for i in range(count)]
        parts = written(fitted(features(), models=models, design="holdout")).parts
        return sum(len(text) for name, text in parts.items() if name not in ("supplement", "checklist"))

    assert length(7) < 1.15 * length(2)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_text_cites_each_of_its_figures_and_tables_and_nothing_that_is_absent(classes):
    data = features().assign(y=lambda rows: np.where(rows.b > 0.8, classes - 1, rows.y))
    models = [{"kind": "logistic", "tune": {}}, {"kind": "naive_bayes", "tune": {}}, {"kind": "knn", "tune": {}}]
    report = written(fitted(data, models=models, design="holdout", subgroups="group"))
    text = readable("\n".join(report.parts.values()))
    labels, cited = set(re.findall(r"\{#(s?(?:fig|tbl)-[\w-]+)", text)), set(re.findall(r"@([\w-]+)", text))
    assert len(labels) > 20
    assert not re.search(r" [,;.]\s", text)
    assert {label for label in labels - cited if not label.startswith("s")} == set()
    assert {label for label in cited if re.match("s?(fig|tbl)-", label)} <= {*labels, *report.placement.aliases}


def test_a_calibrator_that_ties_risks_is_not_said_to_leave_the_auc_unchanged():
    for calibrator, is_unchanged in (("platt", True), ("isotonic", False)):
        performance = said(supplied(risks(slope=2), calibrators=[calibrator], design="holdout"), "performance")
        assert ("findings.unchanged" in performance) == is_unchanged


def test_a_model_without_discrimination_is_not_presented_as_repaired():
    table = risks(500).assign(y=lambda rows: rows.y.sample(frac=1, random_state=0).to_numpy())
    results = supplied(table, calibrators=["platt"])
    assert "conclusions.chance" in said(results, "abstract") and "findings.chance" in said(results, "performance")
    assert "too extreme" not in prose(results)["abstract"] + prose(results)["performance"]


def test_a_weighted_study_gives_the_weighted_prevalence():
    table = risks().assign(weight=lambda rows: 3 - 2 * rows.y)
    (entry,) = said(supplied(table, weights="weight", calibrators=[]), "abstract")["cohort.weighted_events"]
    assert entry["share"] == pytest.approx((table.y * table.weight).sum() / table.weight.sum())


@pytest.mark.parametrize(("unit", "words"), [("biopsies", "of the biopsies that had"), ("women", "of those who had")])
def test_things_are_not_called_who(unit, words):
    assert words in prose(supplied(risks(), unit=["one", unit], calibrators=[]))["classification"]
