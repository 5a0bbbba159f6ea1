"""Each design in turn, with models that are slow to fit: for a time to an event, and with selection and imputation."""

from dataclasses import replace

import numpy as np
import pytest

from calibreport.execution.workers import Workers
from calibreport.fitting.develop import Developer
from calibreport.fitting.store import FitRunner
from calibreport.results import Results
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import FEW_FITS, features, long, prose, timed, times, written
from plotted import figures_of
from recorded_studies import LOGISTIC

TUNED = {"kind": "logistic", "tune": {"C": [0.1, 1]}}
FEW = {"bootstrap": {"replicates": 32}, "calibrators": "platt"}


def designs(folder):
    for seed, name in enumerate("AB", 1):
        times(200, seed, competing=True).to_csv(folder / f"{name}.csv", index=False)
    sets = {"kind": "external", "sets": {name: str(folder / f"{name}.csv") for name in "AB"}}
    return {
        "holdout": {"design": "holdout", "subgroups": "group", "report": {"aim": "comparison"}},
        "nested_cv": {
            "design": {"kind": "nested_cv", "folds": 3},
            "cluster": "pair",
            "missing": {"method": "multiple", "imputations": 2},
        },
        "column": {"design": {"kind": "column", "column": "part"}, "report": {"aim": "validation"}},
        "by_group": {"design": {"kind": "by_group", "column": "group"}, "predictors": ["a", "b"]},
        "sets": {"design": sets, "report": {"aim": "development"}},
        "update": {"design": sets | {"update": True, "folds": 2}},
        "optimism": {"design": {"kind": "optimism", "replicates": 3}},
    }


def cohort(n=360):
    table = times(n, competing=True).assign(pair=np.arange(n) // 2, part=np.resize(["train", "calibration", "test"], n))
    return table.assign(c=table.c.mask(table.index % 11 == 0))


@pytest.mark.parametrize("name", ["nested_cv", "column", "update", *long("holdout", "by_group", "sets", "optimism")])
def test_every_design_gives_rising_risks_and_a_whole_report(name, tmp_path):
    table = cohort()
    results = timed(table, models=["cox", TUNED], **FEW, **designs(tmp_path)[name])
    risks = [own.risk.to_numpy() for _, own in results.predictions.groupby("horizon")]
    assert (risks[0] <= risks[1] + 1e-12).all()
    area = results.estimates.query("measure == 'auc' and subgroup == '' and partition in ('test', 'corrected')")
    assert (len(area), area.estimate.min() > 0.6) == (8, True)
    report = written(results)
    assert {"follow-up", "horizons", "hazard-ratios", "supplement-equation-1"} <= set(report.tables)
    assert "at 5 years (the primary horizon), and also at 2 years" in prose(results)["data"]
    report.figures = {key: one for key, one in report.figures.items() if key in ("horizons", "incidence")}
    assert len(figures_of(report)) == 2
    assert Results.model_validate_json(results._results.to_json()) == results._results


IMPUTED = {"method": "multiple", "imputations": 2}
DESIGNS = ["holdout", "nested_cv", FEW_FITS["design"], {"kind": "column", "column": "part"}]
DESIGNS += long("optimism", "external", {"kind": "by_group", "column": "site"})


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_changing_test_outcomes_changes_no_test_risk(design, tmp_path):
    table = features(300).assign(part=np.resize(["train", "train", "test"], 300), site=np.resize([*"ABCD"], 300))
    features(100, seed=1).to_csv(tmp_path / "new.csv", index=False)
    models = [{"kind": "regression", "select": "backward"}, LOGISTIC | {"select": {"forward": 2}}]
    study = {"outcome": "y", "predictors": ["a", "b", "c", "group"], "models": models, "missing": IMPUTED}
    study |= {"design": {"kind": design, "data": tmp_path / "new.csv"} if design == "external" else design}
    plan = make_plan(load_study(study | {"threshold": "youden", "calibrators": "platt"}), table)
    split = next(iter(plan.design.resamples(plan.dataset, 0))) if design == "optimism" else plan.splits[0]
    codes, unseen = plan.dataset.outcome.codes.copy(), np.setdiff1d(split.assess, split.train)
    codes[unseen] = 1 - codes[unseen]

    def predicted(dataset):
        arms = Developer(dataset, plan.recipe, FitRunner(dataset, Workers(1))).arms([split])[None]
        return [[one.scores.values.tolist(), one.positive.tolist()] for one in (arm.pool("assess") for arm in arms)]

    assert plan.dataset.features.c.iloc[unseen].isna().any()
    assert predicted(replace(plan.dataset, outcome=replace(plan.dataset.outcome, codes=codes))) == predicted(
        plan.dataset
    )
