"""What a study found, as plain data: no fitted objects and no row-level values."""

from calibreport.results.base import NONE, Arm
from calibreport.results.notes import Note
from calibreport.results.records import (
    CORRECTED,
    OUT_OF_BAG,
    SUMMARY,
    WHOLE,
    Curve,
    Difference,
    Estimate,
    MeasureInfo,
    Parameter,
    SavedCalibrator,
    Statistic,
    Stratum,
)
from calibreport.results.store import Author, Manuscript, Provenance, Results

__all__ = [
    "CORRECTED",
    "NONE",
    "OUT_OF_BAG",
    "SUMMARY",
    "WHOLE",
    "Arm",
    "Author",
    "Curve",
    "Difference",
    "Estimate",
    "Manuscript",
    "MeasureInfo",
    "Note",
    "Parameter",
    "Provenance",
    "Results",
    "SavedCalibrator",
    "Statistic",
    "Stratum",
]
