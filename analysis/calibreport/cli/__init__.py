"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import errno
import io
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from calibreport.core.bundle import CACHE_FOLDER
from calibreport.core.errors import StudyError, warn

_PATH = click.Path(path_type=Path)
_study = click.argument("study", type=_PATH)
_out = click.option("--out", type=_PATH, metavar="DIR", help="Where to write. Default: output/ beside the study file.")
_jobs = click.option("--jobs", type=int, metavar="N", help="Cores to use. Default: all.")
_scheduler = click.option(
    "--scheduler", envvar="CALIBREPORT_SCHEDULER", metavar="ADDRESS", help="A Dask scheduler to run on."
)


@contextmanager
def _as_options() -> Iterator[None]:
    """Add the command's option to advice that names a key of `data`, since there is no study file to set it in."""
    try:
        yield
    except StudyError as error:
        if key := re.search(r"`data\.(sheet|encoding|decimal|header|delimiter)`", error.hint):
            error.hint += f" For this command, that is --{key[1]}."
        raise


def _reading(command: Callable[..., None]) -> Callable[..., None]:
    """Add the keys of `data` that settle an ambiguous file, as options of a command that has no study file."""
    command = click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark.")(command)
    command = click.option("--encoding", metavar="NAME", help="The text's encoding.")(command)
    command = click.option("--header", type=click.IntRange(1), metavar="ROW", help="The header's row.")(command)
    command = click.option("--delimiter", metavar="SIGN", help="What parts the cells.")(command)
    return click.option("--sheet", metavar="NAME", help="The workbook's sheet.")(command)


@contextmanager
def _cache_beside(study: Path) -> Iterator[Path]:
    """The folder that keeps a study's fits and results. Where it cannot be written, one that lasts for this run."""
    cache = study.parent / CACHE_FOLDER
    if os.access(cache if cache.exists() else study.parent, os.W_OK):
        yield cache
    else:
        with TemporaryDirectory() as folder:
            yield Path(folder)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="calibreport")
def commands() -> None:
    """From a data table to a journal-style report on the calibration of prediction models."""


@commands.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.option("--data", type=_PATH, metavar="FILE", help="Your table. Without it, the folder gets the example.")
@click.option("--outcome", metavar="COLUMN", help="The column to predict, unless its name shows it.")
@click.option("--event", metavar="VALUE", multiple=True, help="A value that counts as the event. It may be repeated.")
@click.option("--time", metavar="COLUMN", help="For a time to an event, its durations. --outcome is then the status.")
@click.option(
    "--aim",
    type=click.Choice(["development", "validation", "recalibration", "comparison"]),
    help="The kind of paper. Default: development for features, and validation for predictions.",
)
@_reading
@_as_options()
def init(
    folder: Path,
    data: Path | None,
    outcome: str | None,
    event: tuple[str, ...],
    time: str | None,
    aim: str | None,
    **reading: Any,
) -> None:
    """Make a study folder that is ready to render."""
    from calibreport.cli.folder import init_folder
    from calibreport.data.table import Source
    from calibreport.study.drafting.draft import Wishes

    for notice in init_folder(folder, Source(data, **reading), Wishes(outcome, event, time, aim)):
        click.echo(f"Note: {notice}")
    click.echo(f"Wrote {folder / 'study.yml'}. Read it, then run: calibreport render {folder / 'study.yml'}")


@commands.command()
@_study
def check(study: Path) -> None:
    """Show how the data are read and what would run."""
    from calibreport.study.load import load_study
    from calibreport.study.review import review

    for line in review(load_study(study, to_check=True)):
        click.echo(line)


@commands.command()
@_study
@_out
@_jobs
@_scheduler
def compute(study: Path, out: Path | None, jobs: int | None, scheduler: str | None) -> None:
    """Write the result files alone. Needs no Quarto."""
    from calibreport.api.computing import analyse
    from calibreport.core.outputs import check_free
    from calibreport.results.contents import RESULT_FILES
    from calibreport.study.load import load_study

    located = load_study(study)
    out = out or study.parent / "output"
    check_free(out, RESULT_FILES)
    with _cache_beside(study) as cache:
        analysis = analyse(located, None, jobs, cache, scheduler)
        analysis.save(out)
    click.echo(f"Wrote the result files to {out}")
    if any(out.glob("report*")):
        click.echo("The report there was not updated; `calibreport render` does that.")
    warn(analysis._warnings())


@commands.command()
@_study
@_out
@click.option("--to", default="html,pdf,docx", show_default=True, metavar="FORMATS", help="The formats to write.")
@_jobs
@_scheduler
def render(study: Path, out: Path | None, to: str, jobs: int | None, scheduler: str | None) -> None:
    """Write the report and the result files."""
    from calibreport.api.computing import analyse
    from calibreport.api.manuscript import formats_of, write_report
    from calibreport.core.outputs import check_free
    from calibreport.report.quarto import require_quarto
    from calibreport.report.submission.files import SubmissionError
    from calibreport.results.contents import RESULT_FILES
    from calibreport.study.load import load_study

    located = load_study(study)
    out = out or study.parent / "output"
    formats = formats_of(to)
    check_free(out, [*RESULT_FILES, *(f"report.{name}" for name in formats)])
    require_quarto()
    with _cache_beside(study) as cache:
        analysis = analyse(located, None, jobs, cache, scheduler)
        try:
            written = write_report(analysis, out, formats, cache, jobs)
        except SubmissionError:
            warn(analysis._warnings())
            raise
    for path in written:
        click.echo(f"Wrote {path}")
    warn(analysis._warnings())


@commands.command()
@click.argument("results", metavar="RESULTS_DIR", type=_PATH)
@click.argument("file", type=_PATH)
@click.option("--model", metavar="NAME", help="Default: the one that the paper is about.")
@click.option("--calibrator", metavar="NAME", help="Or `none`. Default: the one that the paper is about.")
@click.option("--set", "set_name", metavar="NAME", help="The external set whose updated calibrator to use.")
@click.option(
    "--out", type=_PATH, metavar="FILE", help="A new .csv, .tsv, .xlsx or .parquet file. Default: standard output."
)
@click.option("--study", type=_PATH, metavar="FILE", help="The study file, to fit a model that has no equation again.")
@_reading
@_as_options()
def apply(
    results: Path,
    file: Path,
    model: str | None,
    calibrator: str | None,
    set_name: str | None,
    out: Path | None,
    study: Path | None,
    **reading: Any,
) -> None:
    """Give new rows their risks, from their predictors or predictions."""
    from calibreport.api.apply import apply_to_file
    from calibreport.api.table_files import check_writable, write_table
    from calibreport.data.table import Source
    from calibreport.results.tables import write_csv
    from calibreport.study.load import load_study

    if out:
        check_writable(out)
    located = load_study(study) if study else None
    applied = apply_to_file(results, Source(file, **reading), model, calibrator, located, set_name)
    if out:
        write_table(applied.table, out)
    else:
        write_csv(applied.table, sys.stdout.buffer)
    click.echo("\n".join(applied.summary), err=True)
    if applied.failure:
        raise applied.failure


@commands.command()
@click.argument("results", metavar="RESULTS_DIR", type=_PATH)
@_study
@_jobs
def verify(results: Path, study: Path, jobs: int | None) -> None:
    """Recompute a study and compare it with saved results. Exits with 1 if they differ."""
    from calibreport.api.verify import verify as compare
    from calibreport.study.load import load_study

    verdict = compare(results, load_study(study), jobs)
    click.echo("\n".join(verdict.lines))
    if not verdict.matches:
        sys.exit(1)


@commands.command()
@click.argument("old", type=_PATH)
@click.argument("new", type=_PATH)
@click.option(
    "--out", type=_PATH, metavar="FILE", help="A new Word file: NEW's report, with tracked changes from OLD's."
)
def diff(old: Path, new: Path, out: Path | None) -> None:
    """Say what changed between two output folders, or mark it between two Word files."""
    from calibreport.review.drafts import compare_drafts

    for line in compare_drafts(old, new, out):
        click.echo(line)


@commands.command()
@click.argument("file", metavar="EDITED.docx", type=_PATH)
def feedback(file: Path) -> None:
    """List co-authors' tracked changes and comments."""
    from calibreport.review.feedback import feedback as read

    for line in read(file):
        click.echo(line)


@commands.command()
@_study
@click.argument("part")
def adopt(study: Path, part: str) -> None:
    """Take over a generated part's text, to reword it. Its results stay live."""
    from calibreport.api.computing import analyse
    from calibreport.review.adoption import adopt as hand_over
    from calibreport.study.load import load_study

    located = load_study(study)
    analysis = analyse(located, None, None, located.folder / CACHE_FOLDER, None)
    file, new, fault, kept = hand_over(analysis._results, located.folder, part)
    if new:
        click.echo(f"Wrote {file}. It replaces the generated part until you delete it.")
    elif fault:
        click.echo(f"{file} is unchanged, and cannot be submitted yet.")
        warn([fault])
    else:
        click.echo(f"{file} is unchanged, and now counts as up to date.")
    if kept and not fault:
        warn(["\n  ".join([f"{file} still has these sentences, which are no longer generated:", *kept])])


@commands.command()
def schema() -> None:
    """Print the study file's JSON Schema, for editors."""
    from calibreport.study.schema import schema_text

    click.echo(schema_text(), nl=False)


@commands.command("install-quarto")
def install() -> None:
    """Install Quarto into this Python environment, unless a recent one is there."""
    from calibreport.report.quarto import install_quarto

    click.echo(f"Quarto is at {install_quarto()}")


def _explained(error: OSError) -> str:
    reason = f"{error.strerror or error}."
    if error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
        hint = "Free some space on the disk, and in the temporary folder, and run again."
        return f"{error.filename or 'a file could not be written'}: {reason} {hint}"
    return f"{error.filename}: {reason}" if error.filename else reason


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Turn a user's mistake into one message and status 2. Termination unwinds, so that scratch folders are removed."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    except StudyError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except OSError as error:
        click.echo(f"Error: {_explained(error)}", err=True)
        sys.exit(2)
    except MemoryError:
        click.echo("Error: the memory ran out. Use fewer cores with --jobs, fewer rows, or a larger machine.", err=True)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A Windows pipe cannot take every column name.
    with _plain_errors():
        commands(prog_name="calibreport")


def quarto_hook() -> None:
    """What `_calibreport.py` calls, before and after Quarto renders."""
    from calibreport.cli.caller import has_rendered
    from calibreport.cli.hooks import after_quarto, before_quarto

    with _plain_errors():
        if has_rendered():
            after_quarto()
        else:
            before_quarto()
