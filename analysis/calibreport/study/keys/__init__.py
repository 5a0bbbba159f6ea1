"""The sections of a study file that `schema.py` puts together, and the types of their values."""
