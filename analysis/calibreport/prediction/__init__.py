"""The one way from a new row to a risk, for `apply` and `final()`."""
