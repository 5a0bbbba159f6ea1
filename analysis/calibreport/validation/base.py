"""What both ways of validating share."""

from collections.abc import Sequence
from typing import Protocol

from calibreport.core.dataset import Split
from calibreport.core.outcomes import Horizon
from calibreport.execution.workers import Workers
from calibreport.fitting.develop import Developer
from calibreport.fitting.horizons import Arms
from calibreport.results.findings import Findings
from calibreport.validation.replicates import Bootstrap


class Validation(Protocol):
    @property
    def bootstrap(self) -> Bootstrap: ...

    def run(
        self, developer: Developer, splits: Sequence[Split], arms: Arms, workers: Workers
    ) -> dict[Horizon, Findings]:
        """The performance of `arms`, which `developer` fitted in `splits`, at each horizon."""
        ...
