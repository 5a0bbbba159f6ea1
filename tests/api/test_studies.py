"""Studies that were once misread. `cases/studies/expected.json` says what is right for each."""

import json
import shutil

import pandas as pd
import pytest

from calibreport.results import Results
from helpers import CASES, invoke, prose

EXPECTED = json.loads((CASES / "studies" / "expected.json").read_text(encoding="utf-8"))
IN_THE_REPORT = {
    "repeated-patients": "“patient id” had only 120 different values in 480 records",
    "filtered-rows": "We included the 86 rows that the workbook had hidden",
    "cyrillic-encoding": "The encoding was inferred",
    "korean-encoding": "The encoding was inferred",
    "outcome-inside-a-predictor": "“poor recovery” all but ruled out one outcome",
    "survival-given-as-risk": "probabilities of survival",
    "points-given-as-logits": "points of a score",
    "rare-outcome-at-half": "a threshold of 50% put most",
    "note-below-table": "comprised 60 records",
    "masked-logits-inf": "For 92 participants",
}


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
        found = rows[rows["class"].isna()].set_index("measure").estimate
        assert found[list(case.get("values", {}))].to_dict() == pytest.approx(case.get("values", {}), abs=1e-6)
        assert IN_THE_REPORT.get(name, "") in " ".join(prose(Results.read(folder / "output")).values())
