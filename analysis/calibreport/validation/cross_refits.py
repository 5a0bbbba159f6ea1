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
    splits, n = [fold.scored.split for fold in arm.folds], len(dataset)
    plain = not dataset.subgroups and dataset.fitting_weights(dataset.rows) is None and n >= FEWEST_ROWS
    parted = sum(len(split.assess) for split in splits) == n
    mutual = all(len(split.assess) + len(split.calibration_rows) == n for split in splits)
    return arm.supplied is not None and plain and parted and mutual


@dataclass(frozen=True)
class CrossRefits:
    refitters: list[tuple[LinearRefitter, Newton]]
    """Those of the folds, and then of the final calibrator if it learned from all the rows."""
    folds: list[tuple[Quadrature, IntArray]]
    """Each fold's own rows, and their units."""
    measures: Registry

    @classmethod
    def of(cls, dataset: Dataset, arm: FittedArm, measures: Registry) -> "CrossRefits | None":
        if not _applies(dataset, arm):
            return None
        final = [arm.final] if arm.final and len(arm.final.scored.split.calibration_rows) == len(dataset) else []
        refitters = [one for fold in arm.folds + final if isinstance(one := fold.refitter(dataset), LinearRefitter)]
        if arm.supplied is None or not refitters:
            return None
        order = np.argsort(arm.supplied.values, kind="stable")
        by_outcome = np.eye(2)[dataset.outcome.codes[order]]
        nodes = quadrature_for(arm.supplied.logits()[order], [one.start for one in refitters], by_outcome)
        if nodes.panels is None:
            return None
        members = (np.flatnonzero(np.isin(order, fold.scored.split.assess)) for fold in arm.folds)
        folds = [(nodes.among(own), dataset.units[order[own]]) for own in members]
        return cls([(one, Newton(one.start, nodes)) for one in refitters], folds, measures)

    def _masses(self, counts: Counts) -> FloatArray:
        """Shaped (folds, outcomes, replicates, nodes)."""
        return np.array([nodes.masses(Weights(row_weights(counts, units))) for nodes, units in self.folds])

    def __call__(self, counts: Counts, jackknife: bool) -> Values:
        values: Values = {}
        drawn, sample = self._masses(counts), self._masses(once_each(np.arange(counts.shape[1])))
        total, nodes = drawn.sum(axis=0), self.folds[0][0].nodes
        scores, outcome = Scores(np.tile(nodes, 2), "logit"), np.repeat([0, 1], len(nodes))
        sums = np.zeros((2, 4, len(counts)))
        for index, (refitter, newton) in enumerate(self.refitters):
            is_fold = index < len(self.folds)
            others, events = total - drawn[index] if is_fold else total
            fits = refitter.completed(newton.solve(others + events, events @ newton.design), counts)
            values[PARAMETERS, index] = refitter.parameters(fits)
            if is_fold:
                losses = refitter.losses(fits, scores, outcome)
                for own, masses in zip(sums, (np.hstack(drawn[index]), np.hstack(sample[index])), strict=True):
                    own[:2] += masses.sum(axis=1), masses @ outcome
                    own[2:] += (losses * masses).sum(axis=2)
        return values | errors_of(sums[..., None], self.measures, [WHOLE])
