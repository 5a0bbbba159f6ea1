"""The tables and figures of each part of the Results, with their captions.

Each function gives all the displays of its part. `Layout.is_secondary` says which of them stand in the supplement.
"""

from calibreport.statements.displays.by_class import classes
from calibreport.statements.displays.calibrators import comparisons, parameters
from calibreport.statements.displays.cohort import participants
from calibreport.statements.displays.fitted import explanations, model, stability
from calibreport.statements.displays.measures import horizons, performance
from calibreport.statements.displays.strata import centres, subgroups
from calibreport.statements.displays.thresholds import classification, decisions, discrimination

__all__ = [
    "centres",
    "classes",
    "classification",
    "comparisons",
    "decisions",
    "discrimination",
    "explanations",
    "horizons",
    "model",
    "parameters",
    "participants",
    "performance",
    "stability",
    "subgroups",
]
