"""Which tables and figures stand in the main text. The others move to the supplement, and keep their labels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from calibreport.core.errors import StudyError, suggest
from calibreport.report.figures import FigureRequest
from calibreport.report.markdown import as_read
from calibreport.report.tables.table import Table
from calibreport.report.view import View

# The order in which displays deserve the main text: those of the aim, and then the rest.
_FIRST = ("tbl-performance", "fig-calibration", "tbl-characteristics")
_BY_AIM = {
    "recalibration": (*_FIRST, "fig-centres", "fig-roc", "fig-flow", "tbl-calibrators", "tbl-models"),
    "validation": (*_FIRST, "fig-centres", "fig-roc", "fig-flow", "tbl-thresholds", "tbl-models"),
    "development": (
        *_FIRST,
        "tbl-odds-ratios",
        "tbl-hazard-ratios",
        "fig-centres",
        "fig-roc",
        "fig-nomogram",
        "fig-importance",
        "fig-flow",
    ),
    "comparison": ("tbl-performance", "fig-roc", "fig-calibration", "tbl-characteristics", "fig-centres", "fig-flow"),
}
_THEN = (
    "fig-decision",
    "fig-incidence",
    "tbl-horizons",
    "tbl-hazard-ratios",
    "tbl-thresholds",
    "fig-classes",
    "tbl-centres",
    "tbl-calibrators",
    "tbl-odds-ratios",
    "fig-importance",
    "tbl-bands",
    "fig-confusion",
    "tbl-parameters",
)
_JOINED = ("fig-roc", "fig-decision")
"""The figures that become two panels of the first."""


@dataclass(frozen=True)
class Display:
    """A table or figure. Its texts are Markdown."""

    label: str
    name: str
    """The name of its files."""
    content: Table | FigureRequest
    caption: str
    title: str
    """The first sentence of the caption."""
    notes: str = ""
    alt: str = ""
    details: str = ""
    """The caption without its title."""

    def markdown(self, figure_folder: str) -> str:
        if isinstance(self.content, FigureRequest):
            body = f'![]({figure_folder}/{self.name}){{fig-alt="{self.alt}" .generated-figure}}'
        else:
            notes = f'\n\n::: {{.table-notes custom-style="Table Notes"}}\n{self.notes}\n:::' if self.notes else ""
            body = f"[…]{{table={self.name}}}{notes}"
        return f"::: {{#{self.label}}}\n{body}\n\n{self.caption}\n:::"


@dataclass
class Placement:
    """Where each display stands, by the label that its statement gave it."""

    placed: dict[str, Display] = field(default_factory=dict)
    moved: list[Display] = field(default_factory=list)
    aliases: dict[str, tuple[str, str]] = field(default_factory=dict)
    """What stands for each label that was moved or joined: another label, and any panel's letter."""
    notices: list[str] = field(default_factory=list)

    def join_curves(self, view: View) -> None:
        """Makes the decision curves a second panel, whose title need not name the models and data again."""
        words = view.words
        first = self.placed[_JOINED[0]]
        second = self.placed.pop(_JOINED[1])
        assert isinstance(first.content, FigureRequest)
        is_ours = second.details and second.label not in view.manuscript.captions
        shortened = words("between_sentences").join([words("captions.second_panel"), second.details])
        self.placed[first.label] = replace(
            first,
            content=replace(first.content, kind="roc_and_decision"),
            caption=words("captions.panels", first=first.caption, second=shortened if is_ours else second.caption),
            alt=words("semicolon", first=first.alt, second=second.alt),
        )
        self.aliases |= {label: (first.label, letter) for label, letter in zip(_JOINED, "AB", strict=True)}

    def move(self, label: str) -> None:
        """Moves a display to the supplement, where "fig-roc" becomes "sfig-main-roc"."""
        kind, _, name = label.partition("-")
        moved = f"s{kind}-main-{name}"
        self.moved.append(replace(self.placed.pop(label), label=moved))
        self.aliases[label] = moved, ""
        self.aliases |= {old: (moved, panel) for old, (new, panel) in self.aliases.items() if new == label}


def _rank(view: View, label: str) -> int:
    order = [*_BY_AIM[view.question.aim], *_THEN]
    stem = re.sub(r"-\d+$", "", label)
    return order.index(stem) if stem in order else len(order)


def _displacement_notice(placement: Placement, kept: list[str], displaced: list[str], authored: int) -> str:
    """Names the displays that left the main text to make room for the author's own, and says how to choose."""

    def as_chosen(label: str) -> list[str]:
        """The labels by which `report.main` knows a display: one for each panel of a joined figure."""
        return list(_JOINED) if label in placement.aliases else [label]

    def described(label: str) -> str:
        title = as_read(placement.placed[label].title).rstrip(".")
        return f"{' and '.join(as_chosen(label))} ({title})"

    cause = "Your own table or figure counts" if authored == 1 else f"Your own {authored} tables and figures count"
    present_choice = ", ".join(name for label in kept for name in as_chosen(label))
    return (
        f"{cause} against `report.displays`. To make room, these moved to the supplement: "
        f"{'; '.join(map(described, displaced))}. "
        f"Raise the limit to {len(kept) + len(displaced) + authored}, or list what should stay in `report.main`. "
        f"The present choice is [{present_choice}]."
    )


def place(view: View, displays: Iterable[Display], authored: int, has_supplement: bool) -> Placement:
    """Keeps secondary displays out of the main text, and the rest within any budget.

    `authored` counts the author's own displays, which use the budget too.
    """
    asked = view.manuscript
    placement = Placement({display.label: display for display in displays})
    main = [label for label in placement.placed if label.startswith(("fig-", "tbl-"))]
    is_limited = asked.displays is not None or asked.main is not None
    if not is_limited and not has_supplement:
        return placement
    chosen = [label.removeprefix("@") for label in asked.main or []]
    if unknown := [label for label in chosen if label not in main]:
        raise StudyError("report.main", f"the report has no {unknown[0]!r}", suggest(unknown[0], main))
    if len(view.sets) < 2 and set(_JOINED) <= set(main if asked.main is None else chosen):
        placement.join_curves(view)
        main, chosen = ([label for label in labels if label != _JOINED[1]] for labels in (main, chosen))
    if asked.main is None:
        primary = [label for label in main if not view.layout.is_secondary(label)]
        deserving = sorted(primary, key=lambda label: _rank(view, label))[: asked.displays]
        chosen = deserving if asked.displays is None else deserving[: max(asked.displays - authored, 0)]
        if has_supplement and chosen != deserving:
            placement.notices.append(_displacement_notice(placement, chosen, deserving[len(chosen) :], authored))
    count = len(set(chosen)) + authored
    if asked.displays is not None and count > asked.displays:
        placement.notices.append(f"Your own choice makes {count} tables and figures, more than `report.displays`.")
    leaving = [label for label in main if label not in chosen]
    if has_supplement:
        for label in leaving:
            placement.move(label)
    elif leaving:
        placement.notices.append("The supplement is left out, so every table and figure stays in the main text.")
    return placement
