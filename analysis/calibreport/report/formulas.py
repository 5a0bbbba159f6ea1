"""Terms as print shows them, with the labels of their columns."""

from collections.abc import Callable

from calibreport.core.terms import Term, Tree

_BINDING = {"or": 0, "and": 1, "not": 2, "+": 4, "-": 4, "*": 5, "/": 5, "negative": 6, "^": 7}
_BINDING |= dict.fromkeys(("is", "present", "<", "<=", ">", ">=", "==", "!="), 3)
_PRINTED = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "*": "×", "-": "−"}


def typed(value: float) -> str:
    """A number as one would type it: a year has no thousands mark."""
    return f"{value:.12g}".replace("-", "−")


def in_words(term: Term, column: Callable[[str], str], category: Callable[[Tree], str]) -> str:
    """`column` gives a column's label, and `category` that of the category in an "is" leaf."""

    def worded(tree: Tree, around: int = -1) -> str:
        sign, *branches = tree
        if sign == "number":
            return typed(branches[0])
        if sign in ("column", "date"):
            return column(branches[0])
        if sign in ("day", "text"):
            return str(branches[-1])
        if sign == "first":
            words = " or, where that was missing, ".join(map(worded, branches))
            return words if around < 0 else f"({words})"
        if sign == "days_between":
            words = "the days from {} to {}".format(*(worded(branch, 0) for branch in branches))
            return words if around < 0 else f"({words})"
        if sign not in _BINDING:
            return f"{sign}({', '.join(map(worded, branches))})"
        binding = _BINDING[sign]
        if sign == "present":
            words = f"{column(branches[0])} is recorded"
        elif sign == "is":
            words = f"{column(tree[1])} is {category(tree)}"
        elif sign == "not" and branches[0][0] == "is":
            words = f"{column(branches[0][1])} is not {category(branches[0])}"
        elif sign in ("not", "negative"):
            words = ("not " if sign == "not" else "−") + worded(branches[0], max(_BINDING.values()))
        elif sign == "^" and branches[1] == ("number", 2):
            words = f"{worded(branches[0], binding)}²"
        else:
            # Among alternatives, a reader should not need to know that `and` binds more tightly.
            inner = max(binding, _BINDING["and"])
            words = f" {_PRINTED.get(sign, sign)} ".join(worded(branch, inner) for branch in branches)
        return f"({words})" if binding <= around else words

    return worded(term.tree)
