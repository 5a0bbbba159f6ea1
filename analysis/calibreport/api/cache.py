"""What a result depends on: the data, the analysis settings, our code and the libraries."""

import hashlib
import importlib.util
import json
import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from calibreport.core.files import code_fingerprint, content_digest, fingerprint, sha256_of
from calibreport.results import Provenance
from calibreport.study.load import Located

KEPT = 4
"""Cached results of earlier settings, so that going back to them is quick."""

_LIBRARIES = ("calibreport", "numpy", "pandas", "scipy", "scikit-learn")


def _frame_sha256(frame: pd.DataFrame) -> str:
    layout = repr([(str(name), str(kind)) for name, kind in frame.dtypes.items()])
    return hashlib.sha256(
        layout.encode() + pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes()
    ).hexdigest()


def provenance_of(located: Located, frame: pd.DataFrame | None) -> Provenance:
    versions = {"Python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    versions |= {name: version(name) for name in located.further_libraries() if importlib.util.find_spec(name)}
    for libraries, _ in located.estimator_origins():
        versions |= libraries
    external = located.external_files()
    files = [*([located.data_file()] if frame is None else []), *external]
    companions = [companion for file in files for companion in located.companions(file)]
    return Provenance(
        companions_sha256=fingerprint(*companions) if companions else None,
        data_sha256=sha256_of(located.data_file()) if frame is None else _frame_sha256(frame),
        external_sha256=" ".join(map(sha256_of, external)) or None,
        seed=located.seed,
        versions=versions,
    )


def digests_of(files: Iterable[str]) -> dict[str, str]:
    return {name: fingerprint(Path(name)) for name in files}


def code_key(located: Located, provenance: Provenance) -> str:
    """A digest of our code, the libraries' versions, and the source of the user's own estimators."""
    sources = (digest for _, digest in located.estimator_origins())
    return fingerprint(code_fingerprint(), json.dumps(provenance.versions), *sources)


def result_key(located: Located, provenance: Provenance) -> str:
    settings = json.dumps(located.analysis_settings(), default=content_digest)
    return fingerprint(settings, provenance.model_dump_json(), code_key(located, provenance))[:32]
