"""Takes out of the results whatever would give one person's values away, before they are stored or written up."""

from calibreport.core.dataset import Dataset
from calibreport.fitting.arms import FittedArm
from calibreport.results import Results
from calibreport.sharing.calibrators import with_round_cuts
from calibreport.sharing.curves import with_round_curves
from calibreport.sharing.equations import with_round_equations
from calibreport.sharing.groups import without_small_groups


def for_sharing(results: Results, dataset: Dataset, arms: list[FittedArm]) -> Results:
    """The results at one horizon, with the rows and the arms from which they came."""
    results = with_round_equations(results, dataset, arms)
    results = with_round_cuts(results, arms)
    return with_round_curves(without_small_groups(results))
