"""The report's judgements, as typed values with no words. `statements` chooses what to say of them."""

from calibreport.core.outcomes import OutcomeKind
from calibreport.reading.base import Reading
from calibreport.reading.binary import BinaryReading
from calibreport.reading.multiclass import MulticlassReading
from calibreport.reading.survival import SurvivalReading
from calibreport.results import Results
from calibreport.results.index import Index
from calibreport.results.question import Question, answerable_question

_BY_TASK: dict[OutcomeKind, type[Reading]] = {
    "binary": BinaryReading,
    "multiclass": MulticlassReading,
    "survival": SurvivalReading,
}


def reading_of(index: Index, question: Question) -> Reading:
    """The judgements on the records that `index` sees."""
    return _BY_TASK[index.results.task](index, question)


def read(results: Results) -> Reading:
    """The judgements that the abstract rests on."""
    index = Index(results)
    return reading_of(index, answerable_question(index, judged=True))
