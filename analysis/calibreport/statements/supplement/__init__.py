"""The supplement and the checklist."""

from calibreport.statements.base import Items
from calibreport.statements.paper import Paper


def supplement(paper: Paper) -> Items:
    yield from ()


def checklist(paper: Paper) -> Items:
    yield from ()
