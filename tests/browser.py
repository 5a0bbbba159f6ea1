"""Drives a page in Chromium, with real keystrokes and taps."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
needs_browser = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")

PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
LAPTOP = {"viewport": {"width": 1280, "height": 720}}


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield (browser := playwright.chromium.launch(executable_path=CHROMIUM))
        browser.close()


@contextmanager
def opened(browser, file, device=LAPTOP):
    """The page of a file, with no network. An error in one of its scripts fails the test."""
    context = browser.new_context(**device, offline=True)
    context.set_default_timeout(20_000)
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(str(error)))
    try:
        page.goto(file.as_uri())
        yield page
    finally:
        context.close()
    assert errors == []
