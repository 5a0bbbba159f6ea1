"""Prediction models: the built-in kinds, their preprocessing, and the calibrated estimator for future use."""
