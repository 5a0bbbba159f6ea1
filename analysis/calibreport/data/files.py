"""Opens a file, or takes a DataFrame, as a `Table`."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import pandas as pd

from calibreport.core.errors import blaming
from calibreport.data import limits
from calibreport.data.delimited import read_delimited
from calibreport.data.table import Source, Table, make_table


def read_table(source: Source, wanted: Sequence[str]) -> Table:
    """`wanted` names columns that the study needs, which helps to find the header."""
    assert source.path is not None
    with blaming(source.path):
        limits.check(source.path.stat().st_size, limits.FILE_BYTES, "bytes", where="")
        return read_delimited(source.path.read_bytes(), source, wanted)


def frame_table(frame: pd.DataFrame, source: Source) -> Table:
    source = dataclasses.replace(source, path=None)
    return make_table(frame, frame.columns, np.arange(len(frame)), source, facts={"format": "DataFrame"})
