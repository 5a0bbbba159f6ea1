"""The Limitations: the few that matter most. The supplement has any others."""

from collections.abc import Iterator

from calibreport.reading.binary import BinaryReading
from calibreport.reading.limitations import Code, Limitation
from calibreport.reading.sizes import Scarcity, scarcity
from calibreport.reading.survival import UNPROPORTIONAL
from calibreport.results import NONE
from calibreport.statements.amiss import selective_exclusions
from calibreport.statements.base import Items, Say
from calibreport.statements.methods.shared import causes_of_dependence
from calibreport.statements.paper import Paper

_MOST = 5
_FEW_CENTRES = 10
_BY_WEIGHT: tuple[Code, ...] = (
    *("too_good", "internal", "one_external_set", "these_centres", "one_division", "supplied", "eligibility"),
    "unknown_outcomes",
    *("few_events", "imprecise", "small_class", "underpowered", "overfitted", "memorising", "below_chance"),
    *("complete_case", "imputed", "simple_imputation", "case_control", "moved_in", "unproportional", "selected"),
    *("not_refitted", "censoring", "no_intervals", "few_refits", "chosen_threshold", "weighted", "calibrators_fixed"),
    "choosing",
)
_MINOR = ("choosing", "calibrators_fixed", "weighted", "not_refitted")
_OF_MODELS = ("too_good", "not_refitted", "underpowered", "memorising", "below_chance")


def _of_gaps(paper: Paper, code: str) -> Say:
    step = paper.steps.predictors
    external = paper.steps.external
    if code == "imputed" and step and external and external.incomplete_rows and step.incomplete_rows:
        shares = {"share": step.incomplete_rows / step.n, "external": external.incomplete_rows / external.n}
        return Say("limitations.imputed_in_both", **shares)
    if code == "imputed" and step and step.incomplete_rows:
        columns = [column.name for column in step.columns if column.missing]
        if len(columns) == 1 and not paper.steps.external:
            return Say("limitations.imputed_one", column=columns[0], share=step.incomplete_rows / step.n)
        name = "imputed_share_in_development" if paper.steps.external else "imputed_share"
        return Say(f"limitations.{name}", share=step.incomplete_rows / step.n)
    gaps = [column.levels is not None for column in step.columns if column.missing] if step else []
    is_external = external and external.incomplete_rows
    if code == "simple_imputation" and any(gaps) and not any(one.filled for one in paper.steps.equations):
        return Say("limitations.own_category" if all(gaps) and not is_external else "limitations.simply_handled")
    return Say(f"limitations.{code}")


def _of_few_events(paper: Paper, few: Scarcity) -> Say:
    sizes = [(one, size) for one in paper.sets if (size := scarcity(one.evaluation.tested, one.index.lost))]
    if len(sizes) > 1:
        return Say("limitations.few_in_sets", samples=[one.sample for one, _ in sizes], limit=few.limit)
    scarce = next((one for one, size in sizes if size == few), paper)
    sample, events, horizon = scarce.sample, scarce.evaluation.tested.events or 0, paper.index.horizon
    count = Say("limitations.events" if few.rarer == "event" else "limitations.non_events", n=few.count)
    if few.rarer != "event" and horizon:
        count = Say("limitations.followed", n=few.count, horizon=horizon)
    if few.rarer != "event" and events < few.limit and sample.kind == "all":
        return Say("limitations.few_of_both", events=Say("limitations.events", n=events), others=count, limit=few.limit)
    if sample.kind == "all":
        return Say("limitations.few_events", count=count, limit=few.limit)
    return Say("limitations.few_events_in", count=count, limit=few.limit, sample=sample)


def _of_moved(paper: Paper, models: list[str]) -> Say:
    steps = [step for step in paper.steps.arms if step.calibrator == NONE and step.model in models]
    name = "moved_in" if all(step.by_resolution for step in steps) else "moved_in_from_near"
    stage = "before" if paper.question.calibrators else "only"
    return Say(f"limitations.{name}", models=models, stage=stage)


def _of_overfitting(paper: Paper, fewest: int) -> Say:
    rarer = paper.reading.rarer_in_training if isinstance(paper.reading, BinaryReading) else "class"
    rarer = "event" if paper.index.horizon else rarer
    clause = Say(
        "limitations.overfitted_folds" if paper.evaluation.refitted else "limitations.overfitted", n=fewest, rarer=rarer
    )
    if causes := causes_of_dependence(paper):
        return Say("limitations.overfitted_allowing", clause=clause, causes=causes)
    return Say("limitations.overfitted_plainly", clause=clause)


def _of_hazards(paper: Paper, models: list[str]) -> Say:
    """Where no global test shows a departure, the predictors whose own tests do."""
    fits = [paper.steps.final_fits[model] for model in models]
    if any(fit.proportional is not None and fit.proportional < UNPROPORTIONAL for fit in fits):
        are_all = len(models) == len(paper.question.models)
        return Say("limitations.unproportional") if are_all else Say("limitations.unproportional_in", models=models)
    tests = [fit.proportional_by_predictor for fit in fits]
    columns = (name for own in tests for name, p in own.items() if p < UNPROPORTIONAL)
    return Say("limitations.unproportional_for", columns=list(dict.fromkeys(columns)))


def _said(paper: Paper, limit: Limitation) -> Say:
    if limit.code == "one_external_set":
        if len(paper.sets) > 1:
            return Say("limitations.external_sets", n=len(paper.sets))
        return Say("limitations.temporal" if paper.kind_of_validation == "temporal" else "limitations.external_set")
    if limit.code == "these_centres":
        n = len(paper.steps.design.centres)
        return Say("limitations.few_centres" if n < _FEW_CENTRES else "limitations.these_centres", n=n)
    if limit.scarcity:
        return _of_few_events(paper, limit.scarcity)
    if limit.code == "eligibility":
        return Say("limitations.eligibility", rules=selective_exclusions(paper))
    if limit.code == "unproportional":
        return _of_hazards(paper, list(limit.names))
    if limit.code == "complete_case" and paper.reading.uneven_exclusions:
        return Say("limitations.uneven_exclusions")
    if limit.code in _OF_MODELS:
        return Say(f"limitations.{limit.code}", models=list(limit.names))
    if limit.code == "no_intervals" and paper.evaluation.approximate:
        return Say("limitations.some_intervals")
    if limit.code == "moved_in":
        return _of_moved(paper, list(limit.names))
    if limit.code == "small_class" and paper.sample.kind != "all":
        return Say("limitations.small_class_in", n=limit.count, sample=paper.sample)
    if limit.code == "unknown_outcomes":
        return Say(
            "limitations.unknown_outcomes",
            share=paper.steps.data.no_outcome / (paper.steps.data.no_outcome + paper.steps.data.n),
        )
    if limit.code == "imprecise":
        return Say("limitations.imprecise", measures=list(limit.names))
    if limit.code == "choosing":
        models, methods = len(paper.question.models) > 1, len(paper.question.calibrators) > 1
        return Say("limitations.choosing", kind="both" if models and methods else "model" if models else "method")
    if limit.code == "overfitted":
        return _of_overfitting(paper, limit.count)
    if limit.code == "supplied" and paper.question.aim == "recalibration":
        return Say("limitations.recalibrated_here")
    if limit.code in ("small_class", "few_refits"):
        return Say(f"limitations.{limit.code}", n=limit.count)
    return _of_gaps(paper, limit.code)


def _in_order(paper: Paper) -> list[Say]:
    found = [*paper.reading.limits_of_design, *paper.reading.limits_of_predictions]
    humans = set(paper.manuscript.humans)
    found = [one for one in found if one.code == "moved_in" or not (one.names and humans.issuperset(one.names))]
    found += [Limitation("eligibility")] if selective_exclusions(paper) else []
    return [_said(paper, limit) for limit in sorted(found, key=lambda limit: _BY_WEIGHT.index(limit.code))]


def _is_minor(statement: Say) -> bool:
    return statement.name.removeprefix("limitations.") in _MINOR


def _main(paper: Paper) -> list[Say]:
    return [statement for statement in _in_order(paper) if not _is_minor(statement)][
        : _MOST - bool(paper.reading.leaking)
    ]


def limitations(paper: Paper) -> Items:
    if columns := paper.reading.leaking:
        yield Say("conclusions.leak_through", columns=columns)
    yield from _main(paper)


def further_limitations(paper: Paper) -> Iterator[Say]:
    said = {statement.name for statement in _main(paper)}
    return (statement for statement in _in_order(paper) if statement.name not in said)
