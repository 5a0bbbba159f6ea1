"""Resampling and intervals. Nothing here knows what is being measured."""
