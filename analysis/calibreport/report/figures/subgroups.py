"""Calibration within subgroups."""

from matplotlib.figure import Figure

from calibreport.core.text import means_no
from calibreport.report.figures import labels
from calibreport.report.figures.calibration import Panel, arm_title, calibration_panels
from calibreport.report.figures.classes import reliability_panels
from calibreport.report.tables import titles
from calibreport.report.tables.categories import level_title
from calibreport.report.view import View
from calibreport.results import Arm
from calibreport.results.index import Level

_PANELS = {"calibration": calibration_panels, "reliability": reliability_panels}


def subgroup_calibration(view: View, levels: list[Level]) -> Figure:
    """The first model in each level, with one panel before recalibration and one after, side by side."""
    question = view.question
    arms = view.index.with_risks(question.arms([question.primary.model], question.first_calibrators))
    names = labels.capitalised([view.names.level(*level) for level in levels])
    several_columns = len({level.column for level in levels}) > 1
    panels = []
    for level, name in zip(levels, names, strict=True):
        is_answer = means_no(name) or view.words.matches("mere_answer", name)
        needs_column = several_columns or not name[0].isalpha() or is_answer or view.words.matches("mere_code", name)
        title = level_title(view, level) if needs_column else name
        for arm in arms:
            stage = f"\n{view.names.calibrator(arm.calibrator)}" if question.calibrators else ""
            panels.append(Panel(title + stage, view.index, arm, subgroup=level.key))
    return _PANELS[view.layout.style.calibration](view, panels, min(len(panels), 4))


def set_calibration(view: View, arms: list[Arm]) -> Figure:
    """Each of `arms` in each external set."""
    panels = []
    for sample in view.index.sets:
        for arm in arms:
            title = sample.set_name
            if len(arms) > 1:
                title += "\n" + titles.listed(view, arm_title(view, arm, arms).splitlines())
            panels.append(Panel(title, view.index, arm, subgroup=sample.within))
    columns = 2 if len(panels) == 4 else min(len(panels), 4)
    return _PANELS[view.layout.style.calibration](view, panels, columns)
