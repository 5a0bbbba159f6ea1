"""The TRIPOD+AI checklist: which sections of this report address each item, and how far."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from calibreport.statements.base import Heading, Items, Say, Table
from calibreport.statements.paper import Paper

Status = Literal["supplied", "drafted", "stated", "author", "absent"]
_Claim = tuple[str, list[str], Status]
"""An item, the generated parts or supplementary sections that would address it, and how far."""

ITEMS = {
    "introduction": "1 2 3a 3b 3c 4",
    "methods": "5a 5b 6a 6b 6c 7 8a 8b 8c 9a 9b 9c 10 11 12a 12b 12c 12d 12e 12f 12g 13 14 15 16 17",
    "open_science": "18a 18b 18c 18d 18e 18f 19",
    "results": "20a 20b 20c 21 22 23a 23b 24",
    "discussion": "25 26 27a 27b 27c",
}
"""The items in each group of the guideline."""

_OF_DEVELOPMENT = ("9a", "12a", "12b", "12c", "15", "22", "27a", "27b")
"""The items that the guideline asks only of a study that develops a model."""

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
"""The key of `about` that answers an item, and the part that prints it."""

_HOSTS = {
    "predictors": ("data",),
    "sample-size": ("predictors", "data"),
    "recalibration": ("models",),
    "measures": ("statistics",),
    "statistics": ("measures",),
    "centres": ("horizons",),
    "subgroups": ("centres", "horizons"),
}
"""The sections in which a part stands if it has none of its own, the nearest first."""

_SUPPLEMENTARY = ("supplementary-methods", "equations", "final-calibrators", "provenance")
"""The sections that are no parts of their own."""


class Entry(NamedTuple):
    sections: list[str]
    """Their labels."""
    status: Status


def _supplied_if(complete: object) -> Status:
    return "supplied" if complete else "drafted"


def _describes_sample(paper: Paper, known: Collection[str]) -> bool:
    return "tbl-characteristics" in known and paper.layout.has_characteristics


def _compares_samples(paper: Paper, known: Collection[str]) -> bool:
    """Whether Table 1 sets the characteristics of the development data beside those of the test data."""
    design = paper.steps.design
    one_split = len(design.splits) == 1 and design.name not in ("whole_sample", "optimism")
    has_columns = paper.sets or paper.steps.characteristics.groups[-1].kind == "test"
    return bool((one_split or paper.index.external) and _describes_sample(paper, known) and has_columns)


def _has_equation(paper: Paper) -> bool:
    model = paper.question.primary.model
    return bool(paper.index.equation(model) or paper.final.class_equations(model))


def _refits(paper: Paper) -> bool:
    """Whether a published equation was fitted anew, which the guideline counts as updating."""
    return any(step.refit for step in paper.steps.equations)


def _on_data(paper: Paper) -> Iterator[_Claim]:
    """The items on the abstract, the declarations and the data."""
    about, steps = paper.manuscript.about, paper.steps
    for item, (key, part) in _STATED.items():
        if key in about:
            yield item, [part], "stated"
    yield "2", ["abstract"], "drafted"
    yield "4", ["abstract"], "drafted"
    if paper.index.horizon:
        yield "5b", ["participants"], "drafted"
    if steps.data.ineligible and "eligibility" not in about:
        yield "6b", ["data"], "drafted"
    yield "7", ["data", "supplementary-methods", "provenance"], "drafted"
    yield "9a", ["predictors", "models"] if paper.index.results.selection else ["predictors"], "drafted"
    model = paper.question.primary.model
    sized = paper.reading.required(model, "development") or paper.reading.required(model, "validation")
    yield "10", ["sample-size"], _supplied_if(sized)
    yield "11", ["predictors" if steps.fitted else "data"], _supplied_if(steps.imputation)
    yield "12b", ["predictors", "supplementary-methods"], "supplied"
    if "code" in about:
        yield "18f", ["declarations", "provenance"], "drafted"


def _on_methods(paper: Paper, known: Collection[str]) -> Iterator[_Claim]:
    """The items on the methods of analysis."""
    steps = paper.steps
    developed = paper.question.aim == "development"
    yield "12a", ["design"], "supplied"
    yield "12c", ["models", "design", "supplementary-methods"], _supplied_if(developed)
    if steps.design.centres:
        yield "12d", ["design"], _supplied_if("tbl-centres" in known)
    elif steps.data.cluster or len(paper.sets) > 1:
        yield "12d", ["statistics", "supplementary-methods"], "drafted"
    yield "12e", ["measures", "statistics"], _supplied_if("part-measures" in known)
    yield "12f", ["recalibration" if paper.question.calibrators else "models"], "supplied"
    if steps.fitted or steps.equations:
        printed = not steps.fitted or (developed and _has_equation(paper))
        yield "12g", ["models", "equations"] if developed else ["models"], _supplied_if(printed)
    if any(step.class_weight for step in steps.models):
        yield "13", ["models", "supplementary-methods"], _supplied_if(developed)
    if paper.layout.levels(centres=False):
        yield "14", ["subgroups"], "drafted"
    yield "15", ["measures", "supplementary-methods"], _supplied_if(steps.measures.rule)
    if _compares_samples(paper, known):
        yield "16", ["participants"], "drafted"


def _on_results(paper: Paper, known: Collection[str]) -> Iterator[_Claim]:
    """The items on the results and the discussion."""
    yield "20a", ["participants"], "drafted"
    if _describes_sample(paper, known):
        yield "20b", ["participants"], "drafted"
    if _compares_samples(paper, known):
        yield "20c", ["participants"], _supplied_if(paper.steps.fitted)
    yield "21", ["participants"], "supplied"
    if _has_equation(paper):
        yield "22", ["model", "equations"], _supplied_if("sec-equations" in known)
        if paper.question.aim == "development":
            yield "27a", ["equations"], "drafted"
    if "part-performance" in known:
        has_subgroups = "part-subgroups" in known
        yield "23a", ["performance", "subgroups"], _supplied_if(paper.evaluation.tested.interval and has_subgroups)
    if paper.steps.design.centres:
        yield "23b", ["centres"], _supplied_if("tbl-centres" in known)
    elif len(paper.sets) > 1:
        yield "23b", ["performance"], "drafted"
    is_complete = "part-performance" in known and "sec-final-calibrators" in known
    yield "24", ["performance", "final-calibrators"], _supplied_if(is_complete)
    yield "26", ["limitations"], "drafted"


def inapplicable(paper: Paper) -> Iterator[str]:
    """The items that the study has no occasion for."""
    steps = paper.steps
    if not steps.fitted:
        yield from _OF_DEVELOPMENT
    elif steps.design.shares_rows and not paper.index.external:
        yield from ("16", "20c")
    if not (steps.design.centres or steps.data.cluster or len(paper.sets) > 1):
        yield from ("12d", "23b")
    if not (paper.question.calibrators or _refits(paper)):
        yield from ("12f", "24")
    # What a user's own estimator does about imbalance is for the user to say.
    if not any(step.class_weight or step.method == "own" for step in steps.models):
        yield "13"


def _section_of(name: str, known: Collection[str]) -> str | None:
    """The label of the section that prints a part, if the manuscript has it."""
    if name not in _SUPPLEMENTARY and f"part-{name}" not in known:
        return None
    labels = (f"sec-{section}" for section in (name, *_HOSTS.get(name, ())))
    return next((label for label in labels if label in known), None)


def entries(paper: Paper, known: Collection[str]) -> dict[str, Entry]:
    """Every item's entry. `known` holds the manuscript's labels, and part-NAME for each part that has text."""
    found = {item: Entry([], "author") for items in ITEMS.values() for item in items.split()}
    for item, names, status in [*_on_data(paper), *_on_methods(paper, known), *_on_results(paper, known)]:
        if sections := [label for name in names if (label := _section_of(name, known))]:
            found[item] = Entry(list(dict.fromkeys(sections)), status)
    return found | dict.fromkeys(inapplicable(paper), Entry([], "absent"))


def checklist(paper: Paper) -> Items:
    yield Heading("sec-checklist", Say("checklist.heading"), 2, ["unnumbered"])
    yield Say("checklist.paraphrased")
    yield Say("checklist.no_claim")
    has_statements = any(key in paper.manuscript.about for key, _ in _STATED.values())
    statuses = ["supplied", "drafted", "stated", "author"] if has_statements else ["supplied", "drafted", "author"]
    notes = [Say("checklist.statuses", entries=[Say("checklist.status", code=code) for code in statuses])]
    yield Table("stbl-checklist", "checklist", paper.scope, [Say("checklist.caption")], notes)
