"""Joins the analysis to the report: `calibreport.render` and `calibreport.plot`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from calibreport.api.analysis import Analysis
from calibreport.core.errors import StudyError, suggest
from calibreport.core.files import scratch_folder
from calibreport.core.outputs import check_free, publish
from calibreport.report.build import build
from calibreport.report.outline import Outline
from calibreport.report.project import BUILD, FORMATS, MANUSCRIPT, manuscript_text, stage, text_digest
from calibreport.report.quarto import require_quarto, run_quarto
from calibreport.report.submission.files import make_submission
from calibreport.results.contents import REPORT_FILES


def formats_of(to: str | Iterable[str]) -> list[str]:
    formats = [name.strip().lower() for name in (to.split(",") if isinstance(to, str) else to)]
    if unknown := [name for name in formats if name not in FORMATS] or ([] if formats else [""]):
        raise StudyError("--to", f"{unknown[0]!r} is not a format", suggest(unknown[0], FORMATS))
    return list(dict.fromkeys(formats))


def render(results: Analysis, out: str | os.PathLike[str], *, to: str | Iterable[str] = tuple(FORMATS)) -> list[Path]:
    """Write the report and the result files of `compute`'s `results` to the folder `out`. Returns the reports' paths.

    `to` chooses among html, pdf and docx. A `report.qmd` or `templates/` beside the study file is used in place of
    the packaged one. If anything fails, `out` stays as it was. The exception is a submission that is refused because
    an adopted part is out of date: the report is written before the error is raised.
    """
    return write_report(_checked(results), Path(out), formats_of(to), None, None)


def _checked(results: object) -> Analysis:
    if not isinstance(results, Analysis):
        raise TypeError(f"Pass what `calibreport.compute` returned, not {type(results).__name__}.")
    return results


def write_report(analysis: Analysis, out: Path, formats: list[str], cache: Path | None, jobs: int | None) -> list[Path]:
    program, reports = require_quarto(), [f"report.{name}" for name in formats]
    check_free(out, reports)
    with scratch_folder() as scratch, analysis._files() as files:
        home = analysis._located.folder if analysis._located.file else scratch
        project = stage(home, scratch)
        outline = Outline.of(manuscript_text(project / MANUSCRIPT))
        exports, notices = build(analysis._results, outline, project, home, cache or scratch / "cache", jobs)
        arguments = [MANUSCRIPT, "--output-dir", "rendered", "--no-clean"]
        if len(formats) == len(FORMATS):
            run_quarto(program, project, arguments)
        for name in formats:
            if not (project / "rendered" / f"report.{name}").is_file():
                run_quarto(program, project, [*arguments, "--to", FORMATS[name]])
        submission = make_submission(program, project, exports)
        files |= exports | submission.files | {name: project / "rendered" / name for name in reports}
        text = text_digest(project, project / BUILD, [MANUSCRIPT])
        masked = bool(analysis._results.manuscript.small_cells)
        submission.conclude(out, [*publish(files, out, text, REPORT_FILES, submission.withdrawn, masked), *notices])
    written = [out / name for name in reports]
    return [*written, out / "submission"] if submission.files else written


def plot(
    results: Analysis, kind: str = "calibration", *, model: str | None = None, calibrator: str | None = None
) -> Any:
    """One of the report's figures for `compute`'s `results`, as a Matplotlib figure.

    `kind` is calibration, confusion, roc, decision, isotonic, subgroups or design. The first two and isotonic show one
    `model` (by default the first), uncalibrated and under `calibrator` (by default each).
    """
    from calibreport.report.figures.notebook import draw

    return draw(_checked(results)._results, kind, model, calibrator)
