"""Tables of measures beyond the main one."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from calibreport.report.numbers import fixed, p_value
from calibreport.report.tables import titles
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.results import CORRECTED, NONE, Arm, Estimate
from calibreport.results.records import BETWEEN_RUNS, Topic


def every_measure(view: View, arms: list[Arm]) -> Table:
    """Arms of one model side by side. Differences and other partitions follow, for the main measures."""
    index, words = view.index, view.words
    table = Table([words("tables.measure")])
    printed: list[list[Estimate | None]] = []

    def add_section(heading: str, measures: list[str], record_of: Callable[[Arm, str], Estimate | None]) -> None:
        offered = [name for name in measures if index.offers(arms[-1], name)]
        if offered:
            table.add_heading(words(f"tables.{heading}"))
        for name in offered:
            records = [record_of(arm, name) for arm in arms]
            printed.append(records)
            cells = (table.result(view, record) if record else "" for record in records)
            table.add(titles.of_measure(view, name), *cells)

    def difference(arm: Arm, measure: str) -> Estimate | None:
        return None if arm.calibrator == NONE else index.difference(arm, measure)

    if view.layout.style.topics:
        for topic in get_args(Topic):
            measures = [name for name, info in index.measures.items() if info.topic == topic]
            add_section(f"topics.{topic}", measures, index.estimate)
    else:
        add_section("performance.all", list(index.measures), index.estimate)
    main = list(dict.fromkeys([view.question.primary_measure, *index.headline.main, index.headline.classifying]))
    if arms[-1].calibrator != NONE and index.has_risks(Arm(arms[0].model, NONE)):
        compared = [name for name in index.available(*main) if name != "calibration_intercept"]
        add_section("performance.from_uncalibrated", compared, difference)
    headings = {CORRECTED: "samples.corrected"} if index.out_of_bag else {}
    headings["train"] = "samples.apparent" if index.corrected else "samples.training"
    headings[BETWEEN_RUNS] = "performance.between_runs"
    for partition, heading in headings.items():
        if index.has(arms[0], "auc", partition):
            add_section(heading, main, partial(index.estimate, partition=partition))
    for at, arm in enumerate(arms):
        has_stages = view.question.calibrators
        title = view.names.calibrator(arm.calibrator) if has_stages else words(f"tables.samples.{index.partition}")
        table.header.append(titles.over(view, title, (records[at] for records in printed)))
    return table


def calibrator_comparison(view: View, models: list[str]) -> Table:
    """Each calibrator's paired differences from the uncalibrated model."""
    measures = view.layout.compared_measures
    arms = view.question.arms(models, view.question.calibrators)
    differences = {name: [view.index.difference(arm, name) for arm in arms] for name in measures}
    header = [titles.over(view, titles.of_difference(view, name), differences[name]) for name in measures]
    table = Table([view.words("tables.calibrator"), *header])
    columns = [table.column(view, differences[name]) for name in measures]
    for arm, *cells in zip(arms, *columns, strict=True):
        if len(view.question.models) > 1 and arm.calibrator == view.question.calibrators[0]:
            table.add_heading(view.names.model(arm.model))
        table.add(view.names.calibrator(arm.calibrator), *cells)
    return table


def _tests(view: View, arm: Arm) -> list[str]:
    tests = view.index.statistic(arm, "tests")
    statistic, freedom = fixed(tests["hosmer_lemeshow"], 1), fixed(tests["hosmer_lemeshow_df"], 0)
    return [
        fixed(tests["spiegelhalter_z"], 2),
        p_value(tests["spiegelhalter_p"]),
        view.words("absent.undefined")
        if tests["hosmer_lemeshow"] is None
        else view.words("bracketed", text=statistic, aside=freedom),
        p_value(tests["hosmer_lemeshow_p"]),
    ]


def calibration_checks(view: View) -> Table:
    """Each arm's calibration errors beside those of perfect calibration, and the classical tests."""
    index, question, words = view.index, view.question, view.words
    has_tests = any(index.statistic(arm, "tests") for arm in question.arms())
    errors = ("ece", "ici")
    table = Table([words("tables.calibrator") if question.calibrators else titles.of_models(view)])
    for title in map(view.show.title, errors):
        table.header += [title, words("tables.checks.expected", measure=title)]
    if has_tests:
        for test in ("spiegelhalter", "hosmer_lemeshow"):
            table.header += [words(f"tables.checks.{test}"), words("tables.p")]
    for model in question.models:
        arms = index.with_risks(question.arms([model]))
        if arms and question.calibrators and len(question.models) > 1:
            table.add_heading(view.names.model(model))
        for arm in arms:
            expected = index.statistic(arm, "if_calibrated")
            cells = [view.names.calibrator(arm.calibrator) if question.calibrators else view.names.model(model)]
            for name in errors:
                cells += (
                    view.show.number(value, name) for value in (index.estimate(arm, name).estimate, expected[name])
                )
            table.add(*cells, *(_tests(view, arm) if has_tests else []))
    return table
