"""Finds columns by what their headings say."""

import re

from calibreport.core.text import spaced


def headed(pattern: re.Pattern[str], names: list[str]) -> list[str]:
    """The `names` whose words are a whole match of `pattern`."""
    return [name for name in names if pattern.fullmatch(spaced(name))]
