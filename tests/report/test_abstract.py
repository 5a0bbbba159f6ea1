"""What the abstract concludes where a model is weak, or where two measures or two groups disagree."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, softmax
from sklearn.linear_model import LogisticRegression

from helpers import features, fitted, having, pick, prose, risks, said, supplied

PLAIN = {"calibrators": [], "report": {"aim": "validation"}}
PLAIN_FIT = {"calibrators": [], "report": {"aim": "development"}}
MARKER = [
    {"kind": "regression", "name": "Full", "predictors": ["a", "b"]},
    {"kind": "regression", "name": "Basic", "predictors": ["a"]},
]


def conclusions(results):
    return prose(results)["abstract"].partition("**Conclusions.** ")[2]


def test_risks_that_mean_nothing_are_not_called_too_extreme():
    table = risks(1500).assign(y=lambda rows: rows.y.sample(frac=1, random_state=1).to_numpy())
    results = supplied(table, **PLAIN)
    assert conclusions(results).startswith("The model did not clearly discriminate better than chance")
    assert "Calibration was poor" in prose(results)["performance"]
    assert "extreme" not in prose(results)["abstract"] + prose(results)["performance"]


def test_a_weak_model_is_not_sent_on_for_validation():
    weak, strong = (fitted(features(3000, signal=signal), report={"aim": "development"}) for signal in (0.15, 1))
    assert "discriminated poorly" in conclusions(weak)
    assert ("External validation" in conclusions(weak), "External validation" in conclusions(strong)) == (False, True)


def test_the_primary_measure_leads_where_it_disagrees_with_the_auc():
    results = fitted(features(500), models=MARKER, report={"model": "Full", "reference": "Basic"})._results
    assert conclusions(results).startswith("Adding b increased the AUC")
    unclear = conclusions(having(results, log_loss=(-0.02, -0.05, 0.02)))
    assert unclear.startswith(
        "Adding b did not clearly change the log loss (the primary measure). The addition increased"
    )


def test_a_mended_mean_is_shown_by_the_gap_that_the_design_does_not_pin():
    results = supplied(risks(2000, shift=1.2), calibrators=["intercept"])
    (gap,) = said(results, "abstract")["conclusions.gap_after"]
    assert gap["after"] < 0.03 < 0.15 < gap["before"]
    assert "too high on average" in conclusions(results)


def test_the_parameters_in_the_text_are_those_of_the_first_calibrator():
    assert (
        "Platt" not in prose(supplied(risks(slope=2), calibrators=["isotonic", "platt"]))["parameters"].split(":::")[0]
    )
    assert "final Platt scaling" in prose(supplied(risks(slope=2), calibrators=["platt", "isotonic"]))["parameters"]


def test_a_class_that_is_never_found_reaches_the_conclusions():
    generator = np.random.default_rng(0)
    chances = softmax(generator.normal([2, 0, -1.5], [0.5, 0.5, 0.3], (900, 3)), axis=1)
    table = pd.DataFrame(chances, columns=list("abc")).assign(
        y=[generator.choice(list("abc"), p=row) for row in chances]
    )
    text = conclusions(supplied(table, predictions=[{"name": "M", "columns": list("abc")}], **PLAIN))
    assert "never identified the class “c”" in text


def test_one_subgroup_that_errs_is_not_said_to_err_most():
    table = risks(4000, seed=3).assign(er=lambda rows: np.where(rows.index % 2, "positive", "negative"))
    odds = table.risk / (1 - table.risk) * np.where(table.er == "positive", 2.5, 1)
    text = conclusions(supplied(table.assign(risk=odds / (1 + odds)), subgroups=["er"], **PLAIN))
    assert "overestimated in the positive group" in text and " most " not in text


def test_a_description_of_a_set_does_not_qualify_a_noun():
    table = features(600).assign(arm=np.repeat(["women given therapy", "women without therapy"], 300))
    design = {"kind": "external", "column": "arm", "test": ["women given therapy"]}
    text = prose(fitted(table, predictors=["a", "b"], design=design))
    assert "We used women given therapy for external validation and women without therapy for" in text["data"]
    assert "therapy data" not in " ".join(text.values())


def test_rare_events_of_a_case_control_sample_count_by_their_number():
    generator = np.random.default_rng(0)
    risk = expit(generator.normal(-5.1, 0.9, 400_000))
    y = generator.random(len(risk)) < risk
    rows = np.r_[np.flatnonzero(y)[:100], np.flatnonzero(~y)[:400]]
    table = pd.DataFrame({"risk": risk[rows], "y": y[rows].astype(int)})
    results = supplied(table, prevalence=0.009, threshold=0.009, bootstrap={"replicates": 400}, **PLAIN)
    (ppv,) = (one["result"] for one in said(results, "classification")["utility.predictive_value"])
    flagged = (table.risk >= 0.009).groupby(table.y).agg(["mean", "sum"])
    error = np.sqrt(((1 - flagged["mean"]) / flagged["sum"]).sum())  # Of the log likelihood ratio, by the delta method.
    assert 0.85 < np.log(ppv.upper / ppv.lower) / (2 * 1.96 * error) < 1.15
    assert "findings.no_useful_range" not in said(results, "abstract")


def test_a_calibration_error_is_no_smaller_than_the_error_of_the_mean():
    table = risks(300, seed=1, shift=-1.2)
    found = pick(supplied(table, **PLAIN).estimates)
    least = (1.5 * found.lower.oe_ratio - 0.5 * found.estimate.oe_ratio - 1) * table.risk.mean()
    assert least > 0.02
    assert min(found.lower.ici, found.lower.ece) >= least - 1e-9


def test_a_threshold_is_given_on_the_scale_of_a_converted_score():
    table = risks(2000).assign(points=lambda rows: 30 + 4 * logit(rows.risk))
    marker = [{"name": "Marker", "column": "points", "scale": "score"}]
    results = supplied(table, predictions=marker, calibrators=["platt"], threshold=0.3, report={"aim": "validation"})
    fit = LogisticRegression(C=np.inf, tol=1e-10, max_iter=1000).fit(table[["points"]], table.y)
    value = (logit(0.3) - fit.intercept_[0]) / fit.coef_[0, 0]
    assert f"corresponds to a value of about {value:.3g}" in prose(results)["classification"]


def test_no_variable_is_said_to_differ_most_where_one_with_equal_quartiles_does():
    table = features(1000)
    chance = np.where(table.y, 0.22, 0.01)
    table["pain"] = (np.random.default_rng(1).random(1000) < chance) * np.resize([1, 2, 3], 1000)
    table["slight"] = np.random.default_rng(2).normal(0.4 * table.y)
    alone, both = (fitted(table, predictors=["slight", *more], **PLAIN_FIT) for more in ([], ["pain"]))
    assert "slight (median" in prose(alone)["participants"]
    assert "slight (median" not in prose(both)["participants"]


def test_a_column_that_only_selects_rows_may_have_names_for_its_values():
    table = features(400).assign(live=np.resize([1, 1, 1, 0], 400))
    rule = [{"where": "live == 1", "otherwise": "no live birth"}]
    results = fitted(table, predictors=["a", "b"], include=rule, levels={"live": {0: "no", 1: "yes"}})
    assert "no live birth" in prose(results)["data"]


def test_a_score_in_whole_numbers_is_cut_at_one():
    table = risks(2000).assign(points=lambda rows: np.round(3 + logit(rows.risk)).clip(0, 6))
    marker = [{"name": "Rating", "column": "points", "scale": "score"}]
    results = supplied(table, predictions=marker, calibrators=["platt"], threshold=0.4, report={"aim": "validation"})
    fit = LogisticRegression(C=np.inf).fit(table[["points"]].to_numpy(), table.y)
    least = next(points for points in range(7) if fit.predict_proba([[points]])[0, 1] >= 0.4)
    assert f"a value of {least} or more" in prose(results)["classification"]


@pytest.mark.parametrize(
    ("label", "verb"),
    [
        ("death from renal disease", "died from renal disease"),
        ("use of sedatives", "used sedatives"),
        ("incarceration", "were incarcerated"),
    ],
)
def test_an_outcome_named_by_an_action_gets_its_verb(label, verb):
    assert f"%) {verb}" in prose(supplied(risks(300), outcome={"column": "y", "label": label}, **PLAIN))["abstract"]
