"""What samples and blocks have in common, whatever is predicted.

A sample is some predictions, prepared once. A block is a sample under some replicates' counts, and holds the sums that
measures read. A measure names the block that it reads, which may be one of the narrow ones here.
"""

from collections.abc import Iterable
from typing import Protocol, Self, TypeVar

from calibreport.core.arrays import Counts, FloatArray, IntArray


class Block(Protocol):
    """What every measure's interval needs of a block."""

    @property
    def total(self) -> FloatArray:
        """The weight of all the rows, in each replicate."""
        ...

    def one_row_changed(self) -> Iterable[Self]:
        """This block with one row classified differently, in each way that can matter."""
        ...


BlockT = TypeVar("BlockT", bound=Block)


class Sample(Protocol):
    """What validation needs of a sample, without knowing its task."""

    @property
    def units(self) -> IntArray:
        """Each prediction's column in a block of counts."""
        ...

    @property
    def weights(self) -> FloatArray | None: ...

    def block(self, counts: Counts | None = None) -> Block: ...

    def squared(self) -> Block: ...


SampleT = TypeVar("SampleT", bound=Sample)


class Losses(Protocol):
    """The weighted sums that a proper score reads. Refitted calibrators give these without a whole block."""

    @property
    def total(self) -> FloatArray: ...

    @property
    def log_losses(self) -> FloatArray: ...

    @property
    def squared_errors(self) -> FloatArray: ...


class EventLosses(Losses, Protocol):
    """The sums that a proper score of one event reads."""

    @property
    def events(self) -> FloatArray: ...


class TopLabelBlock(Block, Protocol):
    """What the top-label ECE reads, of two classes or of several."""

    @property
    def top_label(self) -> FloatArray:
        """Rows, right answers and summed confidence, shaped (3, replicates, groups)."""
        ...
