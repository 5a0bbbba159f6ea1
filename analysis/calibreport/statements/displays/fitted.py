"""The displays of the fitted models themselves: ratios, splines, nomograms, importance and stability."""

from collections.abc import Iterator

import numpy as np

from calibreport.results import NONE
from calibreport.results.equations import Equation, Input
from calibreport.statements.base import Figure, Items, Say, Table
from calibreport.statements.displays.captions import abbreviations, numbered, stages, tested_rows
from calibreport.statements.displays.points import FEWEST_POINTS, Scale
from calibreport.statements.paper import Paper


def _inference(paper: Paper, name: str) -> Iterator[Say]:
    """How the intervals and tests of a model's ratios were made."""
    fit = paper.steps.final_fits[name]
    if fit.ratios_from == "all_candidates":
        yield Say("captions_models.two_models")
    method = "record_jackknife" if fit.intervals == "jackknife" and not paper.steps.data.cluster else fit.intervals
    yield Say(f"captions_models.{method}")
    if fit.pooled:
        yield Say("captions_models.pooled")
    if fit.penalised and fit.intervals != "profile":
        widened = "_by_design" if fit.intervals != "wald" else "_by_imputation" if fit.pooled else ""
        yield Say(f"captions_models.separating{widened}", predictors=fit.penalised)
    if fit.penalised and fit.ratios_from == "all_candidates":
        yield Say("captions_models.firth")


def _ratio_notes(paper: Paper, name: str) -> Iterator[Say]:
    ratios = paper.final.ratios(name)
    if paper.layout.splined(name, ratios):
        yield Say(f"captions_models.{'unweighted_quartiles' if paper.steps.weights else 'quartiles'}")
    if paper.steps.follow_up and paper.steps.follow_up.competes and paper.final.ratio_of(name) == "hazard":
        yield Say("captions_models.cause_specific")
    if any(record.fits > 1 for record in paper.index.of_model("selection", name)):
        yield Say("captions_models.final_selection", n=paper.steps.design.final.train.n)
    if paper.steps.final_fits[name].ratios_from == "selected":
        yield Say("captions_models.no_intervals")
        return
    yield from _inference(paper, name)
    if paper.layout.with_several_terms(name, ratios):
        yield Say("captions_models.joint")
    yield from abbreviations([], "ci")


def _ratios(paper: Paper, name: str, position: int) -> Items:
    of, source = paper.final.ratio_of(name), paper.steps.final_fits[name].ratios_from
    horizon = paper.index.horizon if of == "odds" else None
    kind = "ratios" if paper.final.adjusts(name) else "unadjusted_ratios"
    title = Say(f"captions_models.{kind}", of=of, model=name, horizon=horizon, n=paper.steps.design.final.train.n)
    label, options = numbered(f"{of}-ratios", position), {"model": name}
    yield Table(f"tbl-{label}", "odds_ratios", paper.scope, [title], list(_ratio_notes(paper, name)), options)
    caption = [title]
    if source == "all_candidates":
        caption.append(Say("captions_models.circles_and_squares"))
    if source != "selected":
        caption.append(Say("captions.forest_lines"))
    yield Figure(f"fig-{label}", "odds_ratios", paper.scope, caption, Say("captions_models.ratios_alt", of=of), options)


def _penalised_ratios(paper: Paper, name: str, position: int) -> Table:
    n = paper.steps.design.final.train.n
    title = Say("captions_models.penalised_ratios", model=name, horizon=paper.index.horizon, n=n)
    notes = [*([Say("captions_models.adjusted")] if paper.final.adjusts(name) else []), Say("captions_models.shrunk")]
    if classes := paper.final.class_equations(name):
        notes.insert(0, Say("captions_models.against_class", name=paper.index.classes[classes[0].position]))
    label = numbered("tbl-odds-ratios", position)
    return Table(label, "penalised_ratios", paper.scope, [title], notes, {"model": name})


def _dropped(paper: Paper, name: str) -> list[str]:
    return [record.predictor for record in paper.index.of_model("selection", name) if not record.final]


def splined_predictors(paper: Paper, name: str) -> list[str]:
    """The predictors that have a spline's curve, and that the final model kept."""
    dropped = _dropped(paper, name)
    curves = (curve for curve in paper.index.of_model("predictor_curves", name) if curve.kind == "spline")
    return list(dict.fromkeys(curve.predictor for curve in curves if curve.predictor not in dropped))


def _splines(paper: Paper, name: str, position: int) -> Items:
    if not (predictors := splined_predictors(paper, name)):
        return
    of = paper.final.ratio_of(name)
    caption = [Say("captions_models.splines", of=of, model=name, predictors=predictors), Say("captions_models.knots")]
    if paper.steps.final_fits[name].ratios_from == "all_candidates":
        caption.append(Say("captions_models.selected_curve"))
    splined = paper.layout.splined(name, paper.final.ratios(name))
    if dropped := [predictor for predictor in _dropped(paper, name) if predictor in splined]:
        caption.append(Say("captions_models.dropped_splines", predictors=dropped))
    alt = Say("captions_models.splines_alt", of=of)
    yield Figure(numbered("fig-splines", position), "splines", paper.scope, caption, alt, {"model": name})


def _turns(equation: Equation, given: Input) -> bool:
    """Whether a predictor's effect both rises and falls along its scale."""
    if not (given.spread and given.knots):
        return False
    values = np.linspace(given.spread.first_centile, given.spread.last_centile, 401)
    return len(set(np.diff(equation.varying(given.name, values)) > 0)) > 1


def _nomogram(paper: Paper, name: str, position: int) -> Figure:
    equation = paper.index.equation(name)
    assert equation
    scale = Scale(equation)
    caption = [Say("captions_models.nomogram", model=name, horizon=paper.index.horizon)]
    if paper.final.nomogram_calibrator != NONE:
        caption.append(Say("captions.after", calibrator=paper.final.nomogram_calibrator))
    elif paper.question.calibrators:
        caption.append(Say("captions.before"))
    caption.append(Say("captions_models.how_to_read"))
    if any(not given.spread or given.spread.two_valued for given in scale.drawn):
        caption.append(Say("captions_models.bracketed_points"))
    if any(given.spread and not given.spread.two_valued for given in scale.drawn):
        caption.append(Say("captions_models.centiles"))
    if any(_turns(equation, given) for given in scale.drawn):
        caption.append(Say("captions_models.turning"))
    if undrawn := [given.name for given in scale.undrawn]:
        caption.append(Say("captions_models.no_scale", points=FEWEST_POINTS, predictors=undrawn))
    alt = Say("captions_models.nomogram_alt")
    return Figure(numbered("fig-nomogram", position), "nomogram", paper.scope, caption, alt, {"model": name})


def model(paper: Paper) -> Items:
    paper = paper.main
    for position, name in enumerate(paper.final.described):
        has_ratios = bool(paper.final.ratios(name))
        if has_ratios:
            yield from _ratios(paper, name, position)
        elif paper.final.penalised(name):
            yield _penalised_ratios(paper, name, position)
        yield from _splines(paper, name, position)
        if (has_ratios or paper.question.aim == "development") and paper.final.has_nomogram(name):
            yield _nomogram(paper, name, position)


def explanations(paper: Paper) -> Items:
    paper = paper.main
    if not paper.steps.explanation:
        return
    name = paper.final.explained[0]
    if methods := [method for method in ("permutation", "shap") if paper.final.importance(name, method)]:
        caption = [Say("captions_models.importance", model=name, rows=tested_rows(paper))]
        caption += (Say(f"captions_models.{method}") for method in methods)
        if paper.index.of_model("selection", name) and paper.evaluation.refitted:
            caption.append(Say("captions_models.before_final_selection"))
        alt = Say("captions_models.importance_alt")
        yield Figure("fig-importance", "importance", paper.scope, caption, alt, {"model": name})
    if "dependence" in paper.steps.explanation.methods:
        caption = [Say("captions_models.dependence", horizon=paper.index.horizon), Say("captions_models.set_to")]
        if paper.question.calibrators:
            caption.append(Say("captions.before"))
        yield Figure("fig-dependence", "dependence", paper.scope, caption, Say("captions_models.dependence_alt"))


def stability(paper: Paper) -> Items:
    paper = paper.main
    if not paper.index.corrected:
        return
    arms = paper.index.with_risks(paper.question.arms(paper.layout.featured, paper.question.first_calibrators))
    models = list(dict.fromkeys(arm.model for arm in arms))
    caption = [Say("captions_models.instability", models=models), *stages(arms)]
    caption.append(Say(f"captions_models.{'class' if paper.layout.style.one_matrix else 'risk'}_bands"))
    alt = Say("captions_models.instability_alt")
    yield Figure("fig-instability", "instability", paper.scope, caption, alt, {"arms": arms})
