"""The report's tables. A statement asks for one by the name of its function."""

from collections.abc import Callable

from calibreport.report.tables import (
    by_class,
    checklist,
    fits,
    horizons,
    main_table,
    models,
    participants,
    performance,
    ratios,
    sets,
    strata,
    thresholds,
)
from calibreport.report.tables.table import Table

TABLES: dict[str, Callable[..., Table]] = {
    function.__name__: function
    for function in (
        main_table.side_by_side,
        main_table.recalibrated_score,
        main_table.models_abreast,
        main_table.sets_abreast,
        performance.every_measure,
        performance.calibration_checks,
        sets.by_set,
        horizons.follow_up,
        horizons.by_horizon,
        thresholds.at_thresholds,
        thresholds.risk_bands,
        strata.subgroups,
        strata.centre_summary,
        performance.calibrator_comparison,
        participants.characteristics,
        by_class.classes,
        by_class.class_parameters,
        checklist.checklist,
        fits.parameters,
        fits.folds,
        ratios.odds_ratios,
        ratios.penalised_ratios,
        models.equation,
        models.class_equations,
        models.baselines,
        models.missing_values,
        models.selection,
        models.importance,
        fits.tuned_values,
        fits.provenance,
    )
}
