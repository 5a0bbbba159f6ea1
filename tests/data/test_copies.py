"""Exact copies of a row stay together, and rows that are alike by chance are no copies."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import calibreport
from calibreport import StudyError
from calibreport.results.alerts import Alert
from calibreport.results.modelling import SampleSizeStep
from calibreport.results.redundancy import CopiesStep
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import REFERENCE, ROOT, TIMED, features, invoke, needs_reference, prose, risks, times

STUDY = {"outcome": "y", "models": ["regression"], "calibrators": [], "missing": "median"}
TINY = {"design": "holdout", "bootstrap": {"replicates": 20}}


def planned(table, **keys):
    study = {key: value for key, value in (STUDY | keys).items() if value is not None}
    return make_plan(load_study(study), table.reset_index(drop=True))


def copies_in(plan):
    return next((step for step in plan.steps if isinstance(step, CopiesStep)), None)


def oversampled(table, event="y"):
    return pd.concat([table, *[table[table[event] == 1]] * 2])


def yes_and_no(n, columns, seed=0):
    generator = np.random.default_rng(seed)
    frailty = generator.normal(size=(n, 1))
    table = pd.DataFrame((frailty + generator.normal(size=(n, columns)) > 0.3) * 1).add_prefix("x")
    return table.assign(y=generator.binomial(1, expit(frailty[:, 0] - 1)))


def test_oversampled_events_stay_together_and_count_once_for_riley():
    table = features(300)
    plan = planned(oversampled(table).assign(row=lambda rows: np.arange(len(rows))), exclude=["row"])
    original = oversampled(table).index.to_numpy()
    for split in plan.splits:
        assert not set(original[split.train]) & set(original[split.assess])
    assert (copies_in(plan).surplus, copies_in(plan).by_outcome) == (2 * table.y.sum(), True)
    assert "`prevalence`" in plan.notices[-1]
    size = next(step for step in plan.steps if isinstance(step, SampleSizeStep))
    assert (size.rate, size.independent["shrinkage"]) == (pytest.approx(table.y.mean()), 300)
    assert not copies_in(planned(oversampled(table), prevalence=0.3)).by_outcome


def test_the_report_speaks_of_duplicates_and_never_of_clusters():
    table = oversampled(features(120)).reset_index(drop=True)
    text = " ".join(prose(calibreport.compute(STUDY | TINY, table, jobs=1)).values())
    assert f"{len(table) - 120} records that were identical" in " ".join(text.split())
    assert "may not be those of the population" in text
    assert "cluster" not in text.replace("between clusters", "")  # The checklist's own items have that.


def test_a_couple_of_copies_change_no_method_and_raise_no_alarm_of_leakage():
    table = yes_and_no(2000, 3).assign(patient_id=np.arange(2000))
    plan = planned(pd.concat([table, table[:2]]), exclude=["patient_id"])
    assert (copies_in(plan).surplus, copies_in(plan).few, plan.dataset.clustered) == (2, True, False)
    assert plan.dataset.units[-2:].tolist() == plan.dataset.units[:2].tolist()
    assert not [step for step in plan.steps if isinstance(step, Alert)]


def test_a_join_that_doubles_every_row_is_found_even_among_yes_and_no():
    step = copies_in(planned(pd.concat([yes_and_no(400, 4)] * 2)))
    assert (step.surplus, step.by_outcome) == (400, False)


def test_copies_of_supplied_risks_and_of_times():
    supplied = {"models": None, "missing": None, "predictions": [{"name": "M", "column": "risk"}]}
    assert copies_in(planned(oversampled(risks()), **supplied)).surplus == 2 * risks().y.sum()
    assert not copies_in(planned(risks(3000).round(3).clip(0, 1), **supplied))
    table = times(200)
    plan = planned(oversampled(table, "status"), **TIMED, models=["cox"], predictors=["a", "b"])
    assert copies_in(plan).surplus == 2 * (table.status == 1).sum()
    assert "prevalence" not in plan.notices[-1]


def test_copies_join_clusters_but_repeated_visits_are_no_copies():
    table = features(200).assign(person=np.arange(200))
    assert not copies_in(planned(pd.concat([table, table[:150]]), cluster="person"))
    renumbered = pd.concat([table, table, table[:50].assign(person=np.arange(200, 250))])
    assert planned(renumbered, cluster="person").dataset.units.max() + 1 == 200
    sites = oversampled(table.assign(person=table.person % 12))
    assert copies_in(planned(sites, cluster="person")).by_outcome


def test_copies_on_both_sides_of_a_stated_division_stop_the_study(tmp_path):
    table = features(300).assign(part=np.resize(["train", "train", "test"], 300))
    design = {"kind": "column", "column": "part"}
    training = table[table.part == "train"]
    assert copies_in(planned(pd.concat([oversampled(training), table[table.part == "test"]]), design=design))
    torn = pd.concat([table, training[:5].assign(part="test")])
    with pytest.raises(StudyError, match=r"(?s)5 rows are duplicated under different labels.*duplicates: independent"):
        planned(torn, design=design)
    plan = planned(torn, design=design, duplicates="independent")
    assert (copies_in(plan).together, len(np.unique(plan.dataset.units))) == (False, 305)
    pd.concat([features(100, seed=1), features(300)[:7]]).to_csv(tmp_path / "other.csv", index=False)
    with pytest.raises(StudyError, match="7 rows are duplicated between the development and the external"):
        planned(features(300), design={"kind": "external", "data": str(tmp_path / "other.csv")})


@pytest.mark.parametrize("kind", ["yes and no", "rounded", "score", "gaps", "zeros", "filled", "by site"])
def test_rows_that_are_alike_by_chance_are_no_copies(kind):
    generator, n = np.random.default_rng(1), 3000
    table = yes_and_no(n, 12)
    labs = pd.DataFrame(generator.normal(50, 10, (n, 8)).round(1)).add_prefix("lab")
    untested = np.broadcast_to(generator.random((n, 1)) < 0.02, labs.shape)
    score = generator.binomial(40, 0.3, n)
    columns = {
        "yes and no": table,
        "rounded": labs.iloc[:, :3].round(),
        "score": pd.DataFrame({"score": score, "risk": expit(score / 4 - 4), "root": np.sqrt(score)}),
        "gaps": labs.mask(untested),
        "zeros": labs.mask(untested, 0),
        "filled": labs.mask(untested).fillna(labs.mask(untested).mean()),
        "by site": labs.iloc[generator.integers(600, size=n)].reset_index(drop=True),
    }[kind].assign(y=table.y)
    assert columns.duplicated().sum() > 20
    assert not copies_in(planned(columns))


@needs_reference
@pytest.mark.long
def test_gusto_has_no_copies():
    table = pd.read_csv(REFERENCE / "gusto.csv.gz")
    assert table.duplicated().any()  # Their height, weight and pulse were filled in from their age.
    assert not copies_in(planned(table, outcome="day30"))


@pytest.mark.long
def test_a_forest_no_longer_recognises_its_test_rows(capsys):
    study = ROOT / "tests" / "fixtures" / "records" / "duplicated-rows" / "study.yml"
    assert "duplicat" in invoke("check", study)[1]
    results = calibreport.compute(study, jobs=1)
    assert "duplicat" in capsys.readouterr().err
    assert results.estimates.query("measure == 'auc' and partition == 'test'").estimate.item() < 0.85
