"""The report's tables. A template asks for one by the name of its function."""

from collections.abc import Callable

from calibreport.report.tables import (
    checklist,
    fits,
    horizons,
    models,
    participants,
    performance,
    sets,
    strata,
    thresholds,
)
from calibreport.report.tables.table import Table

TABLES: dict[str, Callable[..., Table]] = {
    function.__name__: function
    for function in (
        performance.before_and_after,
        performance.every_measure,
        performance.calibration_checks,
        performance.model_comparison,
        performance.models_abreast,
        sets.by_set,
        horizons.follow_up,
        horizons.by_horizon,
        thresholds.at_thresholds,
        thresholds.risk_bands,
        strata.subgroups,
        strata.centre_summary,
        performance.calibrator_comparison,
        participants.characteristics,
        participants.classes,
        participants.class_parameters,
        checklist.checklist,
        fits.parameters,
        fits.folds,
        models.odds_ratios,
        models.equation,
        models.missing_values,
        models.selection,
        models.importance,
        fits.tuned_values,
        fits.provenance,
    )
}
