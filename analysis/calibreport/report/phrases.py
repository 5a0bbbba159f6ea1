"""How a sentence or a table says whom something is about: "in those with diabetes", "in the “COPD” group"."""

from calibreport.core.text import singular_and_plural, tidy
from calibreport.report.view import View
from calibreport.results.modelling import Value
from calibreport.statements.cohort import Category, category, is_age, is_age_then


def of_category(view: View, value: Category, section: str, column_known: bool = False) -> str:
    """A category, by a `section` of findings.yml. `column_known` says that the sentence has named its column."""
    names, words, column = view.names, view.words, value.column
    text = names.level(column, value.value)
    text = names.with_unit(column, text) if value.kind == "band" else text
    is_aged = value.kind == "band" and is_age(view, column) and not is_age_then(view, column)
    kind: str = "age" if is_aged else value.kind
    if kind in ("with", "without") and section == "subgroups":
        if words.matches("adjective", variable := names.in_sentence(names.column(column))):
            return words(f"findings.subgroups.{kind}_adjective", variable=variable)
        if names.is_clause(column):
            return words(f"findings.subgroups.{kind}_clause", variable=names.variable(column))
    if column_known and kind == "band":
        return words("findings.subgroups.plain", value=text)
    kind = "known" if column_known and kind == "other" else kind
    is_place = words.matches("centre_noun", names.column(column)) and text[:1].isupper() and text[1:2].islower()
    is_place = is_place and not words.matches("vague_sample", text)
    if section == "subgroups" and (words.matches("years", text) or (is_place and not words.matches("compass", text))):
        return words("findings.subgroups.people", value=text)
    if section == "subgroups" and words.matches("people", text) and text.islower():
        return words("findings.subgroups.people", value=text)
    for form in ("verb_first", "ongoing") if section == "subgroups" and value.kind == "other" else ():
        if words.matches(form, text):
            return words(f"findings.subgroups.{form}", value=text)
    if section == "subgroups" and words.matches("one_person", text):
        return words("findings.subgroups.people", value=singular_and_plural(text)[1])
    graded = words.matches("graded", names.variable(column))
    if section == "subgroups" and kind in ("known", "other") and graded and words.matches("short_code", text):
        return words("findings.graded", noun=graded[1].lower(), name=text)
    if kind == "known" and (words.matches("letters", text) or words.matches("short_code", text)):
        return words("findings.subgroups.lettered", value=text)
    if kind == "known" and words.matches("plain_group", text):
        return words("findings.subgroups.plain", value=text)
    age = next((age for age in ("adults", "children") if words.matches(age, names.units)), None)
    if section == "subgroups" and age and kind in ("male", "female"):
        return words(f"findings.by_sex.{age}.{kind}")
    are_named = words.matches("people", names.units) and not words.matches("mere_people", names.units)
    units = (
        names.units
        if are_named
        else words(f"findings.{'infants' if words.matches('births', names.units) else 'participants'}")
    )
    variable = names.variable(column)
    variable = names.with_article(variable) if section == "subgroups" and kind in ("with", "without") else variable
    return words(f"findings.{section}.{kind}", variable=variable, value=text, units=units)


def in_group(view: View, value: Category, column_known: bool = False) -> str:
    return view.words("findings.in_place", name=of_category(view, value, "subgroups", column_known))


def held(view: View, values: dict[str, Value], briefly: bool = False) -> str:
    """Those to whom a ratio applies, if its predictor interacts with others. A table says it `briefly`."""
    names, phrases = view.names, []
    for column, value in values.items():
        level = category(view, column, tidy(value))
        is_awkward = level.kind == "other" or names.is_clause(column)
        if briefly and is_awkward and (isinstance(value, str) or names.codes(column)):
            name = names.in_sentence(names.column(column))
            phrases.append(view.words("pair", first=name, second=names.value(column, value)))
        elif isinstance(value, str) or names.codes(column) or level.kind not in ("other", "band"):
            phrases.append(in_group(view, level))
        else:
            amount = names.with_unit(column, names.value(column, value))
            phrases.append(view.words("findings.at_value", variable=names.variable(column), value=amount))
    return view.words.series(phrases)
