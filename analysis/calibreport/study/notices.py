"""What `check` and every run say of the columns that were left out of the predictors, or perhaps should be."""

from collections.abc import Iterator, Sequence

from calibreport.core.dataset import Dataset
from calibreport.core.errors import listing
from calibreport.data.profile import have_a_unit, why_no_predictor
from calibreport.data.roles import Roles
from calibreport.results.base import Step
from calibreport.results.data_steps import PredictorsStep
from calibreport.results.redundancy import DeterminedStep


def _left_out(step: PredictorsStep) -> Iterator[str]:
    if step.constant:
        yield f"Left out of the predictors, for being constant: {listing(step.constant, 20)}."
    if step.identifiers:
        yield (
            f"Left out of the predictors, for looking like a name, an identifier or a date: "
            f"{listing(step.identifiers, 20)}. To keep one, name it under `predictors`."
        )


def _determined(steps: list[DeterminedStep]) -> str:
    findings = list(dict.fromkeys(f"{step.column!r}, which is determined by {listing(step.by)}" for step in steps))
    more = f"; and {len(findings) - 8:,} more" if len(findings) > 8 else ""
    models = dict.fromkeys(step.model for step in steps)
    of = "the predictors" if "" in models else listing(models)
    return f"Left out of {of}: {'; '.join(findings[:8])}{more}. To keep it, do without one of those others."


def _doubtful(roles: Roles, dataset: Dataset) -> Iterator[str]:
    features = dataset.features.drop(columns=list(dataset.terms))
    named = (name for name in features if roles.names(name) or features[name].dtype == "category")
    undeclared = (name for name in named if name not in roles.categorical)
    if odd := [name for name in undeclared if why_no_predictor(name, features[name].values)]:
        yield f"{listing(odd, 20)} may be a name, an identifier, a date or free text. If so, it is no predictor."
    categories = features.select_dtypes("category").drop(columns=list(roles.categorical), errors="ignore")
    if united := [name for name, column in categories.items() if have_a_unit(list(column.cat.categories))]:
        yield (
            f"The cells of {listing(united, 20)} look like numbers with a unit, but are read as categories. Remove the "
            "unit, or list the column under `categorical`."
        )


def of_predictors(roles: Roles, dataset: Dataset, steps: Sequence[Step]) -> Iterator[str]:
    for step in steps:
        if isinstance(step, PredictorsStep):
            yield from _left_out(step)
    if determined := [step for step in steps if isinstance(step, DeterminedStep)]:
        yield _determined(determined)
    yield from _doubtful(roles, dataset)
