"""The facts and list entries that both the main and the Supplementary Methods need."""

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from calibreport.core.terms import Term
from calibreport.core.text import fold
from calibreport.reading.margins import Margin
from calibreport.results import Estimate, Results
from calibreport.results.data_steps import TableStep
from calibreport.results.steps import CalibratorStep, ModelStep, Rows
from calibreport.statements import findings
from calibreport.statements.base import Sample, Say, keyed
from calibreport.statements.levels import named_levels
from calibreport.statements.paper import Paper

_KNOWN_EVENT = re.compile(
    r"(?i).*\b(death|died|dead|transplant(ed|ation)?|withdraw(al|n)|relapse|recurrence|discharged?|progression)\b.*|死亡"
)
MOST_REASONS = 4
"""The length of a list of reasons for exclusion in the main text. Its last entry then stands for all the rest."""

_KIND_OF_ESTIMATOR = {
    **dict.fromkeys(("XGBClassifier", "LGBMClassifier", "CatBoostClassifier"), "gradient_boosting"),
    **dict.fromkeys(("GradientBoostingClassifier", "HistGradientBoostingClassifier"), "gradient_boosting"),
    **dict.fromkeys(("RandomForestClassifier", "ExtraTreesClassifier"), "random_forest"),
    "DecisionTreeClassifier": "tree",
    "KNeighborsClassifier": "knn",
    "MLPClassifier": "mlp",
}


class Source(NamedTuple):
    """One table of the study, and its rows as a sentence names them."""

    table: TableStep
    sample: Sample


def external_sample(paper: Paper) -> Sample:
    """All the external rows, by the names of their sets if they have any."""
    names = [table.name for table in paper.steps.externals if table.name]
    return Sample("external", names) if names else paper.sample


def sources(paper: Paper) -> list[Source]:
    """The study's own table, and then each external one."""
    externals = paper.steps.externals
    samples = (Sample("external", [table.name]) if table.name else paper.sample for table in externals)
    return [Source(paper.steps.data, paper.development), *map(Source, externals, samples)]


def parsed(text: str) -> Term:
    """A rule or a term that the study has already checked."""
    return Term.parse(text, "results", derived=True)


def reasons_for_exclusion(paper: Paper, table: TableStep) -> list[Say]:
    """Each reason that left some rows out, in the order in which they were applied."""
    reasons = []
    for rule in table.ineligible:
        if rule.n and rule.reason:
            reasons.append(Say("methods/data.stated_reason", reason=rule.reason, n=rule.n))
        elif rule.n:
            reasons.append(Say("methods/data.unmet_rule", rule=parsed(rule.rule), n=rule.n))
    counts = {
        "unknown": sum(rule.unknown for rule in table.ineligible),
        "no_follow_up" if paper.index.horizon else "no_outcome": table.no_outcome,
        "no_value" if paper.steps.scores else "no_prediction": table.no_prediction,
        "incomplete": table.incomplete,
    }
    return reasons + [Say("methods/data.reason", code=code, n=n) for code, n in counts.items() if n]


def remaining(sample: Sample, records: int, n: int, reasons: list[Say], most: int = MOST_REASONS) -> Say:
    """How many of a sample's records were analysed, and why the others were not."""
    if not reasons:
        return (
            Say("methods/data.whole", n=n) if sample.kind == "all" else Say("methods/data.whole_of", sample=sample, n=n)
        )
    if len(reasons) > most:
        others = sum(reason.arguments["n"] for reason in reasons[most - 1 :])
        reasons = [*reasons[: most - 1], Say("methods/data.reason", code="others", n=others)]
    if sample.kind == "all":
        return Say("methods/data.excluded_from_all", records=records, n=n, reasons=reasons)
    return Say("methods/data.excluded", sample=sample, records=records, n=n, reasons=reasons)


def size(paper: Paper, rows: Rows | Estimate) -> Say:
    """So many people, with their events where the outcome has one."""
    n, events = rows.n, rows.events
    if rows is paper.evaluation.tested:
        n, events = keyed(n, "count.tested"), events and keyed(events, "count.tested_events")
    if events is None:
        return Say("methods/sample_size.people", n=n)
    if horizon := paper.index.horizon:
        return Say("methods/sample_size.people_and_events_by", n=n, events=events, horizon=horizon)
    return Say("methods/sample_size.people_and_events", n=n, events=events)


def causes_of_dependence(paper: Paper) -> list[str]:
    """Why the rows are worth fewer independent ones."""
    steps = paper.steps
    causes = {
        "clustering": steps.data.cluster,
        "duplicates": steps.copies and steps.copies.together and not steps.copies.few,
        "weighting": steps.weights and steps.weights.column,
    }
    return [cause for cause, applies in causes.items() if applies]


def has_gaps(paper: Paper) -> bool:
    """Whether any analysed row, external ones included, lacked a predictor."""
    predictors, external = paper.steps.predictors, paper.steps.external
    return bool(predictors and (predictors.incomplete_rows or (external and external.incomplete_rows)))


def has_risks(paper: Paper) -> bool:
    """Whether any arm gives risks, and not only a score."""
    return bool(paper.index.with_risks(paper.question.arms()))


def judges_calibration(paper: Paper) -> bool:
    """Whether there are risks, and intervals to judge them by."""
    return has_risks(paper) and (not paper.index.corrected or bool(paper.evaluation.approximate))


def has_useful_range(paper: Paper) -> bool:
    lead = paper.main.lead
    return findings.useful(lead, lead.question.primary) is not None


def developed(paper: Paper) -> list[ModelStep]:
    """The models that were fitted from the predictors, the paper's own first. A refitted equation is not one."""
    models = (model for model in paper.steps.models if model.method != "refit")
    return sorted(models, key=lambda model: paper.question.models.index(model.name))


def _penalised_kind(model: ModelStep) -> str:
    penalty = model.params.get("penalty", "")
    if model.params.get("C") == "inf" or penalty is None:
        return "regression"
    if {"penalty", "l1_ratio"} & set(model.grid):
        return "penalised"
    lasso_share: Any = {"l1": 1, "l2": 0}.get(penalty, model.params.get("l1_ratio", 0))
    return {0: "logistic", 1: "lasso"}.get(lasso_share, "elastic_net")


def among_classes(kind: str, classes: int) -> str:
    """A logistic regression of more than two classes is multinomial."""
    is_logistic = kind in ("logistic", "lasso", "elastic_net", "penalised")
    return f"multinomial_{kind}" if is_logistic and classes > 2 else kind


def kind_of(model: ModelStep) -> str:
    """What the model really was, which its settings can change. It is empty for an estimator that we do not know."""
    if model.method in ("logistic", "lasso", "elastic_net"):
        return _penalised_kind(model)
    if model.method == "own":
        return "svm" if model.svm else _KIND_OF_ESTIMATOR.get(model.estimator.rpartition(".")[2], "")
    if model.method == "svm_rbf" and model.params.get("kernel") != "rbf":
        return "svm"
    return model.method


def cited(calibrator: CalibratorStep) -> Say:
    """A calibrator's method with its source, and any name that the study gave it."""
    if calibrator.name == calibrator.method:
        return Say("methods/models.calibrator", method=calibrator.method)
    return Say("methods/models.named_calibrator", method=calibrator.method, name=calibrator.name)


def further_thresholds(paper: Paper) -> list[float]:
    """The study's risk thresholds other than the main one."""
    step = paper.steps.measures
    return [threshold for threshold in step.thresholds if step.rule or threshold != step.threshold]


def events_per_parameter(paper: Paper) -> float:
    """The least ratio of any training set, rounded down so that it is a lower bound."""
    least = min(paper.steps.design.events_per_parameter)
    return math.floor(least) if least >= 10 else math.floor(least * 10) / 10


def contested_measures(paper: Paper) -> list[str]:
    """The measures on which the text sets two models against each other."""
    return [change.measure for change in findings.contest(paper.main.lead) if change.difference.estimate is not None]


def compared_measures(paper: Paper) -> list[str]:
    """The measures whose differences the text judges: between two models, and before and after recalibration."""
    index, question = paper.index, paper.question
    if index.corrected:
        return []
    measures = contested_measures(paper)
    if question.calibrators and set(question.featured) - set(paper.steps.scores):
        lead = paper.whole.lead
        is_kept = lead.reading.effect(question.primary.model).primary.verdict == "unchanged"
        measures.append("log_loss" if is_kept else question.primary_measure)
    return index.available(*measures)


def margins(paper: Paper, measures: Iterable[str]) -> list[Say]:
    """The measures' margins, with those that share one together."""
    sharing: dict[Margin, list[str]] = {}
    for measure in paper.index.available(*measures):
        sharing.setdefault(paper.reading.margin(measure), []).append(measure)
    entries = []
    for margin, names in sorted(sharing.items(), key=lambda pair: pair[0].relative):
        in_points = set(names) <= set(paper.index.headline.errors) and round(margin.size, 3) == margin.size
        name = "relative_margin" if margin.relative else "margin_in_points" if in_points else "margin"
        entries.append(Say(f"methods/analysis.{name}", size=margin.size, measures=names))
    return entries


def subgroup_columns(paper: Paper) -> list[str]:
    return [step.column for step in paper.steps.subgroups if not step.centres and not step.sets]


def tested_strata(paper: Paper) -> list[str]:
    """Which of "sets", "centres" and "subgroups" were tested for differences."""
    reading = paper.reading
    tests = {
        "sets": reading.between_sets,
        "centres": reading.strata(paper.layout.levels(centres=True)).tests,
        "subgroups": reading.strata(paper.layout.levels(centres=False)).tests,
    }
    return [kind for kind, made in tests.items() if made]


def has_results_by_class(paper: Paper) -> bool:
    return not (paper.reading.many_classes or paper.index.corrected or paper.sets)


def has_names(results: Results, outcome: str, values: list[str]) -> bool:
    """Whether some statuses can be read as they stand, which a code such as 2 or ltx cannot."""
    names = named_levels(results).get(outcome, {})
    return all(names.get(value, value) != value or _KNOWN_EVENT.fullmatch(value) for value in values)


def competing_word(results: Results, outcome: str, values: list[str]) -> str:
    """The name of the only competing event, if it is plain words such as "death". Otherwise it is empty."""
    if len(values) > 1 or not has_names(results, outcome, values):
        return ""
    name = named_levels(results).get(outcome, {}).get(values[0], values[0])
    return name if name.replace(" ", "").isalpha() and name.islower() else ""


def is_labelled(paper: Paper, column: str) -> bool:
    return fold(column) in map(fold, [*paper.manuscript.labels, *paper.steps.data.labels])
