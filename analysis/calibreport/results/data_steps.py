"""The steps that say how the data were read, and what they hold."""

from typing import Literal

from pydantic import Field

from calibreport.results.base import Sparse, Step
from calibreport.results.counts import Count
from calibreport.results.preparation import Prepared

SuppliedScale = Literal["probability", "percent", "logit", "survival", "score"]


class FileFacts(Sparse):
    format: str
    encoding: str = ""
    delimiter: str = ""
    sheet: str = ""
    title_rows: int = 0
    empty_rows: int = 0
    note_rows: int = 0
    declared_missing: dict[str, dict[str, int]] = {}
    encoding_guessed: bool = False
    header_rows: int = 1
    merged_cells: int = 0
    """The body's cells that took the value of their merged range."""
    hidden_rows: Count = 0
    hidden_columns: int = 0


class Exclusion(Sparse):
    """The rows that one eligibility rule left out."""

    rule: str
    reason: str
    n: Count
    unknown: Count
    """The further rows that lacked a value to judge it by."""


class TableStep(Step):
    """How one table was read, and which of its rows were left out."""

    file: FileFacts
    rows_read: Count
    no_outcome: Count
    no_prediction: Count
    n: int
    outcome: str
    class_counts: list[int]
    merged: list[list[str]] = []
    """Where the event is a list of labels: the table's labels of the non-events, and those of the events."""
    cluster: str | None
    n_units: int
    labels: dict[str, str]
    read_as_missing: dict[str, dict[str, Count]]
    respelled: dict[str, Count]
    percentages: list[str]
    decimal_comma: bool
    beyond_limit: dict[str, dict[Literal["below", "above"], Count]] = {}
    """For each column, the values beyond a detection limit."""
    typed_units: dict[str, dict[str, Count]] = {}
    """For each column in which some numbers were typed with its unit, that unit and their count."""
    detection_limit: Literal["half", "limit"] | None = None
    ineligible: list[Exclusion] = []
    incomplete: Count = 0
    """The rows that a complete-case analysis left out."""
    most_lacking: str = ""
    """The predictor that those rows lacked most often."""
    complete_case: bool = False
    prevalence: float | None = None
    """The population's event rate, if the rows are a case-control sample."""
    prepared: Prepared = Prepared()
    """Where rows were combined, `rows_read` counts the records that they made."""


class DataStep(TableStep):
    kind: Literal["data"] = "data"


class ExternalDataStep(TableStep):
    kind: Literal["external_data"] = "external_data"
    unseen: dict[str, Count]
    """For each predictor, the cells whose category the development data lack."""
    incomplete_rows: Count
    name: str = ""
    """If it is one of several sets."""


class DivisionStep(Step):
    """The development and the external data were parts of one table."""

    kind: Literal["division"] = "division"
    column: str = ""
    """The column whose labels, or whose years or dates, divided them."""
    term: str = ""
    """What was true of the external rows, unless labels named them."""
    development: list[str] = []
    external: list[str] = []
    """What the report calls the labels of each part."""
    periods: list[tuple[str, str]] = []
    """In a temporal validation: the first and last year, or month, of the development and of the external rows."""


class WeightsStep(Step):
    """The test rows were weighted: by a column, or else to the prevalence of each file that has one."""

    kind: Literal["weights"] = "weights"
    column: str = ""
    prevalence: float | None = None
    """If all test rows share it."""
    effective_n: float
    """Kish's, in the test data."""
    rate: float | None = None
    """The weighted event rate there."""


class EquationStep(Step):
    """A published equation or points score. It has a `SuppliedStep` too."""

    kind: Literal["equation"] = "equation"
    name: str
    method: Literal["equation", "points"]
    intercept: float
    terms: dict[str, float]
    bands: list[tuple[float, float]]
    """Each band's lowest total, and its risk."""
    columns: list[str]
    filled: Count
    """The rows in which a missing value was filled in."""
    refit: str
    ranked_by_total: bool = False
    """Whether its total, and not the risk of its band, ranked the rows."""
    baseline_survival: list[tuple[float | None, float]] = []
    """For a Cox model: each horizon, which for classes is None, and S0 in its risk 1 - S0^exp(sum)."""


class SuppliedStep(Step):
    kind: Literal["supplied"] = "supplied"
    name: str
    columns: list[str]
    scale: SuppliedScale
    masked: Count = 0
    """The rows in which a logit ruled a class out."""
    rescaled: Count = 0
    """The rows whose rounded probabilities were scaled to sum to 1."""
    runs: int = 1


class Predictor(Sparse):
    name: str
    levels: int | None
    missing: Count

    @property
    def parameters(self) -> int:
        return 1 if self.levels is None else self.levels - 1 + (self.missing != 0)


class PredictorsStep(Step):
    kind: Literal["predictors"] = "predictors"
    unnamed: list[str]
    n: int
    columns: list[Predictor]
    constant: list[str]
    identifiers: list[str] = []
    """The columns that were left out because they hold names, record numbers or dates."""
    incomplete_rows: Count
    parameters: int


class Group(Sparse):
    """A column of Table 1."""

    kind: Literal["all", "class", "development", "test", "place"]
    class_: int = Field(default=0, validation_alias="class", serialization_alias="class")
    n: Count
    name: str = ""
    """The name of a centre or an external set."""


class Variable(Sparse):
    """A row of Table 1. Each list of values has one entry a group."""

    name: str
    kind: Literal["numeric", "categorical", "risk", "score", "outcome"]
    missing: Count
    quartiles: list[list[float] | None] = []
    ranks: list[tuple[float, float] | None] = []
    """The mean and variance of its ranks among all the rows, which run from 0 to 1."""
    digits: int = 0
    levels: list[str | None] = []
    """None stands for the rarer categories together."""
    counts: list[list[Count]] = []
    known: list[Count] = []
    shares: list[list[float | None]] = []
    """Weighted, in place of the counts over the known."""
    standardised: float | None = None
    """The standardised difference between development and test data; the largest, between several places."""


class Described(Step):
    """A Table 1."""

    groups: list[Group]
    variables: list[Variable]
    left_out: int


class CharacteristicsStep(Described):
    kind: Literal["characteristics"] = "characteristics"


class PlacesStep(Described):
    """A Table 1 by centre or external set."""

    kind: Literal["places"] = "places"
