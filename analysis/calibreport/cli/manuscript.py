"""Joins the analysis to the report: `calibreport.render`, and the two hooks of a plain `quarto render`."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from calibreport.core.bundle import CACHE_FOLDER
from calibreport.core.errors import StudyError, suggest
from calibreport.core.files import check_free, claim, files_under, publish, scratch_folder
from calibreport.report.project import MANUSCRIPT, manuscript_text, stage

FORMATS = {"html": "html", "pdf": "typst", "docx": "docx"}
_PENDING = Path(CACHE_FOLDER, "pending")
"""Where a plain `quarto render` keeps the result files until the report that goes with them exists."""


def formats_of(to: str | Iterable[str]) -> list[str]:
    formats = [name.strip().lower() for name in (to.split(",") if isinstance(to, str) else to)]
    if unknown := [name for name in formats if name not in FORMATS] or ([] if formats else [""]):
        raise StudyError("--to", f"{unknown[0]!r} is not a format", suggest(unknown[0], FORMATS))
    return list(dict.fromkeys(formats))


def render(results: object, out: str | os.PathLike[str], *, to: str | Iterable[str] = tuple(FORMATS)) -> list[Path]:
    """Write the report and the result files of `compute`'s `results` to the folder `out`. Returns the reports' paths.

    `to` chooses among html, pdf and docx. A `report.qmd` or `templates/` beside the study file is used in place of
    the packaged one. If anything fails, `out` stays as it was.
    """
    return write_report(results, Path(out), formats_of(to), None, None)


def write_report(analysis: object, out: Path, formats: list[str], cache: Path | None, jobs: int | None) -> list[Path]:
    from calibreport.pipeline.analysis import Analysis
    from calibreport.report.build import build
    from calibreport.report.quarto import require_quarto, run_quarto

    if not isinstance(analysis, Analysis):
        raise TypeError(f"Pass what `calibreport.compute` returned, not {type(analysis).__name__}.")
    program, reports = require_quarto(), [f"report.{name}" for name in formats]
    check_free(out, reports)
    with scratch_folder() as scratch, analysis._files() as files:
        home = analysis._located.folder if analysis._located.file else scratch
        project = stage(home, scratch)
        text = manuscript_text(project / MANUSCRIPT)
        files |= build(analysis._results, text, project, home, cache or scratch / "cache", jobs)
        arguments = [MANUSCRIPT, "--output-dir", "rendered", "--no-clean"]
        if len(formats) == len(FORMATS):
            run_quarto(program, project, arguments)
        for name in formats:
            if not (project / "rendered" / f"report.{name}").is_file():
                run_quarto(program, project, [*arguments, "--to", FORMATS[name]])
        files |= {name: project / "rendered" / name for name in reports}
        _publish(files, out)
    return [out / name for name in reports]


def _destination() -> tuple[Path, bool]:
    """The output folder, and whether Quarto puts the reports there itself because it was given `--output-dir`."""
    named = Path(os.environ.get("QUARTO_PROJECT_OUTPUT_DIR", "."))
    return (Path("output"), False) if named.resolve() == Path.cwd().resolve() else (named, True)


def before_quarto() -> None:
    from calibreport.pipeline.analysis import analyse
    from calibreport.report.build import build
    from calibreport.study.load import load_study

    (out, direct), project = _destination(), Path.cwd()
    inputs = [Path(name) for name in os.environ.get("QUARTO_PROJECT_INPUT_FILES", MANUSCRIPT).splitlines() if name]
    reports = [f"{file.stem}.{extension}" for file in inputs for extension in FORMATS]
    located = load_study(os.environ.get("CALIBREPORT_STUDY") or "study.yml")
    check_free(out, reports)
    # Quarto writes each report beside its source, over whatever is there. After a failed render, that is its own.
    if not _PENDING.is_dir() and (beside := [name for name in reports if Path(name).is_file()]):
        hint = "Move or rename it, or use `calibreport render`."
        raise StudyError(beside[0], "Quarto would overwrite this file while it works", hint)
    cache = located.folder / CACHE_FOLDER
    analysis = analyse(located, None, None, cache)
    text = "\n".join(manuscript_text(file) for file in inputs)
    with analysis._files() as files:
        files |= build(analysis._results, text, project, project, cache)
        check_free(out, files)
        shutil.rmtree(_PENDING, ignore_errors=True)
        for name, source in files.items():
            (_PENDING / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, _PENDING / name)
    if direct:
        claim(out, reports)


def after_quarto() -> list[Path]:
    out, direct = _destination()
    reports = [Path(name) for name in os.environ["QUARTO_PROJECT_OUTPUT_FILES"].splitlines()]
    try:
        for page in (report for report in reports if report.suffix == ".html"):
            if broken := re.findall(r"\?(@[\w-]+)</", page.read_text(encoding="utf-8")):
                raise StudyError(MANUSCRIPT, f"it refers to {broken[0]}, which nothing defines", "Correct that.")
        _publish({name: _PENDING / name for name in files_under(_PENDING)} | {r.name: r for r in reports}, out)
    finally:
        for report in [] if direct else reports:
            report.unlink(missing_ok=True)
        shutil.rmtree(_PENDING, ignore_errors=True)
    return [out / report.name for report in reports]


def _publish(files: dict[str, Path], out: Path) -> None:
    """Formats that were not asked for stay only if the results are the same; otherwise they would be stale."""
    previous = out / "results.json"
    same = previous.is_file() and previous.read_bytes() == files["results.json"].read_bytes()
    publish(files, out, ("figures/", "tables/") if same else ("",))
