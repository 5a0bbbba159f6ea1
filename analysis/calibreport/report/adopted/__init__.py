"""Generated parts that the author has taken over. Their numbers stay live, and their tables and figures generated."""
