"""The types of a study file's values, and their short forms."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from calibreport.core.text import tidy


def _text(value: Any) -> Any:
    """Column names and labels may be written as numbers."""
    return tidy(value) if isinstance(value, int | float) else value


def as_list(value: Any) -> Any:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def short(key: str, full: Any) -> BeforeValidator:
    """Let a lone value stand for `{key: value}`."""
    return BeforeValidator(lambda v: v if isinstance(v, dict) else {key: v}, json_schema_input_type=str | full)


Text = Annotated[str, BeforeValidator(_text, json_schema_input_type=str | float | bool)]
Name = Annotated[Text, Field(min_length=1, max_length=200)]
Texts = Annotated[list[Text], BeforeValidator(as_list, json_schema_input_type=Text | list[Text])]
Count = Annotated[int, Field(strict=True)]
Real = Annotated[float, Field(allow_inf_nan=False)]
Horizon = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Share = Annotated[float, Field(gt=0, lt=1, strict=True)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


def entries(key: str, full: Any) -> Any:
    """The type of a list of `full` sections, in which a lone entry needs no list and a lone value stands for `key`."""
    entry = Annotated[full, short(key, full)]
    return Annotated[list[entry], BeforeValidator(as_list, json_schema_input_type=entry | list[entry])]
