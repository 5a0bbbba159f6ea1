"""Gathers all that is wrong with a study, so that its author hears of it at once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from calibreport.core.errors import StudyError


class SeveralProblems(StudyError):
    """Its own key, finding and hint are those of the first problem."""

    def __init__(self, problems: list[StudyError]) -> None:
        super().__init__(problems[0].where, problems[0].found, problems[0].hint)
        self.problems, self.args = problems, (problems,)

    def __str__(self) -> str:
        heading = ": ".join(filter(None, [self.file, f"the study has {len(self.problems)} problems."]))
        lines = [heading]
        file = self.file
        for problem in self.problems:  # A file is named once for the problems that follow each other in it.
            lines.append(f"- {str(problem).removeprefix(f'{file}: ')}")
            file = problem.file or self.file
        return "\n".join(lines)


class Problems:
    def __init__(self) -> None:
        self._by_message: dict[str, StudyError] = {}

    def add(self, problems: Iterable[StudyError]) -> None:
        for problem in problems:
            if isinstance(problem, SeveralProblems):
                self.add(problem.problems)
            else:
                self._by_message.setdefault(str(problem), problem)

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Notes an error in the block, and goes on after it."""
        try:
            yield
        except StudyError as error:
            self.add([error])

    @contextmanager
    def needing(self) -> Iterator[None]:
        """Stops at an error in the block, with all that was noted, since no further check could run."""
        try:
            yield
        except StudyError as error:
            self.add([error])
            self.stop_if_any()

    def stop_if_any(self) -> None:
        problems = list(self._by_message.values())
        if problems:
            raise problems[0] if len(problems) == 1 else SeveralProblems(problems) from None
