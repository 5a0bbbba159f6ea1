"""Calibration within subgroups."""

from matplotlib.figure import Figure

from calibreport.report.figures import labels
from calibreport.report.figures.calibration import arm_title, calibration_panels
from calibreport.report.figures.classes import reliability_panels
from calibreport.report.view import View
from calibreport.results import Arm
from calibreport.results.index import Level

_PANELS = {"calibration": calibration_panels, "reliability": reliability_panels}


def subgroup_calibration(view: View, levels: list[Level]) -> Figure:
    """The first model. Each level has one panel before recalibration and one after, side by side."""
    arms, panels = (
        view.index.with_risks(view.question.arms([view.question.primary.model], view.question.first_calibrators)),
        [],
    )
    names = labels.capitalised([view.names.level(*place) for place in levels])
    for place, name in zip(levels, names, strict=True):
        column, level = place
        if not name[0].isalpha() or name in ("Yes", "No") or len({one[0] for one in levels}) > 1:
            name = view.names.stratum(column, level)
        stages = [f"\n{view.names.calibrator(arm.calibrator)}" if view.question.calibrators else "" for arm in arms]
        panels += [(name + stage, arm, {"subgroup": place.key}) for arm, stage in zip(arms, stages, strict=True)]
    return _PANELS[view.layout.style.calibration](view, panels, min(len(panels), 4))


def set_calibration(view: View, arms: list[Arm]) -> Figure:
    """Each of `arms` in each external set."""
    titles = [f"\n{arm_title(view, arm, arms).replace(chr(10), ', ')}" if len(arms) > 1 else "" for arm in arms]
    pairs = [(one, arm, title) for one in view.sets for arm, title in zip(arms, titles, strict=True)]
    panels = [(one.index.set_name + title, arm, {"subgroup": one.index.within}) for one, arm, title in pairs]
    return _PANELS[view.layout.style.calibration](view, panels, min(len(panels), 2 if len(panels) == 4 else 4))
