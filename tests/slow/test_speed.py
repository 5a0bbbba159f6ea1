"""Resuming, warnings of long fits, start-up, and a real Dask cluster on loopback. Timings are in benchmarks/."""

import socket
import subprocess
import sys
import time
from dataclasses import fields, replace

import pytest
from distributed import Client
from sklearn.linear_model import LogisticRegression

import calibreport
from calibreport.execution import cluster
from calibreport.execution.workers import Workers
from calibreport.fitting import store as fit_store
from calibreport.fitting.fits import Fit
from calibreport.models.imputation import Imputation
from calibreport.models.selectors.forward import Forward
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan
from helpers import QUICK, TIMED, features, invoke, risks, times, write_study

STUDY = {"outcome": "y", "models": [{"kind": "logistic", "tune": {"C": [0.1, 1]}}], "calibrators": "platt", **QUICK}


def test_an_interrupted_run_resumes_and_nothing_is_fitted_twice(tmp_path, monkeypatch):
    study = STUDY | {"design": "holdout"}
    fits, real, stop = [], fit_store.run_fit, [7]

    def counted(dataset, fit):
        if len(fits) in stop:
            raise KeyboardInterrupt(stop.pop())
        fits.append((fit.train.tobytes(), repr(fit.candidates)))
        return real(dataset, fit)

    expected = calibreport.compute(study, features(), jobs=1)
    monkeypatch.setattr(fit_store, "run_fit", counted)
    with pytest.raises(KeyboardInterrupt):
        calibreport.compute(study, features(), jobs=1, cache=tmp_path)
    assert calibreport.compute(study, features(), jobs=1, cache=tmp_path).estimates.equals(expected.estimates)
    calibreport.compute(study | {"threshold": 0.2, "calibrators": "isotonic"}, features(), jobs=1, cache=tmp_path)
    # Three rounds of tuning, ten of calibration, the model itself, and the same again for its equation.
    assert len(fits) == 3 + 10 + 1 + 1
    assert len(set(fits)) == len(fits) - 1
    calibreport.compute(study, features(seed=1), jobs=1, cache=tmp_path)
    assert len(fits) == 2 * 15


def test_all_of_a_learner_but_its_name_is_in_the_key_of_its_fits(tmp_path):
    plan = make_plan(load_study(STUDY), features())
    (learner,), rows = plan.recipe.learners, plan.dataset.rows
    runner = fit_store.FitRunner(plan.dataset, Workers(1), tmp_path)

    def files_after(**changes):
        runner([Fit(replace(learner, **changes), [{}], rows, rows, 0)], "")
        return len(list(tmp_path.rglob("*.npz")))

    changes = {
        "imputer": Imputation(2, 0),
        "selector": Forward(1, 2, 0),
        "estimator": replace(learner.estimator, prototype=LogisticRegression(C=3)),
        "predictors": ("a",),
        "own_predictors": True,
    }
    assert {"name", "encoder", *changes} == {field.name for field in fields(learner)}
    assert (files_after(), files_after(name="Renamed")) == (1, 1)
    assert [files_after(**{name: value}) for name, value in changes.items()] == list(range(2, 7))


def test_a_kernel_svm_on_many_rows_is_warned_of():
    study = {"outcome": "y", "models": ["svm_rbf"]}
    (warning,) = make_plan(load_study(study), features(100_000)).warnings
    assert "'svm_rbf'" in warning
    assert "svm_linear" in warning
    assert make_plan(load_study(study), features(5000)).warnings == []


def test_help_and_a_cached_result_import_nothing_heavy(tmp_path):
    def imported(*arguments):
        line = [sys.executable, "-X", "importtime", "-m", "calibreport", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, encoding="utf-8", check=True).stderr

    assert "numpy" not in imported("--help")
    study = write_study(tmp_path, risks(), calibrators=[])
    assert "sklearn" in imported("compute", study)
    assert "sklearn" not in imported("compute", study)


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A scheduler's address and its two workers. The last test that uses them kills one."""
    folder = tmp_path_factory.mktemp("dask")
    address, quiet = free_address(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
    start, local = [sys.executable, "-m", "dask"], ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*start, "worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", *local]
    processes = [subprocess.Popen([*start, "scheduler", "--host", address, *local], **quiet)]
    processes += [subprocess.Popen(worker, **quiet) for _ in range(2)]
    try:
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_develops_models_and_follows_times_with_the_local_numbers(dask):
    shared = {"missing": {"method": "multiple", "imputations": 2}, "design": "holdout", "calibrators": "platt", **QUICK}
    developed = {"outcome": "y", "models": [{"kind": "regression", "select": "backward"}], "explain": "permutation"}
    followed = {**TIMED, "models": ["cox", {"kind": "logistic", "tune": {"C": [0.1, 1]}}], "thresholds": 0.2}
    for study, table in ((developed, features()), (followed, times(competing=True).iloc[:, :6])):
        local = calibreport.compute(study | shared, table, jobs=1)._results.to_json()
        assert calibreport.compute(study | shared, table, scheduler=dask[0])._results.to_json() == local


def test_a_cluster_gives_the_local_numbers_also_when_a_worker_is_killed(dask, monkeypatch):
    address, workers = dask
    study = STUDY | {"design": {"kind": "nested_cv", "folds": 3, "calibration": "cv"}, "bootstrap": {"replicates": 600}}
    local = calibreport.compute(study, features(), jobs=1)._results.to_json()
    sent, dumps = [], cluster.cloudpickle.dumps
    monkeypatch.setattr(cluster.cloudpickle, "dumps", lambda x, **k: sent.append(type(x).__name__) or dumps(x, **k))
    assert calibreport.compute(study, features(), scheduler=address)._results.to_json() == local
    assert sent.count("Dataset") == 1

    def killing(self, *arguments):
        for index, outputs in enumerate(fits(self, *arguments)):
            if index == 1 and workers[0].poll() is None:
                workers[0].kill()
                time.sleep(0.2)
            yield outputs

    fits = cluster.Cluster.fits
    monkeypatch.setattr(cluster.Cluster, "fits", killing)
    assert calibreport.compute(study, features(), scheduler=address)._results.to_json() == local
    assert workers[0].poll() is not None


def test_an_unreachable_scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    address = free_address()
    status, said = invoke("compute", write_study(tmp_path, risks()), "--scheduler", address)
    assert status == 2
    assert f"cannot reach a Dask scheduler at {address}" in said
