"""What a study found, as plain data: no fitted objects and no row-level values."""

from calibreport.results.records import (
    NONE,
    SUMMARY,
    Arm,
    Curve,
    Difference,
    Estimate,
    MeasureInfo,
    Parameter,
    SavedCalibrator,
    Statistic,
    Step,
)
from calibreport.results.store import Author, Manuscript, Provenance, Results

__all__ = [
    "NONE",
    "SUMMARY",
    "Arm",
    "Author",
    "Curve",
    "Difference",
    "Estimate",
    "Manuscript",
    "MeasureInfo",
    "Parameter",
    "Provenance",
    "Results",
    "SavedCalibrator",
    "Statistic",
    "Step",
]
