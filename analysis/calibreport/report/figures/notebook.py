"""The report's figures, one at a time, for a notebook."""

from matplotlib.figure import Figure

from calibreport.core.errors import StudyError, suggest
from calibreport.report.figures.catalogue import FIGURES, styled
from calibreport.report.view import View
from calibreport.results import NONE, Results


def draw(results: Results, kind: str, model: str | None, calibrator: str | None) -> Figure:
    view = View(results)
    for key, name, names in (
        ("model", model, view.question.models),
        ("calibrator", calibrator, [NONE, *view.question.calibrators]),
    ):
        if name is not None and name not in names:
            raise StudyError(key, f"there is no {key} {name!r}", suggest(name, names))
    arms = view.question.arms(
        [model or view.question.models[0]], None if calibrator is None else list(dict.fromkeys([NONE, calibrator]))
    )
    if not (arms := view.index.with_risks(arms)) and kind not in ("roc", "design", "subgroups"):
        raise StudyError("model", "a score gives no risks to plot", "Name another model, or a calibrator.")
    offered: dict[str, tuple[str, dict[str, object]]] = {
        "calibration": (view.layout.style.calibration, {"arms": arms}),
        "confusion": (view.layout.style.confusion, {"arms": arms[-1:] if view.layout.style.one_matrix else arms}),
        "design": ("design", {}),
    }
    offered |= {name: (name, {}) for name in view.layout.style.further}
    offered |= {"isotonic": ("isotonic", {"arms": arms})} if arms and view.index.curve(arms[0], "isotonic") else {}
    offered |= {"subgroups": ("subgroup_forest", {"levels": view.layout.levels()})} if view.layout.levels() else {}
    if kind not in offered:
        raise StudyError("kind", f"these results have no figure {kind!r}", suggest(kind, offered))
    function, options = offered[kind]
    with styled(view):
        figure = FIGURES[function](view.main if kind == "decision" else view, **options)
        figure.draw_without_rendering()
    return figure
