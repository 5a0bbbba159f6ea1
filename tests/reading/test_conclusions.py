"""Studies on which a conclusion could mislead, and others of their kinds."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, softmax
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from statsmodels.stats import multivariate
from statsmodels.stats.meta_analysis import combine_effects

import calibreport
from calibreport.inference.meta import heterogeneity
from calibreport.measures import evaluate
from calibreport.report.figures.nomogram import Scale
from calibreport.report.view import View
from calibreport.results import Arm
from calibreport.results.index import Index
from calibreport.splits.designs import Optimism
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from calibreport.validation.overall import hotelling_p_value
from helpers import CASES, features, fitted, having, invoke, pick, prose, risks, said, supplied, write_study, written
from recorded_studies import centres, logits, three_classes

DEFAULTS = CASES.parent / "fixtures" / "defaults"


def case(name):
    results = calibreport.compute(CASES / "studies" / name / "study.yml", jobs=1)
    return results, said(results, "abstract")


def quoted(statements):
    """The estimates that some statements give, by measure."""
    names = ("findings.result", "findings.value")
    return {one["result"].measure: one["result"] for name in names for one in statements.get(name, [])}


def faults(statements):
    names = ("findings.fault", "findings.fault_in_events", "conclusions.in_part", "conclusions.both_ways")
    return {one["code"] for name in names for one in statements.get(name, [])}


def test_unlike_centres_are_never_called_calibrated():
    results, abstract = case("centres-cancel-out")
    assert {"conclusions.differed", "variation.differed"} <= set(abstract)
    assert set(quoted(abstract)) == {"auc", "calibration_slope"}
    assert "findings.no_clear_miscalibration" not in said(results, "performance")
    ratios = next(one for one in said(results, "centres")["variation.range"] if one["measure"] == "oe_ratio")
    assert ratios["lowest"].arguments["result"].upper < 1 < ratios["highest"].arguments["result"].lower
    supplement = prose(results)["supplement"]
    assert ("O:E ratio is expected to be near 1" in supplement, "linear and additive" in supplement) == (True, True)


def test_unlike_subgroups_likewise():
    results = supplied(centres([-1, 1], 500), calibrators=[], subgroups="centre")
    abstract = said(results, "abstract")
    assert ("variation.differed_for" in abstract, "conclusions.sound" in abstract) == (
        True,
        False,
    )
    assert not {"findings.no_clear_miscalibration", "findings.calibration_unknown"} & set(said(results, "performance"))


def test_a_flexible_model_on_noise_leads_with_its_out_of_bag_estimate():
    results, abstract = case("optimism-on-noise")
    left_out, corrected = (pick(results.estimates, partition=name) for name in ("out_of_bag", "corrected"))
    assert abs(left_out.estimate.auc - 0.5) < 0.05 < corrected.estimate.auc - 0.6
    assert "methods/design.out_of_bag" in said(results, "design")
    assert quoted(abstract)["auc"].estimate == left_out.estimate.auc
    assert np.isnan(corrected.estimate.calibration_slope)
    assert {record.partition for record in quoted(abstract).values()} == {"out_of_bag"}


def test_the_out_of_bag_estimate_against_a_plain_loop():
    data = features(120)[["a", "b", "y"]]
    study = {"outcome": "y", "design": {"kind": "optimism", "replicates": 4}, "calibrators": []}
    study["models"] = [{"kind": "svm_rbf", "tune": {}}]
    plan, x, areas = make_plan(load_study(study), data), data[["a", "b"]].to_numpy(), []
    for split in Optimism(4).resamples(plan.dataset, plan.recipe.seed):
        scaled, rest = StandardScaler().fit(x[split.train]).transform(x), np.setdiff1d(range(120), split.train)
        model = SVC().fit(scaled[split.train], data.y[split.train])
        areas.append(roc_auc_score(data.y[rest], model.decision_function(scaled[rest])))
    found = pick(calibreport.compute(study, data, jobs=1).estimates, partition="out_of_bag")
    assert found.estimate.auc == pytest.approx(np.mean(areas))


def test_a_direction_needs_an_interval():
    results, abstract = case("slope-near-zero")
    assert quoted(abstract)["calibration_slope"].lower < 0 < quoted(abstract)["calibration_slope"].upper
    assert "inverse" not in faults(said(results, "abstract", "performance"))
    assert "conclusions.chance" in abstract


def test_a_negligible_change_is_no_improvement():
    results, abstract = case("negligible-change")
    assert {"findings.negligible", "conclusions.immaterial"} <= set(abstract)
    text = prose(results)
    assert "improved" not in text["abstract"] + text["performance"]
    assert not re.search(r"(to|CI) −?0\.0+\b", text["abstract"])
    assert "Model model" not in " ".join(text.values())


def test_guesses_of_0_and_100_move_in_by_half_their_resolution():
    results, _ = case("guesses-of-0-and-100")
    data = pd.read_csv(CASES / "studies" / "guesses-of-0-and-100" / "data.csv")
    found = pick(results.estimates, model="Clinician").estimate.log_loss
    assert found == pytest.approx(evaluate(data.died, data.clinician.clip(0.05, 0.95))["log_loss"])
    text = prose(results)
    assert not re.search("(worse|better) log loss", text["abstract"] + text["performance"] + text["comparisons"])
    assert re.search(r"0 or 1 inwards [^.]* a distance of 0\.05 ", text["supplement"])


def test_centres_that_are_clusters_keep_their_summary():
    results, _ = case("cluster-is-centre")
    assert pick(results.estimates, partition="random_effects").estimate[["auc", "oe_ratio"]].notna().all()
    assert {"auc", "oe_ratio"} <= {one["result"].measure for one in said(results, "centres")["variation.summary_of"]}
    assert "was a single unit of resampling" in prose(results)["supplement"]


def test_a_centre_without_events_stays_in_the_summary():
    results, _ = case("tiny-centres")
    summary = pick(results.estimates, partition="random_effects").loc["oe_ratio"]
    assert summary.estimate < pick(results.estimates).estimate.oe_ratio + 0.05
    assert "centres in which" not in summary.note
    view = View(results._results)
    assert len(view.reading.strata(view.layout.levels(centres=True)).unquoted) == 2
    assert "left out any group with fewer than ten events" in prose(results)["supplement"]


def test_two_centres_have_no_summary():
    results = supplied(centres([0, 0]), design={"kind": "by_group", "column": "centre"}, calibrators=[])
    assert pick(results.estimates, partition="random_effects").estimate.isna().all()
    text = prose(results)
    assert "random-effects meta-analysis" not in " ".join(text.values())
    assert "tbl-centres" not in text["centres"]
    assert {"variation.summaries", "variation.two_centres"} & set(said(results, "centres")) == {"variation.two_centres"}


def test_cochrans_test_against_statsmodels():
    effects, errors = np.array([0.1, 0.5, -0.3, 0.9]), np.array([0.2, 0.3, 0.15, 0.4])
    expected = combine_effects(effects, errors**2)
    assert heterogeneity(effects, errors) == pytest.approx(
        (expected.q, 3, expected.test_homogeneity().pvalue, expected.i2)
    )


def test_a_subgroups_auc_uses_every_row():
    results, _ = case("small-subgroups")
    data = pd.read_csv(CASES / "studies" / "small-subgroups" / "data.csv")
    rows = results.predictions.query("calibrator == 'none' and partition == 'test'")
    rows = rows.assign(place=rows.groupby("fold").risk.transform(lambda risk: (rankdata(risk) - 0.5) / len(risk)))
    own = rows[data.g[rows.row].to_numpy() == "F"]
    assert pick(results.estimates, subgroup="g=F").estimate.auc == pytest.approx(roc_auc_score(own.outcome, own.place))


def test_a_separated_calibration_fold_does_no_harm():
    results, _ = case("separated-calibration-fold")
    assert pick(results.estimates, "temperature").estimate.log_loss < pick(results.estimates).estimate.log_loss
    assert results.parameters.query("parameter == 'temperature'").value.min() > 0.01
    assert "smoothed outcomes" in prose(results)["supplement"]


@pytest.mark.parametrize(
    "model",
    [{"kind": "svm_rbf", "tune": {}}, {"estimator": SVC()}, {"estimator": SVC(decision_function_shape="ovo")}],
    ids=["ours", "own", "ovo"],
)
def test_an_svm_of_several_classes_has_one_margin_a_class(model):
    data = three_classes()[["a", "b", "y"]].assign(part=["train", "test"] * 90)
    models = [model | {"probability": "margin"}]
    results = fitted(data, models=models, calibrators=[], design={"kind": "column", "column": "part"})
    x = StandardScaler().fit(data[["a", "b"]][::2]).transform(data[["a", "b"]])
    expected = softmax(OneVsRestClassifier(SVC()).fit(x[::2], data.y[::2]).decision_function(x[1::2]), axis=1)
    np.testing.assert_allclose(results.predictions.query("partition == 'test'").filter(like="p_"), expected, atol=1e-9)
    assert "performance.margin" in said(results, "performance")


def test_a_margin_is_named_beside_the_result_and_a_better_model_after_it():
    svm = {"kind": "svm_rbf", "params": {"gamma": 30}, "tune": {}, "probability": "margin"}
    models = [svm, {"kind": "logistic", "tune": {}}]
    results = fitted(features(400), models=models)
    for part in ("abstract", "performance"):
        assert said(results, part).get("performance.margin") == [{"model": "svm_rbf"}]
    (better,) = said(results, "comparisons")["findings.rival_better"]
    assert (better["own"].model, better["own"].measure) == ("logistic", "auc")


@pytest.mark.parametrize(
    ("name", "warned", "statement"),
    [
        ("survival-given-as-risk", "scale: survival", "findings.reversed"),
        ("points-given-as-logits", "scale: score", "findings.absurd_logits"),
        ("rare-outcome-at-half", "`threshold`", "utility.same_as"),
    ],
)
def test_an_alert_reaches_the_author_three_ways(name, warned, statement, tmp_path):
    study = shutil.copytree(CASES / "studies" / name, tmp_path / "case") / "study.yml"
    for command in ("check", "compute", "compute"):
        status, printed = invoke(command, study)
        assert (status, warned in printed.rpartition("Warning")[2]) == (0, True), printed
    results = calibreport.compute(study)
    assert statement in said(results, "performance", "classification")
    if "given" in name:
        abstract = list(said(results, "abstract"))
        assert abstract[abstract.index("abstract.results") + 1] == statement
        assert [name for name in abstract if name.startswith("conclusions.")] == ["conclusions.mistake"]
        assert "findings.improved" not in said(results, "abstract", "performance")


def test_the_advice_on_survival_leads_to_the_right_answer(tmp_path):
    data = risks()
    study = write_study(
        tmp_path, data.assign(risk=1 - data.risk), predictions=[{"column": "risk", "scale": "survival"}]
    )
    assert "Warning" not in invoke("compute", study)[1]
    np.testing.assert_allclose(calibreport.compute(study).estimates.estimate[:9], supplied(data).estimates.estimate[:9])
    invoke("apply", tmp_path / "output", tmp_path / "data.csv", "--out", tmp_path / "new.csv")
    expected = supplied(data).final().predict_proba(data.risk)[:, 1]
    np.testing.assert_allclose(pd.read_csv(tmp_path / "new.csv").calibrated_risk, expected)


def test_the_methods_use_no_words_of_code():
    model = {"kind": "logistic", "params": {"C": float("inf"), "solver": "newton-cg"}}
    text = prose(fitted(features(), models=[model], outcome={"column": "y", "label": "Mortality"}))
    assert not re.search(r"\binf\b|solver|newton", text["models"])
    assert ("ridge" in text["models"] + text["abstract"], "penalty strength C (∞)" in text["supplement"]) == (
        False,
        True,
    )
    assert "prediction of mortality" in text["abstract"]


def test_net_benefit_comes_with_its_threshold_and_the_auc_only_once():
    text = prose(supplied(risks(), threshold=0.3, report={"primary_measure": "net_benefit"}))["abstract"]
    assert "net benefit at the 30% threshold" in text
    assert not re.search("the net benefit(?! at the 30% threshold| clearly exceeded)", text)
    abstract = said(supplied(risks(), calibrators=[], report={"primary_measure": "auc"}), "abstract")
    assert [one["result"].measure for one in abstract["findings.result"]].count("auc") == 1


def test_bins_apply_to_the_top_label_ece():
    data = logits()
    study = {"predictions": [{"columns": "z*", "scale": "logit"}], "calibrators": [], "bins": {"count": 4}}
    p = softmax(data.filter(like="z"), axis=1)
    gaps = pd.Series((p.argmax(axis=1) == data.y) - p.max(axis=1)).groupby(np.ceil(4 * p.max(axis=1))).sum()
    results = supplied(data, **study)
    assert pick(results.estimates).estimate.top_label_ece == pytest.approx(gaps.abs().sum() / len(data))
    assert "four bins of equal width" in prose(results)["supplement"]


def test_the_checklist_does_not_take_the_calibrator_for_the_model():
    for kind, status in (("naive_bayes", "Author"), ("logistic", "Supplied")):  # Only the second has an equation.
        table = written(fitted(features(), models=[{"kind": kind, "tune": {}}])).tables["supplement-checklist"]
        assert table.frame().set_index("Item").Status["22"] == status


def test_noise_in_the_fits_stretches_the_intervals_and_signal_does_not():
    def stretch(signal):
        models = [{"kind": "logistic", "tune": {}}, {"kind": "knn", "params": {"n_neighbors": 40}}]
        results = fitted(features(500, signal=signal), models=models, calibrators=[])
        return Index(results._results).steps.overlaps[0].stretch, results

    assert stretch(2)[0] < 1.05
    widest, results = stretch(0)
    assert 1.3 < widest < 2
    own = pick(results.estimates, model="logistic")
    assert own.interval[["auc", "calibration_slope", "oe_ratio", "ece"]].tolist() == [
        *("bca_overlap", "bca_overlap", "bca", "inverted")
    ]
    slider = Index(results._results).curve(Arm("logistic", "none"), "slider")
    at_threshold = slider["threshold"].index(Index(results._results).steps.measures.threshold)
    assert slider["sensitivity_lower"][at_threshold] == pytest.approx(own.lower.sensitivity)
    assert "and of differences between models, by up to" in prose(results)["supplement"]


def test_the_printed_interval_is_the_stretched_one_and_decides(monkeypatch):
    def difference():
        results = calibreport.compute(DEFAULTS / "printed-interval-not-the-judged-one" / "study.yml", jobs=1)
        return pick(results.differences).loc["log_loss"], results

    printed, results = difference()
    monkeypatch.setattr("calibreport.validation.overlap._stretch", lambda *_: 1)
    plain, _ = difference()
    stretch = Index(results._results).steps.overlaps[-1].stretch
    assert stretch > 1.4
    assert printed.upper - printed.lower == pytest.approx(stretch * (plain.upper - plain.lower))
    assert printed.lower < 0 < printed.upper
    assert "findings.again_unclear" in said(results, "abstract")
    assert "conclusions.then_worse" not in said(results, "abstract")
    assert "conclusions.then_worse" in said(having(results._results, log_loss=(0.01, 0.0001, 0.02)), "abstract")


def test_a_bent_curve_is_a_fault_though_mean_and_spread_are_right():
    abstract = said(calibreport.compute(DEFAULTS / "curve-far-from-diagonal" / "study.yml", jobs=1), "abstract")
    assert ("conclusions.miscalibrated" in abstract, faults(abstract)) == (True, {"bent"})
    assert quoted(abstract)["ece"].estimate == pytest.approx(0.089, abs=5e-4)


def test_hotellings_test_against_statsmodels():
    rows = np.random.default_rng(0).normal(0.3, 1, (12, 3))
    covariance_of_the_mean = np.cov(rows.T, ddof=0) / len(rows)
    found = hotelling_p_value(rows.mean(axis=0), covariance_of_the_mean, len(rows))
    assert found == pytest.approx(multivariate.test_mvmean(rows).pvalue)


def test_many_models_get_one_test_and_no_verdict_each():
    data = risks(800)
    noise = np.random.default_rng(1).normal(size=(2, 800))
    data = data.assign(b=expit(logit(data.risk) + 2 * noise[0]), c=expit(logit(data.risk) + 2 * noise[1]))
    results = supplied(data, predictions=["b", "c", "risk"], calibrators=[])
    (test,) = said(results, "abstract")["findings.models_differed"]
    (ends,) = said(results, "abstract")["findings.ranging"]
    assert (test["measure"], test["p"] < 0.001, ends["lowest"].model) == ("log_loss", True, "risk")
    text = prose(results)
    assert not re.search("better|worse", text["abstract"] + text["performance"] + text["comparisons"])
    assert "not adjusted for multiplicity" in text["statistics"]


def test_models_that_recalibration_makes_the_same_are_not_said_to_differ():
    data = risks().assign(b=risks(slope=2).risk, c=risks(shift=1).risk)
    abstract = said(supplied(data, predictions=["risk", "b", "c"], calibrators="platt", design="holdout"), "abstract")
    assert ("findings.models_alike" in abstract, "findings.models_differed" in abstract) == (True, False)


def test_only_the_first_set_gets_a_verdict(tmp_path):
    for name, shift in (("A", 0), ("B", 1.5)):
        risks(600, seed=2, shift=shift).to_csv(tmp_path / f"{name}.csv", index=False)
    design = {"kind": "external", "sets": {name: tmp_path / f"{name}.csv" for name in "AB"}}
    results = supplied(risks(), design=design, calibrators=[])
    abstract, performance = said(results, "abstract"), said(results, "performance")
    (judged,) = abstract["conclusions.sound"]
    assert judged["result"].subgroup == "set=A"
    assert quoted(abstract)["oe_ratio"].subgroup == "set=B"
    assert quoted(abstract)["oe_ratio"].upper < 1
    assert faults(abstract | performance) == set()
    assert "conclusions.sets_differed" in abstract
    assert [one["measure"] for one in performance["variation.test"]] == ["oe_ratio"]


def test_updating_within_each_set_does_not_hide_that_the_sets_differ(tmp_path):
    for name, shift in (("A", 0), ("B", 1.5)):
        risks(300, seed=2, shift=shift).to_csv(tmp_path / f"{name}.csv", index=False)
    design = {"kind": "external", "sets": {name: tmp_path / f"{name}.csv" for name in "AB"}, "update": True}
    performance = said(supplied(risks(), design=design, calibrators="intercept"), "performance")
    assert "variation.sets_differed_before" in performance
    assert [(one["measure"], one["p"] < 0.001) for one in performance["variation.test"]] == [("oe_ratio", True)]
    assert [one["result"].measure for one in performance["findings.value"]] == ["calibration_slope"]


def test_true_risks_that_are_rounded_to_tenths_are_not_called_too_moderate():
    data = risks(4000).assign(risk=lambda rows: rows.risk**2)
    data = data.assign(y=(np.random.default_rng(1).random(4000) < data.risk).astype(int), risk=data.risk.round(1))
    results = supplied(data, calibrators=[])
    assert pick(results.estimates).lower.calibration_slope > 1
    assert "moderate" not in faults(said(results, "abstract", "performance"))


def test_the_nomogram_of_a_model_with_class_weights_gives_the_risks_that_the_paper_judges():
    model = {"kind": "logistic", "params": {"class_weight": {0: 1, 1: 5}}, "tune": {}}
    data = features()[["a", "y"]]
    results = fitted(data, models=[model], calibrators="platt", design="holdout", report={"aim": "development"})
    view = View(results._results)
    scale = Scale(view.index.equation("logistic"), view.final.nomogram_line("logistic"))
    points = scale.points(scale.equation.inputs[0], data.a.to_numpy())
    np.testing.assert_allclose(scale.total(results.final().predict_proba(data)[:, 1]), points, atol=1e-6)
