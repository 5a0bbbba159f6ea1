"""The object that `calibreport.compute` returns."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from calibreport.api.cache import provenance_of
from calibreport.core.errors import StudyError, warn
from calibreport.core.files import scratch_folder
from calibreport.core.outputs import publish
from calibreport.reading import read
from calibreport.results import Results, tables
from calibreport.results.alerts import spoken
from calibreport.results.contents import RESULT_FILES, TABLES
from calibreport.results.predictions import Predictions
from calibreport.results.question import as_asked
from calibreport.results.stored_models import calibrators_json, equations_json
from calibreport.study.load import Located


class Analysis:
    """A study's results. Each of its tables, such as `estimates` and `predictions`, matches the file of that name.

    The attributes with an underscore serve the commands and the report. They are no part of the public interface.
    """

    def __init__(
        self,
        results: Results,
        located: Located,
        frame: pd.DataFrame | None,
        predictions: Predictions | Path,
        notices: Sequence[str] = (),
    ) -> None:
        self._results = as_asked(results, located.manuscript())
        if fewest := self._results.manuscript.small_cells:
            from calibreport.masking import masked  # It brings SciPy's solvers, which a cached render can do without.

            self._results = masked(self._results, fewest)
        self._located, self._frame, self._predictions = located, frame, predictions
        self._notices = notices

    if TYPE_CHECKING:  # The tables are added below.

        def __getattr__(self, name: str) -> pd.DataFrame: ...

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return self._loaded_predictions().frame(self._results.classes)

    def _loaded_predictions(self) -> Predictions:
        if isinstance(self._predictions, Path):
            self._predictions = Predictions.read(self._predictions, self._results)
        return self._predictions

    def final(self, model: str | None = None, calibrator: str | None = None, *, set: str | None = None) -> Any:
        """The scikit-learn estimator for future use; by default of the model and calibrator that the paper is about.

        It takes a DataFrame of predictors or of supplied predictions, which it reads and checks as `calibreport apply`
        does. A row that cannot be trusted gets NaN, and its method `notes` says why. Where several external sets were
        updated, `set` names the one whose calibrator to use.
        """
        from calibreport.api.final import final_estimator
        from calibreport.study.plan import make_plan

        if len(self._results.horizons) > 1:
            found = "one estimator cannot give the risks at several horizons"
            raise StudyError("horizons", found, "Use `calibreport apply`, or a study of one horizon.")
        if provenance_of(self._located, self._frame) != self._results.provenance:
            raise StudyError("data", "the data have changed since these results were computed", "Compute them again.")
        return final_estimator(self._results, partial(make_plan, self._located, self._frame), model, calibrator, set)

    def _warnings(self) -> list[str]:
        """What should stop the author, for the end of every run."""
        return [*self._notices, *spoken(read(self._results).alerts)]

    def __repr__(self) -> str:
        return tables.summary(self._results).to_string()

    def _repr_html_(self) -> str:
        return str(tables.summary(self._results).to_html())

    @contextmanager
    def _files(self) -> Iterator[dict[str, Path]]:
        """The result files, by name, for as long as the block lasts."""
        with scratch_folder() as folder:
            (folder / "results.json").write_text(self._results.to_json(), encoding="utf-8")
            (folder / "calibrators.json").write_text(calibrators_json(self._results), encoding="utf-8")
            if equations := equations_json(self._results):
                (folder / "equations.json").write_text(equations, encoding="utf-8")
            for name in tables.written(self._results):
                tables.write_csv(tables.frame(self._results, name), folder / f"{name}.csv")
            if isinstance(self._predictions, Path):
                cached = list(self._predictions.glob("predictions.*"))
            else:
                self._predictions.write(folder, self._results.classes)
                cached = []
            yield {path.name: path for path in [*folder.iterdir(), *cached]}

    def save(self, out: str | os.PathLike[str]) -> None:
        """Write the result files to the folder `out`."""
        with self._files() as files:
            warn(publish(files, Path(out), renewed=RESULT_FILES, masked=bool(self._results.manuscript.small_cells)))


def _add_table(name: str) -> None:
    table = cached_property(lambda analysis: tables.frame(analysis._results, name))
    table.__set_name__(Analysis, name)
    setattr(Analysis, name, table)


for _name in TABLES:
    _add_table(_name)
