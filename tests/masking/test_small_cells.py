"""`report.small_cells`: no small count is shown, and none follows from what is."""

import json
import re

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

import calibreport
from calibreport import masking
from calibreport.core.outputs import publish
from calibreport.masking import masked
from calibreport.masking.ledger import NEVER, Ledger
from calibreport.results import Results
from calibreport.results.counts import Masked
from helpers import features, fitted, invoke, pick, prose, risks, said, supplied, timed, times, write_study, written
from snapshots import NAMES, stored

ELEVEN = {"small_cells": 11}
OF_PEOPLE = re.compile(
    r"n|events?|competing|lost|free|at_risk|unknown|no_outcome|no_prediction|incomplete(_rows)?|missing|known|counts"
    r"|class_counts|clipped|reordered|filled|rescaled|unused|hidden_rows|[tf][pn]|respelled|read_as_missing|unseen"
)


def counts_in(node, of_people=False):
    if isinstance(node, dict):
        for key, value in node.items():
            yield from counts_in(value, of_people or bool(OF_PEOPLE.fullmatch(key)))
    elif isinstance(node, list):
        for value in node:
            yield from counts_in(value, of_people)
    elif of_people and type(node) in (int, float) and node % 1 == 0:
        yield node


def bounds_of(shown):
    if not isinstance(shown, Masked):
        return shown, shown
    return (1, int(shown)) if shown.at_most else (int(shown), np.inf)


@pytest.mark.parametrize("seed", range(12))
def test_an_integer_search_cannot_pin_down_a_small_cell_of_a_table_with_margins(seed):
    generator = np.random.default_rng(seed)
    cells = generator.choice([0, 1, 3, 10, 11, 14, 40, 200], size=generator.integers(2, 5, 2))
    cells[0, 0] = 4
    table = np.pad(cells, (0, 1))
    table[-1] = table.sum(axis=0)
    table[:, -1] = table.sum(axis=1)
    ledger, places = Ledger(11), np.arange(table.size).reshape(table.shape)
    lines = [line.tolist() for line in (*places, *places.T)]
    for key, value in enumerate(table.ravel().tolist()):
        ledger.count(key, value, NEVER if key == table.size - 1 else 1)
    for *parts, total in lines:
        ledger.adds_up(total, parts)
    ledger.close()
    shown = [ledger.count(key, value) for key, value in enumerate(table.ravel().tolist())]
    sums = np.zeros((len(lines), table.size))
    for row, (*parts, total) in enumerate(lines):
        sums[row, parts], sums[row, total] = 1, -1
    lowest, highest = np.array(list(map(bounds_of, shown)), dtype=float).T
    assert ((lowest <= table.ravel()) & (table.ravel() <= highest)).all()
    known = {"constraints": LinearConstraint(sums, 0, 0), "bounds": Bounds(lowest, highest), "integrality": 1}
    for at in np.flatnonzero((table > 0) & (table < 11)):
        assert str(shown[at]) == "<11"
        least, most = (sign * milp(sign * np.eye(table.size)[at], **known).fun for sign in (1, -1))
        assert most - least >= 4


@pytest.mark.parametrize("name", NAMES)
def test_no_kind_of_study_stores_a_small_count(name):
    results = stored(name)
    results = results.model_copy(update={"manuscript": results.manuscript.model_copy(update=ELEVEN)})
    text = masked(results, 11).to_json()
    assert not [count for count in counts_in(json.loads(text)) if 0 < count < 11]
    assert Results.model_validate_json(text).to_json() == text


@pytest.fixture(scope="module")
def cohort():
    table = features(400).astype({"y": object})
    table.loc[:2, "y"], table.loc[10:15, "group"] = None, "west"
    return table


@pytest.fixture(scope="module")
def both(cohort):
    keys = {"subgroups": ["group"], "threshold": 0.05, "thresholds": [0.5]}
    return fitted(cohort, **keys), fitted(cohort, **keys, report=ELEVEN)


def test_an_exclusion_and_a_rare_category_cannot_be_had_by_subtraction(both):
    plain, hidden = map(prose, both)
    assert "Of 400 participants, we excluded 3 with no recorded outcome, leaving 397" in plain["data"]
    assert "Of >397 participants, we excluded <11 with no recorded outcome, leaving 397" in hidden["data"]
    rows = written(both[1]).tables["characteristics"].frame().set_index("Characteristic")
    overall = rows.iloc[:, 0][["East", "North", "South", "West"]]
    assert overall["West"] == "<11"
    assert overall.str.startswith(">").any()
    assert "privacy, counts from 1 to 10 appear as “<11”" in hidden["statistics"]
    assert "privacy" not in prose(fitted(features(120)))["statistics"]


def test_a_measure_that_gives_a_small_count_away_is_withheld_and_the_others_stay(both):
    plain, hidden = (pick(analysis.estimates) for analysis in both)
    assert 0 < round((1 - plain.estimate["sensitivity"]) * plain.events["sensitivity"]) < 11
    assert hidden.estimate[["sensitivity", "npv", "accuracy", "net_benefit"]].isna().all()
    same = ["specificity", "auc", "brier", "oe_ratio", "calibration_slope"]
    assert hidden.loc[same].equals(plain.loc[same].astype(hidden.dtypes))
    assert ["utility.identified" in said(analysis, "classification") for analysis in both] == [True, False]
    assert "We withheld the estimates that would reveal them" in prose(both[1])["supplement"]
    assert not [count for count in counts_in(json.loads(both[1]._results.to_json())) if 0 < count < 11]


def test_sparse_levels_are_called_imprecise_although_some_are_withheld(both):
    assert "Fewer than 100 events or non-events, so the estimates are imprecise" in prose(both[1])["supplement"]


def test_a_list_that_masking_does_not_know_is_left_out(both, monkeypatch):
    monkeypatch.setattr(masking, "CONSIDERED", set(masking.CONSIDERED) - {"coefficients"})
    assert both[0]._results.coefficients
    assert masking.masked(both[0]._results, 11).coefficients == []


def test_a_level_with_few_events_keeps_no_estimate():
    table = risks(600)
    few = table.index.isin([*table.index[table.y == 0][:80], *table.index[table.y == 1][:2]])
    estimates = supplied(table.assign(g=np.where(few, "a", "b")), subgroups="g", report=ELEVEN).estimates
    assert estimates[estimates.subgroup == "g=a"].estimate.isna().all()
    assert not estimates[estimates.subgroup == "g=a"].note.str.contains("bootstrap").any()
    assert estimates[estimates.subgroup == "g=b"].estimate.notna().any()


def test_an_estimate_corrected_for_optimism_is_withheld_with_the_apparent_one():
    design = {"kind": "optimism", "replicates": 50}
    estimates = fitted(features(300), design=design, calibrators=[], threshold=0.15, report=ELEVEN).estimates
    assert "corrected" in set(estimates.partition)
    assert estimates[estimates.measure == "sensitivity"].estimate.isna().all()


def test_no_unmasked_draft_gives_the_counts_back(both, tmp_path):
    for analysis, name in zip(both, ("old", "new"), strict=True):
        analysis.save(tmp_path / name)
    assert "small cells: shown → 11" in invoke("diff", tmp_path / "old", tmp_path / "new")[1]
    status, printed = invoke("diff", tmp_path / "old", tmp_path / "new", "--out", tmp_path / "changes.docx")
    assert (status, "tracked changes would reveal them" in printed) == (2, True)
    publish(dict.fromkeys(["results.json", "report.pdf"], tmp_path / "old" / "results.json"), tmp_path / "old")
    both[1].save(tmp_path / "old")
    assert not list((tmp_path / "old").glob("*.pdf"))


def test_a_stated_threshold_is_among_the_listed_ones(both):
    assert sorted(set(both[0].thresholds.threshold)) == [0.05, 0.5]
    assert "5% to <50%" in written(both[0]).tables["bands"].frame().iloc[:, 0].tolist()
    assert set(supplied(risks(), thresholds=[0.2]).thresholds.threshold) == {0.2}


def test_the_commands_read_masked_results(tmp_path):
    table = risks().astype({"y": object})
    table.loc[:2, "y"] = None
    study, out = write_study(tmp_path, table, report=ELEVEN, calibrators=["platt"]), tmp_path / "out"
    assert invoke("compute", study, "--out", out, "--jobs", 1)[0] == 0
    assert '"no_outcome":"<11"' in (out / "results.json").read_text()
    for command in (["verify", out, study], ["diff", out, out], ["apply", out, tmp_path / "data.csv"]):
        assert invoke(*command)[0] == 0


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (
            lambda: supplied(risks(20), calibrators=[], report=ELEVEN),
            r"the rarest outcome is in only \d rows of the data",
        ),
        (lambda: supplied(risks(), report=ELEVEN | {"primary_measure": "accuracy"}), "accuracy is made of counts"),
        (
            lambda: timed(times(), horizons=[4.8, 5], models=["cox"], report=ELEVEN),
            "lie between the horizons 4.8 and 5",
        ),
    ],
)
def test_a_small_count_that_the_paper_needs_is_refused(run, message):
    with pytest.raises(calibreport.StudyError, match=message):
        run()
