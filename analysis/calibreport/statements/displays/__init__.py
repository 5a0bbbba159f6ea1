"""The tables and figures of each part of the Results, with their captions."""

from calibreport.statements.base import Items
from calibreport.statements.paper import Paper


def participants(paper: Paper) -> Items:
    yield from ()


def model(paper: Paper) -> Items:
    yield from ()


def performance(paper: Paper) -> Items:
    yield from ()


def comparisons(paper: Paper) -> Items:
    yield from ()


def parameters(paper: Paper) -> Items:
    yield from ()


def classes(paper: Paper) -> Items:
    yield from ()


def discrimination(paper: Paper) -> Items:
    yield from ()


def classification(paper: Paper) -> Items:
    yield from ()


def decisions(paper: Paper) -> Items:
    yield from ()


def horizons(paper: Paper) -> Items:
    yield from ()


def centres(paper: Paper) -> Items:
    yield from ()


def subgroups(paper: Paper) -> Items:
    yield from ()


def explanations(paper: Paper) -> Items:
    yield from ()


def stability(paper: Paper) -> Items:
    yield from ()
