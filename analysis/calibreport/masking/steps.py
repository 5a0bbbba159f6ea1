"""The counts that the Methods and the flow diagram give: exclusions, missing values, folds and follow-up."""

from typing import Any

from calibreport.core.rounding import at_or_below
from calibreport.masking.follow_up import masked_follow_up, masked_losses
from calibreport.masking.ledger import NEVER, Ledger
from calibreport.masking.people import EVERYONE, MISSING_COST, People, Who, lacking
from calibreport.masking.preparation import masked_preparation
from calibreport.masking.table_one import masked_table_one
from calibreport.results import Results
from calibreport.results.alerts import Alert
from calibreport.results.base import Step
from calibreport.results.counts import Masked
from calibreport.results.data_steps import (
    Described,
    EquationStep,
    ExternalDataStep,
    PredictorsStep,
    SuppliedStep,
    TableStep,
)
from calibreport.results.follow_up import FollowUpStep
from calibreport.results.redundancy import CopiesStep
from calibreport.results.steps import EVENTS_PER_PARAMETER, ArmStep, DesignStep, Rows, SplitSizes, SubgroupStep
from calibreport.results.withholding import with_blurred_values

_ALONE: dict[type[Step], tuple[str, ...]] = {
    SuppliedStep: ("masked", "rescaled"),
    ArmStep: ("clipped", "reordered"),
    CopiesStep: ("surplus",),
}
"""The fields of steps that count people, and are in no sum."""
_ALERTS_OF_PEOPLE = ("few_followed", "falling_risks", "odd_values")


def _has_masked_gaps(column: str, people: People, ledger: Ledger) -> bool:
    return any(ledger.is_masked(lacking(column) | group) for group in (EVERYONE, people.development, people.test))


def _table(step: TableStep, people: People, ledger: Ledger, gaps: bool) -> TableStep:
    """A table's counts of rows and cells. `gaps` says that some predictor's count of missing values is masked."""
    name = ("table", step.kind, getattr(step, "name", ""))
    keys = []

    def excluded(reason: object, count: int) -> int:
        keys.append((name, reason))
        return ledger.count(keys[-1], count)

    update: dict[str, Any] = {
        key: excluded(key, getattr(step, key)) for key in ("no_outcome", "no_prediction", "incomplete")
    }
    update["ineligible"] = []
    for index, rule in enumerate(step.ineligible):
        counts = {"n": excluded((index, "n"), rule.n), "unknown": excluded((index, "unknown"), rule.unknown)}
        update["ineligible"].append(rule.model_copy(update=counts))
    ledger.count((name, "analysed"), step.n, NEVER)
    update["rows_read"] = ledger.count((name, "read"), step.rows_read, cost=0.5)
    ledger.adds_up((name, "read"), [(name, "analysed"), *keys])
    hidden = any(map(ledger.is_masked, keys))
    update["read_as_missing"] = {
        column: {code: ledger.alone(n, hidden or _has_masked_gaps(column, people, ledger)) for code, n in codes.items()}
        for column, codes in step.read_as_missing.items()
    }
    update["beyond_limit"] = {
        column: {side: ledger.alone(n) for side, n in sides.items()} for column, sides in step.beyond_limit.items()
    }
    update["typed_units"] = {
        column: {unit: ledger.alone(n) for unit, n in units.items()} for column, units in step.typed_units.items()
    }
    update["respelled"] = {column: ledger.alone(n) for column, n in step.respelled.items()}
    if step.prepared.model_fields_set:
        update["prepared"] = masked_preparation(
            step, ledger, hidden, lambda name: _has_masked_gaps(name, people, ledger)
        )
    file = {"hidden_rows": ledger.alone(step.file.hidden_rows), "declared_missing": {}}
    update["file"] = step.file.model_copy(update=file)
    if isinstance(step, ExternalDataStep):
        update["unseen"] = {column: ledger.alone(n, revealing=True) for column, n in step.unseen.items()}
        update["incomplete_rows"] = ledger.alone(step.incomplete_rows, gaps)
    return step.model_copy(update=update)


def _predictors(step: PredictorsStep, rows: Who, ledger: Ledger) -> PredictorsStep:
    columns = [
        column.model_copy(update={"missing": ledger.count(lacking(column.name) | rows, column.missing, MISSING_COST)})
        for column in step.columns
    ]
    counts = [column.missing for column in columns]
    incomplete = ledger.alone(step.incomplete_rows)
    # The rows that lack only the other predictors are a count too.
    leaves_few = any(ledger.is_small(step.incomplete_rows - column.missing) for column in step.columns)
    revealing = leaves_few or any(isinstance(count, Masked) for count in counts)
    if ledger.closed and revealing and not isinstance(incomplete, Masked):
        incomplete = Masked(max(ledger.fewest, *map(int, counts)), at_most=False)
    return step.model_copy(update={"columns": columns, "incomplete_rows": incomplete})


def _split(split: SplitSizes, step: DesignStep, people: People, ledger: Ledger) -> SplitSizes:
    update = {}
    event = people.of_class(1)
    keys = {role: frozenset([f"{role} in {split.repeat}, {split.fold}"]) for role in ("train", "calibrate", "assess")}
    if step.centres:
        keys["assess"] = people.places[step.centres[step.splits.index(split)]]
    for role, who in keys.items():
        rows: Rows = getattr(split, role)
        events = ledger.count(who | event, rows.events) if rows.events else rows.events
        update[role] = Rows(n=ledger.count(who, rows.n), events=events)
        if rows.events:
            ledger.adds_up(who, [who | event, who | people.of_class(0)])
        else:
            ledger.count(who | event, 0)
    if not step.unused and not step.update and step.name != "optimism":
        for outcome in (EVERYONE, event):
            ledger.adds_up(outcome, [who | outcome for who in keys.values()])
    return split.model_copy(update=update)


def _at_least(step: DesignStep, fewest: int) -> list[float]:
    """A round bound on the fewest events per parameter, for each fold's own ratio would give its events away.

    The bound stays on the same side of 10 as the ratio.
    """
    if not step.events_per_parameter:
        return []
    least = min(step.events_per_parameter)
    margin = fewest / step.parameters
    bound = at_or_below(margin * (least // margin), 0.1)
    return [max(bound, EVENTS_PER_PARAMETER) if least >= EVENTS_PER_PARAMETER else bound]


def _design(step: DesignStep, people: People, ledger: Ledger) -> DesignStep:
    splits = [_split(split, step, people, ledger) for split in step.splits]
    update: dict[str, Any] = {"splits": splits, "unused": ledger.alone(step.unused)}
    if step.final_tested:
        update["final"] = step.final.model_copy(update={"train": splits[0].train, "calibrate": splits[0].calibrate})
    if any(isinstance(count, Masked) for split in splits for count in (split.train.n, split.train.events)):
        update |= {"events_per_parameter": _at_least(step, ledger.fewest), "at_least": True}
    return step.model_copy(update=update)


def _step(step: Step, results: Results, people: People, ledger: Ledger) -> Step:
    columns = [column.name for predictors in results.steps_of(PredictorsStep) for column in predictors.columns]
    match step:
        case TableStep():
            return _table(step, people, ledger, any(_has_masked_gaps(name, people, ledger) for name in columns))
        case PredictorsStep():
            return _predictors(step, people.development if results.steps_of(ExternalDataStep) else EVERYONE, ledger)
        case EquationStep():
            gaps = any(_has_masked_gaps(name, people, ledger) for name in step.columns)
            return step.model_copy(update={"filled": ledger.alone(step.filled, gaps)})
        case Described():
            return masked_table_one(step, people, ledger)
        case DesignStep():
            return _design(step, people, ledger)
        case SubgroupStep():
            missing = ledger.count(lacking(step.column) | people.test, step.missing, MISSING_COST)
            return step.model_copy(update={"missing": missing, "lost": masked_losses(step, people, ledger)})
        case FollowUpStep():
            return masked_follow_up(step, people, ledger)
        case Alert() if step.shares:
            return step.model_copy(update={"shares": ()})
        case Alert(code="outcome_unknown"):
            return step.model_copy(update={"rate": 0})
        case Alert() if step.code in _ALERTS_OF_PEOPLE:
            return step.model_copy(update={"rows": ledger.alone(step.rows, revealing=True)})
    return step.model_copy(update={name: ledger.alone(getattr(step, name)) for name in _ALONE.get(type(step), ())})


def masked_steps(results: Results, ledger: Ledger) -> Results:
    people = People(results)
    steps = [_step(step, results, people, ledger) for step in results.steps]
    statistics = [
        with_blurred_values(statistic) if statistic.kind == "fold" else statistic for statistic in results.statistics
    ]
    return results.model_copy(update={"steps": steps, "statistics": statistics})
