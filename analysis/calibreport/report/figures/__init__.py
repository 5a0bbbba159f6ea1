"""The report's figures. They plot what the results hold, and compute nothing."""

from dataclasses import dataclass
from typing import Any

from calibreport.statements.base import EVERYTHING, Scope


@dataclass(frozen=True)
class FigureRequest:
    """A function of `catalogue.FIGURES`, and its options. It stands here so that asking needs no Matplotlib."""

    kind: str
    options: dict[str, Any]
    scope: Scope = EVERYTHING
