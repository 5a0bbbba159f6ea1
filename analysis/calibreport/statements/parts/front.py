"""The byline, the declarations and a submission's title page."""

from calibreport.results.store import Author
from calibreport.statements.base import BREAK, Fence, Heading, Items, Say
from calibreport.statements.paper import Paper

_DECLARED = ("ethics", "funding", "conflicts", "registration", "data_sharing", "code")
"""The keys of `about` that the declarations print, in order."""


def _marks(authors: list[Author], places: list[str]) -> dict[str, str]:
    """The raised number of each affiliation. There are none if all the authors share one."""
    is_shared = len(places) == 1 and all(author.affiliations for author in authors)
    return {} if is_shared else {place: str(number) for number, place in enumerate(places, 1)}


def _named(author: Author, marks: dict[str, str]) -> Say | str:
    if marks and author.affiliations:
        return Say("front.marked_author", name=author.name, marks=[marks[place] for place in author.affiliations])
    return author.name


def _addressed(author: Author) -> Say | str:
    return Say("front.with_email", name=author.name, email=author.email) if author.email else author.name


def byline(paper: Paper) -> Items:
    authors = paper.manuscript.authors
    if not authors:
        return
    places = list(dict.fromkeys(place for author in authors for place in author.affiliations))
    marks = _marks(authors, places)
    yield Fence('::: {.byline custom-style="Byline"}')
    yield Say("front.authors", entries=[_named(author, marks) for author in authors])
    if places:
        marked = [Say("front.marked_affiliation", name=place, mark=mark) for place, mark in marks.items()]
        yield BREAK
        yield Say("front.affiliations", entries=marked or places)
    if contacts := [_addressed(author) for author in authors if author.corresponding]:
        yield BREAK
        yield Say("front.correspondence", entries=contacts)
    yield Fence(":::")


def declarations(paper: Paper) -> Items:
    about = paper.manuscript.about
    declared = [key for key in _DECLARED if key in about]
    if declared:
        yield Heading("sec-declarations", Say("front.declarations"), 1, ["unnumbered"])
    for key in declared:
        yield Heading("", Say("front.topic", key=key), 2, ["unnumbered", "unlisted"])
        is_address = about[key].startswith(("http", "doi"))
        yield Say("front.address" if is_address else "front.statement", text=about[key])


def _contacts(authors: list[Author]) -> Items:
    """A line for each author who has an email address or an ORCID iD."""
    reachable = [author for author in authors if author.email or author.orcid]
    if reachable:
        yield Heading("", Say("front.authors_heading"))
    for author in reachable:
        entries: list[Say | str] = [author.email] if author.email else []
        if author.orcid:
            entries.append(Say("front.orcid", identifier=author.orcid))
        yield Say("front.contact", name=author.name, entries=entries)
        yield BREAK


def title_page(paper: Paper) -> Items:
    """submission.lua fills in the counts, and adds whatever a blinded manuscript must not hold."""
    yield from byline(paper)
    yield from _contacts(paper.manuscript.authors)
    if keywords := paper.manuscript.keywords:
        yield Heading("", Say("front.keywords_heading"))
        yield Say("front.keywords", entries=keywords)
    yield Heading("", Say("front.counts_heading"))
    yield Say("front.abstract_count")
    yield Say("front.main_count")
    yield BREAK
    yield Say("front.table_count")
    yield Say("front.figure_count")
    yield Say("front.supplementary_table_count")
    yield Say("front.supplementary_figure_count")
