"""One arm's predictions from all of a design's splits."""

from dataclasses import dataclass, replace

from calibreport.core.arrays import BoolArray, FloatArray, IntArray
from calibreport.core.scores import Scores


@dataclass(frozen=True)
class Pooled:
    """Predictions stacked over splits. With repeats, or for training rows, a row appears more than once."""

    rows: IntArray
    folds: IntArray
    """The index of each prediction's split."""
    n_folds: int
    scores: Scores
    ranks: FloatArray | None
    """What orders predictions of one event within a fold: the raw score wherever the calibrator keeps its order."""
    shared: Scores | None = None
    """Each row of the dataset's uncalibrated score, where several folds share it, as supplied predictions do."""

    rank_only: bool = False
    """Whether the scores are no risks, and only order the rows."""
    positive: BoolArray | None = None
    """Each prediction's class, where its threshold was chosen on calibration rows."""
    later_runs: tuple["Pooled", ...] = ()
    """The same rows' predictions from a model's other runs."""
    totals: FloatArray | None = None
    """For a points score with bands, each row of the dataset's total, which ranks it under every calibrator."""

    @property
    def ordering(self) -> FloatArray:
        """What compares predictions of one event that all come from one fit."""
        return self.scores.values if self.totals is None else self.totals[self.rows]

    def take(self, keep: BoolArray | slice) -> "Pooled":
        return replace(
            self,
            rows=self.rows[keep],
            folds=self.folds[keep],
            scores=self.scores.take(keep),
            ranks=None if self.ranks is None else self.ranks[keep],
            positive=None if self.positive is None else self.positive[keep],
            later_runs=tuple(run.take(keep) for run in self.later_runs),
        )

    def runs(self) -> list["Pooled"]:
        return [replace(self, later_runs=()), *self.later_runs]
