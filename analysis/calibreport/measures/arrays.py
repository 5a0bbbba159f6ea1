"""Point estimates on plain arrays."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from calibreport.core.binning import CONFIDENCE_BINS, Bins
from calibreport.core.errors import suggest
from calibreport.core.scores import Scores, common_bound
from calibreport.measures.binary import BINARY
from calibreport.measures.blocks import BlockT
from calibreport.measures.multiclass import MULTICLASS, MulticlassSample
from calibreport.measures.registry import Registry
from calibreport.measures.sample import BinarySample


def evaluate(
    outcome: ArrayLike,
    predictions: ArrayLike,
    measures: Iterable[str] | None = None,
    *,
    scale: Literal["probability", "logit"] = "probability",
    threshold: float = 0.5,
    bins: int | None = None,
    bin_kind: Literal["quantile", "width"] | None = None,
    clip: float | None = None,
) -> dict[str, float | None]:
    """The named measures (by default all) of `predictions`, with None for a value that does not exist.

    `outcome` holds 0 and 1, or for several classes the index of the true class's column. By default the ECE has 10
    quantile groups, and the top-label and classwise ECE 15 of equal width; `bins` and `bin_kind` apply to all three.
    For logs and logits, probabilities of 0 or 1 move in by half their resolution; `clip` keeps all that far from both.

    >>> evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9], ["auc", "accuracy"])
    {'auc': 0.75, 'accuracy': 0.5}
    """
    scores = Scores.of(predictions, scale)
    codes = np.asarray(outcome)
    if codes.shape != (len(scores),):
        raise ValueError(f"Found {len(scores)} predictions, but outcomes of the shape {codes.shape}.")
    if not np.isin(codes, np.arange(scores.n_classes)).all():
        raise ValueError(f"Outcomes must be whole numbers from 0 to {scores.n_classes - 1}.")
    if not 0 < threshold < 1:
        raise ValueError(f"The threshold must lie between 0 and 1; found {threshold}.")
    if clip is not None and not 1e-15 <= clip <= 0.25:
        raise ValueError(f"clip must lie between 1e-15 and 0.25; found {clip}.")
    scores = replace(scores, bound=common_bound([scores], clip))
    codes = codes.astype(int)
    units = np.arange(len(scores))
    confidence_bins = CONFIDENCE_BINS.but(bins, bin_kind)
    risk_bins = Bins().but(bins, bin_kind)
    names = [measures] if isinstance(measures, str) else measures
    if scores.of_one_event:
        sample = BinarySample(scores, codes, units, threshold, risk_bins, confidence_bins=confidence_bins)
        return _estimates(BINARY, sample.block(), names)
    return _estimates(MULTICLASS, MulticlassSample(scores, codes, units, bins=confidence_bins).block(), names)


def _estimates(registry: Registry[BlockT], block: BlockT, names: Iterable[str] | None) -> dict[str, float | None]:
    values: dict[str, float | None] = {}
    for name in registry if names is None else names:
        if name not in registry:
            raise ValueError(f"Unknown measure {name!r}. {suggest(name, registry)}")
        value = float(registry[name].compute(block)[0])
        values[name] = value if math.isfinite(value) else None
    return values
