"""The files that ship with the package: the manuscript, its templates and the example."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
BUNDLE = PACKAGE / "_bundle" if (PACKAGE / "_bundle").is_dir() else PACKAGE.parents[1]
"""A wheel carries the files inside the package; a checkout has them at its root."""
CACHE_FOLDER = ".calibreport"

_PRESENTATION = ("cli", "reading", "report", "statements", "_bundle", "__pycache__")


def analysis_code() -> list[Path]:
    """The packages whose code can change a number: all but those that only present the results."""
    return sorted(path for path in PACKAGE.iterdir() if path.is_dir() and path.name not in _PRESENTATION)
