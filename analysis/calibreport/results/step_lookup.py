"""Looks up the steps of `Results` by their kind."""

import functools
import itertools
import operator
from collections import Counter
from typing import Any

from calibreport.core.text import fold
from calibreport.results import data_steps, modelling, redundancy, steps
from calibreport.results.alerts import Alert
from calibreport.results.data_steps import ExternalDataStep
from calibreport.results.follow_up import FollowUpStep
from calibreport.results.store import Results


def scores_among(results: Results) -> list[str]:
    """The names of the supplied predictions that are scores, and so give no risks of their own."""
    return [step.name for step in results.steps_of(data_steps.SuppliedStep) if step.scale == "score"]


def merged_labels(results: Results) -> list[list[str]]:
    """The labels of the non-events and of the events in all the tables, if the event is a list of labels."""
    tables = [step.merged for step in results.steps if isinstance(step, data_steps.TableStep) and step.merged]
    groups: list[list[str]] = []
    for by_table in zip(*tables, strict=True):
        spellings: dict[str, str] = {}
        for label in itertools.chain(*by_table):
            spellings.setdefault(fold(label), label)
        groups.append(list(spellings.values()))
    return groups


def outcome_labels(results: Results) -> list[str]:
    """The values of the outcome's column that the report may name."""
    if follow_up := results.step_of(FollowUpStep):
        return list(itertools.chain(*follow_up.codes.values()))
    return list(itertools.chain(*merged_labels(results))) or results.classes


def _pooled(first: ExternalDataStep, second: ExternalDataStep) -> ExternalDataStep:
    """One nameless step that sums two external sets' counts of rows."""
    counts = ("rows_read", "no_outcome", "no_prediction", "incomplete", "n", "n_units", "incomplete_rows")
    sums: dict[str, Any] = {name: getattr(first, name) + getattr(second, name) for name in counts}
    sums["class_counts"] = list(map(operator.add, first.class_counts, second.class_counts))
    sums["ineligible"] = [
        rule.model_copy(update={"n": rule.n + other.n, "unknown": rule.unknown + other.unknown})
        for rule, other in zip(first.ineligible, second.ineligible, strict=True)
    ]
    sums["unseen"] = dict(Counter(first.unseen) + Counter(second.unseen))
    return first.model_copy(update=sums | {"name": ""})


class Steps:
    """The steps by kind. A kind that occurs once is that step, or None where it may be absent."""

    def __init__(self, results: Results) -> None:
        (self.data,) = results.steps_of(data_steps.DataStep)
        (self.design,) = results.steps_of(steps.DesignStep)
        (self.measures,) = results.steps_of(steps.MeasuresStep)
        (self.characteristics,) = results.steps_of(data_steps.CharacteristicsStep)
        (self.bootstrap,) = results.steps_of(steps.BootstrapStep)
        self.externals = results.steps_of(ExternalDataStep)
        self.external = functools.reduce(_pooled, self.externals) if self.externals else None
        self.weights = results.step_of(data_steps.WeightsStep)
        self.table_one = results.step_of(data_steps.PlacesStep) or self.characteristics
        self.equations = results.steps_of(data_steps.EquationStep)
        self.predictors = results.step_of(data_steps.PredictorsStep)
        self.copies = results.step_of(redundancy.CopiesStep)
        self.determined = results.steps_of(redundancy.DeterminedStep)
        self.division = results.step_of(data_steps.DivisionStep)
        self.tuning = results.step_of(steps.TuningStep)
        self.optimism = results.step_of(steps.OptimismStep)
        self.sample_size = results.step_of(modelling.SampleSizeStep)
        self.imputation = results.step_of(modelling.ImputationStep)
        self.explanation = results.step_of(modelling.ExplanationStep)
        self.final_fits = {step.name: step for step in results.steps_of(modelling.FinalFitStep)}
        self.follow_up = results.step_of(FollowUpStep)
        self.alerts = results.steps_of(Alert)
        self.supplied = results.steps_of(data_steps.SuppliedStep)
        self.subgroups = results.steps_of(steps.SubgroupStep)
        self.models = results.steps_of(steps.ModelStep)
        self.calibrators = results.steps_of(steps.CalibratorStep)
        self.arms = results.steps_of(steps.ArmStep)
        self.overlaps = results.steps_of(steps.OverlapStep)
        self.refits = results.steps_of(steps.RefitStep)
        self.apparent_fits = results.steps_of(steps.ApparentFitStep)
        self.scores = scores_among(results)
        self.merged_labels = merged_labels(results)

    @property
    def fitted(self) -> list[str]:
        """The names of the models that the study fitted."""
        return [step.name for step in self.models]

    @property
    def flexible(self) -> list[str]:
        """The names of the fitted models that are not linear."""
        return [step.name for step in self.models if not step.linear]

    def calibrator(self, name: str) -> steps.CalibratorStep:
        return next(step for step in self.calibrators if step.name == name)
