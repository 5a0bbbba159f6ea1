"""The steps on rows that copy others, and on predictors that others determine."""

from typing import Literal

from calibreport.results.base import Step
from calibreport.results.counts import Count


class CopiesStep(Step):
    """Some rows were exact copies of others."""

    kind: Literal["copies"] = "copies"
    surplus: Count
    """The rows that repeat an earlier one."""
    together: bool
    """Whether they were kept with their originals. Otherwise the study declared them independent."""
    few: bool
    """Whether they were too few to matter to any formula for independent rows."""
    by_outcome: bool
    """Whether some outcomes were copied more than others, and no weights undid that."""


class DeterminedStep(Step):
    """A predictor was left out, because others determine it."""

    kind: Literal["determined"] = "determined"
    column: str
    by: list[str]
    model: str = ""
    """The one model that did without it, if the study named it as a predictor."""
