"""Tables of what was fitted, fold by fold."""

from typing import Any

from calibreport.report import digits
from calibreport.report.names import capital
from calibreport.report.numbers import NBSP, count, setting, span, with_interval
from calibreport.report.tables.layout import Table
from calibreport.report.view import View
from calibreport.results import Parameter
from calibreport.results.steps import SplitSizes

_NAMES = {"temperature": f"Temperature,{NBSP}T", "intercept": f"Intercept,{NBSP}a", "slope": f"Slope,{NBSP}b"}
_LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy"}
_EDGE = "At an end of the range that was searched."


def _parameter(table: Table, parameter: Parameter) -> str:
    cell = with_interval(parameter.value, parameter.lower, parameter.upper, digits.of_parameter(parameter))
    return cell + (table.mark(parameter.note) if parameter.note else "")


def _evaluated(table: Table, fits: list[Parameter]) -> str:
    if len(fits) == 1:
        return _parameter(table, fits[0])
    marks = (
        table.mark(f"In some folds: {note[0].lower()}{note[1:]}")
        for note in dict.fromkeys(p.note for p in fits)
        if note
    )
    return span((p.value or 0 for p in fits), max(map(digits.of_parameter, fits))) + "".join(marks)


def parameters(view: View, models: list[str]) -> Table:
    """Under the external and optimism designs, the final calibrator is the evaluated one."""
    ci = f" ({view.show.level} CI)" if any(p.lower is not None for p in view.index.learned) else ""
    apart = view.steps.design.update or not (view.index.external or view.index.corrected)
    evaluated = "Range over folds" if len(view.steps.design.splits) > 1 else f"Evaluated calibrator{ci}"
    table = Table(["Calibrator", "Parameter", *[evaluated] * apart, f"Final calibrator{ci}"], text_columns=2)
    for model in models:
        if len(view.question.models) > 1:
            table.add_heading(view.names.model(model))
        for arm in view.question.arms([model], view.question.calibrators):
            for index, final in enumerate(p for p in view.index.parameters(arm, final=True) if not p.class_):
                fits = [p for p in view.index.parameters(arm, final=False) if p.parameter == final.parameter]
                names = (
                    "" if index else view.names.calibrator(arm.calibrator),
                    _NAMES.get(final.parameter, final.parameter),
                )
                table.add(*names, *([_evaluated(table, fits)] if apart else []), _parameter(table, final))
    return table


def _fold_name(view: View, split: SplitSizes) -> str:
    if centres := view.steps.design.centres:
        return capital(view.names.level(view.steps.design.column, centres[int(split.fold) - 1]))
    return f"{split.repeat}.{split.fold}" if view.steps.design.repeats > 1 else str(split.fold)


def folds(view: View) -> Table:
    """Each fold's test results, uncalibrated and under the first calibrator."""
    measures = ["log_loss", "brier"]
    stages = ["before", "after"] if view.question.calibrators else [""]
    ranking = view.index.headline.ranking
    header = [
        "Centre" if view.steps.design.centres else "Fold",
        capital(view.names.units),
        *([] if view.evaluation.tested.events is None else ["Events"]),
        view.index.measures[ranking].label,
    ]
    table = Table(
        header + [f"{view.index.measures[name].label} {stage}".strip() for name in measures for stage in stages]
    )
    values = {(s.arm, s.repeat, s.fold): s.values for s in view.index.results.statistics if s.kind == "fold"}
    for model in view.question.models:
        if len(view.question.models) > 1:
            table.add_heading(view.names.model(model))
        for split in view.steps.design.splits:
            arms = [
                values[arm, split.repeat, split.fold]
                for arm in view.question.arms([model], view.question.first_calibrators)
            ]
            sizes = [count(size) for size in (split.assess.n, split.assess.events) if size is not None]
            cells = [view.show.number(arm[name], name) for name in measures for arm in arms]
            table.add(_fold_name(view, split), *sizes, view.show.number(arms[0][ranking], ranking), *cells)
    return table


def _at_edge(value: Any, candidates: list[Any]) -> bool:
    """Of two candidates, one must be at an edge, so that says nothing."""
    numeric = all(isinstance(candidate, int | float) for candidate in candidates)
    return numeric and len(candidates) > 2 and value in (min(candidates), max(candidates))


def tuned_values(view: View, labels: dict[str, str]) -> Table:
    table = Table(
        ["Model", "Setting", "Candidates", "Chosen for evaluation", "Chosen for the final model"], text_columns=5
    )
    for model in view.steps.models:
        for index, (name, candidates) in enumerate(model.grid.items()):
            *chosen, final = (
                setting(settings[name]) + (table.mark(_EDGE) if _at_edge(settings[name], candidates) else "")
                for settings in [*model.chosen, model.final]
            )
            if len(chosen) > 10:
                chosen = [f"{value} ({chosen.count(value)} fits)" for value in dict.fromkeys(chosen)]
            cells = [
                capital(labels[name].removeprefix("the ")) if name in labels else name,
                ", ".join(map(setting, candidates)),
                ", ".join(chosen),
            ]
            table.add("" if index else view.names.model(model.name), *cells, final)
    return table


def provenance(view: View, labels: dict[str, str]) -> Table:
    facts = view.index.results.provenance
    table = Table(["Item", "Value"], text_columns=2)
    table.add("SHA-256 of the data", facts.data_sha256)
    if facts.external_sha256:
        table.add("SHA-256 of the external data", facts.external_sha256)
    for model in view.steps.models:
        if model.params:
            settings = "; ".join(
                f"{labels.get(name, name.replace('_', ' ')).removeprefix('the ')} = {setting(value)}"
                for name, value in model.params.items()
            )
            table.add(f"Fixed settings of {view.names.the_model(model.name)}", f"{model.estimator}: {settings}")
    table.add("Random seed", str(facts.seed))
    table.add(
        "Software", "; ".join(f"{_LIBRARIES.get(name, name)} {version}" for name, version in facts.versions.items())
    )
    return table
