"""The main Methods, which say what was done, and the Supplementary Methods, which say how."""

from calibreport.statements.methods.brief.analysis import measures, software, statistics
from calibreport.statements.methods.brief.data import data
from calibreport.statements.methods.brief.design import design
from calibreport.statements.methods.brief.models import models, recalibration
from calibreport.statements.methods.brief.predictors import predictors
from calibreport.statements.methods.brief.sample_size import sample_size
from calibreport.statements.methods.detailed import in_full

__all__ = [
    "data",
    "design",
    "in_full",
    "measures",
    "models",
    "predictors",
    "recalibration",
    "sample_size",
    "software",
    "statistics",
]
