"""Turns statements into Markdown, by the macros in a language's `sentences/`.

A macro may be indented freely, since all white space in it is one space. It prints its arguments through the filters
of `grammar.py`, and users' text is escaped unless it is our own `Markup`.
"""

import re
from collections.abc import Collection, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, ClassVar

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

from calibreport.core.errors import StudyError, suggest
from calibreport.report.filters import captions, findings, methods, supplement
from calibreport.report.grammar import Grammar
from calibreport.report.live import Keys
from calibreport.report.markdown import escape
from calibreport.report.view import View
from calibreport.statements.base import IfShown, Say, See

AFTER_AN_UPGRADE = "If you copied a template from an earlier release, copy the packaged one again and redo your edits."


class _Compiled(jinja2.BytecodeCache):
    """The compiled templates, which the reports of one process share. Compiling takes far longer than filling."""

    kept: ClassVar[dict[str, bytes]] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self.kept.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self.kept[bucket.key] = bucket.bytecode_to_string()


class _Loader(jinja2.BaseLoader):
    """Loads a file by its path, with all white space as one space, and none at the ends of a macro."""

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, None]:
        source = re.sub(r"[ \t\r\n]+", " ", Path(template).read_text(encoding="utf-8"))
        return re.sub(r"(\{% macro .*?%\}) ", r"\1", source).replace(" {% endmacro", "{% endmacro"), template, None


class Wording:
    """`known` are the labels that the manuscript defines. With `keys`, each number is printed as its inline key."""

    def __init__(self, view: View, known: Collection[str]) -> None:
        self.keys: Keys | None = None
        self._words = view.words
        self._known = known
        self.grammar = Grammar(view, self._printed, self._number, lambda see: self._shown(see.labels))
        self._macros: dict[str, dict[str, Any]] = {}
        self.environment = jinja2.Environment(
            loader=_Loader(),
            bytecode_cache=_Compiled(),
            undefined=jinja2.StrictUndefined,
            autoescape=True,
            optimized=False,  # Each macro runs only twice, so compiling is what costs.
            finalize=jinja2.pass_context(lambda _, value: self._printed(value)),
            comment_start_string="{##",
            comment_end_string="##}",
        )
        for topic in (captions, findings, methods, supplement):
            self.environment.filters |= topic.filters(self.grammar, view)
        self.environment.filters |= self.grammar.filters
        self.environment.globals |= self.grammar.nouns

    def _shown(self, labels: Iterable[str]) -> list[Markup]:
        return [Markup(f"@{label}") for label in labels if label in self._known]

    def _number(self, text: str, key: str = "") -> Markup:
        return self.keys.shortcode(text, key) if self.keys else escape(text)

    def _printed(self, value: Any) -> Markup:
        if value is None:
            raise jinja2.UndefinedError("a value that does not exist was about to be printed")
        if isinstance(value, Say):
            return self.say(value)
        if isinstance(value, See):
            return self.grammar.see(value)
        if isinstance(value, int | float):
            return self._number(str(value), getattr(value, "inline_key", ""))
        return escape(value)

    def _macro(self, name: str) -> Any:
        """A macro in the study's own templates hides the packaged one of that name."""
        file, _, macro = name.rpartition(".")
        if file not in self._macros:
            paths = (folder / "sentences" / f"{file}.md.j2" for folder in reversed(self._words.folders))
            packaged, *own = (vars(self.environment.get_template(str(path)).module) for path in paths if path.is_file())
            for unknown in (key for macros in own for key in macros if key not in packaged):
                found = f"there is no sentence {unknown!r} to replace"
                raise StudyError(f"sentences/{file}.md.j2", found, suggest(unknown, packaged))
            self._macros[file] = {key: value for macros in (packaged, *own) for key, value in macros.items()}
        return self._macros[file][macro]

    def say(self, statement: Say) -> Markup:
        try:
            with self.keys.within(statement) if self.keys else nullcontext():
                return Markup(self._macro(statement.name)(**statement.arguments))
        except jinja2.TemplateError as error:
            raise StudyError(f"sentences/{statement.name}", f"the macro failed: {error}", AFTER_AN_UPGRADE) from error

    def paragraph(self, sentences: Iterable[Say | IfShown]) -> str:
        self.grammar.begin_paragraph()
        texts = []
        for one in (one for one in sentences if isinstance(one, Say) or one.label in self._known):
            texts.append(self.say(one if isinstance(one, Say) else one.say))
            self.grammar.topic.end_sentence()
        return self._words("between_sentences").join(filter(None, texts))
