"""Every kind of study is computed and written up. After a meant change, run `python tests/snapshots.py --results`."""

import re

import numpy as np
import pytest

import calibreport
from helpers import readable, refused_labels, written
from recorded_studies import STUDIES, write_files
from rendered import flaws
from snapshots import NAMES, stored

WITHOUT_RECORDED_NUMBERS = [pytest.param(name, marks=pytest.mark.long) for name in STUDIES if name not in NAMES]


@pytest.mark.parametrize("name", [*NAMES, *WITHOUT_RECORDED_NUMBERS])
def test_every_study_is_written_up_and_keeps_its_recorded_numbers(name, tmp_path):
    keys = write_files(name, tmp_path)
    results = calibreport.compute(keys, jobs=1)._results
    report = written(results)
    assert refused_labels(keys, report) == []
    text = "\n".join(map(readable, report.parts.values()))
    assert [flaw for flaw in flaws(text) if flaw[0].isalpha()] == []
    assert re.findall(r"\w\)? [,;.] .{9}|\)\.[A-Z].{9}", text) == []
    labels = re.findall(r"\{#((?:fig|tbl)-[a-z]+)\}", text)
    assert [label for label in labels if f"@{label}" not in text[: text.index(f"#{label}}}")]] == []
    if name in NAMES:
        for table in ("estimates", "differences"):
            now, then = (
                [(e.estimate, e.lower, e.upper) for e in getattr(one, table)] for one in (results, stored(name))
            )
            # Solvers of other library versions stop at slightly other points.
            np.testing.assert_allclose(np.array(now, float), np.array(then, float), rtol=1e-4, atol=1e-4)
