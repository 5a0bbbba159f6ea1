"""Studies of a time to an event: designs, bad input, commands and words."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
import yaml

import calibreport
from calibreport import StudyError
from calibreport.report.figures.nomogram import Scale
from calibreport.report.inline import quotable
from calibreport.report.view import View
from calibreport.results.index import Index
from helpers import AT, ROOT, TIMED, invoke, pick, prose, said, timed, times, write_study, written
from plotted import figures_of

LOGISTIC, OUTCOME = {"kind": "logistic", "tune": {"C": [0.1, 1]}}, TIMED["outcome"]
FEW = {"bootstrap": {"replicates": 32}, "calibrators": "platt"}


def cohort(n=360):
    table = times(n, competing=True).assign(pair=np.arange(n) // 2, part=np.resize(["train", "calibration", "test"], n))
    return table.assign(c=table.c.mask(table.index % 11 == 0))


def test_test_outcomes_reach_no_fit():
    table, keys = cohort(), {"models": ["cox", LOGISTIC], "design": {"kind": "column", "column": "part"}, **FEW}
    other, tested = table.copy(), table.part == "test"
    other.loc[tested, ["time", "status"]] = table.loc[tested, ["time", "status"]].to_numpy()[::-1]
    first, second = (timed(one, missing={"method": "multiple", "imputations": 2}, **keys) for one in (table, other))
    np.testing.assert_array_equal(first.predictions.risk, second.predictions.risk)


def test_the_horizons_share_their_tuning():
    models = [{"kind": "logistic", "tune": {"C": np.geomspace(0.03, 30, 12).tolist()}}]
    results = timed(times(), models=models, design={"kind": "nested_cv", "folds": 3}, **FEW)._results
    chosen = [next(step.chosen for step in one.steps if step.kind == "model") for one in results.by_horizon]
    assert chosen[0] == chosen[1]


def test_sorting_across_horizons_is_counted_and_ends_exact_differences():
    results = timed(times(), horizons=[4.9, 5], predictions=[{"at": {4.9: "risk_2", 5: "risk_5"}}], **FEW)
    (step,) = (one for one in results._results.at(5).steps if one.kind == "arm" and one.calibrator == "platt")
    assert f"this changed the risks of {step.reordered} participants" in prose(results)["supplement"]
    assert pick(results.differences, "platt", horizon=5).interval.auc != "exact"
    assert pick(timed(times(), horizons=5, **FEW).differences, "platt").interval.uno_c == "exact"


def changed(**columns):
    return lambda: times(competing=True).assign(**columns)


PLAIN = {"outcome": {"column": "status", "time": "time"}}
SURVIVING = {"risk_2": lambda rows: 1 - rows.risk_2, "risk_5": lambda rows: 1 - rows.risk_5}
AS_SURVIVAL = {"predictions": [AT["predictions"][0] | {"scale": "survival"}]}


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        (lambda: times().assign(status=lambda rows: rows.status + 1), PLAIN, "holds '1', '2'.*`event`, `censored`"),
        (changed(), PLAIN, "any `competing`"),
        (changed(time=lambda rows: rows.time.mask(rows.index == 5, -1)), {}, "holds -1, but must be a duration"),
        (changed(time=lambda rows: pd.to_timedelta(rows.time, unit="D")), {}, "column 'time'"),
        (
            changed(status=np.resize(["none", "relapse", "death"], 400)),
            {"outcome": OUTCOME | {"event": "relapse", "competing": "death"}},
            "`censored`",
        ),
        (changed(time="2020-01-31"), {}, "dates, but must be a duration"),
        (
            lambda: times().assign(status=lambda rows: rows.status * (rows.time < 9)),
            {"horizons": 365, "predictions": "risk_5"},
            r"follow-up ends at [\d.]+ years, before horizon 365.*Check the unit",
        ),
        (changed(time=lambda rows: 365 * rows.time + 9), {}, "no events by horizon 2"),
        (changed(**SURVIVING), {}, "set `scale: survival`"),
        (changed(**SURVIVING), AS_SURVIVAL, "Supply the cumulative incidence"),
        (times, AS_SURVIVAL, "remove `scale: survival`"),
        (times, {"models": ["cox"], "predictors": ["a", "time"]}, "'time' is part of the outcome"),
        (times, {"models": ["knn"]}, "cannot be fitted with the weights"),
        (times, {"horizons": []}, "`outcome.time` needs this key"),
        (times, {"outcome": "status"}, "for a time to an event"),
        (times, {"predictions": "risk_5"}, "one column for each horizon"),
        (times, {"calibrators": "venn_abers"}, "not for a time to an event"),
        (times, {"threshold": "youden"}, "cannot be chosen"),
        (times, {"weights": "risk_2"}, "cannot go with"),
        (times, {"report": {"primary_horizon": 3}}, "not among `horizons`"),
        (times, {"report": {"primary_measure": "accuracy"}}, "not for a time to an event"),
    ],
)
def test_bad_input_is_named(table, keys, message):
    with pytest.raises(StudyError, match=re.compile(message, re.DOTALL)):
        timed(table(), **keys)


def test_other_ways_to_write_the_same_data_give_the_same_results():
    table, keys = times(), {"calibrators": [], "bootstrap": {"replicates": 32}}
    expected = timed(table, **keys).estimates.estimate
    for other, more in (
        (table.assign(status=table.status + 1), {"outcome": PLAIN["outcome"] | {"event": 2, "censored": 1}}),
        (table.assign(status=table.status.map({0: "No", 1: "Yes"})), PLAIN),
        (
            table.assign(status=table.status.map({0: "none", 1: "relapse"})),
            {"outcome": PLAIN["outcome"] | {"event": "relapse", "censored": "none"}},
        ),
        (table.assign(status=1 - table.status), {"outcome": PLAIN["outcome"] | {"event": 0}}),
        (table.assign(**SURVIVING), AS_SURVIVAL),
        (pd.concat([table, table.head(3).assign(time=np.nan)]), {}),
    ):
        results = timed(other, **keys, **more)
        np.testing.assert_allclose(results.estimates.estimate, expected, atol=1e-7)
    assert "excluded 3 with no recorded time or status" in prose(results)["data"]


def test_what_should_stop_an_author_is_on_the_terminal_and_beside_the_results():
    table, keys = times(1500, censored=False), {"calibrators": [], "bootstrap": {"replicates": 32}}
    end = np.random.default_rng(1).exponential(1.3 * np.exp(-0.5 * table.a))
    table = table.assign(time=np.minimum(table.time, end), status=table.status * (table.time <= end))
    one_curve = {"outcome": OUTCOME | {"censoring_by": "none"}}
    results = timed(table.assign(risk_2=table.risk_2.mask(table.index < 4, 1 - 1e-9)), **keys, **one_curve)
    performance = said(results, "performance")
    for warned, statement in (
        ("censoring_by", "dependent_censoring"),
        ("were followed to 5 years", "few_followed"),
        ("In 4 of the rows", "falling_risks"),
    ):
        assert (warned in " ".join(results._warnings()), f"performance.{statement}" in performance) == (True, True)
    assert [one["n"] for one in performance["performance.falling_risks"]] == [4]
    backwards = timed(times().assign(**SURVIVING), horizons=5, **keys)
    assert "status codes reversed" in backwards._warnings()[0]
    assert "censor" not in " ".join(timed(times(), **keys)._warnings())


def test_a_subgroup_whose_follow_up_ends_early_gets_a_note():
    table = times()
    short = (table.group == "east") & (table.time > 3)
    results = timed(
        table.assign(time=table.time.mask(short, 3), status=table.status.mask(short, 0)), subgroups="group", **FEW
    )
    east = [pick(results.estimates, subgroup="group=east", horizon=at).loc["auc"] for at in (2, 5)]
    assert (east[0].estimate > 0.5, east[1].note) == (True, "Not estimable: follow-up ended before the horizon.")
    assert figures_of(written(results))


def test_a_category_without_events_has_a_finite_hazard_ratio():
    table = times().assign(group=lambda rows: rows.group.mask((rows.status == 0) & (rows.index < 30), "west"))
    ratios = timed(table, models=["cox"], design="holdout", **FEW).hazard_ratios.set_index("to").estimate
    assert (0 < ratios["west"] < 0.3, ratios.drop("west").between(0.3, 4).all()) == (True, True)


@pytest.mark.parametrize("model", ["cox", "forest", "M"])
def test_apply_gives_the_risks_of_the_study(model, tmp_path):
    times(120, 1, competing=True).to_csv(tmp_path / "new.csv", index=False)
    forest = {"kind": "random_forest", "name": "forest", "tune": {}, "params": {"n_estimators": 10}}
    keys = (
        AT
        if model == "M"
        else {"models": [forest if model == "forest" else model], "predictions": None, "predictors": ["a", "group"]}
    )
    study = write_study(
        tmp_path, times(competing=True), **TIMED, **keys, **FEW, design={"kind": "external", "data": "new.csv"}
    )
    assert invoke("compute", study, "--jobs", 1)[0] == 0
    assert (
        invoke("apply", tmp_path / "output", tmp_path / "new.csv", "--study", study, "--out", tmp_path / "x.csv")[0]
        == 0
    )
    applied = pd.read_csv(tmp_path / "x.csv").sort_values("horizon", kind="stable")
    expected = pd.read_csv(tmp_path / "output" / "predictions.csv").query(
        "calibrator == 'platt' and partition == 'test'"
    )
    assert list(applied)[-2:] == ["calibrated_risk", "horizon"]
    # The stored baseline of a Cox model is rounded, by less than docs/privacy.md allows.
    np.testing.assert_allclose(applied.calibrated_risk, expected.risk, atol=1e-3 if model == "cox" else 1e-9)
    assert expected.outcome.isna().equals((expected.status == 0) & (expected.time < expected.horizon))
    assert [
        one["horizon"] for one in json.loads((tmp_path / "output" / "calibrators.json").read_text())["calibrators"]
    ] == [2, 5]
    if model == "M":
        assert invoke("verify", tmp_path / "output", study, "--jobs", 1)[0] == 0
        cached = calibreport.compute(study, cache=tmp_path / ".calibreport").predictions
        pd.testing.assert_frame_equal(cached, calibreport.compute(study, jobs=1).predictions)


@pytest.mark.parametrize(("columns", "shift", "horizons"), [(["risk_2", "risk_5"], 0, [2, 5]), (["a", "b"], 1, [10])])
def test_init_drafts_a_study_that_check_accepts(columns, shift, horizons, tmp_path):
    table = times().assign(status=lambda rows: rows.status + shift)
    table[["time", "status", *columns]].to_csv(tmp_path / "data.csv", index=False)
    status, printed = invoke(
        "init", tmp_path / "s", "--data", tmp_path / "data.csv", "--outcome", "status", "--time", "time"
    )
    assert (status, "which are guesses" in printed) == (0, bool(shift))
    draft = yaml.safe_load(io.StringIO((tmp_path / "s" / "study.yml").read_text(encoding="utf-8")))
    assert (draft["horizons"], draft["outcome"]["event"]) == (horizons, str(1 + shift))
    status, printed = invoke("check", tmp_path / "s" / "study.yml")
    events = ((table.status == 1 + shift) & (table.time <= horizons[0])).sum()
    assert (status, f"By {horizons[0]}: {events} events" in printed) == (0, True)


def test_inline_results_name_their_horizon_and_default_to_the_primary_one():
    results = timed(times(), report={"primary_horizon": 2}, **FEW)
    known = dict(quotable(View(results._results)))
    for at in (2, 5):
        expected = pick(results.estimates, horizon=at).estimate.auc
        assert float(known[f"result.m.none.at_{at}.auc.estimate"]) == pytest.approx(expected, abs=5e-4)
    assert known["result.m.none.auc.text"] == known["result.m.none.at_2.auc.text"]
    assert known["parameter.m.platt.slope.text"] == known["parameter.m.platt.at_2.slope.text"]
    assert "2 years (the primary horizon)" in prose(results)["data"]


def test_a_risk_at_a_horizon_that_is_not_used_is_no_predictor():
    study = TIMED | AT | FEW | {"horizons": 5, "models": "cox", "design": "holdout"}
    assert set(calibreport.compute(study, times(), jobs=1).hazard_ratios.predictor) == {"a", "b", "c", "group"}


def test_censored_rows_are_no_non_events():
    table = pd.DataFrame({"time": np.repeat([1.0, 1.5, 6], [150, 70, 40]), "status": np.repeat([1, 0], [150, 110])})
    table["risk_5"] = np.random.default_rng(0).uniform(0.5, 0.9, len(table))
    (few,) = said(timed(table, horizons=5, calibrators=[]), "limitations")["limitations.few_events"]
    assert (few["count"].name, few["count"].arguments) == ("limitations.followed", {"n": 40, "horizon": 5})


def test_nor_are_they_in_a_subgroup():
    counts = {"a": [150, 0, 150], "b": [150, 0, 150], "c": [150, 150, 5]}  # Events, lost and free.
    states = np.concatenate([np.repeat([0, 1, 2], own) for own in counts.values()])
    table = pd.DataFrame({"time": np.array([1, 1.5, 6])[states], "status": (states == 0).astype(int)})
    table["group"] = np.repeat(list(counts), [sum(own) for own in counts.values()])
    table["risk_5"] = np.random.default_rng(0).uniform(0.5, 0.9, len(table))
    results = timed(table, horizons=5, calibrators=[], subgroups="group")
    assert {one["result"].subgroup for one in said(results, "subgroups")["variation.in_subgroup"]} == {
        "group=a",
        "group=b",
    }
    assert {one.values["df"] for one in results._results.statistics if one.kind == "heterogeneity_auc"} == {1}


def test_the_tutorial_finds_the_simulated_truth():
    page = (ROOT / "docs" / "tutorial-survival.md").read_text(encoding="utf-8")
    study = yaml.safe_load((ROOT / "examples" / "survival.yml").read_text(encoding="utf-8"))
    results = calibreport.compute(study | FEW | {"data": ROOT / "examples" / study["data"]}, jobs=1)
    ratios = results.hazard_ratios.set_index(["cause", "predictor"]).sort_index()
    for key, truth in ((("event", "marker"), 0.9), (("event", "fitness"), -0.5), (("competing", "frailty"), 0.5)):
        assert np.log(ratios.loc[key].estimate.item()) == pytest.approx(truth, abs=0.2)
    assert "relapse within 5 years" in prose(results)["abstract"]
    assert re.search(r"meta (\S+)", page)[1] in dict(quotable(View(results._results)))


def test_the_printed_equation_and_the_nomogram_give_the_risk():
    results = timed(times(), models=["cox"], predictors=["a", "b"], design={"kind": "optimism", "replicates": 2}, **FEW)
    report, row = written(results), times().iloc[0]
    printed = [
        float(cell.rstrip("ᵃ").replace("−", "-"))
        for cell in report.tables["supplement-equation-1"].frame().Coefficient[:3]
    ]
    baseline = float(re.search(r"([\d.]+) at 5 years\.", prose(results)["supplement"])[1])
    risk = results.predictions.query("calibrator == 'none' and horizon == 5").risk.iloc[0]
    assert -np.expm1(-baseline * np.exp(np.dot(printed, [1, row.a, row.b]))) == pytest.approx(risk, abs=1e-3)
    scale = Scale(results._results.at(5).equations[0])
    total = sum(scale.points(one, np.array([row[one.name]])) for one in scale.equation.inputs)
    least, most = scale.total(np.array([risk - 1e-4, risk + 1e-4]))  # The stored baseline is rounded.
    assert least < total < most


def test_a_score_and_a_refitted_equation_stand_beside_the_cox_model():
    models = ["cox", {"kind": "equation", "intercept": -0.5, "terms": {"a": 1, "b": -0.5}, "refit": True}, "regression"]
    results = timed(
        times(), horizons=5, models=models, predictions=[{"column": "a", "scale": "score"}], design="holdout", **FEW
    )
    assert pick(results.estimates, model="a").estimate[["auc", "uno_c"]].min() > 0.6
    assert np.isnan(pick(results.estimates, model="a").estimate.brier)
    assert set(results.odds_ratios.model) == {"regression"}
    assert re.search(
        r"regression model at the horizon to the training data whose outcome was known", prose(results)["supplement"]
    )


def test_diff_names_a_change_of_the_primary_horizon(tmp_path):
    for at in (2, 5):
        timed(times(), report={"primary_horizon": at}, **FEW).save(tmp_path / str(at))
    status, printed = invoke("diff", tmp_path / "2", tmp_path / "5")
    assert (status, "primary horizon: 2 → 5" in printed) == (0, True)
    assert "Conclusions:\n  was: " in printed


def test_one_gap_hardly_moves_the_test_of_a_cox_model_with_few_events():
    table = times(200).assign(status=lambda rows: rows.status.where(rows.index < 30, 0))
    keys = {"models": ["cox"], "calibrators": [], "horizons": [5], "design": {"kind": "nested_cv", "folds": 2}}
    whole, gappy = (
        timed(rows, **keys).hazard_ratios for rows in (table, table.assign(c=table.c.mask(table.index == 199)))
    )
    np.testing.assert_allclose(gappy.lower, whole.lower, rtol=0.03)


def test_the_curve_of_incidence_ends_at_the_risk_that_the_text_gives():
    results = timed(times(600), models=["cox"], horizons=[5], calibrators=[])
    risk = pick(results.estimates).estimate["observed_risk"]
    assert Index(results._results).cohort.incidence[-1] == pytest.approx(risk, abs=1e-5)


def test_the_observed_risk_has_no_optimism_to_correct():
    design = {"kind": "optimism", "replicates": 20}
    estimates = timed(times(300), models=["cox"], horizons=[5], calibrators=[], design=design).estimates
    apparent, corrected = (pick(estimates, partition=name).estimate["observed_risk"] for name in ("train", "corrected"))
    assert corrected == pytest.approx(apparent)
