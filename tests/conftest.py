"""Settings that make the suite faster. None changes a result."""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("regression_checks")

SLOW = Path(__file__).with_name("slow")

# The tests already keep the cores busy, so further workers would only spend time on starting. A test that is about
# workers asks for them.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"


def pytest_collection_modifyitems(items):
    """The slow files go first, so that no process is left with one of them while the others have finished."""
    items.sort(key=lambda item: not item.path.is_relative_to(SLOW))
