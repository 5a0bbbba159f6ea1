"""Tables of measures."""

from calibreport.report.numbers import fixed, p_value
from calibreport.report.tables.layout import Table
from calibreport.report.view import View
from calibreport.results import NONE, Arm


def before_and_after(view: View, measures: list[str]) -> Table:
    """The featured models, uncalibrated and under the first calibrator."""
    ci = f"({view.level} CI)" if view.tested.interval else ""
    header = ["Measure", f"Estimate {ci}"]
    if view.calibrators:
        header[1:] = [f"{view.names.calibrator(name)} {ci}" for name in view.first_calibrators] + [f"Difference {ci}"]
    if view.corrected:
        header.insert(1, "Apparent, uncalibrated" if view.calibrators else "Apparent")
    table = Table(header)
    for model in view.featured:
        if len(view.models) > 1:
            table.add_heading(view.names.model(model))
        arms = view.arms([model], view.first_calibrators)
        for measure in measures:
            records = [view.estimate(arm, measure) for arm in arms] + [
                view.difference(arm, measure) for arm in arms[1:]
            ]
            records = [view.estimate(arms[0], measure, "train"), *records] if view.corrected else records
            table.add(view.measures[measure].label, *(table.result(view, record) for record in records))
            if measure in view.statistic(arms[0], "if_calibrated"):
                expected = [fixed(view.statistic(arm, "if_calibrated")[measure], 3) for arm in arms]
                table.add(f"{view.measures[measure].label} if calibrated", *expected, *[""] * (len(arms) - 1))
    return table


def every_measure(view: View, arm: Arm) -> Table:
    ci = f" ({view.level} CI)" if view.tested.interval else ""
    header = ["Measure", "Corrected" if view.corrected else f"Test{ci}"]
    header += [f"Difference from uncalibrated{ci}"] if arm.calibrator != NONE else []
    table = Table([*header, "Apparent" if view.corrected else "Training"] if view.fitted else header)
    for name, measure in view.measures.items():
        if view.has(arm, name):
            records = [view.estimate(arm, name)]
            records += [view.difference(arm, name)] if arm.calibrator != NONE else []
            records += [view.estimate(arm, name, "train")] if view.fitted else []
            table.add(measure.label, *(table.result(view, record) for record in records))
    return table


def model_comparison(view: View, measures: list[str]) -> Table:
    """Every model under the first calibrator, and its paired difference from the first model."""
    ci = f" ({view.level} CI)" if view.tested.interval else ""
    table = Table(["Model", *(title for name in measures for title in (view.measures[name].label, f"Difference{ci}"))])
    for arm in view.arms(calibrators=[view.primary.calibrator]):
        cells = []
        for name in measures:
            first = arm == view.primary
            cells.append(fixed(view.estimate(arm, name).estimate, view.measures[name].digits))
            cells.append("Reference" if first else table.result(view, view.difference(arm, name, view.primary)))
        table.add(view.names.model(arm.model), *cells)
    return table


def calibrator_comparison(view: View) -> Table:
    ci, measures = f" ({view.level} CI)" if view.tested.interval else "", view.compared_measures()
    table = Table(["Calibrator", *(f"Difference in {view.label(name)}{ci}" for name in measures)])
    for model in view.featured:
        if len(view.models) > 1:
            table.add_heading(view.names.model(model))
        for arm in view.arms([model], view.calibrators):
            table.add(
                view.names.calibrator(arm.calibrator),
                *(table.result(view, view.difference(arm, name)) for name in measures),
            )
    return table


def calibration_checks(view: View) -> Table:
    tested = bool(view.statistic(view.primary, "tests"))
    header = ["Calibrator", "ECE", "ECE if calibrated", "ICI", "ICI if calibrated"]
    table = Table([*header, "Spiegelhalter’s z", "P", "Hosmer–Lemeshow χ² (df)", "P"] if tested else header)
    for model in view.models:
        if len(view.models) > 1:
            table.add_heading(view.names.model(model))
        for arm in view.arms([model]):
            expected, tests = view.statistic(arm, "if_calibrated"), view.statistic(arm, "tests")
            cells = [
                fixed(x, 3) for name in ("ece", "ici") for x in (view.estimate(arm, name).estimate, expected[name])
            ]
            if tested:
                cells += [fixed(tests["spiegelhalter_z"], 2), p_value(tests["spiegelhalter_p"])]
                cells += [f"{fixed(tests['hosmer_lemeshow'], 1)} ({tests['hosmer_lemeshow_df']:.0f})"]
                cells += [p_value(tests["hosmer_lemeshow_p"])]
            table.add(view.names.calibrator(arm.calibrator), *cells)
    return table
