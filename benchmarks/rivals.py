"""The same bootstrap in other tools. Each function returns its point estimates and runs `replicates` replicates."""

import importlib.util
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from scipy import stats
from scipy.special import logit
from sklearn import metrics


def measures(y, p):
    """What a careful user would write. `delta` is R's default, without which lowess alone takes a second."""
    x, binomial = logit(p), sm.families.Binomial()
    (tn, fp), (fn, tp) = metrics.confusion_matrix(y, p >= 0.5)
    curve = sm.nonparametric.lowess(y, p, frac=2 / 3, it=0, delta=0.01 * np.ptp(p))
    return {
        "auc": metrics.roc_auc_score(y, p),
        "average_precision": metrics.average_precision_score(y, p),
        "brier": metrics.brier_score_loss(y, p),
        "log_loss": metrics.log_loss(y, p),
        "sensitivity": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "calibration_slope": sm.GLM(y, sm.add_constant(x), binomial).fit().params[1],
        "calibration_intercept": sm.GLM(y, np.ones(len(y)), binomial, offset=x).fit().params[0],
        "ici": np.abs(curve[:, 1] - curve[:, 0]).mean(),
    }


def timed(work, clock=time.process_time):
    start = clock()
    work()
    return clock() - start


def elapsed(work):
    """For work in other processes."""
    return timed(work, time.perf_counter)


def plain_loop(y, p, replicates):
    draws = np.random.default_rng(0).integers(len(y), size=(replicates, len(y)))
    return measures(y, p), timed(lambda: [measures(y[rows], p[rows]) for rows in draws])


def scipy_bootstrap(y, p, replicates):
    def statistic(y, p):
        return np.array(list(measures(y.astype(int), p).values()))

    options = {"n_resamples": replicates, "paired": True, "vectorized": False, "method": "percentile"}
    return measures(y, p), timed(lambda: stats.bootstrap((y, p), statistic, **options))


def calzone(y, p, replicates):
    """Its own set of calibration measures, which leaves out discrimination."""
    if importlib.util.find_spec("calzone") is None:
        return None
    from calzone.metrics import CalibrationMetrics

    tool, both = CalibrationMetrics(class_to_calculate=1), np.column_stack([1 - p, p])
    found = {"calibration_slope": tool.calculate_metrics(y, both, metrics=["COX"])["COX coef"]}
    return found, timed(lambda: tool.bootstrap(y, both, metrics="all", n_samples=replicates))


_R_SCRIPT = """
suppressMessages({library(rms); library(boot)}); d <- read.csv("data.csv")
seconds <- system.time(b <- boot(d, function(d, i) val.prob(d$p[i], d$y[i], pl = FALSE), R = %d))[["elapsed"]]
v <- b$t0; cat(sprintf('[{"auc": %%.12f, "brier": %%.12f, "calibration_slope": %%.12f, "ici": %%.12f}, %%f]',
                       v["C (ROC)"], v["Brier"], v["Slope"], v["Eavg"], seconds))
"""


def r_boot(y, p, replicates):
    if shutil.which("Rscript") is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "data.csv"), np.column_stack([y, p]), delimiter=",", header="y,p", comments="")
        Path(folder, "run.R").write_text(_R_SCRIPT % replicates)
        answer = subprocess.run(["Rscript", "run.R"], cwd=folder, capture_output=True, text=True, check=False)
    return json.loads(answer.stdout) if answer.returncode == 0 else None


RIVALS = {
    "Loop over scikit-learn and statsmodels": plain_loop,
    "`scipy.stats.bootstrap`": scipy_bootstrap,
    "calzone": calzone,
    "R's `boot` with `rms::val.prob`": r_boot,
}
