"""NumPy's .npz files. A vector is a column, and a matrix `logits` is the columns logits_0, logits_1 and so on."""

import zipfile
import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from calibreport.core.errors import StudyError
from calibreport.core.text import fold
from calibreport.data import limits
from calibreport.data.table import Source, Table, make_table


def read_arrays(source: Source, wanted: Sequence[str]) -> Table:
    """Nothing is unpickled. Arrays of another length than the first wanted one, such as class names, are no columns."""
    assert source.path is not None
    try:
        limits.check_zip(source.path)
        with np.load(source.path, allow_pickle=False) as file:
            arrays = {name: np.asarray(file[name]) for name in file.files}
    except (ValueError, zipfile.BadZipFile, zlib.error, EOFError, MemoryError) as error:
        pickled = "pickle" in str(error)
        found = (
            "it holds Python objects, which are never unpickled" if pickled else f"not a readable .npz file ({error})"
        )
        raise StudyError("", found, "Save arrays of numbers or text with numpy.savez.") from None
    arrays = {name: array for name, array in arrays.items() if array.ndim in (1, 2) and array.dtype.kind in "biufUS"}
    if not arrays:
        raise StudyError("", "it holds no vector or matrix", "Save the labels and the logits with numpy.savez.")
    named = [array for key in wanted for name, array in arrays.items() if fold(name) == fold(key)]
    length = len(named[0]) if named else max(map(len, arrays.values()))
    if any(len(array) != length for array in named):
        raise StudyError("", f"its arrays have {length:,} and {len(named[-1]):,} rows", "Save one row a case in each.")
    names: list[str] = []
    columns = []
    for name, array in arrays.items():
        if len(array) == length:
            matrix = array.reshape(length, -1).astype(str) if array.dtype.kind == "S" else array.reshape(length, -1)
            limits.check(len(names) + matrix.shape[1], limits.COLUMNS, "columns", where="")
            names += [name] if matrix.shape[1] == 1 else [f"{name}_{index}" for index in range(matrix.shape[1])]
            columns.append(pd.DataFrame(matrix, copy=False))
    return make_table(pd.concat(columns, axis=1), names, np.arange(length), source, facts={"format": "NumPy"})
