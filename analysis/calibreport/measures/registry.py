"""How a measure is declared. The tables, the intervals and the shared tests all read the declaration."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.results import MeasureInfo
from calibreport.results.records import Topic

OfBlock = Callable[[Any], FloatArray]


def _nothing(block: Any) -> FloatArray:
    return np.full(len(block.total), np.nan)


@dataclass(frozen=True)
class Measure:
    """A function from a block of replicates to one value a replicate, NaN where the value does not exist."""

    info: MeasureInfo
    compute: OfBlock
    bounds: tuple[float, float] = (0, 1)
    undefined: str = "there were no rows"
    """Why the value may not exist."""
    depends_on: Literal["probabilities", "ranks", "classes", "outcomes"] = "probabilities"
    """What it reads: the predictions' values, only their order, only the classes that they give, or none of them."""
    deviations: OfBlock | None = None
    """For a calibration error: the signed vector whose absolute sum it is. Such a measure gets an inverted interval."""
    by_chance: Callable[[Any, float, int], float] | None = None
    """For a calibration error, given a sample, a level and a seed: the value that perfect calibration may reach."""
    trials: OfBlock | None = None
    """For a proportion: its denominator."""
    per_event: float = np.nan
    """For a measure that the few events with high risks can decide: what one adds, times the number of events."""
    no_interval: bool = False
    """Whether noise inflates it so that no interval covers, and the estimate stands alone."""
    covaries: bool = False
    """Whether its paired error is mostly a covariance between folds that calibrate each other."""
    pooling: Literal["identity", "log", "logit"] | None = None
    """The scale on which centres' values are nearest to normal (Snell et al. 2018), if they are to be summarised."""
    expected: OfBlock | None = None
    """For a ratio of observed to expected events: the expected number, by which a centre with none is summarised."""
    logarithmic: bool = False
    """Whether it takes logarithms of the probabilities, so that the clipping of a 0 or 1 can decide it."""
    steady_within: float = np.inf
    """The standard deviation over an optimism correction's samples, above which their mean is withheld."""
    per_fold: bool = False
    """Whether each fold's own value is recorded."""
    per_class: bool = False
    """Whether it takes a pass over the rows for each class, which with many classes is too slow to bootstrap."""

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def biased(self) -> bool:
        return self.deviations is not None or self.no_interval

    @property
    def classifies(self) -> bool:
        return self.depends_on == "classes"

    def largest_step(self, block: Any) -> FloatArray:
        """How far a measure that `classifies` can move when one row is classified differently, at each threshold."""
        value = self.compute(block)[0]
        return np.nan_to_num([abs(self.compute(other)[0] - value) for other in block.one_row_changed()]).max(axis=0)

    def withheld(self, reason: str) -> "Measure":
        """The same measure, for a target that cannot have it."""
        return Measure(self.info, _nothing, undefined=reason, per_fold=self.per_fold, pooling=self.pooling)

    def __str__(self) -> str:
        return self.name


class Registry(dict[str, Measure]):
    """Measures by name, in the order in which tables list them."""

    def declare(
        self,
        label: str,
        topic: Topic,
        better: Literal["lower", "higher", "nearer", "neither"],
        *,
        ideal: float | None = None,
        digits: int = 3,
        follows: str = "",
        proper: bool = False,
        **traits: Any,
    ) -> Callable[[OfBlock], OfBlock]:
        """The named arguments are the fields of `MeasureInfo`, and the `traits` those of `Measure`.

        A `proper` score may read only a block's `total`, `events`, `log_losses` and `squared_errors`.
        """

        def register(compute: OfBlock) -> OfBlock:
            name = compute.__name__
            info = MeasureInfo(
                name=name,
                label=label,
                better=better,
                ideal=ideal,
                digits=digits,
                topic=topic,
                follows=follows,
                proper=proper,
            )
            self[name] = Measure(info, compute, **traits)
            return compute

        return register
