"""Performance measures. `evaluate` gives their point estimates on plain arrays."""

from calibreport.measures.arrays import evaluate

__all__ = ["evaluate"]
