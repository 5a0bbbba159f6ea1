"""A study is refused from what its steps declare, and hears of all its problems at once."""

import pickle

import pytest

from calibreport import StudyError
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import TIMED, features, invoke, times, write_study


def problems_of(study, table):
    with pytest.raises(StudyError) as caught:
        make_plan(load_study(study), table)
    return {problem.where: problem.found for problem in getattr(caught.value, "problems", [caught.value])}


def test_every_problem_is_listed_with_its_key():
    models = ["cox", {"kind": "logistic", "params": {"Cc": 1}}, "knn", {"kind": "lasso", "select": "backward"}]
    study = {"outcome": "y", "models": models, "calibrators": ["plat", "vector"], "weights": "w"}
    study |= {"design": "optimism", "thresholds": [0.2], "report": {"model": "forest"}}
    problems = problems_of(study, features().assign(w=1.5))
    assert sorted(problems) == [
        "calibrators[1].kind",
        "calibrators[2]",
        "models[1]",
        "models[2].params.Cc",
        "models[4].select",
        "report.model",
        "thresholds",
        "weights",
    ]
    assert problems["weights"] == "'knn' takes no weights"


def test_every_mistyped_key_and_value_is_listed_once():
    study = {"outcom": "y", "models": ["logistc", {"kind": "knn", "tun": {}}], "threshold": 7, "seed": "one"}
    assert list(problems_of(study, features())) == ["models[2].tun", "outcom", "models[1].kind", "threshold", "seed"]


def test_problems_with_the_keys_are_listed_beside_one_with_the_data():
    study = {"outcome": "died", "models": ["logistic"], "design": "optimism", "explain": "permutation"}
    assert list(problems_of(study, features())) == ["explain", "outcome"]


def test_a_time_to_an_event_is_refused_by_the_step_that_cannot_take_it():
    models = ["knn", {"kind": "svm_linear", "probability": "platt"}, {"kind": "cox", "select": {"forward": 2}}]
    study = TIMED | {"models": models, "predictors": ["a", "b"], "calibrators": ["venn_abers"]}
    assert sorted(problems_of(study, times())) == ["calibrators[1]", "models[1]", "models[3].select"]


def test_several_classes_are_refused_by_the_step_that_needs_two():
    study = {"outcome": "group", "models": ["regression", "logistic"], "missing": "multiple"}
    assert sorted(problems_of(study, features())) == ["missing", "models[1]"]


def test_check_and_compute_print_the_same_list(tmp_path):
    study = write_study(tmp_path, features(), predictions=None, models=["cox"], calibrators=["plat"])
    said = [invoke(command, study)[1].partition("Error: ")[2] for command in ("check", "compute")]
    assert said[0] == said[1]
    assert said[0].splitlines() == [
        f"{study}: the study has 2 problems.",
        "- calibrators[1].kind: 'plat' is not known. Did you mean 'platt'?",
        "- models[1]: 'cox' is for a time to an event. Name the column of durations as `outcome.time`.",
    ]


def test_check_goes_on_past_a_wrong_value_and_a_wrong_column(tmp_path):
    keys = {"models": [{"kind": "logistic", "params": {"CC": 1}}], "calibrators": ["plat"], "predictors": ["aa"]}
    study = write_study(tmp_path, features(), predictions=None, bootstrap={"level": 95}, **keys)
    listed = [line[2:].partition(":")[0] for line in invoke("check", study)[1].splitlines() if line[:2] == "- "]
    assert listed == ["bootstrap.level", "models[1].params.CC", "calibrators[1].kind", "predictors"]


def test_the_list_survives_a_journey_between_processes():
    with pytest.raises(StudyError) as caught:
        load_study({"outcome": "y", "horizons": [5], "weights": "w", "prevalence": 0.1})
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert [problem.where for problem in caught.value.problems] == ["horizons", "prevalence"]
