"""From a study's `calibrators` to unfitted ones, each held to what it declares that it can do."""

from collections.abc import Iterator

from calibreport.calibrators.base import Calibrator, Identity
from calibreport.calibrators.catalogue import KINDS
from calibreport.core.dataset import Dataset
from calibreport.core.errors import StudyError, suggest
from calibreport.core.outcomes import Outcome
from calibreport.results import NONE
from calibreport.study.keys.arms import CalibratorKeys
from calibreport.study.problems import Problems
from calibreport.tasks.base import Task

_OFFERED = {name: kind for name, kind in KINDS.items() if name != NONE}


def unknown_calibrators(asked: list[CalibratorKeys]) -> Iterator[StudyError]:
    for number, keys in enumerate(asked, 1):
        if keys.kind not in _OFFERED:
            yield StudyError(f"calibrators[{number}].kind", f"{keys.kind!r} is not known", suggest(keys.kind, _OFFERED))


def _obstacle(kind: type[Calibrator], outcome: Outcome) -> str:
    """The rest of a sentence on why a calibrator cannot take the outcome, if it cannot."""
    n_classes = len(outcome.classes)
    if outcome.kind == "survival" and not kind.takes_censoring:
        return "is not for a time to an event"
    if n_classes > kind.most_classes:
        return f"is for at most {kind.most_classes:,} classes, not {n_classes:,}"
    return "" if kind.handles(n_classes) else f"is not for {n_classes} classes"


def _calibrator(keys: CalibratorKeys, key: str, task: Task, dataset: Dataset) -> Calibrator:
    if obstacle := _obstacle(_OFFERED[keys.kind], dataset.outcome):
        usable = [name for name, kind in _OFFERED.items() if not _obstacle(kind, dataset.outcome)]
        raise StudyError(key, f"{keys.kind} {obstacle}", f"Choose from {', '.join(usable)}.")
    calibrator = _OFFERED[keys.kind]()
    if dataset.rank_only and not calibrator.any_scale:
        found = f"{keys.arm} adjusts risks or logits, but {min(dataset.rank_only)!r} is only a score"
        raise StudyError(key, found, "Use `calibrators: [platt]`, or isotonic, spline, histogram or venn_abers.")
    settings = keys.model_dump(exclude={"kind", "name"}, exclude_none=True)
    if foreign := [name for name in settings if name not in calibrator.get_params()]:
        raise StudyError(f"{key}.{foreign[0]}", f"{keys.kind} has no such key", "Remove it.")
    if keys.objective == "ece":
        if dataset.outcome.kind == "survival":
            raise StudyError(f"{key}.objective", "this cannot go with a time to an event", "Remove it.")
        settings |= {"bins": task.bins.count, "bin_kind": task.bins.kind}
        settings |= {"confidence_bins": task.confidence_bins.count, "confidence_bin_kind": task.confidence_bins.kind}
    return calibrator.set_params(**settings)


def asked_calibrators(asked: list[CalibratorKeys] | None, task: Task, dataset: Dataset) -> list[CalibratorKeys]:
    """The calibrators that the study lists, or else the task's usual ones that can take its predictions."""
    usual = (kind for kind in task.default_calibrators if KINDS[kind].any_scale or not dataset.rank_only)
    return [CalibratorKeys(kind=kind) for kind in usual] if asked is None else asked


def build_calibrators(
    asked: list[CalibratorKeys], task: Task, dataset: Dataset, problems: Problems
) -> dict[str, Calibrator]:
    """The calibrators by name, beginning with the uncalibrated arm. One that has a problem is left out."""
    calibrators: dict[str, Calibrator] = {NONE: Identity()}
    for number, keys in enumerate(asked, 1):
        if keys.kind in _OFFERED:
            with problems.noting():
                calibrators[keys.arm] = _calibrator(keys, f"calibrators[{number}]", task, dataset)
    return calibrators
