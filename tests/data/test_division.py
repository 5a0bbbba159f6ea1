"""An external or temporal validation within one table gives the numbers of two files."""

import numpy as np
import pandas as pd
import pytest

import calibreport
from calibreport import StudyError
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import features, prose

STUDY = {"outcome": "y", "models": ["regression"], "calibrators": [], "missing": "median", "exclude": ["c"]}
STUDY |= {"bootstrap": {"replicates": 20}, "report": {"aim": "development"}}
TABLE = features(360)
TRIAL = np.resize(["A", "A", "B", "C"], 360)
YEAR = np.resize([2015, 2017, 2018, 2019], 360)


def external(**keys):
    return {"design": {"kind": "external", **keys}}


@pytest.fixture(scope="module")
def two_files(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "later.csv"
    TABLE[YEAR >= 2018].to_csv(path, index=False)
    return calibreport.compute(STUDY | external(data=path), TABLE[YEAR < 2018], jobs=1)


@pytest.mark.parametrize(
    ("column", "keys", "words"),
    [
        (
            np.where(YEAR >= 2018, "B", "A"),
            {"column": "x", "test": ["B"]},
            "the North American trial for external",
        ),
        (YEAR, {"test": "x >= 2018"}, "the 2015–2017 data for development"),
        (YEAR, {"column": "x", "test": [2018, 2019]}, "the 2018–2019 data for temporal (external)"),
        ([f"{year}-06-01" for year in YEAR], {"test": "x >= '2018-01-01'"}, "from June 2018 to June 2019"),
    ],
)
def test_the_numbers_are_those_of_two_files(column, keys, words, two_files):
    levels = {"levels": {"x": {"A": "the international trial", "B": "the North American trial"}}}
    study = STUDY | external(**keys) | (levels if "trial" in words else {})
    analysis = calibreport.compute(study, TABLE.assign(x=column), jobs=1)
    pd.testing.assert_frame_equal(analysis.estimates, two_files.estimates)
    assert analysis.predictions.row.nunique() == len(analysis.predictions.drop_duplicates(["row", "partition"]))
    assert words in prose(analysis)["data"]
    assert "internal" not in prose(analysis)["abstract"]


def test_each_of_several_labels_is_a_set():
    plan = make_plan(load_study(STUDY | external(column="trial", test=["B", "C"])), TABLE.assign(trial=TRIAL))
    assert plan.dataset.subgroups[plan.dataset.sets].value_counts().to_dict() == {"trial B": 90, "trial C": 90}
    assert TRIAL[plan.dataset.source_rows[plan.splits[0].train]].tolist() == ["A"] * 180


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"column": "trial", "test": "D"}, "'D' does not occur"),
        ({"column": "trial", "train": "A", "test": "B"}, "90 rows are neither"),
        ({"column": "trial", "test": ["A", "B", "C"]}, "every row"),
        ({"column": "trial"}, "which labels are external"),
        ({"test": "B"}, "need the column"),
        ({"test": 0.3}, "holdout"),
        ({"test": "c > 0"}, "rows are neither"),
    ],
)
def test_a_division_that_is_in_doubt_is_refused(keys, words):
    with pytest.raises(StudyError, match=words):
        make_plan(load_study(STUDY | external(**keys)), TABLE.assign(trial=TRIAL))


def test_a_rule_may_remove_the_rows_that_are_neither():
    study = STUDY | external(column="trial", train="A", test="B") | {"include": "trial != 'C'"}
    assert len(make_plan(load_study(study), TABLE.assign(trial=TRIAL)).dataset) == 270


@pytest.mark.parametrize(
    ("changed", "keys", "words"),
    [
        ({"group": "N"}, {}, "holds 'N' in the external data"),
        ({"a": 90}, {"valid": {"a": [-9, 9]}}, "most values of 'a' lie outside"),
    ],
)
def test_another_spelling_or_unit_in_one_part_stops_the_study(changed, keys, words):
    table = TABLE.assign(trial=TRIAL)
    table.loc[TRIAL == "B", list(changed)] = list(changed.values())
    with pytest.raises(StudyError, match=words):
        make_plan(load_study(STUDY | external(column="trial", test="B") | keys), table)
