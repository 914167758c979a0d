"""The decision rule: a multivariate t for each class on log(count + OFFSET), fitted to its posterior predictive.

The optimal rule minimises the expected error, so one close to it changes that error only in second order.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from genesynergy.obc.model import algebra
from genesynergy.obc.model.algebra import Array, Triangle, Vector, namespace

# Near zero, Poisson noise is close to normal on this scale. The usual ½ gives it a long left tail.
OFFSET = 3.0


class Density(NamedTuple):
    """One class's t, for each set of a batch."""

    mean: Vector
    covariance: Triangle
    df: Array

    def of_genes(self, kept: Sequence[int]) -> "Density":
        return Density([self.mean[j] for j in kept], algebra.submatrix(self.covariance, kept), self.df)


class Whitened(NamedTuple):
    """A density in the form that is cheapest to evaluate."""

    mean: Vector
    whitening: Triangle
    power: Array
    constant: Array

    def distance(self, log_counts: Vector) -> Array:
        """The squared Mahalanobis distance, over the degrees of freedom."""
        standardised = algebra.times(self.whitening, [x - m for x, m in zip(log_counts, self.mean, strict=True)])
        return algebra.dot(standardised, standardised)

    def log_density(self, log_counts: Vector, log: Callable[[Array], Array] = np.log) -> Array:
        return self.constant - self.power * log(1 + self.distance(log_counts))


# The control's density and the case's.
Rule = tuple[Whitened, Whitened]


def whiten(density: Density, probability: Array) -> Whitened:
    """The density times the class's probability, up to a factor that both classes share."""
    xp, size, df = namespace(density.df), len(density.mean), density.df
    scale = algebra.triangle(size, lambda i, j: (df - 2) * density.covariance[i][j])
    whitening = algebra.invert_lower(algebra.cholesky(scale))
    # The second term is log Γ((df + size) / 2) − log Γ(df / 2), closely.
    constant = xp.log(probability) + size / 2 * xp.log(df / 2 + size / 4 - 0.5) + algebra.log_determinant(whitening)
    return Whitened(density.mean, whitening, (df + size) / 2, constant)
