"""The designs. With supplied predictions there is no model to fit, so `train` is empty."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar, Literal

import numpy as np

from calibreport.core.arrays import IntArray, derive_seed
from calibreport.core.dataset import FINAL, NO_ROWS, Dataset, Split
from calibreport.core.errors import StudyError
from calibreport.results.steps import DesignName
from calibreport.splits.folds import assign_folds, hold_out, most_folds
from calibreport.splits.inner import Fold

FEWEST_FOLDS = 5
"""A design has no fewer, unless the study asks for that."""


@dataclass(frozen=True)
class Design:
    kind: ClassVar[DesignName]
    shares_rows: ClassVar[bool] = False
    """Whether rows that fit one split's calibrator are test rows of another."""
    holds_out: ClassVar[bool] = True
    """Whether the rows that it assesses are apart from those that train."""

    one_model: ClassVar[bool] = False
    """Whether all splits train on the same rows, so that one fit serves them all."""

    @property
    def mutual(self) -> bool:
        """Whether any two folds each help to calibrate the other, which makes their errors covary."""
        return self.shares_rows

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        raise NotImplementedError

    def final(self, dataset: Dataset, splits: Sequence[Split]) -> Split:
        """The rows behind the model and calibrator that are meant for future use."""
        return _develop(dataset, dataset.rows, NO_ROWS, repeat=0, fold=FINAL)

    def facts(self, dataset: Dataset) -> dict[str, Any]:
        """This design's own fields of a `DesignStep`."""
        return asdict(self)


def _develop(dataset: Dataset, rows: IntArray, assess: IntArray, repeat: int = 1, fold: int | str = 1) -> Split:
    """A split whose `rows` serve both the model, if there is one, and the calibrator."""
    if dataset.fits:
        return Split(train=rows, calibrate=NO_ROWS, assess=assess, repeat=repeat, fold=fold)
    return Split(train=NO_ROWS, calibrate=rows, assess=assess, repeat=repeat, fold=fold)


def _rows_labelled(dataset: Dataset, label: str) -> IntArray:
    return np.flatnonzero(np.asarray(dataset.parts == label))


@dataclass(frozen=True)
class WholeSample(Design):
    """Supplied predictions with nothing to recalibrate need no split."""

    kind = "whole_sample"

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        return [_develop(dataset, NO_ROWS, dataset.rows)]


@dataclass(frozen=True)
class OneTest(Design):
    """One division of one table. The model and calibrator that it tests are those for future use."""

    def final(self, dataset: Dataset, splits: Sequence[Split]) -> Split:
        return replace(splits[0], assess=NO_ROWS, repeat=0, fold=FINAL)

    def facts(self, dataset: Dataset) -> dict[str, Any]:
        return asdict(self) | {"final_tested": True}


@dataclass(frozen=True)
class Holdout(OneTest):
    kind = "holdout"
    test: float = 0.3

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        train, test = hold_out(dataset, self.test, derive_seed(seed, "holdout"))
        return [_develop(dataset, train, test)]


@dataclass(frozen=True)
class CrossFit(Design):
    """Each fold is assessed with what was learned from all the others."""

    kind: ClassVar[DesignName] = "cross_fit"
    shares_rows = True
    usual_folds: ClassVar[int] = FEWEST_FOLDS
    folds: int | None = None
    """Without it there are the usual folds, or as many as the rarest class fills if that is at least five."""
    repeats: int = 1

    def count(self, dataset: Dataset) -> int:
        return self.folds or max(min(self.usual_folds, most_folds(dataset, dataset.rows)), FEWEST_FOLDS)

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        splits, count = [], self.count(dataset)
        for repeat in range(1, self.repeats + 1):
            folds = 1 + assign_folds(dataset, dataset.rows, count, derive_seed(seed, "folds", repeat), "design.folds")
            splits += [self._split(dataset, folds, repeat, fold) for fold in range(1, count + 1)]
        return splits

    def _split(self, dataset: Dataset, folds: IntArray, repeat: int, fold: int) -> Split:
        return _develop(dataset, np.flatnonzero(folds != fold), np.flatnonzero(folds == fold), repeat, fold)

    def facts(self, dataset: Dataset) -> dict[str, Any]:
        count = self.count(dataset)
        return asdict(self) | {"folds": count, "fewer_folds": not self.folds and count < self.usual_folds}


@dataclass(frozen=True)
class NestedCV(CrossFit):
    """One fold assesses, and the rest both train and calibrate; or, with `fold`, the next one alone calibrates."""

    kind = "nested_cv"
    usual_folds = 10
    calibration: Literal["fold", "cv"] = "cv"

    @property
    def mutual(self) -> bool:
        return self.calibration == "cv" or self.repeats > 1

    def _split(self, dataset: Dataset, folds: IntArray, repeat: int, fold: int) -> Split:
        assess = folds == fold
        if self.calibration == "cv":
            return Fold(np.flatnonzero(~assess), NO_ROWS, np.flatnonzero(assess), repeat, fold, folds=folds)
        calibrate = folds == fold % folds.max() + 1
        train = ~assess & ~calibrate
        return Split(np.flatnonzero(train), np.flatnonzero(calibrate), np.flatnonzero(assess), repeat, fold)

    def final(self, dataset: Dataset, splits: Sequence[Split]) -> Split:
        return replace(splits[0], train=dataset.rows, calibrate=NO_ROWS, assess=NO_ROWS, repeat=0, fold=FINAL)


@dataclass(frozen=True)
class Column(OneTest):
    """The data say which rows train, calibrate and test."""

    kind = "column"
    column: str
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict, compare=False)
    """The column's values that mean each role."""

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        train, calibrate, test = (_rows_labelled(dataset, role) for role in ("train", "calibration", "test"))
        if not len(test) or (dataset.fits and not len(train)):
            role = "train" if len(test) else "test"
            found = f"no row of {self.column!r} is labelled {role!r}"
            raise StudyError("design.column", found, f"Say which of its labels mean that with `design.{role}`.")
        if not len(calibrate):
            return [_develop(dataset, train, test)]
        return [Split(train if dataset.fits else NO_ROWS, calibrate, test, 1, 1)]

    def facts(self, dataset: Dataset) -> dict[str, Any]:
        present = {role: list(values) for role, values in self.labels.items() if len(_rows_labelled(dataset, role))}
        return super().facts(dataset) | {"labels": present}


@dataclass(frozen=True)
class External(Design):
    """A second file, used only for testing: not even the final model sees it."""

    kind = "external"

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        return [_develop(dataset, _rows_labelled(dataset, "train"), _rows_labelled(dataset, "test"))]

    def final(self, dataset: Dataset, splits: Sequence[Split]) -> Split:
        return _develop(dataset, _rows_labelled(dataset, "train"), NO_ROWS, repeat=0, fold=FINAL)

    def facts(self, dataset: Dataset) -> dict[str, Any]:
        facts = asdict(self)
        if dataset.sets:
            facts["sets"] = list(dataset.subgroups[dataset.sets].categories)
        return facts


@dataclass(frozen=True)
class Updating(External):
    """The model learns from the development data. Each external set cross-fits a calibrator, and keeps its own."""

    shares_rows = True
    one_model = True
    folds: int = FEWEST_FOLDS
    update: bool = True

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        train = _rows_labelled(dataset, "train") if dataset.fits else NO_ROWS
        tested = _rows_labelled(dataset, "test")
        set_of_row = dataset.subgroups[dataset.sets].codes[tested] if dataset.sets else np.zeros(len(tested))
        splits: list[Split] = []
        for code in np.unique(set_of_row):
            rows = tested[set_of_row == code]
            folds = assign_folds(dataset, rows, self.folds, derive_seed(seed, "folds", 1), "design.folds")
            for fold in range(self.folds):
                splits.append(Split(train, rows[folds != fold], rows[folds == fold], 1, len(splits) + 1))
        return splits

    def final(self, dataset: Dataset, splits: Sequence[Split]) -> Split:
        train = _rows_labelled(dataset, "train") if dataset.fits else NO_ROWS
        return Split(train, _rows_labelled(dataset, "test"), NO_ROWS, 0, FINAL)

    def facts(self, dataset: Dataset) -> dict[str, Any]:
        return super().facts(dataset) | {"final_by_set": bool(dataset.sets)}


@dataclass(frozen=True)
class ByGroup(Design):
    """Each centre is assessed with what was learned from all the others. Centres are subgroups of the dataset too."""

    kind = "by_group"
    shares_rows = True
    column: str

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        centres = dataset.subgroups[self.column]
        if len(centres.categories) < 2:
            raise StudyError("design.column", f"{self.column!r} has one value only", "Name the column of centres.")
        splits = []
        for code in range(len(centres.categories)):
            inside = centres.codes == code
            splits.append(_develop(dataset, np.flatnonzero(~inside), np.flatnonzero(inside), fold=code + 1))
        return splits

    def facts(self, dataset: Dataset) -> dict[str, Any]:
        return {"column": self.column, "centres": list(dataset.subgroups[self.column].categories)}


@dataclass(frozen=True)
class Optimism(Design):
    """The one split trains and assesses on every row. `resamples` repeat it on bootstrap samples of the units."""

    kind = "optimism"
    holds_out = False
    replicates: int = 200

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        return [_develop(dataset, dataset.rows, dataset.rows)]

    def resamples(self, dataset: Dataset, seed: int) -> list[Split]:
        n_units = int(dataset.units.max()) + 1
        splits = []
        for repeat in range(1, self.replicates + 1):
            drawn = np.random.default_rng(derive_seed(seed, "optimism", repeat)).integers(n_units, size=n_units)
            rows = np.repeat(dataset.rows, np.bincount(drawn, minlength=n_units)[dataset.units])
            splits.append(_develop(dataset, rows, dataset.rows, repeat, "bootstrap"))
        return splits


def check_split(dataset: Dataset, split: Split, calibrates: bool) -> None:
    """Refuse a split that tears a cluster apart, or that leaves a fit without the classes it needs."""
    outcome = dataset.outcome
    place = f" of fold {split.fold}" if split.fold != 1 else ""
    if calibrates and not len(split.calibration_rows):
        found = "no rows are left to fit the calibrators"
        raise StudyError(
            "design", found, "Label some rows `calibration`, or set `calibrators: []` and a fixed `threshold`."
        )
    for role, rows in (("training", split.train), ("calibration", split.calibrate if calibrates else NO_ROWS)):
        sizes = outcome.counts(rows)
        needed = len(sizes) if role == "training" else 2
        if len(rows) and np.count_nonzero(sizes) < needed:
            found = f"the {role} rows{place} hold nobody with the outcome {outcome.classes[sizes.argmin()]!r}"
            raise StudyError("design", found, "Use fewer folds or another design, or merge rare classes.")
    if dataset.clustered and not np.array_equal(split.assess, dataset.rows):
        sides = [np.unique(dataset.units[rows]) for rows in (split.train, split.calibrate, split.assess)]
        torn = int((np.bincount(np.concatenate(sides)) > 1).sum())
        if torn:
            clusters = "cluster" if torn == 1 else "clusters"
            found = f"the design puts the rows of {torn} {clusters} on more than one side of a split"
            raise StudyError("cluster", found, "Give all rows of a cluster the same label in the design's column.")
