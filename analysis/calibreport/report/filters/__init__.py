"""Further filters for sentences, by topic. Each module has `filters(grammar, view)`, which gives them by name."""
