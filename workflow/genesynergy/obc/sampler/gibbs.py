"""Metropolis-within-Gibbs for one class of a batch of sets, in float32.

    x_ij ~ Poisson(d_ij exp λ_ij),   λ_i ~ N(μ, Σ),   μ ~ N(η, diag ν²),   Σ ~ InverseWishart(κ, S)

A sweep draws Σ and μ from their conditionals; shifts each gene's μ and λ together, without which low counts would mix
slowly; and moves each gene's λ by a Metropolis step from a Laplace proposal. Only the last grows with the samples, so
the first two are done several times side by side. Each gives a draw from the posterior, and the chain goes on from one.
"""

from functools import reduce
from itertools import chain
from operator import add
from typing import NamedTuple

import jax
import jax.numpy as jnp

from genesynergy import device
from genesynergy.obc.model import algebra
from genesynergy.obc.model.algebra import Array, Triangle, Vector, cholesky, dot, invert_lower, triangle
from genesynergy.obc.model.priors import Hyperparameters
from genesynergy.obc.sampler.noise import BURN_IN, DRAWS, PROPOSAL_DF, Sweeps
from genesynergy.obc.sampler.quick_log import quick_log


class ClassData(NamedTuple):
    """Both arrays are genes × samples × sets. `depths` include what the covariates do to each gene.

    Rows past `n_samples` fill up a shape that other classes share, and have no say.
    """

    counts: Array
    depths: Array
    prior: Hyperparameters
    n_samples: int


class State(NamedTuple):
    """λ is genes × samples × sets, and μ genes × 1 × sets."""

    lam: Array
    mu: Array


class Draws(NamedTuple):
    """μ and the Cholesky factor of Σ. They are draws × genes × sets and draws × entries of the triangle × sets."""

    mu: Array
    root: Array

    def entries(self) -> tuple[Vector, Triangle]:
        """The same as a vector and a triangle, with entries of draws × sets."""
        return list(self.mu.swapaxes(0, 1)), algebra.unpack(self.root.swapaxes(0, 1))


def start(data: ClassData, dispersal: Array) -> State:
    """λ with about the right spread, and μ moved from its mean by `dispersal` standard errors for each gene."""
    xp, n = algebra.namespace(data.counts), data.n_samples

    def mean(values: Array) -> Array:
        return values[:, :n].mean(axis=1, keepdims=True, dtype=xp.float32)

    observed, noise = xp.log((data.counts + 0.5) / data.depths), 1 / (data.counts + 1)
    centre = mean(observed)
    total = mean((observed - centre) ** 2) + 1e-4
    variance = xp.maximum(total - mean(noise), 0.2 * total)
    lam = centre + (observed - centre) * xp.sqrt(variance / (variance + noise))
    # The more zeros a variable gene has, the further below half a read they lie.
    zero = data.counts == 0
    lam -= zero * (3 * mean(zero) * xp.sqrt(variance))
    return State(lam, mean(lam) + dispersal[:, None, None] * xp.sqrt(total / n))


@device.kernel
def run(state: State, data: ClassData, noise: Sweeps) -> tuple[State, Draws]:
    """Advance a chain by one run."""
    counts, depths, prior, n = data
    size, rows, width = counts.shape
    real = jnp.arange(rows)[:, None] < n
    observed, reads = jnp.log((counts + 0.5) / depths), _total(jnp.where(real, counts, 0))
    eta, nu = jnp.stack(prior.eta)[:, None], jnp.stack(prior.nu)[:, None]

    def sweep(state: State, noise: Sweeps) -> tuple[State, Draws]:
        deviations = jnp.where(real, state.lam - state.mu, 0)
        scatter = triangle(size, lambda i, j: _total(deviations[i] * deviations[j]))
        root = _covariance_root(scatter, n, prior, noise.wishart)
        precision = algebra.gram(invert_lower(root))
        mu = _mean(list(state.mu + _total(deviations) / n), n, precision, prior, noise.mean)

        # With the mask last, XLA keeps the exponential out of the sum, where it is slow.
        expected = jnp.where(real, depths * jnp.exp(state.lam - state.mu), 0)
        level = state.mu + jnp.log(_total(expected) / (reads + 0.5))
        whole = _Target(reads, level + eta - mu, 1 / nu**2)
        mode, curvature = whole.laplace()
        # With no read at all, the prior is the better proposal.
        proposal = jnp.where(reads > 0, mode, whole.centre), jnp.where(reads > 0, curvature, whole.precision)
        shift = _metropolis(level, whole, proposal, noise.shift, noise.shift_threshold)
        mu += shift

        pulls = jnp.array([[entry[0] for entry in algebra.symmetric_row(precision, j)] for j in range(size)])
        kept = mu[:, :1]

        def move(j: Array, lam: Array) -> Array:
            # Each λ takes its shift as it moves. Added before the loop, XLA would work that out for each sample.
            pending = jnp.where(jnp.arange(size)[:, None, None] >= j, shift[:, :1], 0)
            own = lam[j] + pending[j]
            current = own - observed[j]
            one = _Target(counts[j], current - dot(pulls[j] / pulls[j, j], lam - (kept - pending)), pulls[j, j])
            return lam.at[j].set(own + _metropolis(current, one, one.laplace(), noise.step[j], noise.step_threshold[j]))

        lam = jax.lax.fori_loop(0, size, move, state.lam)
        return State(lam, kept), Draws(mu, jnp.stack(list(chain(*root))))

    state, draws = jax.lax.scan(sweep, state, noise)
    return state, jax.tree.map(lambda entry: entry[BURN_IN:].swapaxes(1, 2).reshape(DRAWS, -1, width), draws)


def _total(values: Array) -> Array:
    """The sum over samples, whose axis it keeps. Written out when short, which is faster in XLA."""
    n = values.shape[-2]
    return reduce(add, jnp.split(values, n, axis=-2)) if n <= 8 else values.sum(axis=-2, keepdims=True)


def _covariance_root(scatter: Triangle, n: int, prior: Hyperparameters, normal: Array) -> Triangle:
    """The Cholesky factor of Σ ~ InverseWishart(κ + n, S + scatter), by Bartlett's decomposition."""
    size = len(scatter)
    scale = cholesky(triangle(size, lambda i, j: prior.scale[i][j] + scatter[i][j]))

    def bartlett(i: int, j: int) -> Array:
        value = normal[i * (i + 1) // 2 + j]
        if j < i:
            return value
        # Wilson and Hilferty's cube turns one shared normal into a χ² with each set's own degrees of freedom.
        df = prior.kappa + (n - size + 1 + i)
        base = jnp.maximum(1 - 2 / (9 * df) + value * jnp.sqrt(2 / (9 * df)), 0.05)
        return base * jnp.sqrt(df * base)

    inverse = invert_lower(triangle(size, bartlett))
    return triangle(size, lambda i, j: dot(scale[i][j:], algebra.column(inverse, j)))


def _mean(average: Vector, n: int, precision: Triangle, prior: Hyperparameters, normal: Array) -> Array:
    """μ, given Σ⁻¹ and the average of λ."""
    size, weight = len(average), [1 / nu**2 for nu in prior.nu]
    whitening = invert_lower(cholesky(algebra.plus_diagonal(triangle(size, lambda i, j: n * precision[i][j]), weight)))
    pull = algebra.times(whitening, [weight[j] * (prior.eta[j] - average[j]) for j in range(size)])
    move = algebra.transposed_times(whitening, [pull[j] + normal[j] for j in range(size)])
    return jnp.stack([average[j] + move[j] for j in range(size)])


class _Target(NamedTuple):
    """A Poisson likelihood times a normal prior, in u = log(mean / (counts + ½)), which stays small at any count."""

    counts: Array
    centre: Array
    precision: Array

    def log_density(self, u: Array) -> Array:
        return self.counts * u - (self.counts + 0.5) * (jnp.exp(u) - 1) - 0.5 * self.precision * (u - self.centre) ** 2

    def laplace(self) -> tuple[Array, Array]:
        """The mode, by one Newton step from a close guess, and the curvature."""
        counts, centre, precision = self
        linear = precision * centre / (precision + counts + 0.5)
        # A zero is a wall more than a peak: it leaves the prior as it is, up to where a read would be expected.
        cap = quick_log(jnp.where(counts > 0, 1 + jnp.abs(linear), 2 * precision * (1 + jnp.maximum(centre, 0))))
        guess = jnp.minimum(jnp.where(counts > 0, linear, centre), cap)
        mean = (counts + 0.5) * jnp.exp(guess)
        curvature = mean + precision
        return guess + (counts - mean - precision * (guess - centre)) / curvature, curvature


def _metropolis(u: Array, target: _Target, proposal: tuple[Array, Array], student: Array, threshold: Array) -> Array:
    """The change in u from one step, whose proposal has the given mode and curvature.

    The proposal is a t. With few reads the target has a long left tail, in which a normal would leave the chain stuck.
    """
    mode, curvature = proposal
    new = mode + student * jax.lax.rsqrt(curvature)
    back = (PROPOSAL_DF + 1) / 2 * quick_log((PROPOSAL_DF + student**2) / (PROPOSAL_DF + curvature * (u - mode) ** 2))
    return jnp.where(threshold < target.log_density(new) - target.log_density(u) + back, new - u, 0)
