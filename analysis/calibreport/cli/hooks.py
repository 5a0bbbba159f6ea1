"""What runs before and after `quarto render` and `quarto preview`. A preview waits for both, so they import little."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from calibreport.cli import caller
from calibreport.core.bundle import CACHE_FOLDER
from calibreport.core.errors import StudyError, blaming, warn
from calibreport.core.files import files_under, fingerprint, sha256_of, stamps_of
from calibreport.core.outputs import check_free, make_way, publish, unused_name
from calibreport.report.outline import Outline
from calibreport.report.project import ADOPTED, BUILD, DOCUMENT, FORMATS, MANUSCRIPT, manuscript_text, text_digest
from calibreport.report.quarto import check_layout, running_quarto
from calibreport.report.submission.files import make_submission
from calibreport.results.contents import REPORT_FILES

_PENDING = Path(CACHE_FOLDER, "pending")
"""Holds the result files until the report that goes with them exists, and for as long as a preview may need them."""
_BEFORE = Path(CACHE_FOLDER, "before")
"""Holds the reports that Quarto is about to overwrite in an output folder of its own."""
_STATE = Path(CACHE_FOLDER, "render.json")


@dataclass
class _State:
    """What one hook leaves for the next."""

    unfinished: bool = False
    text: str = ""
    warnings: list[str] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)
    """Notices of files in Quarto's way. Like the `warnings`, they come last, where Quarto's output cannot bury them."""
    previewed: dict[str, str] = field(default_factory=dict)
    """The digests of the reports that a preview left beside the manuscript."""
    for_print: bool = True
    masked: bool = False
    """Whether the results mask small counts."""
    outline: str = ""
    stamps: dict[str, str] = field(default_factory=dict)
    """What a preview last built from: a digest of its process and of the manuscript's outline, and the other files."""

    @classmethod
    def read(cls) -> "_State":
        try:
            return cls(**json.loads(_STATE.read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()

    def write(self) -> None:
        _STATE.write_text(json.dumps(asdict(self)), encoding="utf-8")


def _destination() -> tuple[Path, bool]:
    """The output folder, and whether Quarto puts the reports there itself because it was given `--output-dir`."""
    named = Path(os.environ.get("QUARTO_PROJECT_OUTPUT_DIR", "."))
    return (Path("output"), False) if named.resolve() == Path.cwd().resolve() else (named, True)


def _clear_beside(reports: list[str], state: _State) -> Iterator[str]:
    """Move aside the files that Quarto would overwrite beside the manuscript, and yield what to tell the user."""
    for path in (Path(name) for name in reports if Path(name).is_file()):
        if sha256_of(path) == state.previewed.get(path.name):
            if not caller.previews():
                path.unlink()
        elif state.unfinished or path.name in state.previewed:
            if state.unfinished:
                place = unused_name(Path(CACHE_FOLDER, path.name), "unfinished")
            else:
                place = unused_name(path, "edited")
            path.replace(place)
            yield f"{path} lay in Quarto's way, and was kept as {place}."
        else:
            hint = "Move or rename it, or use `calibreport render`."
            raise StudyError(path.name, "Quarto would overwrite this file while it works", hint)


def _prepare(study: Path, outline: Outline, out: Path, state: _State) -> None:
    """Fills the build folder and `_PENDING`."""
    from calibreport.api.computing import analyse
    from calibreport.study.load import load_study

    state.stamps = stamps_of([study, "templates", ADOPTED])
    located = load_study(study)
    project = Path.cwd()
    with blaming(study):
        state.stamps |= stamps_of(located.data_files())
    cache = located.folder / CACHE_FOLDER
    analysis = analyse(located, None, None, cache, os.environ.get("CALIBREPORT_SCHEDULER"))
    if located.estimator_origins():  # Only importing the user's code shows which files it depends on.
        state.outline = ""
    from calibreport.report.build import build

    with analysis._files() as files:
        exports, notices = build(analysis._results, outline, project, project, cache, for_print=state.for_print)
        files |= exports
        check_free(out, files)
        for name, source in files.items():
            (_PENDING / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, _PENDING / name)
    state.masked = bool(analysis._results.manuscript.small_cells)
    state.warnings = [*notices, *analysis._warnings()]


def before_quarto() -> None:
    out, direct = _destination()
    inputs = caller.listed_files("INPUT") or [Path(MANUSCRIPT)]
    reports = [f"{file.stem}.{extension}" for file in inputs for extension in FORMATS]
    _STATE.parent.mkdir(exist_ok=True)
    caller.wait_for_turn()
    state = _State.read()
    if not (direct and state.unfinished):
        check_free(out, reports)
    state.moved = list(_clear_beside(reports, state))
    text = "\n".join(map(manuscript_text, inputs))
    outline = Outline.of(text)
    state.for_print = not caller.previews_html(text)
    digest = "" if state.for_print else fingerprint(caller.identity(), repr(outline))
    prepared = digest and digest == state.outline and state.stamps == stamps_of(state.stamps) and _PENDING.is_dir()
    if not prepared:
        state.outline = ""
        state.write()  # If the build fails halfway, the next preview must not take it for whole.
        shutil.rmtree(_PENDING, ignore_errors=True)
        state.outline = digest
        _prepare(Path(os.environ.get("CALIBREPORT_STUDY") or "study.yml"), outline, out, state)
    if direct:
        warn(make_way(out, reports, _BEFORE))
    state.unfinished = True
    state.text = text_digest(Path.cwd(), Path(BUILD), list(map(str, inputs)))
    state.write()


def _check(report: Path, source: Path) -> None:
    """Refuse a report with a broken reference, or a PDF whose layout did not settle. `source` is its Typst file."""
    if report.suffix == ".html" and (broken := re.findall(r"\?(@[\w-]+)</", report.read_text(encoding="utf-8"))):
        raise StudyError(MANUSCRIPT, f"it refers to {broken[0]}, which nothing defines", "Correct that.")
    if report.suffix == ".pdf" and source.is_file():
        check_layout(source)


def _clean_up(reports: list[Path], state: _State, served: bool) -> None:
    """Remove the working files, and end the turn. `served` says that a preview still shows the reports."""
    for report in reports:
        if report.suffix == ".pdf":
            Path(report.stem + ".typ").unlink(missing_ok=True)
    shutil.rmtree(_BEFORE, ignore_errors=True)
    shutil.rmtree(DOCUMENT, ignore_errors=True)
    if not state.outline:
        shutil.rmtree(_PENDING, ignore_errors=True)
    state.unfinished = False
    if served:
        state.previewed |= {report.name: sha256_of(report) for report in reports}
    state.previewed = {name: digest for name, digest in state.previewed.items() if Path(name).is_file()}
    state.write()
    caller.TURN.unlink(missing_ok=True)


def after_quarto() -> None:
    out, direct = _destination()
    state = _State.read()
    reports = caller.listed_files("OUTPUT")
    served = not direct and caller.previews()
    try:
        for report in reports:
            shutil.copyfile(report, _PENDING / report.name)
            if direct and (_BEFORE / report.name).is_file():  # So that they are replaced together, or not at all.
                shutil.move(_BEFORE / report.name, report)
            elif not served:
                report.unlink()
        for report in reports:
            _check(_PENDING / report.name, Path(report.stem + ".typ"))
        files = {name: _PENDING / name for name in files_under(_PENDING)}
        submission = make_submission(running_quarto(), Path.cwd(), files)
        renewed = tuple(name for name in REPORT_FILES if state.for_print or name != "figures/")
        notices = publish(files | submission.files, out, state.text, renewed, submission.withdrawn, state.masked)
    finally:
        _clean_up(reports, state, served)
    names = [report.name for report in reports]
    if submission.files:
        names.append("submission")
    sys.stderr.write("".join(f"Wrote {out / name}\n" for name in names))
    submission.conclude(out, [*notices, *state.moved, *state.warnings])
