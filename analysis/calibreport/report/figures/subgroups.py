"""Calibration within subgroups."""

from matplotlib.figure import Figure

from calibreport.report.figures.calibration import calibration_panels
from calibreport.report.figures.classes import reliability_panels
from calibreport.report.names import capital
from calibreport.report.view import View


def subgroup_calibration(view: View, levels: list[tuple[str, str, str]]) -> Figure:
    """The first model. Each level has one panel before recalibration and one after, side by side."""
    arms, panels = view.arms([view.primary.model], view.first_calibrators), []
    for column, level, key in levels:
        name = (
            f"{capital(view.names.column(column))}: {level}" if len({one[0] for one in levels}) > 1 else capital(level)
        )
        name = f"{capital(view.names.column(column))} {level}" if name.isdecimal() else name
        stages = [f"\n{view.names.calibrator(arm.calibrator)}" if view.calibrators else "" for arm in arms]
        panels += [(name + stage, arm, {"subgroup": key}) for arm, stage in zip(arms, stages, strict=True)]
    return (calibration_panels if view.binary else reliability_panels)(view, panels, min(len(panels), 4))
