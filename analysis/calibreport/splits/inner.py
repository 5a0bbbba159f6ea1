"""The cross-validations inside a split's training rows: one tunes a model, and one gives its calibrators their scores.

A calibrator corrects the model that is fitted to all the training rows, so it must learn from fits that are nearly as
good. From three folds it would learn the greater overfitting of smaller fits, and correct too much.

Under cross-validation the inner folds are made of the outer ones. The fit that leaves out folds i and j then scores j
for the split that tests i, and i for the split that tests j. It has seen neither split's test rows.
"""

from dataclasses import dataclass, field

import numpy as np

from calibreport.core.arrays import IntArray, derive_seed
from calibreport.core.dataset import FINAL, Dataset, Split
from calibreport.splits.folds import inner_folds, most_folds

CALIBRATION_FOLDS = 10
_MOST_SHARED = 2 * CALIBRATION_FOLDS
"""With more outer folds, their pairs outnumber ten inner folds for each."""


@dataclass(frozen=True)
class Fold(Split):
    """A split of a cross-validation that trains on all folds but its own. The final one trains on all."""

    folds: IntArray = field(kw_only=True)
    """The fold of every row of the dataset, from 1."""

    @property
    def count(self) -> int:
        return int(self.folds.max())

    @property
    def tested(self) -> set[int]:
        return set() if self.fold == FINAL else {int(self.fold)}


@dataclass(frozen=True)
class Round:
    """One fit of an inner cross-validation."""

    name: tuple[object, ...]
    """Rounds of one name are one fit, and so is the split of that repeat and fold. It also gives the seed."""
    train: IntArray
    held_out: IntArray
    """In order. Those that are no training rows of a split are there for another split."""


def _shares_calibration(dataset: Dataset, split: Fold) -> bool:
    return max(min(CALIBRATION_FOLDS, most_folds(dataset, dataset.rows)), 3) <= split.count <= _MOST_SHARED


def calibration_folds(dataset: Dataset, split: Split) -> int:
    """The number of folds whose scores a split's calibrators learn from: ten, unless a class cannot fill them."""
    if isinstance(split, Fold) and _shares_calibration(dataset, split):
        return split.count - len(split.tested)
    return max(min(CALIBRATION_FOLDS, most_folds(dataset, split.train)), 2)


@dataclass(frozen=True)
class InnerRounds:
    """Makes the rounds of any split of one dataset."""

    dataset: Dataset
    seed: int
    _shared: dict[tuple[object, ...], Round] = field(default_factory=dict)

    def _without(self, split: Fold, left_out: set[int]) -> Round:
        repeat, folds = max(split.repeat, 1), sorted(left_out | split.tested)  # The final split has the first's folds.
        name = (repeat, *folds) if len(folds) == 1 else (repeat, "without", *folds)
        if name not in self._shared:
            held_out = np.isin(split.folds, folds)
            self._shared[name] = Round(name, np.flatnonzero(~held_out), np.flatnonzero(held_out))
        return self._shared[name]

    def _own(self, split: Split, count: int, key: str, *purpose: str) -> list[Round]:
        name = (split.repeat, split.fold, *purpose)
        folds = inner_folds(self.dataset, split.train, count, derive_seed(self.seed, "inner", *name), key)
        return [Round((*name, at), split.train[train], split.train[test]) for at, (train, test) in enumerate(folds)]

    def to_tune(self, split: Split, count: int) -> list[Round]:
        """`count` rounds. Where there are enough outer folds, each round holds out a group of them."""
        if isinstance(split, Fold) and split.count >= 2 * count:
            return [self._without(split, set(range(first, split.count + 1, count))) for first in range(1, count + 1)]
        return self._own(split, count, "tuning.folds")

    def to_calibrate(self, split: Split) -> list[Round]:
        if isinstance(split, Fold) and _shares_calibration(self.dataset, split):
            return [self._without(split, {fold}) for fold in range(1, split.count + 1) if fold not in split.tested]
        return self._own(split, calibration_folds(self.dataset, split), "design", "calibration")
