"""Calibrators, usable on arrays in scikit-learn's style: `fit`, `predict_proba` and `predict`."""

from calibreport.calibrators.linear import Intercept, Platt
from calibreport.calibrators.stepwise import Isotonic
from calibreport.calibrators.temperature import Temperature

__all__ = ["Intercept", "Isotonic", "Platt", "Temperature"]
