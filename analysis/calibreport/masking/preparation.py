"""The counts of rows that were combined, of values outside a valid range, and of derived values."""

from collections.abc import Callable
from typing import Any

from calibreport.masking.ledger import Ledger
from calibreport.results.counts import Masked
from calibreport.results.data_steps import TableStep
from calibreport.results.preparation import Prepared


def masked_preparation(step: TableStep, ledger: Ledger, hidden: bool, gaps: Callable[[str], bool]) -> Prepared:
    """`hidden` says that some count of excluded rows is masked, and `gaps` whether a column's of missing values is."""
    prepared = step.prepared

    def revealing(column: str) -> bool:
        made = (derived.name for derived in prepared.derived if column in prepared.sources_of(derived.name))
        return hidden or any(map(gaps, [column, *made]))

    def rest_is_small(count: int) -> bool:
        return hidden or ledger.is_small(step.rows_read - count)

    update: dict[str, Any] = {"valid": [], "derived": []}
    for stated in prepared.valid:
        outside = ledger.alone(stated.outside, revealing(stated.column))
        update["valid"].append(stated.model_copy(update={"outside": outside}))
    for derived in prepared.derived:
        counts = {"given": derived.given, "overruled": derived.overruled}
        masked = {name: ledger.alone(n, rest_is_small(n)) for name, n in counts.items() if n}
        update["derived"].append(derived.model_copy(update=masked))
    if combined := prepared.combined:
        # The rows beyond one for each record, or short of the same number for each, may be those of a few people.
        each = round(combined.rows / step.rows_read)
        few = ledger.is_small(abs(combined.rows - each * step.rows_read))
        rows = Masked(step.n, at_most=False) if ledger.closed and (hidden or few) else combined.rows
        conflicts = {column: ledger.alone(n, rest_is_small(n)) for column, n in combined.conflicts.items()}
        later = {column: ledger.alone(n, revealing(column)) for column, n in combined.later.items()}
        update["combined"] = combined.model_copy(update={"rows": rows, "conflicts": conflicts, "later": later})
    return prepared.model_copy(update=update)
