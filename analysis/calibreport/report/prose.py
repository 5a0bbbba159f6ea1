"""Fills the templates. They choose the figures and tables, so only what is printed gets drawn."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from calibreport.core.binning import LEFT_OUT
from calibreport.core.errors import StudyError, suggest
from calibreport.core.files import fingerprint
from calibreport.report import digits, styles
from calibreport.report.adopted.keys import Live, with_keys
from calibreport.report.adopted.marks import mark_numbers
from calibreport.report.adopted.part import SLOT, Adopted, Present
from calibreport.report.checklist import checklist
from calibreport.report.displays import Display, Placement, place
from calibreport.report.figures import FigureRequest
from calibreport.report.inline import unambiguous
from calibreport.report.markdown import escape, series
from calibreport.report.outline import headings_in
from calibreport.report.pages.explorer import explorer
from calibreport.report.project import ADOPTED
from calibreport.report.tables import TABLES
from calibreport.report.tables.table import Table
from calibreport.report.templating import BREAK, Current, TaskWords, new_environment, paragraphs
from calibreport.report.view import View
from calibreport.results import NONE, Arm
from calibreport.results.records import FEWEST_IN_LEVEL

_AFTER_AN_UPGRADE = "If you copied a template from an earlier release, copy the packaged one again and redo your edits."
_OF_THE_AIM = {
    "abstract",
    "performance",
    "classes",
    "discrimination",
    "classification",
    "decisions",
    "horizons",
    "centres",
    "subgroups",
    "stability",
}
"""The parts that show no calibrator but the one under which the aim judges the models."""
_ASKED_FOR = ("model", "horizons", "explanations")
"""The parts that hold only what the study asks for, so that a manuscript which lacks one earns a notice."""
_ABSENT = (
    'report.qmd lacks a part that the study asks for. Add ::: {{.generated part="{0}"}} or list it in `report.omit`.'
)
_CONSTANTS = {
    "table_one_rows": styles.TABLE_ONE_ROWS,
    "most_rounds": styles.MOST_ROUNDS,
    "hollow": styles.HOLLOW,
    "left_out": LEFT_OUT,
    "fewest_in_level": FEWEST_IN_LEVEL,
    "most_headlines": styles.MOST_HEADLINES,
    "arms_abreast": styles.ARMS_ABREAST,
    "most_terms": styles.MOST_TERMS,
    "most_sets": styles.MOST_SETS,
}
"""The constants of tables and figures that a caption quotes. Those of a method are in its step."""


@dataclass
class Prose:
    """The parts as Markdown, and the figures and tables that they hold."""

    view: View
    folders: list[Path]
    figure_folder: str
    headings: dict[str, str] = field(default_factory=dict)
    """The title of each labelled section."""
    known: set[str] = field(default_factory=set)
    """The labels that the manuscript defines. A reference to any other is left out."""
    adopted: dict[str, Adopted] = field(default_factory=dict)
    own_displays: int = 0
    """How many tables and figures the author's own text holds."""
    parts: dict[str, str] = field(default_factory=dict)
    generated: dict[str, str] = field(default_factory=dict)
    """Each part as its template gave it, with a `SLOT` for each block."""
    figures: dict[str, FigureRequest] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    slider: str | None = None
    placement: Placement = field(default_factory=Placement)
    stale: list[str] = field(default_factory=list)
    """What is out of date in each adopted part that must not be submitted."""
    _live: dict[str, Live] = field(default_factory=dict)
    _displays: dict[str, Display] = field(default_factory=dict)
    _blocks: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._shown = self.view

    def _within(self, view: View, caller: Callable[[], str]) -> Markup:
        """The block of `{% call within(view) %}`, in which `r` and `reading` are those of `view`."""
        outer = self._shown
        self._shown = view
        try:
            return Markup(caller())
        finally:
            self._shown = outer

    def _block(self, label: str, markdown: str = "") -> Markup:
        """A slot in the text, which `_place` later fills with `markdown` or with the display of that label."""
        self._blocks[label] = markdown
        return Markup(f"{BREAK}\x02{label}\x02{BREAK}")

    def _display(self, label: str, content: Table | FigureRequest, caption: str, **more: str) -> Markup:
        name = re.sub("^(s?)(?:tbl|fig)-", lambda match: "supplement-" if match[1] else "", label)
        self._displays[label] = Display(label, name, content, caption, **more)
        return self._block(label)

    def _figure(self, label: str, kind: str, alt: str, caller: Callable[[], str], **options: Any) -> Markup:
        if "arms" in options:
            drawable = (
                self._shown.index.classifying
                if kind == self.view.layout.style.confusion
                else self._shown.index.with_risks
            )
            options["arms"] = drawable(options["arms"])
            if not options["arms"]:
                return Markup()
        alt = re.sub(r'[\\"{}<>&]', " ", " ".join(str(alt).split()))
        return self._display(label, FigureRequest(kind, options, self._shown.scope), paragraphs(caller()), alt=alt)

    def _table(self, label: str, kind: str, caller: Callable[[], str], **options: Any) -> Markup:
        """The slot of a table. The block's first paragraph is its caption, and the rest are notes."""
        table = TABLES[kind](self._shown, **options)
        caption, _, notes = paragraphs(caller()).partition("\n\n")
        notes = " ".join([*notes.split("\n\n"), *map(escape, table.notes)]).strip()
        return self._display(label, table, caption, notes=notes)

    def _moved(self) -> Markup:
        """The slots of the displays that have left the main text for the supplement."""
        blocks = (self._block(display.label, display.markdown(self.figure_folder)) for display in self.placement.moved)
        return Markup("").join(blocks)

    def _explorer(self) -> Markup:
        if self.slider is None:
            self.slider = explorer(self._shown, self.folders)
        return self._block("explorer", "[…]{html=explorer}") if self.slider else Markup()

    def _page_break(self) -> Markup:
        """A new page. In Word a paragraph of no height opens it, since a break character can leave a blank page."""
        spacing = '<w:spacing w:before="0" w:after="0" w:line="20" w:lineRule="exact"/>'
        word = f"<w:p><w:pPr><w:keepNext/><w:pageBreakBefore/>{spacing}</w:pPr></w:p>"
        return self._block("page-break", f"```{{=typst}}\n#pagebreak(weak: true)\n```\n\n```{{=openxml}}\n{word}\n```")

    def _see(self, *labels: str) -> Markup:
        """A reference in brackets to those of `labels` that the report has."""
        present = [f"@{label}" for label in labels if label in self.known]
        return Markup(f"({series(map(Markup, present))})" if present else "")

    @cached_property
    def _environment(self) -> jinja2.Environment:
        environment = new_environment(self.folders)
        view = self.view
        environment.globals |= {
            "r": Current(lambda: self._shown),
            "reading": Current(lambda: self._shown.reading),
            "within": self._within,
            "show": view.show,
            "names": view.names,
            "task": TaskWords(environment, view.index.results.task, *view.layout.style.words),
            "Arm": Arm,
            "NONE": NONE,
            "constants": _CONSTANTS,
            "parameter_digits": digits.of_parameter,
            "figure": self._figure,
            "table": self._table,
            "explorer": self._explorer,
            "moved": self._moved,
            "page_break": self._page_break,
            "see": self._see,
            "shown": lambda label: label in self.known,
            "headings": self.headings,
            "checklist": lambda: checklist(view, self.known, self.headings),
        }
        return environment

    def _check_parts_exist(self, wanted: list[str]) -> None:
        matches = (re.fullmatch(r"parts/(.*)\.md\.j2", name) for name in self._environment.list_templates())
        available = [match[1] for match in matches if match]
        asked = {"report.qmd": wanted, "report.omit": self.view.manuscript.omit, ADOPTED: list(self.adopted)}
        for where, parts in asked.items():
            if unknown := [part for part in parts if part not in available]:
                raise StudyError(where, f"there is no generated part {unknown[0]!r}", suggest(unknown[0], available))

    def _draft(self, wanted: list[str]) -> dict[str, str]:
        """Each part's text, by the labels that are known so far. It adds those that the texts define."""
        omitted = self.view.manuscript.omit
        self._displays = {}
        self.generated = {part: "" if part in omitted else self.fill(f"parts/{part}") for part in wanted}
        texts = dict(self.generated)
        for part, adopted in self.adopted.items():
            texts[part] = adopted.filled(self.generated[part], self._results)
        self.known |= {*self._displays, *(f"part-{part}" for part, text in texts.items() if text)}
        self.headings |= headings_in("\n".join(texts.values()))
        self.known |= set(self.headings)
        self.placement = place(self.view, self._displays.values(), self.own_displays, bool(texts.get("supplement")))
        return texts

    def write(self, parts: Iterable[str]) -> None:
        """Fills the parts, and places their tables and figures."""
        wanted = list(dict.fromkeys(parts))
        omitted = self.view.manuscript.omit
        self._check_parts_exist(wanted)
        self.adopted = {
            part: adopted for part, adopted in self.adopted.items() if part in wanted and part not in omitted
        }
        self._draft(wanted)  # This only finds out which labels exist.
        texts = self._draft(wanted)
        if texts.get("supplement"):
            texts["supplement"] = self.fill("parts/supplement")  # With the last captions of what has moved there.
        for part, adopted in self.adopted.items():
            present = self.present(part, adopted.keys)
            texts[part] = adopted.filled(self.generated[part], present.values)
            if fault := adopted.fault(present):
                self.stale.append(fault)
        absent = [part for part in _ASKED_FOR if part not in (*wanted, *omitted) and self.fill(f"parts/{part}")]
        self.placement.notices += (_ABSENT.format(part) for part in absent)
        self._place(texts)

    @cached_property
    def _results(self) -> dict[str, str]:
        return unambiguous(self.view)

    @cached_property
    def _marking(self) -> "Prose":
        """A twin whose text has every number marked. Its tables and figures are thrown away."""
        twin = Prose(self.view, self.folders, self.figure_folder, self.headings, self.known, slider=self.slider)
        mark_numbers(twin._environment, self.view, self._results)
        return twin

    def live(self, part: str) -> Live:
        """A part that has been written, with keys in the place of its numbers."""
        if part not in self._live:
            self._live[part] = with_keys(self.view, part, self._marking.fill(f"parts/{part}"))
        return self._live[part]

    def numbers(self, keys: Iterable[str]) -> dict[str, str]:
        """The values of the `number` keys of each part that one of `keys` names."""
        parts = {key.split(".")[1] for key in keys if key.startswith("number.")} & self.generated.keys()
        return {key: value for part in sorted(parts) for key, value in self.live(part).numbers.items()}

    def values(self, part: str, keys: Iterable[str]) -> dict[str, str]:
        """The value of every key that may stand in `part`, or in an author's version of it that quotes `keys`."""
        return {**self._results, **self.live(part).numbers, **self.numbers(keys)}

    def present(self, part: str, keys: Iterable[str] = ()) -> Present:
        """What an author's version of `part`, which quotes `keys`, is held against."""
        results = self.view.index.all_horizons
        printed = sorted(f"{record.n} {record.estimate or 0:z.3f}" for record in results.estimates)
        digest = fingerprint(results.provenance.data_sha256, *printed)
        return Present(self.live(part).text, self.values(part, keys), digest)

    def _place(self, texts: dict[str, str]) -> None:
        blocks = self._blocks | {
            label: display.markdown(self.figure_folder) for label, display in self.placement.placed.items()
        }
        for part, text in texts.items():
            self.parts[part] = re.sub(r"\n{3,}", "\n\n", SLOT.sub(lambda match: blocks[match[1]], text)).strip()
        displays = [*self.placement.placed.values(), *self.placement.moved]
        self.figures = {
            display.name: display.content for display in displays if isinstance(display.content, FigureRequest)
        }
        self.tables = {display.name: display.content for display in displays if isinstance(display.content, Table)}

    def fill(self, template: str) -> str:
        """The Markdown of one template, such as "parts/abstract"."""
        self._shown = self.view.main if template.removeprefix("parts/") in _OF_THE_AIM else self.view
        try:
            return paragraphs(self._environment.get_template(f"{template}.md.j2").render())
        except jinja2.TemplateError as error:
            raise StudyError(
                f"templates/{template}.md.j2", f"the template failed: {error}", _AFTER_AN_UPGRADE
            ) from error
