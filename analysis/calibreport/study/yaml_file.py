"""Reads a study file's YAML without the surprises of YAML 1.1, in which `no` is false and `010` is eight."""

import re
from pathlib import Path
from typing import Any

import yaml

from calibreport.core.encoding import detect_encoding, guess_warning
from calibreport.core.errors import StudyError, full_width_hint, warn
from calibreport.study.punctuation import with_plain_punctuation

MAX_BYTES, MAX_DEPTH, MAX_VALUES = 2**20, 20, 100_000


_PROSE = ("title", "authors", "about", "label", "labels", "unit", "name", "otherwise", "keywords", "verb", "captions")


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise StudyError(f"line {self.line + 1}", f"nested deeper than the limit of {MAX_DEPTH}", "Flatten it.")
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:0|[1-9][0-9]{0,17})",
    "float": r"[-+]?(?:(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+|\.inf)",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"^(?:{_pattern})$"), None)


def _check_nodes(root: yaml.Node) -> None:
    """Refuse repeated keys, of which YAML keeps the last, and aliases that expand without bound."""
    pending = [(root, 1)]
    count = 0
    while pending:
        node, depth = pending.pop()
        count += 1
        if count > MAX_VALUES or depth > MAX_DEPTH:
            found = f"its aliases expand past the limits of {MAX_VALUES:,} values and {MAX_DEPTH} levels"
            raise StudyError("", found, "Write the values out.")
        if isinstance(node, yaml.SequenceNode):
            pending += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                place = f"line {key.start_mark.line + 1}"
                if not isinstance(key, yaml.ScalarNode):
                    raise StudyError(place, "a key must be a plain word", "Quote text that holds braces or brackets.")
                if key.value in seen:
                    raise StudyError(place, f"the key {key.value!r} appears twice", "Keep one of them.")
                seen.add(key.value)
                pending.append((value, depth + 1))


def _keep_as_typed(node: yaml.Node, text: str, prose: bool) -> None:
    """Keep the values under the keys of prose as text, so that 2021.10 is no number and "grant #12" has no comment."""
    if isinstance(node, yaml.ScalarNode) and prose and not node.style and not node.tag.endswith(":null"):
        rest = re.compile(r" +#\d[^\r\n]*").match(text, node.end_mark.index)
        node.tag = "tag:yaml.org,2002:str"
        if rest:
            node.value += rest[0].rstrip()
        node.style = '"'  # An alias may bring the node here again.
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _keep_as_typed(item, text, prose)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if key.value == "levels" and isinstance(value, yaml.MappingNode):
                for _, labels in value.value:
                    if isinstance(labels, yaml.MappingNode):
                        _keep_as_typed(labels, text, True)
            elif key.value not in ("params", "tune"):
                _keep_as_typed(value, text, prose or key.value in _PROSE)


def read_yaml(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise StudyError("", "larger than the limit of 1 MB for a study file", "Name the study file, not the data.")
        content = path.read_bytes()
        encoding = detect_encoding(content, "", "Save it as UTF-8.")
        text = content.decode(encoding)
        if warning := guess_warning(content, encoding, "save it as UTF-8"):
            warn([f"{path.name} {warning}"])
        # Word processors and web pages leave non-breaking spaces, which YAML does not take for spaces.
        text = with_plain_punctuation(text)
        loader = _Loader(text.replace("\xa0", " ").replace("\u3000", " "))
        root = loader.get_single_node()
        if root is None:
            return None
        _check_nodes(root)
        _keep_as_typed(root, text, False)
        return loader.construct_document(root)
    except OSError as error:
        raise StudyError("", f"cannot be read ({error.strerror})", "Name a study file, such as study.yml.") from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        hint = "Indent with spaces, put a space after each colon, and quote text that holds : # , or brackets."
        lines = text.split("\n")
        for number in sorted({one.line for one in (error.context_mark, error.problem_mark) if one}):
            if number < len(lines) and (cure := full_width_hint(lines[number])):
                raise StudyError(f"line {number + 1}", "not valid YAML", cure) from None
        raise StudyError(f"line {mark.line + 1}" if mark else "", f"not valid YAML ({error.problem})", hint) from None
    except (yaml.YAMLError, UnicodeError):
        raise StudyError("", "this is not a text file", "Name a study file, such as study.yml.") from None
