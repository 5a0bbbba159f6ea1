"""Studies that were once misread. `cases/studies/expected.json` says what is right for each."""

import json
import shutil

import pandas as pd
import pytest

from calibreport.results import Results
from helpers import CASES, invoke, readable, written

EXPECTED = json.loads((CASES / "studies" / "expected.json").read_text(encoding="utf-8"))
IN_THE_REPORT = {
    "repeated-patients": "“patient id” had only 120 different values in 480 records",
    "filtered-rows": "We included the 86 rows of the data that the workbook had hidden",
    "cyrillic-encoding": "The encoding was inferred",
    "korean-encoding": "The encoding was inferred",
    "outcome-inside-a-predictor": "Some values of poor recovery all but determined the outcome",
    "survival-given-as-risk": "ran against the outcome",
    "points-given-as-logits": "may be points",
    "rare-outcome-at-half": "the same as treating no one",
    "note-below-table": "analysed 60 participants",
    "masked-logits-inf": "For 92 participants",
    "class-columns-out-of-order": "with three classes: “high”, “low” and “medium”",
    "two-row-merged-header": "analysed 300 participants",
    "percent-cells-mixed": "analysed 300 participants",
    "case-control-weights": "We applied sampling weights",
    "date-out-of-range": "analysed 60 participants",
}
"""Every study that runs has words here."""


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if case["expect"] != "wording"])
def test_study(name, tmp_path):
    case, folder = EXPECTED[name], shutil.copytree(CASES / "studies" / name, tmp_path / "case")
    for command in ("check", "compute", "compute"):
        status, said = invoke(command, folder / "study.yml")
        assert status == (2 if case["expect"] == "stop" else 0), said
        if case["expect"] in ("stop", "warning"):
            assert [words for words in case.get("message_has", ["cut off"]) if words not in said] == [], said
    if status == 0:
        rows = pd.read_csv(folder / "output" / "estimates.csv").query("calibrator == 'none' and partition == 'test'")
        estimates = rows[rows["class"].isna()].set_index("measure").estimate
        values = case.get("values", {})
        assert estimates[list(values)].to_dict() == pytest.approx(values, abs=1e-6)
        report = written(Results.read(folder / "output"))
        assert IN_THE_REPORT[name] in readable(" ".join(report.parts.values()))
        assert f"{estimates['log_loss']:.3f}" in report.tables["performance"].frame().to_csv()
