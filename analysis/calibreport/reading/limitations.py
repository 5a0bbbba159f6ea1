"""What limits a study's conclusions. `statements/limitations.py` ranks the codes, and chooses their sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from calibreport.reading.sizes import Scarcity, required_sizes, scarcity
from calibreport.reading.verdicts import mistake, side
from calibreport.results import NONE, Arm
from calibreport.results.index import Index
from calibreport.results.question import Question
from calibreport.results.steps import EVENTS_PER_PARAMETER

SOME_MOVED = 0.01
"""The share of risks at or near 0 or 1 from which the log loss and the slope depend on their bound."""

FEW_GAPS = 0.01
"""A share of incomplete rows that is too small for their handling to matter."""

SOME_UNKNOWN = 0.1
"""A share of rows with no outcome that may bias the results."""

UNLIKELY_GAIN = 0.1
"""By how much an interval of the AUC must lie above the apparent value for that to be suspect."""

FEW_REFITS = 200
"""Fewer bootstrap samples than this leave the limits of a corrected estimate unstable."""

Code = Literal[
    "one_external_set",
    "these_centres",
    "one_division",
    "internal",
    "supplied",
    "not_refitted",
    "few_events",
    "censoring",
    "unproportional",
    "weighted",
    "case_control",
    "chosen_threshold",
    "complete_case",
    "calibrators_fixed",
    "overfitted",
    "no_intervals",
    "few_refits",
    "imprecise",
    "memorising",
    "small_class",
    "simple_imputation",
    "imputed",
    "selected",
    "underpowered",
    "choosing",
    "below_chance",
    "moved_in",
    "unknown_outcomes",
    "too_good",
    "eligibility",
]


@dataclass(frozen=True)
class Limitation:
    code: Code
    names: Sequence[str] = ()
    """The models, or the measures, that it concerns."""
    count: int = 0
    scarcity: Scarcity | None = None


def _scope(index: Index, question: Question) -> Code:
    """The limitation that says how far the results reach."""
    by_design: dict[str, Code] = {"external": "one_external_set", "by_group": "these_centres", "column": "one_division"}
    otherwise: Code = "internal" if question.primary.model in index.steps.fitted else "supplied"
    return by_design.get(index.steps.design.name, otherwise) if index.steps.fitted else "supplied"


def _least_per_parameter(index: Index) -> float:
    """The rarer outcome per parameter in any training set. For a time to an event, the events by the last horizon."""
    if not index.horizon:
        return min(index.steps.design.events_per_parameter)
    design = index.at(index.horizons[-1]).steps.design
    return min(split.train.events or 0 for split in design.splits) / (design.parameters or 1)


def of_precision(index: Index, question: Question) -> Iterator[Limitation]:
    """What the design and the sample size leave uncertain."""
    steps, design = index.steps, index.steps.design
    yield Limitation(_scope(index, question))
    if steps.fitted and steps.supplied:
        yield Limitation("not_refitted", [step.name for step in steps.supplied])
    sizes = (scarcity(sample.tested(question.primary), sample.lost) for sample in index.sets or [index])
    is_validation = question.aim == "validation" or steps.external
    to_validate = required_sizes(index, question, question.primary.model, "validation") if is_validation else []
    if few := min(filter(None, sizes), key=lambda size: size.count, default=None):
        yield Limitation("few_events", scarcity=few)
    elif unmet := [size.criterion for size in to_validate if size.required and size.required > size.available]:
        yield Limitation("imprecise", unmet)
    if steps.weights or steps.data.prevalence:
        yield Limitation("weighted" if steps.weights and steps.weights.column else "case_control")
    if steps.measures.rule:
        yield Limitation("chosen_threshold")
    if question.calibrators and design.mutual and not steps.bootstrap.refit:
        yield Limitation("calibrators_fixed")
    needed = required_sizes(index, question, question.primary.model, "development")
    if any(size.required and size.required > size.available for size in needed):
        yield Limitation("underpowered", [question.primary.model])
    elif steps.fitted and not needed and _least_per_parameter(index) < EVENTS_PER_PARAMETER:
        yield Limitation("overfitted", count=EVENTS_PER_PARAMETER)
    if steps.optimism and index.estimate(question.primary, index.headline.ranking).interval != "abcloc_lowered":
        yield Limitation("no_intervals")
    elif steps.optimism and steps.optimism.used < FEW_REFITS:
        yield Limitation("few_refits", count=steps.optimism.used)
    if memorising := [step.model for step in steps.apparent_fits if step.near_perfect and not index.out_of_bag]:
        yield Limitation("memorising", memorising)


def of_use(index: Index, question: Question) -> Iterator[Limitation]:
    """What missing values, selection and a choice among arms mean for using the model."""
    if any(step.incomplete > FEW_GAPS * step.n for step in (index.steps.data, *index.steps.externals)):
        yield Limitation("complete_case")
    data = index.steps.data
    if (
        data.no_outcome >= SOME_UNKNOWN * (data.n + data.no_outcome)
        and not index.steps.external
        and not index.results.manuscript.small_cells
    ):
        yield Limitation("unknown_outcomes")
    filled = any(step.filled for step in index.steps.equations)
    gaps = index.steps.predictors and index.steps.predictors.incomplete_rows
    external_gaps = index.external and index.external.incomplete_rows > FEW_GAPS * index.external.n
    if index.steps.imputation and ((gaps or 0) > FEW_GAPS * data.n or external_gaps):
        yield Limitation("imputed")
    if filled or (gaps and gaps > FEW_GAPS * index.steps.data.n and not index.steps.imputation):
        yield Limitation("simple_imputation")
    moved = (step for step in index.steps.arms if step.arm.calibrator == NONE and step.arm.model in question.featured)
    tested = index.in_set("")
    if coarse := [step.arm.model for step in moved if step.clipped > SOME_MOVED * tested.tested(step.arm).n]:
        yield Limitation("moved_in", coarse)
    if selecting := list(dict.fromkeys(record.model for record in index.results.selection if not record.final)):
        yield Limitation("selected", [model for model in selecting if index.of_model("odds_ratios", model)])
    if len(question.models) > (2 if question.aim == "comparison" else 1) or len(question.calibrators) > 1:
        yield Limitation("choosing")


def is_too_good(index: Index, model: str) -> bool:
    """Whether a model discriminated far better in the test data than in those that it was fitted to."""
    arm = Arm(model, NONE)
    if index.corrected or not index.has(arm, "auc", "train"):
        return False
    apparent = index.estimate(arm, "auc", "train").estimate
    return apparent is not None and side(index.estimate(arm, "auc"), apparent + UNLIKELY_GAIN) == "above"


def of_ranking(index: Index, question: Question) -> Iterator[Limitation]:
    """What the models' discrimination shows to be amiss."""
    areas = {model: index.estimate(Arm(model, NONE), "auc") for model in question.models if not mistake(index, model)}
    if below := [model for model, area in areas.items() if side(area, 0.5) == "below"]:
        yield Limitation("below_chance", below)
    if is_too_good(index, question.primary.model):
        yield Limitation("too_good", [question.primary.model])
