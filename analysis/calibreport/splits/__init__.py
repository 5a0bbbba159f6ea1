"""Validation designs. They differ only in the splits that they yield."""
