"""The rules of a measure's declaration that its types do not enforce."""

from types import SimpleNamespace

import numpy as np
import pytest

from calibreport.measures.binary import BINARY, CLASSIFICATION
from calibreport.measures.multiclass import MULTICLASS
from calibreport.measures.survival import SURVIVAL


@pytest.mark.parametrize("registry", [BINARY, MULTICLASS, SURVIVAL], ids=["binary", "multiclass", "survival"])
def test_a_proper_score_reads_only_the_losses(registry):
    sums = {"total": 10.0, "events": 3.0, "log_losses": 5.0, "squared_errors": 2.0}
    losses = SimpleNamespace(**{name: np.array([value]) for name, value in sums.items()})
    values = {measure.name: measure.compute(losses)[0] for measure in registry.proper_scores()}
    assert (values["log_loss"], values["brier"]) == (0.5, 0.2)


@pytest.mark.parametrize("registry", [BINARY, SURVIVAL], ids=["binary", "survival"])
def test_every_measure_of_classification_can_be_had_at_any_threshold(registry):
    assert {name for name, measure in registry.items() if measure.classifies} <= set(CLASSIFICATION)


def test_two_classes_have_every_measure_of_classification():
    assert set(CLASSIFICATION) <= set(BINARY)
