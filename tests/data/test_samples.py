"""Who is analysed, with what weight, and in which set."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from calibreport.data.checks.odd_values import impossible_ages
from helpers import features, fitted, pick, prose, risks, said, supplied, written
from plotted import figures_of

PLAIN = {"kind": "logistic", "tune": {}, "params": {"C": 1e9, "tol": 1e-10}}


def test_rules_and_complete_cases_equal_a_table_that_was_cut_by_hand():
    table = features(400)
    rules = [{"where": "a >= -1", "otherwise": "too low"}, "group != 'east'"]
    results, kept = fitted(table, include=rules, missing="complete_case"), table.query("a >= -1 and group != 'east'")
    pd.testing.assert_frame_equal(results.estimates, fitted(kept.dropna()).estimates)
    counts = (table.a < -1).sum(), (table.group[table.a >= -1] == "east").sum(), kept.c.isna().sum()
    flow = " ".join(" ".join(figures_of(written(results))["flow"][0]["words"]).split())
    assert f"excluded {counts[0]} (too low)" in prose(results)["data"]
    assert [count for count in counts if f"{count}" not in flow] == []
    assert set(results.predictions.row) == set(kept.dropna().index)


def test_subgroups_are_cut_from_a_number():
    table = risks().assign(age=np.resize([40, 64.9, 65, 80], 400))
    found = supplied(table, subgroups=[{"column": "age", "cuts": [65]}], calibrators=[]).estimates
    sizes = found.query("measure == 'oe_ratio' and subgroup != ''").set_index("subgroup")
    assert sizes.n.tolist() == [200, 200]
    assert sizes.estimate.iloc[1] == pytest.approx(table.y[table.age >= 65].sum() / table.risk[table.age >= 65].sum())


@pytest.mark.parametrize("keys", [{"weights": "w"}, {"prevalence": 0.05}], ids=str)
def test_weights_and_prevalence_reach_the_fit(keys):
    table = features(400).assign(w=np.resize([1, 2, 7], 400), part=np.resize(["train", "test"], 400))
    design = {"kind": "column", "column": "part"}
    results = fitted(table, models=[PLAIN], predictors=["a", "b"], calibrators=[], design=design, **keys)
    train, test = table[::2], table[1::2]
    model = LogisticRegression(C=1e9, tol=1e-10).fit(train[["a", "b"]], train.y, train.w if "weights" in keys else None)
    shift = 0 if "weights" in keys else logit(0.05) - logit(train.y.mean())
    expected = expit(model.decision_function(test[["a", "b"]]) + shift)
    np.testing.assert_allclose(results.predictions.query("partition == 'test'").risk, expected, atol=1e-5)


def test_a_case_control_sample_keeps_its_prevalence_in_every_replicate():
    table = risks(600)
    found = pick(supplied(table, prevalence=0.1, threshold=1e-9, calibrators=[]).estimates)
    assert found.estimate.ppv == pytest.approx(0.1)
    assert "same value" in found.note.net_benefit


def with_sets(folder, update=False, **keys):
    sets = {"Boston": risks(300, seed=1).assign(age=np.arange(300)), "Lyon": risks(300, seed=2, shift=1.5)}
    sets["Lyon"]["age"] = np.arange(300) + 50
    for name, table in sets.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    design = {"kind": "external", "sets": {name: folder / f"{name}.csv" for name in sets}, "update": update}
    return supplied(risks(300).assign(age=np.arange(300)), design=design, characteristics="age", **keys), sets


def test_each_external_set_has_its_own_results_and_the_first_has_the_conclusion(tmp_path):
    results, sets = with_sets(tmp_path, calibrators=[])
    for name, table in sets.items():
        found = pick(results.estimates, subgroup=f"set={name}").estimate
        assert found.log_loss == pytest.approx(log_loss(table.y, table.risk))
    pooled, text = pd.concat(sets.values()), prose(results)
    assert f"{log_loss(pooled.y, pooled.risk):.3f}" not in text["abstract"] + text["performance"]
    stated = said(results, "abstract", "performance")
    assert [one["sample"].names for one in stated["conclusions.other_set"]] == [["Lyon"]]
    assert {one["entries"][0].arguments["result"].estimate for one in stated["conclusions.other_set"]} == {found.auc}
    assert "**Conclusions.** In the Boston data," in text["abstract"]
    assert "oe_ratio" in [test.arguments["measure"] for test in stated["variation.sets_differed"][0]["entries"]]
    assert f"{found.oe_ratio:.2f} (" in written(results).tables["performance"].frame().to_csv().replace("\u00a0", " ")
    age = written(results).tables["characteristics"].frame().iloc[0]
    assert f"{50 / np.arange(300).std(ddof=1):.2f}" == age.SMD


def test_an_update_learns_within_its_own_set(tmp_path):
    results, _ = with_sets(tmp_path, update=True, calibrators="intercept")
    ratios = [pick(results.estimates, name, subgroup="set=Lyon").estimate.oe_ratio for name in ("none", "intercept")]
    assert ratios[0] < 0.7
    assert ratios[1] == pytest.approx(1, abs=0.02)
    assert pick(results.estimates, "intercept", subgroup="set=Boston").estimate.oe_ratio == pytest.approx(1, abs=0.02)
    assert "the pooled O:E ratio is expected to be near 1 after" in prose(results)["supplement"]


def test_ages_in_months_are_not_impossible():
    months = np.random.default_rng(0).gamma(2, 22, 2000).round()
    assert (months > 120).sum() > 20
    assert not impossible_ages("age", months).any()
    assert impossible_ages("age", np.r_[np.linspace(30, 95, 500), 150]).sum() == 1
