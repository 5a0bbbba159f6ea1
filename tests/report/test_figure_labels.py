"""However long the names, a figure keeps different ones apart and inside its edges."""

import itertools

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from calibreport.report.figures import FigureRequest, labels
from calibreport.report.figures.catalogue import FIGURES, styled
from calibreport.report.names import Names
from calibreport.report.view import View
from calibreport.results import Results
from calibreport.results.data_steps import Exclusion, TableStep
from helpers import written
from snapshots import stored

LATIN = "University Hospital of the Greater Metropolitan Area, {} campus, department of cardiology and intensive care"
CHINESE = "北京大学医学部附属第三医院心血管内科重症监护病房{}病区第一护理单元及其附属的门诊和急诊部门"
UNBROKEN = "concentration_of_high_sensitivity_troponin_{}_measured_within_the_first_day_after_admission"


@pytest.mark.parametrize("pattern", [LATIN, CHINESE, UNBROKEN, "x" * 70 + "{}", "{} " + "word " * 30])
@pytest.mark.parametrize(("width", "lines"), [(16, 1), (24, 2), (42, 1), (42, 3)])
def test_a_shortened_name_fits_and_keeps_what_sets_it_apart(pattern, width, lines):
    fitted = labels.fit([pattern.format(mark) for mark in "1234"], width, lines)
    assert [mark in label for mark, label in zip("1234", fitted, strict=True)] == [True] * 4
    assert max(map(labels.width_of, fitted)) <= width
    assert labels.most_lines(fitted) <= lines


def test_a_name_that_has_room_loses_nothing():
    names = ["Age", "", "Serum creatinine at admission (mg/dL)", "北京大学第一医院 ICU", "Age", "5\u00a0years"]
    fitted = labels.fit(names, 16)
    assert ["".join(label.split()) for label in fitted] == ["".join(name.split()) for name in names]
    assert fitted[-1] == "5\u00a0years"


def test_names_that_differ_anywhere_stay_different():
    generator = np.random.default_rng(0)
    for _ in range(60):
        words = [generator.choice(["ward ", "ward ", "unit ", "院"], generator.integers(8, 14)) for _ in range(8)]
        names = sorted({"".join(name).strip() for name in words})
        assert len(set(labels.fit(names, 16, 1))) == len(names)


KINDS = {
    "centres-unlike": ["subgroup_forest", "design", "subgroup_calibration"],
    "class-weights": ["roc_and_decision", "calibration_of_models"],
    "classes": ["class_confusion", "class_calibration"],
    "developed": ["odds_ratios", "nomogram", "importance", "dependence", "roc_and_decision"],
    "nested-svm": ["calibrator_forest"],
    "sets": ["flow", "roc", "decision"],
}


def drawn(results, request):
    view = View(results)
    with styled(view):
        figure = FIGURES[request.kind](view.scoped(request.scope), **request.options)
        FigureCanvasAgg(figure).draw()
    return figure


def groups_of_names(figure):
    """The texts that a reader must tell apart: the titles, each legend, and each axis's labels."""
    groups = [[axes.get_title("left") for axes in figure.axes]]
    groups += [[text.get_text() for text in legend.get_texts()] for legend in figure.legends]
    for axes in figure.axes:
        for ticks in (axes.get_xticklabels(), axes.get_yticklabels()):
            groups.append([tick.get_text() for tick in ticks if any(map(str.isalpha, tick.get_text()))])
    return groups


def lengthened(results, monkeypatch):
    """The results with long names for models, columns, categories and sets, which differ only in their middles."""

    def within(pattern, name_of):
        return lambda *arguments: pattern.format(name_of(*arguments))

    for method, pattern in (("model", LATIN), ("column", UNBROKEN), ("level", CHINESE)):
        monkeypatch.setattr(Names, method, within(pattern, getattr(Names, method)))
    text = results.model_copy(update={"manuscript": results.manuscript.model_copy(update={"title": CHINESE})}).to_json()
    for place in ("Boston", "Lyon"):
        text = text.replace(place, LATIN.format(place))
    return Results.model_validate_json(text)


def first_requests(results, kinds):
    requests = written(results).figures.values()
    return [next(request for request in requests if request.kind == kind) for kind in kinds]


@pytest.mark.parametrize("study", KINDS)
def test_long_names_stay_distinct_and_readable(study, monkeypatch):
    results = lengthened(stored(study), monkeypatch)
    for request in first_requests(results, KINDS[study]):
        figure = drawn(results, request)
        for group in groups_of_names(figure):
            names = list(filter(None, group))
            assert len(set(names)) == len(names), request.kind
        page = figure.bbox.padded(1)
        for text in figure.findobj(Text):
            if text.get_visible() and any(map(str.isalpha, text.get_text())):
                assert all(page.contains(*corner) for corner in text.get_window_extent().corners()), text
        for axes in figure.axes:
            rows = [label.get_window_extent() for label in axes.get_yticklabels() if label.get_text()]
            assert not any(upper.overlaps(lower) for upper, lower in itertools.pairwise(rows)), request.kind


@pytest.mark.parametrize("study", ["developed", "sets"])
def test_a_long_rule_stays_inside_the_flow_diagram(study):
    results = stored(study)
    rule = Exclusion(rule="age >= 45 and systolic_pressure < 200 and weight_kg > 40", reason="", n=1234, unknown=12)
    steps = [
        one.model_copy(update={"ineligible": [rule]}) if isinstance(one, TableStep) else one for one in results.steps
    ]
    figure = drawn(results.model_copy(update={"steps": steps}), FigureRequest("flow", {}))
    texts = [text for text in figure.axes[0].texts if text.get_text()]
    assert any("≥ 45" in text.get_text() for text in texts)
    extents = [text.get_window_extent() for text in texts]
    assert all(figure.bbox.contains(*corner) for extent in extents for corner in extent.corners())
    assert not any(first.overlaps(second) for first, second in itertools.combinations(extents, 2))
