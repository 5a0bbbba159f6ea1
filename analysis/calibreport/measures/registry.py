"""How a measure is declared. The tables, the intervals and the shared tests all read the declaration."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.results import MeasureInfo

OfBlock = Callable[[Any], FloatArray]
BIASED = "No interval: noise inflates this measure, so a bootstrap interval would not hold its nominal coverage."


@dataclass(frozen=True)
class Measure:
    """A function from a block of replicates to one value a replicate, NaN where the value does not exist."""

    info: MeasureInfo
    compute: OfBlock
    bounds: tuple[float, float]
    undefined: str
    """Why the value may not exist."""
    deviations: OfBlock | None = None
    """For a calibration error: the signed vector whose absolute sum it is. Such a measure gets an inverted interval."""
    trials: OfBlock | None = None
    """For a proportion: its denominator."""
    classifies: bool = False
    """Whether it depends on the predictions only through the class that they give."""
    no_interval: str = ""
    """Why the estimate stands alone, if it does."""

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def biased(self) -> bool:
        return self.deviations is not None or self.no_interval == BIASED

    def largest_step(self, block: Any) -> float:
        """How far a measure that `classifies` can move when one row is classified differently."""
        value = self.compute(block)[0]
        return float(np.nanmax([0, *(abs(self.compute(other)[0] - value) for other in block.one_row_changed())]))

    def __str__(self) -> str:
        return self.name


class Registry(dict[str, Measure]):
    """Measures by name, in the order in which tables list them."""

    def declare(
        self,
        label: str,
        better: Literal["lower", "higher", "nearer", "neither"],
        *,
        ideal: float | None = None,
        digits: int = 3,
        bounds: tuple[float, float] = (0, 1),
        undefined: str = "there were no rows",
        **interval: Any,
    ) -> Callable[[OfBlock], OfBlock]:
        def register(compute: OfBlock) -> OfBlock:
            info = MeasureInfo(name=compute.__name__, label=label, better=better, ideal=ideal, digits=digits)
            self[info.name] = Measure(info, compute, bounds, undefined, **interval)
            return compute

        return register
