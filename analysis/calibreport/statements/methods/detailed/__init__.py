"""The Supplementary Methods: how everything was computed, for the methods that this run used."""

from calibreport.statements.base import Break, Heading, Items, Say
from calibreport.statements.methods.detailed.calibrators import calibrators
from calibreport.statements.methods.detailed.data import data
from calibreport.statements.methods.detailed.design import design
from calibreport.statements.methods.detailed.intervals import intervals
from calibreport.statements.methods.detailed.judgements import judgements, privacy, software
from calibreport.statements.methods.detailed.measures import censoring, measures
from calibreport.statements.methods.detailed.models import fitted_models
from calibreport.statements.methods.detailed.predictors import predictors
from calibreport.statements.methods.detailed.sample_size import sample_size
from calibreport.statements.methods.detailed.supplied import supplied_predictions
from calibreport.statements.paper import Paper

_TOPICS = {
    "data": data,
    "predictors": predictors,
    "sample_size": sample_size,
    "fitted_models": fitted_models,
    "supplied_predictions": supplied_predictions,
    "calibrators": calibrators,
    "design": design,
    "censoring": censoring,
    "measures": measures,
    "intervals": intervals,
    "judgements": judgements,
    "privacy": privacy,
    "software": software,
}


def in_full(paper: Paper) -> Items:
    yield Heading("sec-supplementary-methods", Say("methods/details/headings.whole"), classes=["unnumbered"])
    for topic, statements in _TOPICS.items():
        items = list(statements(paper))
        if not all(isinstance(item, Break) for item in items):
            yield Heading("", Say("methods/details/headings.of_topic", topic=topic), level=3, classes=["unnumbered"])
            yield from items
