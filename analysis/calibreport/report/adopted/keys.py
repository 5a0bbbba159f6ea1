"""Puts a key in the place of each marked number.

A number with no key of its own gets `number.PART.WORDS_DIGEST`. The digest is of what gives it its meaning: the words
of its sentence, its place among them, the primary horizon, and the model, calibrator, external set and horizon that the
text last named. If any of those changes, the key ceases to exist, and so cannot pass to another quantity.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from calibreport.report.adopted.marks import MARK
from calibreport.report.markdown import as_read
from calibreport.report.names import capital
from calibreport.report.view import View

_BLANK = "\ufdd3"
_SENTENCE_END = re.compile(r"(?<=\.) (?![a-z])|\n\n")
_IN_A_LABEL = re.compile(rf"(?<!\\)([@#][\w-]+){MARK.pattern}")


class Live(NamedTuple):
    """A generated part."""

    text: str
    """With a key for each number."""
    numbers: dict[str, Markup]
    """The values of its `number` keys."""


def _subjects(view: View) -> list[list[str]]:
    """The names of what a sentence may be about without saying so, by kind."""
    names = view.names
    models = [names.the_model(name).removeprefix("the ") for name in view.question.models]
    methods = [names.method(name) for name in view.question.calibrators]
    sets = [sample.set_name for sample in view.index.sets]
    times = [names.time(horizon) for horizon in view.index.horizons]
    return [[as_read(name) for name in kind] for kind in (models, methods, sets, times)]


def _last_named(names: list[str], sentence: str) -> str:
    """The last of `names` that the sentence holds, or nothing."""
    spellings = {spelling: name for name in names for spelling in (name, capital(name))}
    pattern = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    mentions = re.findall(rf"(?<!\w)(?:{pattern})(?!\w)", sentence) if names else []
    return spellings[mentions[-1]] if mentions else ""


def _in_context(view: View, blanked: str) -> Iterator[tuple[str, ...]]:
    """Each sentence, followed by what was last named before it."""
    kinds = _subjects(view)
    named = [""] * len(kinds)
    for sentence in _SENTENCE_END.split(as_read(blanked)):
        yield (sentence, *named)
        named = [_last_named(names, sentence) or earlier for names, earlier in zip(kinds, named, strict=True)]


def _names(view: View, blanked: str) -> Iterator[str]:
    """A name for each blank. Sentences alike in context too are told apart by order, while they are as many."""
    contexts = list(_in_context(view, blanked))
    total = Counter(contexts)
    seen: Counter[tuple[str, ...]] = Counter()
    for context in contexts:
        seen[context] += 1
        sentence = context[0]
        for blank in re.finditer(_BLANK, sentence):
            meaning = [*context, view.index.horizon, seen[context], total[context], blank.start()]
            digest = hashlib.sha256(json.dumps(meaning).encode())
            words = re.findall("[a-z]+", re.sub("<[a-z]+\\.[\\w.]+>", "", sentence[: blank.start()]).lower())
            yield "_".join([*words[-3:], digest.hexdigest()[:6]])


def with_keys(view: View, part: str, marked: str) -> Live:
    """A part whose numbers are `marked`, with a key in the place of each."""
    # Escaping has put backslashes into the keys, and a number within a label must stay as it is.
    marked = MARK.sub(lambda mark: mark[0].replace(mark[1], mark[1].replace("\\", ""), 1), marked)
    marked = _IN_A_LABEL.sub(r"\1\3", marked)
    names = _names(view, MARK.sub(lambda mark: f"<{mark[1]}>" if mark[1] else _BLANK, marked))
    numbers = {}

    def shortcode(mark: re.Match[str]) -> str:
        key = mark[1]
        if not key:
            key = f"number.{part}.{next(names)}"
            numbers[key] = Markup(mark[2])
        return f"{{{{< meta {key} >}}}}"

    return Live(MARK.sub(shortcode, marked), numbers)
