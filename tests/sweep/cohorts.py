"""Simulated people, with every column that some level of the sweep names."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

CLASSES = ["mild", "moderate", "severe"]
HORIZONS = {"horizon": [4], "horizons": [2, 4], "competing": [2, 4]}
SIZES = {"data": 300, "boston": 130, "lyon": 110, "new": 16}
"""The rows of each file: the study's own, two external sets, and the new rows that `apply` gets."""


def _people(generator, n, file):
    """A household has two rows, which share their part and centre. The ward `annex` has four rows in each file."""
    table = pd.DataFrame(generator.normal(size=(n, 3)).round(3), columns=["a", "b", "c"])
    household = np.arange(n) // 2
    wards = np.where(np.arange(n) < 4, "annex", generator.choice(["upper", "lower"], n))
    return table.assign(
        group=generator.choice(["north", "south", "east"], n),
        sex=generator.choice(["female", "male"], n),
        ward=generator.permutation(wards),
        weight=generator.uniform(0.5, 3, n).round(2),
        household=[f"{file}-{number}" for number in household],
        part=np.array(["train", "train", "calibration", "test", "test"])[household % 5],
        centre=np.array(["Ash", "Birch", "Cedar"])[household % 3],
    )


def _on_every_scale(logits, other_logits, ending=""):
    risk = expit(logits)
    scales = {"probability": risk, "percent": 100 * risk, "logit": logits, "score": 50 + 9 * logits}
    return {stem + ending: values for stem, values in (scales | {"other": expit(other_logits)}).items()}


def _binary(generator, signal, noise):
    outcome = (generator.random(len(signal)) < expit(signal - 0.7)).astype(int)
    return {"y": outcome, **_on_every_scale(1.4 * signal - 0.5, 0.7 * signal + noise - 0.7)}


def _classes(generator, signal, noise):
    true = np.outer(signal, [-1, 0, 1])
    logits, others = 1.4 * true, 0.7 * true + np.outer(noise, [1, -1, 0])
    columns = {"y": np.array(CLASSES)[(true + generator.gumbel(size=true.shape)).argmax(axis=1)]}
    scales = {"probability": softmax(logits, axis=1), "percent": 100 * softmax(logits, axis=1), "logit": logits}
    for stem, values in (scales | {"score": 50 + 9 * logits, "other": softmax(others, axis=1)}).items():
        columns |= {f"{stem}_{name}": values[:, at] for at, name in enumerate(CLASSES)}
    return columns


def _timed(generator, signal, noise, outcome):
    """Times are rounded, so that some are tied, and follow-up stops at 6."""
    n, hazard = len(signal), 0.12 * np.exp(0.8 * signal)
    competing = 0.05 if outcome == "competing" else 1e-12
    ends = generator.exponential(size=(3, n)) / [np.full(n, 0.06), hazard, np.full(n, competing)]
    ends[0] = ends[0].clip(max=6)
    columns = {"y": ends.argmin(axis=0), "time": ends.min(axis=0).round(2) + 0.01}
    for horizon in HORIZONS[outcome]:
        logits = logit(-np.expm1(-horizon * hazard).clip(-0.999, -0.001))
        columns |= _on_every_scale(logits, 0.7 * logits + noise, f"_{horizon}")
    return columns


@cache
def cohort(file, outcome, with_gaps, seed):
    """The table of one file. `with_gaps`, some people lack a number and some a category."""
    generator = np.random.default_rng([seed, list(SIZES).index(file)])
    table = _people(generator, SIZES[file], file)
    signal = (1.1 * table.a - 0.7 * table.b + 0.7 * (table.group == "east")).to_numpy()
    noise = generator.normal(0, 0.5, len(table))
    if outcome in HORIZONS:
        table = table.assign(**_timed(generator, signal, noise, outcome))
    else:
        table = table.assign(**{"binary": _binary, "classes": _classes}[outcome](generator, signal, noise))
    if with_gaps:
        table.loc[table.index % 11 == 3, "c"] = np.nan
        table.loc[table.index % 29 == 5, "group"] = np.nan
    return table


def _with_dates(table, order):
    """Everyone is seen within 11 days of referral. Read in the wrong order, a date is still one, but months later."""
    pattern = {"day_first": "%d/%m/%Y", "month_first": "%m/%d/%Y", "iso": "%Y-%m-%d"}[order]
    referred = pd.to_datetime({"year": 2021, "month": 1 + table.index.to_series() % 12, "day": 1})
    seen = referred + pd.to_timedelta(1 + table.index % 11, unit="D")
    return table.assign(referred=referred.dt.strftime(pattern), seen=seen.dt.strftime(pattern))


def _by_visit(table, outcome, rows):
    """Two in three people have a second row, which holds their outcome and a later value of `a`.

    Their first row has no outcome or, if `rows` is "updated", the one that they had at the time.
    """
    first = table.assign(record=table.index + 1001)
    returns = table.index % 3 != 0
    ends = ["y", "time"] if outcome in HORIZONS else ["y"]
    second = first.loc[returns, ["record", *ends]].assign(a=(table["a"] + 1).round(3))
    so_far = {"y": CLASSES[0] if outcome == "classes" else 0, "time": 0.01} if rows == "updated" else {}
    for column in ends:
        first[column] = first[column].astype(object).mask(returns, so_far.get(column))
    return pd.concat([first, second.astype(dict.fromkeys(ends, object))]).sort_index(kind="stable")


@cache
def as_csv(file, outcome, with_gaps, seed, rows="one", dates="none"):
    table = cohort(file, outcome, with_gaps, seed)
    if dates != "none":
        table = _with_dates(table, dates)
    if rows != "one":
        table = _by_visit(table, outcome, rows)
    return table.to_csv(index=False)
