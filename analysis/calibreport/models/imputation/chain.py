"""One chain of equations. It holds its training rows, so it is never saved."""

import numpy as np

from calibreport.core.arrays import BoolArray, FloatArray, IntArray, derive_seed
from calibreport.models.imputation.conditionals import Conditional, Matching, Multinomial
from calibreport.models.imputation.terms import Terms, gaps

CYCLES = 5


class Imputer:
    """Completes the training rows with their outcomes, and can then `fill` other rows without theirs.

    Each conditional model is fitted to a bootstrap sample, which carries its uncertainty.
    """

    def __init__(self, terms: Terms, seed: int) -> None:
        self.terms, self._seed = terms, seed
        self._models: dict[int, Conditional] = {}
        generator = np.random.default_rng(seed)
        self.completed = terms.matrix.copy()
        lacking = self._lacking(~terms.known)
        for column, rows in lacking.items():
            self.completed[rows, column] = generator.choice(terms.observed(column), len(rows))
        self._coded = terms.all_coded(self.completed)
        latest: dict[int, Conditional] = {}
        for column, rows in list(lacking.items()) * (CYCLES if len(lacking) > 1 else 1):
            design, groups = terms.with_outcome(column, self._coded), terms.groups(column, self.completed)
            latest[column] = self._fit(column, design, generator, groups, latest.get(column))
            chance = generator.random((2, len(rows)))
            values = latest[column].draw(design[:, rows], chance, None if groups is None else groups[rows])
            self._enter(self.completed, self._coded, rows, column, values)

    def _lacking(self, missing: BoolArray) -> dict[int, IntArray]:
        """The rows that lack each column. A column that no training row has stays missing."""
        columns = np.flatnonzero(missing.any(axis=0) & self.terms.known.any(axis=0))
        return {column: np.flatnonzero(missing[:, column]) for column in columns.tolist()}

    def _enter(self, matrix: FloatArray, coded: FloatArray, rows: IntArray, column: int, values: FloatArray) -> None:
        matrix[rows, column] = values
        coded[self.terms.blocks[column][:, None], rows] = self.terms.coded(column, values)

    def _fit(
        self,
        column: int,
        design: FloatArray,
        generator: np.random.Generator,
        groups: IntArray | None = None,
        like: Conditional | None = None,
    ) -> Conditional:
        known = np.flatnonzero(self.terms.known[:, column])
        rows = known[generator.integers(len(known), size=len(known))]
        design, values = design.take(rows, axis=1), self.terms.matrix[rows, column]
        if self.terms.sizes[column] is not None:
            return Multinomial.fit(design, values, like)
        return Matching.fit(design, values, None if groups is None else groups[rows])

    def _without_outcome(self, column: int) -> Conditional:
        """New rows may lack what no training row did, so each model is fitted when it is first needed."""
        if column not in self._models:
            generator = np.random.default_rng(derive_seed(self._seed, "model", column))
            self._models[column] = self._fit(column, self.terms.without_outcome(column, self._coded), generator)
        return self._models[column]

    def _filled(self, matrix: FloatArray, chance: dict[int, FloatArray]) -> FloatArray:
        """`chance` has the random numbers of each column that is lacking: for its first values, and then each cycle."""
        terms, matrix, missing = self.terms, matrix.copy(), gaps(self.terms.levels, matrix)
        lacking = self._lacking(missing)
        for column, rows in lacking.items():
            observed = terms.observed(column)
            matrix[rows, column] = observed[(chance[column][0, 0] * len(observed)).astype(np.intp)]
        coded = terms.all_coded(matrix)
        # Where no row lacks two values, the last cycle owes nothing to the others.
        for cycle in range(1 if missing.sum(axis=1).max() > 1 else CYCLES, CYCLES + 1):
            for column, rows in lacking.items():
                design = terms.without_outcome(column, coded)[:, rows]
                values = self._without_outcome(column).draw(design, chance[column][cycle])
                self._enter(matrix, coded, rows, column, values)
        return matrix

    def fill(self, matrix: FloatArray) -> FloatArray:
        generator = np.random.default_rng(derive_seed(self._seed, "fill"))
        lacking = self._lacking(gaps(self.terms.levels, matrix))
        return self._filled(matrix, {j: generator.random((CYCLES + 1, 2, len(rows))) for j, rows in lacking.items()})

    def fill_each(self, matrix: FloatArray) -> FloatArray:
        """Fills in each new row as it would be alone, whatever else the file holds: all get the same random numbers."""
        generator = np.random.default_rng(derive_seed(self._seed, "fill"))
        return self._filled(matrix, dict(enumerate(generator.random((matrix.shape[1], CYCLES + 1, 2, 1)))))
