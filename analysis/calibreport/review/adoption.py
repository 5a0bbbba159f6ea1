"""`calibreport adopt`: hands a generated part's text to the author."""

from pathlib import Path
from typing import NamedTuple

from calibreport.core.bundle import BUNDLE
from calibreport.core.errors import StudyError, suggest
from calibreport.report.adopted.part import NOT_PROSE, Adopted, adopted_in, files_of, for_the_author
from calibreport.report.language import Language
from calibreport.report.outline import Outline
from calibreport.report.project import MANUSCRIPT, PACKAGED, manuscript_text, own_manuscript
from calibreport.report.prose import Prose
from calibreport.report.view import View
from calibreport.results import Results


class Adoption(NamedTuple):
    file: Path
    new: bool
    fault: str
    """What is still out of date, however well the author has looked."""
    kept: list[str]
    """The sentences that the file holds, though they are no longer generated."""


def adopt(results: Results, home: Path, part: str) -> Adoption:
    """Write a part's text to a file of the author's.

    A file that exists stays as it is, and the author counts as having read what has changed.
    """
    outline = Outline.of(manuscript_text(own_manuscript(home) or PACKAGED[MANUSCRIPT]))
    adopted = adopted_in(home)
    folders = [home / "templates", BUNDLE / "templates"]
    prose = Prose(View(results, words=Language(folders)), folders, "", outline.headings, adopted=adopted)
    prose.write(outline.parts)
    offered = [
        name for name, words in prose.parts.items() if name not in NOT_PROSE and (words or name in prose.adopted)
    ]
    if part not in offered:
        raise StudyError("PART", f"the report has no part {part!r} whose text can be adopted", suggest(part, offered))
    files = files_of(home, part)
    before = adopted.get(part) or Adopted(part, for_the_author(prose.live(part).text), None, None)
    present = prose.present(part, before.keys)
    before.renew(files, present)
    if part not in adopted:
        files.own.write_text(before.text, encoding="utf-8")
    fault = adopted_in(home)[part].fault(present)
    return Adoption(files.own, part not in adopted, fault, before.kept_sentences(present))
