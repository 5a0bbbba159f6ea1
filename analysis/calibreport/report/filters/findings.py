"""The filters of the abstract and the Results."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from calibreport.core.text import singular_and_plural, tidy
from calibreport.report import numbers, phrases
from calibreport.report.grammar import Grammar
from calibreport.report.names import capital
from calibreport.report.tables.categories import is_yes_or_no
from calibreport.report.view import View
from calibreport.results import NONE, Arm, Difference
from calibreport.results.modelling import OddsRatio
from calibreport.statements.base import Say
from calibreport.statements.cohort import Category, category

_MOST_ADDITIONS = 4


def filters(grammar: Grammar, view: View) -> dict[str, Callable[..., Any]]:
    names = view.names

    def whose(model: str) -> Any:
        """What follows a measure to say whose it is: nothing, in a paper on one model."""
        return "" if len(view.question.models) == 1 else grammar.label("findings.of", model=grammar.the_model(model))

    def for_models(models: list[str], style: str = "standard") -> Any:
        """Which models something holds for: nothing, in a paper on one model."""
        named = grammar.series(map(grammar.the_model, models), style)
        return "" if len(view.question.models) == 1 else grammar.label("findings.for", models=named)

    def of_model(model: str) -> Any:
        """The same, but also nothing where the paragraph is already about that model."""
        return "" if grammar.topic.model == model else whose(model)

    def with_model(model: str, always: bool = False) -> Any:
        """The same, to open a clause."""
        is_known = (grammar.topic.model == model and not always) or len(view.question.models) == 1
        return "" if is_known else grammar.label("findings.with", model=grammar.the_model(model))

    def after(clause: Say, method: str, unless_known: bool = False) -> Any:
        """A clause about recalibrated risks, which may leave that unsaid if the sentence before was about them."""
        is_known = unless_known and grammar.topic.calibrator == method
        grammar.topic.quote(method, as_opening=True)
        return clause if is_known else grammar.label("findings.after", method=names.method(method), clause=clause)

    def additions(columns: list[str]) -> Any:
        """The predictors that one model adds to another, which are counted if they are many."""
        if len(columns) <= _MOST_ADDITIONS:
            nouns = [names.variable(column) for column in columns]
            nouns = [
                view.words("named.definite", name=one) if view.words.matches("measured_as", one) else one
                for one in nouns
            ]
            return grammar.noun_list(nouns)
        return grammar.label("findings.additions", n=grammar.words(len(columns)))

    def if_only_some(models: list[str]) -> Any:
        """Whose something is, unless it is every model's."""
        named = grammar.series(map(grammar.the_model, models))
        return "" if len(models) == len(view.question.models) else grammar.label("findings.of", model=named)

    def own_name(model: str) -> Any:
        """A model's name in brackets after its kind, unless the name says no more."""
        is_named = names.a_model(model) == names.the_model(model)
        return grammar.label("reference", labels=grammar.the_model(model)) if is_named else ""

    def subject(model: str) -> Any:
        """A model as a sentence's subject, which is a pronoun if it was that of the sentence before."""
        is_repeated = grammar.topic.subject == model
        grammar.topic.name(model, as_subject=True)
        if is_repeated and (names.is_plural(model) or model not in view.manuscript.humans):
            return grammar.label(f"findings.pronouns.{'other' if names.is_plural(model) else 'one'}")
        return names.briefly(model) if len(view.question.models) == 1 else names.the_model(model)

    def risks(arm: Arm, named: bool = False) -> Any:
        """An arm's risks, by as much of its name as tells them from the paper's others."""
        stage = "after" if arm.calibrator != NONE else "before" if view.main.question.calibrators else "only"
        stage = "only" if arm.model in view.steps.scores else stage
        stage = "human" if stage == "only" and arm.model in view.manuscript.humans else stage
        return grammar.label(f"findings.risks.{stage}", of=(whose if named else of_model)(arm.model))

    def section_of_units(units: str) -> str:
        """People are participants, whatever the study calls them."""
        return view.words("findings.participants") if view.words.matches("people", units) else units

    def age(value: float, column: str, digits: int) -> Any:
        if names.unit_of(column) or not view.words.matches("in_years", names.column(column)):
            return grammar.amount(value, column, digits)
        number = grammar.number(numbers.fixed(value, digits), "")
        return grammar.label("quantity", number=number, unit=view.words("findings.age_unit"))

    def whose_age(column: str) -> str:
        """The name of an age, to follow "median"."""
        whose = view.words.matches("whose_age", names.variable(column))
        return view.words("findings.age_of_whom", age=whose[2], whom=whose[1]) if whose else names.variable(column)

    def side_of(ratio: OddsRatio, end: Literal["from", "to"]) -> Any:
        """One side of a contrast. Categories are quoted if either begins with a capital, or is a mere "other"."""
        ends = names.ends(ratio)
        text = ends[end == "to"]
        if not ratio.per_unit and text in ("0", "1") and is_yes_or_no(view, ratio.predictor):
            return view.words(f"tables.answers.{text}").lower()
        if isinstance(ratio.to, str) or names.codes(ratio.predictor):
            if category(view, ratio.predictor, tidy(ratio.to if end == "to" else ratio.from_)).kind == "band":
                return names.with_unit(ratio.predictor, text)
            if all(view.words.matches("short_code", name) for name in ends):
                noun = view.words.matches("graded", names.variable(ratio.predictor))
                return grammar.label(
                    "findings.graded", noun=noun[1].lower() if noun else view.words("findings.category"), name=text
                )
            are_plain = all(view.words.matches("plain_category", name) for name in ends)
            return text if are_plain else grammar.label("quoted", text=text)
        is_bare = end == "to" and not view.words.matches("currency", names.unit_of(ratio.predictor))
        return grammar.number(text if is_bare else names.with_unit(ratio.predictor, text), "")

    def level_alone(value: Category) -> Any:
        """A category without its column: a band with its unit, and any other in quotes."""
        text = names.level(value.column, value.value)
        return names.with_unit(value.column, text) if value.kind == "band" else grammar.label("quoted", text=text)

    def bare_amount(value: float, column: str, digits: int) -> Any:
        """The first of two numbers that share a unit. A percent or currency sign stands with both."""
        unit = names.unit_of(column)
        return grammar.amount(value, column, digits, unit=unit == "%" or bool(view.words.matches("currency", unit)))

    def with_sex(sex: Any, share: Any) -> Any:
        """People are male or female. Records and samples only come from those who are."""
        kind = next((kind for kind in ("people", "births") if view.words.matches(kind, names.units)), "things")
        return grammar.label(f"findings.sex_of.{kind}", sex=sex, share=share, units=names.units)

    def centre(value: str, column: str) -> Any:
        """A code is no name by itself."""
        name = names.level(column, value)
        if view.words.matches("compass", name):
            return view.words("named.definite", name=name)
        if view.words.matches("mere_code", name):
            return grammar.label("findings.centre", name=name.upper())
        is_no_place = (name.islower() and name.isalpha()) or view.words.matches("vague_sample", name)
        return grammar.label("findings.unnamed_centre", name=capital(name)) if is_no_place else name

    def in_centre(value: str, column: str) -> Any:
        is_institution = view.words.matches("institution", names.level(column, value))
        return grammar.label(f"findings.{'at_place' if is_institution else 'in_place'}", name=centre(value, column))

    def cluster(column: str, plural: bool = False) -> str:
        """What one of a column's clusters is, if its name says so."""
        return singular_and_plural(cluster_noun(column) or view.words("cluster"))[plural]

    def cluster_noun(column: str) -> str:
        """A known noun that begins its name, or a label of one word."""
        name = names.column(column)
        if noun := view.words.matches("cluster_noun", name):
            return noun[1].lower()
        return name.lower() if names.has_label(column) and view.words.matches("one_noun", name) else ""

    def clusters(n: int, column: str) -> Any:
        return grammar.counted(n, cluster(column), cluster(column, plural=True))

    def from_clusters(n: int, column: str) -> Any:
        """How many clusters there were, if their column says what they are."""
        return grammar.label("findings.from_clusters", clusters=clusters(n, column)) if cluster_noun(column) else ""

    def then_another(clause: Say) -> Any:
        """A clause whose subject no pronoun can stand for, since the sentence goes on to another."""
        text = grammar.printed(clause)
        grammar.topic.drop_subject()
        return text

    def unless_cluster_noun(column: str) -> Any:
        """The column that defines the clusters, where their noun does not name it."""
        return "" if cluster_noun(column) else grammar.label("findings.defined_by", variable=names.variable(column))

    def time_or_age(horizon: float) -> Any:
        return (
            grammar.label("findings.age_of", time=grammar.time(horizon)) if names.is_by_age else grammar.time(horizon)
        )

    def at_time(horizon: float | None) -> Any:
        return grammar.label("findings.at", time=time_or_age(horizon)) if horizon else ""

    def affected(section: str, horizon: float | None, **values: Any) -> Any:
        """People have an outcome, and samples or visits are those with it."""
        are_things = not view.manuscript.outcome_verb and not view.words.matches("people", names.units)
        had = view.words.matches("had", names.verb) if are_things and names.outcome_named else None
        what = grammar.within(had[1] if had else names.verb, horizon)
        return grammar.label(f"{section}.{'noun' if had else 'verb'}", what=what, **values)

    def those_affected(horizon: float | None) -> Any:
        return affected("with_outcome", horizon, those=grammar.nouns["those"], who=grammar.nouns["who"])

    def so_many_affected(count: Any, horizon: float | None = None) -> Any:
        return affected("counted_with_outcome", horizon, count=count)

    def reach(change: Difference, end: str) -> Any:
        """How far one limit of a difference lies from zero, as it is printed."""
        _, *limits = view.show.rounded(change)
        number = grammar.number(limits[end == "upper"].lstrip("−"), "")
        return grammar.label("findings.percentage_points", number=number) if view.show.is_share(change) else number

    return {
        "predicted": partial(grammar.within, names.predicted),
        "briefly": lambda model: names.briefly(model) if len(view.question.models) == 1 else grammar.the_model(model),
        "category": lambda value: phrases.of_category(view, value, "categories"),
        "group": lambda value, known=False: phrases.of_category(view, value, "subgroups", known),
        "subgroup": partial(phrases.in_group, view),
        "role": lambda kind: names.sample(kind).lower(),
        "in_full": lambda x, column: grammar.number(names.as_year(column, numbers.setting(float(f"{x:.7g}"))), ""),
        "as_noun": names.as_noun,
        "held": partial(phrases.held, view),
        **{
            function.__name__: function
            for function in (
                of_model,
                for_models,
                whose,
                if_only_some,
                additions,
                after,
                with_model,
                own_name,
                subject,
                risks,
                section_of_units,
                age,
                whose_age,
                from_clusters,
                then_another,
                side_of,
                with_sex,
                bare_amount,
                level_alone,
                centre,
                in_centre,
                cluster,
                clusters,
                unless_cluster_noun,
                reach,
                at_time,
                time_or_age,
                those_affected,
                so_many_affected,
            )
        },
    }
