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
from calibreport.core.scores import Scores
from calibreport.execution.workers import Workers, progress_bar
from calibreport.fitting.fits import Fit, Output, Outputs, run_fit


@dataclass
class FitRunner:
    """Runs fits. A `cache` files them under the data and `code`, a digest of all the code that they depend on."""

    dataset: Dataset
    workers: Workers
    cache: Path | None = None
    code: str = ""
    expected: int = 0
    """The fits that the whole run may need, one for each candidate. The time left is that of them all."""
    asked: int = 0
    """The fits that it was asked for so far."""

    @cached_property
    def _folder(self) -> Path | None:
        if self.cache is None:
            return None
        data = self.dataset
        content = [
            data.outcome.take(data.rows),  # A copy holds none of the values that have been worked out and kept.
            data.units,
            data.weights,
            data.prevalence,
            list(data.features),
            *(column.to_numpy() for _, column in data.features.items()),
        ]
        folder = self.cache / "fits" / fingerprint(self.code, str(joblib.hash(content)))[:24]
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
        prune(folder.parent, keep=2)
        return folder

    def _file(self, fit: Fit) -> Path | None:
        if self._folder is None:
            return None
        rows = hashlib.sha256(fit.train.tobytes() + b"/" + fit.score.tobytes()).hexdigest()
        recipe = content_digest((replace(fit.learner, name=""), fit.candidates, fit.seed, fit.examine))
        return self._folder / f"{fingerprint(recipe, rows)[:32]}.npz"

    def __call__(self, fits: Sequence[Fit], label: str) -> list[Outputs]:
        """The outputs of `fits`, in their order. `label` is shown beside the progress bar."""
        files = [self._file(fit) for fit in fits]
        done = {index: kept for index, file in enumerate(files) if file and (kept := _read(file, fits[index]))}
        left = [index for index in range(len(fits)) if index not in done]
        finished = self.workers.fits(run_fit, self.dataset, [fits[index] for index in left])
        self.asked += sum(len(fit.candidates) for fit in fits)
        behind = self.asked - sum(len(fits[index].candidates) for index in left)
        with progress_bar(label, max(self.expected, self.asked), behind) as bar:
            for index, outputs in zip(left, finished, strict=True):
                done[index] = outputs
                if file := files[index]:
                    _write(file, outputs)
                bar.update(len(outputs))
        return [done[index] for index in range(len(fits))]


def _read(file: Path, fit: Fit) -> Outputs | None:
    """None if the file is absent or damaged."""
    try:
        with file.open("rb") as stream, np.load(stream, allow_pickle=False) as kept:
            candidates = zip(kept["scores"], json.loads(kept["facts"].tobytes()), strict=True)
            return [
                {
                    horizon: Output(Scores(values, fit.learner.estimator.scale), converged, facts)
                    for values, (horizon, converged, facts) in zip(scores, described, strict=True)
                }
                for scores, described in candidates
            ]
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None


def _write(file: Path, outputs: Outputs) -> None:
    """The scores have the axes candidate, horizon and row. The file appears whole or not at all."""
    scores = [[output.scores.values for output in candidate.values()] for candidate in outputs]
    facts = [[(at, output.converged, output.facts) for at, output in candidate.items()] for candidate in outputs]
    unfinished = file.with_suffix(f".{os.getpid()}.npz")
    np.savez(unfinished, scores=scores, facts=np.frombuffer(json.dumps(facts).encode(), dtype=np.uint8))
    unfinished.replace(file)
