"""What the paper says and shows, and in what order, without words. Start at `base.py`, then `parts/__init__.py`."""
