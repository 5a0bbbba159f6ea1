"""What every record of `results.json` is built on."""

import math
from typing import Annotated, Any, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

NONE = "none"
"""The name of the uncalibrated arm."""


def _finite(value: float | None) -> float | None:
    return value + 0.0 if value is not None and math.isfinite(value) else None


Number = Annotated[float | None, AfterValidator(_finite)]
"""A number, or None where it does not exist."""


class Arm(NamedTuple):
    """A model with one calibrator."""

    model: str
    calibrator: str


class Record(BaseModel):
    """Its fields are a file format. A new one needs a default, and any other change a step in `migration`."""

    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True)


class AtHorizon(Record):
    """A record that can differ between the horizons of a time to an event."""

    horizon: float | None = None
    """None if it holds at every horizon, or the outcome has none."""

    def holds_at(self, horizon: float | None) -> bool:
        return self.horizon in (None, horizon)

    def keyed(self, horizon: float | None) -> Self:
        """The same record, as one that holds at `horizon`."""
        return self if horizon is None else self.model_copy(update={"horizon": horizon})


class OfArm(AtHorizon):
    model: str
    calibrator: str

    @property
    def arm(self) -> Arm:
        return Arm(self.model, self.calibrator)


class Sparse(Record):
    """A record that is written without the fields that it was not given."""

    @model_serializer(mode="wrap")
    def _given(self, serialise: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = type(self).model_fields
        absent = {fields[name].serialization_alias or name for name in fields.keys() - self.model_fields_set}
        return self._shaped({name: value for name, value in serialise(self).items() if name not in absent})

    def _shaped(self, fields: dict[str, Any]) -> dict[str, Any]:
        return fields


class Step(Sparse, AtHorizon):
    """A record of something that ran. Saved as {"kind": ..., "facts": {...}}."""

    kind: str

    @model_validator(mode="before")
    @classmethod
    def _flattened(cls, saved: Any) -> Any:
        return {"kind": saved["kind"], **saved["facts"]} if isinstance(saved, dict) and "facts" in saved else saved

    def _shaped(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {"kind": self.kind, "facts": {name: value for name, value in fields.items() if name != "kind"}}
