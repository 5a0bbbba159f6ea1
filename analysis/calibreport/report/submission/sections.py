"""Finds the sections that would identify the authors, such as acknowledgements and funding."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from calibreport.report.submission.document import Element, text_of
from calibreport.report.submission.matching import HAN, plain

IDENTIFYING, ANONYMOUS = "identifying", "anonymous"
"""The classes by which an author says that a section does, or does not. `submission.lua` reads the first."""

_ANYWHERE = re.compile(
    plain(
        r"acknowledge?ment|competing (?:\w+ )?interest|conflicts? of interest|conflicting interest"
        r"|(?:declaration|disclosure)s? of (?:\w+ )?interest|contributorship|credit author|about the authors?\b"
        r"|\bauthors?'?s? (?:contribution|information|details|affiliation)|contributions? of (?:\w+ )?authors?\b"
        r"|remerciements|(?:conflits?|liens?) d'?interets?|contributions? des auteur"
        r"|danksagung|interessenkonflikt|autorenbeitrag|beitrage der autor"
        r"|agradecimi?entos|confli[ct]+os? de interes|contribuci[oa]n(?:es)? de (?:los )?autor"
        r"|contribuic\w+ dos autores|ringraziamenti|conflitt[oi] di interess|contribut[oi] degli autori"
        r"|dankwoord|belangenverstrengeling|podziekowania|konflikt interesow|wklad autorow|tesekkur|cikar catismasi"
        r"|благодарност|конфликт интересов|вклад авторов"
        r"|[致志鸣]谢|[致誌鳴]謝|謝辞|利益(?:冲突|衝突|相反|声明|聲明)|作者(?:贡献|貢獻|简介|簡介|信息|单位)"
        r"|著者の?貢献|감사의 ?글|이해 ?상충|저자 ?기여"
        r"|基金(?:项目|項目|资助|資助|支持)|(?:经费|經費|资金|資金)(?:来源|來源|支持|资助)"
    )
)
"""Wherever these stand in a heading, its section is about the authors."""
_TOPICS = re.compile(
    plain(
        r"\b(?:fund(?:ing|ers?)|contribut(?:ions?|ors?)|conflicts?|disclosures?|declarations|financial support|thanks"
        r"|grants?|sponsors?|authorship|affiliations|financements?|finanzierung|forderung|financiacion|financiamiento"
        r"|financiamento|finanziament[oi]|financiering|finansowanie|финансирование|[资資]助|基金|研究資金|연구비)\b"
    )
)
"""These may as well be what a study is about, so the rest of the heading decides."""
_ABOUT_THE_PAPER = re.compile(
    r"\b(?:the|of|and|or|for|from|our|s|statements?|sources?|roles?|support|information|details|financial|potential"
    r"|declarations?|ethics|authors?|individual|investigators?|team|group|members?|study|research|additional|other"
    r"|de|du|fuentes?|fontes?)\b"
)
_ABOUT_THE_RESULTS = re.compile(r"\b(?:predict|model|outcome|risk|mortality|effect|subgroup|variable|feature|by\b)")


class Sections(NamedTuple):
    """Titles, in the manuscript's order."""

    identifying: list[str]
    doubtful: list[str]
    """The sections that are taken for ordinary ones, although their heading has a word such as "contributions"."""


def _simplified(heading: str) -> str:
    """A heading in plain lower case, without its number or punctuation."""
    words = re.sub(r"[^\w']|[\d_]", " ", plain(heading).lower()).split()
    unnumbered = re.sub("^[一二三四五六七八九十]+ ", "", " ".join(words))
    return re.sub(f"(?<=[{HAN}]) (?=[{HAN}])", "", unnumbered)


def _names_the_authors(heading: str) -> bool:
    """Whether a simplified heading or identifier says that its section is about the authors."""
    if _ANYWHERE.search(heading):
        return True
    if not _TOPICS.search(heading):
        return False
    if "funding" in heading and not _ABOUT_THE_RESULTS.search(heading):  # The funder's name may follow.
        return True
    return not _ABOUT_THE_PAPER.sub("", _TOPICS.sub("", heading)).strip(" '")


def is_identifying(title: str, identifier: str, classes: list[str]) -> bool:
    """Whether a section identifies the authors: by their own class, or else by a usual identifier or heading."""
    if IDENTIFYING in classes or ANONYMOUS in classes:
        return IDENTIFYING in classes
    return any(_names_the_authors(_simplified(text)) for text in (title, identifier.removeprefix("sec-")))


def _title(block: Element) -> str:
    """The words of a heading or a paragraph, without a section's number. For a div, those of its first block."""
    if block["t"] == "Header":
        return re.sub(r"^[\d.]+\s+", "", text_of(block["c"][2])).strip()
    if block["t"] == "Div":
        return next(filter(None, map(_title, block["c"][1])), "")
    return text_of(block["c"]) if block["t"] in ("Para", "Plain") else ""


def _classes(block: Element) -> list[str]:
    """The classes of a heading or a div. Changing the list changes the block."""
    classes: list[str] = block["c"][1 if block["t"] == "Header" else 0][1]
    return classes


def _opens_identifying(block: Element) -> bool:
    """Whether a block is the heading of an identifying section, or a div that is one."""
    if block["t"] == "Header":
        return is_identifying(_title(block), block["c"][1][0], _classes(block))
    if block["t"] == "Div":
        identifier = block["c"][0][0]
        is_display_or_reference = re.match("s?(?:tbl|fig)-|ref-", identifier)
        return not is_display_or_reference and is_identifying("", identifier, _classes(block))
    return False


def _run_in_heading(block: Element) -> str:
    """The bold words that open a paragraph, if they say that it is about the authors."""
    if block["t"] != "Para" or not block["c"] or block["c"][0]["t"] != "Strong":
        return ""
    title = text_of(block["c"][0]["c"]).rstrip(" .:")
    return title if _ANYWHERE.search(_simplified(title)) else ""


def _is_doubtful(header: Element) -> bool:
    heading = _simplified(_title(header))
    return (
        ANONYMOUS not in _classes(header) and bool(_TOPICS.search(heading)) and not _ABOUT_THE_RESULTS.search(heading)
    )


def _take_rest_of_section(opening: Element, blocks: deque[Element]) -> list[Element]:
    """Removes and returns the blocks that follow a heading, up to the next of its level. A div has none."""
    rest = []
    while blocks and opening["t"] == "Header":
        if blocks[0]["t"] == "Header" and blocks[0]["c"][0] <= opening["c"][0]:
            break
        rest.append(blocks.popleft())
    return rest


def _marked(blocks: list[Element], sections: Sections, in_div: bool) -> Iterator[Element]:
    """The blocks, with the identifying ones marked and added to `sections`.

    `submission.lua` sorts only the outermost blocks, so a div that holds such a section gives way to its contents.
    """
    pending = deque(blocks)
    while pending:
        block = pending.popleft()
        if _opens_identifying(block):
            sections.identifying.append(_title(block))
            section = [block, *_take_rest_of_section(block, pending)]
            if in_div:  # It must still end where its div ended.
                section = [{"t": "Div", "c": [["", [], []], section]}]
            _classes(section[0]).append(IDENTIFYING)
            yield from section
        elif title := _run_in_heading(block):
            sections.identifying.append(title)
            yield {"t": "Div", "c": [["", [IDENTIFYING], []], [block]]}
        elif block["t"] == "Div" and ANONYMOUS not in _classes(block):
            known = len(sections.identifying)
            contents = list(_marked(block["c"][1], sections, in_div=True))
            yield from contents if len(sections.identifying) > known else [block]
        else:
            if block["t"] == "Header" and _is_doubtful(block):
                sections.doubtful.append(_title(block))
            yield block


def mark_sections(document: Element) -> Sections:
    """Gives the class `IDENTIFYING` to each heading and div of a Pandoc document that would identify the authors."""
    sections = Sections([], [])
    document["blocks"] = list(_marked(document["blocks"], sections, in_div=False))
    return sections
