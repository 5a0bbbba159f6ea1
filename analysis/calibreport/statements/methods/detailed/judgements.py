"""The rules by which the text draws conclusions, the tests behind them, the masking of counts, and the software."""

from collections.abc import Iterator

from calibreport.reading import curve
from calibreport.reading.binary import WIDE, BinaryReading
from calibreport.results.question import is_coarse
from calibreport.results.records import FEWEST_IN_LEVEL
from calibreport.statements import cohort
from calibreport.statements.base import BREAK, Items, Say, See
from calibreport.statements.methods import shared
from calibreport.statements.methods.detailed.measures import named_arm
from calibreport.statements.paper import Paper

_LIBRARIES = {"numpy": "NumPy", "pandas": "pandas", "scipy": "SciPy", "scikit-learn": "scikit-learn"}
"""How each library spells its own name."""


def judgements(paper: Paper) -> Items:
    yield from _of_differences(paper)
    yield from _of_calibration(paper)
    if shared.has_useful_range(paper):
        thresholds = paper.main.lead.index.curve(paper.main.question.primary, "decision_band")["threshold"]
        method = "corrected" if paper.index.corrected else "percentile"
        yield Say("methods/details/judgements.useful", lowest=thresholds[0], highest=thresholds[-1], method=method)
    yield BREAK
    yield from _of_strata(paper)
    yield BREAK
    yield from _of_descriptions(paper)


def _of_descriptions(paper: Paper) -> Iterator[Say]:
    """How the Results pick the variables that they name."""
    omitted = paper.manuscript.omit
    gaps = cohort.gaps_by_outcome(paper) or cohort.gaps_between_classes(paper)[1] or cohort.gaps_from_development(paper)
    if "participants" not in omitted and gaps:
        yield Say("methods/details/judgements.largest_gaps", size=cohort.NOTABLE)
    models = [] if "model" in omitted else paper.final.described
    ratios = [ratio for model in models for ratio in paper.final.ratios(model)]
    if any(ratio.lower and ratio.upper and not ratio.lower <= 1 <= ratio.upper for ratio in ratios):
        yield Say("methods/details/judgements.strongest")
    if any(map(paper.final.penalised, models)):
        yield Say("methods/details/judgements.largest_effects")
    if any(ratio.nonlinear_p_value is not None for ratio in ratios):
        yield Say("methods/details/judgements.curved", alpha=1 - paper.steps.bootstrap.level)


def _of_differences(paper: Paper) -> Iterator[Say]:
    index, question, lead = paper.index, paper.question, paper.main.lead
    if measures := shared.compared_measures(paper):
        if question.calibrators:
            measures += ["log_loss", "brier", *index.headline.errors]
        yield Say("methods/details/judgements.similar", margins=shared.margins(paper, measures))
        yield Say("methods/details/judgements.better")
    beyond = {"models": paper.layout.further, "calibrators": question.calibrators[1:], "sets": paper.sets[1:]}
    if further := [code for code, members in beyond.items() if members]:
        yield Say("methods/details/judgements.exploratory", further=further)
    if lead.reading.overall:
        yield Say("methods/details/judgements.hotelling", measure=lead.reading.overall.measure)


def _of_calibration(paper: Paper) -> Iterator[Say]:
    index, question, reading = paper.index, paper.question, paper.reading
    if not shared.judges_calibration(paper):
        return
    if not isinstance(reading, BinaryReading):
        yield Say("methods/details/judgements.miscalibrated", margin=reading.margin("top_label_ece").size)
        if any(step.method == "temperature" for step in paper.steps.calibrators):
            yield Say("methods/details/judgements.confidence")
        if shared.has_results_by_class(paper):
            yield Say("methods/details/judgements.most_classes")
        return
    yield Say("methods/details/judgements.mean_and_spread")
    yield Say("methods/details/judgements.uncertain", lowest=1 / WIDE, highest=WIDE)
    arms = question.arms(question.featured, question.first_calibrators)
    slopes = {
        arm: paper.lead.index.estimate(arm, "calibration_slope").estimate
        for arm in arms
        if is_coarse(paper.lead.index, arm)
    }
    if coarse := [named_arm(paper, arm) for arm, slope in slopes.items() if slope and slope > 1]:
        yield Say("methods/details/judgements.coarse", arms=coarse)
    if not index.corrected:
        sharing: dict[float, list[str]] = {}
        for name in index.headline.errors:
            sharing.setdefault(reading.margin(name).size, []).append(name)
        limits = [Say("methods/details/judgements.limit", size=size, measures=names) for size, names in sharing.items()]
        yield Say("methods/details/judgements.shape", limits=limits)
        margin = curve.MARGINS * reading.margin("ici").size
        yield Say(
            "methods/details/judgements.strayed",
            margin=margin,
            widths=curve.WIDTHS,
            fewest=curve.FEWEST,
            rows=curve.FEWEST_ROWS,
        )


def _of_strata(paper: Paper) -> Iterator[Say]:
    steps, reading = paper.steps, paper.reading
    if columns := shared.subgroup_columns(paper):
        yield Say("methods/details/judgements.subgroups", columns=columns)
    for step in steps.subgroups:
        if step.missing and step.column in columns:
            yield Say("methods/details/judgements.without_level", column=step.column, n=step.missing)
    if not (strata := shared.tested_strata(paper)):
        return
    tests = [*reading.strata(paper.layout.levels()).tests, *reading.between_sets]
    measures = list(dict.fromkeys(test.measure for test in tests))
    yield Say("methods/details/judgements.cochran", strata=strata, measures=measures)
    has_event = paper.evaluation.tested.events is not None
    if has_event:
        yield Say("methods/details/judgements.too_few_events", fewest=FEWEST_IN_LEVEL)
    else:
        yield Say("methods/details/judgements.too_few", fewest=FEWEST_IN_LEVEL)
    if "centres" in strata and has_event and (steps.fitted or paper.question.calibrators):
        yield Say("methods/details/judgements.shared_fits")
    if len(tests) > 1:
        yield Say("methods/details/judgements.one_test")


def privacy(paper: Paper) -> Items:
    if fewest := paper.manuscript.small_cells:
        yield Say("methods/details/judgements.bounds", most=fewest - 1, fewest=fewest)
        yield Say("methods/details/judgements.withheld")
    elif paper.evaluation.noted("small_group"):
        yield Say("methods/details/judgements.small_groups", fewest=FEWEST_IN_LEVEL)


def software(paper: Paper) -> Items:
    versions = paper.index.results.provenance.versions
    libraries = [
        Say("methods/details/judgements.library", name=_LIBRARIES.get(name, name), version=version)
        for name, version in versions.items()
        if name not in ("Python", "calibreport")
    ]
    ours = {"calibreport": versions["calibreport"], "python": versions["Python"]}
    yield Say("methods/details/judgements.software", **ours, libraries=libraries, see=See("stbl-provenance"))
