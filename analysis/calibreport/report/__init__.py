"""From `Results` to the manuscript's generated parts, figures and tables, and through Quarto to a report."""
