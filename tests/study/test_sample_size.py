"""Riley's criteria and the events per parameter count the independent rows that developed the tested model."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway

from calibreport.core.independence import intraclass_correlation
from calibreport.results.modelling import SampleSizeStep
from calibreport.results.steps import DesignStep
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import features, fitted, invoke, prose, said

CASE = Path(__file__).parents[1] / "fixtures" / "defaults" / "sample-size-with-clusters"


def planned(table, **keys):
    study = {"outcome": "y", "models": ["regression"], "calibrators": []} | keys
    steps = make_plan(load_study(study), table).steps
    return [next(step for step in steps if isinstance(step, kind)) for kind in (SampleSizeStep, DesignStep)]


def test_the_intraclass_correlation_follows_from_the_f_ratio():
    generator = np.random.default_rng(0)
    values = generator.normal(size=(30, 1)) + generator.normal(size=(30, 4))
    ratio = f_oneway(*values).statistic
    found = intraclass_correlation(values.ravel(), np.repeat(np.arange(30), 4))
    assert found == pytest.approx((ratio - 1) / (ratio + 3), rel=1e-10)


def test_a_patients_repeated_rows_count_once():
    table = pd.read_csv(CASE / "data.csv")
    keys = {"models": ["regression"], "cluster": "patient", "calibrators": [], "report": {"aim": "development"}}
    results = fitted(table, design={"kind": "nested_cv", "folds": 3}, bootstrap={"replicates": 20}, **keys)
    assert set(results.sample_size.available) == {90}
    assert results.sample_size.query("purpose == 'development'").required.max() == 603
    (design,) = results._results.steps_of(DesignStep)
    assert design.events_per_parameter == pytest.approx([26 / 8] * 3, rel=0.01)  # Two thirds of 39 events.
    text = prose(results)
    assert "require 603 participants" in text["sample-size"]
    assert "were equivalent to 90" in text["sample-size"]
    assert "clustering, we counted the 900 participants used for development as 90 independent" in text["supplement"]
    assert "limitations.underpowered" in said(results, "limitations")
    assert (
        "ask for 603 independent rows to develop 'regression', but there are 90"
        in invoke("check", CASE / "study.yml")[1]
    )


def test_a_hospitals_patients_count_nearly_in_full_for_the_slopes_but_not_for_the_mean():
    table = features(2000).dropna().reset_index(drop=True)
    hospital = table.index % 12
    table["y"] |= (hospital < 3) & (table.index % 5 == 0)
    size, _ = planned(table.assign(hospital=hospital), cluster="hospital")
    assert size.independent["shrinkage"] > 0.95 * len(table)
    assert size.independent["overall_risk"] < len(table) / 2


def test_weights_cost_kishs_share_of_each_class():
    table = features(400).dropna()
    table = pd.concat([table.assign(weight=1.0), table.assign(weight=3.0, a=-table.a)], ignore_index=True)
    size, design = planned(table.assign(weight=table.weight * (1 + 9 * (table.y == 0))), weights="weight")
    assert set(size.independent.values()) == {int(0.8 * len(table))}  # (1 + 3)² / (1 + 9) in place of 2.
    assert (size.rate, design.design_effect) == pytest.approx((table.y.mean(), 1.25))


def test_a_case_control_sample_is_judged_by_its_own_rate_and_estimates_no_overall_risk():
    table = features(400).dropna()
    size, _ = planned(table, prevalence=0.02)
    assert (size.rate, size.independent) == (table.y.mean(), {"shrinkage": len(table), "r2_optimism": len(table)})


@pytest.mark.parametrize("design", ["holdout", {"kind": "column", "column": "part"}], ids=str)
def test_rows_that_were_held_out_do_not_count(design):
    table = features(400).assign(part=np.repeat(["train", "test"], 200))
    size, step = planned(table, design=design, predictors=["a", "b"])
    assert set(size.independent.values()) == {step.splits[0].train.n}
    assert size.rate == step.splits[0].train.events / step.splits[0].train.n
