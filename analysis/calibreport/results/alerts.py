"""What should stop an author. The sentences here are for the terminal; the report's are in `phrases/alerts.md.j2`."""

from typing import Literal

from calibreport.results.base import Step
from calibreport.results.counts import Count

AlertCode = Literal[
    "reversed",
    "absurd_logits",
    "separated",
    "margin",
    "clipped",
    "threshold",
    "out_of_bag",
    "levels_differ",
    "two_centres",
    "few_events",
    "small_sample",
    "firth",
    "repeated_identifier",
    "gives_outcome",
    "missing_gives_outcome",
    "contains_outcome",
    "dependent_censoring",
    "few_followed",
    "falling_risks",
]
WARNINGS: dict[AlertCode, str] = {
    "reversed": "The predictions of {name!r} run against the outcome (AUC {value:.2f}), so nothing is concluded from "
    "them. If they are probabilities of survival, declare `scale: survival`. Otherwise check "
    "`outcome.event` (are the status codes reversed?), or with "
    "several classes `outcome.classes`.",
    "absurd_logits": "The values of {name!r}, from {low:.4g} to {high:.4g}, are implausible as logits (log loss "
    "{value:.3g}), so nothing is concluded from them. If they are points, declare `scale: score`; if percentages, "
    "`scale: percent`.",
    "separated": "{name!r} separates the outcomes completely. Check that the outcome has not leaked into it.",
    "margin": "{name!r} gives a margin, not a probability, so its uncalibrated results are no fair baseline and any "
    "calibrator may seem to help. For an SVM, `probability: platt` gives the usual baseline.",
    "clipped": "{name!r} gives probabilities of 0 or 1 (rows: {count:,}). The results that clipping can decide are "
    "repeated with probabilities of at least {low:.2g}, and get a verdict only where both agree.",
    "threshold": "With {value:.1%} events, the threshold of {high:.3g} puts most events and non-events on the same "
    "side. Set `threshold` to the risk at which one would act.",
    "out_of_bag": "Optimism correction flatters a model that is not linear, such as {name!r}, so the report leads with "
    "out-of-bag estimates. `design: nested_cv` would also give intervals.",
    "levels_differ": "Performance differs between the levels of {name!r}, so the pooled results do not describe each.",
    "two_centres": "With two centres there is no random-effects summary; it needs three.",
    "few_events": "The rarer outcome is in only {count:,} of the evaluated rows, so the estimates are imprecise and "
    "intervals may cover less often than stated.",
    "small_sample": "Riley's criteria ask for {count:,} rows to develop {name!r}, but there are {value:,.0f}, so it "
    "may be overfitted. Consider fewer candidate predictors, or a penalty.",
    "firth": "In {name!r}, some predictors separate the outcomes, so Firth's penalty was used. Check them for a rare "
    "category or a leak.",
    "repeated_identifier": "{name!r} has only {count:,} values in {value:,.0f} rows, but the study has no `cluster`. "
    "Rows of one person in both training and test data flatter a model, and make intervals too narrow. Add "
    "`cluster: {name}`.",
    "gives_outcome": "{name!r} may be a leak: it all but gives the outcome away. If it is not known at the moment of "
    "prediction, remove it from the predictors.",
    "missing_gives_outcome": "{name!r} may be a leak: whether it is missing all but gives the outcome away. If that is "
    "not known at the moment of prediction, remove it from the predictors.",
    "contains_outcome": "{name!r} may be a leak: one of its values rules an outcome out, as if it contained the "
    "outcome. If it is not known at the moment of prediction, remove it from the predictors.",
    "dependent_censoring": "Before the horizon {high:g}, being censored depends on the risk from {name!r} "
    "(P = {value:.1g}), which biases every measure. Set `outcome.censoring_by` to a column that explains it, "
    "such as that risk.",
    "few_followed": "Only {count:,} of the rows were followed to {high:g} {name}, so one of them counts as "
    "{value:.0f} and the estimates are unstable. Consider a shorter horizon.",
    "falling_risks": "In {count:,} of the rows, the risk from {name!r} falls with the horizon, which no "
    "cumulative risk can. Check the columns under `at`.",
}

LEAKS: tuple[AlertCode, ...] = ("repeated_identifier", "gives_outcome", "missing_gives_outcome", "contains_outcome")
MISTAKES: tuple[AlertCode, ...] = ("reversed", "absurd_logits")
"""These point to a mistake in the input, which a calibrator would only undo."""


class Alert(Step):
    """One that only the rows can show is saved as a step. The reading finds the rest in the results."""

    kind: Literal["alert"] = "alert"
    code: AlertCode
    name: str = ""
    """The model or column."""
    count: Count = 0
    value: float = 0
    low: float = 0
    high: float = 0

    def __str__(self) -> str:
        return WARNINGS[self.code].format(**dict(self))
