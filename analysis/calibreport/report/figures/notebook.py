"""The report's figures, one at a time, for a notebook."""

import io
import types

from matplotlib.figure import Figure

from calibreport.core.errors import StudyError, suggest
from calibreport.report.figures.catalogue import FIGURES, styled
from calibreport.report.view import View
from calibreport.results import NONE, Results


def _png(figure: Figure) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=150)
    return image.getvalue()


def draw(results: Results, kind: str, model: str | None, calibrator: str | None) -> Figure:
    view = View(results)
    for key, name, names in (("model", model, view.models), ("calibrator", calibrator, view.all_calibrators)):
        if name is not None and name not in names:
            raise StudyError(key, f"there is no {key} {name!r}", suggest(name, names))
    arms = view.arms([model or view.models[0]], None if calibrator is None else list(dict.fromkeys([NONE, calibrator])))
    offered: dict[str, tuple[str, dict[str, object]]] = {
        "calibration": ("calibration" if view.binary else "reliability", {"arms": arms}),
        "confusion": ("confusion", {"arms": arms}) if view.binary else ("class_confusion", {"arms": arms[-1:]}),
        "design": ("design", {}),
    }
    offered |= {"roc": ("roc", {}), "decision": ("decision", {})} if view.binary else {}
    offered |= {"isotonic": ("isotonic", {"arms": arms})} if view.curve(arms[0], "isotonic") else {}
    offered |= {"subgroups": ("subgroup_forest", {"levels": view.levels()})} if view.levels() else {}
    if kind not in offered:
        raise StudyError("kind", f"these results have no figure {kind!r}", suggest(kind, offered))
    function, options = offered[kind]
    with styled(view):
        figure = FIGURES[function](view, **options)
        figure.draw_without_rendering()
    # A figure that pyplot does not manage shows in a notebook only through this.
    vars(figure)["_repr_png_"] = types.MethodType(_png, figure)
    return figure
