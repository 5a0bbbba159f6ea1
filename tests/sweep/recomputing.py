"""Works out the Brier score and the AUC again from the row-level predictions, with scikit-learn and NumPy alone."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from sweep.cohorts import CLASSES
from sweep.factors import POINTS, SETS

_BLURRED = 5e-5
"""Beside a group that is withheld, the stored estimates keep four decimals."""


def _with_their_data(trial, rows):
    """Each prediction with the weight and the subgroups of its person."""
    design = trial.keys["design"]
    one_file = "boston.csv" if "data" in design else "data.csv"
    files = rows["set"].map(SETS) if "sets" in design else pd.Series(one_file, rows.index)
    data = pd.concat({file: pd.read_csv(trial.folder / file) for file in files.unique()})
    people = data.loc[list(zip(files, rows["row"], strict=True))].set_axis(rows.index)
    weight = 1.0
    if "weights" in trial.keys:  # Each file's weights are scaled to a mean of 1.
        weight = people["weight"] / people["weight"].groupby(files).transform("mean")
    side = np.where(people["b"] < 0, "below", "above")
    total = sum(points * people.eval(term) for term, points in POINTS.items())
    total = total.where(people[["a", "b", "c", "group"]].notna().all(axis=1))
    rows = rows.assign(y=people["y"], own_time=people.get("time"))
    return rows.assign(weight=weight, sex=people["sex"], ward=people["ward"], side=side, total=total)


def _for_prevalence(rows, prevalence):
    rate = rows["outcome"].mean()
    return rows.assign(weight=np.where(rows["outcome"] == 1, prevalence / rate, (1 - prevalence) / (1 - rate)))


def _weighted_to_prevalences(trial, rows):
    """The study's `prevalence` is that of its own file. An external set may have its own."""
    if trial.choice["sets"] == "case_control":
        prevalence = trial.keys["design"]["sets"]["Lyon"]["prevalence"]
        return pd.concat([rows[rows["set"] != "Lyon"], _for_prevalence(rows[rows["set"] == "Lyon"], prevalence)])
    if "prevalence" in trial.keys and trial.choice["design"] != "external":
        return _for_prevalence(rows, trial.keys["prevalence"])
    return rows


def _for_censoring(rows):
    """The inverse of the Kaplan–Meier probability of being uncensored. At tied times, events come first."""
    time, censored = rows["time"].to_numpy(), rows["status"].to_numpy() == 0
    ends = np.unique(time[censored])
    leaving = (censored & (time == ends[:, None])).sum(axis=1)
    staying = (time > ends[:, None]).sum(axis=1)
    passed = ends < np.minimum(time, rows["horizon"].to_numpy())[:, None]
    uncensored = np.where(passed, staying / (staying + leaving), 1).prod(axis=1)
    weight = np.where(rows["outcome"].isna(), 0, 1 / uncensored)
    return rows.assign(weight=weight, outcome=rows["outcome"].fillna(0))


def _one_against_the_rest(rows):
    """The outcomes and the probabilities, with a column for the event or for each class."""
    if "risk" in rows:
        return rows[["outcome"]].to_numpy(dtype=float), rows[["risk"]].to_numpy()
    probabilities = rows.filter(regex="^p_").to_numpy()
    return np.eye(probabilities.shape[1])[rows["outcome"]], probabilities


def _brier(rows):
    outcomes, probabilities = _one_against_the_rest(rows)
    return np.average(((outcomes - probabilities) ** 2).sum(axis=1), weights=rows["weight"])


def _auc(rows):
    classes = zip(*(values.T for values in _one_against_the_rest(rows)), strict=True)
    return np.mean([roc_auc_score(outcome, risk, sample_weight=rows["weight"]) for outcome, risk in classes])


def _auc_by_fold(rows, by_size):
    folds = [fold for _, fold in rows.groupby(["repeat", "fold"])]
    return np.average(list(map(_auc, folds)), weights=[fold["weight"].sum() if by_size else 1 for fold in folds])


def _expected(trial, rows, estimate):
    """Pooled over folds, the AUC is a plain function of one arm's risks only for a fitted model or an unchanged one."""
    if estimate.measure == "brier":
        return _brier(rows)
    kinds = {model["name"]: model["kind"] for model in trial.keys.get("models", [])}
    if any(model["name"] == estimate.model and "risks" in model for model in trial.keys.get("models", [])):
        if rows["total"].isna().any():
            return None  # The predictions do not hold the total that filled values give.
        rows = rows.assign(risk=rows["total"])
    fitted = kinds.get(estimate.model) not in (None, "equation", "points")
    by_runs = trial.choice["model"] == "runs" and estimate.model == "Main"
    beside_fitted = any(kind not in ("equation", "points") for kind in kinds.values())
    if trial.choice["design"] == "by_group" and beside_fitted and rows["fold"].nunique() > 1:
        # Every model is ranked within centres, so that a fixed one is compared fairly with a fitted one.
        if estimate.subgroup:
            return None  # It pools each row's rank within its whole centre.
        return np.mean([_auc_by_fold(run, by_size=True) for _, run in rows.groupby("repeat")])
    if rows["fold"].nunique() == 1 or (not fitted and estimate.calibrator == "none"):
        return np.mean([_auc(run) for _, run in rows.groupby("repeat")]) if by_runs else _auc(rows)
    if fitted and not estimate.subgroup and trial.choice["sets"] != "updated":
        return _auc_by_fold(rows, by_size=trial.choice["design"] == "by_group")
    return None


def _members(trial, rows, subgroup):
    column, _, level = subgroup.partition("=")
    if column == "centre":
        return rows[pd.read_csv(trial.folder / "data.csv").centre[rows["row"]].to_numpy() == level]
    if column == "b":
        return rows[rows["side"] == ("below" if level.startswith("<") else "above")]
    return rows[rows[column] == level] if subgroup else rows


def predictions_have_the_outcomes_of_their_people(trial):
    """The people are read from the file that has a row for each, even if the study combined an export."""
    partition = "train" if trial.choice["design"] == "optimism" else "test"
    rows = _with_their_data(trial, trial.predictions[trial.predictions["partition"] == partition])
    if "horizon" in rows:
        np.testing.assert_allclose(rows["time"], rows["own_time"])
        assert (rows["status"] == rows["y"]).all()
    else:
        codes = rows["y"].map(CLASSES.index) if trial.choice["outcome"] == "classes" else rows["y"]
        assert (rows["outcome"] == codes).all()


def brier_and_auc_follow_from_the_predictions(trial):
    if "horizons" in trial.keys and "censoring_by" not in trial.keys["outcome"]:
        return  # The strata of censoring can rest on the predictors, which the predictions do not hold.
    partition = "train" if trial.choice["design"] == "optimism" else "test"
    predictions = _with_their_data(trial, trial.predictions[trial.predictions["partition"] == partition])
    estimates = trial.table("estimates").rename(columns={"class": "label"}).dropna(subset="estimate")
    compared = 0
    for one in estimates.query("partition == @partition and label == '' and measure in ('brier', 'auc')").itertuples():
        rows = predictions[(predictions["model"] == one.model) & (predictions["calibrator"] == one.calibrator)]
        rows = rows[rows["horizon"] == one.horizon] if "horizon" in rows else rows
        rows = _weighted_to_prevalences(trial, rows)
        rows = _members(trial, rows, one.subgroup)
        if "horizon" in rows:  # Censoring is estimated within each file.
            files = rows.groupby("set" if "set" in rows else "horizon")
            rows = pd.concat([_for_censoring(file) for _, file in files])
        if "risk" in rows and rows["risk"].isna().all():
            continue  # A score has no risks to store.
        if (expected := _expected(trial, rows, one)) is not None:
            masked = one.subgroup and trial.choice["small_cells"] == "masked"
            tolerance = _BLURRED if masked or one.subgroup.startswith("ward") else 1e-9
            assert abs(one.estimate - expected) <= tolerance, f"the predictions give {expected} for {one}"
            compared += 1
    assert compared or (trial.choice["model"], trial.choice["calibrators"]) == ("score", "none")
