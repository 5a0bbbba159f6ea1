"""Checks of the commands that work on a whole study."""

import random
from unittest import mock

from calibreport.core.bundle import BUNDLE
from calibreport.report.adopted.part import NOT_PROSE, adopted_in
from calibreport.report.markdown import as_read
from calibreport.report.outline import Outline
from calibreport.report.prose import Prose
from calibreport.report.view import View
from sweep.refusals import watching_fits
from sweep.studies import PLAIN, name_of, write_study
from sweep.trial import succeeds


def check_and_compute_accept_it(trial):
    with watching_fits() as fits:
        assert "What will run:" in succeeds("check", trial.study)
        assert not fits, f"check ran {fits[0]}"
        succeeds("compute", trial.study, "--jobs", 1)
    only_evaluates = "predictions" in trial.keys or trial.choice["model"] in ("equation", "published_cox", "points")
    assert fits or only_evaluates, "the watch on fits saw none, so it would miss one before a refusal too"


def verify_passes(trial):
    assert "The data and every number match." in succeeds("verify", trial.output, trial.study, "--jobs", 1)


def diff_finds_no_change_from_itself(trial):
    lines = succeeds("diff", trial.output, trial.output).splitlines()
    assert lines == [f"{title}: no change" for title in ("Settings", "Data", "Headline numbers", "Conclusions")], lines


def diff_finds_another_seed(trial):
    other = write_study(trial.folder / "reseeded", trial.choice, trial.seed, trial.seed + 1)
    succeeds("compute", other, "--jobs", 1)
    printed = succeeds("diff", trial.output, other.parent / "output")
    assert f"  seed: {trial.seed:,} → {trial.seed + 1:,}\n" in printed, printed


def diff_compares_it_with_another_kind_of_study(trial):
    folder = trial.folder.parent / f"plain-{trial.seed}"
    if not (folder / "output").exists():
        succeeds("compute", write_study(folder, PLAIN, trial.seed, trial.seed + 1), "--jobs", 1)
    for old, new in ((folder / "output", trial.output), (trial.output, folder / "output")):
        printed = succeeds("diff", old, new)
        assert "Settings:\n" in printed, printed


def adopted_parts_read_as_generated(trial):
    """Their numbers have become inline keys. It takes the abstract, and one more part by chance."""
    generated = trial.prose
    others = [part for part, text in generated.parts.items() if text and part not in (*NOT_PROSE, "abstract")]
    parts = ["abstract", random.Random(f"{trial.seed} {name_of(trial.choice)}").choice(others)]
    # The command would load the same cached results, and masking them again takes longer than all the rest.
    with mock.patch("calibreport.api.computing.analyse", return_value=trial.analysis):
        for part in parts:
            succeeds("adopt", trial.study, part)
    adopted = adopted_in(trial.folder)
    assert "{{< meta " in adopted["abstract"].text, "the adopted abstract has no live result"
    outline = Outline.of((BUNDLE / "report.qmd").read_text(encoding="utf-8"))
    prose = Prose(View(trial.results), [BUNDLE / "templates"], "figures", dict(outline.headings), adopted=adopted)
    prose.write(outline.parts)
    for part in parts:
        was, now = (as_read(one.parts[part]).split("\n\n") for one in (generated, prose))
        assert was == now, [(old, new) for old, new in zip(was, now, strict=False) if old != new][:1]
    assert prose.placement.notices == generated.placement.notices, prose.placement.notices
