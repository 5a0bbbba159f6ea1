"""Draws a requested figure, and saves it."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from calibreport.core.files import cache_entry
from calibreport.report.figures import (
    FigureRequest,
    calibration,
    classes,
    classification,
    design,
    effects,
    flow,
    forest,
    incidence,
    nomogram,
    overlays,
    style,
    subgroups,
)
from calibreport.report.fonts import figure_fonts
from calibreport.report.view import View

PRINT_DPI = 600
FIGURES: dict[str, Callable[..., Figure]] = {
    function.__name__: function
    for function in (
        calibration.calibration,
        calibration.calibration_by_horizon,
        calibration.isotonic,
        incidence.incidence,
        overlays.roc,
        overlays.precision_recall,
        overlays.calibration_of_models,
        overlays.decision,
        overlays.roc_and_decision,
        subgroups.set_calibration,
        classification.confusion,
        subgroups.subgroup_calibration,
        classes.reliability,
        classes.loss_by_temperature,
        classes.class_calibration,
        classes.class_summary,
        classes.class_confusion,
        flow.flow,
        forest.calibrator_forest,
        calibration.instability,
        forest.subgroup_forest,
        design.design,
        effects.odds_ratios,
        effects.splines,
        effects.importance,
        effects.dependence,
        nomogram.nomogram,
    )
}


@contextmanager
def styled(view: View) -> Iterator[None]:
    """Our style, whatever the user's own Matplotlib settings. Missing glyphs are reported once, elsewhere."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({**style.RC, "font.family": figure_fonts(view.index.results, view.words)})
        yield


def _freeze_layout(figure: Figure) -> None:
    """Fixes the layout, which each format would otherwise work out again by measuring every tick."""
    figure.set_layout_engine(None)  # With any engine, even "none", savefig draws twice.
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            to_axes = axis.label.get_transform() + axes.transAxes.inverted()
            axis.set_label_coords(*to_axes.transform(axis.label.get_position()))


def _save_for_print(figure: Figure, folder: Path) -> None:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image.save(folder / "figure.tiff", compression="tiff_lzw", dpi=(PRINT_DPI, PRINT_DPI))
    image.reduce(2).save(folder / "figure.png", dpi=(PRINT_DPI / 2, PRINT_DPI / 2), compress_level=3)
    _freeze_layout(figure)
    figure.savefig(folder / "figure.pdf", metadata={"CreationDate": None})


def export(view: View, request: FigureRequest, target: Path, for_print: bool) -> None:
    """Saves a figure in the new folder `target`: as SVG, and `for_print` also as PNG for Word, PDF and TIFF."""
    with styled(view), cache_entry(target) as folder:
        figure = FIGURES[request.kind](view.scoped(request.scope), **request.options)
        style.letter(figure)
        if for_print:
            figure.set_dpi(PRINT_DPI)
            _save_for_print(figure, folder)
        figure.savefig(folder / "figure.svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
