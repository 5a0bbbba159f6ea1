"""Which sections of this report address each item of TRIPOD+AI, and how far."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from calibreport.report.view import View

Status = Literal["supplied", "drafted", "stated", "author", "absent"]
_Claim = tuple[str, list[str], Status]
"""An item, the sections that would address it, and how far."""

_AUTHORS_HEADINGS = ("data", "models", "design", "measures", "statistics", "limitations")
"""The sections whose headings stand in the manuscript even when their generated part is left out."""

_STATED = {
    "5a": ("source", "data"),
    "6a": ("setting", "data"),
    "6b": ("eligibility", "data"),
    "8a": ("outcome_definition", "data"),
    "17": ("ethics", "declarations"),
    "18a": ("funding", "declarations"),
    "18b": ("conflicts", "declarations"),
    "18d": ("registration", "declarations"),
    "18e": ("data_sharing", "declarations"),
}
"""The key of `about` that answers an item, and the section that prints it."""


class Entry(NamedTuple):
    sections: list[str]
    status: Status


def _supplied_if(complete: object) -> Status:
    return "supplied" if complete else "drafted"


def _compares_samples(view: View, known: set[str]) -> bool:
    """Whether Table 1 sets the characteristics of the development data beside those of the test data."""
    design = view.steps.design
    one_split = len(design.splits) == 1 and design.name not in ("whole_sample", "optimism")
    has_columns = view.sets or view.steps.characteristics.groups[-1].kind == "test"
    return bool((one_split or view.index.external) and _describes_sample(view, known) and has_columns)


def _describes_sample(view: View, known: set[str]) -> bool:
    return "tbl-characteristics" in known and view.layout.has_characteristics


def _on_data(view: View, known: set[str]) -> Iterator[_Claim]:
    """The items on the abstract, the declarations and the data."""
    about = view.manuscript.about
    for item, (key, section) in _STATED.items():
        if key in about:
            yield item, [section], "stated"
    if "part-abstract" in known:
        yield "2", ["abstract"], "drafted"
        yield "4", ["abstract"], "drafted"
    if view.index.horizon:
        yield "5b", ["participants"], "drafted"
    if view.steps.data.ineligible and "eligibility" not in about:
        yield "6b", ["data"], "drafted"
    yield "7", ["data", "provenance"], "drafted"
    on_predictors = ["data"] if "part-predictors" in known else []
    yield "9a", [*on_predictors, "models"] if view.index.results.selection else on_predictors, "drafted"
    model = view.question.primary.model
    sized = view.reading.required(model, "development") or view.reading.required(model, "validation")
    yield "10", ["sample-size"], _supplied_if(sized)
    yield "11", ["data"], _supplied_if(view.steps.imputation)
    yield "12b", on_predictors, "supplied"
    if "code" in about:
        yield "18f", ["declarations", "provenance"], "drafted"


def _on_methods(view: View, known: set[str]) -> Iterator[_Claim]:
    """The items on the methods of analysis."""
    steps = view.steps
    developed = view.question.aim == "development"
    yield "12a", ["design"], "supplied"
    if steps.fitted:
        yield "12c", ["models", "design"], _supplied_if(developed)
    if "sec-centres" in known:
        yield "12d", ["design"], _supplied_if("tbl-centres" in known)
    yield "12e", ["measures", "statistics"], _supplied_if("part-measures" in known)
    yield "12f", ["recalibration"], "supplied"
    if steps.fitted or steps.equations:
        printed = not steps.fitted or (developed and view.index.equation(view.question.primary.model))
        yield "12g", ["models", "equations"] if developed else ["models"], _supplied_if(printed)
    # What a user's own estimator does about imbalance is unknown, unless it weights the classes.
    imbalance_known = any(step.class_weight for step in steps.models) or all(
        step.method != "own" for step in steps.models
    )
    if steps.fitted and imbalance_known:
        yield "13", ["models"], _supplied_if(developed)
    yield "14", ["subgroups"], "drafted"
    yield "15", ["measures"], _supplied_if(steps.measures.rule)
    if _compares_samples(view, known):
        yield "16", ["participants"], "drafted"


def _on_results(view: View, known: set[str]) -> Iterator[_Claim]:
    """The items on the results and the discussion."""
    has_performance = "sec-performance" in known
    yield "20a", ["participants"], "drafted"
    if _describes_sample(view, known):
        yield "20b", ["participants"], "drafted"
    if _compares_samples(view, known):
        yield "20c", ["participants"], _supplied_if(view.steps.fitted)
    yield "21", ["participants"], "supplied"
    if view.index.equation(view.question.primary.model):
        yield "22", ["model", "equations"], "supplied"
    if has_performance:
        complete = view.evaluation.tested.interval and "sec-subgroups" in known
        yield "23a", ["performance", "subgroups"], _supplied_if(complete)
    yield "23b", ["centres"], _supplied_if("tbl-centres" in known)
    if view.question.calibrators:
        section = "performance" if view.main.question.calibrators else "comparisons"
        yield "24", [section, "parameters"], _supplied_if(has_performance and "sec-parameters" in known)
    yield "26", ["limitations"], "drafted"
    if view.question.aim == "development":
        yield "27a", ["model"], "drafted"


def _inapplicable(view: View) -> list[str]:
    """The items that a development has no occasion for: on clusters, or on separate test data."""
    if view.question.aim != "development":
        return []
    items = []
    if not view.steps.design.centres and not view.steps.data.cluster:
        items += ["12d", "23b"]
    if view.steps.design.shares_rows:
        items += ["16", "20c"]
    return items


def checklist(view: View, known: set[str], headings: dict[str, str]) -> dict[str, Entry]:
    """The items that the report addresses, with the titles of their sections. `known` holds the report's labels."""
    entries = dict.fromkeys(_inapplicable(view), Entry([], "absent"))
    for item, sections, status in [*_on_data(view, known), *_on_methods(view, known), *_on_results(view, known)]:
        printed = [name for name in sections if name not in _AUTHORS_HEADINGS or f"part-{name}" in known]
        if titles := [headings[f"sec-{name}"] for name in printed if f"sec-{name}" in headings]:
            entries[item] = Entry(titles, status)
    return entries
