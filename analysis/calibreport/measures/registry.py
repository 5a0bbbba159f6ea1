"""How a measure is declared. The tables, the intervals and the shared tests all read the declaration."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, Never, TypeVar, cast

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.measures.blocks import Block, BlockT, EventLosses
from calibreport.measures.sample import BinarySample
from calibreport.results import MeasureInfo
from calibreport.results.records import Topic

Read = TypeVar("Read", contravariant=True)
"""The block that a measure reads. A measure of a narrow block also serves every block that holds more."""
OfBlock = Callable[[Read], FloatArray]


def _nothing(block: Block) -> FloatArray:
    return np.full(len(block.total), np.nan)


@dataclass(frozen=True)
class Measure(Generic[Read]):
    """A function from a block of replicates to one value a replicate, NaN where the value does not exist."""

    info: MeasureInfo
    compute: OfBlock[Read]
    bounds: tuple[float, float] = (0, 1)
    undefined: str = "there were no rows"
    """Why the value may not exist."""
    depends_on: Literal["probabilities", "ranks", "classes", "outcomes"] = "probabilities"
    """What it reads: the predictions' values, only their order, only the classes that they give, or none of them."""
    deviations: OfBlock[Read] | None = None
    """The signed vector whose absolute sum a calibration error is. Such a measure gets an inverted interval."""
    by_chance: Callable[[BinarySample, float, int], float] | None = None
    """The calibration error that perfect calibration may reach, given a sample, a level and a seed."""
    trials: OfBlock[Read] | None = None
    """The denominator of a proportion."""
    successes_among: OfBlock[Read] | None = None
    """For a proportion of one outcome among both: the weight of all the rows with that outcome."""
    per_event: float = np.nan
    """What one event adds, times the number of events, where the few events with high risks can decide the measure."""
    no_interval: bool = False
    """Whether noise inflates it so that no interval covers, and the estimate stands alone."""
    covaries: bool = False
    """Whether its paired error is mostly a covariance between folds that calibrate each other."""
    pooling: Literal["identity", "log", "logit"] | None = None
    """The scale on which centres' values are summarised, if they are. For AUC and O:E, see Snell et al. (2018)."""
    expected: OfBlock[Read] | None = None
    """The expected events of an observed-to-expected ratio. A centre with no events is summarised by them."""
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

    def largest_step(self: "Measure[BlockT]", block: BlockT) -> FloatArray:
        """How far a measure that `classifies` can move when one row is classified differently, at each threshold."""
        value = self.compute(block)[0]
        steps = [abs(self.compute(changed)[0] - value) for changed in block.one_row_changed()]
        return np.nan_to_num(steps).max(axis=0)

    def withheld(self, reason: str) -> "Measure[Block]":
        """The same measure, for a target that cannot have it."""
        return Measure(self.info, _nothing, undefined=reason, per_fold=self.per_fold, pooling=self.pooling)

    def __str__(self) -> str:
        return self.name


MeasureTraits = Measure[Never]
"""A measure of any block, for code that reads its declaration and never computes it."""


class Registry(dict[str, Measure[BlockT]]):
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
        deviations: OfBlock[BlockT] | None = None,
        trials: OfBlock[BlockT] | None = None,
        expected: OfBlock[BlockT] | None = None,
        **traits: Any,
    ) -> Callable[[OfBlock[BlockT]], OfBlock[BlockT]]:
        """A decorator that registers a function of a block as a measure, under the function's name.

        The arguments up to `proper` are the fields of `MeasureInfo`, and the rest those of `Measure`. A `proper` score
        takes `Losses` or `EventLosses` as its block.
        """

        def register(compute: OfBlock[BlockT]) -> OfBlock[BlockT]:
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
            self[name] = Measure(info, compute, deviations=deviations, trials=trials, expected=expected, **traits)
            return compute

        return register

    def proper_scores(self) -> list[Measure[EventLosses]]:
        """The proper scores, which by the rule of `declare` read no more of a block than its losses."""
        return [cast(Measure[EventLosses], measure) for measure in self.values() if measure.info.proper]
