"""The parser of equations and eligibility rules."""

import operator
import random
import time

import numpy as np
import pytest

from calibreport import StudyError
from calibreport.core.terms import Term

COLUMNS = {
    "a": np.array([1.5, -2, 0, 7]),
    "heart rate": np.array([60.0, 80, 100, 120]),
    "b": np.array([1, np.nan, 0, 2]),
}
SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "<": operator.lt, ">=": operator.ge}


def value(text):
    return Term.parse(text, "terms").evaluate(lambda leaf: COLUMNS[leaf[1]], 4)


def grown(generator, depth):
    """A random term, and its value as NumPy works it out."""
    if not depth:
        number = round(generator.uniform(0, 9), 2)
        leaves = [("a", COLUMNS["a"]), ("`heart rate`", COLUMNS["heart rate"]), (str(number), np.full(4, number))]
        return generator.choice(leaves)
    (left, one), (right, other) = (grown(generator, generator.randrange(depth)) for _ in "12")
    sign = generator.choice([*SIGNS, "min", "max", "minus"])
    if sign in SIGNS:
        return f"({left} {sign} {right})", SIGNS[sign](one, other).astype(float)
    if sign == "minus":
        return f"(-{left})", -one
    return f"{sign}({left},{right})", getattr(np, f"{sign}imum")(one, other)


def test_random_terms_have_numpys_value():
    generator = random.Random(0)
    for text, expected in (grown(generator, 5) for _ in range(300)):
        np.testing.assert_allclose(value(text), expected, err_msg=text)


def test_random_text_is_a_term_or_is_refused():
    generator, pieces = (
        random.Random(1),
        [*"()[]{}+-*/^<>=!,.'\"`:;@#\\ \n\0", "a", "1e999", "log", "if", "lambda", "not"],
    )
    refused = 0
    for _ in range(3000):
        try:
            term = Term.parse("".join(generator.choices(pieces, k=generator.randint(0, 7))), "terms")
            assert term.evaluate(lambda _: np.ones(4), 4).shape == (4,)
        except StudyError:
            refused += 1
    assert 2000 < refused < 3000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 + 3 * a ^ 2", [8.75, 14, 2, 149]),
        ("-a ** 2", [-2.25, -4, 0, -49]),
        ("70 ≤ `heart rate` < 120", [0, 1, 1, 0]),
        ("(a > 0) + (a > 5)", [1, 0, 0, 2]),
        ("b > 0", [1, np.nan, 0, 1]),
        ("b > 0 and a > 0", [1, 0, 0, 1]),
        ("b > 0 or a > 0", [1, np.nan, 0, 1]),
        ("max(b, 1, a)", [1.5, np.nan, 1, 7]),
    ],
)
def test_precedence_and_missing_values(text, expected):
    np.testing.assert_array_equal(value(text), expected)


@pytest.mark.parametrize(
    "text",
    ["__import__('os')", "a[0]", "a if a else 1", "lambda: 1", "abs(a)", "a = 1", "'x'", "a < 'x'", "log(a, 2)", ""],
)
def test_anything_else_is_refused(text):
    with pytest.raises(StudyError, match="is not a term"):
        Term.parse(text, "terms")


@pytest.mark.parametrize(
    "text", ["(" * 400 + "a" + ")" * 400, "-" * 900 + "a", "+".join("a" * 400), "a" * 10**6], ids=len
)
def test_size_and_nesting_are_limited(text):
    with pytest.raises(StudyError, match="the limit of"):
        Term.parse(text, "terms")


def test_a_tower_of_powers_overflows_at_once():
    started = time.process_time()
    assert np.isinf(value("9 ^ 9 ^ 9 ^ 9")).all()
    assert time.process_time() - started < 1
