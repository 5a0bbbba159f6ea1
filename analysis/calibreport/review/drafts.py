"""`calibreport diff`: what changed between two drafts."""

from collections.abc import Iterator
from pathlib import Path

from calibreport.core.errors import StudyError
from calibreport.core.files import scratch_folder
from calibreport.results import Results
from calibreport.review.summary import summary
from calibreport.review.tracked import mark_changes
from calibreport.review.word import open_document


def _report(draft: Path) -> Path:
    if draft.is_dir() and not (draft / "report.docx").is_file():
        raise StudyError(str(draft), "the folder holds no report.docx", "Render it to Word, or leave out --out.")
    return draft / "report.docx" if draft.is_dir() else draft


def _small_cells(draft: Path) -> int | None:
    """The count below which a draft masks, if its results lie with it."""
    folder = draft if draft.is_dir() else draft.parent
    return Results.read(folder).manuscript.small_cells if (folder / "results.json").is_file() else None


def _check_masking(old: Path, new: Path) -> None:
    """Refuse tracked changes whose deleted text would give back the counts that only the new draft masks."""
    before, after = _small_cells(old), _small_cells(new)
    if after and (old.is_dir() or before) and (before or 0) < after:
        found = "the new draft masks small counts that the old one shows, and tracked changes would reveal them"
        raise StudyError("--out", found, "Render the old study with the same `report.small_cells`, and compare that.")


def compare_drafts(old: Path, new: Path, out: Path | None) -> Iterator[str]:
    """The lines that say what changed between two output folders or Word files. `out` gets the tracked changes."""
    if out is not None and out.exists():
        raise StudyError(str(out), "this file exists already", "Name a new file, or remove it first.")
    if out is not None:
        _check_masking(old, new)
    if not any(draft.suffix.lower() == ".docx" for draft in (old, new)):
        yield from summary(old, new)
    elif out is None:
        raise StudyError("--out", "Word files are compared only by tracked changes", "Name a file for them.")
    if out is not None:
        before, after = (open_document(_report(draft)) for draft in (old, new))
        changed = mark_changes(before, after)
        with scratch_folder(out.parent) as scratch:
            after.save(str(scratch / "marked.docx"))
            (scratch / "marked.docx").replace(out)
        yield f"Wrote {out}" if changed else f"Wrote {out}, in which nothing is marked: the two reports read alike"
