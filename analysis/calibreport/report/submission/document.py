"""Masks names in Pandoc's JSON form of a manuscript, in which an element has a type `t` and contents `c`."""

import html
import itertools
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from calibreport.report.submission.matching import Names

Element = dict[str, Any]

_STYLES = ("Emph", "Strong", "Underline", "Strikeout", "SmallCaps")
_WRAPPERS = ("Span", "Link", "Quoted")
"""Like the styles, these run on in their sentence. Their words are their second content."""
_SPACES = ("Space", "SoftBreak", "LineBreak")
_ASIDES = ("Note", "Image", "Cite", "Math", "Superscript", "Subscript", "RawInline")
"""These stand in a sentence, but their words are their own."""
_INLINES = {"Str", "Code", *_STYLES, *_WRAPPERS, *_SPACES, *_ASIDES}


def _flattened(inlines: list[Element]) -> Iterator[Element]:
    """Each inline, followed by those that it wraps."""
    for inline in inlines:
        yield inline
        if inline["t"] in _STYLES:
            yield from _flattened(inline["c"])
        elif inline["t"] in _WRAPPERS:
            yield from _flattened(inline["c"][1])


def _own_text(inline: Element) -> str:
    """What an inline adds to its sentence, apart from those that it wraps."""
    if inline["t"] == "Str":
        return str(inline["c"])
    if inline["t"] == "Code":
        return str(inline["c"][1])
    return " " if inline["t"] in (*_SPACES, *_ASIDES) else ""


def text_of(inlines: list[Element]) -> str:
    """The words of a heading or a paragraph, without their formatting."""
    return "".join(map(_own_text, _flattened(inlines)))


def _is_sentence(node: list[Any]) -> bool:
    return bool(node) and all(isinstance(child, dict) and child.get("t") in _INLINES for child in node)


def _is_attributes(node: list[Any]) -> bool:
    """Whether it is an identifier, classes and pairs of keys and values."""
    return [type(child) for child in node] == [str, list, list]


class Masker:
    """Masks names in a document's elements, which it changes in place."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._numbers = itertools.count(1)

    def mask(self, node: Any) -> None:
        """Masks any part of a document, with all that it holds."""
        if isinstance(node, dict):
            self._mask_literal(node)
            for child in node.values():
                self.mask(child)
        elif isinstance(node, list) and _is_sentence(node):
            self._mask_sentence(node)
        elif isinstance(node, list) and _is_attributes(node):
            self._mask_attributes(node)
        elif isinstance(node, list):
            for child in node:
                self.mask(child)

    def _mask_attributes(self, attributes: list[Any]) -> None:
        """Masks an identifier, which Word keeps as a bookmark, and the values, which may describe a picture."""
        identifier, _, pairs = attributes
        if self._names.spans(identifier):
            attributes[0] = f"{self._names.masked(identifier, 'masked')}-{next(self._numbers)}"
        attributes[2] = [[key, self._names.masked(value)] for key, value in pairs]

    def _mask_literal(self, element: Element) -> None:
        """Masks the texts that Pandoc does not split into words."""
        kind, contents = element.get("t"), element.get("c", [])
        if kind in ("RawBlock", "RawInline") and contents[0] == "openxml":
            contents[1] = re.sub("(?<=>)[^<]+", self._masked_xml, contents[1])
        elif kind in ("RawBlock", "RawInline", "CodeBlock", "Math"):
            contents[1] = self._names.masked(contents[1])
        elif kind == "Image":
            source, title = contents[2]
            contents[2] = [source, self._names.masked(title)]
        elif kind == "MetaString":
            element["c"] = self._names.masked(contents)

    def _masked_xml(self, text: re.Match[str]) -> str:
        return html.escape(self._names.masked(html.unescape(text[0])))

    def _mask_sentence(self, inlines: list[Element]) -> None:
        """Masks names that may run across spaces, line breaks and styles. The mask stands where the name began."""
        flat = list(_flattened(inlines))
        texts = list(map(_own_text, flat))
        sentence = "".join(texts)
        characters = list(sentence)
        for start, end in self._names.spans(sentence):
            characters[start:end] = [self._names.mask, *[""] * (end - start - 1)]
        labels = {id(link): text_of([link]) for link in flat if link["t"] == "Link"}
        for inline, text, end in zip(flat, texts, itertools.accumulate(map(len, texts)), strict=True):
            masked = "".join(characters[end - len(text) : end])
            if inline["t"] in _ASIDES:
                self.mask(inline)
            elif masked != text:
                inline.update(t="Str", c=masked)
            elif inline["t"] in ("Span", "Link", "Code"):
                self._mask_attributes(inline["c"][0])
        for inline in flat:
            if inline["t"] == "Link":
                self._unlink_if_telling(inline, labels[id(inline)])

    def _unlink_if_telling(self, link: Element, former_label: str) -> None:
        """Drops a link's address if that names somebody, or if its words did."""
        attributes, label, (address, title) = link["c"]
        if text_of(label) != former_label or self._names.spans(f"{unquote(address)} {title}"):
            mask = [{"t": "Str", "c": self._names.mask}]
            link.update(t="Span", c=[attributes, mask if former_label == address else label])
