"""`calibreport init`: a study folder that is ready to render."""

import json
import os
import sys
from dataclasses import replace
from pathlib import Path

from calibreport.core.bundle import BUNDLE, CACHE_FOLDER
from calibreport.core.errors import StudyError, blaming, listing, warn
from calibreport.core.files import files_under
from calibreport.data.companions import companions_of
from calibreport.data.files import read_table
from calibreport.data.table import Source
from calibreport.report.project import PACKAGED
from calibreport.study.drafting.draft import Wishes, draft_study
from calibreport.study.drafting.sheet import SCHEMA_FILE, text_of
from calibreport.study.schema import schema_text

_IGNORED = ["/output/", f"{CACHE_FOLDER}/", ".quarto/", "/_environment.local", "/report.html"]


def _path_from(folder: Path, data: Path) -> str:
    try:
        return Path(os.path.relpath(data.resolve(), folder.resolve())).as_posix()
    except ValueError:  # On another drive.
        return data.resolve().as_posix()


def _example_files() -> dict[str, bytes]:
    """The example's data and its three studies, by their paths in the new folder."""
    names = ["study.yml", *(f"data/{name}" for name in files_under(BUNDLE / "data"))]
    files = {name: (BUNDLE / name).read_bytes() for name in names}
    for name in ("study-holdout.yml", "study-development.yml"):
        # These ship one folder below the data, and are written beside them.
        files[name] = (BUNDLE / "examples" / name).read_bytes().replace(b"data: ../data/", b"data: data/")
    return files


def init_folder(folder: Path, source: Source, wishes: Wishes) -> list[str]:
    """Write a study folder, and return what the user should look at. No existing file is moved or changed."""
    if source.path is None and wishes != Wishes():
        found = "--outcome, --event, --time and --aim need --data"
        raise StudyError("", found, "Name the table, or give none of them for the example.")
    files = {name: path.read_bytes() for name, path in PACKAGED.items()}
    notices: list[str] = []
    if source.path is None:
        files |= _example_files()
    else:
        wanted = [wishes.outcome] if wishes.outcome else []
        with blaming(source.path):
            source = replace(source, detection_limit="half", companions=companions_of(source.path, wanted))
            table = read_table(source, wanted)
            warn(table.warnings)
            draft = draft_study(table, _path_from(folder, source.path or Path()), wishes)
        files["study.yml"] = text_of(draft).encode()
        notices = draft.notices
    if taken := [name for name in files if (folder / name).exists()]:
        raise StudyError(str(folder), f"it already holds {listing(taken)}", "Name a new or empty folder.")
    optional = {
        SCHEMA_FILE: schema_text(),
        ".gitignore": "\n".join(_IGNORED) + "\n",
        # With this, `quarto render` finds calibreport even when its environment is not activated.
        "_environment.local": f"QUARTO_PYTHON={json.dumps(Path(sys.executable).as_posix(), ensure_ascii=False)}\n",
    }
    files |= {name: text.encode() for name, text in optional.items() if not (folder / name).exists()}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return notices
