"""pydeseq2's per-gene fits, done for a block of genes at a time. pydeseq2 takes this as its `inference`."""

from typing import Any

import numpy as np
from pydeseq2.default_inference import DefaultInference
from scipy.optimize.elementwise import find_root
from scipy.special import digamma, ndtr

from genesynergy.numerics.columns import CACHED_CELLS

RIDGE = 1e-6
LARGEST_COEFFICIENT = 30
# A class without reads can be fitted means like 1e-27, whose weights are lost in rounding and under the ridge.
SMALLEST_MEAN = 100 * RIDGE
# Genes × samples × terms in a block, which bounds the memory however many terms there are.
BLOCK_CELLS = 500_000
# Up to here, the products of all pairs of terms take little room.
FEW_TERMS = 16


class BatchedInference(DefaultInference):
    """Counts and means are samples × genes, the design matrix is samples × terms, and `disp` has one value a gene."""

    def __init__(self) -> None:
        super().__init__(n_cpus=1)

    def lin_reg_mu(
        self, counts: np.ndarray, size_factors: np.ndarray, design_matrix: np.ndarray, min_mu: float
    ) -> np.ndarray:
        sizes = size_factors[:, None]
        return np.maximum(sizes * (design_matrix @ (np.linalg.pinv(design_matrix) @ (counts / sizes))), min_mu)

    def fit_rough_dispersions(self, normed_counts: np.ndarray, design_matrix: Any) -> np.ndarray:
        """By the moments around a linear fit."""
        design, (samples, terms) = np.asarray(design_matrix, float), design_matrix.shape
        if samples <= terms:
            return super().fit_rough_dispersions(normed_counts, design_matrix)
        inverse, parts = np.linalg.pinv(design), []
        for block in _blocks(design, normed_counts.shape[1]):
            means = np.maximum(design @ (inverse @ normed_counts[:, block]), 1)
            parts.append((((normed_counts[:, block] - means) ** 2 - means) / means**2).sum(axis=0))
        return np.maximum(np.concatenate(parts) / (samples - terms), 0)

    def irls(
        self, counts: np.ndarray, size_factors: np.ndarray, design_matrix: np.ndarray, disp: np.ndarray, **options: Any
    ) -> tuple[np.ndarray, ...]:
        """Coefficients, means, leverages and convergence of each gene's negative binomial regression."""
        sizes, least = size_factors[:, None], options["min_mu"]
        blocks = _blocks(design_matrix, len(disp))
        fits = [_regress(counts[:, b], sizes, design_matrix, disp[b], least) for b in blocks]
        coefficients, converged = (np.concatenate(part) for part in zip(*fits, strict=True))
        if not converged.all():
            hard = ~converged
            coefficients[hard], _, _, converged[hard] = super().irls(
                counts[:, hard], size_factors, design_matrix, disp[hard], **options
            )
        means = sizes * np.exp(design_matrix @ coefficients.T)
        leverages = np.empty_like(means)
        for b in blocks:
            weights = _weights(np.maximum(means[:, b], least), disp[b])
            inverse = np.linalg.inv(_information(design_matrix, weights, RIDGE))
            leverages[:, b] = weights * np.einsum("gsi,si->sg", design_matrix @ inverse, design_matrix)
        return coefficients, means, leverages, converged

    def alpha_mle(
        self,
        counts: np.ndarray,
        design_matrix: np.ndarray,
        mu: np.ndarray,
        alpha_hat: np.ndarray,
        min_disp: float,
        max_disp: float,
        prior_disp_var: float = np.inf,
        **options: Any,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Dispersions that maximise the Cox-Reid likelihood, times a log-normal prior around `alpha_hat` if given."""
        limits = np.log([min_disp, max_disp])
        fits = [
            _log_dispersions(counts[:, b], design_matrix, mu[:, b], np.log(alpha_hat[b]), prior_disp_var, limits)
            for b in _blocks(design_matrix, len(alpha_hat))
        ]
        # pydeseq2 leaves at the floor a gene whose moments put it there, and so keeps it out of the prior.
        dispersions = np.where(alpha_hat > min_disp, np.exp(np.concatenate(fits)), min_disp)
        return dispersions, np.isfinite(dispersions)

    def wald_test(
        self,
        design_matrix: np.ndarray,
        disp: np.ndarray,
        lfc: np.ndarray,
        mu: np.ndarray,
        contrast: np.ndarray,
        **options: Any,
    ) -> tuple[np.ndarray, ...]:
        """Two-sided p-values, statistics and standard errors for a contrast of zero."""

        def variance(weights: np.ndarray) -> np.ndarray:
            direction = np.linalg.solve(_information(design_matrix, weights) + options["ridge_factor"], contrast)
            return (weights * (design_matrix @ direction.T) ** 2).sum(axis=0)

        blocks = _blocks(design_matrix, len(disp))
        error = np.sqrt(np.concatenate([variance(_weights(mu[:, b], disp[b])) for b in blocks]))
        statistic = lfc @ contrast / error
        return 2 * ndtr(-np.abs(statistic)), statistic, error


def _blocks(design: np.ndarray, genes: int) -> list[slice]:
    width = max(1, BLOCK_CELLS // design.size)
    return [slice(start, start + width) for start in range(0, genes, width)]


def _weights(means: np.ndarray, dispersions: np.ndarray) -> np.ndarray:
    means = np.maximum(means, SMALLEST_MEAN)
    return means / (1 + means * dispersions)


def _information(design: np.ndarray, weights: np.ndarray, ridge: float = 0) -> np.ndarray:
    """XᵀWX for each gene: genes × terms × terms."""
    samples, terms = design.shape
    if terms <= FEW_TERMS:
        products = (design[:, :, None] * design[:, None]).reshape(samples, -1)
        return (weights.T @ products).reshape(-1, terms, terms) + ridge * np.eye(terms)
    weighted = (weights.T[:, None] * design.T.copy()).reshape(-1, samples)
    return (weighted @ design).reshape(-1, terms, terms) + ridge * np.eye(terms)


def _regress(
    counts: np.ndarray, sizes: np.ndarray, design: np.ndarray, dispersions: np.ndarray, least_mean: float
) -> tuple[np.ndarray, np.ndarray]:
    """Iteratively reweighted least squares; each gene stops when its own coefficients stand still."""
    coefficients = (np.linalg.pinv(design) @ np.log(counts / sizes + 0.1)).T
    converged = np.zeros(len(dispersions), bool)
    active = np.arange(len(dispersions))
    for _ in range(100):
        means = np.maximum(sizes * np.exp(design @ coefficients[active].T), least_mean)
        weights = _weights(means, dispersions[active])
        response = np.log(means / sizes) + counts[:, active] / means - 1
        target = (weights * response).T @ design
        updated = np.linalg.solve(_information(design, weights, RIDGE), target[..., None])[..., 0]
        diverged = np.abs(updated).max(axis=1) > LARGEST_COEFFICIENT
        converged[active] = ~diverged & (np.abs(updated - coefficients[active]).max(axis=1) < 1e-5)
        coefficients[active] = updated
        active = active[~converged[active] & ~diverged]
        if not len(active):
            break
    return coefficients, converged


def _slope(counts: np.ndarray, design: np.ndarray, means: np.ndarray, size: np.ndarray) -> np.ndarray:
    """That of the Cox-Reid likelihood in log dispersion, where `size` is 1 / dispersion."""
    total = counts + size
    ratio = total / (means + size)
    likelihood = (ratio - 1 - np.log(ratio) + _digamma_gap(total)).sum(axis=0) - len(design) * _digamma_gap(size)
    weights = _weights(means, 1 / size)
    inverse = np.linalg.inv(_information(design, weights))
    return size * likelihood + 0.5 * (inverse * _information(design, weights**2)).sum(axis=(1, 2)) / size


def _digamma_gap(x: np.ndarray) -> np.ndarray:
    """log x − ψ(x). From 12 on, its series is good to 1e-11, and several times as fast as scipy's ψ."""
    inverse = 1 / x
    square = inverse * inverse
    gap = 0.5 * inverse + square * (1 / 12 + square * (square / 252 - 1 / 120))
    few = x[small := x < 12]
    gap[small] = np.log(few) - digamma(few)
    return gap


def _log_dispersions(
    counts: np.ndarray, design: np.ndarray, means: np.ndarray, centre: np.ndarray, variance: float, limits: np.ndarray
) -> np.ndarray:
    """Where the objective's slope in log dispersion is zero, or the limit that it rises to."""

    def slope(log_dispersion: np.ndarray, genes: np.ndarray) -> np.ndarray:
        parts = np.array_split(np.arange(len(genes)), 1 + len(genes) * len(design) // CACHED_CELLS)
        sizes = np.exp(-log_dispersion)
        own = [_slope(by_gene[0][genes[at]].T, design, by_gene[1][genes[at]].T, sizes[at]) for at in parts]
        return np.concatenate(own) - (log_dispersion - centre[genes]) / variance

    by_gene = [np.ascontiguousarray(values.T, float) for values in (counts, means)]
    # Near the lower limit the slope is lost in rounding, so the search starts well above it and walks uphill.
    estimate = np.clip(centre, np.log(1e-3), limits[1])
    walking = np.arange(len(centre))
    direction = np.where(slope(estimate, walking) > 0, 1, -1)
    previous, crossed = estimate.copy(), np.zeros(len(centre), bool)
    while len(walking):
        previous[walking] = estimate[walking]
        estimate[walking] = np.clip(estimate[walking] + direction[walking], *limits)
        crossed[walking] = slope(estimate[walking], walking) * direction[walking] <= 0
        walking = walking[~crossed[walking] & (limits[0] < estimate[walking]) & (estimate[walking] < limits[1])]
    bracket = np.sort([previous[crossed], estimate[crossed]], axis=0)
    if crossed.any():
        estimate[crossed] = find_root(slope, bracket, args=(np.flatnonzero(crossed),), tolerances={"xatol": 1e-4}).x
    return estimate
