"""Which model and calibrator a paragraph is speaking of, so that a sentence need not name them again."""

from dataclasses import dataclass, field


@dataclass
class Topic:
    model: str | None = None
    """The model of the last sentence that named any, unless that named several."""
    subject: str | None = None
    """The model that was the subject of the sentence before this one."""
    calibrator: str | None = None
    """The one that a sentence opened with, for as long as those that follow give no results but those after it."""
    _calibrators: set[str] = field(default_factory=set)
    _opening: str | None = None
    _named: set[str] = field(default_factory=set)
    _own_subject: str | None = None

    def name(self, model: str, as_subject: bool = False) -> None:
        self._named.add(model)
        if as_subject:
            self._own_subject = model

    def drop_subject(self) -> None:
        self._own_subject = None

    def quote(self, calibrator: str, as_opening: bool = False) -> None:
        self._calibrators.add(calibrator)
        if as_opening:
            self._opening = calibrator

    def end_sentence(self) -> None:
        current = self._opening or self.calibrator
        self.calibrator = current if self._calibrators == {current} else None
        self._calibrators, self._opening = set(), None
        if self._named:
            self.model = self._named.pop() if len(self._named) == 1 else None
        self.subject, self._named, self._own_subject = self._own_subject, set(), None
