"""Tables of what was fitted, fold by fold."""

from typing import Any

from calibreport.report import digits
from calibreport.report.names import capital
from calibreport.report.numbers import NBSP, count, setting, span, with_interval
from calibreport.report.tables.table import Table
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
    """The cell of one parameter in the calibrators that were evaluated: its value, or its range over folds."""
    if len(fits) == 1:
        return _parameter(table, fits[0])
    notes = dict.fromkeys(fit.note for fit in fits if fit.note)
    marks = "".join(table.mark(f"In some folds: {note[0].lower()}{note[1:]}") for note in notes)
    return span((fit.value or 0 for fit in fits), max(map(digits.of_parameter, fits))) + marks


def parameters(view: View, models: list[str]) -> Table:
    """The calibrators' parameters. Those that were evaluated have a column, unless they are the final ones."""
    index, design = view.index, view.steps.design
    ci = f" ({view.show.level} CI)" if any(parameter.lower is not None for parameter in index.learned) else ""
    evaluated_apart = not view.evaluation.final_tested
    header = ["Calibrator", "Parameter"]
    if evaluated_apart:
        header.append("Range over folds" if len(design.splits) > 1 else f"Evaluated calibrator{ci}")
    table = Table([*header, f"Final calibrator{ci}"], text_columns=2)
    for model in models:
        if len(view.question.models) > 1:
            table.add_heading(view.names.model(model))
        for arm in view.question.arms([model], view.question.calibrators):
            finals = [final for final in index.parameters(arm, final=True) if not final.class_]
            for row, final in enumerate(finals):
                calibrator = view.names.calibrator(arm.calibrator) if row == 0 else ""
                name = _NAMES.get(final.parameter, final.parameter)
                cells = [calibrator, f"{final.set}: {name}" if view.evaluation.final_by_set else name]
                if evaluated_apart:
                    in_set = (fit for fit in index.parameters(arm, final=False) if fit.set == final.set)
                    fits = [fit for fit in in_set if fit.parameter == final.parameter]
                    cells.append(_evaluated(table, fits))
                table.add(*cells, _parameter(table, final))
    return table


def _fold_name(view: View, split: SplitSizes) -> str:
    if centres := view.steps.design.centres:
        return capital(view.names.level(view.steps.design.column, centres[int(split.fold) - 1]))
    return f"{split.repeat}.{split.fold}" if view.steps.design.repeats > 1 else str(split.fold)


def folds(view: View) -> Table:
    """Each fold's test results, uncalibrated and under the first calibrator."""
    index, question = view.index, view.question
    measures = ["log_loss", "brier"]
    stages = ["before", "after"] if question.calibrators else [""]
    ranking = index.headline.ranking
    header = ["Centre" if view.steps.design.centres else "Fold", capital(view.names.units)]
    if view.evaluation.tested.events is not None:
        header.append("Events")
    header.append(index.measures[ranking].label)
    header += [f"{index.measures[name].label} {stage}".strip() for name in measures for stage in stages]
    table = Table(header)
    records = [record for record in index.results.statistics if record.kind == "fold"]
    values = {(record.arm, record.repeat, record.fold): record.values for record in records}
    for model in question.models:
        if len(question.models) > 1:
            table.add_heading(view.names.model(model))
        arms = question.arms([model], question.first_calibrators)
        for split in view.steps.design.splits:
            by_arm = [values[arm, split.repeat, split.fold] for arm in arms]
            sizes = [count(size) for size in (split.assess.n, split.assess.events) if size is not None]
            cells = [view.show.number(of_arm[name], name) for name in measures for of_arm in by_arm]
            table.add(_fold_name(view, split), *sizes, view.show.number(by_arm[0][ranking], ranking), *cells)
    return table


def _at_edge(value: Any, candidates: list[Any]) -> bool:
    """Whether a tuned value is the least or greatest candidate. With only two, that would say nothing."""
    numeric = all(isinstance(candidate, int | float) for candidate in candidates)
    return numeric and len(candidates) > 2 and value in (min(candidates), max(candidates))


def tuned_values(view: View, labels: dict[str, str]) -> Table:
    """Each tuned setting's candidates and chosen values. `labels` has the settings' names in words."""
    table = Table(
        ["Model", "Setting", "Candidates", "Chosen for evaluation", "Chosen for the final model"], text_columns=5
    )
    for model in view.steps.models:
        for row, (name, candidates) in enumerate(model.grid.items()):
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
            table.add("" if row else view.names.model(model.name), *cells, final)
    return table


def provenance(view: View, labels: dict[str, str]) -> Table:
    """What a repetition needs: the data's digests, the fixed settings, the seed and the software."""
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
