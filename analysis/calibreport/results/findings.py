"""The records that a run gathers on its way to `Results`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict

from calibreport.results.base import Arm
from calibreport.results.contents import LISTS, Contents
from calibreport.results.records import WHOLE, Curve, Statistic, Stratum

Series = dict[str, NDArray[Any]]
"""A curve's named arrays, all of one length."""

Keys = dict[str, Any]
"""The fields that say which arm, partition and stratum a record is about."""


def keys_of(arm: Arm, partition: str, stratum: Stratum = WHOLE) -> Keys:
    return {**arm._asdict(), "partition": partition, **stratum._asdict()}


class Findings(Contents):
    model_config = ConfigDict(frozen=False)

    def extend(self, other: "Findings", **keys: Any) -> None:
        """Adds the other's records, each with those of `keys`, such as `horizon=5`, that are not None."""
        update = {key: value for key, value in keys.items() if value is not None}
        for name in LISTS:
            records = getattr(other, name)
            getattr(self, name).extend([record.model_copy(update=update) for record in records] if update else records)

    def add_curve(self, keys: Keys, kind: str, series: Series, decimals: int = 6) -> None:
        """Adds a curve. Since it is only drawn, six decimals are plenty, and keep the file small."""
        rounded = {
            name: np.round(np.asarray(values, dtype=float), decimals).tolist() for name, values in series.items()
        }
        self.curves.append(Curve(**keys, kind=kind, series=rounded))

    def add_curves(self, keys: Keys, curves: Iterable[tuple[str, Series]]) -> None:
        for kind, series in curves:
            self.add_curve(keys, kind, series)

    def add_statistic(self, keys: Keys, kind: str, values: dict[str, Any], **fold: Any) -> None:
        self.statistics.append(Statistic(**keys, kind=kind, values=values, **fold))
