"""Finds the predictors that follow from others by a linear equation, as pulse pressure does from two pressures."""

import numpy as np
import pandas as pd

from calibreport.core.arrays import FloatArray
from calibreport.core.collinearity import determined_as_observed, independent, taking_part

_MOST_COLUMNS = 300
_ROWS_PER_COLUMN = 3
"""With fewer, columns may determine each other just because they are many."""
_FEWEST_DIFFERING = 5
"""Columns that have their usual value in all but fewer rows can agree by chance."""


def _as_numbers(column: pd.Series) -> FloatArray:
    """A number, or an indicator for each category but the first, with NaN for missing."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column.to_numpy(dtype=float)[:, None]
    codes = column.cat.remove_unused_categories().cat.codes.to_numpy()[:, None]
    return np.where(codes < 0, np.nan, codes == np.arange(1, codes.max() + 1))


def _sources(matrix: FloatArray) -> dict[int, list[int]]:
    """The columns that some before them determine wherever all were observed, each with those."""
    observed = ~np.isnan(matrix)
    filled = np.where(observed, matrix, np.nanmean(matrix, axis=0))
    free = np.flatnonzero(independent(filled))
    sources = {at: taking_part(filled, free[free < at], at) for at in range(matrix.shape[1]) if at not in free}
    with_gaps = determined_as_observed(filled[:, free], observed[:, free])
    return sources | {int(free[at]): free[others].tolist() for at, others in with_gaps.items()}


def determined_columns(features: pd.DataFrame) -> dict[str, list[str]]:
    """Each column that some before it determine, with those. Gaps do not count against that."""
    if features.shape[1] > _MOST_COLUMNS:
        return {}
    features = features.loc[:, features.nunique() > 1]
    sizes = features.select_dtypes("category").nunique() - 1
    width = sum(sizes.get(name, 1) for name in features)
    if not 1 < width <= min(_MOST_COLUMNS, len(features) / _ROWS_PER_COLUMN):
        return {}
    owners = np.repeat(np.array(features.columns, dtype=object), [sizes.get(name, 1) for name in features])
    sources = _sources(np.hstack([_as_numbers(column) for _, column in features.items()]))
    determined = {}
    for name in dict.fromkeys(owners[list(sources)]):
        own, column = np.flatnonzero(owners == name).tolist(), features[name]
        by = [other for other in owners[sorted({at for one in own for at in sources.get(one, ())})] if other != name]
        if by and set(own) <= set(sources) and column.count() - column.value_counts().max() >= _FEWEST_DIFFERING:
            determined[name] = list(dict.fromkeys(by))
    return determined
