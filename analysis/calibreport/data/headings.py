"""A column's heading in one spelling, so that a pattern can tell what it names."""

import re

from calibreport.core.text import FULL_WIDTH, tidy


def plain_heading(name: str) -> str:
    """The words of a heading, in lower case and parted by single spaces.

    >>> plain_heading("SubjectID"), plain_heading("time.to_death"), plain_heading("随访时间(月)")
    ('subject id', 'time to death', '随访时间 月')
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy(name).translate(FULL_WIDTH))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def headed(pattern: re.Pattern[str], names: list[str]) -> list[str]:
    """The `names` whose plain heading is a whole match of `pattern`."""
    return [name for name in names if pattern.fullmatch(plain_heading(name))]
