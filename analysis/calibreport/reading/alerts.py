"""What should stop an author, as the results show it."""

from collections.abc import Iterable, Iterator

from calibreport.reading.margins import event_rate
from calibreport.reading.sizes import required_sizes, scarcity
from calibreport.reading.verdicts import mistake
from calibreport.results import NONE, Arm
from calibreport.results.alerts import MISTAKES, Alert
from calibreport.results.index import Index
from calibreport.results.question import Question
from calibreport.results.records import FEWEST_CENTRES

FAR = 9
"""A threshold is far from the event rate when their odds differ by this factor, as 50% is from 10%."""
NEAR = 2
"""Within this factor, a threshold that divides nothing shows a weak model, and another threshold would not help."""

IDLE = 0.1
"""With a lower sensitivity or specificity, a threshold hardly divides the data."""


def far_threshold(rate: float, threshold: float, factor: float = FAR) -> bool:
    events, others = rate * (1 - threshold), (1 - rate) * threshold
    return max(events, others) > factor * min(events, others)


def idle_threshold(rate: float, threshold: float, weaker: float) -> bool:
    """`weaker` is the lower of the sensitivity and the specificity."""
    return weaker < (0.5 if far_threshold(rate, threshold) else IDLE if far_threshold(rate, threshold, NEAR) else 0)


def worth_saying(alerts: Iterable[Alert]) -> list[Alert]:
    """Mistakes in the input come first, one for each model, and in place of what merely follows from them."""
    alerts = list(alerts)
    mistakes = {alert.subject: alert for alert in reversed(alerts) if alert.code in MISTAKES}
    others = (alert for alert in alerts if alert.code not in MISTAKES and not (mistakes and alert.code == "threshold"))
    return [*reversed(mistakes.values()), *others]


def of_models(index: Index, question: Question) -> Iterator[Alert]:
    yield from (found for model in question.models if (found := mistake(index, model)))
    yield from index.steps.alerts
    for arm in question.arms(calibrators=[NONE]):
        if index.estimate(arm, "auc").estimate == 1 and index.tested(question.primary).events is not None:
            yield Alert(code="separated", model=arm.model)
    yield from (Alert(code="margin", model=step.name) for step in index.steps.models if step.from_margin)
    yield from (Alert(code="firth", model=name) for name, step in index.steps.final_fits.items() if step.separated)
    if index.out_of_bag:
        yield Alert(code="out_of_bag", model=index.steps.flexible[0])


def of_sizes(index: Index, question: Question) -> Iterator[Alert]:
    if 0 < len(index.steps.design.centres) < FEWEST_CENTRES:
        yield Alert(code="two_centres")
    if needed := required_sizes(index, question, question.primary.model, "development"):
        most = needed[0]
        if (most.required or 0) > most.available:
            yield Alert(code="small_sample", model=most.model, required=most.required or 0, available=most.available)
    if (few := scarcity(index.tested(question.primary), index.lost)) and few.undercovers:
        yield Alert(code="few_events", rows=few.count)


def of_threshold(index: Index, question: Question, arms: list[Arm]) -> Iterator[Alert]:
    if index.steps.measures.rule or index.steps.measures.rate_of:
        return
    threshold, rate = index.steps.measures.threshold, event_rate(index) or 0
    shares = [index.estimate(arm, name).estimate for arm in arms for name in ("sensitivity", "specificity")]
    weaker = min((share for share in shares if share is not None), default=1)
    if idle_threshold(rate, threshold, weaker):
        yield Alert(code="threshold", rate=rate, threshold=threshold)
