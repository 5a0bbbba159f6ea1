"""Which model a paragraph is speaking of, so that a sentence need not name it again."""

from dataclasses import dataclass, field


@dataclass
class Topic:
    model: str | None = None
    """The model of the last sentence that named any, unless that named several."""
    subject: str | None = None
    """The model that was the subject of the sentence before this one."""
    _named: set[str] = field(default_factory=set)
    _own_subject: str | None = None

    def name(self, model: str, as_subject: bool = False) -> None:
        self._named.add(model)
        if as_subject:
            self._own_subject = model

    def end_sentence(self) -> None:
        if self._named:
            self.model = self._named.pop() if len(self._named) == 1 else None
        self.subject, self._named, self._own_subject = self._own_subject, set(), None
