"""Calibrators, usable on arrays in scikit-learn's style: `fit`, `predict_proba` and `predict`."""

from calibreport.calibrators.curved import Beta, Spline
from calibreport.calibrators.linear import Intercept, Platt
from calibreport.calibrators.softmax import Dirichlet, Vector
from calibreport.calibrators.stepwise import Histogram, Isotonic
from calibreport.calibrators.temperature import Temperature
from calibreport.calibrators.venn_abers import VennAbers

__all__ = [
    "Beta",
    "Dirichlet",
    "Histogram",
    "Intercept",
    "Isotonic",
    "Platt",
    "Spline",
    "Temperature",
    "Vector",
    "VennAbers",
]
