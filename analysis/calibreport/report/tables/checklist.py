"""The table of reporting items."""

import functools
from collections.abc import Collection

from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.statements.supplement.tripod import ITEMS, entries


def checklist(view: View, known: Collection[str], headings: dict[str, str]) -> Table:
    """A row for each item. `known` holds the manuscript's labels, and `headings` the titles of its sections."""
    words, found = view.words, entries(view, known)

    def listed(first: str, second: str) -> str:
        return words("semicolon", first=first, second=second)

    columns = ("item", "topic", "section", "status")
    table = Table([words(f"checklist.columns.{name}") for name in columns], text_columns=len(columns))
    for group, items in ITEMS.items():
        table.add_heading(words(f"checklist.groups.{group}"))
        for item in items.split():
            sections, status = found[item]
            titles = functools.reduce(listed, (headings[label] for label in sections)) if sections else ""
            topic = words(f"checklist.items.{item}")
            table.add(item, topic, titles, words(f"checklist.statuses.{status}"), indent=False)
    return table
