"""One simulated study, analysed by the product's own code, and whether each of its intervals held the truth."""

from dataclasses import dataclass, replace

import numpy as np

import populations
from calibreport.core.arrays import derive_seed
from calibreport.execution.workers import Workers
from calibreport.fitting.develop import Developer
from calibreport.fitting.store import FitRunner
from calibreport.study.load import load_study
from calibreport.study.plan import make_plan

REPLICATES = 1000
_FIXED_TRUTH = {}


@dataclass(frozen=True)
class Cell:
    design: str
    n: int
    rate: float
    risks: str
    calibrators: tuple[str, ...] = ()
    refit: str = "auto"

    @property
    def threshold(self):
        return {0.05: 0.1, 0.25: 0.3}[self.rate]


def _study(cell, generator):
    study = {"outcome": "y", "calibrators": cell.calibrators, "threshold": cell.threshold}
    study |= {"bootstrap": {"replicates": REPLICATES, "refit": cell.refit}, "seed": int(generator.integers(2**31))}
    if cell.design == "nested_cv":
        model = {"kind": "logistic", "params": {"C": 100}}
        predictors = 20 if cell.risks == "overconfident" else 3
        return study | {"models": [model]}, populations.draw_features(generator, cell.n, cell.rate, predictors)
    models = ["first", "second"] if cell.design == "two models" else ["first"]
    study["predictions"] = [{"column": name, "scale": "logit"} for name in models]
    if cell.design == "test set":
        table = populations.draw_supplied(generator, 2 * cell.n, cell.rate, cell.risks)
        parts = np.repeat(["calibration", "test"], cell.n)
        return study | {"design": {"kind": "column", "column": "part"}}, table.assign(part=parts)
    if cell.design == "clusters":
        return study | {"cluster": "cluster"}, populations.draw_supplied(generator, cell.n, cell.rate, cell.risks, 5)
    return study, populations.draw_supplied(generator, cell.n, cell.rate, cell.risks)


def analyse(study, table):
    plan, workers = make_plan(load_study(study), table), Workers(1)
    developer = Developer(plan.dataset, plan.recipe, FitRunner(plan.dataset, workers))
    arms = developer.arms(plan.splits)
    return plan, arms[None], replace(plan.validation, plots=False).run(developer, plan.splits, arms, workers)[None]


def _truth(cell, plan, arm):
    size = 5000 if cell.n < 5000 else 10000
    if plan.recipe.learners:
        scores = [populations.fitted_score(plan.dataset.features, fold.scored) for fold in arm.folds]
        return populations.true_performance(arm, scores, cell.rate, cell.threshold, size)
    scores = [populations.supplied_scores(cell.rate, cell.risks)[arm.arm.model]] * len(arm.folds)
    if arm.arm.calibrator != "none":
        return populations.true_performance(arm, scores, cell.rate, cell.threshold, size)
    if (cell, arm.arm) not in _FIXED_TRUTH:
        _FIXED_TRUTH[cell, arm.arm] = populations.true_performance(arm, scores, cell.rate, cell.threshold, size)
    return _FIXED_TRUTH[cell, arm.arm]


def outcome(arm, quantity, name, truth, lower, upper):
    """(arm, quantity, measure, covered, width), with NaN where no interval was printed or no truth exists."""
    if lower is None or not np.isfinite(truth):
        return arm, quantity, name, np.nan, np.nan
    return arm, quantity, name, float(lower - 1e-12 <= truth <= upper + 1e-12), upper - lower


def outcomes_of(found, truth):
    """`truth` gives an arm's measures by name."""
    for e in found.estimates:
        if e.measure in truth[e.arm] and not e.class_ and e.model != "second":
            yield outcome(e.calibrator, "estimate", e.measure, truth[e.arm][e.measure], e.lower, e.upper)
    for d in found.differences:
        if d.measure in truth[d.arm] and not d.class_ and d.interval != "exact":
            true = truth[d.arm][d.measure] - truth[d.reference][d.measure]
            yield outcome(d.calibrator, "difference", d.measure, true, d.lower, d.upper)


def _several_classes(cell, generator):
    """Four classes and temperature scaling."""
    table = populations.draw_classes(generator, 2 * cell.n, cell.risks).assign(
        part=np.repeat(["calibration", "test"], cell.n)
    )
    study = {
        "outcome": "y",
        "predictions": [{"columns": "z*", "scale": "logit"}],
        "bootstrap": {"replicates": REPLICATES},
    }
    _, arms, found = analyse(study | {"design": {"kind": "column", "column": "part"}}, table)
    temperatures = {arm.arm: getattr(arm.folds[0].calibrator, "temperature_", 1) for arm in arms}
    slope = populations.RISKS[cell.risks][0]
    truth = {arm: populations.true_class_performance(slope / temperature) for arm, temperature in temperatures.items()}
    (p,) = found.parameters
    return [*outcomes_of(found, truth), outcome(p.calibrator, "parameter", p.parameter, slope, p.lower, p.upper)]


def _centres(cell, generator):
    """Six centres whose risks are shifted by normal amounts. The target is the mean intercept over all such centres."""
    table = populations.draw_supplied(generator, cell.n, cell.rate, cell.risks).assign(centre=np.arange(cell.n) % 6)
    table["first"] += generator.normal(0, 0.4, 6)[table.centre]
    study = {"outcome": "y", "predictions": [{"column": "first", "scale": "logit"}], "calibrators": []}
    study |= {"design": {"kind": "by_group", "column": "centre"}, "bootstrap": {"replicates": REPLICATES}}
    truth = {"calibration_intercept": 0, "calibration_slope": 1}
    summaries = [
        e for e in analyse(study, table)[2].estimates if e.partition == "random_effects" and e.measure in truth
    ]
    return [outcome("none", "estimate", e.measure, truth[e.measure], e.lower, e.upper) for e in summaries]


def simulate(cell, index):
    generator = np.random.default_rng(derive_seed(0, cell.design, cell.n, cell.rate, cell.risks, index))
    if cell.design in ("classes", "centres"):
        return (_several_classes if cell.design == "classes" else _centres)(cell, generator)
    study, table = _study(cell, generator)
    plan, arms, found = analyse(study, table)
    truth = {arm.arm: _truth(cell, plan, arm) for arm in arms}
    rows = list(outcomes_of(found, {arm: values for arm, (values, _, _) in truth.items()}))
    for curve in found.curves:
        if curve.kind == "calibration" and curve.model != "second":
            _, true_curve, points = truth[curve.arm]
            band = [
                np.interp(points, curve.series["risk"], np.array(curve.series[side], float))
                for side in ("lower", "upper")
            ]
            for centile, true, lower, upper in zip(
                (10, 50, 90), np.interp(points, *true_curve).clip(0, 1), *band, strict=True
            ):
                rows.append(outcome(curve.calibrator, "estimate", f"band_{centile}", true, lower, upper))
    methods, scores = {arm.arm: arm.method for arm in arms}, populations.supplied_scores(cell.rate, cell.risks)
    for p in found.parameters if not plan.recipe.learners else []:
        if p.fold == 1:
            true = populations.true_parameters(methods[p.arm], scores[p.model], cell.rate)
            rows.append(outcome(p.calibrator, "parameter", p.parameter, true[p.parameter], p.lower, p.upper))
    return rows
