"""The results with their names and digits, as tables, figures and sentences need them."""

from functools import cached_property
from typing import Self

from calibreport.report.language import Language
from calibreport.report.names import Names
from calibreport.report.printer import Printer
from calibreport.results import Arm, Results
from calibreport.statements.base import EVERYTHING, Scope
from calibreport.statements.paper import Paper


class View(Paper):
    def __init__(
        self, results: Results, scope: Scope = EVERYTHING, origin: Self | None = None, words: Language | None = None
    ) -> None:
        """`words` are by default those of the packaged templates."""
        super().__init__(results, scope, origin)
        self.words: Language = origin.words if origin else words or Language.packaged()
        self.names: Names = origin.names if origin else Names(self.index.results, self.words)

    @cached_property
    def show(self) -> Printer:
        """The printer, which all the views at one horizon share so that they print alike."""
        return Printer(self, self.words) if self.whole is self else self.whole.show

    def heading(self, arm: Arm) -> str:
        """The heading over an arm's rows in a table, which names only what tells them from others."""
        name = self.names.arm(arm) if self.question.calibrators else self.names.model(arm.model)
        return self.words("pair", first=self.index.set_name, second=name) if self.index.set_name else name
