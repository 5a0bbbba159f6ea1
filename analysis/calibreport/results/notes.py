"""Why a value or its interval is missing or qualified.

The `note` column of a result file holds its sentence. The report words it from its language's `notes.yml`.
"""

from typing import Any, Literal

from pydantic import computed_field, model_validator

from calibreport.results.base import Record, Sparse

NoteCode = Literal[
    "not_estimable",
    "missing_replicates",
    "missing_folds",
    "too_few_replicates",
    "degenerate",
    "inflated",
    "many_classes",
    "same",
    "corrected",
    "not_corrected",
    "out_of_bag",
    "unstable",
    "square_root",
    "some_centres",
    "no_p_value",
    "spread",
    "separation",
    "reversed",
    "bound",
    "constant",
    "unconverged",
    "aliased",
    "firth",
    "refitted_intercept",
    "penalised",
    "straightened",
    "side_ends_early",
    "centring",
    "unbounded",
    "small_group",
    "small_cell",
    "one_cluster",
    "few_clusters",
    "selected",
    "all_candidates",
    "tied_quartiles",
]
SENTENCES: dict[NoteCode, str] = {
    "not_estimable": "Not estimable: {reason}.",
    "missing_replicates": "Did not exist in {count:,} of {total:,} bootstrap samples.",
    "missing_folds": "Did not exist in {count} of {total} folds.",
    "too_few_replicates": "No interval: the value did not exist in too many bootstrap samples.",
    "degenerate": "No interval: every bootstrap sample gave the same value (a degenerate interval).",
    "inflated": "No interval: noise inflates this measure, "
    "so a bootstrap interval would not hold its nominal coverage.",
    "many_classes": "No interval: with this many classes, this measure is given as an estimate alone.",
    "same": "The same in both arms by construction.",
    "corrected": "No interval: the bootstrap samples of an optimism correction do not give its sampling error.",
    "not_corrected": "Not corrected: noise inflates this measure, "
    "and more so in a bootstrap sample, which repeats rows.",
    "out_of_bag": "No interval: the spread over bootstrap samples is not the sampling error of their mean.",
    "unstable": "Withheld: it varied too widely between bootstrap samples for their mean to be of use.",
    "square_root": "On the square-root scale, so that a centre with few events or none could be included.",
    "no_p_value": "No DeLong test: {reason}.",
    "spread": "No interval: it describes these {count} runs.",
    "some_centres": "From the {count} of {total} centres in which it had a finite standard error.",
    "separation": "Not estimable because of separation: the value is the substitute that was used.",
    "reversed": "No finite positive temperature is optimal, so the value is the bound of the search.",
    "bound": "The optimum lies beyond the search, so the value is its bound.",
    "constant": "The scores did not vary, so the data do not determine this value.",
    "unconverged": "The search stopped before it converged.",
    "aliased": "Dropped: the other terms determine this column.",
    "firth": "With Firth's penalty, because the outcomes were separated.",
    "refitted_intercept": "Refitted after Firth's penalty, so that the mean risk is the event rate.",
    "penalised": "No interval: this kind of model gives none that would hold its coverage.",
    "straightened": "Linear: there were fewer than three distinct knots for a spline.",
    "side_ends_early": "On one side of the threshold, follow-up ended before the horizon; its last estimate stands.",
    "centring": "It makes the sum 0 with each predictor at its median or reference.",
    "unbounded": "No finite estimate exists, as for a category without events. This is where the search stopped.",
    "small_group": "Withheld: the group has fewer than {count} rows.",
    "small_cell": "Withheld: a count below {count} could be worked out from it.",
    "one_cluster": "No interval or test: without one of the clusters, this could not be estimated.",
    "few_clusters": "No joint test: the clusters are too few for the terms of this predictor.",
    "selected": "No interval: one from the selected model would ignore the selection.",
    "all_candidates": "The estimate, interval and tests are those of the model with all candidates.",
    "tied_quartiles": "The quartiles are equal, so a knot is set against them.",
}


class Note(Sparse):
    code: NoteCode
    reason: str = ""
    count: int = 0
    total: int = 0

    def __str__(self) -> str:
        return SENTENCES[self.code].format(reason=self.reason, count=self.count, total=self.total)


class Noted(Record):
    notes: tuple[Note, ...] = ()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def note(self) -> str:
        return " ".join(map(str, self.notes))

    @model_validator(mode="before")
    @classmethod
    def _without_the_sentence(cls, fields: Any) -> Any:
        """It is saved for people to read, and is made again from the notes."""
        written = isinstance(fields, dict) and "notes" in fields
        return {name: value for name, value in fields.items() if name != "note"} if written else fields
