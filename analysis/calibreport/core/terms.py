"""The terms of an equation, an eligibility rule or a derived column. They are parsed, and never run as code.

A term holds columns, numbers, quoted categories, arithmetic, comparisons, `and`, `or`, `not`, `log`, `exp`, `sqrt`,
`min` and `max`. A column whose name is no plain word stands in backticks. A comparison is 0 or 1.
A rule may also hold `present`, and the term of a derived column `first`, `days_between` and quoted dates too.
"""

import ast
import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from calibreport.core import dates
from calibreport.core.arrays import BoolArray, FloatArray
from calibreport.core.errors import StudyError
from calibreport.core.text import FULL_WIDTH

MAX_LENGTH, MAX_DEPTH = 1000, 50

Tree = tuple[Any, ...]
"""("number", 2.0), ("column", name), ("is", name, category), or an operation and its arguments' trees.

A derived column's may also have the leaves ("present", name), ("date", name), ("day", days, text) and ("text", text).
"""

_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)|(?P<name>[^\W\d][\w.]*)|`(?P<quoted>[^`]+)`"""
    r"""|(?P<text>'[^']*'|"[^"]*")|(?P<sign>\*\*|[<>=!]=|[-+*/^<>(),≤≥≠−×]))"""
)
_PIECES = re.compile(r"""(?P<quoted>`[^`]*`|'[^']*'|"[^"]*")|[“‘](?P<curled>[^”’"]*)[”’]|.""")
_SPELLINGS = {"^": "**", "≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "×": "*"}
_FUNCTIONS = {"log": 1, "exp": 1, "sqrt": 1, "present": 1, "days_between": 2, "min": 2, "max": 2, "first": 2}
"""The fewest arguments of each."""
_CHOOSING = ("first", "min", "max")
"""The functions that give one of their arguments, of which they take any number."""
_ONLY_DERIVED = ("first", "days_between", "date")
_CONSTANTS = ("number", "day", "text")
_LEAVES = (*_CONSTANTS, "column", "is", "present", "date")
_SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "^",
    ast.And: "and",
    ast.Or: "or",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
_COMPARISONS: dict[str, Any] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
_ARITHMETIC: dict[str, Any] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negative": np.negative,
    "log": np.log,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "min": np.minimum,
    "max": np.maximum,
}


def _plain_piece(match: re.Match[str]) -> str:
    """Outside quotes, what a Chinese keyboard or a word processor types becomes the plain sign."""
    if match["curled"] is not None:
        return f'"{match["curled"]}"'
    return match[0] if match["quoted"] else match[0].translate(FULL_WIDTH)


def _masked(text: str) -> tuple[str, dict[str, Tree]]:
    """The text with a placeholder for each name, number and category, so that Python's parser sees none of them."""
    words = []
    leaves: dict[str, Tree] = {}
    at = 0
    text = _PIECES.sub(_plain_piece, text)
    while text[at:].strip():
        if not (token := _TOKEN.match(text, at)):
            raise ValueError(f"{text[at:].strip()[0]!r} has no meaning here")
        kind = token.lastgroup
        word = token[kind or 0]
        at = token.end()
        called = kind == "name" and word not in ("and", "or", "not") and text[at:].lstrip().startswith("(")
        if called and word not in _FUNCTIONS:
            raise ValueError(f"there is no function {word!r}, only {', '.join(_FUNCTIONS)}")
        if kind == "sign" or (kind == "name" and (called or word in ("and", "or", "not"))):
            words.append(_SPELLINGS.get(word, word))
            continue
        placeholder = f"v{len(leaves)}"
        words.append(placeholder)
        if kind == "number":
            leaves[placeholder] = ("number", float(word))
        elif kind == "text":
            leaves[placeholder] = ("text", word[1:-1])
        else:
            leaves[placeholder] = ("column", word)
    return " ".join(words), leaves


def as_name(column: str) -> str:
    """A column as a term spells it."""
    return column if re.fullmatch(r"[^\W\d][\w.]*", column) and column not in ("and", "or", "not") else f"`{column}`"


def _as_date(tree: Tree) -> Tree:
    """The tree with its columns and quoted texts taken for dates."""
    if tree[0] == "column":
        return "date", tree[1]
    if tree[0] in _CHOOSING:
        return tree[0], *map(_as_date, tree[1:])
    if tree[0] != "text":
        raise ValueError("a date must be a column, a quoted date such as '2020-12-31', or the first of several")
    readings = dates.readings(tree[1])
    if isinstance(readings, str) or len(set(readings.values())) > 1:
        raise ValueError(f"{tree[1]!r} is no date that is written like '2020-12-31'")
    return "day", next(iter(readings.values())), tree[1]


def _compared(sign: str, left: Tree, right: Tree) -> Tree:
    """The tree of a comparison. One of a column with a quoted category becomes an "is" leaf."""
    column, text = sorted((left, right), key=lambda tree: tree[0] == "text")
    if text[0] != "text":
        return sign, left, right
    if sign not in ("==", "!=") and not isinstance(dates.readings(text[1]), str):
        return sign, _as_date(left), _as_date(right)
    if column[0] != "column" or sign not in ("==", "!="):
        raise ValueError("a quoted category can only be compared with a column, by == or !=")
    return ("is", column[1], text[1]) if sign == "==" else ("not", ("is", column[1], text[1]))


def _called(name: str, arguments: list[Tree]) -> Tree:
    """The tree of a function and its arguments."""
    if name in _CHOOSING and len(arguments) < 2:
        raise ValueError(f"{name} takes two or more arguments")
    if name not in _CHOOSING and len(arguments) != _FUNCTIONS[name]:
        raise ValueError(f"{name} takes {'one argument' if _FUNCTIONS[name] == 1 else 'two arguments'}")
    if name == "days_between":
        return name, *map(_as_date, arguments)
    if name != "present":
        return name, *arguments
    if arguments[0][0] != "column":
        raise ValueError("present takes one column, as in present(a) or present(b)")
    return name, arguments[0][1]


def _tree(node: ast.expr, leaves: dict[str, Tree], depth: int = 0, compared: bool = False) -> Tree:
    """The tree of a parsed term. `compared` says that `node` stands where it may be quoted text."""

    def below(child: ast.expr, compared: bool = False) -> Tree:
        return _tree(child, leaves, depth + 1, compared)

    def chained(sign: str, trees: list[Tree]) -> Tree:
        return (sign, *trees) if len(trees) > 1 else trees[0]

    if depth > MAX_DEPTH:
        raise ValueError(f"it is nested deeper than the limit of {MAX_DEPTH}")
    match node:
        case ast.Name(id=name) if name in leaves and (compared or leaves[name][0] != "text"):
            return leaves[name]
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _SIGNS:
            return _SIGNS[type(op)], below(left), below(right)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return below(operand)
        case ast.UnaryOp(op=op, operand=operand):
            return "not" if isinstance(op, ast.Not) else "negative", below(operand)
        case ast.BoolOp(op=op, values=values):
            return chained(_SIGNS[type(op)], list(map(below, values)))
        case ast.Compare(left=left, ops=ops, comparators=others) if all(type(op) in _SIGNS for op in ops):
            sides = [below(side, True) for side in (left, *others)]
            return chained("and", [_compared(_SIGNS[type(op)], *sides[at : at + 2]) for at, op in enumerate(ops)])
        case ast.Call(func=ast.Name(id=name), args=args, keywords=[]) if name in _FUNCTIONS:
            return _called(name, [below(arg, name in (*_CHOOSING, "days_between")) for arg in args])
    raise ValueError("it holds something other than columns, numbers, arithmetic, comparisons and the known functions")


def nodes(tree: Tree) -> Iterator[Tree]:
    """The tree and all that lie below it."""
    yield tree
    if tree[0] not in _LEAVES:
        for branch in tree[1:]:
            yield from nodes(branch)


def _operate(sign: str, values: Any) -> Any:
    """One operation. A missing value makes the result missing, unless the other side of `and` or `or` settles it."""
    unknown = np.isnan(values).any(axis=0)
    if sign == "or":
        any_true = ((np.array(values) != 0) & ~np.isnan(values)).any(axis=0)
        return np.where(any_true, 1.0, np.where(unknown, np.nan, 0.0))
    if sign == "and":
        any_false = (np.array(values) == 0).any(axis=0)
        return np.where(any_false, 0.0, np.where(unknown, np.nan, 1.0))
    if sign == "not":
        return np.where(unknown, np.nan, values[0] == 0)
    if sign in _COMPARISONS:
        return np.where(unknown, np.nan, _COMPARISONS[sign](*values))
    result = _ARITHMETIC[sign](*values) if len(values) == 1 else functools.reduce(_ARITHMETIC[sign], values)
    return np.where(unknown, np.nan, result)


def _evaluate(tree: Tree, leaf: Callable[[Tree], FloatArray]) -> Any:
    if tree[0] == "number":
        return np.float64(tree[1])
    if tree[0] in _LEAVES:
        return leaf(tree)
    return _operate(tree[0], np.broadcast_arrays(*(_evaluate(branch, leaf) for branch in tree[1:])))


def _derive(tree: Tree, leaf: Callable[[Tree], FloatArray], has_clock: Callable[[str], bool]) -> tuple[Any, Any]:
    """A tree's values, and where a step that they depend on was not finite. There they are NaN."""
    sign = tree[0]
    if sign in _LEAVES:
        return np.float64(tree[1]) if sign in ("number", "day") else leaf(tree), np.False_
    branches = [_derive(branch, leaf, has_clock) for branch in tree[1:]]
    if sign == "first":
        result, broken = branches[0]
        for later, later_broken in branches[1:]:
            open_ = np.isnan(result) & ~broken
            result, broken = np.where(open_, later, result), np.where(open_, later_broken, broken)
        return result, broken
    values = np.broadcast_arrays(*(values for values, _ in branches))
    if sign == "days_between" or (sign in _COMPARISONS and any(_is_date(branch) for branch in tree[1:])):
        clocks = [has_clock(node[1]) for node in nodes(tree) if node[0] == "date"]
        clocks += [node[1] % 1 > 0 for node in nodes(tree) if node[0] == "day"]
        values = values if all(clocks) else tuple(np.floor(values))
    result = np.round(values[1] - values[0], 9) if sign == "days_between" else _operate(sign, values)
    faulty = functools.reduce(np.logical_or, (broken for _, broken in branches)) | ~np.isnan(values).any(axis=0)
    broken = faulty & ~np.isfinite(result)
    return np.where(broken, np.nan, result), broken


def _is_date(tree: Tree) -> bool:
    return tree[0] in ("date", "day") or (tree[0] in _CHOOSING and _is_date(tree[1]))


def _only_chooses(tree: Tree, functions: tuple[str, ...]) -> bool:
    return all(node[0] in ("column", "text", *functions) for node in nodes(tree))


def _check_place(tree: Tree, text: str, key: str, derived: bool) -> None:
    """Refuse what only a derived column's term may hold, and quoted text that is neither compared nor chosen."""
    signs = [node[0] for node in nodes(tree)]
    refused = () if derived else _ONLY_DERIVED if key == "include" else (*_ONLY_DERIVED, "present")
    if sign := next((sign for sign in signs if sign in refused), None):
        found = f"{text[:80]!r} uses {'a date' if sign == 'date' else sign}, which only `derive` can"
        raise StudyError(key, found, "Give it a name under `derive`, and use that name here.")
    if "text" in signs and not (derived and _only_chooses(tree, _CHOOSING)):
        raise ValueError("it uses quoted text as a number")


@dataclass(frozen=True)
class Term:
    text: str
    tree: Tree

    @classmethod
    def parse(cls, text: str, key: str, derived: bool = False) -> "Term":
        """The term that `text` spells. `key` is the study key that an error names. A `derived` one makes a column."""
        hint = 'Write it like "age >= 65", "sex == \'male\'" or "log(`heart rate`)".'
        if derived:
            hint = 'Write it like "weight / height^2", "first(a, `b c`)" or "days_between(surgery, \'2020-12-31\')".'
        if len(text) > MAX_LENGTH:
            raise StudyError(key, f"a term is longer than the limit of {MAX_LENGTH:,} characters", "Split it.")
        try:
            masked, leaves = _masked(text)
            depths = np.cumsum([0, *((sign == "(") - (sign == ")") for sign in masked)])
            if depths.max() > MAX_DEPTH:
                raise ValueError(f"it is nested deeper than the limit of {MAX_DEPTH}")
            tree = _tree(ast.parse(masked, mode="eval").body, leaves)
            _check_place(tree, text, key, derived)
            return cls(text, tree)
        except StudyError:
            raise
        except (SyntaxError, RecursionError, MemoryError):
            raise StudyError(key, f"{text[:80]!r} is not a term", hint) from None
        except ValueError as error:
            raise StudyError(key, f"{text[:80]!r} is not a term: {error}", hint) from None

    @property
    def leaves(self) -> list[Tree]:
        """Its uses of columns, such as ("column", name) as a number, and ("is", name, category)."""
        return [node for node in nodes(self.tree) if node[0] in _LEAVES and node[0] not in _CONSTANTS]

    @property
    def is_true_or_false(self) -> bool:
        return self.tree[0] in (*_COMPARISONS, "and", "or", "not", "is", "present")

    @property
    def chooses(self) -> bool:
        """Whether it only picks one of its columns' values, which may then be dates."""
        return _only_chooses(self.tree, _CHOOSING)

    @property
    def takes_first(self) -> bool:
        """Whether it only picks the first that is not missing, which may then be text."""
        return _only_chooses(self.tree, ("first",))

    def of_dates(self, key: str) -> "Term":
        """A term that `chooses`, with dates to choose from."""
        try:
            return Term(self.text, _as_date(self.tree))
        except ValueError as error:
            raise StudyError(key, f"{self.text[:80]!r} chooses among dates, but {error}", "Correct it.") from None

    def evaluate(self, leaf: Callable[[Tree], FloatArray], n: int) -> FloatArray:
        """The term's value in each of `n` rows. `leaf` gives the values of one of `leaves`, with NaN for missing."""
        with np.errstate(all="ignore"):
            return np.array(np.broadcast_to(_evaluate(self.tree, leaf), n), dtype=float)

    def derive(
        self, leaf: Callable[[Tree], FloatArray], has_clock: Callable[[str], bool], n: int
    ) -> tuple[FloatArray, BoolArray]:
        """A derived column's values, and the rows in which a step, such as a division by zero, was not finite.

        Dates are counted in days. Times of day count only between columns that each `has_clock`.
        """
        with np.errstate(all="ignore"):
            values, broken = _derive(self.tree, leaf, has_clock)
        return np.array(np.broadcast_to(values, n), dtype=float), np.array(np.broadcast_to(broken, n))
