"""Chooses studies until each wanted combination of levels is in an accepted study, or is refused as such.

It knows none of the rules on what goes together, and asks `refusal` about every study that it considers.
"""

import itertools
import random
from dataclasses import dataclass, field


@dataclass
class Covering:
    accepted: list = field(default_factory=list)
    refused: dict = field(default_factory=dict)
    """For each combination that no study could hold, a study for each of the messages that it got."""
    messages: dict = field(default_factory=dict)
    """The first study that got each message, whether for a pair or for more levels."""

    def refused_studies(self):
        """The plainest for each refused combination, and one for each message."""
        plainest = (next(iter(studies.values())) for studies in self.refused.values())
        return list({tuple(choice.items()): choice for choice in (*plainest, *self.messages.values())}.values())


def held_by(choice):
    """Each single level and each pair of levels."""
    levels = list(choice.items())
    return {*itertools.combinations(levels, 1), *itertools.combinations(levels, 2)}


class Coverer:
    """`refusal` gives a choice's message, or None if it is accepted."""

    def __init__(self, factors, settings, refusal, seed):
        self._factors, self._settings, self._refusal = factors, settings, refusal
        self._plain = {factor: next(iter(levels)) for factor, levels in factors.items()}
        self._random, self._answers, self._covering = random.Random(seed), {}, Covering()

    def _message(self, choice):
        if (key := tuple(choice.items())) not in self._answers:
            self._answers[key] = self._refusal(choice)
            if self._answers[key]:
                self._covering.messages.setdefault(self._answers[key], choice)
        return self._answers[key]

    def _plainest_with(self, combination):
        """The first accepted study among all the settings. With none, the combination is recorded as refused."""
        refused = {}
        for levels in itertools.product(*self._settings.values()):
            choice = self._plain | dict(zip(self._settings, levels, strict=True)) | dict(combination)
            if not (message := self._message(choice)):
                return choice
            refused.setdefault(message, choice)
        self._covering.refused[combination] = refused
        return None

    def _improved(self, choice, factor, left):
        """With the accepted level of `factor` that covers most of what is `left`. Chance settles ties."""
        rivals = [choice | {factor: level} for level in self._factors[factor]]
        self._random.shuffle(rivals)
        rivals.sort(key=lambda rival: -len(held_by(rival) & left))
        possible = (rival for rival in rivals if not held_by(rival) & self._covering.refused.keys())
        return next((rival for rival in possible if not self._message(rival)), choice)

    def cover(self, wanted):
        """It begins with the factors that have most levels, since they decide how many studies it takes."""
        wanted = self._random.sample(wanted, len(wanted))
        wanted.sort(key=lambda combination: -sum(len(self._factors[factor]) for factor, _ in combination))
        left = set(wanted)
        for combination in wanted:
            if combination in left and (choice := self._plainest_with(combination)):
                for factor in (factor for factor in self._factors if factor not in dict(combination)):
                    choice = self._improved(choice, factor, left)
                self._covering.accepted.append(choice)
                left -= held_by(choice)
            left.discard(combination)
        return self._covering
