"""Generated parts that the author has taken over. Their results stay live, and their tables and figures generated."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from calibreport.report.inline import resolved, with_keys
from calibreport.report.markdown import as_read
from calibreport.report.outline import uncommented
from calibreport.report.project import ADOPTED, read_text
from calibreport.report.view import View

SLOT = re.compile("\x02([\\w-]+)\x02")
"""Stands for a table, a figure or another block in a part's text."""
NOT_PROSE = ("byline", "supplement", "checklist")

_PLACE = re.compile(r"""^:::+ *\{\.display +of=["']?([\w-]+)["']? *\}\s*\n:::+ *$""", re.MULTILINE)
_NEEDLESS = re.compile(r"(?<!\\)\\([,.;:%()=/?-])(?!\\\1|\])")


def files_of(home: Path, part: str) -> tuple[Path, Path]:
    """The author's text, and the generated one from which it began."""
    return home / ADOPTED / f"{part}.md", home / ADOPTED / "as-generated" / f"{part}.md"


def for_the_author(view: View, marked: str) -> str:
    """A part that a live `Printer` helped to fill, as a file that is easy to edit."""
    text = SLOT.sub(r'::: {.display of="\1"}\n:::', with_keys(view, marked))
    pieces = re.split(r"((?<!\\)\$\$?.*?\$\$?)", text)
    return "".join(piece if at % 2 else _NEEDLESS.sub(r"\1", piece) for at, piece in enumerate(pieces)) + "\n"


def _sentences(markdown: str) -> list[str]:
    text = as_read(SLOT.sub("", _PLACE.sub("", markdown)))
    return [
        " ".join(sentence.split()) for sentence in re.split(r"(?<=[\w)%]\.) (?=[A-Z@])|\n\n", text) if sentence.strip()
    ]


@dataclass(frozen=True)
class Adopted:
    part: str
    text: str
    original: str | None

    def filled(self, generated: str, known: Mapping[str, str]) -> str:
        """With the present results, and with the blocks of `generated`. One that has no place comes last."""
        text = resolved(uncommented(self.text), known, f"{ADOPTED}/{self.part}.md")
        blocks = SLOT.findall(generated)
        text = _PLACE.sub(lambda match: f"\x02{match[1]}\x02" * (match[1] in blocks), text.strip())
        return "\n\n".join([text, *(f"\x02{label}\x02" for label in blocks if label not in SLOT.findall(text))])

    def notice(self, generated: str, known: Mapping[str, str]) -> str:
        """What the part would now say differently, beyond the results that are live."""
        start, again = f"{ADOPTED}/{self.part}.md", f"`calibreport adopt STUDY {self.part}`"
        if self.original is None:
            return f"{start} cannot be checked against the generated text. Read it, and then run {again}."
        lines = difflib.unified_diff(_sentences(resolved(self.original, known)), _sentences(generated), n=0)
        changes = [f"  {'was' if line[0] == '-' else 'now'}: {line[1:]}" for line in list(lines)[2:] if line[0] != "@"]
        ending = f"Bring your text up to date. {again} ends this warning, and keeps the new text in as-generated/."
        return "\n".join([f"{start} replaces a part that would now say something else.", *changes, ending]) * bool(
            changes
        )


def adopted_in(home: Path) -> dict[str, Adopted]:
    found = {}
    for part in sorted(path.stem for path in (home / ADOPTED).glob("*.md")):
        own, original = files_of(home, part)
        found[part] = Adopted(part, read_text(own), read_text(original) if original.is_file() else None)
    return {part: one for part, one in found.items() if part not in NOT_PROSE}
