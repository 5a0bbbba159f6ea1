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
    """A lone array is named after its file, unless it has named fields."""
    if zipfile.is_zipfile(path):
        limits.check_zip(path)
    with path.open("rb") as stream:
        loaded = np.load(stream, allow_pickle=False)
        arrays = {path.stem: loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    arrays = {name: np.asarray(array) for name, array in arrays.items()}
    return {field or name: a[field] if field else a for name, a in arrays.items() for field in a.dtype.names or [""]}


def read_arrays(source: Source, wanted: Sequence[str]) -> Table:
    """Nothing is unpickled. Arrays of another length than the first wanted one, such as class names, are no columns."""
    assert source.path is not None
    try:
        arrays = {name: array for path in (source.path, *source.companions) for name, array in _load(path).items()}
    except StudyError:
        raise
    except (ValueError, zipfile.BadZipFile, zlib.error, EOFError, MemoryError) as error:
        found = f"not a readable NumPy file, or one that is cut off ({error})"
        found = "it holds Python objects, which are never unpickled" if "pickle" in str(error) else found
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
            matrix = array.reshape(length, -1).astype(str) if array.dtype.kind == "S" else array.reshape(length, -1)
            limits.check(len(names) + matrix.shape[1], limits.COLUMNS, "columns")
            names += [name] if matrix.shape[1] == 1 else [f"{name}_{index}" for index in range(matrix.shape[1])]
            columns.append(pd.DataFrame(matrix, copy=False))
    frame, aliases = pd.concat(columns, axis=1), {f"{name}.npy": name for name in arrays}
    return make_table(frame, names, np.arange(length), source, facts={"format": "NumPy"}, aliases=aliases)
