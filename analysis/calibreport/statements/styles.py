"""How much fits into a table or figure, and which kinds of figure show each task."""

from dataclasses import dataclass

from calibreport.core.outcomes import OutcomeKind

TABLE_ONE_ROWS = 25
"""The variables of Table 1 that stand in the main text."""

MOST_HEADLINES = 4
"""The models whose results the abstract gives one by one."""

MOST_SETS = 4
"""The external sets that fit across one table, and that the abstract gives one by one."""

ARMS_ABREAST = 4
"""The arms that fit across one table."""

MEASURES_ABREAST = 5
"""The measures that fit across a table with a row for each model."""

MOST_TERMS = 120
"""The terms of an equation that is printed."""

MOST_CLASSES = 5
"""The classes that a sentence lists, and whose equations fit across a table."""

MOST_AXES = 15
"""The predictors of a nomogram, or of a plot of importance."""

MOST_ROUNDS = 10
"""The rounds that the diagram of the design draws."""

HOLLOW = 0.005
"""A bin of a reliability diagram with a smaller share of the rows is noise, and is drawn hollow."""


@dataclass(frozen=True)
class Style:
    calibration: str
    """The kind of figure that shows calibration."""
    confusion: str
    """The kind of figure that shows a confusion matrix."""
    one_matrix: bool
    """Whether a confusion matrix is so large that a figure shows one arm only."""
    further: tuple[str, ...]
    """Other figures that `plot` offers."""
    topics: bool
    """Whether the table of all measures is long enough for headings."""


STYLES: dict[OutcomeKind, Style] = {
    "binary": Style(
        calibration="calibration",
        confusion="confusion",
        one_matrix=False,
        further=("roc", "decision"),
        topics=True,
    ),
    "multiclass": Style(
        calibration="reliability",
        confusion="class_confusion",
        one_matrix=True,
        further=(),
        topics=False,
    ),
}
STYLES["survival"] = STYLES["binary"]
