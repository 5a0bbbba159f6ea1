"""The quick part of the sweep, and its way of choosing studies. `python3 tasks.py sweep` runs all of it."""

import itertools

import pytest

from sweep.checks import FIRST, QUICK
from sweep.covering import Coverer, held_by
from sweep.factors import FACTORS, SETTINGS
from sweep.refusals import is_refused_before_any_fit, parsing_each_file_once, refusal_of
from sweep.studies import PLAIN, choice_named, name_of, write_study
from sweep.trial import Trial

SEED = 1
FEW = 5
"""The quick part holds every level of the factors that have at most this many, and some levels of the others."""
FURTHER = ("rows", "dates", "verb", "measures", "per", "captions")
"""The factors that the quick part leaves plain, to save time. It leaves out the level `human` too."""
QUICK_FACTORS = {
    factor: [level for level in levels if level != "human"]
    for factor, levels in FACTORS.items()
    if factor not in FURTHER
}


@pytest.fixture(scope="module")
def covering(tmp_path_factory):
    folder = tmp_path_factory.mktemp("considered")
    coverer = Coverer(QUICK_FACTORS, SETTINGS, lambda few: refusal_of(write_study(folder, PLAIN | few, SEED)), SEED)
    wanted = [((factor, level),) for factor, levels in QUICK_FACTORS.items() if len(levels) <= FEW for level in levels]
    with parsing_each_file_once():
        return coverer.cover(wanted)


def test_accepted_studies_pass_every_command_and_agree_on_every_number(covering, tmp_path):
    assert not covering.refused
    for number, choice in enumerate(covering.accepted):
        print(f"python3 tasks.py sweep --seed {SEED} --study {name_of(choice)}")
        trial = Trial(PLAIN | choice, SEED, tmp_path / str(number))
        with parsing_each_file_once():
            for check in (FIRST, *QUICK):
                check(trial)


def test_refused_studies_are_refused_alike_and_before_any_fit(covering, tmp_path):
    assert covering.messages
    with parsing_each_file_once():
        for choice in covering.refused_studies():
            print(f"python3 tasks.py sweep --seed {SEED} --study {name_of(choice)}")
            is_refused_before_any_fit(write_study(tmp_path, PLAIN | choice, SEED))


@pytest.mark.parametrize(
    "name",
    [
        "outcome=binary,model=human,rival=human,rows=visits,dates=day_first,verb=own,measures=errors,captions=own",
        "outcome=horizon,model=cox,rows=updated,dates=month_first,measures=classifying,per=own",
    ],
)
def test_the_levels_that_the_quick_part_leaves_out_make_studies(name, tmp_path):
    assert refusal_of(write_study(tmp_path, choice_named(name), SEED)) is None


TOY = {"a": "012", "b": "012", "c": "01", "d": "01"}
TOY_PAIRS = [
    ((first, one), (second, other))
    for first, second in itertools.combinations(TOY, 2)
    for one, other in itertools.product(TOY[first], TOY[second])
]


def toy_refusal(choice):
    rules = {
        "a pair": (choice["a"], choice["b"]) == ("1", "1"),
        "a need": choice["b"] == "2" and choice["c"] == "0",
        "a triple": (choice["a"], choice["c"], choice["d"]) == ("2", "1", "1") and choice["b"] != "0",
    }
    return next(filter(rules.get, rules), None)


@pytest.mark.parametrize("seed", range(5))
def test_a_pair_is_in_an_accepted_study_unless_no_study_could_hold_it(seed):
    covering, again = (Coverer(TOY, {"c": "01"}, toy_refusal, seed).cover(TOY_PAIRS) for _ in range(2))
    every = (dict(zip(TOY, levels, strict=True)) for levels in itertools.product(*TOY.values()))
    possible = set(TOY_PAIRS) & set().union(*(held_by(choice) for choice in every if not toy_refusal(choice)))
    assert not any(map(toy_refusal, covering.accepted))
    assert possible <= set().union(*map(held_by, covering.accepted))
    assert set(covering.refused) == set(TOY_PAIRS) - possible == {(("a", "1"), ("b", "1")), (("b", "2"), ("c", "0"))}
    assert covering == again


def test_a_study_is_run_again_by_its_name():
    choice = {factor: list(levels)[-1] for factor, levels in FACTORS.items()}
    assert choice_named(name_of(choice)) == choice
    with pytest.raises(ValueError, match="model=tree"):
        choice_named("model=tree")
