"""The types and numerical building blocks that every other layer shares."""
