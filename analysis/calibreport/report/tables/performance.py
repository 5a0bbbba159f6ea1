"""Tables of measures."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from calibreport.report.numbers import NBSP, fixed, p_value
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results import CORRECTED, NONE, Arm, Estimate
from calibreport.results.records import BETWEEN_RUNS, Topic


def _leading(view: View) -> str:
    """The title of a column of the estimates that the report is about."""
    if view.index.out_of_bag:
        return "Out of bag"
    return ("Corrected" if view.index.corrected else "Test data") + view.show.ci


def _add_measure(table: Table, view: View, arms: list[Arm], measure: str) -> None:
    """Adds a measure before and after calibration, and below it the rows that qualify it."""
    index, title = view.index, view.show.title(measure)
    calibrated = arms[1:]
    no_difference = [""] * len(calibrated)

    records = [index.estimate(arms[0], measure, "train")] if index.corrected else []
    records += [index.estimate(arm, measure) for arm in arms]
    records += [index.difference(arm, measure) for arm in calibrated]
    table.add(title, *(table.result(view, record) for record in records))
    if index.has(arms[0], measure, BETWEEN_RUNS):
        spreads = [view.show.number(index.estimate(arm, measure, BETWEEN_RUNS).estimate, measure) for arm in arms]
        table.add(f"{title}, SD between runs", *spreads, *no_difference)
    if measure in index.statistic(arms[-1], "if_calibrated"):
        expected = [view.show.number(index.statistic(arm, "if_calibrated").get(measure), measure) for arm in arms]
        table.add(f"{title} if calibrated", *expected, *no_difference)


def before_and_after(view: View, measures: list[str]) -> Table:
    """The featured models, uncalibrated and under the first calibrator."""
    question = view.question
    if question.calibrators:
        titles = [*map(view.names.calibrator, question.first_calibrators), "Difference"]
    else:
        titles = ["Estimate"]
    header = [title + view.show.ci for title in titles]
    if view.index.corrected:
        header = ["Apparent, uncalibrated", *header] if question.calibrators else ["Apparent", _leading(view)]
    table = Table(["Measure", *header])
    for model in view.layout.featured:
        if len(question.models) > 1:
            table.add_heading(view.names.model(model))
        arms = question.arms([model], question.first_calibrators)
        for measure in measures:
            if view.index.offers(arms[-1], measure):
                _add_measure(table, view, arms, measure)
    return table


def every_measure(view: View, arms: list[Arm]) -> Table:
    """Arms of one model side by side. Differences and other partitions follow, for the main measures."""
    index = view.index
    if view.question.calibrators:
        titles = [view.names.calibrator(arm.calibrator) + view.show.ci for arm in arms]
    else:
        titles = [_leading(view) for _ in arms]
    table = Table(["Measure", *titles])

    def add_section(heading: str, measures: list[str], record_of: Callable[[Arm, str], Estimate | None]) -> None:
        offered = [name for name in measures if index.offers(arms[-1], name)]
        if offered:
            table.add_heading(heading)
        for name in offered:
            records = [record_of(arm, name) for arm in arms]
            table.add(view.show.title(name), *(table.result(view, record) if record else "" for record in records))

    def difference(arm: Arm, measure: str) -> Estimate | None:
        return None if arm.calibrator == NONE else index.difference(arm, measure)

    if view.layout.style.topics:
        for topic in get_args(Topic):
            measures = [name for name, info in index.measures.items() if info.topic == topic]
            add_section(topic.capitalize(), measures, index.estimate)
    else:
        add_section("All measures", list(index.measures), index.estimate)
    main = list(dict.fromkeys([view.question.primary_measure, *index.headline.main, index.headline.classifying]))
    if arms[-1].calibrator != NONE and index.has_risks(Arm(arms[0].model, NONE)):
        add_section("Difference from the uncalibrated predictions", index.available(*main), difference)
    headings = {CORRECTED: "Corrected for optimism"} if index.out_of_bag else {}
    headings |= {"train": "Apparent" if index.corrected else "Training data", BETWEEN_RUNS: "SD between runs"}
    for partition, heading in headings.items():
        if index.has(arms[0], "auc", partition):
            add_section(heading, main, partial(index.estimate, partition=partition))
    return table


def model_comparison(view: View, measures: list[str]) -> Table:
    """Every model under one calibrator, and its paired difference from the reference."""
    titles = (title + view.show.ci for name in measures for title in (view.show.title(name), "Difference"))
    table = Table(["Model", *titles])
    arms = view.question.arms(calibrators=[view.question.primary.calibrator])
    columns = []
    for name in measures:
        columns.append(table.column(view, [view.index.estimate(arm, name) for arm in arms]))
        columns.append(["Reference", *table.column(view, [change.difference for change in view.reading.rivals(name)])])
    for arm, *cells in zip(arms, *columns, strict=True):
        table.add(view.names.model(arm.model), *cells)
    return table


def models_abreast(view: View, measures: list[str]) -> Table:
    """A row for each model, and then one for its difference from the reference, where a measure has a better end."""
    table = Table(["Model", *(view.show.title(name) + view.show.ci for name in measures)])
    arms = view.question.arms(calibrators=[view.question.primary.calibrator])
    columns = [table.column(view, [view.index.estimate(arm, name) for arm in arms]) for name in measures]
    for arm, *cells in zip(arms, *columns, strict=True):
        table.add(view.names.model(arm.model), *cells)
        if view.index.has(arm, measures[0], BETWEEN_RUNS):
            spreads = (
                view.show.number(view.index.estimate(arm, name, BETWEEN_RUNS).estimate, name) for name in measures
            )
            table.add("SD between runs", *spreads, indent=True)
    table.add_heading(f"Difference from {view.names.the_model(view.question.reference.model)}")
    others = [arm for arm in arms if arm != view.question.reference]
    columns = [
        [""] * len(others)
        if view.index.measures[name].better == "nearer"
        else table.column(view, [change.difference for change in view.reading.rivals(name)])
        for name in measures
    ]
    for arm, *cells in zip(others, *columns, strict=True):
        table.add(view.names.model(arm.model), *cells)
    return table


def calibrator_comparison(view: View, models: list[str]) -> Table:
    """Each calibrator's paired differences from the uncalibrated model."""
    measures = view.layout.compared_measures
    arms = view.question.arms(models, view.question.calibrators)
    table = Table(["Calibrator", *(f"Difference in {view.show.label(name)}{view.show.ci}" for name in measures)])
    columns = [table.column(view, [view.index.difference(arm, name) for arm in arms]) for name in measures]
    for arm, *cells in zip(arms, *columns, strict=True):
        if len(view.question.models) > 1 and arm.calibrator == view.question.calibrators[0]:
            table.add_heading(view.names.model(arm.model))
        table.add(view.names.calibrator(arm.calibrator), *cells)
    return table


def calibration_checks(view: View) -> Table:
    """Each arm's calibration errors beside those of perfect calibration, and the classical tests."""
    index, question = view.index, view.question
    has_tests = any(index.statistic(arm, "tests") for arm in question.arms())
    header = ["Calibrator", "ECE", "ECE if calibrated", "ICI", "ICI if calibrated"]
    if has_tests:
        header += [f"Spiegelhalter’s{NBSP}z", "P", "Hosmer–Lemeshow χ² (df)", "P"]
    table = Table(header)
    for model in question.models:
        arms = index.with_risks(question.arms([model]))
        if arms and len(question.models) > 1:
            table.add_heading(view.names.model(model))
        for arm in arms:
            expected = index.statistic(arm, "if_calibrated")
            cells = []
            for name in ("ece", "ici"):
                cells.append(view.show.number(index.estimate(arm, name).estimate, name))
                cells.append(view.show.number(expected[name], name))
            if has_tests:
                tests = index.statistic(arm, "tests")
                cells += [
                    fixed(tests["spiegelhalter_z"], 2),
                    p_value(tests["spiegelhalter_p"]),
                    f"{fixed(tests['hosmer_lemeshow'], 1)} ({tests['hosmer_lemeshow_df']:.0f})",
                    p_value(tests["hosmer_lemeshow_p"]),
                ]
            table.add(view.names.calibrator(arm.calibrator), *cells)
    return table
