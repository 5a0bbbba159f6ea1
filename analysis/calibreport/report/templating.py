"""The dialect of Jinja in which the Markdown templates are written.

In a template, a blank line ends a paragraph and all other white space is one space, so it may be indented freely.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

from calibreport.report import grammar
from calibreport.report.adopted.marks import END
from calibreport.report.markdown import escape

BREAK = "\x01"
"""Ends a paragraph in a template's output."""


class _Compiled(jinja2.BytecodeCache):
    """The compiled templates, which the reports of one process share. Compiling takes far longer than filling."""

    kept: ClassVar[dict[str, bytes]] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self.kept.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self.kept[bucket.key] = bucket.bytecode_to_string()


class _Loader(jinja2.FileSystemLoader):
    """Turns each blank line into the end of a paragraph."""

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        source, name, fresh = super().get_source(environment, template)
        return re.sub(r"\n[ \t]*\n", "\n{{ paragraph }}\n", source.replace("\r\n", "\n")), name, fresh


def paragraphs(text: str) -> str:
    """Collapse white space, close up the punctuation that followed a tag, and join "(… 0.9) (Table 1)" into one."""
    text = re.sub(r"[ \t\r\n]+", " ", text)
    text = re.sub(rf"(\d{END}?)\\?\) \((?=@s?(?:tbl|fig)-)", r"\1; ", text)
    blocks = (block.strip() for block in text.split(BREAK))
    return "\n\n".join(re.sub(r"(?<!\\\()(?<=\() | (?=\\?, |[,;:.](?: |$)|\))", "", block) for block in blocks if block)


def _finalize(value: Any) -> Markup:
    """A value as it is printed: escaped, unless it is our own Markdown."""
    if value is None:
        raise jinja2.UndefinedError("a value that does not exist was about to be printed")
    return Markup(value.strip(" \n")) if isinstance(value, Markup) else escape(value)


class Current:
    """Stands for whatever `get` gives at the moment, so that imported macros follow `within`."""

    def __init__(self, get: Callable[[], Any]) -> None:
        self._get = get

    def __getattr__(self, name: str) -> Any:
        return getattr(self._get(), name)


class TaskWords:
    """The macros and values of a task's own templates. Asking for one that the task lacks stops the render."""

    def __init__(self, environment: jinja2.Environment, *tasks: str) -> None:
        self._environment = environment
        self._names = [
            name for task in tasks for name in environment.list_templates() if name.startswith(f"tasks/{task}/")
        ]

    def __getattr__(self, name: str) -> Any:
        for template in self._names:
            module = self._environment.get_template(template).module
            if name in vars(module):
                return getattr(module, name)
        raise AttributeError(name)


def new_environment(folders: list[Path]) -> jinja2.Environment:
    """An environment that knows no results yet. A template in an earlier folder hides one in a later."""
    environment = jinja2.Environment(
        loader=_Loader(folders),
        bytecode_cache=_Compiled(),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        optimized=False,  # Each template runs only twice, so compiling is what costs.
        finalize=_finalize,
        comment_start_string="{##",
        comment_end_string="##}",
    )
    environment.filters |= grammar.FILTERS
    environment.tests["condition"] = lambda term: bool(set(term) & set("<>=≤≥≠"))
    environment.globals |= {"paragraph": Markup(BREAK), "listed": grammar.listed}
    return environment
