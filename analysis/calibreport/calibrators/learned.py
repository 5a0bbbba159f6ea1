"""A value that a calibrator learned, as a report tabulates it."""

from typing import NamedTuple


class Learned(NamedTuple):
    """A fitted parameter, and the index of the class that it belongs to, if any."""

    name: str
    value: float
    class_index: int | None = None
