"""Joins the parts: fits a plan's models and calibrators, measures them, and returns the results."""
