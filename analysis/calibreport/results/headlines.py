"""Which measures stand for each task in the report's text, its short tables and a notebook."""

from dataclasses import dataclass, replace

from calibreport.core.outcomes import OutcomeKind


@dataclass(frozen=True)
class Headline:
    """The measures that stand for one task.

    Under optimism correction, the `errors` are left out of every list, because they are not corrected.
    """

    main: tuple[str, ...]
    """The main table's rows."""
    abreast: tuple[str, ...]
    """The columns of a table that has a row for each model."""
    errors: tuple[str, ...]
    """The calibration errors. Calibrators are compared on the first."""
    ranking: str
    """What stands for discrimination beside the primary measure."""
    by_level: tuple[str, ...]
    """The measures of subgroups and centres."""
    varying: str
    """The measure whose range over centres the abstract gives."""
    precision: tuple[str, ...]
    """The measures whose intervals' widths describe the sample size."""
    summary: tuple[str, ...]
    """The measures that a terminal or a notebook shows."""
    classifying: str = "accuracy"
    """What stands for the measures at a threshold."""


HEADLINES: dict[OutcomeKind, Headline] = {
    "binary": Headline(
        main=("log_loss", "brier", "auc", "oe_ratio", "calibration_intercept", "calibration_slope", "ece", "ici"),
        abreast=("log_loss", "auc", "brier", "oe_ratio", "calibration_slope"),
        errors=("ece", "ici"),
        ranking="auc",
        by_level=("auc", "oe_ratio", "calibration_slope"),
        varying="oe_ratio",
        precision=("auc", "oe_ratio", "calibration_slope"),
        summary=("log_loss", "brier", "auc", "oe_ratio", "calibration_slope", "ece"),
    ),
    "multiclass": Headline(
        main=("log_loss", "brier", "accuracy", "auc", "top_label_ece", "classwise_ece"),
        abreast=("log_loss", "accuracy", "auc", "top_label_ece"),
        errors=("top_label_ece", "classwise_ece"),
        ranking="accuracy",
        by_level=("accuracy", "brier", "top_label_ece"),
        varying="accuracy",
        precision=("accuracy", "log_loss"),
        summary=("log_loss", "brier", "accuracy", "top_label_ece"),
    ),
}
HEADLINES["survival"] = replace(
    HEADLINES["binary"],
    main=("log_loss", "brier", "auc", "uno_c", "oe_ratio", "calibration_intercept", "calibration_slope", "ece", "ici"),
    classifying="sensitivity",
)
