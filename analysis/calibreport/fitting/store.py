"""Runs model fits, and keeps each one's scores as it finishes, so that no later run repeats it."""

import hashlib
import json
import os
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import joblib
import numpy as np

from calibreport.core.dataset import Dataset
from calibreport.core.files import content_digest, fingerprint, prune
from calibreport.core.outcomes import TimeToEvent
from calibreport.core.scores import Scores
from calibreport.execution.workers import Workers, progress
from calibreport.fitting.fits import Fit, Fitted, run_fit


@dataclass
class FitRunner:
    """With a `cache`, fits are filed under the data and `code`, a digest of all the code that they depend on."""

    dataset: Dataset
    workers: Workers
    cache: Path | None = None
    code: str = ""

    @cached_property
    def _folder(self) -> Path | None:
        if self.cache is None:
            return None
        data = self.dataset
        timed = data.outcome.follow_up if isinstance(data.outcome, TimeToEvent) else None
        content = [
            (timed.time, timed.status, timed.strata, timed.horizons) if timed else data.outcome.codes,
            data.units,
            data.weights,
            list(data.features),
            *(column.to_numpy() for _, column in data.features.items()),
        ]
        folder = self.cache / "fits" / fingerprint(self.code, str(joblib.hash(content)))[:24]
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
        prune(folder.parent, keep=2)
        return folder

    def key(self, fit: Fit) -> str:
        rows = hashlib.sha256(fit.train.tobytes() + b"/" + fit.score.tobytes()).hexdigest()
        recipe = content_digest((replace(fit.learner, name=""), fit.candidates, fit.seed, fit.examine))
        return fingerprint(recipe, rows, repr(self.dataset.outcome.horizon))[:32]

    def _file(self, fit: Fit) -> Path | None:
        return None if self._folder is None else self._folder / f"{self.key(fit)}.npz"

    def __call__(self, fits: Sequence[Fit], label: str) -> list[list[Fitted]]:
        files = [self._file(fit) for fit in fits]
        done = {index: kept for index, file in enumerate(files) if file and (kept := _read(file, fits[index]))}
        left = [index for index in range(len(fits)) if index not in done]
        finished = progress(self.workers.fits(run_fit, self.dataset, [fits[i] for i in left]), len(left), label)
        for index, fitted in zip(left, finished, strict=True):
            done[index] = fitted
            if file := files[index]:
                _write(file, fitted)
        return [done[index] for index in range(len(fits))]


def _read(file: Path, fit: Fit) -> list[Fitted] | None:
    try:
        with file.open("rb") as stream, np.load(stream, allow_pickle=False) as kept:
            each = zip(kept["scores"], json.loads(kept["facts"].tobytes()), strict=True)
            return [Fitted(Scores(values, fit.learner.scale), *facts) for values, facts in each]
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None


def _write(file: Path, fitted: list[Fitted]) -> None:
    partial = file.with_suffix(f".{os.getpid()}.npz")
    facts = np.frombuffer(json.dumps([(one.converged, one.facts) for one in fitted]).encode(), dtype=np.uint8)
    np.savez(partial, scores=[one.scores.values for one in fitted], facts=facts)
    partial.replace(file)
