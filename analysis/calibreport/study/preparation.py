"""What a study asks to be done to a file before its columns get their roles."""

from calibreport.core.terms import Term
from calibreport.data.preparation import Preparation
from calibreport.results.preparation import Valid
from calibreport.study.schema import Data, Study


def preparation_of(study: Study, file: Data) -> Preparation:
    return Preparation(
        combine_by=file.combine_by,
        take=file.take,
        valid=[Valid(column=name, lowest=lowest, highest=highest) for name, (lowest, highest) in study.valid.items()],
        derive={name: Term.parse(text, f"derive.{name}", derived=True) for name, text in study.derive.items()},
        categorical=study.categorical,
    )
