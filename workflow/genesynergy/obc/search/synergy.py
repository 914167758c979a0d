"""Does every gene of a set add something to the others, and in what way?

A gene adds nothing if, given the others and the covariates, it does not depend on the class. So it is regressed on
them, and two things are tested: whether the class shifts it, and whether the class changes its slopes.
"""

from math import comb
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, fdtrc

from genesynergy.numerics.columns import unit_length
from genesynergy.numerics.fdr import benjamini_hochberg
from genesynergy.obc.model.build import Model
from genesynergy.obc.model.classifier import classify

FDR = 0.05
# A set's Brier score must be below each subset's by this much, and by this many standard errors. Tuned on GSE68086.
LEAST_GAIN, LEAST_Z = 0.005, 2.6
# Samples are drawn in to this many standard deviations from the mean of their class.
FURTHEST = 3.0
BLOCK = 2**20


class Added(NamedTuple):
    """What one member adds, for each set: the p-values of its shift and of its change of slopes."""

    shift: NDArray
    slopes: NDArray


def test_sets(model: Model, sets: NDArray, n_genes: int) -> pd.DataFrame:
    """`delta_p_value`, and the `kind` that each of the sets (size × sets) is if it passes.

    They were chosen from `n_genes`.
    """
    size, training = len(sets), model.training
    used = training.design.degrees_used(training.labels)
    genes = model.genes
    # Each class needs a degree of freedom beyond its own regression on the other members.
    if size == 1 or min(genes.sizes) <= size:
        return pd.DataFrame({"delta_p_value": np.full(sets.shape[1], np.nan), "kind": "unproven"})
    limits = [FURTHEST * own.std(axis=0) for own in genes.residuals]
    classes = [
        (mean + own.clip(-limit, limit)).T.astype(float)
        for mean, own, limit in zip(genes.means, genes.residuals, limits, strict=True)
    ]
    inflation = max(np.median(training.design.inflation(training.labels, genes.residuals)), 1)
    parts = []
    for block in np.array_split(sets, 1 + sets.size * sum(genes.sizes) // BLOCK, axis=1):
        values = [own[block.T] for own in classes]
        parts.append([_added([np.roll(own, -j, axis=1) for own in values], used, inflation) for j in range(size)])
    shift, slopes = np.concatenate(parts, axis=-1).swapaxes(0, 1)
    each = np.minimum(2 * np.minimum(shift, slopes), 1)
    rewired = np.take_along_axis(slopes < shift, each.argmax(axis=0)[None], axis=0)[0]
    kind = np.where(rewired, "rewired", np.where(_more_than_their_sum(model, sets, n_genes), "synergy", "additive"))
    return pd.DataFrame({"delta_p_value": np.where(_calls_better(model, sets), each.max(axis=0), 1), "kind": kind})


def _added(classes: list[NDArray], used: int, inflation: float) -> Added:
    """For the first gene of each set. Each class is sets × genes × samples.

    A variance is the larger of the textbook's, which few samples cannot fool, and one that allows for unequal spreads.
    """
    sizes, others = np.array([own.shape[-1] for own in classes]), classes[0].shape[1] - 1
    centred = [own - own.mean(axis=-1, keepdims=True) for own in classes]
    lost = 1 + used * sizes / sizes.sum()

    # One slope for both classes. The shift is a weighted sum of the gene's values.
    both, gap = np.concatenate(centred, axis=-1), classes[1].mean(axis=-1) - classes[0].mean(axis=-1)
    estimator, residuals = _regress(both)
    plain = np.repeat([-1, 1] / sizes, sizes)
    contrast = plain - np.einsum("sg,sgn->sn", gap[:, 1:], estimator)
    shift = gap[:, 0] - np.einsum("sg,sgn,sn->s", gap[:, 1:], estimator, both[:, 0])
    dfs = np.maximum(sizes - lost - others * sizes / sizes.sum(), 0.5)
    weights, squares = (np.add.reduceat(values**2, [0, sizes[0]], axis=1) for values in (contrast, residuals))
    shares = weights * squares / dfs + 1e-30
    welch = fdtrc(1, shares.sum(axis=1) ** 2 / (shares**2 / dfs).sum(axis=1), shift**2 / shares.sum(axis=1) / inflation)
    pooled = fdtrc(1, dfs.sum(), shift**2 / (weights.sum(axis=1) * squares.sum(axis=1) / dfs.sum() + 1e-30) / inflation)

    # A slope for each class.
    dfs, slopes, textbook, sandwich = np.maximum(sizes - lost - others, 0.5), [], [], []
    for own, df in zip(centred, dfs, strict=True):
        estimator, residuals = _regress(own)
        leverage = 1 / own.shape[-1] + (estimator * own[:, 1:]).sum(axis=1)
        influence = estimator * (residuals / np.sqrt(np.maximum(1 - leverage, 1e-3)))[:, None]
        slopes.append(estimator @ own[:, 0, :, None])
        textbook.append(estimator @ estimator.mT * ((residuals**2).sum(axis=1) / df)[:, None, None])
        sandwich.append(influence @ influence.mT)
    change = slopes[1] - slopes[0]
    statistics = [
        (change.mT @ np.linalg.solve(sum(parts) + 1e-12 * np.eye(others), change))[:, 0, 0]
        for parts in (textbook, sandwich)
    ]
    return Added(np.maximum(welch, pooled), fdtrc(others, dfs.min(), np.minimum(*statistics) / others))


def _regress(centred: NDArray) -> tuple[NDArray, NDArray]:
    """The first gene on the others: the matrix that gives the slopes (sets × others × samples), and the residuals."""
    gene, others = centred[:, 0], centred[:, 1:]
    estimator = np.linalg.solve(others @ others.mT + 1e-6 * np.eye(others.shape[1]), others)
    return estimator, gene - ((estimator @ gene[..., None]).mT @ others)[:, 0]


def _calls_better(model: Model, sets: NDArray) -> NDArray[np.bool_]:
    """Whether each set calls the study's own samples clearly better than every subset does.

    The regressions alone would pass two genes that rise together along a curve, and a subset that is already perfect.
    """
    training = model.training
    weights, signs = training.design.balance(training.labels) / 2, 2 * training.labels[:, None] - 1

    def losses(members: NDArray) -> NDArray:
        return expit(-signs * classify(model, members, training.samples()).log_odds) ** 2

    gains = np.array([losses(np.delete(sets, j, axis=0)) for j in range(len(sets))]) - losses(sets)
    means = weights @ gains
    errors = np.sqrt(weights**2 @ (gains - means[:, None]) ** 2)
    return (means > np.maximum(LEAST_Z * errors, LEAST_GAIN)).all(axis=0)


def _more_than_their_sum(model: Model, sets: NDArray, n_genes: int) -> NDArray[np.bool_]:
    """Whether the classes' squared distance is two standard errors above that of any member plus the rest.

    That takes a correlation within the classes, which must be more than the luckiest of all pairs would show.
    """
    genes, size = model.genes, len(sets)
    n, scores = sum(genes.sizes), np.concatenate(genes.residuals, dtype=float)
    effects = (genes.means[1] - genes.means[0]) / (scores.std(axis=0) + 1e-12)
    correlations = unit_length(scores).T @ unit_length(scores)
    precision = np.linalg.inv(correlations[sets.T[:, :, None], sets.T[:, None]] + 1e-9 * np.eye(size))
    own, inflation = effects[sets.T], np.diagonal(precision, axis1=1, axis2=2)
    weights = (precision @ own[..., None])[..., 0]
    whole = (own * weights).sum(axis=1, keepdims=True)
    alone, rest = own**2, np.maximum(whole - weights**2 / inflation, 0)
    correlated = fdtrc(size - 1, n - 1 - size, (inflation - 1) * (n - 1 - size) / (size - 1)) < FDR / comb(n_genes, 2)
    # Between independent parts, a chance correlation r adds 2 r d₁ d₂, and r has a variance of 1 / n.
    return (correlated & (whole > alone + rest + 2 * 2 * np.sqrt(alone * rest / n))).all(axis=1)


def false_discovery_rates(p_values: pd.Series, sizes: pd.Series, n_genes: int) -> pd.Series:
    """Benjamini and Hochberg's, over all sets of `n_genes`, of which those not reported count as p = 1.

    Each size has an equal share of the level.
    """
    tested = sizes[p_values.notna()]
    possible = sizes.map(lambda size: float(comb(n_genes, size))) * tested.nunique()
    return (
        p_values.groupby(sizes)
        .transform(benjamini_hochberg)
        .mul(possible / sizes.map(tested.value_counts()))
        .clip(upper=1)
    )
