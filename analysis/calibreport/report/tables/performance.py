"""Tables of measures."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from calibreport.reading.verdicts import clipping_matters
from calibreport.report.numbers import NBSP, fixed, p_value
from calibreport.report.tables.layout import Table
from calibreport.report.view import View
from calibreport.results import BOUNDED, CORRECTED, NONE, Arm, Estimate
from calibreport.results.records import BETWEEN_RUNS, Topic


def _leading(view: View) -> str:
    return (
        "Out of bag"
        if view.index.out_of_bag
        else f"{'Corrected' if view.index.corrected else 'Test data'}{view.show.ci}"
    )


def before_and_after(view: View, measures: list[str]) -> Table:
    """The featured models, uncalibrated and under the first calibrator."""
    titles = (
        [*map(view.names.calibrator, view.question.first_calibrators), "Difference"]
        if view.question.calibrators
        else ["Estimate"]
    )
    header = [title + view.show.ci for title in titles]
    if view.index.corrected:
        header = ["Apparent, uncalibrated", *header] if view.question.calibrators else ["Apparent", _leading(view)]
    table = Table(["Measure", *header])
    for model in view.layout.featured:
        if len(view.question.models) > 1:
            table.add_heading(view.names.model(model))
        arms = view.question.arms([model], view.question.first_calibrators)
        for measure in (name for name in measures if view.index.offers(arms[-1], name)):
            records = [view.index.estimate(arms[0], measure, "train")] if view.index.corrected else []
            records += [view.index.estimate(arm, measure) for arm in arms]
            records += [view.index.difference(arm, measure) for arm in arms[1:]]
            table.add(view.show.title(measure), *(table.result(view, record) for record in records))
            if view.index.has(arms[0], measure, BETWEEN_RUNS):
                spreads = [
                    view.show.number(view.index.estimate(arm, measure, BETWEEN_RUNS).estimate, measure) for arm in arms
                ]
                table.add(f"{view.show.title(measure)}, SD between runs", *spreads, *[""] * (len(arms) - 1))
            if clipping_matters(view.index, measure, *arms):
                records = [view.index.estimate(arm, measure, BOUNDED) for arm in arms]
                records += [view.index.difference(arm, measure, partition=BOUNDED) for arm in arms[1:]]
                table.add(f"{view.show.title(measure)}, bounded", *(table.result(view, record) for record in records))
            if measure in view.index.statistic(arms[-1], "if_calibrated"):
                expected = [
                    view.show.number(view.index.statistic(arm, "if_calibrated").get(measure), measure) for arm in arms
                ]
                table.add(f"{view.show.title(measure)} if calibrated", *expected, *[""] * (len(arms) - 1))
    return table


def every_measure(view: View, arms: list[Arm]) -> Table:
    """Arms of one model side by side. Differences and other partitions follow, for the main measures."""
    titles = [view.names.calibrator(arm.calibrator) if view.question.calibrators else _leading(view) for arm in arms]
    table = Table(["Measure", *(title + view.show.ci * bool(view.question.calibrators) for title in titles)])

    def add(heading: str, names: list[str], record: Callable[[Arm, str], Estimate | None]) -> None:
        if heading and (names := [name for name in names if view.index.offers(arms[-1], name)]):
            table.add_heading(heading)
        for name in names:
            records = (record(arm, name) for arm in arms)
            table.add(view.show.title(name), *(table.result(view, one) if one else "" for one in records))

    topics = {
        topic: [name for name, info in view.index.measures.items() if info.topic == topic] for topic in get_args(Topic)
    }
    for topic, names in topics.items() if view.layout.style.topics else [("all measures", list(view.index.measures))]:
        add(topic.capitalize(), names, view.index.estimate)
    main = list(
        dict.fromkeys([view.question.primary_measure, *view.index.headline.main, view.index.headline.classifying])
    )
    if arms[-1].calibrator != NONE and view.index.has_risks(Arm(arms[0].model, NONE)):
        add(
            "Difference from the uncalibrated predictions",
            view.index.available(*main),
            lambda arm, name: None if arm.calibrator == NONE else view.index.difference(arm, name),
        )
    others = {CORRECTED: "Corrected for optimism"} if view.index.out_of_bag else {}
    others |= {"train": "Apparent" if view.index.corrected else "Training data", BETWEEN_RUNS: "SD between runs"}
    for partition in (partition for partition in others if view.index.has(arms[0], "auc", partition)):
        add(others[partition], main, partial(view.index.estimate, partition=partition))
    return table


def model_comparison(view: View, measures: list[str]) -> Table:
    """Every model under one calibrator, and its paired difference from the reference."""
    titles = (title + view.show.ci for name in measures for title in (view.show.title(name), "Difference"))
    table, arms = Table(["Model", *titles]), view.question.arms(calibrators=[view.question.primary.calibrator])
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
    measures, arms = view.layout.compared_measures, view.question.arms(models, view.question.calibrators)
    table = Table(["Calibrator", *(f"Difference in {view.show.label(name)}{view.show.ci}" for name in measures)])
    columns = [table.column(view, [view.index.difference(arm, name) for arm in arms]) for name in measures]
    for arm, *cells in zip(arms, *columns, strict=True):
        if len(view.question.models) > 1 and arm.calibrator == view.question.calibrators[0]:
            table.add_heading(view.names.model(arm.model))
        table.add(view.names.calibrator(arm.calibrator), *cells)
    return table


def calibration_checks(view: View) -> Table:
    tested = any(view.index.statistic(arm, "tests") for arm in view.question.arms())
    header = ["Calibrator", "ECE", "ECE if calibrated", "ICI", "ICI if calibrated"]
    table = Table([*header, f"Spiegelhalter’s{NBSP}z", "P", "Hosmer–Lemeshow χ² (df)", "P"] if tested else header)
    for model in view.question.models:
        if len(view.question.models) > 1 and view.index.with_risks(view.question.arms([model])):
            table.add_heading(view.names.model(model))
        for arm in view.index.with_risks(view.question.arms([model])):
            expected, tests = view.index.statistic(arm, "if_calibrated"), view.index.statistic(arm, "tests")
            cells = [
                view.show.number(x, name)
                for name in ("ece", "ici")
                for x in (view.index.estimate(arm, name).estimate, expected[name])
            ]
            if tested:
                cells += [fixed(tests["spiegelhalter_z"], 2), p_value(tests["spiegelhalter_p"])]
                cells += [f"{fixed(tests['hosmer_lemeshow'], 1)} ({tests['hosmer_lemeshow_df']:.0f})"]
                cells += [p_value(tests["hosmer_lemeshow_p"])]
            table.add(view.names.calibrator(arm.calibrator), *cells)
    return table
