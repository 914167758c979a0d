"""The classifier of each set, in closed form. Folds, predictions and a second cohort all use this one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc

from genesynergy.obc.model import algebra
from genesynergy.obc.model.algebra import Vector, dot
from genesynergy.obc.model.build import Model
from genesynergy.obc.model.cautious import PSEUDO_COUNT
from genesynergy.obc.model.first_pass import shrunk_difference
from genesynergy.obc.model.moments import gather, pick
from genesynergy.obc.model.priors import EmpiricalPrior
from genesynergy.obc.model.rule import Density, whiten
from genesynergy.obc.model.training import HALF, Samples

# A sample is outside a class if fewer than this share of its members would lie as far from its centre.
OUTSIDE = 1e-3
# Expression has heavier tails than a normal, however many samples there are.
MOST_DF = 10.0


class Verdicts(NamedTuple):
    """Both are samples × sets: the log odds of a case, and whether the sample is unlike both classes."""

    log_odds: NDArray
    outside: NDArray


def classify(model: Model, sets: NDArray, samples: Samples) -> Verdicts:
    """For sets (size × sets) of a model of a few thousand genes at most, and samples with the model's genes.

    The log odds are the mean of those of two readings: the prior's, in which each class has its own covariance, and
    the cautious one. Under the paper's prior they are the former alone.
    """
    members = list(sets)
    free, outside = _free(model, members, samples)
    if isinstance(model.prior, EmpiricalPrior):
        free = (free + _cautious(model, members, samples)) / 2
    return Verdicts(free + np.log((1 - model.c) / model.c), outside)


def _free(model: Model, members: Vector, samples: Samples) -> tuple[NDArray, NDArray]:
    moments, size = gather(model.genes, members), len(members)
    outline = model.prior.outline(moments)
    middle, difference = pick(sum(model.genes.means) / 2, members), shrunk_difference(moments, outline)
    values, df = pick(model.training.logs_of(samples, HALF), members), np.float32(MOST_DF)
    densities, chances = [], []
    for side, covariance in zip((-0.5, 0.5), outline.covariances, strict=True):
        mean = [centre + side * gap for centre, gap in zip(middle, difference, strict=True)]
        density = whiten(Density(mean, covariance, df), 0.5)
        densities.append(density.log_density(values))
        chances.append(density.distance(values) * df / size)
    return densities[1] - densities[0], fdtrc(size, df, np.minimum(*chances)) < OUTSIDE


def _cautious(model: Model, members: Vector, samples: Samples) -> NDArray:
    """A linear discriminant, so that samples keep their order however far a batch effect has moved them all."""
    cautious, genes, size = model.cautious, model.cautious_genes, len(members)
    matrix, sd = cautious.correlations(genes), pick(cautious.sd, members)
    correlations = algebra.triangle(size, lambda i, j: matrix[members[i], members[j]])
    standardised = algebra.solve(correlations, pick(cautious.difference / cautious.sd, members))
    weights = [weight / spread for weight, spread in zip(standardised, sd, strict=True)]

    def score(values: NDArray) -> NDArray:
        return dot(weights, pick(values, members))

    variance = sum((score(own) ** 2).sum(axis=0) / (len(own) - 1) for own in genes.residuals) / 2 + 1e-12
    new, (control, case) = score(model.training.logs_of(samples, PSEUDO_COUNT)), map(score, genes.means)
    return (new - (control + case) / 2) * (case - control) / variance
