"""Counts the clean simulated tables that the checks on the data stop, or speak of.

python benchmarks/false_alarms.py [--tables 200] [--first 0]
"""

import argparse

from calibreport import StudyError
from calibreport.results.alerts import Alert
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from clean_tables import clean_table

OF_THE_DESIGN = ("few_followed",)
"""The alerts that are about the size of a study, and may be right of a clean table."""


def messages(seed):
    """The refusal of a clean table, or else its warnings."""
    table, keys = clean_table(seed)
    try:
        plan = make_plan(load_study(keys), table)
    except StudyError as error:
        return [f"Stopped: {error}"]
    alerts = [step for step in plan.steps if isinstance(step, Alert) and step.code not in OF_THE_DESIGN]
    return [*plan.notices, *map(str, alerts)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    warned = stopped = 0
    for seed in range(options.first, options.first + options.tables):
        if said := messages(seed):
            print(f"{seed}: {said}", flush=True)
            stopped += said[0].startswith("Stopped")
            warned += 1
    print(f"Of {options.tables} tables, {warned} got a message, and {stopped} of those were stopped.")


if __name__ == "__main__":
    main()
