"""`report.small_cells`: masks the small counts in some results, and whatever they could be worked out from."""

from calibreport.masking.classification import masked_classification
from calibreport.masking.ledger import Ledger
from calibreport.masking.plots import with_coarse_plots
from calibreport.masking.steps import masked_steps
from calibreport.masking.subgroups import masked_subgroups
from calibreport.results import Results
from calibreport.results.contents import LISTS

CONSIDERED = (
    *("steps", "estimates", "differences", "thresholds", "statistics", "curves", "parameters", "final_calibrators"),
    *("equations", "coefficients", "odds_ratios", "hazard_ratios", "selection", "importance", "dependence"),
    *("class_equations", "predictor_curves", "sample_size"),
)
"""The lists of records that are masked here, or that hold no count to mask. Any other is left out whole."""


def _at_one_horizon(results: Results, ledger: Ledger) -> Results:
    results = masked_classification(results, ledger)
    results = with_coarse_plots(results, ledger.fewest) if ledger.closed else results
    return masked_steps(masked_subgroups(results, ledger), ledger)


def masked(results: Results, fewest: int) -> Results:
    """With no count from 1 to `fewest` - 1. The first pass enters the counts in a ledger, and the second masks them."""
    results = results.model_copy(update={name: [] for name in LISTS if name not in CONSIDERED})
    ledger = Ledger(fewest)
    for at_horizon in results.by_horizon:
        _at_one_horizon(at_horizon, ledger)
    ledger.close()
    return results.changed_at_each_horizon(lambda at_horizon: _at_one_horizon(at_horizon, ledger))
