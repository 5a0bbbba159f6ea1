"""How tables and figures show each task. Its sentences are in `templates/tasks`."""

from dataclasses import dataclass, replace

from calibreport.core.outcomes import OutcomeKind

TABLE_ONE_ROWS = 25
"""The variables of Table 1 that stand in the main text."""

MOST_HEADLINES = 4
"""The models whose results the abstract gives one by one."""

MOST_SETS = 4
"""The external sets that fit across one table, and that the abstract gives one by one."""

ARMS_ABREAST = 4
"""The arms that fit across one table."""

MOST_TERMS = 120
"""The terms of an equation that is printed."""

MOST_AXES = 15
"""The predictors of a nomogram, or of a plot of importance."""

MOST_ROUNDS = 10
"""The rounds that the diagram of the design draws."""

HOLLOW = 0.005
"""A bin of a reliability diagram with a smaller share of the rows is noise, and is drawn hollow."""


@dataclass(frozen=True)
class Style:
    prediction: str
    """What one predicted value is called."""
    sides: tuple[str, str]
    """The two distributions below a calibration plot."""
    outcomes: tuple[str, ...]
    """Table 1's columns for the classes, if not the classes' own names."""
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
    words: tuple[str, ...] = ()
    """The tasks whose sentences it takes where it has none of its own."""
    observed: str = "proportion"
    """What a calibration plot calls its observed values."""


STYLES: dict[OutcomeKind, Style] = {
    "binary": Style(
        prediction="risk",
        sides=("Events", "Non-events"),
        outcomes=("No event", "Event"),
        calibration="calibration",
        confusion="confusion",
        one_matrix=False,
        further=("roc", "decision"),
        topics=True,
    ),
    "multiclass": Style(
        prediction="probability",
        sides=("This class", "Other classes"),
        outcomes=(),
        calibration="reliability",
        confusion="class_confusion",
        one_matrix=True,
        further=(),
        topics=False,
    ),
}
STYLES["survival"] = replace(STYLES["binary"], words=("binary",), observed="risk")
