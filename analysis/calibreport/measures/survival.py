"""The measures at a horizon. Those that two classes have too keep their formulas, with pseudo-values for outcomes."""

from dataclasses import replace
from functools import partial

import numpy as np

from calibreport.core.arrays import FloatArray, ratio
from calibreport.measures.binary import ANY, BINARY
from calibreport.measures.censored import CensoredBlock
from calibreport.measures.registry import Registry

SURVIVAL: Registry[CensoredBlock] = Registry()
WITHOUT_COMPETING = ("cox_slope", "cox_ici")
"""The measures that exist only where no event competes."""
NO_SOLUTION = "the regression had no finite solution"
measure = SURVIVAL.declare
of_pairs = partial(measure, ideal=1, depends_on="ranks", undefined="no pair could be compared")
of_line = partial(measure, digits=2, bounds=ANY, undefined=NO_SOLUTION)


def _share(*names: str) -> None:
    """Take these measures of two classes as they are, at this place in the order."""
    SURVIVAL.update({name: BINARY[name] for name in names})


@measure("Observed risk", "overall", "neither", depends_on="outcomes")
def observed_risk(block: CensoredBlock) -> FloatArray:
    """The share with the event by the horizon: the Aalen-Johansen or Kaplan-Meier estimate."""
    return ratio(block.events, block.total)


_share("log_loss", "brier", "scaled_brier", "auc")


@of_pairs("Harrell’s C", "discrimination", "higher")
def harrell_c(block: CensoredBlock) -> FloatArray:
    """The share of pairs, of those whose order is known, in which the event had the higher risk (Harrell et al. 1996).

    1 is perfect, and 0.5 no better than chance. It depends on how the rows were censored.
    """
    return block.concordance[0]


@of_pairs("Uno’s C", "discrimination", "higher")
def uno_c(block: CensoredBlock) -> FloatArray:
    """Harrell's C with each pair weighted by the inverse probability of being seen (Uno et al. 2011).

    It reads as Harrell's does, and the weights correct it for censoring.
    """
    return block.concordance[1]


_share("oe_ratio", "calibration_intercept", "calibration_slope", "ece", "mce", "ici", "e50", "e90", "emax")
SURVIVAL["calibration_slope"] = replace(BINARY["calibration_slope"], undefined=NO_SOLUTION)


@of_line("Cloglog intercept", "calibration", "nearer", ideal=0)
def cloglog_intercept(block: CensoredBlock) -> FloatArray:
    """The a of cloglog(risk) = a + cloglog(p), where cloglog(p) = ln(-ln(1 - p)). Above 0, risks are too low.

    It is fitted to the pseudo-values by least squares (van Geloven et al. 2022).
    """
    return block.hazard_scale[0]


@of_line("Cloglog slope", "calibration", "nearer", ideal=1, covaries=True)
def cloglog_slope(block: CensoredBlock) -> FloatArray:
    """The b of cloglog(risk) = a + b cloglog(p), by least squares of pseudo-values. Below 1, risks are too extreme."""
    return block.hazard_scale[1]


@of_line("Cox slope", "calibration", "nearer", ideal=1, covaries=True)
def cox_slope(block: CensoredBlock) -> FloatArray:
    """The coefficient of ln(-ln(1 - p)) in a Cox model, up to the horizon (McLernon et al. 2023).

    Below 1, risks are too extreme. It assumes proportional hazards.
    """
    return block.hazard_scale[2]


@measure(
    "Cox ICI",
    "calibration",
    "lower",
    ideal=0,
    follows="ici",
    no_interval=True,
    undefined=NO_SOLUTION,
)
def cox_ici(block: CensoredBlock) -> FloatArray:
    """Mean of |q - p|, where q is the risk from a Cox model on a restricted cubic spline of ln(-ln(1 - p)).

    0 is ideal. It is computed for the sample alone, and not under a replicate's counts.
    """
    return np.full(len(block.total), block.sample.hazard_scale.cox_ici())


_share("sensitivity", "specificity", "ppv", "npv", "net_benefit")
