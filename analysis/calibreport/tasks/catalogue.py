"""Chooses the task for an outcome."""

from calibreport.core.outcomes import Outcome
from calibreport.tasks.base import Task
from calibreport.tasks.binary import Binary
from calibreport.tasks.multiclass import Multiclass
from calibreport.tasks.survival import Survival

_TASKS: dict[str, type[Task]] = {task.name: task for task in (Binary, Multiclass, Survival)}


def task_for(outcome: Outcome) -> type[Task]:
    return _TASKS[outcome.kind]
