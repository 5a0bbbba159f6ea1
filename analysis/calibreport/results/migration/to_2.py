"""From format 1 to 2: a horizon becomes a key of each record, and alerts get named fields.

The step of a second analysis at another bound is dropped. Its estimates stay, in a partition that no report reads.

Format 1 is the results at the last horizon, and holds a whole copy for each of the others under `earlier`.
"""

from typing import Any

_LISTS = (
    *("steps", "estimates", "differences", "parameters", "statistics", "curves", "final_calibrators", "thresholds"),
    *("equations", "coefficients", "odds_ratios", "hazard_ratios", "selection", "importance", "dependence"),
    *("predictor_curves", "sample_size"),
)
_ALERT_FIELDS = {
    "reversed": {"name": "model", "value": "auc"},
    "absurd_logits": {"name": "model", "low": "lowest", "high": "highest", "value": "log_loss"},
    "repeated_identifier": {"name": "column", "count": "distinct", "value": "available"},
    "gives_outcome": {"name": "column"},
    "missing_gives_outcome": {"name": "column"},
    "contains_outcome": {"name": "column"},
    "dependent_censoring": {"name": "model", "value": "p_value", "high": "horizon"},
    "few_followed": {"name": "unit", "count": "rows", "value": "weight", "high": "horizon"},
    "falling_risks": {"name": "model", "count": "rows"},
}
"""The new name of each field, for the alerts that format 1 stores."""


def _with_named_fields(step: dict[str, Any]) -> dict[str, Any]:
    if step["kind"] != "alert":
        return step
    renamed = _ALERT_FIELDS[step["facts"]["code"]]
    return step | {"facts": {renamed.get(field, field): value for field, value in step["facts"].items()}}


def _with_prevalences(steps: list[dict[str, Any]]) -> None:
    """In format 1, one prevalence holds for every file."""
    prevalence = next((step["facts"].get("prevalence") for step in steps if step["kind"] == "weights"), None)
    for step in steps if prevalence else ():
        if step["kind"] in ("data", "external_data"):
            step["facts"]["prevalence"] = prevalence


def _keyed(record: dict[str, Any], horizon: float | None) -> dict[str, Any]:
    if horizon is None or record.get("cause"):
        return record
    if "facts" in record:
        return record | {"facts": record["facts"] | {"horizon": horizon}}
    return record | {"horizon": horizon}


def migrate(saved: dict[str, Any]) -> dict[str, Any]:
    copies = [*saved.get("earlier", []), saved]
    lists: dict[str, list[Any]] = {name: [] for name in _LISTS}
    for copy in copies:
        copy["steps"] = [_with_named_fields(step) for step in copy["steps"] if step["kind"] != "bounds"]
        _with_prevalences(copy["steps"])
        for step in copy["steps"] if copy.get("horizon") else ():
            if step["kind"] == "model" and step["facts"]["method"] != "cox":
                step["facts"]["at_each_horizon"] = True
        for name, records in lists.items():
            # A record with a cause is a Cox model's, and every copy has the same ones.
            kept = (record for record in copy.get(name, []) if copy is saved or not record.get("cause"))
            records += (_keyed(record, copy.get("horizon")) for record in kept)
    horizons = [copy["horizon"] for copy in copies if copy.get("horizon") is not None]
    rest = {name: value for name, value in saved.items() if name not in ("earlier", "horizon")}
    return rest | lists | {"horizons": horizons, "format_version": 2}
