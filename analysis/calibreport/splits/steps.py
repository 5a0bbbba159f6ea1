"""Describes the splits that a design gave, and the subgroups of their test rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import Dataset, Split, tested_rows
from calibreport.core.independence import design_effect, independent_counts
from calibreport.results.steps import DesignStep, Rows, SplitSizes, SubgroupStep
from calibreport.splits.designs import Design
from calibreport.splits.inner import calibration_folds


def _sizes(dataset: Dataset, split: Split) -> SplitSizes:
    def size(rows: IntArray) -> Rows:
        return Rows(n=len(rows), events=dataset.outcome.events(rows))

    train, calibrate, assess = map(size, (split.train, split.calibrate, split.assess))
    return SplitSizes(repeat=split.repeat, fold=split.fold, train=train, calibrate=calibrate, assess=assess)


def describe_design(
    design: Design, dataset: Dataset, splits: Sequence[Split], calibrates: bool, parameters: int
) -> DesignStep:
    """The step that describes a design. `parameters` counts the predictors', and is 0 for supplied predictions."""
    used = np.zeros(len(dataset), dtype=bool)
    for split in splits:
        used[split.train] = True
        used[split.assess] = True
        if calibrates:
            used[split.calibrate] = True
    last = dataset.at(dataset.outcome.horizons[-1])
    rarest = [float(independent_counts(last, split.train).min()) for split in splits if parameters]
    final = design.final(dataset, splits)

    def inner(split: Split) -> int:
        return calibration_folds(dataset, split) if calibrates and dataset.fits and not len(split.calibrate) else 0

    return DesignStep(
        events_per_parameter=[size / parameters for size in rarest],
        design_effect=round(design_effect(last, final.train), 2) if parameters else 1,
        name=design.kind,
        parameters=parameters,
        shares_rows=design.shares_rows,
        mutual=design.mutual,
        splits=[_sizes(dataset, split) for split in splits],
        final=_sizes(dataset, final),
        calibration_folds=sorted(set(map(inner, splits)) - {0}),
        final_calibration_folds=inner(final),
        unused=int(np.count_nonzero(~used)),
        **design.facts(dataset),
    )


def describe_subgroups(dataset: Dataset, splits: Sequence[Split]) -> Iterator[SubgroupStep]:
    tested = tested_rows(splits)
    for column, values in dataset.subgroups.items():
        of_tested = values[tested]
        # A missing value has the code -1, and so is counted first.
        missing, *sizes = np.bincount(of_tested.codes + 1, minlength=len(values.categories) + 1)
        levels = [level for level, size in zip(values.categories, sizes, strict=True) if size]
        lost = {level: dataset.outcome.lost(tested[of_tested == level]) for level in levels}
        yield SubgroupStep(
            column=column,
            levels=levels,
            missing=int(missing),
            centres=dataset.centres == column,
            sets=dataset.sets == column,
            lost={level: count for level, count in lost.items() if count},
        )
