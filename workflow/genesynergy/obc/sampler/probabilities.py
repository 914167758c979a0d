"""Class probabilities of new samples, from the posterior predictive at each sample's own depth."""

import jax
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logsumexp

from genesynergy.obc.model import algebra
from genesynergy.obc.model.algebra import Vector, cholesky, dot, invert_lower, log_determinant, times
from genesynergy.obc.model.build import Model
from genesynergy.obc.sampler import batches
from genesynergy.obc.sampler.gibbs import Draws
from genesynergy.obc.sampler.refinement import make_sampler

BLOCK = 16


def case_probabilities(model: Model, counts: NDArray, depths: NDArray, seed: int, sampler: str = "gibbs") -> NDArray:
    """For a model of one set's genes, and new counts with their exposures as `depths`, both samples × genes."""
    sample, classes = make_sampler(sampler, seed), batches.class_data(model, np.arange(counts.shape[1])[:, None])
    log_odds = np.full(len(counts), np.log((1 - model.c) / model.c))
    for y, data in enumerate(classes):
        draws = jax.tree.map(lambda *runs: np.concatenate(runs, dtype=float), *sample(y, data, 2))
        for start in range(0, len(counts), BLOCK):
            rows = slice(start, start + BLOCK)
            log_odds[rows] += (2 * y - 1) * log_predictive(draws, counts[rows].astype(float), depths[rows])
    return expit(log_odds)


def log_predictive(draws: Draws, counts: NDArray, depths: NDArray) -> NDArray:
    """log p(counts | class), less a term that both classes share. `draws` are those of one set.

    For each draw, λ is integrated out by Laplace's method.
    """
    mean, root = draws.entries()
    reads, whitening = list(counts.T), invert_lower(root)
    precision = algebra.gram(whitening)
    centre = [mu + np.log(own) for mu, own in zip(mean, depths.T, strict=True)]

    def standardised(lam: Vector) -> Vector:
        return times(whitening, [value - mu for value, mu in zip(lam, centre, strict=True)])

    lam = [np.log(x + 0.5) for x in reads]
    for _ in range(100):
        means = [np.exp(value) for value in lam]
        pull = algebra.transposed_times(whitening, standardised(lam))
        inverse = invert_lower(cholesky(algebra.plus_diagonal(precision, means)))
        gradient = [x - expected - part for x, expected, part in zip(reads, means, pull, strict=True)]
        steps = algebra.transposed_times(inverse, times(inverse, gradient))
        # Newton's method overshoots when it climbs an exponential.
        damping = 1 / np.maximum(np.max(steps, axis=0), 1)
        lam = [value + damping * step for value, step in zip(lam, steps, strict=True)]
        if np.abs(steps).max() < 1e-6:
            break
    distance = standardised(lam)
    peak = dot(reads, lam) - np.exp(lam).sum(axis=0) - dot(distance, distance) / 2
    return logsumexp(peak + log_determinant(whitening) + log_determinant(inverse), axis=0) - np.log(len(peak))
