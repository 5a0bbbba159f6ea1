"""The sizes of subgroups, centres and classes, and the estimates from which a masked one would follow."""

from calibreport.masking.ledger import NEVER, Ledger
from calibreport.masking.people import EVERYONE, People, lacking, level
from calibreport.results import Estimate, Note, Results
from calibreport.results.counts import Masked
from calibreport.results.headlines import HEADLINES
from calibreport.results.records import FEWEST_IN_LEVEL
from calibreport.results.steps import SubgroupStep
from calibreport.results.withholding import with_fewer_digits, withheld


def _with_masked_sizes(record: Estimate, results: Results, people: People, ledger: Ledger) -> Estimate:
    if record.partition == "train" and not record.subgroup:
        return record  # A mean over folds, or a total.
    who = people.stratum(record.subgroup)
    whole = not record.subgroup or any(
        step.sets and record.subgroup.startswith(f"{step.column}=") for step in results.steps_of(SubgroupStep)
    )
    sizes = {"n": ledger.count(who, record.n, cost=NEVER if whole else 8)}
    if record.events is not None:
        outcome = people.of_class(results.classes.index(record.class_) if record.class_ else 1)
        sizes["events"] = ledger.count(who | outcome, record.events, cost=NEVER if whole else 4)
    return record.model_copy(update=sizes)


def _is_masked(record: Estimate) -> bool:
    return isinstance(record.n, Masked) or isinstance(record.events, Masked)


def _with_too_few(step: SubgroupStep, results: Results, fewest: int) -> SubgroupStep:
    sizes = {record.subgroup: record for record in results.estimates if not record.class_}
    rarer = {value: sizes[f"{step.column}={value}"].rarer_count(step.lost.get(value, 0)) for value in step.levels}
    too_few = [value for value, count in rarer.items() if count < max(fewest, FEWEST_IN_LEVEL)]
    return step.model_copy(update={"too_few": too_few})


def _enter_levels(step: SubgroupStep, n_classes: int, people: People, ledger: Ledger) -> None:
    """Enter that a subgroup column's levels divide the test rows, and each class among them."""
    levels = [*(level(step.column, value) for value in step.levels), lacking(step.column)]
    for group in (people.test, *(people.test | people.of_class(k) for k in range(n_classes))):
        ledger.adds_up(group, [group | who for who in levels])
    for who in levels:
        people.tie(ledger, who)


def masked_subgroups(results: Results, ledger: Ledger) -> Results:
    """The results with the levels' sizes masked, and without the estimates that would give those away.

    A level with a masked size keeps only its headline measures. Others, such as the Brier score's, give its rate.
    One with few events or non-events keeps none: their number shows in the AUC's steps and the intervals' widths.
    """
    people = People(results)
    steps = results.steps_of(SubgroupStep)
    people.tie(ledger, EVERYONE)
    for step in steps:
        if not (step.sets or step.centres):
            _enter_levels(step, len(results.classes), people, ledger)
    why = Note(code="small_cell", count=ledger.fewest)
    kept = ("log_loss", *HEADLINES[results.task].by_level)
    hidden = set()
    update: dict[str, object] = {}
    lost = {f"{step.column}={value}": count for step in steps for value, count in step.lost.items()}
    for table in ("estimates", "differences"):
        records = []
        for record in getattr(results, table):
            few = ledger.is_small(record.n) or ledger.is_small(record.rarer_count(lost.get(record.subgroup, 0)))
            record = _with_masked_sizes(record, results, people, ledger)
            if _is_masked(record) and record.subgroup:
                hidden.add(record.subgroup)
                record = withheld(record, why) if few or record.measure not in kept else with_fewer_digits(record)
            records.append(record)
        update[table] = records
    update["steps"] = [
        _with_too_few(step, results, ledger.fewest) if isinstance(step, SubgroupStep) else step
        for step in results.steps
    ]
    update["curves"] = [curve for curve in results.curves if curve.subgroup not in hidden]
    return results.model_copy(update=update)
