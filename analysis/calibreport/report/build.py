"""Prepares everything that Quarto reads: parts, figures, filters, styles and metadata."""

import json
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import yaml

from calibreport.core.bundle import BUNDLE, PACKAGE
from calibreport.core.files import files_under, fingerprint, is_intact, mirrored, prune
from calibreport.execution.workers import cores, in_processes
from calibreport.report.adopted.part import adopted_in
from calibreport.report.figures import FigureRequest
from calibreport.report.fonts import covering_fonts, missing_font_warning, unusual_characters, users_text
from calibreport.report.inline import quoted_results
from calibreport.report.language import Language
from calibreport.report.markdown import as_read, escape
from calibreport.report.outline import Outline
from calibreport.report.pages.calculator import calculator
from calibreport.report.pages.words import for_script, labels_under
from calibreport.report.project import BUILD, CONFIG, DOCUMENT, read_text
from calibreport.report.prose import Prose
from calibreport.report.submission.blinding import masked_table, telling_names
from calibreport.report.submission.matching import Names
from calibreport.report.tables.latex import latex
from calibreport.report.tables.markup import markup
from calibreport.report.tables.table import Table
from calibreport.report.view import View
from calibreport.report.wording import Wording
from calibreport.results import Results
from calibreport.results.tables import write_csv
from calibreport.statements.parts.front import title_page
from calibreport.statements.parts.title import title

_FEW_FIGURES = 3
"""So few are drawn sooner here than other processes would start."""
_SUPPLEMENTARY = {"stbl": "top", "sfig": "bottom"}
"""The prefixes of the supplement's labels, and where each kind has its caption."""


def _export(view: View, for_print: bool, task: tuple[Path, FigureRequest]) -> None:
    """Draws one figure into its folder. Only the process that does so imports Matplotlib."""
    from calibreport.report.figures.catalogue import export

    folder, request = task
    export(view, request, folder, for_print)


def _draw(
    view: View, requests: dict[str, FigureRequest], cache: Path, jobs: int | None, for_print: bool
) -> dict[str, Path]:
    """Each figure's folder. A figure is drawn again only if the results, its labels, the fonts or our code changed."""
    undrawn = {
        "manuscript": {"title", "authors", "keywords", "about", "omit", "displays", "main", "submission", "blind"}
    }
    characters = unusual_characters(users_text(view.index.results))
    fonts = covering_fonts(characters)[0] if characters else []
    basis = fingerprint(
        view.index.all_horizons.model_dump_json(exclude=undrawn),
        PACKAGE / "report",
        PACKAGE / "statements",
        repr(view.words.labels),
        version("matplotlib"),
        *fonts,
    )
    folders = {name: cache / fingerprint(basis, repr(request))[:24] for name, request in requests.items()}
    if not for_print:
        folders = {name: whole if is_intact(whole) else whole.with_suffix(".screen") for name, whole in folders.items()}
    missing = {folders[name]: request for name, request in requests.items() if not is_intact(folders[name])}
    if missing:
        print(f"Drawing {len(missing)} {'figures' if len(missing) > 1 else 'figure'}", file=sys.stderr)
        workers = cores(jobs) if len(missing) > _FEW_FIGURES else 1
        # The supplement's figures are the slowest. Begun last, they would leave the other cores waiting.
        list(in_processes(workers, partial(_export, view, for_print), list(missing.items())[::-1]))
    prune(cache, keep=len(folders))
    return folders


def _title(view: View) -> str:
    return view.manuscript.title or as_read(Wording(view, ()).say(title(view)))


def _quarto_words(words: Language, config: str) -> dict[str, object]:
    """Quarto's language, and its names for tables and figures. What the project's `config` sets is left to it."""
    floats = [
        {"kind": "float", "key": key, "reference-prefix": words(f"document.supplementary.{key}")}
        | {"space-before-numbering": False, "caption-location": location}
        for key, location in _SUPPLEMENTARY.items()
        if not re.search(rf"\bkey: *{key}\b", config)
    ]
    settings = {"lang": words("document.lang"), "language": labels_under(words, "document.quarto")}
    unset = {key: value for key, value in settings.items() if not re.search(f"(?m)^{key}:", config)}
    return unset | {"crossref": {"custom": floats}}


def _metadata(prose: Prose, outline: Outline, config: str) -> dict[str, object]:
    """Quarto's settings, the title, and the results that the manuscript quotes."""
    view = prose.view
    settings = (BUNDLE / "templates" / "quarto" / "settings.yml").read_text(encoding="utf-8")
    metadata: dict[str, object] = yaml.safe_load(settings)
    metadata |= _quarto_words(view.words, config)
    metadata |= quoted_results(view, outline.quoted, prose.numbers(outline.quoted))
    metadata["title"] = str(escape(_title(view)))
    if view.manuscript.submission:
        metadata["calibreport-submission"] = True
    return metadata


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_text(text, encoding="utf-8")


def _write_words(words: Language, folder: Path) -> None:
    """Writes the words that the Lua filters read, and those of the HTML's controls."""
    _write(folder / "words.json", json.dumps(labels_under(words, "document")))
    controls = for_script(labels_under(words, "document.controls"))
    _write(folder / "words.html", f'<script type="application/json" id="calibreport-words">{controls}</script>\n')


def _write_tables(prose: Prose, folder: Path) -> Iterator[str]:
    """Writes each table in every format, and yields the names of the files that are exported."""
    for display in [*prose.placement.placed.values(), *prose.placement.moved]:
        if isinstance(display.content, Table):
            for language, text in markup(display.content, prose.folders, prose.view.words).items():
                _write(folder / f"{display.name}.{language}", text)
            write_csv(display.content.frame(), folder / f"{display.name}.csv")
            _write(
                folder / f"{display.name}.tex",
                latex(display.content, display.label, display.caption, display.notes, prose.folders, prose.view.words),
            )
            yield from (f"tables/{display.name}.{extension}" for extension in ("csv", "tex"))
    _write(folder / "explorer.html", prose.slider or "")


def _prepare_submission(prose: Prose, folder: Path) -> Iterator[str]:
    """Writes what a submission is later cut with, and yields what the user should be told."""
    asked = prose.view.manuscript
    mask = prose.view.words("document.submission.mask")
    names = telling_names(asked, mask) if asked.blind else Names([], [], mask)
    absent = [part for part in ("supplement", "checklist") if not prose.parts.get(part)]
    settings = {"blind": asked.blind, "names": asdict(names), "absent": absent, "stale": prose.stale}
    _write(folder / "submission.json", json.dumps(settings))
    _write(folder / "title-page.md", prose.worded(title_page(prose.view)))
    if asked.blind:
        for name, table in prose.tables.items():
            for language, text in markup(masked_table(table, names), prose.folders, prose.view.words).items():
                _write(folder / "masked" / f"{name}.{language}", text)
    drawn = prose.view.index.results.model_dump_json(
        include={"models": True, "steps": True, "manuscript": {"labels", "levels"}}
    )
    if shown := names.found_in(drawn):
        yield f"The data or their labels name {shown[0]!r}, so a figure may unblind the submission. Rename it."
    if not any(author.corresponding and author.email for author in asked.authors):
        yield "The submission's title page lacks a corresponding author. Give one `corresponding: true` and an `email`."


class Built(NamedTuple):
    exports: dict[str, Path]
    """The figures and tables, by their names in the output folder."""
    notices: list[str]


def build(
    results: Results,
    outline: Outline,
    project: Path,
    home: Path,
    cache: Path,
    jobs: int | None = None,
    for_print: bool = True,
) -> Built:
    """Write the build folder of the Quarto `project`.

    Templates in `home` override the packaged ones of the same name. Unless it is `for_print`, the figures serve HTML
    alone, and none is exported.
    """
    folders = [home / "templates", BUNDLE / "templates"]
    view = View(results, words=Language(folders))
    adopted = adopted_in(home)
    taken_over = Outline.of("\n".join(part.text for part in adopted.values()))
    own_displays = len({*outline.displays, *taken_over.displays})
    prose = Prose(view, folders, f"{BUILD}/figures", dict(outline.headings), set(), adopted, own_displays)
    prose.write(outline.parts)
    built = Built({}, [*prose.stale, *prose.placement.notices])
    if warning := missing_font_warning([*outline.characters, *taken_over.characters, *users_text(results)]):
        built.notices.append(warning)
    figures = _draw(view, prose.figures, cache / "figures", jobs, for_print)
    shutil.rmtree(project / DOCUMENT, ignore_errors=True)
    with mirrored(project / BUILD) as folder:
        (folder / "figures").mkdir()
        for name in files_under(BUNDLE / "templates" / "quarto"):
            candidates = (templates / "quarto" / name for templates in folders)
            shutil.copyfile(next(path for path in candidates if path.is_file()), folder / name)
        for name, text in prose.parts.items():
            _write(folder / "parts" / f"{name}.md", f"{text}\n")
        for name, drawn in figures.items():
            shutil.copyfile(drawn / "figure.svg", folder / "figures" / f"{name}.svg")
            if for_print:
                shutil.copyfile(drawn / "figure.png", folder / "figures" / f"{name}.png")
                built.exports.update({f"figures/{name}.{end}": drawn / f"figure.{end}" for end in ("pdf", "tiff")})
        built.exports.update({name: project / BUILD / name for name in _write_tables(prose, folder / "tables")})
        if view.manuscript.submission:
            built.notices.extend(_prepare_submission(prose, folder))
        if page := calculator(view, _title(view), folders):
            _write(folder / "calculator.html", page)
            built.exports["calculator.html"] = project / BUILD / "calculator.html"
        layout = {"aliases": prose.placement.aliases, "adopted": dict.fromkeys(prose.adopted, True)}
        _write(folder / "layout.json", json.dumps(layout))
        _write_words(view.words, folder)
        config = read_text(project / CONFIG) if (project / CONFIG).is_file() else ""
        _write(folder / "metadata.yml", json.dumps(_metadata(prose, outline, config), ensure_ascii=False))
    return built
