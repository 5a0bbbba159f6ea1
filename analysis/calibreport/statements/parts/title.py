"""The title of a paper whose study gives none."""

from calibreport.statements.base import Say
from calibreport.statements.paper import Paper


def title(paper: Paper) -> Say:
    return Say("title.development")
