"""Two ways to keep an estimate from giving people away: leave it out, or blur its last digits."""

from typing import TypeVar

from calibreport.core.rounding import blurred
from calibreport.results.notes import Note
from calibreport.results.records import Curve, Estimate, Statistic

_E = TypeVar("_E", bound=Estimate)


def withheld(record: _E, why: Note) -> _E:
    absent = dict.fromkeys({"estimate", "lower", "upper", "p_value"} & set(type(record).model_fields))
    return record.model_copy(update=absent | {"interval": "", "undefined_replicates": 0, "notes": (why,)})


def with_fewer_digits(record: _E) -> _E:
    values = {name: getattr(record, name) for name in ("estimate", "lower", "upper")}
    return record.model_copy(update={name: blurred(value) for name, value in values.items() if value is not None})


def with_blurred_values(statistic: Statistic) -> Statistic:
    values = {name: value and blurred(value) for name, value in statistic.values.items()}
    return statistic.model_copy(update={"values": values})


def with_round_means(curve: Curve) -> Curve:
    """The curve with mean risks so coarse that the risk of a group that is left out cannot follow from them."""
    means = {name: curve.series[name] for name in ("risk", "confidence") if name in curve.series}
    rounded = {name: [value and float(f"{value:.3g}") for value in values] for name, values in means.items()}
    return curve.model_copy(update={"series": curve.series | rounded})
