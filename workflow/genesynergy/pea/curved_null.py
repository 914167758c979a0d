"""The null model of `interaction`: all that the gene, the pathway and the covariates do without gene × pathway.

It is a logistic regression with a normal prior on each coefficient, of one of three kinds:

- main terms, with a wide fixed prior;
- the kernel's features, the pathway's random effect, which share one estimated variance τ;
- minor curvature, of which there is much. Each term has its own estimated variance, which amounts to a heavy-tailed
  prior: it costs little power where the term is absent, and is hardly shrunk where it is present.

Samples or outcomes run along the last axis. Each gene's products are calls of their own, so that not even rounding
depends on the other genes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genesynergy.numerics.columns import Matrix, standardise, winsorise
from genesynergy.pea import kernels
from genesynergy.pea.strata import Pairing, contrast

LEADING = 3
FEATURES = 29
# The score's spline has this many knots, and the null takes its smoothest shapes past the square.
KNOTS, SHAPES = 9, 4
# Where a gene's own effect may bend, in SDs.
GENE_KNOTS = np.array([-0.8, 0, 0.8], np.float32)

# A sample is left out if its members lie further out than this many SDs, in root mean square, plus 1 / their number.
# One such library bends the null for every gene. Sound samples of platelets reach 2.
FAR = 2.4

# Prior SDs, in logits for each SD of a term. Those of minor terms and of the random effect are where estimation starts.
MAIN_SD = 5.0
SQUARE_SD = 2.0
MINOR_SD = 0.07
RANDOM_SD = 0.7

# A fit has converged when a step would move the logits by less than this, in root mean square. The scores allow for
# that last step without taking it.
TOLERANCE, ROUGH_TOLERANCE = 0.05, 0.2
FULL_STEPS, MOST_STEPS = 10, 60


class Terms(NamedTuple):
    """What a pathway's genes share, as terms × samples. Those of the null are multiplied by their prior SDs.

    `main` starts with the covariates. `partners` are the covariates and factors as they enter products with the gene.
    `directions` are what the gene is multiplied by: the score, the kernel's features, then the standardised members.
    """

    main: NDArray
    features: NDArray
    minor: NDArray
    partners: NDArray
    directions: NDArray
    factors: Matrix
    pairing: Pairing

    @property
    def members(self) -> NDArray:
        return self.directions[1 + len(self.features) :]


class Fit(NamedTuple):
    """Each gene's null model. `variances` are the prior's, `covariance` the posterior's, `step` Newton's next."""

    terms: NDArray
    probability: NDArray
    coefficients: NDArray
    variances: NDArray
    covariance: NDArray
    step: NDArray
    converged: NDArray


def terms(
    members: Matrix, covariates: Matrix, factors: Matrix, kernel: str, intercept: bool, pairing: Pairing | None = None
) -> Terms:
    """`members` are centred, and without the factors."""
    members = members / np.sqrt(members.var(axis=0).sum())
    linear = kernels.features(members, "linear", FEATURES)
    features = linear if kernel == "linear" else kernels.features(members, kernel, FEATURES)
    features = features[:, features.any(axis=0)] / np.sqrt(features.var(axis=0).sum())
    leading = standardise(linear[:, :LEADING])
    # A component that holds less of the pathway's variance is expected to do less.
    weight = np.sqrt(linear[:, :LEADING].std(axis=0) / linear[:, 0].std())
    first, second = np.triu_indices(LEADING)
    products = standardise(leading[:, first] * leading[:, second]) * weight[first] * weight[second]
    tamed = standardise(winsorise(covariates))
    # Many covariates, such as the levels of a batch, share the prior variance that two would have.
    shared = tamed / np.sqrt(max(tamed.shape[1] / 2, 1))

    constant = np.full(len(members), 2.0 * intercept)
    main = MAIN_SD * np.column_stack([standardise(covariates), constant, leading * weight**2, factors])
    main = np.column_stack([main, SQUARE_SD * products[:, 0]])
    crossed = ((leading * weight**2)[:, :, None] * shared[:, None]).reshape(len(members), -1)
    squares = np.column_stack([tamed * shared, factors**2])
    curved = [2 * products[:, 1:], 1.5 * crossed, 1.5 * leading[:, :1] * factors, (squares - squares.mean(axis=0)) / 2]
    minor = np.column_stack([*curved, _shapes(leading[:, 0])])

    directions = np.column_stack([leading[:, 0], features, standardise(members)])
    parts = main, RANDOM_SD * features, MINOR_SD * minor, np.column_stack([shared, factors]), directions
    near = np.sqrt(np.mean(standardise(members) ** 2, axis=1)) <= FAR + 1 / members.shape[1]
    first, second = pairing or (np.arange(len(near)),) * 2
    pairing = Pairing(*(ends[near[first] & near[second]] for ends in (first, second)))
    return Terms._make([*(np.ascontiguousarray(part.T, np.float32) for part in parts), factors, pairing])


def _shapes(score: Matrix) -> Matrix:
    """The smoothest curves of a spline in the pathway's score that its line and square lack, each of variance 1.

    Genes that do interact flatten the pathway's effect at its extremes. A null that missed this would be too sure of
    those samples, and overstate every other gene's evidence.
    """
    powers, bends = np.linalg.qr(np.vander(score, 3))[0], kernels.bends(score, KNOTS)
    left, sizes, _ = np.linalg.svd(bends - powers @ (powers.T @ bends), full_matrices=False)
    return (left * (sizes > 1e-6))[:, :SHAPES] * np.sqrt(len(score))


def without_gene(design: Terms, outcomes: NDArray) -> NDArray:
    """The coefficients of the main terms for each row of `outcomes`, from which the genes' fits start."""
    terms = _stack([design.main], len(outcomes), design.pairing)
    return _newton(terms, outcomes, np.zeros((len(outcomes), 0)), len(design.main), 0, ROUGH_TOLERANCE).coefficients


def rough(design: Terms, outcomes: NDArray, genes: NDArray, start: NDArray) -> Fit:
    """Fit each row of `genes` (standardised) with that row of `outcomes`, by the main terms alone."""
    terms = _stack([design.main, _main(genes)], len(genes), design.pairing)
    return _newton(terms, outcomes, start, terms.shape[1], 0, ROUGH_TOLERANCE)


def full(design: Terms, outcomes: NDArray, genes: NDArray, start: NDArray) -> Fit:
    """The same by all terms."""
    # A gene times the member that it resembles most is close to that member's square, so the null needs that too.
    nearest = design.members[np.abs(design.members @ genes[:, :, None]).argmax(axis=1)]
    bends = np.abs(genes[:, None] - GENE_KNOTS[:, None])
    bends -= bends.mean(axis=2, keepdims=True)
    own = np.hstack([genes[:, None] * design.partners, nearest, (nearest**2 - 1) / 2**0.5, 2 * bends])
    parts = [design.main, _main(genes), design.features, design.minor, MINOR_SD * own]
    terms = _stack(parts, len(genes), design.pairing)
    return _newton(terms, outcomes, start, len(design.main) + 2, len(design.features), TOLERANCE)


def _main(genes: NDArray) -> NDArray:
    return np.stack([MAIN_SD * genes, SQUARE_SD * (genes**2 - 1) / 2**0.5], axis=1)


def _stack(parts: list[NDArray], genes: int, pairing: Pairing) -> NDArray:
    """Genes × terms × outcomes, from terms that the genes share and terms of their own."""
    parts = [contrast(part, pairing, axis=-1) for part in parts]
    return np.hstack([np.broadcast_to(part, (genes, *part.shape[-2:])) for part in parts])


def _newton(terms: NDArray, outcomes: NDArray, start: NDArray, main: int, features: int, tolerance: float) -> Fit:
    """The posterior mode, by Newton's steps. Each step also moves the variances to MacKay's (1992) estimates.

    `terms` begin with this many `main` terms and `features`, and `start` has the first coefficients.
    """
    count, width, length = terms.shape
    shapes = (length,), (width,), (width,), (width, width), (width,)
    fit = Fit(terms, *(np.zeros((count, *shape), np.float32) for shape in shapes), np.zeros(count, bool))  # type: ignore[call-arg, arg-type]
    fit.coefficients[:, : start.shape[1]] = start
    active, variances, diagonal = np.arange(count), np.ones((count, width), np.float32), np.arange(width)
    for number in range(MOST_STEPS):
        coefficients = fit.coefficients[active]
        probability = 0.5 + 0.5 * np.tanh((coefficients[:, None] @ terms)[:, 0] / 2)
        precision = (terms * (probability * (1 - probability))[:, None]) @ terms.mT
        precision[:, diagonal, diagonal] += 1 / variances
        covariance = np.linalg.inv(precision)
        gradient = (terms @ (outcomes - probability)[:, :, None]) - (coefficients / variances)[:, :, None]
        step = (covariance @ gradient)[:, :, 0]
        change = np.sqrt(np.mean((step[:, None] @ terms)[:, 0] ** 2, axis=1))
        fit.probability[active], fit.covariance[active], fit.step[active] = probability, covariance, step
        # Newton's steps can overshoot and cycle, so those of a slow fit are halved.
        coefficients += step * (2 / np.maximum(change, 2) / (1 if number < FULL_STEPS else 2))[:, None]

        fit.variances[active] = before = variances.copy()
        if width > main:
            # Squared coefficients over their degrees of freedom, with one more degree for the starting value.
            squares, degrees = coefficients**2, 1 - covariance[:, diagonal, diagonal] / variances
            for part in squares, degrees:
                part[:, main : main + features] = part[:, main : main + features].sum(axis=1, keepdims=True)
            variances[:, main:] = ((squares + 1) / (degrees + 1))[:, main:]
        # A term that is there can start with so small a variance that the first steps hardly move it.
        fit.converged[active] = done = (change <= tolerance) & np.all(variances < 1.3 * before, axis=1)
        fit.coefficients[active[~done]] = coefficients[~done]
        if done.all():
            break
        if done.any():
            active, terms, outcomes, variances = (part[~done] for part in (active, terms, outcomes, variances))
    return fit
