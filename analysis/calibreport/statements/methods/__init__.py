"""The main Methods, which say what was done, and the Supplementary Methods, which say how."""

from calibreport.statements.base import Items
from calibreport.statements.paper import Paper


def data(paper: Paper) -> Items:
    yield from ()


def predictors(paper: Paper) -> Items:
    yield from ()


def sample_size(paper: Paper) -> Items:
    yield from ()


def models(paper: Paper) -> Items:
    yield from ()


def recalibration(paper: Paper) -> Items:
    yield from ()


def design(paper: Paper) -> Items:
    yield from ()


def measures(paper: Paper) -> Items:
    yield from ()


def statistics(paper: Paper) -> Items:
    yield from ()


def software(paper: Paper) -> Items:
    yield from ()


def in_full(paper: Paper) -> Items:
    yield from ()
