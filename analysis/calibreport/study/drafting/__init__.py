"""`calibreport init`: a commented study file, written from the data. Start at `draft.py`."""
