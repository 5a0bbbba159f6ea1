"""The byline, the declarations and a submission's title page."""

from calibreport.statements.base import Items
from calibreport.statements.paper import Paper


def byline(paper: Paper) -> Items:
    yield from ()


def declarations(paper: Paper) -> Items:
    yield from ()


def title_page(paper: Paper) -> Items:
    yield from ()
