"""Who was studied, who was left out, what was done to the table, and the outcome."""

from collections.abc import Iterator

from calibreport.core.text import fold
from calibreport.results.data_steps import DivisionStep, TableStep
from calibreport.statements.base import BREAK, Items, Sample, Say, keyed
from calibreport.statements.cohort import is_mere_identifier
from calibreport.statements.levels import named_levels
from calibreport.statements.methods import shared
from calibreport.statements.methods.shared import competing_word
from calibreport.statements.paper import Paper

_MOST_NAMES = 3
"""The labels of a part of the table by which a sentence can still call it."""
_MOST_CLASSES = 8
_SELF_EVIDENT = (["0", "1"], ["no", "yes"], ["false", "true"])
"""The codes of a non-event and an event that need no explanation."""
_ROOMY = 6
"""The sentences on the data that leave room in the budget for all that the other parts could say."""


def is_crowded(paper: Paper) -> bool:
    """Whether the data need so many words that the other parts leave their lesser facts to the supplement."""
    ours = [item for item in data(paper) if isinstance(item, Say) and item.name != "methods/data.about"]
    return len(ours) > _ROOMY


def data(paper: Paper) -> Items:
    about = paper.manuscript.about
    for topic in ("source", "setting", "eligibility"):
        if topic in about:
            yield Say("methods/data.about", text=about[topic], topic=topic)
    yield BREAK
    tables = [source.table for source in shared.sources(paper)]
    if combined := [table.prepared.combined for table in tables if table.prepared.combined]:
        yield Say("methods/data.combined", rows=sum(step.rows for step in combined), column=combined[0].column)
    if paper.steps.division:
        yield _division(paper, paper.steps.division)
    yield from _flow(paper)
    yield from _outcome(paper)
    if "outcome_definition" in about:
        yield Say("methods/data.about", text=about["outcome_definition"], topic="outcome_definition")
    yield from _follow_up(paper)
    yield from _changed_values(tables, paper.steps.data.outcome)
    yield from _duplicates(paper)
    yield from _sampling(paper)


def _division(paper: Paper, division: DivisionStep) -> Say:
    if division.periods:
        return Say("methods/data.divided_in_time", development=paper.development, external=paper.sample)
    if division.term:
        return Say("methods/data.divided_by_rule", rule=shared.parsed(division.term))
    if max(len(division.development), len(division.external)) > _MOST_NAMES:
        return Say(
            "methods/data.divided_by_many_labels",
            column=division.column,
            development=division.development,
            external=division.external,
        )
    return Say("methods/data.divided", development=paper.development, external=shared.external_sample(paper))


def _flow(paper: Paper) -> Iterator[Say]:
    """The sizes and exclusions of the study's own data, and of all the external data together."""
    own, external = paper.steps.data, paper.steps.external
    # A division has just named its parts.
    own_sample = Sample("development") if paper.steps.division else paper.development
    n, records = keyed(own.n, "count.analysed"), keyed(own.rows_read, "count.records")
    reasons = shared.reasons_for_exclusion(paper, own)
    if not external:
        yield shared.remaining(own_sample, records, n, reasons)
        return
    sample = Sample("external") if paper.steps.division else shared.external_sample(paper)
    external_reasons = shared.reasons_for_exclusion(paper, external)
    if reasons or external_reasons:
        yield shared.remaining(own_sample, records, n, reasons)
        yield shared.remaining(sample, external.rows_read, external.n, external_reasons)
    else:
        yield Say("methods/data.both_whole", n=n, external=sample, external_n=external.n)


def _outcome(paper: Paper) -> Iterator[Say]:
    steps, classes = paper.steps, paper.index.classes
    column = steps.data.outcome
    if len(classes) > _MOST_CLASSES:
        yield Say("methods/data.outcome_of_many_classes", column=column, n=len(classes))
        return
    if len(classes) > 2 and "outcome_definition" in paper.manuscript.about:
        yield Say("methods/data.classes", n=len(classes), classes=classes)
        return
    if len(classes) > 2:
        yield Say("methods/data.outcome_of_classes", column=column, n=len(classes), classes=classes)
        return
    if steps.follow_up:
        codes = steps.follow_up.codes
        others, events = [*codes["censored"], *codes["competing"]], codes["event"]
    else:
        others, events = steps.merged_labels or [classes[:1], classes[1:]]
    definition = paper.manuscript.about.get("outcome_definition", "")
    named = named_levels(paper.index.results).get(column, {})
    adds_nothing = len(events) == 1 or definition or all(named.get(code, code).isdigit() for code in events)
    is_evident = list(map(fold, [*others, *events])) in _SELF_EVIDENT and len(events) == 1
    if not is_evident and not (paper.manuscript.outcome_label and adds_nothing):
        yield Say("methods/data.outcome_with_values", column=column, values=events)
    else:
        yield Say("methods/data.outcome_by_name", column=column, definition=definition)


def _follow_up(paper: Paper) -> Iterator[Say]:
    if not (follow_up := paper.steps.follow_up):
        return
    horizon = paper.index.horizon
    if others := [other for other in follow_up.horizons if other != horizon]:
        yield Say("methods/data.horizons", horizon=horizon, others=sorted(others))
    else:
        yield Say("methods/data.one_horizon", horizon=horizon)
    if not follow_up.competes:
        return
    values = follow_up.codes["competing"]
    if word := competing_word(paper.index.results, paper.steps.data.outcome, values):
        sentence = Say("methods/data.competing_word", name=word)
    elif shared.has_names(paper.index.results, paper.steps.data.outcome, values):
        sentence = Say("methods/data.competing", values=values)
    else:
        sentence = Say("methods/data.competing_unnamed")
    definition = paper.manuscript.about.get("outcome_definition", "")
    yield Say("methods/data.on_competing_events", sentence=sentence, definition=definition)


def _changed_values(tables: list[TableStep], outcome: str) -> Iterator[Say]:
    if derived := [made for made in tables[0].prepared.derived if made.name != outcome]:
        yield Say("methods/data.derived", n=len(derived), columns=[made.name for made in derived])
    if broken := [valid for table in tables for valid in table.prepared.valid if valid.outside]:
        columns = list(dict.fromkeys(valid.column for valid in broken))
        yield Say("methods/data.implausible", n=sum(valid.outside for valid in broken), columns=columns)
    yield from _detection_limits(tables)


def _detection_limits(tables: list[TableStep]) -> Iterator[Say]:
    halved = capped = 0
    for table in tables:
        for counts in table.beyond_limit.values():
            for side, n in counts.items():
                if side == "below" and table.detection_limit == "half":
                    halved += n
                else:
                    capped += n
    if halved and capped:
        yield Say("methods/data.halved_and_capped", halved=halved, capped=capped)
    elif halved:
        yield Say("methods/data.halved", n=halved)
    elif capped:
        yield Say("methods/data.capped", n=capped)


def _duplicates(paper: Paper) -> Iterator[Say]:
    if not (copies := paper.steps.copies):
        return
    if not copies.together:
        yield Say("methods/data.independent_copies", n=copies.surplus)
    elif copies.surplus == 1:
        yield Say("methods/data.one_duplicate")
    else:
        yield Say("methods/data.duplicates", n=copies.surplus)
    if copies.by_outcome and copies.together:
        yield Say("methods/data.duplicates_by_outcome")


def _sampling(paper: Paper) -> Iterator[Say]:
    sources, weights = shared.sources(paper), paper.steps.weights
    if prevalences := [
        Say("methods/data.prevalence", sample=sample, rate=table.prevalence)
        for table, sample in sources
        if table.prevalence
    ]:
        yield Say("methods/data.case_control", prevalences=prevalences)
    if weights and weights.column and paper.steps.fitted and not paper.steps.external:
        yield Say("methods/data.weights_applied")  # The section on sample size gives the effective one.
    elif weights and weights.column:
        yield Say("methods/data.weighted", column=weights.column, effective=weights.effective_n)
    if cluster := paper.steps.data.cluster:
        n = sum(table.n_units for table, _ in sources)
        steps = "splitting" if paper.steps.design.name in ("nested_cv", "cross_fit", "holdout") else "resampling"
        if is_mere_identifier(paper, cluster):
            yield Say("methods/data.identified", n=n, steps=steps)
        else:
            yield Say("methods/data.clustered", column=cluster, n=n, steps=steps)
