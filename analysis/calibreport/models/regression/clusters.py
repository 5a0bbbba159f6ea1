"""The covariance of a regression's coefficients where rows have weights, or come in clusters."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtridf, stdtrit

from calibreport.core.arrays import FloatArray, IntArray
from calibreport.models.regression.likelihood import Likelihood

_LEVERAGE, _SHARE = 0.4, 0.02
"""A cluster with more leverage than the first, or this share of the rows, is taken out on its own. Few can be."""
_NOTHING = 1e-8
"""A share of the information that is none, but for rounding."""
_UNEVEN = 0.5
"""A contrast keeps the degrees of freedom of all the clusters unless it has less than this share of them."""


class Jackknife(NamedTuple):
    covariance: FloatArray
    blind: FloatArray
    """The part of the model's covariance in the directions that cannot be estimated without some one cluster."""
    to_data: FloatArray
    roots: FloatArray
    """Those of the rows' information, in a basis where the whole of it is the identity. `to_data` leads from there."""
    summing: csr_array

    def freedom(self, contrast: FloatArray) -> float:
        """The degrees of freedom: one less than the clusters, unless a few of them carry the contrast.

        That is so for a category that only three hospitals of forty have. The variance then has Satterthwaite's
        degrees of freedom under the model. It also overshoots, which is given back at the 95% level.
        """
        count, direction = self.summing.shape[0], contrast @ self.to_data
        direction /= np.linalg.norm(direction)
        pulls = self.summing @ (self.roots * (self.roots @ direction)[:, None])
        leverages = (pulls**2).sum(axis=1) / (pulls @ direction).clip(_NOTHING)
        pulls /= (1 - leverages).clip(_NOTHING)[:, None]
        # The clusters' steps along the contrast have the covariance diag(own) - pulls pulls'.
        shared = (pulls**2).sum(axis=1)
        own = pulls @ direction + shared
        trace = (own - shared).sum()
        squares = own @ own - 2 * own @ shared + ((pulls.T @ pulls) ** 2).sum()
        if not (trace > 0 and squares > 0):
            return count - 1
        critical = stdtrit(max(trace**2 / squares, 1), 0.975) / np.sqrt(trace * (count - 1) / count)
        if critical <= stdtrit(_UNEVEN * (count - 1), 0.975):
            return count - 1
        return max(float(stdtridf(0.975, critical)), 1)


def _summing(clusters: IntArray) -> csr_array:
    """The matrix that adds up the rows of each cluster."""
    return csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters)))))


def sandwich(likelihood: Likelihood, coefficients: FloatArray) -> FloatArray:
    """The robust covariance for independent rows, on the data's scale."""
    moves = likelihood.rows(coefficients).scores @ likelihood.inverse(coefficients) @ likelihood.to_data.T
    return moves.T @ moves * len(moves) / max(len(moves) - 1, 1)


def jackknife(likelihood: Likelihood, coefficients: FloatArray, clusters: IntArray) -> Jackknife:
    """The covariance from leaving out each of the `clusters`, numbered from 0, on the data's scale.

    Each fit without a cluster is one Newton step from the whole fit, so it is finite even if the rest are separated.
    The steps of all small clusters are found together, in time that grows with the rows and not with the clusters.
    """
    sizes, axes = np.linalg.eigh(likelihood.information(coefficients))
    basis = axes / np.sqrt(sizes.clip(1e-15 * sizes.max(initial=0)))  # In it, the information is the identity.
    rows, summing = likelihood.rows(coefficients), _summing(clusters)
    scores, roots = summing @ rows.scores @ basis, rows.roots @ basis
    large = (summing @ (roots**2).sum(axis=1) > _LEVERAGE) | (np.bincount(clusters) >= _SHARE * len(clusters))

    # A step solves (identity - the cluster's information) step = score, which is a geometric series.
    steps, term = np.zeros_like(scores), scores * ~large[:, None]
    while np.abs(term).max(initial=0) > 1e-12:
        steps += term
        term = summing @ (roots * (roots * term[clusters]).sum(axis=1, keepdims=True))

    blind = np.zeros((len(sizes), len(sizes)))
    for cluster in np.flatnonzero(large):
        score, information = likelihood.lost_with(coefficients, clusters == cluster)
        left, directions = np.linalg.eigh(np.eye(len(sizes)) - basis.T @ information @ basis)
        seen, unseen = directions[:, left > _NOTHING], directions[:, left <= _NOTHING]
        steps[cluster] = seen @ (score @ basis @ seen / left[left > _NOTHING])
        blind += unseen @ unseen.T

    to_data, count = likelihood.to_data @ basis, len(steps)
    moves = (steps - steps.mean(axis=0)) @ to_data.T
    return Jackknife(moves.T @ moves * (count - 1) / count, to_data @ blind @ to_data.T, to_data, roots, summing)


def by_design(likelihood: Likelihood, coefficients: FloatArray, clusters: IntArray | None) -> FloatArray:
    """The covariance that the weights, and one correlation within all clusters, imply under the model.

    Unlike a sandwich, it does not vanish for a category whose rows all had the same outcome.
    """
    rows = likelihood.rows(coefficients)
    inverse = likelihood.inverse(coefficients)
    moves = (rows.roots * np.sqrt(rows.weights)[:, None]) @ inverse @ likelihood.to_data.T
    apart = moves.T @ moves
    if clusters is None:
        return apart
    summing = _summing(clusters)

    def over_pairs(values: FloatArray) -> float:
        return float(((summing @ values) ** 2).sum() - values @ values)

    most = over_pairs(np.sqrt(rows.variances))
    correlation = float(np.clip(over_pairs(rows.residuals) / most, 0, 1)) if most > 1e-9 else 0
    sums = summing @ moves
    return np.asarray((1 - correlation) * apart + correlation * sums.T @ sums)
