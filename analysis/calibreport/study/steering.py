"""The names in `report.measures`, `report.per` and `report.captions` that are known to be wrong before any fit.

What only the results can tell, such as whether selection kept a predictor, is left to the render.
"""

import re
from collections.abc import Iterator, Sequence

from calibreport.core.arrays import IntArray
from calibreport.core.dataset import Dataset
from calibreport.core.errors import StudyError, suggest
from calibreport.core.outcomes import OutcomeKind
from calibreport.core.text import fold
from calibreport.models.formula import Formula
from calibreport.models.learner import Learner
from calibreport.models.preprocess import Columns, levels_of
from calibreport.results.headlines import HEADLINES
from calibreport.study.schema import DesignKeys, Study
from calibreport.tasks.base import Task

DISPLAYS = {
    "": """
        tbl-characteristics tbl-performance tbl-performance-2 fig-calibration fig-confusion fig-flow fig-design
        stbl-characteristics stbl-missing stbl-measures-1-1 stbl-provenance stbl-checklist stbl-folds stbl-tuning
        stbl-equation-1 sfig-calibration-1 sfig-confusion-1 sfig-isotonic-1 sfig-training-calibration-1
        sfig-training-confusion-1""",
    "one event to predict": "fig-roc fig-decision",
    "two classes and no time": "sfig-precision-recall stbl-checks",
    "three or more classes": "fig-classes sfig-classes stbl-classes-1 stbl-class-parameters",
    "a time to an event": "fig-incidence tbl-follow-up stbl-equation-1-competing stbl-equation-1-baselines",
    "several horizons": "tbl-horizons tbl-horizons-2 fig-horizons",
    "several models": "tbl-models fig-models",
    "a fitted model": "tbl-odds-ratios tbl-odds-ratios-2 fig-nomogram fig-nomogram-2 stbl-selection",
    "a model of `kind: regression`": "fig-odds-ratios fig-odds-ratios-2",
    "a fitted Cox model": "tbl-hazard-ratios tbl-hazard-ratios-2 fig-hazard-ratios fig-hazard-ratios-2",
    "`splines`": "fig-splines fig-splines-2",
    "a calibrator": "tbl-calibrators fig-calibrators tbl-parameters fig-temperature stbl-calibrators stbl-parameters",
    "`thresholds`": "tbl-thresholds tbl-bands",
    "`subgroups`": "fig-subgroups stbl-subgroups-1 sfig-subgroups-1",
    "`explain`": "fig-importance fig-dependence stbl-importance",
    "the design `by_group`": "fig-centres tbl-centres stbl-centres-1 sfig-centres-1",
    "the design `optimism`": "fig-instability",
}
"""The label of every table and figure in `statements`, under what a study needs for it. A number stands for any."""


def _needs_met(study: Study, design: DesignKeys, kind: OutcomeKind) -> dict[str, bool]:
    """For each heading of `DISPLAYS`, whether the study has that."""
    return {
        "": True,
        "one event to predict": kind != "multiclass",
        "two classes and no time": kind == "binary",
        "three or more classes": kind == "multiclass",
        "a time to an event": kind == "survival",
        "several horizons": len(study.horizons) > 1,
        "several models": len(study.names) > 1,
        "a fitted model": study.fits,
        "a model of `kind: regression`": any(keys.kind == "regression" for keys in study.listed),
        "a fitted Cox model": any(
            keys.kind == "cox" or (keys.refit and keys.baseline_survival) for keys in study.listed
        ),
        "`splines`": any(keys.splines for keys in study.listed),
        "a calibrator": study.calibrators != [],
        "`thresholds`": bool(study.thresholds),
        "`subgroups`": bool(study.subgroups),
        "`explain`": bool(study.explain),
        "the design `by_group`": design.kind == "by_group",
        "the design `optimism`": design.kind == "optimism",
    }


def without_numbers(label: str) -> str:
    """What the labels of like displays have in common.

    >>> without_numbers("stbl-measures-2-13")
    'stbl-measures-#-#'
    """
    return re.sub(r"(?<=-)[1-9]\d*\b", "#", label)


def wrong_captions(study: Study, design: DesignKeys, kind: OutcomeKind) -> Iterator[StudyError]:
    """The labels that no report has, or that this study's cannot have."""
    is_met = _needs_met(study, design, kind)
    needs = {without_numbers(label): need for need, labels in DISPLAYS.items() for label in labels.split()}
    possible = [label for need, labels in DISPLAYS.items() if is_met[need] for label in labels.split()]
    for label in study.report.captions:
        need = needs.get(without_numbers(label))
        if need is None:
            yield StudyError("report.captions", f"the report has no {label!r}", suggest(label, possible))
        elif not is_met[need]:
            yield StudyError("report.captions", f"the report has no {label!r}, which needs {need}", "Remove it.")


def wrong_measures(study: Study, design: DesignKeys, dataset: Dataset, task: Task) -> Iterator[StudyError]:
    """The measures that this outcome lacks, or that this design does not estimate."""
    uncorrected = HEADLINES[dataset.outcome.kind].errors if design.kind == "optimism" else ()
    offered = [measure.name for measure in task.offered(dataset) if measure.name not in uncorrected]
    for name in study.report.measures or ():
        if name in uncorrected:
            yield StudyError(
                "report.measures", f"optimism correction gives no {name!r}", "Remove it, or use nested_cv."
            )
        elif name not in offered:
            yield StudyError("report.measures", f"these results have no {name!r}", suggest(name, offered))


def wrong_levels(study: Study, dataset: Dataset) -> Iterator[StudyError]:
    """The predictors whose codes `levels` names, though the models would take them for amounts."""
    counted = {fold(str(name)) for name in (*study.coded_characteristics, *dataset.subgroups)}
    numbers = {
        fold(str(name)) for name, column in dataset.features.select_dtypes("number").items() if column.nunique() > 2
    }
    for name in study.levels:
        if fold(name) in numbers - counted:
            yield StudyError("levels", f"the predictor {name!r} is read as a number", "List it under `categorical`.")


def _straight_predictors(learner: Learner, dataset: Dataset, rows: IntArray) -> list[str]:
    """The predictors whose ratio is per unit, if the learner is linear, is fitted to `rows` and keeps them all."""
    if not learner.estimator.linear or learner.estimator.from_margin:
        return []
    formula = learner.encoder if isinstance(learner.encoder, Formula) else Formula()
    features = dataset.features[list(learner.predictors)].iloc[rows]
    columns = Columns(levels_of(features))
    inputs = formula.inputs(columns.levels, columns.transform(features))
    return [given.name for given in inputs if given.is_straight]


def wrong_steps(study: Study, learners: Sequence[Learner], dataset: Dataset, rows: IntArray) -> Iterator[StudyError]:
    """The names in `report.per` that have no ratio per unit. `rows` are those of the final fit."""
    if not study.report.per:
        return
    names = (name for learner in learners for name in _straight_predictors(learner, dataset, rows))
    straight = {fold(name): name for name in names}
    for name in study.report.per:
        if fold(name) not in straight:
            hint = suggest(name, straight.values()) if straight else "Remove it."
            yield StudyError("report.per", f"{name!r} is no numeric predictor with a straight-line effect", hint)
