"""Who was studied, what happened to them, and what is amiss in their data."""

from collections.abc import Iterator

from calibreport.results.follow_up import Cohort
from calibreport.statements import amiss, cohort, displays, findings
from calibreport.statements.base import BREAK, Heading, IfShown, Items, Sample, Say, See, keyed
from calibreport.statements.levels import named_levels
from calibreport.statements.methods.shared import has_names
from calibreport.statements.paper import Paper

_DEATH = ("death", "died", "dead", "死亡")
_TABLE_ONE = See("tbl-characteristics")


def _outcome(paper: Paper) -> Iterator[Say]:
    data, horizon = paper.steps.data, paper.index.horizon
    n, see = keyed(data.n, "count.analysed"), See("fig-flow")
    where = {"sample": paper.development} if paper.steps.external else {}
    ending = "_in" if where else ""
    events = paper.evaluation.events(data)
    if events is None and not cohort.classes(paper):
        yield Say(f"participants.many_classes{ending}", n=n, counts=data.class_counts, see=see, **where)
    elif events is None:
        yield Say(f"participants.classes{ending}", n=n, entries=cohort.classes(paper), see=see, **where)
    else:
        entry = cohort.outcome_entry(paper) if paper.sample.kind == "all" else None
        if entry is None and horizon:
            entry = Say("cohort.events_by", n=events, horizon=horizon)
        if entry is None and paper.steps.weights:
            entry = cohort.weighted_events(events, cohort.column_of(paper, "development") if where else None)
        entry = entry or Say("cohort.events", n=keyed(events, "count.events"), share=events / data.n)
        yield Say(f"participants.of_all{ending}", n=n, entry=entry, see=see, **where)


def _other_states(paper: Paper, rows: Cohort) -> list[Say]:
    """How many had a competing event by the horizon, and how many had been censored."""
    step = paper.steps.follow_up
    assert step
    states = next(states for states in rows.states if states.horizon == paper.index.horizon)
    names = named_levels(paper.index.results).get(paper.steps.data.outcome, {})
    causes = [names.get(code, code) for code in step.codes["competing"]]
    entries = []
    if states.competing and {cause.casefold() for cause in causes} <= set(_DEATH):
        entries.append(Say("participants.died_first", n=states.competing))
    elif states.competing and has_names(paper.index.results, paper.steps.data.outcome, step.codes["competing"]):
        entries.append(Say("participants.competing_named", n=states.competing, values=step.codes["competing"]))
    elif states.competing:
        entries.append(Say("participants.competing", n=states.competing))
    return [*entries, Say("participants.lost", n=states.lost) if states.lost else Say("participants.none_lost")]


def _follow_up(paper: Paper) -> Iterator[Say]:
    if not (step := paper.steps.follow_up) or not paper.index.horizon:
        return
    is_split = step.cohorts[0].kind != "all" and not paper.steps.external
    first = paper.index.cohort if is_split else step.cohorts[0]
    entries = _other_states(paper, first)
    yield Say("participants.others", entries=entries, horizon=paper.index.horizon, see=See("fig-incidence"))
    if first.median is not None:
        yield Say("participants.median_follow_up", median=first.median)


def _described(paper: Paper, see: See) -> Iterator[Say]:
    """The age and sex of all the rows, or else of those that develop the model."""
    everyone = cohort.column_of(paper, "all")
    column = everyone or cohort.column_of(paper, "development")
    entries = list(cohort.age_and_sex(paper, column, in_full=True))
    if not entries and see.labels:  # No other sentence describes anyone.
        entries = cohort.first_variables(paper, column)
    if entries and entries[-1].name == "cohort.age_in_full":  # It ends in a bracket of its own.
        entries[-1].arguments["see"], see = see, findings.NOWHERE
    if entries and (everyone or paper.steps.external):
        name = "participants.in_all" if entries[0].name == "cohort.sex" else "participants.described"
        yield Say(name, entries=entries, see=see)
    elif entries:
        yield Say("participants.described_in", entries=entries, sample=Sample("development"), see=see)


def _ending(paper: Paper, entries: list[Say]) -> str:
    """Some characteristics differed most only if Table 1 has others."""
    described = [one for one in paper.steps.table_one.variables if one.kind in ("numeric", "categorical")]
    return "" if len(entries) < len(described) else "_in_all"


def _by_outcome(paper: Paper) -> Iterator[Say]:
    if entries := cohort.gaps_by_outcome(paper):
        sentence = Say(
            f"participants.by_outcome{_ending(paper, entries)}", entries=findings.citing(entries, _TABLE_ONE)
        )
        scores = [
            one.name
            for one in paper.steps.table_one.variables
            if one.kind == "score" and not paper.layout.repeats_a_row(one)
        ]
        yield Say("participants.apart_from", models=scores, clause=sentence) if scores else findings.placed(sentence)
    elif not paper.layout.has_characteristics:
        yield from cohort.risks_by_outcome(paper)
    names, entries = cohort.gaps_between_classes(paper)
    if entries:
        entries = findings.citing(entries, _TABLE_ONE)
        yield Say(
            f"participants.between_classes{_ending(paper, entries)}", first=names[0], second=names[1], entries=entries
        )


def _tested(paper: Paper) -> Iterator[Say]:
    if paper.sample.kind == "all":
        return
    for one in (paper.sets or [paper])[: findings.MOST_LISTED // 2]:
        tested = one.evaluation.tested
        if entry := cohort.outcome_entry(one):
            yield Say("participants.of_all_in", n=tested.n, sample=one.sample, entry=entry, see=findings.NOWHERE)
        elif entries := cohort.classes(one, tested=True):
            yield Say("participants.classes_in", n=tested.n, sample=one.sample, entries=entries, see=findings.NOWHERE)
        else:
            yield Say("participants.held", n=tested.n, sample=one.sample)
        if one.index.horizon and paper.steps.external:
            entries = _other_states(one, one.index.cohort)
            yield Say("participants.others", entries=entries, horizon=one.index.horizon, see=findings.NOWHERE)
        if one.index.horizon and paper.steps.external and one.index.cohort.median is not None:
            yield Say("participants.median_follow_up", median=one.index.cohort.median)
        described = list(cohort.age_and_sex(one, cohort.tested_column(one), in_full=False))  # As in the abstract.
        if described and one is paper.lead and cohort.tested_column(one) != cohort.column_of(paper, "all"):
            yield Say("participants.described_in", entries=described, sample=one.sample, see=findings.NOWHERE)


def _case_mix(paper: Paper) -> Iterator[Say]:
    if entries := findings.citing(cohort.gaps_from_development(paper), _TABLE_ONE):
        earlier = paper.development if paper.steps.external else Sample("development")
        yield Say(
            f"participants.case_mix{_ending(paper, entries)}",
            sample=paper.lead.sample,
            development=earlier,
            entries=entries,
        )


def participants(paper: Paper) -> Items:
    yield Heading("sec-participants", Say("participants.heading"))
    contrast, mix = list(_by_outcome(paper)), list(_case_mix(paper))
    is_cited = bool(contrast or mix)
    is_split = not paper.steps.external and not cohort.column_of(paper, "all")
    described = list(_described(paper, findings.NOWHERE if is_cited else _TABLE_ONE))
    if is_split:
        yield from (*_outcome(paper), *contrast, *described, *_tested(paper), *_follow_up(paper), *mix)
    else:
        yield from (*_outcome(paper), *_follow_up(paper), *described, *contrast, *_tested(paper), *mix)
    if not is_cited and not described and paper.steps.table_one.variables:
        name = "participants.table_one" if paper.layout.has_characteristics else "participants.table_of_risks"
        yield IfShown("tbl-characteristics", Say(name, see=_TABLE_ONE))
    yield BREAK
    yield from amiss.in_the_data(paper)
    yield from displays.participants(paper)
