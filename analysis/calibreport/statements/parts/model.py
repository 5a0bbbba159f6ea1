"""The final model: what it kept, and its strongest predictors."""

import math
from collections.abc import Iterator

from calibreport.core.text import tidy
from calibreport.reading.survival import UNPROPORTIONAL
from calibreport.results.equations import Equation
from calibreport.results.modelling import OddsRatio
from calibreport.statements import cohort, displays, findings, penalised
from calibreport.statements.base import BREAK, Alias, Heading, IfShown, Interval, Items, Say, See
from calibreport.statements.methods import shared
from calibreport.statements.paper import Paper

_STRONGEST = 3
_MOST_ADDED = 4
_MOST_MODELS = 2
_MOST_KEPT = 12
"""More predictors than this are counted, and left to the table."""


def kept_predictors(paper: Paper, model: str) -> Iterator[Say]:
    candidates = paper.index.of_model("selection", model)
    kept = [record.predictor for record in candidates if record.final]
    ending = "" if len(kept) <= _MOST_KEPT else "_unlisted"
    if len(kept) == len(candidates) > 0:
        yield Say(f"model.kept_all{ending}", model=model, kept=kept)
    elif kept:
        yield Say(f"model.kept{ending}", model=model, kept=kept, n=len(candidates))
    elif candidates:
        name = "model.kept_none" if paper.evaluation.refitted or paper.index.corrected else "model.kept_none_as_tested"
        yield Say(name, model=model, n=len(candidates))
    ratios = [one for equation in paper.final.penalised(model) for one in paper.final.penalised_ratios(equation)]
    acting = [one for one in ratios if one.estimate != 1]
    if gaps := [name for name in kept if {one.to for one in acting if one.predictor == name} == {None}]:
        yield Say("model.kept_for_gaps", columns=gaps)


def _is_clear(ratio: OddsRatio) -> bool:
    return bool(ratio.lower and ratio.upper and not ratio.lower <= 1 <= ratio.upper)


def _strength(ratio: OddsRatio) -> float:
    """The log ratio over the width of its interval, which does not depend on the predictor's unit."""
    assert ratio.estimate and ratio.lower and ratio.upper
    return abs(math.log(ratio.estimate)) / (math.log(ratio.upper / ratio.lower) or math.inf)


def _first_of_each(ratios: list[OddsRatio]) -> list[OddsRatio]:
    """The first ratio of each of the first few predictors."""
    by_predictor: dict[str, OddsRatio] = {}
    for ratio in ratios:
        by_predictor.setdefault(ratio.predictor, ratio)
    return list(by_predictor.values())[:_STRONGEST]


def _is_unknown(paper: Paper, ratio: OddsRatio) -> bool:
    """Whether it is the ratio of a missing value, which says nothing of the predictor itself."""
    return ratio.to is None or (isinstance(ratio.to, str) and cohort.is_unknown(paper, ratio.predictor, ratio.to))


def _overall_tests(paper: Paper, model: str) -> dict[str, float]:
    tests = (
        (one.predictor, one.p_value if one.joint_p_value is None else one.joint_p_value)
        for one in paper.final.ratios(model)
    )
    return {predictor: p for predictor, p in tests if p is not None}


def strongest(paper: Paper, model: str) -> list[OddsRatio]:
    """For each of the few most clearly associated predictors of the final model, its clearest ratio.

    Predictors are ranked by the test of all their terms, which the table prints.
    """
    dropped = {record.predictor for record in paper.index.of_model("selection", model) if not record.final}
    ratios = paper.final.ratios(model)
    overall, chance = _overall_tests(paper, model), 1 - paper.steps.bootstrap.level
    ratios = [one for one in ratios if one.lower and one.predictor not in dropped and not _is_unknown(paper, one)]
    splined = paper.layout.splined(model, ratios) if ratios else set()

    def stands_out(ratio: OddsRatio) -> bool:
        """The overall test must agree with the interval, and for a spline it is enough."""
        return overall.get(ratio.predictor, 0) < chance and (_is_clear(ratio) or ratio.predictor in splined)

    clear = filter(stands_out, ratios)
    return _first_of_each(sorted(clear, key=lambda ratio: (overall.get(ratio.predictor, 1), -_strength(ratio))))


def _entry(paper: Paper, ratio: OddsRatio, of: str | None) -> Say:
    """One association. The first says what its ratio is `of`."""
    values: dict[str, object] = {
        "size": Interval(ratio.estimate, ratio.lower, ratio.upper, digits=None),
        **({"of": of} if of else {}),
    }
    ending = "_first" if of else ""
    value = cohort.category(paper, ratio.predictor, tidy(ratio.to))
    values["among"] = Say("model.among", values=ratio.at) if ratio.at else ""
    if not ratio.per_unit and value.kind in ("with", "male", "female"):
        return Say(f"model.category{ending}", value=value, **values)
    form = "contrast" if not ratio.per_unit else "per_step" if ratio.lower else "step_alone"
    return Say(f"model.{form}{ending}", ratio=ratio, **values)


def _notable(paper: Paper, equation: Equation) -> list[tuple[float, OddsRatio]]:
    """The ratios of a penalised equation that do not round to 1, with their strengths, the strongest first."""
    ratios = (one for one in paper.final.penalised_ratios(equation) if one.to is not None)
    pairs = [(penalised.strength(equation, one), one) for one in ratios if round(one.estimate or 1, 2) != 1]
    return sorted(pairs, key=lambda pair: -pair[0])


def _penalised_effects(paper: Paper, model: str, table: See) -> Iterator[Say]:
    """Of several classes, those of the one that has the strongest against the first."""
    if not (equations := paper.final.penalised(model)):
        return
    notable = [_notable(paper, equation) for equation in equations]
    place = max(range(len(equations)), key=lambda at: notable[at][0][0] if notable[at] else 0)
    leading = _first_of_each([ratio for _, ratio in notable[place]])
    entries = findings.citing(
        [_entry(paper, one, None if at else "penalised") for at, one in enumerate(leading)], table
    )
    is_whole = len(entries) == len(equations[place].inputs)
    if not entries:
        yield Say("model.no_effects", see=table)
    elif classes := [paper.index.classes[one.position] for one in paper.final.class_equations(model)]:
        name = "model.all_of_class" if is_whole else "model.of_class"
        yield Say(name, name=classes[place - len(equations)], reference=classes[0], entries=entries)
    elif is_whole:
        yield Say("model.all_effects" if entries[1:] else "model.only_effect", entries=entries)
    else:
        yield Say("model.largest_effects", entries=entries)


def _in_other_groups(paper: Paper, leading: list[OddsRatio], ratios: list[OddsRatio], of: str) -> Iterator[Say]:
    """Under an interaction, a ratio that was given for one group is given for the other one or two."""
    for given in (ratio for ratio in leading if ratio.at):
        alike = (one for one in ratios if (one.predictor, one.to) == (given.predictor, given.to) and one.at != given.at)
        if 0 < len(others := [one for one in alike if one.lower]) <= 2:
            sizes = [_entry(paper, one, None).arguments for one in others]
            entries = [Say("model.size_among", size=size["size"], among=size["among"]) for size in sizes]
            yield Say("model.other_groups", predictor=given.predictor, of=of, entries=entries)


def _associations(paper: Paper, model: str, table: See) -> Iterator[Say | IfShown]:
    final, of = paper.steps.final_fits.get(model), paper.final.ratio_of(model)
    ratios = paper.final.ratios(model)
    if not final or not ratios:
        return
    if leading := strongest(paper, model):
        first = next(filter(_is_clear, leading), None)
        entries = [
            _entry(paper, ratio, of if ratio is first else None)
            if _is_clear(ratio)
            else Say("model.jointly", column=ratio.predictor, p=ratio.joint_p_value)
            for ratio in leading
        ]
        is_other = final.ratios_from == "all_candidates" and not all(
            one.final for one in paper.index.of_model("selection", model)
        )
        name = "model.strongest_of_all" if is_other else "model.strongest"
        jointly = {name for name, p in _overall_tests(paper, model).items() if p < 1 - paper.steps.bootstrap.level}
        is_complete = (
            {ratio.predictor for ratio in leading} == jointly >= {one.predictor for one in ratios if _is_clear(one)}
        )
        if len({ratio.predictor for ratio in ratios}) == 1:
            name = "model.only_association"
        elif is_complete and not any(ratio.at for ratio in ratios):
            name = "model.associated_of_all" if is_other else "model.associated"
        yield Say(name, entries=findings.citing(entries, table))
        yield from _in_other_groups(paper, leading, ratios, of)
    elif any(ratio.lower for ratio in ratios) and not any(map(_is_clear, ratios)):
        yield Say("model.no_association", of=of, see=table)
    elif min(_overall_tests(paper, model).values(), default=0) >= 1 - paper.steps.bootstrap.level:
        yield Say("model.no_overall_association", see=table)
    else:
        yield Say("model.has_ratios", model=model, n=len({ratio.predictor for ratio in ratios}), of=of, see=table)


def _added(paper: Paper, model: str) -> Iterator[Say]:
    """The associations of the predictors whose value the paper is about, unless they are among the strongest."""
    named = {ratio.predictor for ratio in strongest(paper, model)}
    added = [name for name in paper.reading.added if name not in named] if model == paper.question.primary.model else []
    ratios = [one for one in paper.final.ratios(model) if one.predictor in added and one.lower and one.to is not None]
    if len(added) > _MOST_ADDED or any(ratio.at for ratio in ratios):
        return
    tests, chance = _overall_tests(paper, model), 1 - paper.steps.bootstrap.level
    clearest = {ratio.predictor: ratio for ratio in sorted(ratios, key=_strength)}
    for name, is_associated in (("model.added_associated", True), ("model.added_unclear", False)):
        own = [clearest[one] for one in added if one in clearest and (tests.get(one, 1) < chance) == is_associated]
        entries = [
            _entry(paper, ratio, paper.final.ratio_of(model))
            if _is_clear(ratio) == is_associated
            else Say("model.overall", column=ratio.predictor, p=tests[ratio.predictor])
            for ratio in own
        ]
        yield from [Say(name, entries=findings.citing(entries, findings.NOWHERE))] if entries else []


def _tests_of_shape(paper: Paper, model: str) -> dict[str, float]:
    ratios = paper.final.ratios(model)
    return {ratio.predictor: ratio.nonlinear_p_value for ratio in ratios if ratio.nonlinear_p_value is not None}


def curved(paper: Paper, model: str) -> dict[str, bool]:
    """For each predictor with a spline, whether it is clearly non-linear, allowing for how many were tested."""
    tests = _tests_of_shape(paper, model)
    return {column: p < (1 - paper.steps.bootstrap.level) / len(tests) for column, p in tests.items()}


def _proportionality(overall: float, by_predictor: dict[str, float]) -> Say:
    ordered = sorted(by_predictor.items(), key=lambda pair: pair[1])[:_STRONGEST]
    entries = [Say("model.test", column=name, p=p, see=findings.NOWHERE) for name, p in ordered if p < UNPROPORTIONAL]
    if overall >= UNPROPORTIONAL and entries:
        return Say("model.unproportional_only_for", p=overall, entries=entries)
    if overall >= UNPROPORTIONAL:
        return Say("model.proportional", p=overall)
    if 0 < len(entries) < len(by_predictor):
        return Say("model.unproportional_for", p=overall, entries=entries)
    return Say("model.unproportional", p=overall)


def _interactions(paper: Paper, model: str) -> Iterator[Say]:
    """The test of each pair of which one predictor interacts with no other."""
    ratios = (one for one in paper.final.ratios(model) if len(one.at) == 1 and one.interaction_p_value is not None)
    tests: dict[frozenset[str], Say] = {}
    for ratio in ratios:
        pair = {"first": ratio.predictor, "second": next(iter(ratio.at))}
        tests.setdefault(frozenset(pair.values()), Say("model.interaction", p=ratio.interaction_p_value, **pair))
    chance = 1 - paper.steps.bootstrap.level
    if clear := [test for test in tests.values() if test.arguments["p"] < chance]:
        yield Say("model.interactions", entries=clear)
    if others := [test for test in tests.values() if test not in clear]:
        yield Say("model.no_interactions", entries=others)


def _shape(paper: Paper, model: str, ending: str) -> Iterator[Say]:
    tests, is_curved = _tests_of_shape(paper, model), curved(paper, model)
    dropped = {record.predictor for record in paper.index.of_model("selection", model) if not record.final}
    tested, tests = len(tests), {column: p for column, p in tests.items() if column not in dropped}
    entries = {column: Say("model.test", column=column, p=p) for column, p in tests.items()}
    see = See(f"fig-splines{ending}")
    if clear := [column for column in tests if is_curved[column]][:4]:
        yield Say("model.curved", entries=findings.citing([entries[column] for column in clear], see))
        overall = _overall_tests(paper, model)
        unclear = [column for column in clear if overall.get(column, 0) >= 1 - paper.steps.bootstrap.level]
        if joint := [Say("model.test", column=column, p=overall[column], see=findings.NOWHERE) for column in unclear]:
            yield Say("model.curved_only", entries=joint)
    elif any(p < 1 - paper.steps.bootstrap.level for p in tests.values()):
        nearest = findings.citing([entries[min(tests, key=tests.__getitem__)]], see)
        yield Say("model.perhaps_curved", entries=nearest, n=tested)
    elif len(tests) > 4:
        yield Say("model.none_curved", n=len(tests), p=min(tests.values()), see=see)
    elif tests:
        yield Say("model.not_curved", entries=findings.citing(list(entries.values()), see))
    yield from _interactions(paper, model)
    final = paper.steps.final_fits.get(model)
    if final and final.proportional is not None:
        yield _proportionality(final.proportional, final.proportional_by_predictor)
    if final and final.separated:
        yield Say("model.firth", columns=final.separated)


def _few_risks(paper: Paper, model: str) -> Iterator[Say]:
    """The risks themselves, of a model with a single yes/no or categorical predictor."""
    if risks := paper.final.few_risks(model):
        values = {cohort.category(paper, *level): risk for level, risk in risks.items()}
        is_named = any(cohort.needs_column(paper, *level) for level in risks)
        entries = [Say("model.risk_in", risk=risk, value=value, known=is_named) for value, risk in values.items()]
        facts = {"entries": entries, "horizon": paper.index.horizon}
        yield (
            Say("model.risks_by", column=next(iter(values)).column, **facts)
            if is_named
            else Say("model.risks", **facts)
        )


def _described(paper: Paper, model: str, ending: str) -> Iterator[Say | IfShown]:
    table = See(f"tbl-{paper.final.ratio_of(model)}-ratios{ending}")
    if chosen := list(kept_predictors(paper, model)):
        yield from chosen
        if paper.index.kept_nothing(model) and not paper.final.ratios(model):
            return
    elif paper.steps.predictors:
        step = next(step for step in paper.steps.models if step.name == model)
        dropped = [one for one in paper.steps.determined if one.model == model and not step.predictors]
        count = len(step.predictors or paper.steps.predictors.columns) - len(dropped)
        fitted_to = paper if step.at_each_horizon else (paper.horizons or [paper])[-1]
        yield Say("model.fitted", model=model, n=count, size=shared.size(fitted_to, fitted_to.steps.design.final.train))
        if step.grid and not step.linear:
            yield IfShown("stbl-tuning", Say("model.tuned", see=See("stbl-tuning")))
    yield from (*_associations(paper, model, table), *_added(paper, model), *_penalised_effects(paper, model, table))
    follow_up = paper.steps.follow_up
    if follow_up and follow_up.competes and paper.final.ratios(model) and not ending:
        yield IfShown("sec-equations", Say("model.cause_specific"))
    yield from _shape(paper, model, ending)
    yield from _few_risks(paper, model)
    label = f"fig-nomogram{ending}"
    if paper.question.aim == "recalibration":
        yield IfShown(label, Say("model.nomogram_before", model=model, see=See(label)))
    elif len(paper.question.models) == 1:
        yield IfShown(label, Say("model.nomogram", see=See(label)))
    else:
        yield IfShown(label, Say("model.nomogram_of", model=model, see=See(label)))
    if (paper.index.equation(model) or paper.final.class_equations(model)) and not ending:
        yield IfShown("sec-equations", Say("model.equation"))


def model(paper: Paper) -> Items:
    described = paper.final.described
    if not described:
        return
    if [one.name for name in described for one in _described(paper, name, "") if isinstance(one, Say)] == [
        "model.fitted"
    ] and not list(displays.model(paper)):
        yield Alias("sec-model", "sec-performance")  # It would only repeat the Methods.
        return
    is_one_of_several = len(described) == 1 and described[0] != paper.question.primary.model
    named = Say("model.heading_of_one", model=described[0])
    yield Heading("sec-model", named if is_one_of_several else Say("model.heading", n=len(described)))
    for number, name in enumerate(described[:_MOST_MODELS], 1):
        yield from _described(paper, name, f"-{number}" if number > 1 else "")
        yield BREAK
    yield from displays.model(paper)
