"""What a result depends on: the data, the analysis settings, our code and the libraries."""

import hashlib
import json
import platform
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from calibreport.core.bundle import PACKAGE
from calibreport.core.files import fingerprint, sha256_of
from calibreport.results import Provenance
from calibreport.study.imports import origin_of
from calibreport.study.load import Located

if TYPE_CHECKING:
    import pandas as pd

KEPT = 4
"""Cached results of earlier settings, so that going back to them is quick."""
_LIBRARIES = ("calibreport", "numpy", "pandas", "scipy", "scikit-learn")
_ANALYSIS_CODE = (
    "core",
    "results",
    "data",
    "splits",
    "models",
    "calibrators",
    "measures",
    "inference",
    "study",
    "pipeline",
)


def _frame_sha256(frame: "pd.DataFrame") -> str:
    import pandas as pd

    layout = repr([(str(name), str(kind)) for name, kind in frame.dtypes.items()])
    return hashlib.sha256(
        layout.encode() + pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes()
    ).hexdigest()


def _origins(located: Located) -> list[tuple[dict[str, str], str]]:
    return [origin_of(keys.estimator, located.folder) for keys in located.study.models if keys.estimator is not None]


def provenance_of(located: Located, frame: "pd.DataFrame | None") -> Provenance:
    study = located.study
    external = study.design.data if study.design else None
    versions = {"Python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    for own, _ in _origins(located):
        versions |= own
    return Provenance(
        data_sha256=sha256_of(located.path(study.data, "data")) if frame is None else _frame_sha256(frame),
        external_sha256=sha256_of(located.path(external, "design.data")) if external else None,
        seed=study.seed,
        versions=versions,
    )


def code_fingerprint() -> str:
    return fingerprint(*(PACKAGE / name for name in _ANALYSIS_CODE))


def content_digest(value: object) -> str:
    """Of a Python object, such as an estimator. Nothing that is pickled here is ever stored or loaded."""
    import cloudpickle

    return hashlib.sha256(cloudpickle.dumps(value)).hexdigest()


def code_key(located: Located, provenance: Provenance) -> str:
    """Our code, the libraries' versions, and the source of the user's own estimators."""
    return fingerprint(
        code_fingerprint(), json.dumps(provenance.versions), *(digest for _, digest in _origins(located))
    )


def result_key(located: Located, provenance: Provenance) -> str:
    settings = json.dumps(located.study.analysis_settings(), default=content_digest)
    return fingerprint(settings, provenance.model_dump_json(), code_key(located, provenance))[:32]


def prune(folder: Path, keep: int = KEPT) -> None:
    """Remove all but the entries that were used last."""
    entries = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime, reverse=True)[keep:]:
        shutil.rmtree(entry, ignore_errors=True)
