"""Several labels as the event: the numbers of a yes/no column, and no label that becomes a non-event by mistake."""

import numpy as np
import pandas as pd
import pytest

import calibreport
from calibreport import StudyError
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import features, invoke, prose, times, write_study

POOR = ["dead", "vegetative"]
SMALL = {"models": ["regression"], "predictors": ["a", "b"], "calibrators": [], "design": "holdout"}
SMALL |= {"bootstrap": {"replicates": 20}}


def injured(seed=0):
    table = features(300, seed)
    generator = np.random.default_rng(seed)
    poor, good = generator.choice(POOR, 300, p=[0.8, 0.2]), generator.choice(["good", "moderate", "severe"], 300)
    return table.assign(gos=np.where(table.y, poor, good))


def plan(table, event=POOR, classes=None, **keys):
    outcome = {"column": "gos", "event": event, "classes": classes}
    return make_plan(load_study({"outcome": outcome, **SMALL, **keys}), table)


def with_cells(*cells, table=None):
    table = injured() if table is None else table
    table.loc[: len(cells) - 1, "gos"] = cells
    return table


def test_the_numbers_are_those_of_a_yes_or_no_column_and_every_label_is_named():
    levels = {"gos": {"vegetative": "a vegetative state", "dead": "dead", "severe": "severe disability"}}
    study = {"outcome": {"column": "gos", "event": POOR, "label": "a poor outcome"}, "levels": levels, **SMALL}
    merged = calibreport.compute(study, injured(), jobs=1)
    plain = calibreport.compute({"outcome": "y", **SMALL}, injured(), jobs=1)
    pd.testing.assert_frame_equal(merged.estimates, plain.estimates, check_exact=True)
    text = prose(merged)
    assert "“a vegetative state” and “dead” counted as the event" in text["data"]
    assert "“severe disability”, “good” and “moderate” as no event" in text["supplement"]
    assert merged.final().predict_proba(injured()).tolist() == plain.final().predict_proba(injured()).tolist()


def test_check_lists_both_sides(tmp_path):
    study = write_study(tmp_path, injured(), outcome={"column": "gos", "event": POOR}, predictions=None, **SMALL)
    status, printed = invoke("check", study)
    assert status == 0
    assert (
        f"the events dead or vegetative ({injured().y.sum()}), and the non-events good, moderate or severe" in printed
    )


def test_one_label_of_five_must_be_written_as_a_list():
    with pytest.raises(StudyError, match=r"`event: \[dead\]`"):
        plan(injured(), "dead")
    assert plan(injured(), ["Dead"]).dataset.outcome.codes.tolist() == (injured().gos == "dead").tolist()


def test_a_word_for_unknown_is_a_missing_outcome_but_a_minus_sign_among_plus_signs_is_not():
    assert plan(with_cells("unknown", "N/A", "-")).steps[0].no_outcome == 3
    signs = injured().replace({"gos": {"good": "-", "moderate": "±", "severe": "+", "dead": "++", "vegetative": "+++"}})
    assert len(plan(signs, ["++", "+++"]).dataset) == 300


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["daed"] * 5, "misspelling of 'dead'"),
        (["Deceased"] * 40, "means the same as 'dead'"),
        (["lost to follow-up"] * 20, "is not known"),
        (["see notes"], "rare enough"),
    ],
)
def test_a_doubtful_label_stops_the_study_until_it_is_vouched_for(cells, words):
    table = with_cells(*cells)
    with pytest.raises(StudyError, match=words):
        plan(table)
    assert cells[0] in plan(table, classes=list(table.gos.unique())).dataset.outcome.merged[0]


def test_a_code_apart_from_the_scale_is_queried():
    table = injured().assign(gos=lambda rows: np.where(rows.y, 9, np.arange(300) % 9))
    assert plan(table, [3, 4]).dataset.outcome.event == "3 or 4"
    with pytest.raises(StudyError, match="code for a missing value"):
        plan(with_cells(99, 99, 99, 99, table=table), [8, 9])


def test_a_misspelt_label_of_the_event_is_refused():
    with pytest.raises(StudyError, match="Did you mean 'vegetative'"):
        plan(injured(), ["dead", "vegitative"])


def test_either_file_may_lack_a_label_of_the_event_but_an_external_one_brings_no_new_non_event(tmp_path):
    design = {"kind": "external", "data": tmp_path / "other.csv"}
    whole, lacking = injured(), injured(1).replace("vegetative", "dead")
    for first, second in ((whole, lacking), (lacking, whole)):
        second.to_csv(design["data"], index=False)
        assert plan(first, design=design).dataset.outcome.codes.tolist() == [*first.y, *second.y]
    whole.replace("vegetative", "PVS").to_csv(design["data"], index=False)
    with pytest.raises(StudyError, match=r"'PVS' .* is no label of the development data"):
        plan(whole, design=design)


def test_the_labels_of_one_class_share_a_weight():
    def weighted(weights):
        model = {"kind": "logistic", "tune": {}, "params": {"class_weight": weights}}
        return plan(injured(), models=[model]).recipe.learners[0].estimator.prototype.class_weight

    assert weighted({"dead": 3, "vegetative": 3}) == {0: 1, 1: 3}
    with pytest.raises(StudyError, match="the same weight"):
        weighted({"dead": 3})


def test_several_status_codes_make_one_event():
    table = times(200, competing=True)
    study = {"horizons": 5, "predictions": [{"column": "risk_5"}], "calibrators": [], "bootstrap": {"replicates": 20}}
    outcome = {"column": "status", "time": "time"}
    keys = {"outcome": outcome | {"event": [1, 2]}, "levels": {"status": {1: "relapse", 2: "death"}}}
    merged = calibreport.compute(study | keys, table, jobs=1)
    plain = calibreport.compute(study | {"outcome": outcome}, table.assign(status=table.status.clip(upper=1)), jobs=1)
    pd.testing.assert_frame_equal(merged.estimates, plain.estimates, check_exact=True)
    assert "“relapse” and “death” counted as the event" in prose(merged)["data"]
