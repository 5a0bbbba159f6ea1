"""The keys of a study file. They are a public format: add to them, and never rename one."""

import json
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    model_validator,
)

from calibreport.core.errors import StudyError
from calibreport.core.text import fold, singular_and_plural
from calibreport.results import NONE, Author, Manuscript
from calibreport.results.modelling import Explanation
from calibreport.study.keys.arms import (
    CalibratorKeys,
    ModelKeys,
    PredictionKeys,
)
from calibreport.study.keys.horizons import problems_with_horizons
from calibreport.study.keys.paper import About, AuthorKeys, ReportKeys
from calibreport.study.keys.preparation import Ranges, Terms
from calibreport.study.keys.values import (
    Count,
    Horizon,
    Name,
    Real,
    Section,
    Share,
    Text,
    Texts,
    as_list,
    entries,
    short,
)


class Data(Section):
    path: Text | None = None
    """The file, relative to the study file."""
    sheet: Count | str | None = None
    """A workbook's sheet, by name or by position from 1."""
    encoding: str | None = None
    delimiter: str | None = None
    """One character, `tab` or `space`."""
    decimal: Literal[".", ","] | None = None
    header: Annotated[Count, Field(ge=1, le=10_000)] | None = None
    """The header's row, from 1."""
    missing: dict[Text, Texts] | Texts = []
    """Codes for a missing value: a list for all columns, or a list for each column."""
    detection_limit: Literal["half", "limit"] | None = None
    """What a value such as "<0.01" becomes. One such as ">500" is always the limit."""
    date_order: Literal["day_first", "month_first"] | None = None
    """For dates such as 04/03/2021, where no other date in the column settles it."""
    combine_by: Text | None = None
    """A column that names each case, if one has several rows. Each column's first value is taken."""
    take: dict[Text, Literal["first", "last", "highest"]] = {}
    """With `combine_by`: which of a case's values a column takes. `highest` suits numbers, dates and yes or dead."""


class ExternalData(Data):
    prevalence: Share | None = None
    """If this file is a case-control sample: its population's event rate."""


ExternalFile = Annotated[ExternalData, short("path", ExternalData)]


class OutcomeKeys(Section):
    column: Text
    event: Text | Annotated[list[Text], Field(min_length=1)] | None = None
    """The class whose risk is predicted, or a list of labels against all the others. 0/1 and yes/no need none."""
    label: Text | None = None
    """What the report calls the outcome."""
    verb: Text | None = None
    """What those with the event did, in the past tense, such as "died" or "were readmitted"."""
    classes: Texts | None = None
    """The classes, in the order of the prediction columns. With a list as `event`: every label that may occur."""
    time: Text | None = None
    """For a time to an event: the column of durations. `column` then holds each row's status at that time."""
    time_unit: Name | None = None
    """Such as years."""
    censored: Texts = []
    competing: Texts = []
    """The status codes of censoring, and of events that rule the event out."""
    censoring_by: Text | None = None
    """In place of the predicted risk, a column within whose levels or fifths censoring is estimated; or `none`."""


class DesignKeys(Section):
    kind: Literal["holdout", "nested_cv", "cross_fit", "column", "external", "by_group", "optimism"]
    test: Share | Texts | None = None
    """For holdout: the share of test rows (0.3). For column: the labels that mean test.

    For external, in place of a second file: the labels in `column` of the external rows, or a term that is true of
    them, such as "year >= 2018".
    """
    folds: Annotated[Count, Field(ge=2, le=100)] | None = None
    """For nested_cv: ten, or down to five if a class is that rare. For cross_fit and `update`: five."""
    repeats: Annotated[Count, Field(ge=1, le=100)] = 1
    replicates: Annotated[Count, Field(ge=2, le=10_000)] = 200
    """For optimism: how often the whole pipeline is repeated."""
    data: ExternalFile | None = None
    """For external: the file of test data."""
    sets: Annotated[dict[Name, ExternalFile], Field(min_length=1, max_length=30)] | None = None
    """For external, in place of `data`: several named files, which are never pooled into a conclusion."""
    update: bool = False
    """For external: cross-fit the calibrators within each external set."""
    column: Text | None = None
    """For column: each row's role. For by_group: its centre. For external: its trial, site or year."""
    train: Texts | None = None
    """For column: the labels that mean train. For external: those of the development rows, by default all others."""
    calibration: Texts | None = None
    """For nested_cv: `cv` (the default) or `fold`. For column: the labels that mean calibration."""


class RuleKeys(Section):
    where: Text
    """Who stays in, such as "age >= 18"."""
    otherwise: Text | None = None
    """What the report calls the others, such as "younger than 18"."""


class MissingKeys(Section):
    method: Literal["median", "complete_case", "multiple"] = "median"
    imputations: Annotated[Count, Field(ge=2, le=200)] = 10
    """How many, for the method `multiple`. Given alone, it asks for that method."""

    @model_validator(mode="before")
    @classmethod
    def _imputing(cls, keys: object) -> object:
        return {"method": "multiple"} | keys if isinstance(keys, dict) and "imputations" in keys else keys


class WidthKeys(Section):
    """The widths of the 95% intervals that a validation should reach."""

    oe_ratio: Annotated[float, Field(gt=0, le=5)] = 0.2
    calibration_slope: Annotated[float, Field(gt=0, le=5)] = 0.2
    auc: Share = 0.1


class SampleSizeKeys(Section):
    auc: Annotated[float, Field(gt=0.5, lt=1)] | None = None
    """The AUC that you anticipated before seeing any result."""
    r2: Share | None = None
    """In place of `auc`: the Cox-Snell R²."""
    widths: WidthKeys = WidthKeys()


class SubgroupKeys(Section):
    column: Text
    cuts: Annotated[list[Real], BeforeValidator(as_list), Field(min_length=1, max_length=20)] | None = None
    """For a number: where each further group begins."""


class ThresholdKeys(Section):
    sensitivity: Annotated[float, Field(gt=0, le=1)]


class Tuning(Section):
    measure: Literal["log_loss", "auc"] = "log_loss"
    folds: Annotated[Count, Field(ge=2, le=100)] = 3


class BinKeys(Section):
    count: Annotated[Count, Field(ge=2, le=1000)] = 10
    kind: Literal["quantile", "width"] = "quantile"


class Bootstrap(Section):
    replicates: Annotated[Count, Field(ge=20, le=100_000)] = 2000
    level: Annotated[float, Field(ge=0.5, lt=1, strict=True)] = 0.95
    refit: Literal["auto", "calibrator", "none"] = "auto"
    """Whether each replicate refits the calibrator. `auto` does so where calibration rows are also test rows."""


MOST_MODELS = 50
"""Fitted, published and supplied ones together."""
MOST_CALIBRATORS = 20
_PROSE = ("title", "authors", "keywords", "labels", "levels", "unit", "about", "report")


def _problems_with_names(key: str, names: list[str], most: int, reserved: str | None = None) -> Iterator[StudyError]:
    if len(names) > most:
        yield StudyError(key, f"there are {len(names):,}, more than the limit of {most}", "List fewer.")
    elif taken := [name for at, name in enumerate(names) if fold(name) in (reserved, *map(fold, names[:at]))]:
        yield StudyError(key, f"the name {taken[0]!r} is taken", "Give each entry its own `name`.")


class Study(Section):
    """A calibreport study."""

    title: Text | None = None
    authors: entries("name", AuthorKeys) = []  # type: ignore[valid-type]
    keywords: Texts = []
    data: Annotated[Data, short("path", Data)] = Data()
    valid: Ranges = {}
    """For a column, its lowest and highest possible value, or null for an open end. Others are missing."""
    derive: Terms = {}
    """New columns, in order, each with its term, such as `weight / height^2` or `days_between(surgery, last_seen)`."""
    outcome: Annotated[OutcomeKeys, short("column", OutcomeKeys)]
    horizons: Annotated[
        list[Horizon], BeforeValidator(as_list, json_schema_input_type=Horizon | list[Horizon]), Field(max_length=10)
    ] = []
    """With `outcome.time`: the times by which the event is predicted, in the same unit."""
    predictors: Texts | None = None
    """The predictors. By default, every column that has no other role."""
    exclude: Texts = []
    categorical: Texts = []
    """Numeric columns that hold codes for categories."""
    labels: dict[Text, Text] = {}
    """What the report calls each column."""
    levels: dict[Text, dict[Text, Text] | Texts] = {}
    """For a column, its categories in the order to print, as a list or as {value: what the report calls it}."""
    characteristics: Texts | None = None
    """The columns that Table 1 describes. By default, the predictors and subgroups."""
    models: entries("kind", ModelKeys) = [ModelKeys(kind="logistic"), ModelKeys(kind="gradient_boosting")]  # type: ignore[valid-type]
    predictions: entries("column", PredictionKeys) = []  # type: ignore[valid-type]
    """Predictions made elsewhere, beside `models` or in their place."""
    calibrators: entries("kind", CalibratorKeys) | None = None  # type: ignore[valid-type]
    """By default platt, temperature and isotonic; for several classes, temperature. [] for none."""
    design: Annotated[DesignKeys, short("kind", DesignKeys)] | None = None
    """By default nested_cv for models and cross_fit for predictions."""
    tuning: Tuning = Tuning()
    threshold: Share | Literal["youden"] | ThresholdKeys | None = None
    """A row is positive when its risk is at or above this: by default the development rows' event rate, rounded.

    It can also be chosen on the calibration rows.
    """
    thresholds: Annotated[list[Share], BeforeValidator(as_list), Field(max_length=20)] = []
    """Further thresholds, which also cut the risks into bands."""
    include: entries("where", RuleKeys) = []  # type: ignore[valid-type]
    """Eligibility rules, applied in order."""
    missing: Annotated[MissingKeys, short("method", MissingKeys)] | None = None
    """What is done about missing predictors. By default, `multiple` with `regression` or `cox`, or else `median`."""
    explain: Annotated[
        list[Explanation], BeforeValidator(as_list, json_schema_input_type=Explanation | list[Explanation])
    ] = []
    """Ways to explain the fitted models."""
    sample_size: SampleSizeKeys | None = None
    """Reports Riley's sample sizes, as the aim development always does."""
    weights: Text | None = None
    """A column of sampling weights."""
    prevalence: Share | None = None
    """If `data` is a case-control sample: the population's event rate. An external file has a key of its own."""
    clip: Annotated[float, Field(ge=1e-15, le=0.25)] | None = None
    """For logs and logits, risks are kept this far from 0 and 1. By default, 0 and 1 move by half their resolution."""
    bins: BinKeys = BinKeys()
    """The groups of the expected calibration error. What is set here applies to the top-label ECE too."""
    bootstrap: Bootstrap = Bootstrap()
    cluster: Text | None = None
    """A column whose rows stay together in every split and resample."""
    duplicates: Literal["together", "independent"] = "together"
    """Exact copies of a row stay together in every split and resample, unless they are different people."""
    subgroups: entries("column", SubgroupKeys) = []  # type: ignore[valid-type]
    unit: Annotated[Texts, Field(min_length=1, max_length=2)] = ["participant"]
    """What a row is, such as `image`; or its singular and plural, such as [woman, women]."""
    about: About = About()
    report: ReportKeys = ReportKeys()
    seed: Annotated[Count, Field(ge=0)] = 666

    def clashes(self) -> Iterator[StudyError]:
        """The keys that leave it unclear how to read the data. The plan checks all the others."""
        yield from problems_with_horizons(self)
        for key in self.prevalence_keys if self.weights else ():
            yield StudyError(key, "the study also has `weights`", "Keep one of the two.")
        if not self.predictions and not self.models:
            yield StudyError("models", "the list is empty", "Name a model, or give `predictions`.")
        if self.predictors is not None and self.exclude:
            yield StudyError("exclude", "the study also has `predictors`", "Keep one of the two.")
        yield from _problems_with_names("models" if self.listed else "predictions", self.names, MOST_MODELS)
        calibrators = [entry.arm for entry in self.calibrators or []]
        yield from _problems_with_names("calibrators", calibrators, MOST_CALIBRATORS, reserved=NONE)

    @property
    def listed(self) -> list[ModelKeys]:
        """The entries of `models`. Their default does not apply beside `predictions`."""
        if "models" in self.model_fields_set:
            return self.models
        timed = [ModelKeys(kind="cox"), ModelKeys(kind="random_forest")]
        return [] if self.predictions else timed if self.outcome.time else self.models

    @property
    def external(self) -> dict[str, tuple[str, ExternalData]]:
        if not (design := self.design):
            return {}
        sets = {name: (f"design.sets.{name}", data) for name, data in (design.sets or {}).items()}
        return {"": ("design.data", design.data)} if design.data else sets

    @property
    def prevalence_keys(self) -> list[str]:
        """The keys that state a prevalence."""
        keys = [f"{key}.prevalence" for key, data in self.external.values() if data.prevalence]
        return ["prevalence", *keys] if self.prevalence else keys

    @property
    def names_of_parts(self) -> dict[str, str]:
        """The `levels` of the column whose labels say which rows are external."""
        column = self.design.column if self.design and self.design.kind == "external" else None
        return next((names for name, names in self.manuscript().levels.items() if fold(name) == fold(column or "")), {})

    @property
    def coded_characteristics(self) -> list[str]:
        """The `characteristics` for which `levels` lists more than two values, which makes them categories."""
        coded = {fold(column) for column, names in self.manuscript().levels.items() if len(names) > 2}
        return [column for column in self.characteristics or () if fold(column) in coded]

    @property
    def chooses_threshold(self) -> bool:
        """Whether a rule chooses the threshold on the calibration rows."""
        return not isinstance(self.threshold, float | None)

    @property
    def primary_horizon(self) -> float | None:
        return self.report.primary_horizon or max(self.horizons, default=None)

    @property
    def fits(self) -> bool:
        return any(not entry.published or entry.refit for entry in self.listed)

    @property
    def fitted(self) -> list[str]:
        """The names of the models that the study fits."""
        return [entry.refitted or entry.arm for entry in self.listed if entry.refit or not entry.published]

    @property
    def names(self) -> list[str]:
        """The names of all the models, in order."""
        names = [name for entry in self.listed for name in (entry.arm, entry.refitted) if name]
        return [*names, *(entry.arm for entry in self.predictions)]

    def manuscript(self) -> Manuscript:
        unit, units = self.unit if len(self.unit) == 2 else singular_and_plural(self.unit[0])
        return Manuscript(
            title=self.title,
            authors=[
                Author(
                    **author.model_dump(exclude={"affiliation"}),
                    affiliation=next(iter(author.affiliation), None),
                    further_affiliations=author.affiliation[1:],
                )
                for author in self.authors
            ],
            keywords=self.keywords,
            submission=self.report.submission is not False,
            blind=getattr(self.report.submission, "blind", False),
            outcome_label=self.outcome.label,
            outcome_verb=self.outcome.verb,
            humans=[entry.arm for entry in self.predictions if entry.human],
            labels=self.labels,
            levels={
                column: named if isinstance(named, dict) else {value: value for value in named}
                for column, named in self.levels.items()
            },
            unit=unit,
            units=units,
            about={key: text for key, text in self.about.model_dump().items() if text and text.strip()},
            **self.report.model_dump(exclude={"submission"}),
        )

    def analysis_settings(self) -> dict[str, Any]:
        """Everything that can change a number, but for the data's own bytes."""
        prose: dict[str, Any] = dict.fromkeys(_PROSE, True)
        settings = self.model_dump(
            exclude=prose | {"outcome": {"label", "verb"}, "predictions": {"__all__": {"human"}}}
        )
        settings |= {"bins": self.bins.model_dump(exclude_unset=True), "names": self.names}
        settings |= {"primary_horizon": self.primary_horizon, "parts": self.names_of_parts}
        settings |= {"coded": self.coded_characteristics}
        return settings | {"thresholds": self.listed_thresholds, "small_cells": self.report.small_cells}

    @property
    def listed_thresholds(self) -> tuple[float, ...]:
        """The thresholds of their table and of the bands. A stated `threshold` is one of them."""
        stated = [self.threshold] if isinstance(self.threshold, float) else []
        return tuple(sorted({*self.thresholds, *stated})) if self.thresholds else ()


def schema_text() -> str:
    """The study file's JSON Schema."""
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Study.model_json_schema()}
    return json.dumps(schema, indent=1) + "\n"
