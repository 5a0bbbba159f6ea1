"""The calibrators' fitted parameters."""

from calibreport.core.dataset import FINAL
from calibreport.pipeline.arms import FittedArm
from calibreport.pipeline.findings import Findings
from calibreport.results import Parameter
from calibreport.study.plan import Plan

_NOTES = {
    "": "",
    "separation": "Not estimable because of separation: no finite value is optimal, so the value is the one used.",
    "reversed": "No finite positive temperature is optimal, so the value is the bound of the search.",
    "bound": "The optimum lies beyond the search, so the value is its bound.",
    "constant": "The scores did not vary, so the data do not determine this value.",
    "unconverged": "The search stopped before it converged.",
}


def add_parameters(plan: Plan, arm: FittedArm, found: Findings) -> None:
    for fold in [*arm.folds, *([arm.final] if arm.final else [])]:
        split = fold.scored.split
        for learned in fold.calibrator.parameters():
            found.parameters.append(
                Parameter(
                    **arm.arm._asdict(),
                    repeat=None if split.fold == FINAL else split.repeat,
                    fold=split.fold,
                    class_="" if learned.class_index is None else plan.dataset.outcome.classes[learned.class_index],
                    parameter=learned.name,
                    value=learned.value,
                    note=_NOTES[fold.calibrator.caveat_],
                )
            )
