"""The author's Quarto project, and a copy of it in which a render can fail without harm."""

import re
import shutil
from pathlib import Path

from calibreport.core.bundle import BUNDLE, CACHE_FOLDER
from calibreport.core.errors import StudyError
from calibreport.core.files import fingerprint

MANUSCRIPT, CONFIG, HOOK = "report.qmd", "_quarto.yml", "_calibreport.py"
BUILD = f"{CACHE_FOLDER}/build"
"""Relative to the Quarto project. `_quarto.yml` names files in it."""
DOCUMENT = f"{CACHE_FOLDER}/document"
ADOPTED = "adopted"
"""The folder of the parts that the author has taken over."""
RESULT_STYLE = "Quoted Result"
"""In Word, of the results that the author's text quotes."""
FORMATS = {"html": "html", "pdf": "typst", "docx": "docx"}
"""Quarto's name for each file extension."""
PACKAGED = {
    MANUSCRIPT: BUNDLE / "templates" / "languages" / "en" / MANUSCRIPT,
    CONFIG: BUNDLE / CONFIG,
    HOOK: BUNDLE / HOOK,
}
"""The files with which a project begins."""
_SIGNS = {MANUSCRIPT: ".generated", CONFIG: HOOK}
"""What each file holds if it was written for calibreport, and not for another Quarto project."""
_FILE_NAME = re.compile(r"""[\w./-]+\.\w+|(?<=["'(<])[^"'()<>\n]+\.\w+(?=["')>])|(?<=: )[\w ./-]+\.\w+""")


def read_text(path: Path) -> str:
    """The text of a project's file. Quarto reads these as UTF-8, so a guess at another encoding would not hold."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise StudyError(str(path), "the text is not UTF-8", "Save it as UTF-8.") from None


def mentioned_files(home: Path, starts: list[Path]) -> list[Path]:
    """The files that the manuscript and its settings name, such as a bibliography, pictures and included text."""
    mentioned: list[Path] = []
    pending = list(starts)
    while pending:
        for name in _FILE_NAME.findall(read_text(pending.pop())):
            if name == HOOK:
                continue
            path = home / name
            outside = Path(name).is_absolute() or any(part.startswith(".calibreport") for part in Path(name).parts)
            if not outside and len(name) < 250 and path not in (*mentioned, *starts) and path.is_file():
                mentioned.append(path)
                if path.suffix in (".qmd", ".md"):
                    pending.append(path)
    return mentioned


def manuscript_text(file: Path) -> str:
    """The author's text, with any that it includes."""
    text = read_text(file)
    included = re.findall(r"""\{\{< *include +["']?([^"'>]+?)["']? *>\}\}""", text)
    return "\n".join([text, *(read_text(file.parent / name) for name in included if (file.parent / name).is_file())])


def stage(home: Path, scratch: Path) -> Path:
    """Copy the project at `home` below `scratch`, with the packaged files for any that it lacks."""
    authored = [home / name for name, sign in _SIGNS.items() if _has(home / name, sign)]
    # Some folders deep, so that a path such as ../library.bib stays inside the scratch folder.
    project = scratch.joinpath(*["up"] * 4, "study")
    project.mkdir(parents=True)
    for name in (MANUSCRIPT, CONFIG):
        shutil.copyfile(home / name if home / name in authored else PACKAGED[name], project / name)
    for path in mentioned_files(home, [*authored, *(home / ADOPTED).glob("*.md")]):
        target = (project / path.relative_to(home)).resolve()
        if target.is_relative_to(scratch) and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    if authored and (home / "_extensions").is_dir():
        shutil.copytree(home / "_extensions", project / "_extensions", dirs_exist_ok=True)
    (project / HOOK).write_text("# Everything is prepared already.\n", encoding="utf-8")
    return project


def own_manuscript(home: Path) -> Path | None:
    """The author's manuscript, if `home` holds one with generated parts."""
    return home / MANUSCRIPT if _has(home / MANUSCRIPT, _SIGNS[MANUSCRIPT]) else None


def _has(path: Path, sign: str) -> bool:
    return path.is_file() and sign in read_text(path)


def text_digest(project: Path, build: Path, manuscripts: list[str]) -> str:
    """A digest of all that decides a report's words and looks, apart from the results."""
    sources = [project / name for name in (*manuscripts, CONFIG)]
    generated = [build / "parts", build / "tables", build / "metadata.yml", build / "words.json"]
    return fingerprint(*sources, *mentioned_files(project, sources), *generated)[:16]
