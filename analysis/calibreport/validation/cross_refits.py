"""The values of `RefitFolds`, several times faster, for logistic calibrators that are cross-fitted on shared scores.

Each fold's rows are read once, into masses on nodes that all folds share. A calibrator is refitted on the total less
its own fold's masses, and is scored on those.
"""

from dataclasses import dataclass

import numpy as np

from calibreport.calibrators.linear_refits import LinearRefitter
from calibreport.core.arrays import Counts, FloatArray, IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.logistic import Newton, quadrature_for
from calibreport.core.quadrature import Quadrature
from calibreport.core.scores import Scores
from calibreport.core.sums import Weights, once_each, row_weights
from calibreport.fitting.arms import FittedArm
from calibreport.measures.registry import Registry
from calibreport.results import WHOLE
from calibreport.validation.refitting import PARAMETERS, errors_of
from calibreport.validation.replicates import Values

FEWEST_ROWS = 1000
"""With fewer there is little to gain, and a refit may be too steep for the nodes to give its losses."""


def _applies(dataset: Dataset, arm: FittedArm) -> bool:
    """Whether the folds part unweighted rows without subgroups, and each calibrator learned from all the others."""
    splits = [fold.scored.split for fold in arm.folds]
    n = len(dataset)
    plain = not dataset.subgroups and dataset.fitting_weights(dataset.rows) is None and n >= FEWEST_ROWS
    parted = sum(len(split.assess) for split in splits) == n
    mutual = all(len(split.assess) + len(split.calibration_rows) == n for split in splits)
    return arm.supplied is not None and plain and parted and mutual


@dataclass(frozen=True)
class CrossRefits:
    """A job that gives what `RefitFolds` gives."""

    refitters: list[tuple[LinearRefitter, Newton]]
    """The folds' refitters, and then the final calibrator's if it learned from all the rows."""
    folds: list[tuple[Quadrature, IntArray]]
    """Each fold's own rows, and their units."""
    measures: Registry

    @classmethod
    def of(cls, dataset: Dataset, arm: FittedArm, measures: Registry) -> "CrossRefits | None":
        if not _applies(dataset, arm):
            return None
        fits = list(arm.folds)
        if arm.final and len(arm.final.scored.split.calibration_rows) == len(dataset):
            fits.append(arm.final)
        candidates = (fit.refitter(dataset) for fit in fits)
        refitters = [refitter for refitter in candidates if isinstance(refitter, LinearRefitter)]
        if arm.supplied is None or not refitters:
            return None
        order = np.argsort(arm.supplied.values, kind="stable")
        by_outcome = np.eye(2)[dataset.outcome.codes[order]]
        nodes = quadrature_for(arm.supplied.logits()[order], [refitter.start for refitter in refitters], by_outcome)
        if nodes.panels is None:
            return None
        members = (np.flatnonzero(np.isin(order, fold.scored.split.assess)) for fold in arm.folds)
        folds = [(nodes.among(rows), dataset.units[order[rows]]) for rows in members]
        return cls([(refitter, Newton(refitter.start, nodes)) for refitter in refitters], folds, measures)

    def _masses(self, counts: Counts) -> FloatArray:
        """The rows' weights on the nodes, shaped (folds, outcomes, replicates, nodes)."""
        return np.array([nodes.masses(Weights(row_weights(counts, units))) for nodes, units in self.folds])

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        values: Values = {}
        drawn = self._masses(counts)
        sample = self._masses(once_each(np.arange(counts.shape[1])))
        total = drawn.sum(axis=0)
        # Each node stands in for its rows twice: as a non-event, and as an event.
        nodes = self.folds[0][0].nodes
        scores = Scores(np.tile(nodes, 2), "logit")
        outcome = np.repeat([0, 1], len(nodes))
        sums = np.zeros((2, 4, len(counts)))  # As `errors_of` takes them.
        for index, (refitter, newton) in enumerate(self.refitters):
            is_fold = index < len(self.folds)
            others, events = (total - drawn[index]) if is_fold else total
            fits = refitter.completed(newton.solve(others + events, events @ newton.design), counts)
            values[PARAMETERS, index] = refitter.parameters(fits)
            if is_fold:
                losses = refitter.losses(fits, scores, outcome)
                for fields, masses in zip(sums, (np.hstack(drawn[index]), np.hstack(sample[index])), strict=True):
                    fields[:2] += masses.sum(axis=1), masses @ outcome
                    fields[2:] += (losses * masses).sum(axis=2)
        return values | errors_of(sums[..., None], self.measures, [WHOLE])
