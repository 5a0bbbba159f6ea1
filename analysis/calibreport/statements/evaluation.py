"""Facts about how the models were evaluated, which follow from several steps or records together."""

from functools import cached_property

from calibreport.results import Estimate
from calibreport.results.data_steps import TableStep
from calibreport.results.index import Index
from calibreport.results.notes import NoteCode
from calibreport.results.question import Question


class Evaluation:
    def __init__(self, index: Index, question: Question) -> None:
        self._index = index
        steps, design = index.steps, index.steps.design
        self.tested = index.tested(question.primary)
        """A record that gives the size of the test data, and shows whether estimates have bootstrap intervals."""
        self.learns = bool(index.results.calibrators or steps.measures.rule)
        """Whether any rows calibrate: for a calibrator, or to choose a threshold."""
        self.nested = any(model.grid for model in steps.models) or self.learns
        """Whether anything was tuned or calibrated inside a split."""
        self.refitted = bool(steps.fitted) and len(design.splits) > 1 and not design.update
        """Whether the models were fitted anew in each fold."""
        self.out_of_fold = bool(steps.fitted and self.learns and not design.splits[0].calibrate.n)
        """Whether the calibrators learned from inner folds of the training rows."""
        self.final_tested = design.final_tested or bool(index.corrected or (index.external and not design.update))
        """Whether the final calibrators are the very ones that were evaluated."""
        self.final_by_set = design.final_by_set and len(design.sets) > 1
        """Whether there are several final calibrators for an arm, one for each external set."""
        self.calibration_folds = design.calibration_folds or ([steps.tuning.folds] if steps.tuning else [])
        """The distinct numbers of those inner folds, in order."""
        self.censored = bool(steps.follow_up and steps.follow_up.loses_any)
        """Whether anyone's outcome at a horizon is unknown."""

    @cached_property
    def approximate(self) -> list[Estimate]:
        """The optimism-corrected estimates that have an interval."""
        estimates, partition = self._index.results.estimates, self._index.partition
        return [record for record in estimates if "abcloc" in record.interval and record.partition == partition]

    def events(self, table: TableStep) -> int | None:
        """The events in a table's analysed rows, where the outcome has an event."""
        return None if self.tested.events is None else table.class_counts[1]

    def noted(self, code: NoteCode) -> bool:
        """Whether any estimate carries a note with this code."""
        return any(note.code == code for record in self._index.results.estimates for note in record.notes)
