"""Looks for what would make a result wrong although every cell can be read. Each check stops, alerts or is silent."""
