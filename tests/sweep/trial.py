"""One accepted study in its folder, with what several checks read."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

import calibreport
from calibreport.core.bundle import CACHE_FOLDER
from calibreport.results import Results
from helpers import invoke, written
from sweep.studies import keys_of, write_study

_TEXTS = ("model", "calibrator", "partition", "subgroup", "class", "set", "note", "interval")


def succeeds(*arguments):
    """All that a command printed."""
    status, printed = invoke(*arguments)
    assert status == 0, f"{arguments[0]} ended with status {status}: {printed[-1500:]}"
    return printed


def read_csv(path):
    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    return table.assign(**{name: table[name].astype(object).fillna("").astype(str) for name in _TEXTS if name in table})


@dataclass
class Trial:
    choice: dict
    seed: int
    folder: Path
    browser: object = None
    drawn: set = field(default_factory=set)
    """Each kind of figure with each level under which the sweep has rendered it."""

    def __post_init__(self):
        self.study, self.output = write_study(self.folder, self.choice, self.seed), self.folder / "output"
        self.keys = keys_of(self.choice, self.seed)

    def table(self, name):
        return read_csv(self.output / f"{name}.csv")

    @cached_property
    def stored(self):
        """`results.json` as plain values."""
        return json.loads((self.output / "results.json").read_bytes())

    @property
    def horizons(self):
        return self.stored["horizons"] or [None]

    @cached_property
    def predictions(self):
        """The file of row-level predictions, with the column names that Python gives them."""
        if (self.output / "predictions.csv").exists():
            return self.table("predictions")
        with np.load(self.output / "predictions.npz") as file:
            arrays = dict(file)
        names = [f"p_{name}" for name in arrays.pop("classes")]
        probabilities = dict(zip(names, arrays.pop("probabilities").T, strict=True))
        return pd.DataFrame(arrays | probabilities)

    @cached_property
    def results(self):
        return Results.read(self.output)

    @cached_property
    def analysis(self):
        return calibreport.compute(self.study, jobs=1, cache=self.folder / CACHE_FOLDER)

    @cached_property
    def prose(self):
        return written(self.results)
