"""A seeded sweep over all pairs of a study's features. `factors.py` lists them, and `tests/run_sweep.py` runs it."""
