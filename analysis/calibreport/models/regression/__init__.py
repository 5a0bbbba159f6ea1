"""Unpenalised regressions on the terms of a formula, and what they say of their predictors."""
