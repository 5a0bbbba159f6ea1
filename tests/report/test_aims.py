"""What the paper asks, and models of every source side by side."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import log_loss, roc_auc_score

from calibreport import StudyError
from helpers import features, fitted, invoke, pick, prose, risks, said, supplied, write_study, written
from recorded_studies import LOGISTIC, logits, several_scores

POINTS = {"kind": "points", "terms": {"a >= 0": 2, "b < 0": 1}}
EQUATION = {"kind": "equation", "intercept": -0.5, "terms": {"a": 1, "group == 'east'": 0.9}}
MARKER = [LOGISTIC | {"name": "Basic", "predictors": ["a"]}, LOGISTIC | {"name": "Full", "predictors": ["a", "b"]}]


def test_a_comparison_says_which_model_did_better_and_by_how_much():
    results = fitted(features(500), models=MARKER, report={"aim": "comparison"})
    abstract, found = said(results, "abstract"), pick(results.differences, reference_calibrator="none").estimate
    assert [(one["added"], one["reference"]) for one in abstract["abstract.to_add"]] == [(["b"], "Basic")]
    compared = [*abstract["findings.difference"], *abstract["findings.pair"]]
    assert {one["change"].measure: one["change"].estimate for one in compared} == {
        name: found[name] for name in ("auc", "log_loss")
    }
    (conclusion,) = abstract["conclusions.addition_better"]
    assert (conclusion["own"].model, conclusion["own"].measure) == ("Full", "auc")
    assert "The addition also improved the log loss (the primary measure)." in prose(results)["abstract"]
    assert {one["result"].calibrator for one in abstract["findings.result"]} == {"none"}
    assert "emperature scaling" in prose(results)["comparisons"]


def test_the_reference_can_be_the_later_model():
    abstract = said(fitted(features(500), models=MARKER, report={"model": "Basic", "reference": "Full"}), "abstract")
    (conclusion,) = abstract["conclusions.ranked_better"]
    assert (conclusion["own"].model, conclusion["other"].model) == ("Full", "Basic")
    assert [one["model"] for one in abstract["conclusions.also_favoured"]] == ["Full"]


def test_a_models_own_predictors_are_all_that_it_sees():
    table = features()
    alone = fitted(table, predictors=["a"]).predictions.risk.tolist()
    assert fitted(table, models=MARKER).predictions.query("model == 'Basic'").risk.tolist() == pytest.approx(alone)


def test_every_kind_of_model_is_tested_on_the_same_rows():
    table = features(300).assign(alive=lambda rows: expit(-rows.a), grace=lambda rows: (150 + 30 * rows.a).round())
    given = [{"column": "alive", "scale": "survival"}, {"column": "grace", "scale": "score"}]
    keys = {"models": [LOGISTIC, EQUATION, POINTS], "predictions": given, "calibrators": "platt", "design": "holdout"}
    results = fitted(table, **keys)
    wide = results.predictions.query("partition == 'test' and calibrator == 'none'")
    wide = wide.pivot(index="row", columns="model", values="risk")
    rows = table.loc[wide.index]
    assert wide.shape == (90, 5)
    np.testing.assert_allclose(wide.alive, expit(rows.a))
    np.testing.assert_allclose(wide.equation, expit(rows.a - 0.5 + 0.9 * (rows.group == "east")))
    assert wide.grace.isna().all()
    score, scaled = (pick(results.estimates, name, model="grace").estimate for name in ("none", "platt"))
    assert score.auc == pytest.approx(roc_auc_score(rows.y, rows.grace))
    assert np.isnan(score.log_loss)
    assert scaled.log_loss == pytest.approx(
        pick(results.estimates, "platt", model="alive").estimate.log_loss, abs=0.005
    )
    assert "four predictors" in prose(results)["predictors"]


def test_eight_models_share_one_table_and_one_plot():
    table = risks().assign(**{f"m{k}": lambda rows, k=k: expit(logit(rows.risk) * (1 + k / 9)) for k in range(8)})
    names = list(table.filter(like="m"))
    results = supplied(table, predictions=names, calibrators=[])
    report = written(results)
    assert report.tables["performance"].frame().iloc[:8, 0].tolist() == names
    assert [arm.model for arm in report.figures["calibration"].options["arms"]] == names
    assert [one["n"] for one in said(results, "abstract")["findings.models_alike"]] == [8]


def test_delongs_test_says_why_it_is_absent():
    table = several_scores().assign(noisy=lambda rows: expit(rows.own + np.cos(rows.index)), id=np.arange(500) // 2)

    def found(**keys):
        results = supplied(table, predictions=["risk", "noisy"], calibrators=[], **keys)
        return pick(results.differences).loc["auc"]

    assert 0 < found().p_value < 0.05
    assert np.isnan(found(cluster="id").p_value)
    assert "independent rows" in found(cluster="id").note
    assert "fitted anew" in pick(fitted(features(), models=MARKER).differences).note["auc"]


def test_runs_give_the_mean_and_the_deviation_between_them():
    table, names = several_scores(), ["risk", "steep", "high"]
    results = supplied(table, predictions=[{"name": "Net", "runs": names}], calibrators=[])
    each = [log_loss(table.y, table[name]) for name in names]
    mean = pick(results.estimates).loc["log_loss"]
    assert mean.lower < mean.estimate == pytest.approx(np.mean(each))
    assert pick(results.estimates, partition="sd_between_runs").estimate.log_loss == pytest.approx(np.std(each, ddof=1))


def test_runs_of_several_classes_on_clean_and_shifted_sets(tmp_path):
    def two_runs(seed, factor):
        table = logits(seed=seed, factor=factor)
        return table.join((table.filter(like="z") / 2).add_prefix("half"))

    sets = {"Clean": two_runs(1, 2), "Shifted": two_runs(2, 4)}
    for name, table in sets.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    design = {"kind": "external", "sets": {name: tmp_path / f"{name}.csv" for name in sets}}
    net = {"name": "Net", "runs": ["z*", "halfz*"], "scale": "logit"}
    results = supplied(two_runs(0, 2), predictions=[net], design=design)
    for name, table in sets.items():
        odds = [np.exp(table.filter(regex=f"^{start}")) for start in ("z", "half")]
        each = [log_loss(table.y, one.div(one.sum(axis=1), axis=0)) for one in odds]
        assert pick(results.estimates, subgroup=f"set={name}").estimate.log_loss == pytest.approx(np.mean(each))
    assert "**Conclusions.** In the Clean data, " in prose(results)["abstract"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"report": {"aim": "comparison"}}, "report.aim"),
        ({"report": {"model": "nobody"}}, "has no 'nobody'"),
        ({"report": {"primary_measure": "nri"}}, "sensitivity, specificity and net benefit"),
        ({"models": [POINTS], "calibrators": "temperature"}, "only a score"),
        ({"models": [POINTS], "design": "optimism"}, "optimism"),
        ({"models": [EQUATION | {"terms": {"c": 1}}]}, "needs 'c', which is missing"),
        ({"models": [EQUATION | {"terms": {"log(a)": 1}}]}, "is not finite"),
        ({"models": [EQUATION | {"terms": {"group == 'west'": 1}}]}, "'west' does not occur"),
        ({"models": [EQUATION | {"terms": {"z": 1}}]}, "'z'"),
        ({"models": [POINTS | {"risks": {1: 0.2}}]}, "below its lowest band"),
        ({"models": ["knn"], "weights": "w"}, "takes no weights"),
        ({"weights": "a"}, "positive"),
        ({"weights": "w", "prevalence": 0.1}, "also has `weights`"),
        ({"thresholds": [0.1], "design": "optimism"}, "no results by threshold"),
        ({"include": "a + 1"}, "not true or false"),
        ({"include": "a > 99"}, "no row is left"),
        ({"subgroups": [{"column": "group", "cuts": [1]}]}, "group"),
    ],
    ids=str,
)
def test_what_cannot_be_done_is_refused_with_its_cause(keys, message):
    with pytest.raises(StudyError, match=message):
        fitted(features().assign(w=2), predictors=["a", "b"], **keys)


def test_check_gives_an_account_of_the_question(tmp_path):
    keys = {"models": [POINTS, LOGISTIC], "predictions": None, "report": {"aim": "comparison"}, "weights": "w"}
    keys |= {"include": "a > -1", "threshold": "youden", "thresholds": [0.2]}
    table = features().assign(w=np.resize([1, 3], 240))
    status, text = invoke("check", write_study(tmp_path, table, **keys))
    assert status == 0
    lines = ["Aim: comparison, of logistic against points", f"without {(table.a <= -1).sum()} by 'a > -1'"]
    lines += ["Weighted by 'w'", "by Youden's index", "Further thresholds: [0.2]", "reads 'a', 'b'"]
    assert [line for line in lines if line not in text] == []


def test_further_thresholds_equal_runs_at_each(tmp_path):
    table = risks(600)
    assert invoke("compute", write_study(tmp_path, table, thresholds=[0.4, 0.1], calibrators=[]))[0] == 0
    found = pd.read_csv(tmp_path / "output" / "thresholds.csv", keep_default_na=False)
    columns, names = ["estimate", "lower", "upper"], ["sensitivity", "specificity", "ppv", "npv", "net_benefit"]
    for threshold in (0.1, 0.4):
        alone = pick(supplied(table, threshold=threshold, calibrators=[]).estimates).loc[names, columns]
        np.testing.assert_allclose(pick(found, threshold=threshold).loc[names, columns], alone)
    middle = table.y[table.risk.between(0.1, 0.4, inclusive="left")]
    row = written(supplied(table, thresholds=[0.4, 0.1], calibrators=[])).tables["bands"].frame().iloc[1]
    assert row.iloc[1].startswith(f"{len(middle)} (")
    assert row.iloc[-1].startswith(f"{middle.mean():.1%}")


def test_a_threshold_is_chosen_without_the_test_rows():
    table = risks(600).assign(part=np.resize(["calibration", "test"], 600))
    keys = {"threshold": {"sensitivity": 0.8}, "calibrators": [], "design": {"kind": "column", "column": "part"}}
    results, events = supplied(table, **keys), np.sort(table.query("y == 1 and part != 'test'").risk)
    threshold = events[-int(np.ceil(0.8 * len(events)))]
    # The stored threshold is rounded down, so that it is nobody's own risk. The estimates use the exact one.
    assert results.parameters.query("fold != 'final'").value.tolist() == [0.25]
    assert 0.25 < threshold < 0.252
    attained = (table.query("y == 1 and part == 'test'").risk >= threshold).mean()
    assert pick(results.estimates).estimate.sensitivity == pytest.approx(attained)
