"""The sample size: Riley's criteria where the study has them, and otherwise what the data held."""

from calibreport.reading.binary import BinaryReading
from calibreport.reading.sizes import shortfall
from calibreport.results.modelling import SampleSize, SampleSizeStep
from calibreport.statements.base import Heading, Items, Say
from calibreport.statements.methods import shared
from calibreport.statements.methods.brief.data import is_crowded
from calibreport.statements.paper import Paper


def _criterion(paper: Paper) -> SampleSize | None:
    """The largest requirement for the paper's purpose. With clusters each has its own sample, so the unmet lead."""
    purposes = ("validation", "development") if paper.question.aim == "validation" else ("development", "validation")
    for purpose in purposes:
        if sizes := [size for size in paper.reading.required(paper.question.primary.model, purpose) if size.required]:
            return max(sizes, key=lambda size: (shortfall(size) > 1, size.required))
    return None


def defines_auc(paper: Paper) -> bool:
    """Whether this part spells out the AUC, so that no later one needs to."""
    criterion, step = _criterion(paper), paper.steps.sample_size
    is_printed = "sample-size" not in paper.manuscript.omit
    return bool(is_printed and criterion and criterion.purpose == "development" and step and step.r2_from == "auc")


def sample_size(paper: Paper) -> Items:
    yield Heading("sec-sample-size", Say("methods/sample_size.heading"))
    criterion, step = _criterion(paper), paper.steps.sample_size
    tested = shared.size(paper, paper.evaluation.tested)
    if criterion and step:
        yield _required(paper, criterion, step)
        if criterion.purpose == "development" and criterion.model in paper.steps.flexible:
            yield Say("methods/sample_size.may_need_more", model=criterion.model)
        if paper.steps.external and criterion.purpose == "development" and not is_crowded(paper):
            yield Say("methods/sample_size.external", size=tested, sample=shared.external_sample(paper))
            sizes = paper.reading.required(criterion.model, "validation")
            if (most := max(sizes, key=shortfall, default=None)) and shortfall(most) > 1:
                aim = {"measure": most.criterion, "width": step.widths[most.criterion]}
                yield Say("methods/sample_size.fewer_than", required=most.required, **aim)
        return
    if not paper.steps.design.unused:
        yield Say("methods/sample_size.all_used", text=" ".join(paper.manuscript.about.values()))
    yield Say("methods/sample_size.tested", size=tested)
    if paper.steps.fitted:
        yield from _training(paper)


def _training(paper: Paper) -> Items:
    design = paper.steps.design
    if paper.index.horizon:
        if design.parameters and not paper.evaluation.refitted and not paper.index.corrected:
            size = shared.size(paper, design.splits[0].train)
            yield Say("methods/sample_size.training", size=size, parameters=design.parameters)
        elif design.parameters and len(paper.steps.fitted) == 1:
            yield Say("methods/sample_size.parameters", parameters=design.parameters)
        return
    if not paper.evaluation.refitted and not paper.index.corrected:
        split = design.splits[0]
        if split.calibrate.n and paper.evaluation.learns and not design.update:
            yield Say(
                "methods/sample_size.developed_in_parts", size=shared.size(paper, split.train), n=split.calibrate.n
            )
        else:
            yield Say("methods/sample_size.developed_in", size=shared.size(paper, split.train))
    if design.events_per_parameter and any(model.linear for model in paper.steps.models):
        rarer = paper.reading.rarer_in_training if isinstance(paper.reading, BinaryReading) else "class"
        name = "per_parameter_in_each" if paper.evaluation.refitted else "per_parameter"
        clause = Say(f"methods/sample_size.{name}", ratio=shared.events_per_parameter(paper), rarer=rarer)
        causes = shared.causes_of_dependence(paper)
        yield (
            Say("methods/sample_size.allowing", clause=clause, causes=causes)
            if causes
            else Say("findings.plainly", clause=clause)
        )


def _required(paper: Paper, criterion: SampleSize, step: SampleSizeStep) -> Say:
    rows = paper.evaluation.tested.n if criterion.purpose == "validation" else paper.steps.design.final.train.n
    if (causes := shared.causes_of_dependence(paper)) and criterion.available < rows:
        facts = {"n": criterion.available, "purpose": criterion.purpose, "causes": causes}
        available = Say("methods/sample_size.effective", **facts)
    elif shortfall(criterion) > 1:
        available = Say("methods/sample_size.too_few", n=criterion.available, purpose=criterion.purpose)
    else:
        available = Say("methods/sample_size.available", n=criterion.available, purpose=criterion.purpose)
    if criterion.purpose == "validation":
        aim = {"measure": criterion.criterion, "width": step.widths[criterion.criterion]}
        return Say("methods/sample_size.to_validate", required=criterion.required, available=available, **aim)
    if step.r2_from == "auc":
        anticipated = Say("methods/sample_size.anticipated_auc", auc=step.auc)
    else:
        anticipated = Say("methods/sample_size.assumed_r2", r2=step.r2)
    form = "and_only" if paper.steps.weights else "rate_and"  # The effective sample has a rate of its own.
    return Say(
        "methods/sample_size.to_develop",
        parameters=step.parameters[criterion.model],
        assumptions=Say(f"methods/sample_size.{form}", rate=step.rate, anticipated=anticipated),
        required=criterion.required,
        available=available,
    )
