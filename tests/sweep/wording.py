"""Checks that the report's parts, tables and figures can be made, and hold no stray value of Python's."""

import io
import re

from calibreport.report.figures.catalogue import FIGURES, styled
from calibreport.report.markdown import as_read
from calibreport.report.tables.markup import markup
from helpers import refused_labels
from plotted import panels_of

_STRAY = re.compile(
    r"\b(?:nan|NaN|inf|[Uu]ndefined|None(?! (?:was|were|of|had|excluded)\b))\b|<NA>|\{\{|\{%|[\x01\x02\ue000]"
)


def stray_in(text):
    """The first value that no reader should see, with the words around it.

    >>> stray_in("None was excluded."), stray_in("The AUC was nan.")
    (None, 'The AUC was nan.')
    """
    found = _STRAY.search(text)
    return found and text[max(found.start() - 80, 0) : found.end() + 80]


def texts_of(prose):
    """Each part and table as a reader sees it."""
    parts = {f"part {name}": as_read(text) for name, text in prose.parts.items()}
    return parts | {f"table {name}": one.frame().to_csv(index=False, sep="|") for name, one in prose.tables.items()}


def text_and_tables_are_whole(trial):
    prose = trial.prose
    assert "Conclusions." in prose.parts["abstract"]
    for name, text in texts_of(prose).items():
        assert not stray_in(text), f"{name}: {stray_in(text)}"
    for name, table in prose.tables.items():
        widths = {len(row.cells) for row in table.rows if not row.heading}
        assert widths == {len(table.header)}, f"table {name} has {len(table.header)} titles, and rows of {widths}"
        markup(table, prose.folders)
    text = "\n".join(prose.parts.values())
    cited = set(re.findall(r"@(s?(?:tbl|fig)-[\w-]*\w)", text))
    defined = {*re.findall(r"#(s?(?:tbl|fig)-[\w-]*\w)", text), *prose.placement.aliases}
    assert cited <= defined, f"the text cites {cited - defined}, which the report lacks"


def text_follows_the_keys_that_steer_it(trial):
    texts, asked = texts_of(trial.prose), trial.keys["report"]
    whole = " ".join(" ".join(texts.values()).split())
    assert refused_labels(trial.keys, trial.prose) == []
    for caption in asked.get("captions", {}).values():
        assert caption in whole, f"no display has the caption {caption!r}"
    if any("-ratios" in name for name in trial.prose.tables):  # Not every aim describes a penalised model.
        for step in asked.get("per", {}).values():
            assert f"per {step} units" in whole.lower(), "no ratio is for the step that was asked for"
    if "verb" in trial.keys["outcome"] and trial.choice["outcome"] != "classes":
        assert trial.keys["outcome"]["verb"] in whole, "the outcome's verb is not used"
    for entry in trial.keys.get("predictions", []):
        if entry.get("human"):
            called = re.search(rf"(?i).{{0,80}}\b{entry['name']} model.{{0,80}}", whole)
            assert not called, f"people are called a model: {called[0]}"


def figures_are_drawn(trial):
    """All are plotted. Rendering takes far longer, so a kind is rendered only if it meets a level that is new to it."""
    view = trial.prose.view
    assert trial.prose.figures
    with styled(view):
        for name, request in trial.prose.figures.items():
            figure = FIGURES[request.kind](view.scoped(request.scope), **request.options)
            if not (met := {(request.kind, level) for level in trial.choice.items()}) <= trial.drawn:
                figure.savefig(io.BytesIO(), format="raw", dpi=30)
                trial.drawn |= met
            words = " | ".join(word for panel in panels_of(figure) for word in panel["words"])
            assert not stray_in(words), f"figure {name}: {stray_in(words)}"
