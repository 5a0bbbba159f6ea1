"""`calibreport.compute`: a study's results, from the cache or from a run.

The run is imported late, so that a cached result comes back without scikit-learn, which takes longer than all the rest.
"""

import json
import os
from contextlib import closing
from pathlib import Path

import pandas as pd

from calibreport.api.analysis import Analysis
from calibreport.api.cache import KEPT, code_key, digests_of, provenance_of, result_key
from calibreport.core.errors import StudyError, blaming, warn
from calibreport.core.files import cache_entry, is_intact, prune
from calibreport.results import Results
from calibreport.study.load import Located, StudyLike, load_study


def _cached(folder: Path) -> tuple[Results, list[str]] | None:
    """The results and their notices, unless a file of the entry is damaged or the user's own code has changed."""
    if not is_intact(folder):
        return None
    about = json.loads((folder / "about.json").read_bytes())
    return (Results.read(folder), about["notices"]) if about["sources"] == digests_of(about["sources"]) else None


def analyse(
    located: Located,
    frame: pd.DataFrame | None,
    jobs: int | None,
    cache: Path | None,
    scheduler: str | None = None,
) -> Analysis:
    with blaming(located.file):
        provenance = provenance_of(located, frame)
        folder = None if cache is None else cache / "results" / result_key(located, provenance)
        if folder and (found := _cached(folder)):
            return Analysis(found[0], located, frame, folder, found[1])
        from calibreport.api.run import run
        from calibreport.execution.cluster import Cluster
        from calibreport.execution.workers import Workers
        from calibreport.study.plan import make_plan

        plan, sources = make_plan(located, frame), digests_of(located.imported_sources())
        code = "" if cache is None else code_key(located, provenance) + json.dumps(sources)
        with closing(Cluster(scheduler) if scheduler else Workers(jobs)) as workers:
            results, predictions = run(plan, provenance, workers, cache, code)
    if folder:
        with cache_entry(folder, replace=bool(sources)) as new:
            (new / "results.json").write_text(results.to_json(), encoding="utf-8")
            (new / "about.json").write_text(json.dumps({"notices": plan.notices, "sources": sources}), encoding="utf-8")
            predictions.write(new, results.classes)
        prune(folder.parent, KEPT)
    return Analysis(results, located, frame, folder or predictions, plan.notices)


def compute(
    study: StudyLike,
    data: pd.DataFrame | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: str | os.PathLike[str] | None = None,
) -> Analysis:
    """Run a study, given as the path of a study file or as a dict of its keys.

    `data` takes the place of the study's `data` file. `jobs` is the number of cores to use (by default all),
    `scheduler` the address of a Dask cluster to use in their place, and `cache` a folder that keeps fits and results
    between calls. A mistake in the study or the data raises `StudyError`.
    """
    if data is not None and not isinstance(data, pd.DataFrame):
        raise StudyError("data", f"found {type(data).__name__}", "Pass a pandas DataFrame.")
    data = None if data is None else data.copy()  # `final` reads it later.
    analysis = analyse(load_study(study), data, jobs, None if cache is None else Path(cache), scheduler)
    analysis._loaded_predictions()  # Now, because a later call may prune this entry from the cache.
    warn(analysis._warnings())
    return analysis
