"""An adopted part's files, its text with the present results, and what in it is out of date."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from calibreport.core.errors import StudyError
from calibreport.report.adopted.typed import LITERAL, Copy, Number, numbers_in, unsafe_copies, untraced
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


class Look(BaseModel):
    """What was generated when the author last looked, besides the text."""

    results: str
    """A digest of the results."""
    numbers: list[Number]
    """The part's numbers, and any earlier ones of which the author's text still holds a copy."""
    superseded: list[str] = []
    """The sentences that only earlier results gave, and that the author's text still held."""


class Present(NamedTuple):
    """What the present results give for one part."""

    text: str
    """The generated text, with keys in the place of its numbers."""
    values: Mapping[str, str]
    results: str
    """A digest of the results."""


class Files(NamedTuple):
    own: Path
    original: Path
    """The generated text when the author last looked."""
    look: Path


def files_of(home: Path, part: str) -> Files:
    original = home / ADOPTED / "as-generated" / f"{part}.md"
    return Files(home / ADOPTED / f"{part}.md", original, original.with_suffix(".json"))


def for_the_author(generated: str) -> str:
    """A part with its keys, as a file that is easy to edit."""
    pieces = _MATHS.split(SLOT.sub(r'::: {.display of="\1"}\n:::', generated))
    return (
        "".join(piece if position % 2 else _NEEDLESS.sub(r"\1", piece) for position, piece in enumerate(pieces)) + "\n"
    )


def _sentences(markdown: str, values: Mapping[str, str]) -> list[str]:
    prose = SLOT.sub("", _PLACE.sub("", markdown))
    text = as_read(QUOTED.sub(lambda match: escape(values.get(match[1], "…")), prose))
    return [
        " ".join(sentence.split()) for sentence in re.split(r"(?<=[\w)%…]\.) (?=[A-Z@])|\n\n", text) if sentence.strip()
    ]


def _resolved(markdown: str, values: Mapping[str, str]) -> str:
    """The text with each key's value, or with a marker that cannot be overlooked."""

    def in_text(match: re.Match[str]) -> str:
        return styled(values[match[1]]) if match[1] in values else f"**{escape(f'[no result for {match[1]}]')}**"

    def in_maths(match: re.Match[str]) -> str:
        return re.sub(r"(?<!\\)%", r"\\%", values[match[1]]) if match[1] in values else r"\textbf{[no result]}"

    return "".join(
        QUOTED.sub(in_maths if position % 2 else in_text, piece)
        for position, piece in enumerate(_MATHS.split(markdown))
    )


def _described(copy: Copy) -> str:
    typed, successor = copy.typed, copy.successor
    if successor is None:
        return f"“{typed.in_words()}” holds {typed.text}, which is no longer generated."
    state = "will not follow the results" if typed.agrees_with(successor) else f"is now {successor.text}"
    return f"“{typed.in_words()}” holds {typed.text}, which {state}. Its key is {{{{< meta {successor.key} >}}}}"


@dataclass(frozen=True)
class Adopted:
    """The author's `text` for a part, and what was generated when they last looked."""

    part: str
    text: str
    original: str | None
    look: Look | None

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(QUOTED.findall(uncommented(self.text))))

    def filled(self, generated: str, values: Mapping[str, str]) -> str:
        """The author's text with the present results and the blocks of `generated`. One with no place comes last."""
        text = _resolved(uncommented(self.text), values)
        blocks = SLOT.findall(generated)
        text = _PLACE.sub(lambda match: f"\x02{match[1]}\x02" if match[1] in blocks else "", text.strip())
        return "\n\n".join([text, *(f"\x02{label}\x02" for label in blocks if label not in SLOT.findall(text))])

    def _changes(self, now: Present) -> Iterator[tuple[str, str]]:
        """The sentences that "was" and "now" generated, where they differ beyond their live numbers."""
        before, after = _sentences(self.original or "", now.values), _sentences(now.text, now.values)
        lines = difflib.unified_diff(before, after, n=0)
        return (("was" if line[0] == "-" else "now", line[1:]) for line in list(lines)[2:] if line[0] != "@")

    def _generated_numbers(self, now: Present) -> tuple[list[Number], list[Number]]:
        """The part's numbers when the author last looked, and its present ones."""
        earlier = numbers_in(self.original or "", {})
        if self.look:  # Every computed number had a key, so a plain "1" or "two" was only a word.
            earlier = [*self.look.numbers, *(number for number in earlier if not number.small)]
        return earlier, numbers_in(for_the_author(now.text), now.values)

    def _copies(self, now: Present) -> Iterator[Copy]:
        return unsafe_copies(uncommented(self.text), *self._generated_numbers(now))

    def _has_other_results(self, now: Present) -> bool:
        return self.look is not None and self.look.results != now.results

    def _still_held(self, sentences: Iterable[str], now: Present) -> list[str]:
        """The sentences that the author's text holds word for word, though they are no longer generated."""
        authored = _sentences(uncommented(self.text), {})
        generated = _sentences(now.text, {})
        return [sentence for sentence in dict.fromkeys(sentences) if sentence in authored and sentence not in generated]

    def fault(self, now: Present) -> str:
        """Why the part must not be submitted, and what to do. Empty if it is up to date."""
        again = f"`calibreport adopt STUDY {self.part}`"
        new_text = f"{ADOPTED}/as-generated/{self.part}.md"
        lines = []
        if self.original is None:
            advice = f"Read it against the results, and then run {again}."
            lines += [f"It cannot be checked, as {new_text} is missing. {advice}"]
        elif changes := [f"  {when}: {sentence}" for when, sentence in self._changes(now)]:
            lines += ["The part that it replaces would now say something else:", *changes]
            lines += [f"Run {again} to say that you have looked, and bring your text up to date from {new_text}."]
        held = self._still_held(self.look.superseded, now) if self.look else []
        if held:
            lines += ["It keeps sentences that only earlier results gave:", *(f"  {sentence}" for sentence in held)]
            lines += [f"Replace each from {new_text}. If one is still true, say it in your own words."]
        if dead := [f"  {key}" for key in self.keys if key not in now.values]:
            lines += ["It quotes results that do not exist:", *dead]
            lines += [f"Replace or remove each. {again} puts the present keys in {new_text}."]
        copies = list(self._copies(now))
        if copies:
            lines += [
                "It has generated numbers as plain text:",
                *dict.fromkeys(f"  {_described(copy)}" for copy in copies),
            ]
            lines += [f"Replace or remove each. Write a number of your own as [12]{{.{LITERAL}}}."]
        if self._has_other_results(now):
            earlier, present = self._generated_numbers(now)
            typed = untraced(uncommented(self.text), [*earlier, *present, *(copy.typed for copy in copies)])
            if places := dict.fromkeys(f"  “{number.in_words()}”" for number in typed):
                lines += ["The results have changed, and it has typed numbers that cannot follow them:", *places]
                lines += [f"Give each its key, or check it and run {again}. Mark any other as [12]{{.{LITERAL}}}."]
        return "\n  ".join([f"{ADOPTED}/{self.part}.md is out of date.", *lines]) if lines else ""

    def renew(self, files: Files, now: Present) -> None:
        """Records that the author has looked. That excuses no outdated number or sentence that was generated."""
        text = for_the_author(now.text)
        outdated = [source for copy in self._copies(now) for source in copy.outdated]
        live = [number for number in numbers_in(text, now.values) if number.key]
        superseded = list(self.look.superseded) if self.look else []
        # With the same results, a sentence that is no longer generated was only worded otherwise, and is still true.
        if self._has_other_results(now):
            superseded += _sentences(self.original or "", {})
        numbers = list(dict.fromkeys([*live, *outdated]))
        look = Look(results=now.results, numbers=numbers, superseded=self._still_held(superseded, now))
        files.original.parent.mkdir(parents=True, exist_ok=True)
        files.look.write_text(look.model_dump_json(), encoding="utf-8")
        files.original.write_text(text, encoding="utf-8")

    def kept_sentences(self, now: Present) -> list[str]:
        """The sentences that were generated when the author last looked, are no longer, and are still in the text."""
        return self._still_held(_sentences(self.original or "", {}), now)


def _read_look(file: Path) -> Look | None:
    try:
        return Look.model_validate_json(file.read_bytes()) if file.is_file() else None
    except ValidationError:
        hint = (
            f"Restore it. Or delete it, check each number that is typed in {ADOPTED}/{file.stem}.md, and adopt again."
        )
        raise StudyError(str(file), "the file is damaged", hint) from None


def adopted_in(home: Path) -> dict[str, Adopted]:
    """The parts that the author of the study in `home` has adopted, by name."""
    adopted = {}
    for part in sorted(path.stem for path in (home / ADOPTED).glob("*.md") if path.stem not in NOT_PROSE):
        authored, original, look = files_of(home, part)
        generated = read_text(original) if original.is_file() else None
        adopted[part] = Adopted(part, read_text(authored), generated, _read_look(look))
    return adopted
