"""Published equations and points scores, worked out for a table's rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray
from calibreport.core.errors import StudyError, suggest
from calibreport.core.scores import Scores
from calibreport.core.survival.published import cox_logits
from calibreport.core.terms import Term, Tree
from calibreport.core.text import fold_category, match_level
from calibreport.data.columns import ColumnReader
from calibreport.data.presence import presence
from calibreport.results.data_steps import EquationStep, SuppliedScale

_ALL_BUT_NONE = 1e-6
"""No model gives most people a risk this close to 0 or 1."""


@dataclass(frozen=True)
class Equation:
    name: str
    method: Literal["equation", "points"]
    intercept: float
    terms: dict[Term, float]
    risks: dict[float, float]
    """The risk in each band of a points score, by the band's lowest total."""
    refit: str = ""
    """The name of the model that refits its terms, if there is one."""
    baseline_survival: Sequence[tuple[float | None, float]] = ()
    """For a Cox model: each horizon in order, and its baseline survival."""

    @property
    def scale(self) -> SuppliedScale:
        if self.method == "equation":
            return "logit"
        return "probability" if self.risks else "score"


@dataclass(frozen=True)
class Rule:
    where: Term
    otherwise: str


def read_inputs(reader: ColumnReader, terms: Iterable[Term], key: str) -> pd.DataFrame:
    """The columns that `terms` use, as numbers or, where they are compared with a quoted text, as categories."""
    kinds: dict[str, str] = {}
    quoted: dict[str, list[str]] = {}
    for kind, name, *category in (leaf for term in terms for leaf in term.leaves if leaf[0] != "present"):
        column = reader.table.find(name, key)
        quoted.setdefault(column, []).extend(category)
        if kinds.setdefault(column, kind) != kind:
            raise StudyError(key, f"{column!r} is used both as a number and as categories", "Use it in one way.")
    columns = {
        name: reader.categories(name, known=quoted[name]) if kind == "is" else reader.measured(name)
        for name, kind in kinds.items()
    }
    return pd.DataFrame(columns, index=range(len(reader.rows)))


def values_of(reader: ColumnReader, inputs: pd.DataFrame, term: Term, key: str, known: pd.DataFrame) -> FloatArray:
    """A term's values. A quoted category must occur in `inputs`, or in the development data's `known` columns."""

    def leaf(tree: Tree) -> FloatArray:
        name = reader.table.find(tree[1], key)
        if tree[0] == "present":
            return presence(reader, name)
        column = inputs[name]
        if tree[0] == "column":
            return np.asarray(column, dtype=float)
        present = list(column.cat.categories)
        codes = reader.table.code_labels(name)
        levels = [*present, *(known[name].cat.categories if name in known else []), *codes.values()]
        spelled = [fold_category(level) for level in levels]
        quoted = fold_category(tree[2])
        at = spelled.index(quoted) if quoted in spelled else match_level(tree[2], present, codes)
        if at is None:
            raise StudyError(key, f"{tree[2]!r} does not occur in {name!r}", suggest(tree[2], levels))
        return np.where(column.isna(), np.nan, column.cat.codes == at)

    return term.evaluate(leaf, len(inputs))


def filled(inputs: pd.DataFrame, development: pd.DataFrame) -> pd.DataFrame:
    """`inputs` with each missing value replaced by the development data's median or commonest category."""
    columns = {}
    for (name, column), (_, developed) in zip(inputs.items(), development.items(), strict=True):
        if isinstance(column.dtype, pd.CategoricalDtype):
            usual = developed.value_counts(sort=False).idxmax()
            spelled_here = (level for level in column.cat.categories if fold_category(level) == fold_category(usual))
            usual = next(spelled_here, usual)
            columns[name] = column.cat.set_categories(dict.fromkeys([*column.cat.categories, usual])).fillna(usual)
        else:
            columns[name] = column.fillna(developed.median())
    return pd.DataFrame(columns)


def term_columns(reader: ColumnReader, inputs: pd.DataFrame, equation: Equation, known: pd.DataFrame) -> pd.DataFrame:
    columns = {term.text: values_of(reader, inputs, term, "models", known) for term in equation.terms}
    for term in equation.terms:
        bad = ~np.isfinite(columns[term.text])
        if bad.any():
            row = int(bad.argmax())
            names = [reader.table.find(leaf[1], "models") for leaf in term.leaves]
            place = f"for {bad.sum():,} of the rows (first at {reader.place(row)})"
            if lacking := [name for name in names if pd.isna(inputs[name][row])]:
                hint = (
                    "Set `missing: {method: complete_case}` to leave them out, or `{method: median}` to fill them in."
                )
                raise StudyError("models", f"{equation.name!r} needs {lacking[0]!r}, which is missing {place}", hint)
            raise StudyError("models", f"{term.text!r} is not finite {place}", "Check the term, and the data's units.")
    return pd.DataFrame(columns)


def _cox_scores(equation: Equation, totals: FloatArray) -> list[Scores]:
    """Refuses sums that are far from those at which the baseline survival holds, as when they were not centred."""
    scores = [Scores(cox_logits(survival, totals), "logit") for _, survival in equation.baseline_survival]
    usual = float(np.median(totals))
    if np.median(scores[0].risk()) > 1 - _ALL_BUT_NONE or np.median(scores[-1].risk()) < _ALL_BUT_NONE:
        found = f"{equation.name!r} gives most rows a risk of {100 * (usual > 0)}%, since its sum is about {usual:.3g}"
        hint = "If the published formula subtracts a mean from the sum, give minus that mean as the `intercept`."
        raise StudyError("models", found, f"{hint} Otherwise check its terms, and the data's units.")
    return scores


def scores_of(equation: Equation, columns: pd.DataFrame) -> list[Scores]:
    """An equation's scores at each horizon. Totals are rounded to 12 decimals, so that noise splits no tie."""
    totals = np.round(equation.intercept + columns.to_numpy() @ np.array(list(equation.terms.values())), 12)
    if not np.isfinite(totals).all():
        raise StudyError("models", f"the result of {equation.name!r} is not finite", "Check its terms.")
    if equation.baseline_survival:
        return _cox_scores(equation, totals)
    if not equation.risks:
        return [Scores(totals, "logit")]
    lowest, risks = np.array(sorted(equation.risks.items())).T
    if totals.min() < lowest[0]:
        found = f"{equation.name!r} gives a total of {totals.min():g}, below its lowest band of {lowest[0]:g}"
        raise StudyError("models", found, "Key each risk in `risks` by the lowest total of its band.")
    rising = totals if risks[-1] >= risks[0] else -totals  # In some scores, more points mean less risk.
    return [Scores(risks[lowest.searchsorted(totals, side="right") - 1], "probability", totals=rising)]


def describe(reader: ColumnReader, inputs: pd.DataFrame, equation: Equation) -> EquationStep:
    names = dict.fromkeys(reader.table.find(leaf[1], "models") for term in equation.terms for leaf in term.leaves)
    step = EquationStep(
        name=equation.name,
        method=equation.method,
        intercept=equation.intercept,
        terms={term.text: weight for term, weight in equation.terms.items()},
        bands=sorted(equation.risks.items()),
        columns=list(names),
        filled=int(inputs[list(names)].isna().any(axis=1).sum()),
        refit=equation.refit,
        ranked_by_total=bool(equation.risks),
    )
    if equation.baseline_survival:
        return step.model_copy(update={"baseline_survival": list(equation.baseline_survival)})
    return step
