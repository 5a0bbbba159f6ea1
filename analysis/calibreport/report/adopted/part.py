"""An adopted part's files, its text with the present results, and what in it is out of date."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from calibreport.core.errors import StudyError
from calibreport.report.adopted.typed import LITERAL, Copy, Number, numbers_in, unsafe_copies
from calibreport.report.inline import styled
from calibreport.report.markdown import as_read, escape
from calibreport.report.outline import QUOTED, uncommented
from calibreport.report.project import ADOPTED, read_text

SLOT = re.compile("\x02([\\w-]+)\x02")
"""Stands for a table, a figure or another block in a part's text."""
NOT_PROSE = ("byline", "supplement", "checklist")

_PLACE = re.compile(r"""^:::+ *\{\.display +of=["']?([\w-]+)["']? *\}\s*\n:::+ *$""", re.MULTILINE)
_NEEDLESS = re.compile(r"(?<!\\)\\([,.;:%()=/?-])(?!\\\1|\])")
_MATHS = re.compile(r"((?<!\\)\$\$.+?\$\$|(?<!\\)\$(?!\s)[^$]+?(?<![\s\\])\$(?!\d))", re.DOTALL)
_NUMBERS = TypeAdapter(list[Number])


class Files(NamedTuple):
    own: Path
    original: Path
    """The generated text when the author last looked."""
    numbers: Path
    """Its numbers at that time, and any earlier ones of which the author's text still holds a copy."""


def files_of(home: Path, part: str) -> Files:
    original = home / ADOPTED / "as-generated" / f"{part}.md"
    return Files(home / ADOPTED / f"{part}.md", original, original.with_suffix(".json"))


def for_the_author(generated: str) -> str:
    """A part with its keys, as a file that is easy to edit."""
    pieces = _MATHS.split(SLOT.sub(r'::: {.display of="\1"}\n:::', generated))
    return "".join(piece if at % 2 else _NEEDLESS.sub(r"\1", piece) for at, piece in enumerate(pieces)) + "\n"


def _sentences(markdown: str, values: Mapping[str, str]) -> list[str]:
    prose = SLOT.sub("", _PLACE.sub("", markdown))
    text = as_read(QUOTED.sub(lambda match: escape(values.get(match[1], "…")), prose))
    return [
        " ".join(sentence.split()) for sentence in re.split(r"(?<=[\w)%…]\.) (?=[A-Z@])|\n\n", text) if sentence.strip()
    ]


def _resolved(markdown: str, values: Mapping[str, str]) -> str:
    """With each key's value, or a marker that cannot be overlooked."""

    def in_text(match: re.Match[str]) -> str:
        return styled(values[match[1]]) if match[1] in values else f"**{escape(f'[no result for {match[1]}]')}**"

    def in_maths(match: re.Match[str]) -> str:
        return re.sub(r"(?<!\\)%", r"\\%", values[match[1]]) if match[1] in values else r"\textbf{[no result]}"

    return "".join(
        QUOTED.sub(in_maths if at % 2 else in_text, piece) for at, piece in enumerate(_MATHS.split(markdown))
    )


def _described(copy: Copy) -> str:
    typed, successor = copy.typed, copy.successor
    if successor is None:
        return f"“{typed.in_words()}” holds {typed.text}, which is no longer generated."
    state = "will not follow the results" if typed.agrees_with(successor) else f"is now {successor.text}"
    return f"“{typed.in_words()}” holds {typed.text}, which {state}. Its key is {{{{< meta {successor.key} >}}}}"


@dataclass(frozen=True)
class Adopted:
    """In the methods, `generated` is the present part with its keys, and `values` has the value of each key."""

    part: str
    text: str
    original: str | None
    numbers: list[Number] | None
    """What `Files.numbers` holds, if it exists."""

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(QUOTED.findall(uncommented(self.text))))

    def filled(self, generated: str, values: Mapping[str, str]) -> str:
        """With the present results, and with the blocks of `generated`. One that has no place comes last."""
        text = _resolved(uncommented(self.text), values)
        blocks = SLOT.findall(generated)
        text = _PLACE.sub(lambda match: f"\x02{match[1]}\x02" * (match[1] in blocks), text.strip())
        return "\n\n".join([text, *(f"\x02{label}\x02" for label in blocks if label not in SLOT.findall(text))])

    def _changes(self, generated: str, values: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        """The sentences that "was" and "now" generated, where they differ beyond their live numbers."""
        lines = difflib.unified_diff(_sentences(self.original or "", values), _sentences(generated, values), n=0)
        return (("was" if line[0] == "-" else "now", line[1:]) for line in list(lines)[2:] if line[0] != "@")

    def _copies(self, generated: str, values: Mapping[str, str]) -> Iterator[Copy]:
        earlier = numbers_in(self.original or "", {})
        if self.numbers is not None:  # Every computed number had a key, so a plain "1" or "two" was only a word.
            earlier = [*self.numbers, *(one for one in earlier if not one.small)]
        return unsafe_copies(uncommented(self.text), earlier, numbers_in(for_the_author(generated), values))

    def kept_sentences(self, generated: str, values: Mapping[str, str]) -> list[str]:
        """Those that are no longer generated, and that the author's text holds word for word."""
        own, present = _sentences(uncommented(self.text), values), _sentences(generated, values)
        return [one for one in _sentences(self.original or "", values) if one in own and one not in present]

    def fault(self, generated: str, values: Mapping[str, str]) -> str:
        """Why the part must not be submitted, and what to do. Empty if it is up to date."""
        again, new = f"`calibreport adopt STUDY {self.part}`", f"{ADOPTED}/as-generated/{self.part}.md"
        lines = []
        if self.original is None:
            lines += [f"It cannot be checked, as {new} is missing. Read it against the results, and then run {again}."]
        elif changes := [f"  {when}: {sentence}" for when, sentence in self._changes(generated, values)]:
            lines += ["The part that it replaces would now say something else:", *changes]
            lines += [f"Run {again} to say that you have looked, and bring your text up to date from {new}."]
        if dead := [f"  {key}" for key in self.keys if key not in values]:
            lines += ["It quotes results that do not exist:", *dead]
            lines += [f"Replace or remove each. {again} puts the present keys in {new}."]
        if copies := dict.fromkeys(f"  {_described(copy)}" for copy in self._copies(generated, values)):
            lines += ["It has generated numbers as plain text:", *copies]
            lines += [f"Replace or remove each. Write a number of your own as [12]{{.{LITERAL}}}."]
        return "\n  ".join([f"{ADOPTED}/{self.part}.md is out of date.", *lines]) if lines else ""

    def renew(self, files: Files, generated: str, values: Mapping[str, str]) -> None:
        """Records that the author has looked. That excuses no typed number which has changed."""
        text = for_the_author(generated)
        outdated = [source for copy in self._copies(generated, values) for source in copy.outdated]
        live = [number for number in numbers_in(text, values) if number.key]
        files.original.parent.mkdir(parents=True, exist_ok=True)
        files.numbers.write_bytes(_NUMBERS.dump_json(list(dict.fromkeys([*live, *outdated]))))
        files.original.write_text(text, encoding="utf-8")


def _read_numbers(file: Path) -> list[Number] | None:
    try:
        return _NUMBERS.validate_json(file.read_bytes()) if file.is_file() else None
    except ValidationError:
        hint = (
            f"Restore it. Or delete it, check each number that is typed in {ADOPTED}/{file.stem}.md, and adopt again."
        )
        raise StudyError(str(file), "the file is damaged", hint) from None


def adopted_in(home: Path) -> dict[str, Adopted]:
    found = {}
    for part in sorted(path.stem for path in (home / ADOPTED).glob("*.md") if path.stem not in NOT_PROSE):
        own, original, numbers = files_of(home, part)
        generated = read_text(original) if original.is_file() else None
        found[part] = Adopted(part, read_text(own), generated, _read_numbers(numbers))
    return found
