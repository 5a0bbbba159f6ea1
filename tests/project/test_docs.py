"""The study files of the examples and the docs run, and the docs' links lead somewhere."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.special import expit

import calibreport
from helpers import ROOT, prose

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "examples" / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
FILES = [*sorted(ROOT.glob("study*.yml")), *sorted((ROOT / "examples").glob("*.yml"))]
BLOCKS = {
    f"{page.stem}-{number}": block
    for page in PAGES
    for number, block in enumerate(re.findall(r"(?s)```yaml\n(.*?)```", page.read_text(encoding="utf-8")), 1)
    if not block.startswith("bibliography:")  # The manuscript's front matter.
}
SMOKERS = pd.read_csv(ROOT / "data" / "nhefs_mortality.csv", keep_default_na=False)
AROUND_A_FRAGMENT = {
    "data": "data/nhefs_mortality.csv",
    "outcome": "death",
    "predictors": ["age", "sex"],
    "models": ["regression"],
    "calibrators": ["platt"],
}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The examples, with fewer smokers; and the files that the docs suppose a reader to have."""
    folder, generator = tmp_path_factory.mktemp("clone"), np.random.default_rng(0)
    shutil.copytree(ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns("output", ".*"))
    for name in ("data", "study"):
        (folder / name).mkdir()
    for at, name in enumerate(["data/nhefs_mortality.csv", "boston.csv", "lyon.csv"]):
        SMOKERS[at::4].to_csv(folder / name, index=False)
    labels = generator.integers(3, size=150)
    np.savez(folder / "net.npz", labels=labels, logits=generator.normal(size=(150, 3)) + np.eye(3)[labels])
    return folder


def conclusion(keys, folder):
    (folder / "study.yml").write_text(yaml.safe_dump(keys | {"bootstrap": {"replicates": 32}}), encoding="utf-8")
    return prose(calibreport.compute(folder / "study.yml", jobs=1))["abstract"].partition("**Conclusions.**")[2]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_an_example_runs(file, clone):
    keys = yaml.safe_load(file.read_text(encoding="utf-8"))
    keys |= {"missing": keys["missing"] | {"imputations": 2}} if "missing" in keys else {}
    assert conclusion(keys, clone / file.parent.relative_to(ROOT)).strip()


@pytest.mark.parametrize("name", BLOCKS)
def test_a_study_in_the_docs_runs(name, clone):
    keys = yaml.safe_load(BLOCKS[name])
    folder = clone / "study" if keys.get("data", "").startswith("../") else clone
    assert conclusion(keys if "data" in keys else AROUND_A_FRAGMENT | keys, folder).strip()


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
