"""Names a group of people by the conditions that they meet, so that one count has one key in every table."""

from collections.abc import Sequence

from calibreport.masking.ledger import Ledger
from calibreport.results import Results
from calibreport.results.data_steps import CharacteristicsStep
from calibreport.results.steps import SubgroupStep

Who = frozenset[str]
EVERYONE: Who = frozenset()
MISSING_COST = 6
"""How much a reader would miss a count of missing values, wherever it is printed."""


def level(column: str, value: str | None) -> Who:
    """The people with one value of a column, spelt as a subgroup's key. None is the rarer categories together."""
    return frozenset([f"{column}={value}" if value is not None else f"{column} is another"])


def lacking(column: str) -> Who:
    return frozenset([f"{column} is missing"])


class People:
    """The groups of one study at one horizon."""

    def __init__(self, results: Results) -> None:
        groups = results.steps_of(CharacteristicsStep)[0].groups
        self.horizon = results.horizon
        self._classes = range(len(results.classes))
        self.all_tested = any(group.kind == "all" for group in groups)
        self.test: Who = EVERYONE if self.all_tested else frozenset(["in the test data"])
        self.development: Who = frozenset(["in the development data"])
        steps = [step for step in results.steps_of(SubgroupStep) if step.sets or step.centres]
        self.places = {value: level(step.column, value) for step in steps for value in step.levels}

    def of_class(self, index: int) -> Who:
        return frozenset([f"of class {index} at {self.horizon}"])

    def stratum(self, subgroup: str) -> Who:
        """The test rows that an estimate is about. An external set holds no others."""
        who = frozenset([subgroup]) if subgroup else EVERYONE
        return who if who in self.places.values() else who | self.test

    def _samples(self) -> list[Who]:
        """Everyone, the development and test data where they differ, and each centre or external set."""
        if self.all_tested:
            return [EVERYONE, *self.places.values()]
        return [EVERYONE, self.development, self.test, *self.places.values()]

    def groups(self) -> list[Who]:
        """Each sample, and then each sample's classes."""
        samples = self._samples()
        return [*samples, *(sample | self.of_class(index) for sample in samples for index in self._classes)]

    def tie(self, ledger: Ledger, who: Who) -> None:
        """Enter the ways in which any group divides: by outcome, into development and test data, and by place."""
        for sample in self._samples():
            ledger.adds_up(who | sample, [who | sample | self.of_class(index) for index in self._classes])
        for outcome in (EVERYONE, *map(self.of_class, self._classes)):
            if not self.all_tested:
                ledger.adds_up(who | outcome, [who | outcome | self.development, who | outcome | self.test])
            if self.places and who not in self.places.values():
                ledger.adds_up(who | outcome | self.test, [who | outcome | place for place in self.places.values()])

    def divide(self, ledger: Ledger, levels: Sequence[Who]) -> None:
        """Enter a column whose `levels`, the missing ones included, divide everyone."""
        for group in self.groups():
            ledger.adds_up(group, [group | who for who in levels])
        for who in levels:
            self.tie(ledger, who)
