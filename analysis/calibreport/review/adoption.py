"""`calibreport adopt`: hands a generated part's text to the author."""

from functools import partial
from pathlib import Path

from calibreport.core.bundle import BUNDLE
from calibreport.core.errors import StudyError, suggest
from calibreport.report.adopted import NOT_PROSE, files_of, for_the_author
from calibreport.report.inline import marked_key
from calibreport.report.outline import Outline
from calibreport.report.project import MANUSCRIPT, manuscript_text, own_manuscript
from calibreport.report.prose import Prose
from calibreport.report.view import View
from calibreport.results import Results


def adopt(results: Results, home: Path, part: str) -> tuple[Path, bool]:
    """The author's file, and whether it is new. One that exists stays, and counts as up to date from now on."""
    text, view = manuscript_text(own_manuscript(home) or BUNDLE / MANUSCRIPT), View(results)
    outline = Outline.of(text)
    prose = Prose(view, [home / "templates", BUNDLE / "templates"], "", outline.headings)
    prose.write(outline.parts)
    own, original = files_of(home, part)
    offered = [
        name
        for name, words in prose.parts.items()
        if name not in NOT_PROSE and (words or files_of(home, name)[0].exists())
    ]
    if part not in offered:
        raise StudyError("PART", f"the report has no part {part!r} whose text can be adopted", suggest(part, offered))
    view.show.keys = partial(marked_key, view)
    original.parent.mkdir(parents=True, exist_ok=True)
    original.write_text(words := for_the_author(view, prose.fill(f"parts/{part}")), encoding="utf-8")
    if new := not own.exists():
        own.write_text(words, encoding="utf-8")
    return own, new
