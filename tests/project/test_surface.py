"""The public surface. Nothing that a release listed may go, and nothing becomes public without being listed."""

import inspect
import json
import re

import calibreport
from calibreport import calibrators, measures
from calibreport.cli import commands
from calibreport.results.contents import TABLES
from calibreport.study.schema import schema_text
from helpers import ROOT

LISTS = (ROOT / "tests" / "fixtures").glob("surface-*.txt")
LISTED = {line for file in LISTS for line in file.read_text(encoding="utf-8").splitlines()}


def arguments(function):
    """Each with its position, unless it has none, and its default."""
    for at, one in enumerate(inspect.signature(function).parameters.values()):
        default = "" if one.default is one.empty else f"={one.default!r}"
        yield f"{'*' if one.kind is one.KEYWORD_ONLY else at} {one.name}{default}"


def in_python():
    for module in (calibreport, calibrators, measures):
        for name in module.__all__:
            path, value = f"{module.__name__}.{name}", getattr(module, name)
            yield path
            if name not in ("Analysis", "StudyError"):
                yield from (f"{path}({argument})" for argument in arguments(value))
    yield from (f"calibreport.Analysis.{name}" for name in vars(calibreport.Analysis) if not name.startswith("_"))
    for name in ("final", "save"):
        yield from (f"calibreport.Analysis.{name}({one})" for one in arguments(getattr(calibreport.Analysis, name)))


def on_the_command_line():
    for name, command in commands.commands.items():
        yield f"command {name}"
        yield from (f"command {name} {option}" for parameter in command.params for option in parameter.opts)


def in_files():
    schema = json.loads(schema_text())
    for section, keys in {"Study": schema, **schema["$defs"]}.items():
        for key, rule in keys.get("properties", {}).items():
            yield f"key {section}.{key}"
            for choices in re.findall(r'"(?:enum": \[([^]]*)|const": ("[^"]*"))', json.dumps(rule)):
                yield from (f"key {section}.{key}: {value}" for value in json.loads(f"[{''.join(choices)}]"))
    for name, table in TABLES.items():
        columns = table.columns.removesuffix(" horizon").split()
        yield from (f"column {name} {at} {column}" for at, column in enumerate(columns))


SURFACE = {*in_python(), *on_the_command_line(), *in_files()}


def test_nothing_that_was_released_has_gone():
    assert sorted(LISTED - SURFACE) == []


def test_nothing_is_public_by_accident():
    assert sorted(SURFACE - LISTED) == []


def test_the_reference_names_every_command_and_python_name():
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    names = [*calibreport.__all__, *calibrators.__all__, *measures.__all__, *TABLES]
    assert [name for name in [*names, *(f"calibreport {one}" for one in commands.commands)] if name not in page] == []
