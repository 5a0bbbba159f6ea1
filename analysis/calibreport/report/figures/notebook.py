"""The report's figures, one at a time, for a notebook."""

from matplotlib.figure import Figure

from calibreport.core.errors import StudyError, suggest
from calibreport.report.figures import FigureRequest
from calibreport.report.figures.catalogue import FIGURES, styled
from calibreport.report.view import View
from calibreport.results import NONE, Arm, Results


def _check_name(key: str, name: str | None, names: list[str]) -> None:
    if name is not None and name not in names:
        raise StudyError(key, f"there is no {key} {name!r}", suggest(name, names))


def _offered(view: View, arms: list[Arm]) -> dict[str, FigureRequest]:
    """The figures that these results have, by the names that a user asks for."""
    style = view.layout.style
    offered = {
        "calibration": FigureRequest(style.calibration, {"arms": arms}),
        "confusion": FigureRequest(style.confusion, {"arms": arms[-1:] if style.one_matrix else arms}),
        "design": FigureRequest("design", {}),
    }
    offered |= {name: FigureRequest(name, {}) for name in style.further}
    if arms and view.index.curve(arms[0], "isotonic"):
        offered["isotonic"] = FigureRequest("isotonic", {"arms": arms})
    if levels := view.layout.levels():
        offered["subgroups"] = FigureRequest("subgroup_forest", {"levels": levels})
    return offered


def draw(results: Results, kind: str, model: str | None, calibrator: str | None) -> Figure:
    """One figure. By default it shows the first model, under every calibrator."""
    view = View(results)
    question = view.question
    _check_name("model", model, question.models)
    _check_name("calibrator", calibrator, [NONE, *question.calibrators])
    calibrators = None if calibrator is None else list(dict.fromkeys([NONE, calibrator]))
    arms = view.index.with_risks(question.arms([model or question.models[0]], calibrators))
    if not arms and kind not in ("roc", "design", "subgroups"):
        raise StudyError("model", "a score gives no risks to plot", "Name another model, or a calibrator.")
    offered = _offered(view, arms)
    if kind not in offered:
        raise StudyError("kind", f"these results have no figure {kind!r}", suggest(kind, offered))
    request = offered[kind]
    with styled(view):
        figure = FIGURES[request.kind](view.main if kind == "decision" else view, **request.options)
        figure.draw_without_rendering()
    return figure
