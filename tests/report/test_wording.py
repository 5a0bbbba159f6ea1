"""The words follow the result. Differences are set by hand, so that no solver's noise can move them."""

import re

import numpy as np
import pytest

from calibreport.report import numbers
from calibreport.report.view import View
from helpers import features, fitted, having, prose, risks, supplied, written

BETTER, WORSE, UNCLEAR = (-0.03, -0.05, -0.01), (0.03, 0.01, 0.05), (-0.01, -0.03, 0.01)


@pytest.fixture(scope="module")
def results():
    return supplied(risks(slope=2), calibrators=["platt"], design="holdout")._results


def test_improved(results):
    text = prose(having(results, log_loss=BETTER, brier=BETTER, ece=BETTER, ici=UNCLEAR))
    assert "Platt scaling improved the log loss of the M model" in text["performance"]
    assert "(difference −0.030, 95% CI −0.050 to −0.010). The Brier score and ECE also improved." in text["performance"]
    assert "Platt scaling improved the predictions" in text["abstract"]


def test_worsened(results):
    text = prose(having(results, log_loss=WORSE, brier=WORSE, ece=UNCLEAR, ici=UNCLEAR))
    assert "Platt scaling worsened the log loss" in text["performance"]
    assert "Platt scaling worsened the predictions" in text["abstract"]
    assert "improved" not in text["performance"] + text["abstract"]


def test_inconclusive(results):
    text = prose(having(results, log_loss=UNCLEAR, brier=UNCLEAR, ece=UNCLEAR, ici=UNCLEAR))
    allowed = "compatible with no change, with an improvement of 0.030 and with a worsening of 0.010"
    assert f"(difference −0.010, 95% CI −0.030 to 0.010), which is {allowed}" in text["performance"]
    assert allowed in text["abstract"].partition("Conclusions")[2]
    assert not any(word in text["performance"] + text["abstract"] for word in ("improved", "worsened", "no difference"))


def test_measures_that_disagree(results):
    text = prose(having(results, log_loss=WORSE, brier=BETTER, ece=BETTER, ici=UNCLEAR))
    assert "The measures disagreed. The Brier score and ECE improved." in text["performance"]
    assert "but the measures disagreed: the Brier score and ECE moved the other way" in text["abstract"]


def test_a_limit_that_decides_is_not_rounded_onto_zero(results):
    assert "95% CI −0.0040 to −0.0002" in prose(having(results, log_loss=(-0.002, -0.004, -0.0002)))["abstract"]
    assert numbers.fixed(-1e-9, 3) == "0.000"


def test_a_slight_change_is_called_so_and_its_values_differ(results):
    text = prose(having(results, log_loss=(-0.0004, -0.02, -0.0001)))["abstract"]
    assert re.search(r"from 0\.\d{4} to 0\.\d{4} \(difference −0\.0004", text)
    assert "the estimated change was small" in text
    assert "was small" not in prose(having(results, log_loss=BETTER))["abstract"]
    text = prose(having(results, log_loss=(-0.0004, -0.0007, -0.0001)))["abstract"]
    assert ("no material difference" in text, "improved" in text) == (True, False)


def test_a_rare_outcome_gets_another_digit():
    rare = risks(4000).assign(risk=lambda rows: rows.risk / 30, y=lambda rows: rows.y * (rows.index % 30 == 0))
    digits = View(supplied(rare, calibrators=[])._results).show.precision
    assert (digits["brier"], digits["ici"], digits["e90"], digits["auc"]) == (4, 4, 4, 3)


def test_the_conclusions_name_miscalibration_that_remains():
    text = prose(supplied(risks(1000, shift=-1.5), calibrators=["temperature"]))["abstract"]
    assert re.search(r"risks were too low on average", text.partition("Conclusions")[2])


def test_wide_intervals_are_no_sign_of_good_calibration():
    small, large = (prose(supplied(risks(n, seed=2), calibrators=[])) for n in (50, 3000))
    assert "too wide to show good calibration" in small["performance"]
    assert "did not establish" in small["abstract"]
    assert ("too wide" in large["performance"], "no clear miscalibration" in large["abstract"]) == (False, True)


def test_a_slope_that_is_off_is_called_out_where_the_design_pins_the_mean():
    text = prose(supplied(risks(1000, slope=3), calibrators=["intercept"]))["performance"]
    assert "Afterwards, risks were still too extreme" in text
    assert "For the M model after intercept adjustment, the mean risk is close to the event rate by design" in text


def test_further_models_are_summed_up_by_their_estimates():
    effects = {"A": BETTER, "B": UNCLEAR, "C": BETTER, "D": BETTER, "E": WORSE, "F": UNCLEAR}
    entries = [{"name": name, "column": "risk"} for name in effects]
    results = supplied(risks(), predictions=entries, calibrators=["platt"], design="holdout")._results
    changed = {name: having(results, log_loss=values).differences for name, values in effects.items()}
    differences = [changed[record.model][index] for index, record in enumerate(results.differences)]
    text = prose(results.model_copy(update={"differences": differences}))
    ends = "−0.030 (95% CI −0.050 to −0.010) for the C model to 0.030 (95% CI 0.010 to 0.050) for the E model"
    assert all(
        f"after Platt scaling ranged from {ends}" in text[part].replace("; @stbl-calibrators", "")
        for part in ("abstract", "performance")
    )
    assert "worsened" not in text["abstract"] + text["performance"]


def test_brackets_never_follow_brackets(results):
    assert re.findall(r"\d\) \(@", " ".join(prose(results).values())) == []


def test_no_conclusion_from_what_cross_fitting_pins():
    text = prose(supplied(risks(shift=1), calibrators=["platt"]))
    assert "close to 1 by construction" in text["measures"]
    assert "Afterwards, the ICI was" in text["performance"]


def test_methods_tell_only_of_what_ran():
    plain = " ".join(prose(supplied(risks(), calibrators=[])).values())
    assert not any(word in plain for word in ("ecalibrat", "primary comparison", "cross-", "Training", "tuned"))
    text = prose(fitted(features().dropna(), design="holdout"))
    assert "No hyperparameter was tuned" in text["models"]
    assert "median" not in text["predictors"]
    assert "Platt" not in text["recalibration"]


def test_the_main_text_stays_short_with_many_arms():
    def length(count):
        models = [{"kind": "logistic", "name": f"L{i}", "params": {"C": i + 1}, "tune": {}} for i in range(count)]
        parts = written(fitted(features(), models=models, design="holdout")).parts
        return sum(len(text) for name, text in parts.items() if name not in ("supplement", "checklist"))

    assert length(7) < 1.15 * length(2)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_text_cites_every_figure_and_table(classes):
    data = features().assign(y=lambda rows: np.where(rows.b > 0.8, classes - 1, rows.y))
    models = [{"kind": "logistic", "tune": {}}, {"kind": "naive_bayes", "tune": {}}, {"kind": "knn", "tune": {}}]
    text = "\n".join(prose(fitted(data, models=models, design="holdout", subgroups="group")).values())
    labels, cited = set(re.findall(r"\{#(s?(?:fig|tbl)-[\w-]+)", text)), set(re.findall(r"@([\w-]+)", text))
    assert len(labels) > 20
    assert not re.search(r" [,;.]\s", text)
    assert "@stbl-measures-1-1 to @stbl-measures-3-1 give" in text
    assert {label for label in labels - cited if not label.startswith("stbl-measures")} == set()


def test_the_largest_change_in_the_auc_is_the_one_quoted():
    results = supplied(risks(slope=2), calibrators=["spline", "histogram", "isotonic"], design="holdout")
    changes = results.differences.query("measure == 'auc' and partition == 'test'").set_index("calibrator").estimate
    assert changes.abs().idxmax() == "isotonic"
    quoted = rf"largest difference was {numbers.fixed(changes['isotonic'], 3)} \(.*\) after isotonic regression"
    assert re.search(quoted, prose(results)["discrimination"])
