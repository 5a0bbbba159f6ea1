"""Which sections of this report address each item of TRIPOD+AI, and how far."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from calibreport.report.view import View

Status = Literal["supplied", "drafted", "stated", "author", "absent"]

_AUTHORS_HEADINGS = ("data", "models", "design", "measures", "statistics", "limitations")
"""These stand in the manuscript even when their generated part is left out."""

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


def _claims(view: View, known: set[str]) -> Iterator[tuple[str, list[str], Status]]:
    about, fitted, shown = view.manuscript.about, bool(view.steps.fitted), "sec-performance" in known
    split = len(view.steps.design.splits) == 1 and view.steps.design.name not in ("whole_sample", "optimism")
    described = "tbl-characteristics" in known and view.layout.has_characteristics
    compared = (
        bool(split or view.index.external)
        and described
        and bool(view.sets or view.steps.characteristics.groups[-1].kind == "test")
    )
    balance = any(step.class_weight for step in view.steps.models) or all(s.method != "own" for s in view.steps.models)
    summarised: Status = "supplied" if "tbl-centres" in known else "drafted"
    predictors = ["data"] * ("part-predictors" in known)
    yield from ((item, [section], "stated") for item, (key, section) in _STATED.items() if key in about)
    yield "2", ["abstract"] * ("part-abstract" in known), "drafted"
    if view.steps.data.ineligible and "eligibility" not in about:
        yield "6b", ["data"], "drafted"
    yield "5b", ["participants"] * bool(view.index.horizon), "drafted"
    yield "7", ["data", "provenance"], "drafted"
    developed, selected = view.question.aim == "development", bool(view.index.results.selection)
    sized = view.reading.required(view.question.primary.model, "development") or view.reading.required(
        view.question.primary.model, "validation"
    )
    yield "4", ["abstract"] * ("part-abstract" in known), "drafted"
    yield "9a", [*predictors, *["models"] * selected], "drafted"
    yield "10", ["sample-size"], "supplied" if sized else "drafted"
    yield "11", ["data"], "supplied" if view.steps.imputation else "drafted"
    yield "22", ["model", "equations"] * bool(view.index.equation(view.question.primary.model)), "supplied"
    yield "27a", ["model"] * developed, "drafted"
    yield "12a", ["design"], "supplied"
    yield "12b", predictors, "supplied"
    yield "12c", ["models", "design"] * fitted, "supplied" if developed else "drafted"
    yield "12d", ["design"] * ("sec-centres" in known), summarised
    yield "12e", ["measures", "statistics"], "supplied" if "part-measures" in known else "drafted"
    yield "12f", ["recalibration"], "supplied"
    printed = not fitted or bool(developed and view.index.equation(view.question.primary.model))
    sections = ["models", *["equations"] * developed] * (fitted or bool(view.steps.equations))
    yield "12g", sections, "supplied" if printed else "drafted"
    yield "13", ["models"] * (fitted and balance), "supplied" if developed else "drafted"
    yield "14", ["subgroups"], "drafted"
    yield "15", ["measures"], "supplied" if view.steps.measures.rule else "drafted"
    yield "16", ["participants"] * compared, "drafted"
    yield "18f", ["declarations", "provenance"] * ("code" in about), "drafted"
    yield "20a", ["participants"], "drafted"
    yield "20b", ["participants"] * described, "drafted"
    yield "20c", ["participants"] * compared, "supplied" if fitted else "drafted"
    yield "21", ["participants"], "supplied"
    yield (
        "23a",
        ["performance", "subgroups"] * shown,
        "supplied" if view.evaluation.tested.interval and "sec-subgroups" in known else "drafted",
    )
    yield "23b", ["centres"], summarised
    yield (
        "24",
        ["performance" if view.main.question.calibrators else "comparisons", "parameters"]
        * bool(view.question.calibrators),
        "supplied" if shown and "sec-parameters" in known else "drafted",
    )
    yield "26", ["limitations"], "drafted"


def checklist(view: View, known: set[str], headings: dict[str, str]) -> dict[str, Entry]:
    """The items that the report addresses, with the titles of their sections. `known` holds the report's labels."""
    entries = {}
    if view.question.aim == "development":
        idle = ["12d", "23b"] * (not view.steps.design.centres and not view.steps.data.cluster) + [
            "16",
            "20c",
        ] * view.steps.design.shares_rows
        entries = dict.fromkeys(idle, Entry([], "absent"))
    for item, sections, status in _claims(view, known):
        printed = [name for name in sections if name not in _AUTHORS_HEADINGS or f"part-{name}" in known]
        if titles := [headings[f"sec-{name}"] for name in printed if f"sec-{name}" in headings]:
            entries[item] = Entry(titles, status)
    return entries
