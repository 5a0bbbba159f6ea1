"""The table of reporting items."""

from calibreport.report.checklist import Entry
from calibreport.report.tables.table import Table
from calibreport.report.view import View


def checklist(
    view: View, topics: dict[str, dict[str, str]], statuses: dict[str, str], entries: dict[str, Entry]
) -> Table:
    """A row for each item. A template supplies the items' `topics` under each heading, and a name for each status."""
    table = Table(["Item", "Topic", "Section", "Status"], text_columns=4)
    for heading, items in topics.items():
        table.add_heading(heading)
        for item, topic in items.items():
            sections, status = entries.get(item, Entry([], "author"))
            table.add(item, topic, "; ".join(sections), statuses[status], indent=False)
    return table
