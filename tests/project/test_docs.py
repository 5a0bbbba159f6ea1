"""The docs' links lead somewhere, and the example data are what the docs say."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from helpers import PAGES, ROOT

SMOKERS = pd.read_csv(ROOT / "data" / "nhefs_mortality.csv", keep_default_na=False)


def test_the_womens_risks_are_those_of_the_stated_equation():
    women, given = SMOKERS[SMOKERS.sex == "female"], pd.read_csv(ROOT / "examples" / "women.csv")
    np.testing.assert_allclose(
        given.risk, expit(-7.5783 + 0.1274 * women.age + 0.01 * women.cigarettes_per_day), atol=5e-5
    )
    assert given.death.tolist() == women.death.tolist()


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
