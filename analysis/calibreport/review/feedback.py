"""Lists co-authors' tracked changes and comments, and says where each must be made."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from calibreport.core.errors import StudyError
from calibreport.report.markdown import printable
from calibreport.report.project import ADOPTED, MANUSCRIPT, RESULT_STYLE
from calibreport.review.word import DELETED, INSERTED, TC, TR, Element, P, R, open_document, text_of

_AUTHOR, _ID, _VALUE = qn("w:author"), qn("w:id"), qn("w:val")
_NUMBER = re.compile(r"[−-]?\d+(?:[.,]\d+)*")
_CONTEXT = 30
_BY_HEADING = {
    "Abstract": "abstract",
    "Data and outcome": "data",
    "Sample size": "sample-size",
    "Prediction models": "models",
    "Recalibration": "recalibration",
    "Validation design": "design",
    "Performance measures": "measures",
    "Statistical analysis": "statistics",
    "Participants": "participants",
    "The final model": "model",
    "What the predictions rest on": "explanations",
    "Overall performance and calibration": "performance",
    "Exploratory comparisons": "comparisons",
    "Fitted calibrator": "parameters",
    "Fitted calibrators": "parameters",
    "Calibration by class": "classes",
    "Discrimination": "discrimination",
    "Classification": "classification",
    "Net benefit": "decisions",
    "Variation between centres": "centres",
    "Subgroups": "subgroups",
    "Stability of predictions": "stability",
    "Limitations": "limitations",
    "Declarations": "declarations",
    "Supplement": "supplement",
}
"""The part that each generated heading opens. Some word processors drop the bookmarks that tell this for sure."""


@dataclass
class _Stretch:
    """Some of a paragraph's text. Where someone changed it, `old` and `new` differ."""

    author: str | None
    old: str
    new: str
    quoted: bool
    """Whether it is a result that the author's own text quotes."""


@dataclass
class _Item:
    """A tracked change or a comment, and where it stands."""

    section: str
    part: str
    author: str
    text: str
    numeric: bool = False
    """Whether the change alters a generated number."""
    in_display: bool = False


class _Edit(NamedTuple):
    author: str
    text: str
    """The change, marked within some of the text around it."""
    alters_number: bool
    quoted: bool
    """Whether it touches a result that the author's own text quotes."""


def _author(element: Element) -> str:
    return element.get(_AUTHOR) or "Unknown"


def _changes_to(run: Element) -> list[Element]:
    """The tracked insertions and deletions that apply to a run: within it, around it, or on its table's row."""
    row_marks = [mark for row in run.iterancestors(TR) for mark in row.findall(f"{qn('w:trPr')}/*")]
    nodes = (*run.iterdescendants(), *run.iterancestors(), *row_marks)
    return [node for node in nodes if node.tag in INSERTED + DELETED]


def _stretches(paragraph: Element, quoting: set[str]) -> list[_Stretch]:
    """A paragraph's text, cut where its editor changes. `quoting` holds the styles of quoted results."""
    stretches: list[_Stretch] = []
    for run in paragraph.iter(R, qn("m:r")):
        changes = _changes_to(run)
        text = text_of(run)
        if not text and run.find(f".//{qn('w:drawing')}") is not None:
            text = "[picture]"
        old = "" if any(change.tag in INSERTED for change in changes) else text
        new = "" if any(change.tag in DELETED for change in changes) else text
        author = _author(changes[0]) if changes else None
        quoted = any(style.get(_VALUE) in quoting for style in run.iter(qn("w:rStyle")))
        last = stretches[-1] if stretches else None
        if last and last.author == author and (author or last.quoted == quoted):
            stretches[-1] = _Stretch(author, last.old + old, last.new + new, quoted or last.quoted)
        elif text:
            stretches.append(_Stretch(author, old, new, quoted))
    return stretches


def _old_text(stretches: list[_Stretch]) -> str:
    return "".join(stretch.old for stretch in stretches)


def _edits(stretches: list[_Stretch]) -> Iterator[_Edit]:
    for at, stretch in enumerate(stretches):
        if not stretch.author or stretch.old == stretch.new:
            continue
        before, after = _old_text(stretches[:at]), _old_text(stretches[at + 1 :])
        left, right = before[-_CONTEXT:], after[:_CONTEXT]
        old_numbers = _NUMBER.findall(left + stretch.old + right)
        new_numbers = _NUMBER.findall(left + stretch.new + right)
        alters_number = any(old_numbers.count(number) > new_numbers.count(number) for number in old_numbers)
        deleted = f"[-{stretch.old}-]" if stretch.old else ""
        inserted = f"{{+{stretch.new}+}}" if stretch.new else ""
        lead = left if left == before else f"…{left}"
        trail = right if right == after else f"{right}…"
        quoted = any(near.quoted for near in stretches[max(at - 1, 0) : at + 2])
        yield _Edit(stretch.author, lead + deleted + inserted + trail, alters_number, quoted)


def _related(document: Document, kind: str) -> list[Element]:
    """The comments, footnotes or endnotes."""
    parts = (link.target_part for link in document.part.rels.values() if link.reltype.endswith(f"/{kind}"))
    return [entry for part in parts for entry in parse_xml(part.blob)]


@dataclass
class _Reader:
    """Walks the document in order, keeping track of the section and the generated part."""

    document: Document
    items: list[_Item] = field(default_factory=list)
    section: str = "Title"
    part: str = ""
    known_headings: int = 0

    def __post_init__(self) -> None:
        self.marks: dict[str, str] = {}  # The part that each of our bookmarks spans, by the bookmark's identifier.
        for mark in self.document.element.body.iter(qn("w:bookmarkStart")):
            name = mark.get(qn("w:name"), "")
            if name.startswith("calibreport_"):
                self.marks[mark.get(_ID)] = name.removeprefix("calibreport_").replace("_", "-")
        self.styles = {style.style_id: (style.name or "").casefold() for style in self.document.styles}
        self.quoting = {key for key, name in self.styles.items() if name == RESULT_STYLE.casefold()}
        self.comments = {comment.get(_ID): comment for comment in _related(self.document, "comments")}

    def _add(self, author: str, text: str, numeric: bool = False, in_display: bool = False) -> None:
        self.items.append(_Item(self.section, self.part, author, text, numeric, in_display))

    def _changes(self, paragraph: Element, style: str = "") -> None:
        cell = next(paragraph.iterancestors(TC), None)
        row = "" if cell is None else f"In the table's row “{text_of(cell.getparent().find(TC))}”: "
        in_display = bool(row) or style.endswith(("caption", "table notes", "captioned figure"))
        generated = bool(self.part) and (in_display or not self.part.startswith("adopted-"))
        stretches = _stretches(paragraph, self.quoting)
        for edit in _edits(stretches):
            self._add(edit.author, row + edit.text, edit.alters_number and (generated or edit.quoted), in_display)
        for mark in paragraph.findall(f"{qn('w:pPr')}/{qn('w:rPr')}/*"):
            if mark.tag in INSERTED + DELETED and stretches and stretches[-1].author is None:
                verb = "Splits" if mark.tag in INSERTED else "Joins"
                self._add(_author(mark), f"{verb} paragraphs after “…{stretches[-1].old[-_CONTEXT:]}”")

    def _comment(self, key: str, about: str = "") -> None:
        """List a comment, unless it has been listed. `about` is the text that it is attached to."""
        comment = self.comments.pop(key, None)
        if comment is None:
            return
        if len(about) > 2 * _CONTEXT:
            about = f"{about[: 2 * _CONTEXT]}…"
        lead = f"Comment on “{about}”" if about else "Comment"
        self._add(_author(comment), f"{lead}: {' '.join(map(text_of, comment.iter(P)))}")

    def _heading(self, title: str) -> None:
        self.section = title
        part = _BY_HEADING.get(re.sub(r"^[\d.]+\s+", "", title), "")
        if part:
            self.known_headings += 1
        if not self.marks and self.part != "supplement":
            self.part = part

    def _paragraph(self, paragraph: Element) -> None:
        style = self.styles.get(paragraph.style, "")
        if style.startswith("heading") and (title := _old_text(_stretches(paragraph, set()))):
            self._heading(title)
        # A bookmark before the first word applies to this paragraph, and a later one to the next.
        inside = list(paragraph.iter(qn("w:bookmarkStart"), qn("w:bookmarkEnd"), R))
        first = next((at for at, node in enumerate(inside) if node.tag == R and text_of(node)), len(inside))
        for mark in inside[:first]:
            self._bookmark(mark)
        self._changes(paragraph, style)
        self._comments_in(paragraph)
        for mark in inside[first:]:
            self._bookmark(mark)

    def _comments_in(self, paragraph: Element) -> None:
        about: dict[str, str] = {}
        for node in paragraph.iter(R, qn("w:commentRangeStart"), qn("w:commentRangeEnd"), qn("w:commentReference")):
            if node.tag == R:
                about = {key: text + text_of(node) for key, text in about.items()}
            elif node.tag == qn("w:commentRangeStart"):
                about[node.get(_ID)] = ""
            else:
                self._comment(node.get(_ID), about.pop(node.get(_ID), ""))
        for key, text in about.items():
            self._comment(key, text)

    def _bookmark(self, mark: Element) -> None:
        part = self.marks.get(mark.get(_ID))
        if part and mark.tag == qn("w:bookmarkStart"):
            self.part = part
        elif part == self.part:
            self.part = ""

    def read(self) -> list[_Item]:
        for node in self.document.element.body.iter(P, qn("w:bookmarkStart"), qn("w:bookmarkEnd")):
            if node.tag == P:
                self._paragraph(node)
            elif next(node.iterancestors(P), None) is None:
                self._bookmark(node)
        self.section, self.part = "Notes", ""
        for note in [*_related(self.document, "footnotes"), *_related(self.document, "endnotes")]:
            for paragraph in note.iter(P):
                self._changes(paragraph)
        for key in list(self.comments):
            self._comment(key)
        return self.items


def _where(part: str, sure: bool) -> str:
    """Where a change to `part` must be made. `sure` says that bookmarks, and not headings, showed the part."""
    name = part.removeprefix("adopted-")
    if part in ("supplement", "checklist", "byline", "declarations"):
        return f"generated from the study file, as the part `{name}`"
    if part != name:
        return f"your text: edit {ADOPTED}/{name}.md"
    if not part:
        return f"your text: edit {MANUSCRIPT} or the study file"
    origin = "generated" if sure else "probably generated"
    return f"{origin}: to reword it, run `calibreport adopt STUDY {name}`"


def _listed(items: list[_Item]) -> Iterator[str]:
    """The lines for one section's items, author by author."""
    for author in dict.fromkeys(item.author for item in items):
        yield f"  {author}"
        for item in items:
            if item.author != author:
                continue
            yield f"    {printable(item.text)}".replace("\u00a0", " ")
            if item.numeric:
                yield "      ! This alters a generated number. Change the data or the study, not the text."
            elif item.in_display and item.part:
                yield "      Tables and figures stay generated. `labels` and `levels` name their rows."


def feedback(path: Path) -> Iterator[str]:
    try:
        reader = _Reader(open_document(path))
        items = reader.read()
    except SyntaxError:  # The parser's errors are of this kind.
        raise StudyError(str(path), "the file is damaged", "Open it in Word, and save it again.") from None
    if not reader.marks and reader.known_headings < 4:
        raise StudyError(str(path), "this does not seem to be a report of calibreport's", "Name an edited report.docx.")
    authors = ", ".join(dict.fromkeys(item.author for item in items))
    yield f"Tracked changes and comments: {len(items)}" + (f", by {authors}" if items else "")
    for (section, part), group in itertools.groupby(items, lambda item: (item.section, item.part)):
        yield f"\n{section} ({_where(part, bool(reader.marks))})"
        yield from _listed(list(group))
    yield f"\nEdits that were made without tracking show with: calibreport diff SENT.docx {path.name} --out all.docx"
