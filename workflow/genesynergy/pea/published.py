"""The published test: U = gᵀMg against permutations of the gene, two-sided."""

from collections.abc import Iterator
from functools import lru_cache

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd

from genesynergy import device
from genesynergy.numerics.columns import Matrix
from genesynergy.pea import sequential
from genesynergy.pea.published_null import Null, quadratic_form
from genesynergy.pea.sequential import BLOCK
from genesynergy.pea.strata import Pairing

# The share of U's variance over permutations that the eigenvectors left out may hold.
NEGLIGIBLE = 1e-4
RANK_STEP = 8


def batch_size(on_cpu: int) -> int:
    """Genes a call. A CPU does best on what fits its cache, and a GPU needs many to stay busy."""
    return on_cpu if device.on_cpu() else 32 * on_cpu


def batches(positions: sequential.Positions, size: int) -> Iterator[sequential.Positions]:
    """Runs of one length, so that each kernel compiles once. The last is filled up with repeats."""
    for start in range(0, len(positions), size):
        run = positions[start : start + size]
        yield run if len(run) == size else np.resize(run, size)


@lru_cache(maxsize=256)
def permutations(seed: int, block: int, samples: int, pairs: tuple[tuple[int, int], ...] = ()) -> jax.Array:
    """Samples × BLOCK. Every gene gets the same ones, so its p-value does not depend on the others.

    A pair moves whole, either way round, to the place of a pair.
    """
    rng, order = np.random.default_rng([seed, block]), np.empty((BLOCK, samples), np.int32)
    paired = np.array(pairs, np.int32).reshape(-1, 2)
    lone = np.setdiff1d(np.arange(samples, dtype=np.int32), paired)
    order[:, lone] = rng.permuted(np.tile(lone, (BLOCK, 1)), axis=1)
    order[:, paired] = rng.permuted(paired[rng.permuted(np.tile(np.arange(len(paired)), (BLOCK, 1)), axis=1)], axis=2)
    return jax.device_put(order.T.copy())


def test(
    genes: Matrix, pathway: Matrix, null: Null, resampling: sequential.Resampling, pairing: Pairing | None = None
) -> pd.DataFrame:
    """A row for each column of `genes`. The statistic is exact; the permutations use M's leading eigenvectors."""
    form = quadratic_form(null, pathway)
    basis, values = low_rank(form)
    # A gene at a time, so that not even rounding depends on the others.
    rows = np.ascontiguousarray(genes.T)
    statistic = np.array([gene @ form @ gene for gene in rows])
    spread = rows.std(axis=1)
    standard = (rows - rows.mean(axis=1, keepdims=True)) / spread[:, None]
    slopes = 2 * rows.mean(axis=1) / spread
    projections = np.array([basis @ gene for gene in standard])
    observed = slopes * projections[:, 0] + np.sum(projections**2 * values, axis=1)

    stored = [jnp.asarray(part, jnp.float32) for part in (standard, slopes, basis, values)]
    ends = zip(pairing.first.tolist(), pairing.second.tolist(), strict=True) if pairing else ()
    counts = _permutation_test(stored, observed, resampling, tuple((a, b) for a, b in ends if a != b))
    p_value = np.minimum(2 * (np.minimum(counts.above, counts.below) + 1) / (counts.drawn + 1), 1)
    return pd.DataFrame({"statistic": statistic, "p_value": p_value, "status": "ok", "resamples": counts.drawn})


def low_rank(form: Matrix) -> tuple[Matrix, Matrix]:
    """The part of U that permutations change, as a basis (rank × samples) and a value for each of its rows.

    With g = m + s z and z standardised, U = constant + s² (2 m/s 1ᵀMz + zᵀMz). The first row is 1ᵀM, with value 0;
    the others are eigenvectors of the centred M. All is scaled so that zᵀMz is of order 1.
    """
    means = form.mean(axis=0)
    values, vectors = np.linalg.eigh(form - means - means[:, None] + means.mean())
    order = np.argsort(-np.abs(values))
    scale = np.linalg.norm(values) or 1
    needed = 1 + np.searchsorted(np.cumsum(np.square(values[order] / scale)), 1 - NEGLIGIBLE)
    kept = order[: (needed // RANK_STEP + 1) * RANK_STEP - 1]
    return np.vstack([len(form) * (means - means.mean()) / scale, vectors.T[kept]]), np.append(0, values[kept] / scale)


def _permutation_test(
    stored: list[jax.Array], observed: Matrix, resampling: sequential.Resampling, pairs: tuple[tuple[int, int], ...]
) -> sequential.Exceedances:
    """Without early stopping all genes use every block, so it pays to permute the basis once in place of each gene.

    `early_stop` decides, not the number of genes left: the two round differently, and p must not depend on other genes.
    """
    genes, slopes, basis, values = stored

    def orders(block: int) -> jax.Array:
        return permutations(resampling.seed, block, genes.shape[1], pairs)

    @lru_cache(maxsize=1)
    def moved_basis(block: int) -> jax.Array:
        return _move_basis(basis, orders(block))

    def of_batch(positions: sequential.Positions, block: int) -> jax.Array:
        if resampling.early_stop:
            return _by_moving_genes(genes, slopes, basis, values, positions, orders(block))
        return _by_moved_basis(genes, slopes, moved_basis(block), values, positions)

    def resample(positions: sequential.Positions, block: int) -> np.ndarray:
        runs = batches(positions, batch_size(8 if resampling.early_stop else 128))
        return np.concatenate([of_batch(run, block) for run in runs])[: len(positions)]

    with jax.default_matmul_precision("highest"):
        return sequential.exceedances(resample, observed, resampling, two_sided=True)


@jax.jit
def _by_moving_genes(
    genes: jax.Array, slopes: jax.Array, basis: jax.Array, values: jax.Array, positions: jax.Array, orders: jax.Array
) -> jax.Array:
    """Genes × permutations. With genes on the last axis, a permutation copies whole rows."""
    shuffled = genes[positions].T.at[orders].get(mode="promise_in_bounds").reshape(len(orders), -1)
    projections = (basis @ shuffled).reshape(len(basis), -1, len(positions))
    return _statistic([projections[row] for row in range(len(basis))], slopes[positions], values).T


@jax.jit
def _move_basis(basis: jax.Array, orders: jax.Array) -> jax.Array:
    """Samples × (rank × permutations). A gene meets the inverse permutation of the basis as if it had been permuted."""
    inverse = jnp.zeros_like(orders).at[orders, jnp.arange(orders.shape[1])].set(jnp.arange(len(orders))[:, None])
    return basis.at[:, inverse].get(mode="promise_in_bounds").swapaxes(0, 1).reshape(len(orders), -1)


@jax.jit
def _by_moved_basis(
    genes: jax.Array, slopes: jax.Array, moved: jax.Array, values: jax.Array, positions: jax.Array
) -> jax.Array:
    """Genes × permutations."""
    projections = (genes[positions] @ moved).reshape(len(positions), len(values), -1)
    return _statistic([projections[:, row] for row in range(len(values))], slopes[positions, None], values)


def _statistic(projections: list[jax.Array], slopes: jax.Array, values: jax.Array) -> jax.Array:
    """From the projection on each row of the basis. XLA runs this sum faster written out than as a reduction."""
    return sum((values[row] * projections[row] ** 2 for row in range(1, len(values))), slopes * projections[0])
