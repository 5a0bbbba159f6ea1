"""Nothing that a user wrote is lost, nothing stale goes unmarked, and the cache gives no wrong answer."""

import errno
import os
import stat
import time
from functools import partial
from pathlib import Path

import pytest

import calibreport
from calibreport import StudyError, cli
from calibreport.core import files, outputs
from calibreport.data import limits
from calibreport.report.build import build
from calibreport.report.outline import Outline
from helpers import invoke, risks, supplied, write_study


@pytest.fixture
def publish(tmp_path):
    def run(results, *names, text="words"):
        (tmp_path / "source").write_text(results)
        given = dict.fromkeys(["results.json", *names], tmp_path / "source")
        return " ".join(outputs.publish(given, tmp_path / "out", text if names else ""))

    return run


def contents(folder):
    return {name: (folder / name).read_text() for name in files.files_under(folder) if name != outputs.MANIFEST}


@pytest.mark.parametrize("asked", ["report.docx", "report.html"])
def test_an_edited_output_is_kept(asked, publish, tmp_path):
    for turn in ("first", "second"):
        publish(turn, "report.docx")
        (tmp_path / "out" / "report.docx").write_text(f"{turn} comments")
        assert "report.docx had been edited, and was kept as report-edited-" in publish("new", asked)
    assert {"first comments", "second comments"} <= set(contents(tmp_path / "out").values())


def test_a_format_that_was_not_asked_for_stays_only_while_it_is_current(publish, tmp_path):
    publish("one", "report.docx", "report.html")
    assert publish("one", "report.html") == publish("one") == ""
    assert "report.docx is stale" in publish("one", "report.html", text="other words")
    assert "report.html is stale" in publish("two")
    assert set(contents(tmp_path / "out")) == {"results.json", "report-stale.docx", "report-stale.html"}
    publish("two", "report.docx", "report.html")
    assert set(contents(tmp_path / "out")) == {"results.json", "report.docx", "report.html"}


def test_the_output_of_an_earlier_release_may_have_been_edited(publish, tmp_path):
    publish("one", "report.docx")
    (tmp_path / "out" / outputs.MANIFEST).write_text("report.docx\nresults.json\n")
    (tmp_path / "out" / "report.docx").write_text("comments")
    assert "report.docx may have been edited, and was kept as report-edited-" in publish("two", "report.docx")
    assert "comments" in contents(tmp_path / "out").values()


def test_publishing_is_all_or_none(publish, tmp_path, monkeypatch):
    publish("old", "a")
    replace = type(tmp_path).replace

    def locked(source, target):
        if source.name == "new1":
            raise PermissionError(13, "Permission denied", str(target))
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(type(tmp_path), "replace", locked)
        with pytest.raises(StudyError, match="close it"):
            publish("new", "a")
    assert contents(tmp_path / "out") == {"results.json": "old", "a": "old"}
    assert publish("new", "a") == ""


def test_a_damaged_cache_is_made_again(tmp_path):
    study = write_study(tmp_path, risks(), calibrators=[])
    invoke("compute", study)
    whole = (tmp_path / "output" / "predictions.csv").read_bytes()
    next(tmp_path.glob(".calibreport/results/*/predictions.csv")).write_bytes(whole[:900])
    invoke("compute", study)
    assert (tmp_path / "output" / "predictions.csv").read_bytes() == whole


def test_figures_survive_damage_and_another_studys_render(tmp_path):
    def draw(results):
        manuscript = '::: {.generated part="decisions"}\n:::'
        return build(results._results, Outline.of(manuscript), tmp_path, tmp_path, tmp_path / "cache").exports[
            "figures/decision.pdf"
        ]

    first, second = (supplied(risks(seed=seed), calibrators=[]) for seed in (1, 2))
    whole = (figure := draw(first)).read_bytes()
    draw(second)
    assert figure.read_bytes() == whole
    figure.write_bytes(whole[:100])
    assert draw(first).read_bytes() == whole
    os.utime(figure.parent, (0, time.time() - 2 * files.IN_USE))
    draw(second)
    assert not figure.exists()


@pytest.mark.parametrize(
    ("error", "words"),
    [(OSError(errno.ENOSPC, "No space left on device"), "Free some space"), (MemoryError(), "memory")],
)
def test_a_full_disk_or_memory_is_one_message(error, words, capsys, monkeypatch):
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    with pytest.raises(SystemExit, match="2"), cli._plain_errors():
        raise error
    assert words in capsys.readouterr().err


def test_too_many_rows_are_refused_before_they_are_parsed(tmp_path):
    study = write_study(tmp_path, risks())
    (tmp_path / "data.csv").write_bytes(b"y,risk\n" + b"0,1\n" * (limits.ROWS + 1))
    start = time.process_time()
    with pytest.raises(StudyError, match="limit of 20,000,000 rows"):
        calibreport.compute(study)
    assert time.process_time() - start < 5


def test_verify_needs_no_row_level_predictions(tmp_path):
    results = calibreport.compute(study := write_study(tmp_path, risks(), calibrators=[]))
    results.save(tmp_path / "out")
    (tmp_path / "out" / "predictions.csv").unlink()
    status, said = invoke("verify", tmp_path / "out", study)
    assert (status, "row-level predictions were not compared" in said) == (0, True)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no umask")
def test_published_files_and_the_folders_they_come_from_are_open_to_the_group(publish, tmp_path, monkeypatch, request):
    """On Windows, a renamed file keeps the permissions of the folder in which it was made."""
    request.addfinalizer(partial(os.umask, os.umask(0o002)))
    origins, replace = set(), Path.replace

    def watched(source, target):
        origins.add(stat.S_IMODE(source.parent.stat().st_mode))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", watched)
    publish("results", "report.docx", "tables/one.csv")
    with files.mirrored(tmp_path / "out" / "build") as folder:
        (folder / "part.md").write_text("words")
    with files.cache_entry(tmp_path / "out" / "entry") as folder:
        origins.add(stat.S_IMODE(folder.parent.stat().st_mode))
    assert origins == {0o775}
    made = list((tmp_path / "out").rglob("*"))
    assert {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in made} == {(True, 0o775), (False, 0o664)}
    assert {path.name for path in made if path.is_dir()} == {"tables", "build", "entry"}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_scratch_folder_among_other_peoples_stays_private():
    with files.scratch_folder() as folder:
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
