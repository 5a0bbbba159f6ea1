"""Marks, in a new draft's Word file, every change from an old one as a tracked change."""

import copy
import datetime
import difflib
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from docx.document import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from calibreport.review.align import aligned
from calibreport.review.word import TBL, TC, TR, Element, P, R, T, blocks_of, settle, text_of

AUTHOR = "calibreport"
_WORD = re.compile(r"\s+|[−<]?\d+(?:[.,]\d+)*%?|[^\W\d][\w’'-]*|.", re.DOTALL)
_MATH, _LINK, _EMBED = (qn("m:oMath"), qn("m:oMathPara")), qn("w:hyperlink"), qn("r:embed")
_NOTES = (qn("w:footnoteReference"), qn("w:endnoteReference"), qn("w:commentReference"))


@dataclass
class _Piece:
    """The least part of a paragraph: one character, or an element that is not text."""

    key: str
    element: Element = None
    run: Element = None
    link: Element = None
    """The run and the hyperlink that held it."""


def _images(element: Element, document: Document) -> str:
    """The digests of the pictures in an element, so that a changed picture counts as a change."""
    names = filter(None, (node.get(_EMBED) for node in element.iter()))
    return "".join(document.part.related_parts[name].sha1 for name in names)


def _wrapped(node: Element, wrapper: Element) -> Element:
    wrapper.append(node)
    return wrapper


def _pieces(parent: Element, document: Document, link: Element = None) -> Iterator[_Piece]:
    for child in parent:
        if child.tag == _LINK:
            yield from _pieces(child, document, child)
        elif child.tag == R:
            for node in child:
                if node.tag == T:
                    yield from (_Piece(sign, None, child, link) for sign in node.text or "")
                elif node.tag != qn("w:rPr"):
                    yield _Piece(node.tag + _images(node, document), node, child, link)
        elif child.tag in _MATH:
            yield _Piece(f"${text_of(child)}", child)
        elif child.tag != qn("w:pPr"):
            yield _Piece(text_of(child), child)


def _words(paragraph: Element, document: Document) -> list[list[_Piece]]:
    words: list[list[_Piece]] = []
    for is_text, group in itertools.groupby(_pieces(paragraph, document), lambda piece: piece.element is None):
        pieces = list(group)
        if is_text:
            text = "".join(piece.key for piece in pieces)
            words += [pieces[word.start() : word.end()] for word in _WORD.finditer(text)]
        else:
            words += [[piece] for piece in pieces]
    return words


def _spelled(words: list[list[_Piece]]) -> list[str]:
    return ["".join(piece.key for piece in word) for word in words]


def _edits(old: list[str], new: list[str]) -> list[tuple[slice, slice]]:
    """The stretches of old and new words that differ. A lone space between two of them does not part them."""
    edits: list[tuple[slice, slice]] = []
    for verb, i, i_end, j, j_end in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if verb == "equal":
            continue
        if edits and "".join(new[edits[-1][1].stop : j]).isspace():
            deleted, inserted = edits.pop()
            i, j = deleted.start, inserted.start
        edits.append((slice(i, i_end), slice(j, j_end)))
    return edits


class _Marker:
    def __init__(self, old: Document, new: Document) -> None:
        self._old = old
        self._new = new
        self.count = 0
        self._date = datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._styles = {style.style_id for style in new.styles}

    def _change(self, tag: str) -> Element:
        self.count += 1
        fields = {"w:id": str(1_000_000 + self.count), "w:author": AUTHOR, "w:date": self._date}
        return OxmlElement(tag, {qn(name): value for name, value in fields.items()})

    def _imported(self, element: Element) -> Element:
        """A copy of the old draft's element that refers to nothing which the new file lacks."""
        element = copy.deepcopy(element)
        marks = map(qn, ("w:bookmarkStart", "w:bookmarkEnd", "w:commentRangeStart", "w:commentRangeEnd", "w:numPr"))
        styled = element.iter(*map(qn, ("w:pStyle", "w:rStyle", "w:tblStyle")))
        unknown = (style for style in styled if style.get(qn("w:val")) not in self._styles)
        for node in [*element.iter(*marks, *_NOTES, qn("w:sectPr")), *unknown]:
            node.getparent().remove(node)
        for link in list(element.iter(_LINK)):
            for child in list(link):
                link.addprevious(child)
            link.getparent().remove(link)
        for node in element.iter():
            if name := node.get(_EMBED):
                picture = io.BytesIO(self._old.part.related_parts[name].blob)
                new_name, _ = self._new.part.get_or_add_image(picture)
                node.set(_EMBED, new_name)
            elif node.tag == qn("wp:docPr"):
                node.set("id", str(1_000_000 + int(node.get("id"))))
        return element

    def _written(self, words: Iterable[list[_Piece]], tag: str = "") -> Iterator[Element]:
        """The words' elements again, as a change if `tag` names one."""
        pieces = (piece for word in words for piece in word)
        for _, group in itertools.groupby(pieces, lambda piece: id(piece.run if piece.element is None else piece)):
            first, *rest = group
            node = first.element
            if node is None:
                node = OxmlElement("w:delText" if tag == "w:del" else "w:t", {qn("xml:space"): "preserve"})
                node.text = "".join(piece.key for piece in (first, *rest))
            if first.run is not None:
                run = OxmlElement("w:r")
                run.extend(map(copy.deepcopy, first.run.findall(qn("w:rPr"))))
                node = _wrapped(node, run)
            if tag and first.key:
                node = _wrapped(node, self._change(tag))
            if first.link is not None:
                node = _wrapped(node, OxmlElement("w:hyperlink", dict(first.link.attrib)))
            yield node

    def _paragraph(self, old: Element, new: Element) -> None:
        before = _words(self._imported(old), self._new)
        after = _words(new, self._new)
        edits = _edits(_spelled(before), _spelled(after))
        if not edits:
            return
        content: list[Element] = []
        done = 0
        for deleted, inserted in edits:
            content += self._written(after[done : inserted.start])
            content += self._written(before[deleted], "w:del")
            content += self._written(after[inserted], "w:ins")
            done = inserted.stop
        content += self._written(after[done:])
        new[:] = [*new.findall(qn("w:pPr")), *content]

    def _whole(self, element: Element, tag: str) -> Element:
        """Marks a paragraph, row or table as inserted or deleted."""
        for row in element.iter(TR):
            row.get_or_add_trPr().append(self._change(tag))
        for paragraph in list(element.iter(P)):
            properties = paragraph.get_or_add_pPr()
            content = list(self._written(_words(paragraph, self._new), tag))
            mark = properties.find(qn("w:rPr"))
            if mark is None:
                mark = OxmlElement("w:rPr")
                properties.append(mark)
            mark.insert(0, self._change(tag))
            paragraph[:] = [properties, *content]
        return element

    def _key(self, element: Element) -> tuple[str, str]:
        """An element's kind and text. Tables and rows can be paired only with those of as many cells."""
        if element.tag == P:
            return "picture" if element.find(f".//{qn('w:drawing')}") is not None else "text", text_of(element)
        rows = [element] if element.tag == TR else element.findall(TR)
        width = max((len(row.findall(TC)) for row in rows), default=0)
        return f"{element.tag} {width}", "\t".join(text_of(cell) for row in rows for cell in row.findall(TC))

    def _children(self, old: list[Element], new: list[Element], at_end: Callable[[Element], None]) -> None:
        """Compare two lists of blocks or rows. `at_end` places a deleted one that no new one follows."""
        pairs = list(aligned(list(map(self._key, old)), list(map(self._key, new))))
        for at, (i, j) in enumerate(pairs):
            if j is None:
                assert i is not None
                following = next((new[later] for _, later in pairs[at:] if later is not None), None)
                place = at_end if following is None else following.addprevious
                place(self._whole(self._imported(old[i]), "w:del"))
            elif i is None:
                self._whole(new[j], "w:ins")
            else:
                self.compare(old[i], new[j])

    def compare(self, old: Element, new: Element) -> None:
        if new.tag == P:
            self._paragraph(old, new)
        elif new.tag == TBL:
            self._children(old.findall(TR), new.findall(TR), new.append)
        elif new.tag == TR:
            for pair in zip(old.findall(TC), new.findall(TC), strict=True):
                self.compare(*pair)
        else:
            section = new.find(qn("w:sectPr"))
            at_end = new.append if section is None else section.addprevious
            self._children(list(blocks_of(old)), list(blocks_of(new)), at_end)


def mark_changes(old: Document, new: Document) -> int:
    """Changes `new`, and returns the number of marks. Changes that either file tracks already count as accepted."""
    for document in (old, new):
        settle(document.element.body, accept=True)
    marker = _Marker(old, new)
    marker.compare(old.element.body, new.element.body)
    return marker.count
