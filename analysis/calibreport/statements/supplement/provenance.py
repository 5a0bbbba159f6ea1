"""How the data files were read, and what identifies the data and the software."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from calibreport.results.data_steps import FileFacts, TableStep
from calibreport.statements.base import BREAK, Heading, Items, Sample, Say, Table
from calibreport.statements.paper import Paper

_DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", " ": "space"}
_ENCODINGS = {"cp1252": "Windows-1252", "utf-8-sig": "UTF-8"}
"""The standard names of the encodings whose names in Python differ by more than case."""


def _form(file: FileFacts) -> Say:
    if file.format == "text":
        encoding = _ENCODINGS.get(file.encoding, file.encoding.upper())
        delimiter = _DELIMITERS.get(file.delimiter, "other")
        return Say("supplement_provenance.text", delimiter=delimiter, encoding=encoding)
    if file.format == "Excel":
        return Say("supplement_provenance.sheet", sheet=file.sheet)
    return Say("supplement_provenance.other_form", code=file.format)


def _of_layout(file: FileFacts, unnamed_columns: int) -> Iterator[Say]:
    """What was done about a file's encoding, header and stray rows."""
    if file.encoding_guessed:
        yield Say("supplement_provenance.guessed")
    if file.header_rows > 1:
        yield Say("supplement_provenance.header", rows=file.header_rows)
    if file.merged_cells:
        yield Say("supplement_provenance.merged", cells=file.merged_cells)
    if file.hidden_columns:
        yield Say("supplement_provenance.hidden", columns=file.hidden_columns)
    counts = {
        "title_rows": file.title_rows,
        "empty_rows": file.empty_rows,
        "note_rows": file.note_rows,
        "unnamed_columns": unnamed_columns,
    }
    if skipped := [Say(f"supplement_provenance.{name}", count=count) for name, count in counts.items() if count]:
        yield Say("supplement_provenance.skipped", entries=skipped)


def _summed(tallies: Sequence[dict[str, dict[str, int]]]) -> dict[str, dict[str, int]]:
    """For each column, the cells that held each text, over all the parts of a file."""
    summed: dict[str, Counter[str]] = defaultdict(Counter)
    for tally in tallies:
        for column, cells in tally.items():
            summed[column].update(cells)
    return dict(summed)


def _of_cells(parts: Sequence[TableStep]) -> Iterator[Say]:
    """How the cells of one file were read. The design may have divided it into several `parts`."""
    if any(part.decimal_comma for part in parts):
        yield Say("supplement_provenance.decimal_comma")
    if missing := _summed([part.read_as_missing for part in parts]):
        entries = [
            Say("supplement_provenance.spelling", column=column, texts=list(cells), cells=sum(cells.values()))
            for column, cells in missing.items()
        ]
        yield Say("supplement_provenance.read_as_missing", entries=entries)
    if respelled := list(dict.fromkeys(column for part in parts for column in part.respelled)):
        cells = sum(count for part in parts for count in part.respelled.values())
        yield Say("supplement_provenance.respelled", columns=respelled, cells=cells)
    if typed := _summed([part.typed_units for part in parts]):
        entries = [
            Say("supplement_provenance.typed_unit", column=column, text=next(iter(cells)), cells=sum(cells.values()))
            for column, cells in typed.items()
        ]
        yield Say("supplement_provenance.typed_units", entries=entries)
    if percentages := list(dict.fromkeys(column for part in parts for column in part.percentages)):
        yield Say("supplement_provenance.percentages", columns=percentages)


def _files(paper: Paper) -> Iterator[tuple[Sample, FileFacts, list[Say]]]:
    """Each file's rows, its facts, and the remarks on how it was read."""
    steps = paper.steps
    unnamed = len(steps.predictors.unnamed) if steps.predictors else 0
    layout = [*_of_layout(steps.data.file, unnamed)]
    if steps.division:
        yield Sample("all"), steps.data.file, [*layout, *_of_cells([steps.data, *steps.externals])]
        return
    yield paper.development, steps.data.file, [*layout, *_of_cells([steps.data])]
    for step in steps.externals:
        sample = Sample("external", [step.name] if step.name else [])
        yield sample, step.file, [*_of_layout(step.file, 0), *_of_cells([step])]


def provenance(paper: Paper) -> Items:
    """Files of one form share a sentence, unless there is more to say of one of them."""
    yield Heading("sec-provenance", Say("supplement_provenance.heading"), 2, ["unnumbered"])

    def alike(file: tuple[Sample, FileFacts, list[Say]]) -> object:
        sample, facts, remarks = file
        return sample if remarks else (facts.format, facts.encoding, facts.delimiter, facts.sheet)

    for _, run in itertools.groupby(_files(paper), alike):
        samples, facts, remarks = zip(*run, strict=True)
        yield Say("supplement_provenance.read", samples=samples, form=_form(facts[0]))
        yield from remarks[0]
        yield BREAK
    caption = [Say("supplement_provenance.caption")]
    yield Table("stbl-provenance", "provenance", paper.scope, caption)
