"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from calibreport.core.bundle import CACHE_FOLDER
from calibreport.core.errors import StudyError

_PATH = click.Path(path_type=Path)
_study = click.argument("study", type=_PATH)
_out = click.option("--out", type=_PATH, metavar="DIR", help="Where to write. Default: output/ beside the study file.")
_jobs = click.option("--jobs", type=int, metavar="N", help="Cores to use. Default: all.")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="calibreport")
def commands() -> None:
    """From a data table to a journal-style report on the calibration of prediction models."""


@commands.command()
@_study
@_out
@_jobs
def compute(study: Path, out: Path | None, jobs: int | None) -> None:
    """Write the result files alone. Needs no Quarto."""
    from calibreport.core.files import check_free
    from calibreport.pipeline.analysis import RESULT_FILES, analyse
    from calibreport.study.load import load_study

    located, out = load_study(study), out or study.parent / "output"
    check_free(out, RESULT_FILES)
    analyse(located, None, jobs, located.folder / CACHE_FOLDER).save(out)
    click.echo(f"Wrote the result files to {out}")
    if any(out.glob("report.*")):
        click.echo("The report there was not updated; `calibreport render` does that.")


@commands.command()
@_study
@_out
@click.option("--to", default="html,pdf,docx", show_default=True, metavar="FORMATS", help="The formats to write.")
@_jobs
def render(study: Path, out: Path | None, to: str, jobs: int | None) -> None:
    """Write the report and the result files."""
    from calibreport.cli.manuscript import formats_of, write_report
    from calibreport.core.files import check_free
    from calibreport.pipeline.analysis import RESULT_FILES, analyse
    from calibreport.report.quarto import require_quarto
    from calibreport.study.load import load_study

    located, out, formats = load_study(study), out or study.parent / "output", formats_of(to)
    check_free(out, [*RESULT_FILES, *(f"report.{name}" for name in formats)])
    require_quarto()
    cache = located.folder / CACHE_FOLDER
    for path in write_report(analyse(located, None, jobs, cache), out, formats, cache, jobs):
        click.echo(f"Wrote {path}")


@commands.command("install-quarto")
def install() -> None:
    """Install Quarto into this Python environment, unless a recent one is there."""
    from calibreport.report.quarto import install_quarto

    click.echo(f"Quarto is at {install_quarto()}")


@contextmanager
def _plain_errors() -> Iterator[None]:
    """A user's mistake is one message and status 2. Termination unwinds, so that scratch folders are removed."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    except StudyError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except OSError as error:
        if error.filename is None:
            raise
        click.echo(f"Error: {error.filename}: {error.strerror}.", err=True)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def main() -> None:
    with _plain_errors():
        commands(prog_name="calibreport")


def quarto_hook() -> None:
    """What `_calibreport.py` calls, before and after Quarto renders."""
    from calibreport.cli.manuscript import after_quarto, before_quarto

    with _plain_errors():
        if "QUARTO_PROJECT_OUTPUT_FILES" in os.environ:
            for path in after_quarto():
                click.echo(f"Wrote {path}", err=True)
        else:
            before_quarto()
