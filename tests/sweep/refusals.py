"""Whether a study is refused, and that `check` and `compute` then say the same, before any fit."""

from contextlib import ExitStack, contextmanager
from unittest import mock

from calibreport import StudyError
from calibreport.calibrators.base import Calibrator
from calibreport.models.learner import Learner
from calibreport.study import sources
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import invoke

_WORK = ((Learner, "fit"), (Calibrator, "learn"))


@contextmanager
def watching_fits():
    """Yields a list, which grows whenever this process fits a model or a calibrator."""
    fits = []

    def noting(method):
        def noted(*arguments, **keywords):
            fits.append(method.__qualname__)
            return method(*arguments, **keywords)

        return noted

    with ExitStack() as stack:
        for owner, name in _WORK:
            stack.enter_context(mock.patch.object(owner, name, noting(getattr(owner, name))))
        yield fits


@contextmanager
def parsing_each_file_once():
    """Most of the time that a plan takes goes on its files, which thousands of candidate studies share."""
    tables, read_table = {}, sources.read_table

    def remembered(source, *wanted):
        if (key := (repr(source), source.path.read_bytes())) not in tables:
            tables[key] = read_table(source, *wanted)
        return tables[key]

    with mock.patch.object(sources, "read_table", remembered):
        yield


def refusal_of(study):
    """The message, without the file's name, or None if the study is accepted."""
    try:
        make_plan(load_study(study))
    except StudyError as error:
        return f"{error.where}: {error.found.rstrip('.')}. {error.hint}".strip()
    return None


def is_refused_before_any_fit(study):
    with watching_fits() as fits:
        answers = [invoke("check", study), invoke("compute", study, "--jobs", 1)]
    assert [status for status, _ in answers] == [2, 2], answers
    by_check, by_compute = (printed.partition("Error: ")[2] for _, printed in answers)
    assert by_check == by_compute, f"check says {by_check!r}, and compute {by_compute!r}"
    assert not fits, f"{fits[0]} ran before the refusal"
    assert not (study.parent / "output").exists(), "the refused study left an output folder"
    first, *listed = by_check.removeprefix(f"{study}: ").splitlines()
    for problem in [line.removeprefix("- ") for line in listed if line.startswith("- ")] or [first]:
        where, _, explanation = problem.partition(": ")
        assert " " not in where, f"the message names no key: {by_check}"
        assert ". " in explanation, f"the message gives no way forward: {by_check}"
