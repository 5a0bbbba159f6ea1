"""Reads Word files: their text, and their tracked changes."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.document import Document
from docx.oxml.ns import qn

from calibreport.core.errors import StudyError

Element = Any
P, R, T, TBL, TR, TC = map(qn, ("w:p", "w:r", "w:t", "w:tbl", "w:tr", "w:tc"))
INSERTED, DELETED = (qn("w:ins"), qn("w:moveTo")), (qn("w:del"), qn("w:moveFrom"))
MAX_BYTES = 500 * 2**20

_WORDS = (T, qn("w:delText"), qn("m:t"))
_SIGNS = {qn("w:tab"): "\t", qn("w:br"): "", qn("w:noBreakHyphen"): "-"}


def open_document(path: Path) -> Document:
    hint = "Name a report in Word's .docx format. Save one in .doc or .odt as .docx first."
    if not path.is_file():
        raise StudyError(str(path), "there is no such file", hint)
    try:
        with zipfile.ZipFile(path) as archive:
            large = sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES
        document = None if large else docx.Document(str(path))
        if document is not None and document.element.body is not None:
            return document
    except Exception:  # The reader has no one error for a file that it cannot make out.
        raise StudyError(str(path), "the file is damaged, has a password, or is no Word file", hint) from None
    raise StudyError(str(path), "the file is empty or, unpacked, larger than the limit of 500 MB", hint)


def text_of(element: Element) -> str:
    """An element's text, inserted and deleted alike."""
    nodes = (node for node in element.iter(*_WORDS, *_SIGNS) if node.getparent().tag != qn("w:tabs"))
    return "".join(_SIGNS.get(node.tag, node.text or "") for node in nodes)


def blocks_of(parent: Element) -> Iterator[Element]:
    """Paragraphs and tables, also those that stand in a content control."""
    for child in parent:
        if child.tag in (P, TBL):
            yield child
        elif child.tag in (qn("w:sdt"), qn("w:sdtContent")):
            yield from blocks_of(child)


def settle(root: Element, accept: bool) -> None:
    """Accepts or rejects every tracked insertion and deletion below `root`."""
    keep, drop = (INSERTED, DELETED) if accept else (DELETED, INSERTED)
    joined = []
    for change in list(root.iter(*keep, *drop)):
        parent = change.getparent()
        if change.tag in keep:
            for child in list(change):
                change.addprevious(child)
        elif parent.tag == qn("w:trPr"):
            parent.getparent().getparent().remove(parent.getparent())
        elif parent.tag == qn("w:rPr") and parent.getparent().tag == qn("w:pPr"):
            joined.append(parent.getparent().getparent())
        parent.remove(change)
    for paragraph in joined:  # Without its mark, a paragraph runs on into the next.
        following = next(paragraph.itersiblings(P, TBL), None)
        if following is not None and following.tag == P:
            at = 0 if following.pPr is None else 1
            following[at:at] = paragraph[1:]  # Its first child holds its properties.
        if not text_of(paragraph) and len(list(blocks_of(paragraph.getparent()))) > 1:
            paragraph.getparent().remove(paragraph)
    for table in [table for table in root.iter(TBL) if table.find(TR) is None]:
        table.getparent().remove(table)
    for text in root.iter(qn("w:delText")):
        text.tag = T


def lines_of(document: Document) -> list[str]:
    """The text of each paragraph that has any, in tables too."""
    return [text for paragraph in document.element.body.iter(P) if (text := text_of(paragraph).strip())]
