"""What was done to each table, how the outcome was coded, and how weights and duplicates were handled."""

from collections.abc import Iterator

from calibreport.results.data_steps import TableStep
from calibreport.results.preparation import Combined, Valid
from calibreport.statements.amiss import of_selective_rules
from calibreport.statements.base import BREAK, Items, Sample, Say
from calibreport.statements.methods import shared
from calibreport.statements.paper import Paper

_MOST_CLASSES = 30


def data(paper: Paper) -> Items:
    sources = shared.sources(paper)
    if derived := paper.steps.data.prepared.derived:
        entries = [Say("methods/details/data.formula", column=made.name, term=made.parsed) for made in derived]
        yield Say("methods/details/data.derived", entries=entries)
    for table, sample in sources:
        # A table is prepared whole, before it is divided.
        yield from _prepared(table, Sample("all") if paper.steps.division else sample)
        yield from _detection_limits(table, sample)
    yield BREAK
    yield from (*_exclusions(paper), *of_selective_rules(paper))
    yield BREAK
    yield from _coding(paper)
    yield from _weights(paper)
    copies = paper.steps.copies
    if copies and copies.together and copies.few:
        yield Say("methods/details/data.few_duplicates")
    elif copies and copies.together:
        yield Say("methods/details/data.duplicates")
    elif copies:
        yield Say("methods/details/data.independent_duplicates")


def _prepared(table: TableStep, sample: Sample) -> Iterator[Say]:
    prepared = table.prepared
    if table.file.hidden_rows:
        yield Say("methods/details/data.hidden_rows", n=table.file.hidden_rows, sample=sample)
    if prepared.combined:
        yield from _combined(prepared.combined, sample)
    if ranges := [_range(valid) for valid in prepared.valid if valid.outside]:
        yield Say("methods/details/data.implausible", ranges=ranges, sample=sample)
    for made in prepared.derived:
        if made.given:
            yield Say("methods/details/data.as_recorded", column=made.name, n=made.given, sample=sample)
        if made.overruled:
            yield Say("methods/details/data.overruled", column=made.name, n=made.overruled, sample=sample)


def _combined(step: Combined, sample: Sample) -> Iterator[Say]:
    yield Say("methods/details/data.combined", rows=step.rows, column=step.column, sample=sample)
    if conflicts := [
        Say("methods/details/data.taken", column=column, which=step.taken.get(column, "first"), n=n)
        for column, n in step.conflicts.items()
    ]:
        yield Say("methods/details/data.conflicts", entries=conflicts)
    if later := [Say("methods/details/data.records_of", column=column, n=n) for column, n in step.later.items()]:
        yield Say("methods/details/data.from_later_rows", entries=later)


def _range(valid: Valid) -> Say:
    column, n = valid.column, valid.outside
    if valid.lowest is None:
        return Say("methods/details/data.above", column=column, highest=valid.highest, n=n)
    if valid.highest is None:
        return Say("methods/details/data.below", column=column, lowest=valid.lowest, n=n)
    return Say("methods/details/data.outside", column=column, lowest=valid.lowest, highest=valid.highest, n=n)


def _detection_limits(table: TableStep, sample: Sample) -> Iterator[Say]:
    entries: dict[str, list[Say]] = {"below": [], "above": []}
    for column, counts in table.beyond_limit.items():
        for side, n in counts.items():
            entries[side].append(Say("methods/details/data.values_of", column=column, n=n))
    if entries["below"] and table.detection_limit == "half":
        yield Say("methods/details/data.below_limit_halved", entries=entries["below"], sample=sample)
    elif entries["below"]:
        yield Say("methods/details/data.below_limit", entries=entries["below"], sample=sample)
    if entries["above"]:
        yield Say("methods/details/data.above_limit", entries=entries["above"], sample=sample)


def _exclusions(paper: Paper) -> Iterator[Say]:
    """Each table's own exclusions, where the main text has summed them over sets or cut their list."""
    sources = shared.sources(paper)
    reasons = [shared.reasons_for_exclusion(paper, table) for table, _ in sources]
    is_cut = max(map(len, reasons)) > shared.MOST_REASONS
    if is_cut or (len(paper.sets) > 1 and any(reasons)):
        for (table, sample), own in zip(sources, reasons, strict=True):
            yield shared.remaining(sample, table.rows_read, table.n, own, most=len(own))
    if max(map(len, reasons)) > 1:
        yield Say("methods/details/data.first_reason")


def _coding(paper: Paper) -> Iterator[Say]:
    steps, classes = paper.steps, paper.index.classes
    column = steps.data.outcome
    if follow_up := steps.follow_up:
        codes = follow_up.codes
        roles = [
            Say("methods/details/data.status", values=codes[role], role=role)
            for role in ("event", "competing", "censored")
            if codes[role]
        ]
        yield Say("methods/details/data.follow_up", time=follow_up.time, column=column, roles=roles)
        if follow_up.competes:
            yield Say("methods/details/data.competing")
        yield Say("methods/details/data.tied_times")
    elif len(classes) == 2:
        others, events = steps.merged_labels or [classes[:1], classes[1:]]
        yield Say("methods/details/data.coding", column=column, events=events, others=others)
    elif len(classes) <= _MOST_CLASSES:
        yield Say("methods/details/data.classes", column=column, classes=classes)


def _weights(paper: Paper) -> Iterator[Say]:
    steps = paper.steps
    if steps.data.prevalence and steps.external:
        yield Say("methods/details/data.development_prevalence", rate=steps.data.prevalence)
        if not steps.weights:
            yield Say("methods/details/data.external_unweighted")
    for table, sample in shared.sources(paper)[bool(steps.external) :]:
        if table.prevalence:
            yield Say("methods/details/data.prevalence", sample=sample, rate=table.prevalence)
    if steps.data.prevalence and steps.fitted:
        yield Say("methods/details/data.shifted")
        if steps.supplied:
            yield Say("methods/details/data.others_not_shifted")
    if steps.weights and steps.weights.column:
        weighted = {"fitting": steps.fitted, "recalibration": paper.question.calibrators, "measures": True}
        yield Say("methods/details/data.sampling_weights", uses=[use for use, did in weighted.items() if did])
    if steps.weights and not paper.sets:
        yield Say("methods/details/data.effective_size", n=steps.weights.effective_n)
