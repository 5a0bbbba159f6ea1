"""What a study gets for the keys that it leaves out."""

import pandas as pd
import pytest

import calibreport
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import ROOT, features, fitted

CASES = ROOT / "tests" / "fixtures" / "defaults"


def test_the_default_models_and_calibrators():
    recipe = make_plan(load_study(CASES / "zero-configuration" / "study.yml")).recipe
    assert recipe.models == ["logistic", "gradient_boosting"]
    assert recipe.calibrator_names == ["platt", "temperature", "isotonic"]


def test_the_default_calibrator_mends_the_mean_that_class_weights_shift():
    data = pd.read_csv(CASES / "class-weight-default-calibrator" / "data.csv")
    model = {"kind": "logistic", "params": {"class_weight": "balanced"}, "tune": {}}
    analysis = fitted(data, models=[model], calibrators=None, design="holdout", bootstrap={"replicates": 20})
    assert analysis.final().predict_proba(data)[:, 1].mean() == pytest.approx(0.091, abs=0.005)


@pytest.mark.parametrize(("key", "kind", "most"), [("models", "logistic", 50), ("calibrators", "platt", 20)])
def test_too_many_models_or_calibrators_are_refused(key, kind, most):
    entries = [{"kind": kind, "name": f"number {number}"} for number in range(5000)]
    with pytest.raises(calibreport.StudyError, match=f"{key}: there are 5,000, more than the limit of {most}"):
        fitted(features(), **{key: entries})
