"""Stratified folds and hold-out sets that keep every unit whole."""

import warnings

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, train_test_split

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.errors import StudyError


def _units_of(dataset: Dataset, rows: IntArray) -> tuple[IntArray, IntArray]:
    """Each row's unit, numbered from 0, and each unit's highest class (with two classes: whether it has an event)."""
    units = np.unique(dataset.units[rows], return_inverse=True)[1]
    strata = np.zeros(units.max() + 1, dtype=np.intp)
    np.maximum.at(strata, units, dataset.outcome.strata[rows])
    return units, strata


def _limiting_class(dataset: Dataset, rows: IntArray) -> tuple[int, int]:
    """The class in the fewest units, and their number. With several classes and no model to fit, it is the largest."""
    outcome = dataset.outcome
    pairs = np.unique(dataset.units[rows] * len(outcome.classes) + outcome.codes[rows])
    sizes = np.bincount(pairs % len(outcome.classes), minlength=len(outcome.classes))
    limiting = int(sizes.argmax() if not dataset.fits and outcome.kind == "multiclass" else sizes.argmin())
    return limiting, int(sizes[limiting])


def _at_extremes(dataset: Dataset) -> list[Dataset]:
    """The data at the horizons that have the fewest events, and the fewest non-events."""
    horizons = dataset.outcome.horizons
    return [dataset.at(horizon) for horizon in dict.fromkeys([horizons[0], horizons[-1]])]


def most_folds(dataset: Dataset, rows: IntArray) -> int:
    """The number of folds that `rows` can fill with every class."""
    return min(_limiting_class(data, rows)[1] for data in _at_extremes(dataset))


def _check_enough(dataset: Dataset, rows: IntArray, count: int, key: str) -> None:
    """Refuse more folds than a class has units."""
    outcome = dataset.outcome
    limiting, size = _limiting_class(dataset, rows)
    if size >= count:
        return
    unit = "distinct row" if dataset.copies is not None else "row"
    if len(np.unique(dataset.units)) < len(dataset.originals(dataset.rows)):
        unit = "cluster"
    units = unit if size == 1 else f"{unit}s"
    among = "" if len(rows) == len(dataset) else " among the training rows"
    found = f"{count} folds but only {size} {units} with the outcome {outcome.classes[limiting]!r}{among}"
    # A fitted model also needs the class in a calibration fold and in its own inner folds.
    fewest = 4 if dataset.fits and key == "design.folds" else 2
    if key == "probability":
        hint = "Use `probability: margin`."
    elif size >= fewest:
        hint = f"Use {size} folds or fewer."
    else:
        hint = "That is too few to split; more data are needed."
    raise StudyError(key, found, hint)


def assign_folds(dataset: Dataset, rows: IntArray, count: int, seed: int, key: str) -> IntArray:
    """The fold of each of `rows`, which may hold copies. `key` is the study's key for `count`."""
    for data in _at_extremes(dataset):
        _check_enough(data, rows, count, key)
    units, strata = _units_of(dataset, rows)
    codes = dataset.outcome.strata[rows]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="The least populated class")
        # Where no unit mixes classes, the units themselves are split. Otherwise the rows are, in groups.
        if np.array_equal(strata[units], codes):
            splitter = StratifiedKFold(count, shuffle=True, random_state=seed)
            members = [test for _, test in splitter.split(strata, strata)]
            owners = units
        else:
            splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
            members = [test for _, test in splitter.split(codes, codes, units)]
            owners = np.arange(len(rows))
    folds = np.empty(owners.max() + 1, dtype=np.intp)
    for fold, member in enumerate(members):
        folds[member] = fold
    return folds[owners]


def inner_folds(dataset: Dataset, rows: IntArray, count: int, seed: int, key: str) -> list[tuple[IntArray, IntArray]]:
    """Positions within `rows` that train and that are held out, for each fold."""
    folds = assign_folds(dataset, rows, count, seed, key)
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(count)]


def hold_out(dataset: Dataset, share: float, seed: int) -> tuple[IntArray, IntArray]:
    """Training rows, and test rows that make up `share` of the units."""
    units, strata = _units_of(dataset, dataset.rows)
    if dataset.outcome.kind == "survival":  # A lone competing event or loss must not stop the split.
        sizes = np.bincount(strata)
        strata = np.where(sizes[strata] < 2, sizes.argmax(), strata)
    try:
        _, test = train_test_split(np.arange(len(strata)), test_size=share, stratify=strata, random_state=seed)
    except ValueError:
        found = f"a test share of {share:g} cannot leave each class on both sides"
        raise StudyError("design.test", found, "Change the share, or merge or remove the rarest class.") from None
    tested = np.isin(units, test)
    return np.flatnonzero(~tested), np.flatnonzero(tested)
