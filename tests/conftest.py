"""Settings that make the suite faster. None changes a result."""

import gc
import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("regression_checks")

SLOW = Path(__file__).with_name("slow")

# The tests already keep the cores busy, so further workers would only spend time on starting. A test that is about
# workers asks for them.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"

# At its default of 700 objects, the collector takes a tenth of the time, mostly to walk through the libraries.
gc.set_threshold(50_000, 20, 20)


def pytest_collection_modifyitems(items):
    """The slow files go first, so that no process is left with one of them while the others have finished."""
    items.sort(key=lambda item: not item.path.is_relative_to(SLOW))
