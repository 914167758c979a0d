"""`coupling`: does the gene follow the pathway's own score differently in the two classes?

    gene ~ class + covariates + spline(score) + covariates × score + class × (covariates + factors) + class × score

All genes share the terms, so the last one's estimate is one weighted sum of a gene's values. Its variance comes from
each sample's own residual (HC2), and its p-value from Student's t with as many degrees of freedom as that variance has
(Satterthwaite's). Genes are in rows throughout.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr

from genesynergy.numerics.columns import Matrix, by_class, standardise, winsorise
from genesynergy.pea import kernels, strata, table
from genesynergy.pea.factors import OwnScore
from genesynergy.quality.components import MAD_TO_SD, TINY

KNOTS = 9
# Prior SDs, in SDs of the gene's noise: of the change in slope at a knot, and of a product of two standardised terms.
# Narrower ones let a plateau pass for coupling, and wider ones cost small studies power.
BEND_SD, PRODUCT_SD = 0.5, 0.2
# Bounds on one sample's influence, in SDs within its class. Normal values seldom reach them.
SCORE_BOUND, RESIDUAL_BOUND = 2.5, 3.0
# A class's slope needs this many samples off the gene's floor, and the test this many degrees of freedom.
FEWEST_RESPONDING, LEAST_FREEDOM = 3, 4
# Genes × samples at a time, which should stay in a core's cache.
CHUNK = 2**16


class Terms(NamedTuple):
    """What a pathway's genes share. Their rows are those of `strata.within`, each multiplied by its one of `weights`.

    The fit of values v is v `basis` `basis`ᵀ, and `noise` is the share of each row's variance that it leaves. `kinds`
    marks the rows that hold a control, a case, or a contrast. `contrasts` are class × score and then class × each
    member, less their fits by the other terms; the first gives the difference in slope. `lines` give the classes'
    slopes. If the kinds of rows have variances s, that difference's estimated variance has mean `mean` s, and variance
    2 sᵀ `scatter` s.
    """

    y: Matrix
    strata: NDArray
    weights: Matrix
    basis: Matrix
    noise: Matrix
    kinds: Matrix
    contrasts: Matrix
    lines: Matrix
    mean: Matrix
    scatter: Matrix
    effective_samples: float


def terms(y: Matrix, own: OwnScore, covariates: Matrix, factors: Matrix, groups: NDArray) -> Terms | None:
    """None if the other terms leave too little of the samples."""
    case, score, is_free = standardise(y)[:, None], own.score[:, None], groups == strata.FREE
    centred = by_class(np.column_stack([own.score, own.members]), y)
    distance = np.abs(strata.within(_robust_z(own.score, y), groups, y))
    weights = (SCORE_BOUND / distance.clip(SCORE_BOUND)) ** 2

    def rows(*columns: Matrix) -> Matrix:
        return (strata.within(np.column_stack(columns).T, groups, y) * weights).T

    # Between subjects a gene may follow the score otherwise than within them, so free samples get their own terms.
    given = rows(is_free, is_free * case[:, 0], case, standardise(covariates), factors, case * factors)
    fixed = _orthonormal(np.column_stack([given, rows(score, is_free * own.score)]))
    # Many covariates, such as the levels of a batch, share the prior variance that two would have.
    shared = [part / np.sqrt(max(part.shape[1] / 2, 1)) for part in (standardise(winsorise(covariates)), factors)]
    curves = [_curves(each, y) for each in [own.score, own.ordinary][: 1 + bool(factors.size)]]
    loose = rows(*curves, PRODUCT_SD * score * np.hstack(shared), PRODUCT_SD * case * shared[0])
    left, sizes, _ = np.linalg.svd(_rest(loose, fixed), full_matrices=False)
    null = np.column_stack([fixed, left * sizes / np.sqrt(sizes**2 + 1)])

    products, members = rows(case * centred), _rest(rows(own.members), null)
    contrasts = _rest(products, null)
    # A member's own slope goes into the null of its product.
    contrasts[:, 1:] -= members * np.vecdot(members.T, contrasts.T[1:]) / (np.vecdot(members.T, members.T) + TINY)
    product = products[:, 0] * y.std()
    if contrasts[:, 0] @ product <= TINY:
        return None
    basis = np.column_stack([null, contrasts[:, 0] / np.sqrt(contrasts[:, 0] @ products[:, 0])])
    contrast = contrasts[:, 0] = contrasts[:, 0] / (contrasts[:, 0] @ product)
    # Residuals of unit noise have covariance I − root rootᵀ.
    root = basis @ np.linalg.cholesky(2 * np.eye(basis.shape[1]) - basis.T @ basis)
    noise: Matrix = (1 - np.vecdot(root, root)).clip(1e-6)
    if noise.sum() < LEAST_FREEDOM:
        return None

    kind = np.append(y[is_free], np.full(len(noise) - is_free.sum(), 2))
    kinds: Matrix = (kind == np.unique(kind)[:, None]).astype(np.float64)
    parts = kinds * contrast**2 / noise
    grams = np.array([(root.T * part @ root).ravel() for part in parts])
    scatter = grams @ grams.T + np.diag(parts**2 @ (2 * noise - 1))
    lines: NDArray = np.linalg.pinv(_rest(rows(centred[:, :1] * (y[:, None] == [0, 1])), _orthonormal(given)))
    # Two equal classes of this many samples in all would estimate the difference as well, with no other terms.
    effective = 4 / (contrast @ contrast) / np.mean(centred[:, 0] ** 2)
    return Terms(y, groups, weights, basis, noise, kinds, contrasts, lines, parts @ noise, scatter, effective)


def _curves(score: Matrix, y: Matrix) -> Matrix:
    """The spline. The further apart the classes' scores lie, the more of a shrunk curve would pass for coupling."""
    squared_gap = (score.var() / (by_class(score, y).var() + TINY) - 1) / y.var()
    return BEND_SD * np.clip(squared_gap, 1, 2.5) * kernels.bends(score, KNOTS)


def _robust_z(score: Matrix, y: Matrix) -> Matrix:
    """Distances from the class's median, in SDs that a few far samples do not inflate."""
    distances = score - np.array([np.median(score[y == label]) for label in (0, 1)])[y.astype(int)]
    return distances / max(MAD_TO_SD * np.median(np.abs(distances)), np.abs(distances).mean(), TINY)


def _orthonormal(columns: Matrix) -> Matrix:
    left, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return left[:, sizes > 1e-7 * sizes.max(initial=0)]


def _rest(columns: Matrix, basis: Matrix) -> Matrix:
    return columns - basis @ (basis.T @ columns)


def response(genes: Matrix, depths: Matrix | None) -> Matrix:
    """For each value, an estimate of how far it moves for a unit change in true log expression.

    Near zero reads a log scale flattens, so a gene that is lower in one class seems to follow everything less there.
    For log2(CPM + 1) of N Poisson reads, N (value(N) − value(N − 1)) ln 2 is unbiased, by the Stein-Chen identity.
    Without `depths`, a value moves in full unless it is tied at the gene's lowest.
    """
    if depths is None:
        lowest = genes == genes.min(axis=1, keepdims=True)
        return 1.0 - lowest * (lowest.sum(axis=1, keepdims=True) > 1)
    scale, read = np.exp2(genes), 1e6 / depths
    return (scale - 1) / read * -np.log1p(-np.minimum(read, scale - 1) / scale)


def test(genes: Matrix, design: Terms, members: pd.Index, depths: Matrix | None) -> table.Columns:
    """A row for each row of `genes`."""
    size = max(CHUNK // genes.shape[1], 1)
    chunks = [_test_chunk(genes[at : at + size], design, depths) for at in range(0, len(genes), size)]
    return table.of_chunks(chunks, members)


def _on_true_scale(genes: Matrix, y: Matrix, depths: Matrix | None) -> tuple[Matrix, Matrix, Matrix, NDArray]:
    """Each class's deviations from its mean, over their mean `response`.

    Also those two means, their squared relative errors, and whether a class has too few values that move.
    """
    moving, values, sparse = response(genes, depths), np.empty_like(genes), np.zeros(len(genes), bool)
    low, high = genes.min(axis=1), genes.max(axis=1)
    two_valued = ((genes == low[:, None]) | (genes == high[:, None])).all(axis=1)
    shares, doubts = np.empty((2, len(genes), 2))
    for label, own in enumerate(np.flatnonzero(y == label) for label in (0, 1)):
        part, moves = genes.take(own, axis=1), moving.take(own, axis=1)
        part -= part.mean(axis=1, keepdims=True)
        # A yes-or-no column has a ceiling too, and its slopes are then those of its log odds.
        share = np.where(two_valued, np.vecdot(part, part) / len(own) / (high - low), moves.mean(axis=1))
        sparse |= (np.count_nonzero(moves, axis=1) < FEWEST_RESPONDING) | (np.ptp(part, axis=1) == 0)
        shares[:, label] = share = share.clip(TINY)
        values[:, own] = part / share[:, None]
        doubts[:, label] = ~two_valued * moves.var(axis=1) / share**2 / len(own)
    return values, shares, doubts, sparse


def _test_chunk(genes: Matrix, design: Terms, depths: Matrix | None) -> table.Columns:
    values, shares, doubts, sparse = _on_true_scale(genes, design.y, depths)
    values = strata.within(values, design.strata, design.y) * design.weights

    def fit(values: Matrix) -> tuple[Matrix, Matrix]:
        """The residuals, and the variance of each kind of row."""
        residuals = values - _times(_times(values, design.basis), design.basis.T)
        return residuals, _times(residuals**2, design.kinds.T) / (design.kinds @ design.noise)

    residuals, variances = fit(values)
    bound = _times(RESIDUAL_BOUND * np.sqrt(variances), design.kinds)
    values -= residuals - residuals.clip(-bound, bound)
    residuals, variances = fit(values)

    spread, slopes = _times(residuals**2 / design.noise, design.contrasts**2), _times(values, design.lines.T)
    spread[:, 0] += np.vecdot(slopes**2, doubts)
    exact = np.vecdot(residuals, residuals) <= 1e-12 * np.vecdot(values, values)
    t = _times(values, design.contrasts) / np.sqrt(np.where(spread > 0, spread, np.inf))
    variances[exact] = 1
    freedom = np.vecdot(variances, design.mean) ** 2 / np.vecdot(_times(variances, design.scatter), variances)
    below = stdtr(freedom, -np.abs(t[:, 0])).clip(1e-300)
    return {
        "statistic": np.abs(t[:, 0]),
        "p_value": 2 * below,
        "status": np.select([sparse, exact], ["sparse", "collinear"], "ok"),
        "z_score": -ndtri(below) * np.sign(t[:, 0]),
        "direction": table.direction(t[:, 0]),
        "effective_samples": np.full(len(genes), design.effective_samples),
        # On the scale of the values as given, so that they match a plot.
        "slope_control": slopes[:, 0] * shares[:, 0],
        "slope_case": slopes[:, 1] * shares[:, 1],
    } | table.strongest(t[:, 1:])


def _times(genes: Matrix, matrix: Matrix) -> Matrix:
    """genes @ matrix, a row at a time, so that not even rounding depends on the other genes."""
    return (np.ascontiguousarray(genes)[:, None] @ matrix)[:, 0]
