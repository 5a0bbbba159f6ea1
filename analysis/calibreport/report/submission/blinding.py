"""What a blinded manuscript must not name, and its masking in the generated tables."""

import re
from dataclasses import replace

from calibreport.report.submission.institutions import (
    affiliation_patterns,
    distinctive_words,
    funder_patterns,
    funder_words,
)
from calibreport.report.submission.matching import Names, plain
from calibreport.report.submission.people import person_patterns, surname_in
from calibreport.report.tables.table import Table
from calibreport.results import Manuscript


def telling_names(manuscript: Manuscript, mask: str) -> Names:
    """The authors, their addresses and institutions, and the proper names in the funding statement."""
    funding = manuscript.about.get("funding", "")
    patterns = list(funder_patterns(funding))
    doubtful = funder_words(funding)
    for author in manuscript.authors:
        patterns += person_patterns(author.name)
        doubtful += surname_in(author.name)
        for affiliation in author.affiliations:
            patterns += affiliation_patterns(affiliation)
            doubtful += distinctive_words(affiliation)
        domain = author.email and author.email.rpartition("@")[2]
        patterns += (f"(?i:{re.escape(plain(text))})" for text in (author.email, domain) if text)
        if author.orcid:
            patterns.append(author.orcid.replace("-", "[ -]?"))
    return Names(list(dict.fromkeys(patterns)), list(dict.fromkeys(doubtful)), mask)


def masked_table(table: Table, names: Names) -> Table:
    """The table with its cells masked. Its caption and notes are masked with the text."""
    rows = [replace(row, cells=list(map(names.masked, row.cells))) for row in table.rows]
    return replace(table, header=list(map(names.masked, table.header)), rows=rows)
