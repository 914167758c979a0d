"""What all genes together say about one: how variances spread around their trend, and how large differences run."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from genesynergy.numerics.variances import df_of_spread, log_bias, log_spread
from genesynergy.obc.model.algebra import Array
from genesynergy.obc.model.moments import Genes

# The defaults weigh as much as this many genes, so a matrix of a few genes gets a weak, broad prior.
DEFAULT_WEIGHT = 5
DEFAULT_DF = 2
# The variances, in squared standard errors, of the normals that class differences are a mixture of.
EFFECT_SCALES = np.concatenate([[0], 4.0 ** np.arange(-1, 7)])
# The level that a gene's partial t, given the rest of a set, must pass to widen the prior of its difference.
JOINT_LEVEL = 1e-4


class Learnt(NamedTuple):
    """Arrays have a value for each gene. Variances are those of log counts, Poisson noise included."""

    trend: Array
    trend_df: float
    variance: Array  # within classes, moderated
    separation: Array  # half the shrunk class difference, in standard deviations
    effect: Array  # the prior variance of the class difference, in squared standard errors
    joint_threshold: float
    tail_weight: float

    def of_genes(self, genes: NDArray) -> "Learnt":
        return self._replace(
            **{name: getattr(self, name)[genes] for name in ("trend", "variance", "separation", "effect")}
        )


def learn(genes: Genes, degrees_used: int = 0, design_effect: NDArray | float = 1.0) -> Learnt:
    """Covariates have used some degrees of freedom, and the design multiplies the variance of each difference."""
    n_control, n_case = genes.sizes
    df = max(n_control + n_case - 2 - degrees_used, 1)
    level = (n_control * genes.means[0] + n_case * genes.means[1]) / (n_control + n_case)
    # Genes with hardly a read would teach the prior that variances and differences are zero.
    informative = level > 0 if (level > 0).any() else np.ones(len(level), bool)
    sample_variance = np.maximum((genes.squares[0] + genes.squares[1]) / df, 0.1 * genes.poisson_variance)
    trend, trend_df = _variance_prior(sample_variance, df, level, informative)
    variance = (trend_df * trend + df * sample_variance) / (trend_df + df)
    standardised = (genes.means[1] - genes.means[0]) / np.sqrt(variance)
    t = standardised / np.sqrt((1 / n_control + 1 / n_case) * design_effect)
    residuals = np.concatenate(
        [part.take(np.flatnonzero(informative)[:: 1 + len(t) // 1000], axis=1) for part in genes.residuals]
    )
    residuals /= np.sqrt((residuals**2).mean(axis=0) + 1e-12)
    # When genes move together, chance inflates all their statistics at once. This allows for one standard deviation.
    inflation = 1 + np.sqrt(2 * _shared_variance(residuals, df))
    effect = _effect_prior(t / np.sqrt(inflation), trend_df + df, informative)
    threshold = stdtrit(trend_df + df, JOINT_LEVEL / 2) ** 2 * inflation * max(np.median(design_effect), 1)
    # A variance's own variance, against what it would be for normal data.
    n = len(residuals)
    kurtosis = np.square(residuals * residuals).mean() * (n + 1) / (n - 1)
    tail_weight = max(1, (kurtosis - 1) / 2)
    separation = np.abs(standardised) / 2 * effect / (1 + effect)
    trend, variance, separation, effect = (
        values.astype(np.float32) for values in (trend, variance, separation, effect)
    )
    return Learnt(trend, trend_df, variance, separation, effect, float(threshold), float(tail_weight))


def _variance_prior(variance: NDArray, df: int, level: NDArray, informative: NDArray) -> tuple[NDArray, float]:
    """The scale, for each gene, and the degrees of freedom of a scaled inverse χ² prior, by moments as in limma."""
    logs = np.log(variance[informative], dtype=float) - log_bias(df)
    seen = level[informative].astype(float)
    degree = min(3, len(logs) // 50)
    basis = np.vander(np.clip(level, *np.quantile(seen, [0.005, 0.995])) - seen.mean(), degree + 1)
    fitted = basis @ np.linalg.lstsq(basis[informative], logs)[0]
    excess = ((logs - fitted[informative]) ** 2).sum() - (len(logs) - degree - 1) * log_spread(df)
    spread = (max(excess, 0) + DEFAULT_WEIGHT * log_spread(DEFAULT_DF)) / (len(logs) - 1 + DEFAULT_WEIGHT)
    prior_df = df_of_spread(spread, 0.5, 50)
    return np.exp(fitted + log_bias(prior_df)), prior_df


def _shared_variance(standardised: NDArray, df: int) -> float:
    """The mean squared correlation between genes, less what sampling alone gives."""
    n, n_genes = standardised.shape
    product = standardised @ standardised.T if n < n_genes else standardised.T @ standardised
    mean_square = (((product / n) ** 2).sum() - n_genes) / max(n_genes * (n_genes - 1), 1)
    # A few genes, chosen for their correlation perhaps, say little about the rest.
    return max(0, (mean_square - 1 / df) / max(1 - 1 / df, 0.5)) * n_genes / (n_genes + 10 * DEFAULT_WEIGHT)


def _effect_prior(t: NDArray, df: float, informative: NDArray) -> NDArray:
    """For each gene, the variance of the normal prior that shrinks its t as far as the fitted mixture does."""
    grid = np.concatenate([np.arange(0, 8, 0.1), np.geomspace(8, 1000, 40)])
    genes = np.bincount(np.searchsorted((grid[1:] + grid[:-1]) / 2, np.abs(t[informative])), minlength=len(grid))
    total = 1 + EFFECT_SCALES
    log_density = -0.5 * np.log(total) - (df + 1) / 2 * np.log1p(grid[:, None] ** 2 / total / df)
    density = np.exp(log_density - log_density.max(axis=1, keepdims=True))
    default = DEFAULT_WEIGHT * 0.5 ** np.arange(1, len(total) + 1)
    weights = default
    for _ in range(200):
        weights = weights * (genes / (density @ weights) @ density) + default
    removed = np.interp(np.abs(t), grid, density @ (weights / total) / (density @ weights))
    return 1 / removed - 1
