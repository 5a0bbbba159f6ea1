"""NumPy's .npz and .npy files. A vector is a column, and a matrix `logits` is logits_0, logits_1 and so on."""

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from calibreport.core.errors import StudyError
from calibreport.core.text import fold
from calibreport.data import limits
from calibreport.data.table import Source, Table, make_table


def _load(path: Path) -> dict[str, np.ndarray]:
    """A file's arrays by name. A lone array is named after its file, unless it has named fields."""
    if zipfile.is_zipfile(path):
        limits.check_zip(path)
    with path.open("rb") as stream:
        loaded = np.load(stream, allow_pickle=False)
        arrays = {path.stem: loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    by_name: dict[str, np.ndarray] = {}
    for name, array in arrays.items():
        array = np.asarray(array)
        if array.dtype.names:
            by_name |= {field: array[field] for field in array.dtype.names}
        else:
            by_name[name] = array
    return by_name


def read_arrays(source: Source, wanted: Sequence[str]) -> Table:
    """The table in NumPy files. Nothing is unpickled.

    Arrays of another length than the first wanted one, such as class names, are no columns.
    """
    assert source.path is not None
    try:
        arrays = {name: array for path in (source.path, *source.companions) for name, array in _load(path).items()}
    except StudyError:
        raise
    except (ValueError, zipfile.BadZipFile, zlib.error, EOFError, MemoryError) as error:
        found = f"not a readable NumPy file, or one that is cut off ({error})"
        if "pickle" in str(error):
            found = "it holds Python objects, which are never unpickled"
        raise StudyError("", found, "Save arrays of numbers or text with numpy.savez.") from None
    wanted = [name.removesuffix(".npy") for name in wanted]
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
            matrix = array.reshape(length, -1)
            if matrix.dtype.kind == "S":
                matrix = matrix.astype(str)
            limits.check(len(names) + matrix.shape[1], limits.COLUMNS, "columns")
            names += [name] if matrix.shape[1] == 1 else [f"{name}_{index}" for index in range(matrix.shape[1])]
            columns.append(pd.DataFrame(matrix, copy=False))
    frame = pd.concat(columns, axis=1)
    aliases = {f"{name}.npy": name for name in arrays}
    return make_table(frame, names, np.arange(length), source, facts={"format": "NumPy"}, aliases=aliases)
