"""The error of a rule under each posterior draw, from simulated new samples."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from genesynergy import device
from genesynergy.obc.model import algebra
from genesynergy.obc.model.algebra import Array, Triangle, Vector, triangle
from genesynergy.obc.model.rule import OFFSET, Density, Rule
from genesynergy.obc.sampler.gibbs import Draws
from genesynergy.obc.sampler.noise import POINTS, Points
from genesynergy.obc.sampler.quick_log import quick_log

Subsets = tuple[tuple[int, ...], ...]
# The bits that a count of points needs, and how many such counts a float32 holds exactly.
BITS = POINTS.bit_length()
PACKED = 24 // BITS


def poisson(root_mean: Array, normal: Array, steps: Vector) -> Array:
    """The Poisson quantile that matches a normal one: exact up to 3, and by Cornish and Fisher's expansion above."""
    mean = root_mean * root_mean
    counts = jnp.maximum(jnp.floor(mean + root_mean * normal + (2 + normal * normal) / 6), len(steps))
    for count in reversed(range(len(steps))):
        counts = jnp.where(mean < steps[count], count, counts)
    return counts


def _new_samples(draw: tuple[Vector, Triangle], points: Points, log_depth: Array) -> Vector:
    """log(count + OFFSET) under one draw, as points × sets for each gene."""
    spread = algebra.times(draw[1], list(points.expression))
    roots = [jnp.exp(jnp.minimum(0.5 * (mu + log_depth + own), 20)) for mu, own in zip(draw[0], spread, strict=True)]
    steps = [[step[j] for step in points.steps] for j in range(len(roots))]
    return [quick_log(counts + OFFSET) for counts in map(poisson, roots, points.reads, steps)]


@device.kernel
def predictive(draws: Draws, points: Points, log_depth: Array, df: Array) -> Density:
    """The t with the moments of a class's new samples."""
    by_gene = jax.vmap(_new_samples, (0, 0, None))(draws.entries(), points, log_depth)
    samples = jnp.stack(by_gene).reshape(len(by_gene), -1, len(df))
    mean = samples.mean(axis=1)
    centred = samples - mean[:, None]
    covariance = triangle(len(mean), lambda i, j: (centred[i] * centred[j]).mean(axis=0))
    # A count stands for an interval of width 1. That gives a silent gene a variance.
    rounding = jnp.exp(-2 * mean) / 12 + 1e-8
    return Density(list(mean), algebra.plus_diagonal(covariance, list(rounding)), df)


def case_rates(draws: Draws, points: Points, log_depth: Array, rules: list[Rule], subsets: Subsets) -> NDArray:
    """The share of a class's new samples that each rule calls cases, as draws × rules × sets.

    Each rule reads one subset of the genes, and all judge the same samples.
    """
    parts = (slice(start, start + PACKED) for start in range(0, len(rules), PACKED))
    packed = [np.array(_count_cases(draws, points, log_depth, rules[at], subsets[at]), np.int32) for at in parts]
    counts = [(packed[r // PACKED] >> BITS * (r % PACKED)) & (2**BITS - 1) for r in range(len(rules))]
    return np.stack(counts, axis=1, dtype=np.float32) / POINTS


@partial(device.kernel, static_argnums=4)
def _count_cases(draws: Draws, points: Points, log_depth: Array, rules: list[Rule], subsets: Subsets) -> Array:
    """Each rule's count lies in its own bits of one number, as XLA would draw the samples anew for each output."""

    def count(draw: tuple[Vector, Triangle], points: Points) -> Array:
        samples, calls = _new_samples(draw, points, log_depth), jnp.int32(0)
        for place, (rule, kept) in enumerate(zip(rules, subsets, strict=True)):
            control, case = (density.log_density([samples[j] for j in kept], quick_log) for density in rule)
            calls += jnp.where(case > control, 1 << BITS * place, 0)
        # XLA sums floats faster than integers.
        return calls.astype(jnp.float32).sum(axis=0)

    return jax.vmap(count)(draws.entries(), points)
