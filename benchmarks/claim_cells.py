"""The simulated studies of the false-claim rate."""

from dataclasses import dataclass, field, replace

from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from claim_truth import PREDICTORS, RUNS, Population


@dataclass(frozen=True)
class Cell:
    truth: str
    population: Population
    n: int
    design: str
    finds: str = ""
    """The kind of claim that is there to be made, whose rate is the power."""
    keys: dict = field(default_factory=dict)
    covers: bool = False
    """Whether to measure the coverage of the primary arm's own intervals."""
    curves: bool = False
    """Whether to compute the decision curves, on which a claim of a useful range rests."""

    @property
    def name(self):
        return f"{self.truth}, {self.design}, {self.n}"


def supplied(*names, calibrators=(), **keys):
    entries = [{"column": name, "scale": "logit"} for name in names or ["first"]]
    return {"predictions": entries, "calibrators": calibrators, **keys}


def logistic(name, *columns):
    steps = make_column_transformer(("passthrough", list(columns))), LogisticRegression(C=100)
    return {"name": name, "estimator": make_pipeline(*steps)}


def fitted(*models, calibrators=(), **keys):
    return {"models": models, "predictors": PREDICTORS, "calibrators": calibrators, **keys}


RIGHT, EXTREME, USELESS = Population(), Population(slope=2), Population(spread=0)
ALIKE, UNLIKE = Population(sites=(0,) * 5), Population(sites=(-1, -0.5, 0, 0.5, 1))
CLASSES = {"predictions": [{"name": "net", "columns": "z*", "scale": "logit"}]}
TRUE, NEIGHBOURS = logistic("true", 0, 1, 2), {"kind": "knn", "tune": {}}
TEMPERATURE, PLATT = supplied(calibrators="temperature"), supplied(calibrators="platt")
SURVEY, CASES = Population(sampling="survey"), Population(rate=0.05, sampling="cases")
BUILT_IN = {"kind": "logistic", "tune": {}, "params": {"C": 100}, "predictors": PREDICTORS[:3]}
COMPARED = {"report": {"aim": "comparison"}}
FEWER, MORE = logistic("fewer", 0, 1), logistic("more", 0, 1, 2, 3)
SCORE = {"predictions": [{"column": "second", "scale": "score"}], "report": {"reference": "second"}}
THRICE = {"predictions": [{"name": "net", "runs": RUNS, "scale": "logit"}], "calibrators": "temperature"}
BANDS = supplied(threshold=0.2, thresholds=[0.1, 0.2, 0.4])
LIGHT, HEAVY = Population(censored=0.3), Population(censored=0.7, competing=0.3)
DROPOUT = Population(censored=0.4, dropout=0.5)
UNLIKE_FOLLOW_UP = replace(UNLIKE, censored=0.3, follow_up=(-2, -1, 0, 0.7, 1.4))
NOISY = Population(spread=1, noise=9)
DEVELOPED = {"report": {"aim": "development"}, "threshold": 0.25}
REGRESSION = fitted("regression", **DEVELOPED)
SPLINES = fitted({"kind": "regression", "splines": dict.fromkeys(PREDICTORS[:2], 4)}, **DEVELOPED)
MANY = fitted("regression", calibrators="platt", **DEVELOPED) | {"predictors": NOISY.predictors}

CELLS = [
    Cell("Calibrated", RIGHT, 600, "cross_fit", "immaterial", TEMPERATURE),
    Cell("Calibrated", RIGHT, 600, "whole_sample", "no fault", supplied()),
    Cell("Calibrated, 3% events", Population(rate=0.03), 600, "whole_sample", "", supplied()),
    Cell("Calibrated", RIGHT, 600, "column", "", PLATT),
    Cell("Calibrated, fitted", RIGHT, 500, "nested_cv", "", fitted(TRUE, calibrators="temperature")),
    Cell("Logits × 2", EXTREME, 600, "cross_fit", "effect", TEMPERATURE),
    Cell("Logits × 2, 5% events", Population(rate=0.05, slope=2), 1200, "holdout", "spread", PLATT),
    Cell("Logits + 0.7", Population(shift=0.7), 1000, "external", "effect", PLATT),
    Cell("Useless", USELESS, 300, "whole_sample", "spread", supplied()),
    Cell("Reversed", Population(slope=-1), 300, "holdout", "reversed", PLATT),
    Cell("Useless, nearest neighbours", USELESS, 300, "optimism", "AUC", fitted(NEIGHBOURS)),
    Cell("Two equal models", RIGHT, 600, "whole_sample", "", supplied("second", "third", **COMPARED)),
    Cell("Three equal models", RIGHT, 600, "whole_sample", "", supplied(*RUNS)),
    Cell("Two equal models, three sets", RIGHT, 1200, "sets", "", supplied("second", "third", **COMPARED)),
    Cell("A fitted model beats a score", RIGHT, 600, "nested_cv", "better AUC", fitted(TRUE, **SCORE)),
    Cell("The second model is better", RIGHT, 600, "whole_sample", "better loss", supplied("second", "first")),
    Cell("The third model is better", RIGHT, 600, "whole_sample", "models differ", supplied(*RUNS[:2], "first")),
    Cell("Two equal fitted models", RIGHT, 400, "nested_cv", "", fitted(logistic("a", 0, 1), logistic("b", 0, 2))),
    Cell("A useless marker", RIGHT, 400, "nested_cv", "", fitted(TRUE, MORE, **COMPARED)),
    Cell("A useful marker", RIGHT, 400, "nested_cv", "better loss", fitted(FEWER, TRUE, **COMPARED)),
    Cell("Two useless fitted models", USELESS, 300, "nested_cv", "", fitted(TRUE, logistic("other", 3, 4, 5))),
    Cell("Five alike centres", ALIKE, 1000, "by_group", "no fault", supplied()),
    Cell("Five alike centres, fitted", ALIKE, 1000, "by_group", "no fault", fitted(TRUE)),
    Cell("Five unlike centres, fitted", UNLIKE, 1000, "by_group", "levels differ", fitted(TRUE)),
    Cell("Five alike subgroups, fitted", ALIKE, 500, "nested_cv", "", fitted(TRUE, subgroups="site")),
    Cell("Three classes, calibrated", Population(classes=3), 400, "whole_sample", "", CLASSES | {"calibrators": []}),
    Cell("Three classes, logits × 2", Population(classes=3, slope=2), 600, "holdout", "effect", CLASSES),
    Cell("Sampling weights", SURVEY, 600, "whole_sample", "no fault", supplied(weights="weight"), True),
    Cell("Sampling weights, fitted", SURVEY, 600, "nested_cv", "", fitted(BUILT_IN, weights="weight"), True),
    Cell("Case-control, fitted", CASES, 400, "nested_cv", "", fitted(TRUE, prevalence=0.05, threshold=0.05), True),
    Cell("Chosen threshold", RIGHT, 600, "cross_fit", "", supplied(threshold="youden"), True),
    Cell("Risk bands", RIGHT, 600, "whole_sample", "", BANDS, True),
    Cell("Three runs", RIGHT, 600, "cross_fit", "effect", THRICE, True),
    Cell("Logits + 0.7, updated", Population(shift=0.7), 1600, "update", "effect", PLATT),
    Cell("Light censoring, calibrated", LIGHT, 600, "whole_sample", "no fault", supplied()),
    Cell("Heavy censoring, competing, calibrated", HEAVY, 1000, "cross_fit", "", PLATT),
    Cell(
        "Light censoring, competing, logits × 2",
        replace(HEAVY, censored=0.3, slope=2),
        600,
        "cross_fit",
        "effect",
        PLATT,
    ),
    Cell(
        "Heavy censoring, two equal models",
        replace(HEAVY, competing=0),
        1000,
        "whole_sample",
        "",
        supplied("second", "third", **COMPARED),
    ),
    Cell("Dependent censoring, calibrated", DROPOUT, 1500, "whole_sample", "no fault", supplied(threshold=0.3), True),
    Cell("Dependent censoring, logits + 0.4", replace(DROPOUT, shift=0.4), 1500, "whole_sample", "mean", supplied()),
    Cell(
        "Extreme dependent censoring", replace(DROPOUT, dropout=0.8), 1500, "whole_sample", "no fault", supplied(), True
    ),
    Cell("Unlike follow-up, calibrated", UNLIKE_FOLLOW_UP, 1500, "by_group", "no fault", supplied("informed"), True),
    Cell("Eight clusters", Population(hospitals=8), 800, "nested_cv", "association", REGRESSION, True),
    Cell("A confounder with gaps", Population(gaps=0.3), 600, "holdout", "association", REGRESSION),
    Cell("A bent curve", Population(bend=0.8), 2000, "whole_sample", "shape", supplied()),
    Cell("Twelve of 15 predictors are noise", NOISY, 400, "nested_cv", "spread", MANY, True),
    Cell("Net benefit, calibrated", RIGHT, 600, "whole_sample", "useful range", supplied(), curves=True),
    Cell("Net benefit, useless", USELESS, 600, "whole_sample", "", supplied(), curves=True),
    Cell("Net benefit, weak", Population(spread=0.5), 600, "whole_sample", "useful range", supplied(), curves=True),
    Cell("Net benefit, logits × 2", EXTREME, 600, "cross_fit", "useful range", TEMPERATURE, curves=True),
    Cell("Net benefit, heavy censoring", HEAVY, 1000, "whole_sample", "useful range", supplied(), curves=True),
    Cell("Net benefit, useless and fitted", USELESS, 300, "nested_cv", "", fitted(TRUE), curves=True),
    Cell("Straight effects, fitted by splines", RIGHT, 600, "holdout", "association", SPLINES),
]
