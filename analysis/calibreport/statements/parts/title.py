"""The title of a paper whose study gives none."""

from calibreport.statements.base import Say
from calibreport.statements.paper import Paper


def title(paper: Paper) -> Say:
    aim, models = paper.question.aim, paper.question.models
    if aim == "development":
        return Say("title.development", kind=paper.kind_of_validation)
    if aim == "comparison" and len(models) == 2:
        return Say("title.comparison", model=models[0], reference=models[1])
    if aim == "validation" and len(models) == 1 and models[0] in paper.manuscript.humans:
        return Say("title.of_people", model=models[0])
    if len(models) > 1:
        return Say(f"title.{aim}_of_several", n=len(models))
    return Say(f"title.{aim}", model=models[0])
