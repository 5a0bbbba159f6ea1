"""Every recorded study keeps to the budgets, and its verdicts follow from the numbers printed beside them."""

import re
from functools import cache

import pytest

import snapshots
from calibreport.reading.margins import margin_of
from calibreport.statements.base import Heading, IfShown, Say
from helpers import nested, readable, written

METHODS = ("data", "predictors", "sample-size", "models", "recalibration", "design", "measures", "statistics")
METHODS += ("software",)
RESULTS = ("participants", "model", "performance", "comparisons", "parameters", "classes", "discrimination")
RESULTS += ("classification", "decisions", "horizons", "centres", "subgroups", "explanations", "stability")
NUMBER = r"(−?[\d,]*\d(?:\.\d+)?)"
DIFFERENCE = re.compile(rf"difference {NUMBER}, (?:\d+% CI )?{NUMBER} to {NUMBER}")
SIDES = {"improved": "better", "worsened": "worse", "better": "better", "worse": "worse"}
SIDES |= {"immaterial": "within", "similar": "within", "unclear": "across"}
FAULTS = {"low": ("oe_ratio", 1), "high": ("oe_ratio", -1)}
FAULTS |= {"moderate": ("calibration_slope", 1), "extreme": ("calibration_slope", -1)}
ON_CALIBRATION = ("faults", "faults_remain", "faults_grew", "miscalibrated", "no_clear_miscalibration", "sound")
ON_CALIBRATION += ("gave", "faults_before", "sound_before", "spread_untouched")

pytestmark = pytest.mark.parametrize("name", snapshots.NAMES)


@cache
def draft(name):
    return written(snapshots.stored(name))


def sentences(prose, *parts):
    items = (item for part in parts for item in prose.items(part))
    return [item.say if isinstance(item, IfShown) else item for item in items if isinstance(item, Say | IfShown)]


def said(prose, *parts):
    return list(nested(sentences(prose, *parts)))


def words(prose, *parts):
    """As a word processor counts them, but for citations."""
    text = readable(prose.wording.paragraph(sentences(prose, *parts)))
    return len(re.sub(r" \[@[^\]]*\]", "", text).split())


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def test_the_budgets(name):
    prose = draft(name)
    assert words(prose, "abstract") <= 300
    assert words(prose, *METHODS) <= 650
    assert words(prose, "limitations") <= 120
    assert sum(isinstance(item, Heading) for part in RESULTS for item in prose.items(part)) <= 6


def test_each_paragraph_of_the_results_has_a_number(name):
    for part in RESULTS:
        paragraphs = re.split(r"\n\n+", re.sub(r"\x02.*?\x02|(?m:^#.*)", "", draft(name).generated[part]))
        for paragraph in filter(str.strip, paragraphs):
            assert re.search(
                r"\d|\b(one|two|three|four|five|six)\b|leak|margin|wrong way", re.sub(r"@\S+", "", paragraph)
            )


def test_a_verdict_on_a_difference_follows_from_its_printed_interval(name):
    prose = draft(name)
    index = prose.view.index
    for statement in said(prose, "abstract", *RESULTS):
        claim = SIDES.get(statement.name.rpartition("_")[2].removeprefix("findings."))
        change = statement.arguments.get("numbers", statement).arguments.get("change")
        if not claim or change is None:
            continue
        _, lower, upper = map(number, DIFFERENCE.search(readable(prose.wording.paragraph([statement]))).groups())
        if index.info(change).better == "lower":
            lower, upper = -upper, -lower
        before = statement.arguments.get("before") or statement.arguments["other"]
        margin = margin_of(index, change.measure).around(before.estimate)
        holds = {"better": lower > 0, "worse": upper < 0, "across": lower <= 0 <= upper}
        assert holds.get(claim, -margin <= lower <= upper <= margin), statement


def test_a_fault_follows_from_an_interval_that_the_results_print(name):
    prose = draft(name)
    statements, lead = said(prose, *RESULTS), prose.view.lead
    printed = [one.arguments["result"] for one in statements if one.name.startswith(("findings.res", "findings.val"))]
    for statement in (one for one in statements if one.name.startswith("findings.faults")):
        for fault in (fault.arguments["code"] for fault in statement.arguments["faults"]):
            if fault in FAULTS:
                measure, sign = FAULTS[fault]
                record = lead.index.estimate(statement.arguments["arm"], measure)
                assert record in printed
                assert all(sign * (number(limit) - 1) > 0 for limit in lead.show.bounds(record))


def test_nothing_contradicts_what_is_said_of_an_arm(name):
    prose = draft(name)
    verdicts = {}
    for statement in said(prose, "abstract", *RESULTS):
        values, (file, _, macro) = statement.arguments, statement.name.partition(".")
        if macro in ON_CALIBRATION:
            judged = (values.get("model"), prose.view.main.question.primary.calibrator)
            judged = prose.view.reading.baseline if macro in ("gave", "faults_before", "sound_before") else judged
            arm = values.get("arm") or (values["result"].arm if "result" in values else judged)
            faults = frozenset(fault.arguments["code"] for fault in values.get("faults", []))
            verdicts.setdefault(("calibration", arm), set()).add(faults)
        elif macro in ("improved", "worsened", "immaterial", "effect_unclear") and file == "findings":
            verdicts.setdefault((values["after"].measure, values["after"].arm), set()).add(macro)
        elif macro in ("improved", "worsened", "immaterial") and "model" in values["whose"].arguments:
            arm = (values["whose"].arguments["model"], values["method"])
            verdicts.setdefault((values["measure"], arm), set()).add(macro)
    assert {key: found for key, found in verdicts.items() if len(found) > 1} == {}
    names = {statement.name.removeprefix("variation.") for statement in said(prose, "abstract", *RESULTS)}
    for part in ("centres", "subgroups"):
        arguments = [(one.name, one.arguments) for one in said(prose, part)]
        differed = {values["measure"] for key, values in arguments if key in ("variation.differed", "variation.test")}
        unclear = {name for key, values in arguments if key.endswith("_unclear") for name in values["measures"]}
        assert not differed & unclear
    aspects = [one.arguments["topics"] for one in said(prose, "abstract") if one.name == "conclusions.aspects"]
    assert not ("conclusions.sound" in names and any("calibration" in topics for topics in aspects))


def test_the_level_of_the_intervals_is_said_once_in_a_paragraph(name):
    for part in ("abstract", *RESULTS):
        assert all(readable(text).count("% CI") <= 1 for text in draft(name).generated[part].split("\n\n"))


def test_no_slip_of_grammar(name):
    text = readable(" ".join(draft(name).parts[part] for part in ("abstract", *METHODS, *RESULTS, "limitations")))
    assert re.findall(r"\b(?:the the|an? an?|had the event|model model)\b|\d\) \(@| [,.;] |\.\. |\( | \)", text) == []
