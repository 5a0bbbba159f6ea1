"""From a choice, which is one level of each factor, to a study's folder."""

import itertools

import yaml

from sweep.cohorts import SIZES, as_csv
from sweep.factors import COMMON, FACTORS, PREDICTORS, export_of, is_exported, source

PLAIN = {factor: next(iter(levels)) for factor, levels in FACTORS.items()}
LEVELS = [(factor, level) for factor, levels in FACTORS.items() for level in levels]
PAIRS = [pair for pair in itertools.combinations(LEVELS, 2) if pair[0][0] != pair[1][0]]


def spelled(levels):
    return ",".join(f"{factor}={level}" for factor, level in levels)


def name_of(choice):
    """The levels that are not plain, and always the outcome's.

    >>> name_of(PLAIN | {"model": "forest"})
    'outcome=binary,model=forest'
    """
    return spelled(one for one in choice.items() if one not in PLAIN.items() or one[0] == "outcome")


def choice_named(name):
    levels = [tuple(word.split("=")) for word in name.split(",")]
    if unknown := [level for level in levels if level not in LEVELS]:
        raise ValueError(f"{'='.join(unknown[0])} is not in the table of factors")
    return PLAIN | dict(levels)


def _merged(first, second):
    if isinstance(first, dict):
        return first | {key: _merged(first[key], value) if key in first else value for key, value in second.items()}
    return first + second if isinstance(first, list) else second


def keys_of(choice, seed):
    keys = {"data": source("data.csv", choice), **COMMON, "seed": seed}
    for factor, level in choice.items():
        added = FACTORS[factor][level]
        keys = _merged(keys, added(choice) if callable(added) else added)
    fits = any("terms" not in model for model in keys.get("models", []))
    return keys | {"predictors": PREDICTORS} if fits else keys


def write_study(folder, choice, seed, study_seed=None):
    """`seed` makes the data and, unless there is a `study_seed`, is the study's own too. Returns the study file."""
    folder.mkdir(parents=True, exist_ok=True)
    for file in SIZES:
        people = (file, choice["outcome"], choice["missing"] != "none", seed)
        texts = {f"{file}.csv": as_csv(*people, dates="none" if choice["dates"] == "none" else "iso")}
        if is_exported(choice):
            texts[export_of(f"{file}.csv")] = as_csv(*people, rows=choice["rows"], dates=choice["dates"])
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
    keys = keys_of(choice, seed if study_seed is None else study_seed)
    (folder / "study.yml").write_text(yaml.safe_dump(keys, sort_keys=False), encoding="utf-8")
    return folder / "study.yml"
