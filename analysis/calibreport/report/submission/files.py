"""Cuts the rendered manuscript into a submission's files. Rendering to Word leaves it in `DOCUMENT`."""

import json
import shutil
import string
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from calibreport.core.bundle import BUNDLE
from calibreport.core.errors import StudyError, listing, warn
from calibreport.report.project import BUILD, DOCUMENT
from calibreport.report.quarto import check_settled
from calibreport.report.submission.document import Element, Masker
from calibreport.report.submission.matching import Names
from calibreport.report.submission.sections import ANONYMOUS, IDENTIFYING, Sections, mark_sections

_PIECES = {"manuscript": True, "supplement": True, "title-page": False, "checklist": False}
"""The Word files of a submission, and whether each is a PDF too."""
_SPACED = ("Normal", "Body Text", "First Paragraph", "Compact", "Bibliography", "Image Caption", "Abstract")


def _run(program: str, project: Path, *arguments: str) -> str:
    answer = subprocess.run(
        [program, *arguments], cwd=project, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if answer.returncode:
        fault = f"its files could not be made:\n{answer.stderr.strip()[:1500]}"
        raise StudyError("report.submission", fault, "\nThe last report is unchanged.")
    check_settled(answer.stderr)
    return answer.stdout


def _double_space(file: Path) -> None:
    """Double-spaces a Word file and numbers its lines. Tables set their own spacing."""
    import docx
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn
    from docx.shared import Pt

    document = docx.Document(str(file))
    for style in document.styles:
        if style.name in _SPACED:
            style.paragraph_format.line_spacing = 2.0
            style.font.size = Pt(11)
    for section in (section._sectPr for section in document.sections):
        numbers = OxmlElement("w:lnNumType", {qn("w:countBy"): "1", qn("w:restart"): "continuous"})
        section.remove_all("w:lnNumType")
        later = ("pgNumType", "cols", "formProt", "vAlign", "noEndnote", "titlePg", "textDirection", "bidi", "docGrid")
        section.insert_element_before(numbers, *(f"w:{name}" for name in later))
    document.save(str(file))


def _figures(sources: list[list[str]], project: Path, exports: Mapping[str, Path]) -> dict[str, Path]:
    """The figures' files by their names for the journal: ours as TIFF and PDF, and the author's as they are."""
    files: dict[str, Path] = {}
    for number, paths in enumerate(sources, 1):
        for path, letter in zip(map(Path, paths), string.ascii_lowercase, strict=False):
            names = [f"figures/{path.stem}.{extension}" for extension in ("tiff", "pdf")]
            ours = [exports[name] for name in names if name in exports]
            stem = f"Figure{number}{letter}" if len(paths) > 1 else f"Figure{number}"
            files |= {stem + file.suffix: file for file in ours or [project / path]}
    return files


def _write_sources(folder: Path, names: Names) -> Sections:
    """Writes what Pandoc cuts: `named.json`, with its identifying sections marked, and the same as `masked.json`."""
    document: Element = json.loads((folder / "document.json").read_bytes())
    sections = mark_sections(document)
    (folder / "named.json").write_text(json.dumps(document), encoding="utf-8")
    Masker(names).mask([document["meta"].get("title"), document["blocks"]])
    (folder / "masked.json").write_text(json.dumps(document), encoding="utf-8")
    return sections


def _text_without_references(file: Path) -> str:
    """The text of a Word file's body, with its tables."""
    import docx

    paragraphs = docx.Document(str(file)).element.xpath("//w:p[not(w:pPr/w:pStyle/@w:val='Bibliography')]")
    return "\n".join(paragraph.text for paragraph in paragraphs)


def _blinding_notices(sections: Sections, names: Names, blinded: list[Path]) -> Iterator[str]:
    """What has moved, and what the author must judge in the `blinded` Word files."""
    if moved := sections.identifying:
        yield (
            f"For blinded review, these sections moved to the title page: {listing(moved, len(moved))}. "
            f"Put {{.{IDENTIFYING}}} after a heading to move its section too, or {{.{ANONYMOUS}}} to keep it."
        )
    if sections.doubtful:
        yield (
            f"These sections stay in the blinded files: {listing(sections.doubtful)}. Put {{.{IDENTIFYING}}} after the "
            f"heading of one that could identify you, and {{.{ANONYMOUS}}} after the others."
        )
    if left := names.doubtful_in("\n".join(map(_text_without_references, blinded))):
        yield (
            f"The blinded files still hold {listing(left, len(left))}. Alone, a word from the name of an author, a "
            "place or a funder may mean something else, so it is not masked. Reword it where it could identify you."
        )


class SubmissionError(StudyError):
    """The report was written, but not the submission."""


class Submission(NamedTuple):
    files: dict[str, Path]
    """The files, by their names in the output folder."""
    notices: list[str]
    stale: list[str]
    """What is out of date in the adopted parts. If anything is, the submission is refused, and has no files."""

    @property
    def withdrawn(self) -> tuple[str, ...]:
        """What an earlier render left in the output folder that must no longer look current."""
        return ("submission/",) if self.stale else ()

    def conclude(self, out: Path, notices: list[str]) -> None:
        """Once the report is in `out`, gives the render's `notices` and its own, and last of all any refusal."""
        warn(notice for notice in [*notices, *self.notices] if notice not in self.stale)
        if self.stale:
            fault = f"the submission is refused, and only the report was written to {out}"
            raise SubmissionError("report.submission", fault, "".join(f"\n{reason}" for reason in self.stale))


def make_submission(program: str, project: Path, exports: Mapping[str, Path]) -> Submission:
    """The submission. It has no files unless they were asked for, and Word was rendered."""
    folder = project / DOCUMENT
    if not (folder / "document.json").is_file():
        return Submission({}, [], [])
    asked = json.loads((project / BUILD / "submission.json").read_bytes())
    if asked["stale"]:
        return Submission({}, [], asked["stale"])
    names = Names(**asked["names"])
    sections = _write_sources(folder, names)
    # A journal's Word template serves the submission too, but one from the author's institution could unblind it.
    if asked["blind"]:
        template = f"{DOCUMENT}/reference.docx"
        shutil.copyfile(BUNDLE / "templates" / "quarto" / "reference.docx", project / template)
    else:
        template = (folder / "template.txt").read_text("utf-8") or f"{BUILD}/reference.docx"
    files: dict[str, Path] = {}
    for piece, also_pdf in _PIECES.items():
        if piece in asked["absent"]:
            continue
        source = "named.json" if piece == "title-page" else "masked.json"
        pandoc = ["pandoc", f"{DOCUMENT}/{source}", f"--metadata=piece={piece}", "--wrap=none"]
        pandoc += [f"--lua-filter={BUILD}/{name}.lua" for name in ("submission", "finish")]
        said = _run(program, project, *pandoc, f"--reference-doc={template}", f"--output={DOCUMENT}/{piece}.docx")
        files[f"{piece}.docx"] = folder / f"{piece}.docx"
        if piece == "manuscript":
            _double_space(folder / "manuscript.docx")
            files |= _figures(json.loads(said), project, exports)
        if also_pdf:
            _run(program, project, *pandoc, f"--template={BUILD}/submission.typ", f"--output={DOCUMENT}/{piece}.typ")
            _run(program, project, "typst", "compile", "--root=.", f"{DOCUMENT}/{piece}.typ")
            files[f"{piece}.pdf"] = folder / f"{piece}.pdf"
    blinded = [path for name, path in files.items() if name.endswith(".docx") and name != "title-page.docx"]
    notices = list(_blinding_notices(sections, names, blinded)) if asked["blind"] else []
    return Submission({f"submission/{name}": path for name, path in files.items()}, notices, [])
