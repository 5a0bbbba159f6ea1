"""Brings a stored `results.json` up to the present format, one numbered step at a time.

| Format | Written by |
| --- | --- |
| 0 | Release 0.1.0 |
| 1 | Release 0.2.0 |
| 2 | Release 0.3.0 |

A step knows only its two formats. It works on plain JSON, so that later changes to the records cannot alter it.
"""

from typing import Any

from calibreport.results.migration import to_1, to_2

_STEPS = (to_1.migrate, to_2.migrate)
"""The step at position n takes format n to format n + 1."""


def _format_of(saved: dict[str, Any]) -> int:
    """Format 0 is a shorter form of format 1, and calls itself by that number."""
    return int(saved["format_version"]) if "task" in saved else 0


def migrate(saved: dict[str, Any]) -> dict[str, Any]:
    """The content in the present format. `saved` may be changed."""
    for step in _STEPS[_format_of(saved) :]:
        saved = step(saved)
    return saved
