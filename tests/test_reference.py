"""Published values, from data that stay outside the project."""

import json

import pytest

import calibreport
from helpers import REFERENCE, needs_reference, pick, prose

pytestmark = needs_reference
EXPECTED = json.loads((REFERENCE / "expected.json").read_text()) if REFERENCE.is_dir() else {}


@pytest.mark.parametrize("name", EXPECTED)
def test_published_values(name):
    case = EXPECTED[name]
    study = {"data": REFERENCE / case["file"], "outcome": case["outcome"], "predictions": [case["risk"]]}
    results = calibreport.compute(study | {"threshold": case.get("threshold", 0.5), "calibrators": ["temperature"]})
    found = pick(results.estimates)
    assert found.estimate[list(case["values"])].to_dict() == pytest.approx(case["values"], abs=1e-6)
    if "auc_delong" in case:
        assert found.loc["auc", ["lower", "upper"]].tolist() == pytest.approx(case["auc_delong"], abs=0.012)
    if name == "adnex":
        assert "risks were too low on average (O:E ratio 1.23" in prose(results)["performance"]
