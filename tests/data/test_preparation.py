"""`derive`, `valid` and `combine_by` give what a table made by hand would, in a study and for new rows."""

import numpy as np
import pandas as pd
import pytest

import calibreport
from calibreport import StudyError
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import features, prose

STUDY = {"outcome": "y", "models": ["regression"], "design": "holdout", "calibrators": [], "missing": "median"}
STUDY |= {"bootstrap": {"replicates": 20}}
BMI = {"derive": {"bmi": "weight / (height / 100)^2"}, "predictors": ["a", "bmi"]}


def patients(n=200):
    generator = np.random.default_rng(0)
    table = features(n).assign(weight=generator.normal(75, 12, n).round(1), height=generator.integers(150, 195, n))
    start = pd.Timestamp("2019-01-01") + pd.to_timedelta(generator.integers(900, size=n), "D")
    return table.assign(start=start, end=start + pd.to_timedelta(generator.integers(1, 400, n), "D"))


def derived(table, term, **keys):
    study = STUDY | {"derive": {"x": term}, "predictors": ["x"]} | keys
    return make_plan(load_study(study), table).dataset.features.x


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%Y年%m月%d日", "%d%b%Y", "%Y%m%d", None])
def test_days_between_dates_however_they_are_written(form):
    table = patients()
    expected = (table.end - table.start).dt.days
    if form:
        table = table.assign(start=table.start.dt.strftime(form), end=table.end.dt.strftime(form))
    assert derived(table, "days_between(start, end)").tolist() == expected.tolist()


def test_an_ambiguous_date_is_an_error_until_the_order_is_stated():
    table = patients().assign(start=[f"{1 + row % 12:02}/03/2018" for row in range(200)])
    with pytest.raises(StudyError, match=r"'01/03/2018' .* day or its month first.*date_order"):
        derived(table, "days_between(start, end)")
    days = derived(table, "days_between('2018-03-01', start)", data={"date_order": "day_first"})
    assert days.tolist() == [row % 12 for row in range(200)]


@pytest.mark.parametrize(
    ("term", "words"),
    [
        ("__import__('os')", "no function"),
        ("end - start", "days_between"),
        ("1 / (height - 170)", "no finite value"),
        ("x + 1", "from itself"),
        ("y * 2 + a", "part of the outcome"),
    ],
)
def test_a_term_that_cannot_be_right_is_refused(term, words):
    with pytest.raises(StudyError, match=words):
        derived(patients(), term)


def test_the_sources_of_a_derived_outcome_are_no_predictors():
    table = features(200).rename(columns={"y": "score"}).assign(score=lambda rows: rows.score * 3 + rows.index % 3)
    made = make_plan(load_study(STUDY | {"derive": {"y": "score >= 3"}}), table)
    assert list(made.dataset.features) == ["a", "b", "c", "group"]
    assert made.dataset.outcome.codes.tolist() == features(200).y.tolist()


def test_a_range_that_most_values_leave_is_in_another_unit():
    with pytest.raises(StudyError, match="Check the unit"):
        derived(patients(), "a", valid={"height": [1.2, 2.2]})


@pytest.fixture(scope="module")
def fitted():
    table = patients()
    table.loc[:2, "height"] = 17
    analysis = calibreport.compute(STUDY | BMI | {"valid": {"height": [100, 220], "a": [-5, 5]}}, table, jobs=1)
    return analysis, table


def test_the_numbers_are_those_of_a_table_made_by_hand_and_the_methods_say_so(fitted):
    analysis, table = fitted
    by_hand = table.assign(bmi=table.weight / (table.height.mask(table.height < 100) / 100) ** 2)
    plain = calibreport.compute(STUDY | {"predictors": ["a", "bmi"]}, by_hand, jobs=1)
    pd.testing.assert_frame_equal(analysis.estimates, plain.estimates)
    text = prose(analysis)
    assert all(words in text["data"] for words in ("three implausible values of height", "derived one variable"))
    assert "height outside 100 to 220 (3 values)" in text["supplement"]
    assert "We derived bmi as weight / (height / 100)²." in text["supplement"]
    expected = plain.final().predict_proba(by_hand)
    for rows in (table, by_hand, by_hand[["a", "bmi"]]):
        np.testing.assert_allclose(analysis.final().predict_proba(rows), expected)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"weight": 70, "height": 175, "bmi": 31}, "No risk: bmi is 31, but"),
        ({"weight": "see notes", "height": 175}, "No risk: weight 'see notes' is not a number"),
        ({"weight": 70, "height": 175, "a": 6}, "No risk: a is 6, outside its valid range"),
        ({"weight": 70, "height": 17}, "Note: height is 17, outside its valid range (100 to 220); bmi is missing"),
    ],
)
def test_a_new_row_that_cannot_be_derived_says_why(fitted, row, words):
    assert words in fitted[0].final().notes(pd.DataFrame([{"a": 0} | row]))[0]


def test_new_rows_need_the_column_or_its_sources(fitted):
    with pytest.raises(StudyError, match="no column 'bmi', nor 'height' to derive it from"):
        fitted[0].final().notes(pd.DataFrame([{"a": 0, "weight": 70}]))


def test_new_rows_have_their_dates_categories_and_visits_read_as_the_studys():
    table = patients().assign(id=range(200))
    visits = pd.concat([table.assign(y=None, end=None), table[["id", "y", "end"]].assign(a=0.0)], ignore_index=True)
    derive = {"stay": "days_between(start, end)", "east": "group == 'east'", "tested": "present(c)"}
    keys = STUDY | {"predictors": ["a", *derive]}
    analysis = calibreport.compute(keys | {"derive": derive, "data": {"combine_by": "id"}}, visits, jobs=1)
    by_hand = table.assign(
        stay=(table.end - table.start).dt.days, east=1 * (table.group == "east"), tested=1 * table.c.notna()
    )
    expected = calibreport.compute(keys, by_hand, jobs=1).final().predict_proba(by_hand)
    np.testing.assert_allclose(analysis.final().predict_proba(visits), np.tile(expected, (2, 1)))
    typed = table[:3].assign(end=["03/04/2022", "2022-13-01", "2021-01-01"], group=["east", "east", "eats"])
    notes = analysis.final().notes(typed)
    assert ["month first" in notes[0], "impossible date" in notes[1], "never saw 'eats'" in notes[2]] == [True] * 3


def test_a_status_at_every_visit_needs_a_word_on_which_to_take():
    table = features(200).assign(id=range(200))
    visits = pd.concat([table.assign(y=0), table[["id", "y"]], table[["id"]].assign(y=0)[:50]])
    with pytest.raises(StudyError, match=r"take: \{y: last\}"):
        make_plan(load_study(STUDY | {"data": {"combine_by": "id"}}), visits)
    for which, expected in (("highest", table.y), ("last", table.y.mask(table.id < 50, 0))):
        made = make_plan(load_study(STUDY | {"data": {"combine_by": "id", "take": {"y": which}}}), visits)
        assert made.dataset.outcome.codes.tolist() == expected.tolist()


def test_a_date_that_is_unknown_is_not_taken_for_none():
    table = patients().assign(end=lambda rows: rows.end.astype(str).mask(rows.index < 3, "不详").mask(rows.index > 99))
    with pytest.raises(StudyError, match="leaves it open"):
        derived(table, "present(end)")
    assert derived(table, "present\uff08end\uff09", data={"missing": {"end": ["不详"]}}).sum() == 97
