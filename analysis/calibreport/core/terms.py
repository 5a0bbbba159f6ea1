"""The terms of a published equation or an eligibility rule. They are parsed into a tree, and never run as code.

A term holds columns, numbers, quoted categories, arithmetic, comparisons, `and`, `or`, `not`, `log`, `exp`, `sqrt`,
`min` and `max`. A column whose name is no plain word stands in backticks. A comparison is 0 or 1.
"""

import ast
import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from calibreport.core.arrays import FloatArray
from calibreport.core.errors import StudyError

MAX_LENGTH, MAX_DEPTH = 1000, 50

Tree = tuple[Any, ...]
"""("number", 2.0), ("column", name), ("is", name, category), or an operation and its arguments' trees."""

_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)|(?P<name>[^\W\d][\w.]*)|`(?P<quoted>[^`]+)`"""
    r"""|(?P<text>'[^']*'|"[^"]*")|(?P<sign>\*\*|[<>=!]=|[-+*/^<>(),≤≥≠−×]))"""
)
_SPELLINGS = {"^": "**", "≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "×": "*"}
_FUNCTIONS = {"log": 1, "exp": 1, "sqrt": 1, "min": 2, "max": 2}
"""The fewest arguments of each. Those that take two also take more."""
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


def _masked(text: str) -> tuple[str, dict[str, Tree]]:
    """The text with a placeholder for each name, number and category, so that Python's parser sees none of them."""
    words = []
    leaves: dict[str, Tree] = {}
    at = 0
    while text[at:].strip():
        if not (token := _TOKEN.match(text, at)):
            raise ValueError(f"{text[at:].strip()[0]!r} has no meaning here")
        kind = token.lastgroup
        word = token[kind or 0]
        at = token.end()
        called = word in _FUNCTIONS and text[at:].lstrip().startswith("(")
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


def _compared(sign: str, left: Tree, right: Tree) -> Tree:
    """The tree of a comparison. One of a column with a quoted category becomes an "is" leaf."""
    column, text = sorted((left, right), key=lambda tree: tree[0] == "text")
    if text[0] != "text":
        return sign, left, right
    if column[0] != "column" or sign not in ("==", "!="):
        raise ValueError("a quoted category can only be compared with a column, by == or !=")
    return ("is", column[1], text[1]) if sign == "==" else ("not", ("is", column[1], text[1]))


def _tree(node: ast.expr, leaves: dict[str, Tree], depth: int = 0, compared: bool = False) -> Tree:
    """The tree of a parsed term. `compared` says that `node` is one side of a comparison, and so may be quoted text."""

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
            if len(args) == _FUNCTIONS[name] or (_FUNCTIONS[name] == 2 and len(args) > 2):
                return name, *map(below, args)
            raise ValueError(f"{name} takes {'one argument' if _FUNCTIONS[name] == 1 else 'two or more arguments'}")
    raise ValueError("it holds something other than columns, numbers, arithmetic, comparisons and the known functions")


def _leaves(tree: Tree) -> Iterator[Tree]:
    if tree[0] in ("number", "column", "is"):
        yield tree
    else:
        yield from (leaf for branch in tree[1:] for leaf in _leaves(branch))


def _evaluate(tree: Tree, leaf: Callable[[Tree], FloatArray]) -> Any:
    """A tree's values. A missing value makes the result missing, unless the other side of `and` or `or` settles it."""
    sign = tree[0]
    if sign == "number":
        return np.float64(tree[1])
    if sign in ("column", "is"):
        return leaf(tree)
    values = np.broadcast_arrays(*(_evaluate(branch, leaf) for branch in tree[1:]))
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


@dataclass(frozen=True)
class Term:
    text: str
    tree: Tree

    @classmethod
    def parse(cls, text: str, key: str) -> "Term":
        """The term that `text` spells. `key` is the study key that an error names."""
        hint = 'Write it like "age >= 65", "sex == \'male\'" or "log(`heart rate`)".'
        if len(text) > MAX_LENGTH:
            raise StudyError(key, f"a term is longer than the limit of {MAX_LENGTH:,} characters", "Split it.")
        try:
            masked, leaves = _masked(text)
            depths = np.cumsum([0, *((sign == "(") - (sign == ")") for sign in masked)])
            if depths.max() > MAX_DEPTH:
                raise ValueError(f"it is nested deeper than the limit of {MAX_DEPTH}")
            return cls(text, _tree(ast.parse(masked, mode="eval").body, leaves))
        except (SyntaxError, RecursionError, MemoryError):
            raise StudyError(key, f"{text[:80]!r} is not a term", hint) from None
        except ValueError as error:
            raise StudyError(key, f"{text[:80]!r} is not a term: {error}", hint) from None

    @property
    def leaves(self) -> list[Tree]:
        """Its uses of columns: ("column", name) as a number, and ("is", name, category)."""
        return [leaf for leaf in _leaves(self.tree) if leaf[0] != "number"]

    def evaluate(self, leaf: Callable[[Tree], FloatArray], n: int) -> FloatArray:
        """The term's value in each of `n` rows. `leaf` gives the values of one of `leaves`, with NaN for missing."""
        with np.errstate(all="ignore"):
            return np.array(np.broadcast_to(_evaluate(self.tree, leaf), n), dtype=float)
