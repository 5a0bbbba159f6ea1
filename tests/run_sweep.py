"""Runs every command on studies that together hold all pairs of the levels in sweep/factors.py.

It ends with status 1 if a study is neither refused before any fit nor passes every check.
"""

import argparse
import io
import shutil
import sys
import tempfile
import time
import traceback
import warnings
from collections import defaultdict
from contextlib import ExitStack, redirect_stderr
from pathlib import Path

from browser import CHROMIUM, chromium
from sweep.checks import FIRST, QUICK, SLOW
from sweep.covering import Coverer, held_by
from sweep.factors import FACTORS, SETTINGS
from sweep.refusals import is_refused_before_any_fit, parsing_each_file_once, refusal_of
from sweep.studies import PAIRS, choice_named, name_of, spelled, write_study
from sweep.trial import Trial


class Sweep:
    def __init__(self, seed, folder, checks, browser):
        self.seed, self.folder, self.checks, self.browser = seed, folder, checks, browser
        self.faults, self.drawn = 0, set()

    def _report_fault(self, choice, step):
        self.faults += 1
        print(f"FAULT in {step}\n  python tests/run_sweep.py --seed {self.seed} --study {name_of(choice)}")
        print("".join(f"    {line[:600]}\n" for line in traceback.format_exc(limit=-3).splitlines()), flush=True)

    def _passes(self, choice, check, subject):
        try:
            with redirect_stderr(io.StringIO()), warnings.catch_warnings(action="error"):
                check(subject)
        except Exception:
            self._report_fault(choice, check.__name__)
            return False
        return True

    def refusal(self, choice):
        try:
            return refusal_of(write_study(self.folder / "considered", choice, self.seed))
        except Exception as error:
            self._report_fault(choice, "planning")
            return f"A traceback: {error!r}"

    def run_refused(self, choice):
        shutil.rmtree(self.folder / "refused", ignore_errors=True)
        self._passes(choice, is_refused_before_any_fit, write_study(self.folder / "refused", choice, self.seed))

    def run_accepted(self, choice):
        """Whether it passed every check."""
        shutil.rmtree(self.folder / "study", ignore_errors=True)
        trial = Trial(choice, self.seed, self.folder / "study", self.browser, self.drawn)
        if not self._passes(choice, FIRST, trial):
            return False
        failed = [check for check in self.checks if not self._passes(choice, check, trial)]
        return not failed

    def run_one(self, choice):
        if message := self.refusal(choice):
            print(f"Refused: {message}")
            self.run_refused(choice)
        elif self.run_accepted(choice):
            print(f"Passed: {name_of(choice)}")

    def run_all(self):
        with parsing_each_file_once():
            covering = Coverer(FACTORS, SETTINGS, self.refusal, self.seed).cover(PAIRS)
            print_refusals(covering)
            refused = covering.refused_studies()
            for choice in refused:
                self.run_refused(choice)
        passed = set()
        for number, choice in enumerate(covering.accepted, 1):
            print(f"Study {number} of {len(covering.accepted)}: {name_of(choice)}", flush=True)
            if self.run_accepted(choice):
                passed |= held_by(choice) & set(PAIRS)
        print(f"\n{len(FACTORS)} factors make {len(PAIRS):,} pairs.")
        print(f"{len(passed):,} passed in some study, and {len(covering.refused):,} are refused as such.")
        print(f"{len(covering.accepted):,} studies were accepted, and {len(refused):,} refused.")


def print_refusals(covering):
    """Each message, with the pairs that it helps to rule out, or else with a study that got it."""
    pairs = defaultdict(list)
    for pair, messages in covering.refused.items():
        for message in messages:
            pairs[message].append(spelled(pair))
    for message, choice in sorted(covering.messages.items()):
        print(f"Refused: {message}\n    {'  '.join(sorted(pairs[message])) or f'only with more: {name_of(choice)}'}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the data, the studies and their choice (default: 1)")
    parser.add_argument("--study", type=choice_named, help="only this one, such as outcome=horizons,model=cox")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder, which keeps the last study's files")
    parser.add_argument("--quick", action="store_true", help="without figures, the browser and a second seed")
    asked = parser.parse_args()
    if not (asked.quick or CHROMIUM):
        parser.error("the calculator needs Chromium. Install it, or add --quick")
    if asked.keep and asked.keep.exists():
        parser.error(f"{asked.keep} exists. Name a new folder")
    with ExitStack() as stack:
        folder = asked.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        browser = None if asked.quick else stack.enter_context(chromium())
        sweep = Sweep(asked.seed, folder.resolve(), QUICK if asked.quick else QUICK + SLOW, browser)
        if asked.study:
            sweep.run_one(asked.study)
        else:
            sweep.run_all()
    print(f"Faults: {sweep.faults}. CPU time: {time.process_time():.0f} s.")
    return 1 if sweep.faults else 0


if __name__ == "__main__":
    sys.exit(main())
