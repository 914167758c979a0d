"""`interaction`: scores of gene × pathway against the curved null, resampled from that null's fit.

Every gene is first scored against the null's main terms. Only those that come near significance get the full fit and
resampling, which cost ten times as much. Genes are in rows throughout.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr

from genesynergy.numerics.columns import Matrix, standardise, winsorise
from genesynergy.pea import curved_null, evidence, sequential, table, tail
from genesynergy.pea.curved_null import Fit, Terms

# A gene whose rough p-value is above this keeps it. The full test would seldom bring it down to 0.05.
NEAR = 0.12
# From this many effective samples on, the scores are normal as far out as resamples reach, and are drawn as such.
NORMAL_FROM = 1000
# Genes × samples at a time, and genes × terms × samples, which should stay in a core's cache.
CHUNK, BATCH = 2**17, 2**18


class Scores(NamedTuple):
    """Each gene's z for the score, its scores for the kernel's features, whose variances sum to 1, and its members' z.

    Under the null, the first two are distributed as `terms` (genes × directions × outcomes) @ (y − probability). The
    kernel's are then `evidence.tamed` by one more row of `terms`, and the last row is the best member's. `terms` is
    empty unless it was asked for.
    """

    scores: NDArray
    traces: NDArray
    terms: NDArray
    probability: NDArray
    coefficients: NDArray
    converged: NDArray


def test(
    outcomes: Matrix, genes: Matrix, design: Terms, members: pd.Index, resampling: sequential.Resampling
) -> tuple[table.Columns, Matrix]:
    """A row for each row of `genes`, and the null's coefficients of its main terms, the standardised covariates first.

    `outcomes` has one row, or one for each gene.
    """
    labels = outcomes.take(design.pairing.first, axis=1).astype(np.float32)
    if not labels.size or np.ptp(labels, axis=1).max() == 0:
        return {"status": np.full(len(genes), "too_few_samples")}, np.empty((len(genes), 0))
    start, typical = curved_null.without_gene(design, labels), _typical(design, resampling.seed)
    labels, start = (np.broadcast_to(part, (len(genes), part.shape[1])) for part in (labels, start))
    chunks = [
        _test_chunk(labels[run], _own(genes[run], design.factors), start[run], design, typical, resampling)
        for run in _runs(len(genes), CHUNK // genes.shape[1])
    ]
    beta = np.concatenate([chunk.pop("beta") for chunk in chunks])
    tests = table.of_chunks(chunks, members)
    z_score, driver_z = tests["z_score"], tests["driver_1_z"]
    lead = np.where(by_score(z_score, driver_z, len(members)), z_score, driver_z)
    return tests | {"direction": table.direction(lead)}, beta


def by_score(z_score: Matrix, driver_z: Matrix, members: int | Matrix) -> NDArray:
    """Whether the score is stronger evidence than the best member, and so gives the direction."""
    odds = np.log(evidence.WEIGHTS[0] * members / evidence.MEMBER_WEIGHT)
    return evidence.surprise(np.abs(z_score)) + odds >= evidence.surprise(np.abs(driver_z))


def _runs(count: int, size: int) -> list[slice]:
    return [slice(at, at + max(size, 1)) for at in range(0, count, max(size, 1))]


def _own(genes: Matrix, factors: Matrix) -> NDArray:
    """Standardised, and without the factors, which would otherwise stand in for the gene in its products."""
    rows = standardise(winsorise(genes.T)).T
    if factors.shape[1]:
        basis = np.linalg.qr(standardise(factors))[0]
        rows = standardise((rows - (rows[:, None] @ basis @ basis.T)[:, 0]).T).T
    return rows.astype(np.float32)


def _typical(design: Terms, seed: int) -> NDArray:
    """Sorted statistics of a null gene that is independent of the pathway, in a large study."""
    directions = design.directions[: 1 + len(design.features)] / np.float32(design.directions.shape[1] ** 0.5)
    covariance = directions[1:] @ directions[1:].T
    root = np.linalg.qr(directions.T, "r")
    normal = np.vstack([sequential.normals(seed, block, len(root)) for block in range(16)])
    return np.sort(evidence.statistic((normal @ root)[None], evidence.traces(covariance[None]))[0])


def _test_chunk(
    labels: NDArray, genes: NDArray, start: NDArray, design: Terms, typical: NDArray, resampling: sequential.Resampling
) -> table.Columns:
    core, members = 1 + len(design.features), len(design.members)
    found = _scores(labels, genes, start, design, full=False)
    statistic = evidence.statistic(found.scores[:, None, :core], found.traces)[:, 0].astype(float)
    p_value = 1 - np.searchsorted(typical, statistic) / (len(typical) + 1)
    p_value = evidence.with_best_member(p_value, _best(found.scores[:, core:]), members)
    status, drawn = _status(found, labels), np.zeros(len(genes), int)

    near = np.flatnonzero((status == "ok") & (p_value <= (NEAR if resampling.early_stop else 1)))
    if len(near):
        fine = _scores(labels[near], genes[near], found.coefficients[near], design, full=True)
        status[near] = _status(fine, labels[near])
        statistic[near] = evidence.statistic(fine.scores[:, None, :core], fine.traces)[:, 0]
        observed = np.where(status[near] == "ok", statistic[near], np.nan)
        p_value[near], drawn[near] = _p_values(fine, observed, members, resampling)
        for name in "scores", "probability", "coefficients":
            getattr(found, name)[near] = getattr(fine, name)
    return {
        "statistic": statistic,
        "p_value": p_value,
        "status": status,
        "resamples": drawn,
        "effective_samples": _effective(found.probability),
        "z_score": found.scores[:, 0].astype(float),
        "beta": curved_null.MAIN_SD * found.coefficients.astype(float),
    } | table.strongest(found.scores[:, core:])


def _best(z: NDArray) -> Matrix:
    return 2 * ndtr(-np.abs(z).max(axis=1).astype(float))


def _effective(probability: NDArray) -> Matrix:
    return 4 * np.sum(probability * (1 - probability), axis=1, dtype=float)


def _status(found: Scores, labels: NDArray) -> NDArray:
    lowest_case = np.where(labels == 1, found.probability, 1).min(axis=1)
    separated = lowest_case > np.where(labels == 0, found.probability, 0).max(axis=1)
    failed = ~found.converged | ~np.isfinite(found.scores).all(axis=1)
    return np.select([separated, failed], ["separated", "diverged"], "ok")


def _scores(labels: NDArray, genes: NDArray, start: NDArray, design: Terms, full: bool) -> Scores:
    fit = curved_null.full if full else curved_null.rough
    width = len(design.main) + full * (len(design.features) + len(design.minor))
    parts = [
        score(labels[run], genes[run], fit(design, labels[run], genes[run], start[run]), design, full)
        for run in _runs(len(genes), BATCH // (width * genes.shape[1]))
    ]
    return Scores._make(map(np.concatenate, zip(*parts, strict=True)))


def score(y: NDArray, genes: NDArray, fit: Fit, design: Terms, with_terms: bool) -> Scores:
    """Efficient scores of gene × direction: each product, less its weighted ridge regression on the null's terms."""
    core, pairing = 1 + len(design.features), design.pairing
    variance = (fit.probability * (1 - fit.probability)).clip(1e-12)
    root = np.sqrt(variance)
    # Centred where the information is, a product leans least on the main effects that were shrunk.
    ends = [genes.take(end, axis=1) for end in pairing]
    middle = np.vecdot(variance, ends[0] + ends[1]) / variance.sum(axis=1) / 2
    first, second = ((end - middle[:, None]) * root for end in ends)
    directions, paired = [design.directions.take(end, axis=1) for end in pairing], pairing.first != pairing.second
    solved = fit.covariance @ fit.terms
    residual = y - fit.probability - variance * (fit.step[:, None] @ fit.terms)[:, 0]
    # Fitting pushes probabilities away from ½, most at samples of high leverage. This is Firth's correction for it.
    leverage = variance * np.einsum("gpn,gpn->gn", solved, fit.terms)
    firth = leverage * (0.5 - fit.probability)
    residual += firth - variance * ((fit.terms @ firth[:, :, None]).mT @ solved)[:, 0]
    # A fit with many terms is too sure of itself: its residuals are larger than its variances and leverages imply.
    # Other genes' interactions add to them at the score's extremes, which is where this gene's evidence lies too.
    stress = 1 + (directions[0][0] ** 2 + directions[1][0] ** 2) / 2
    dispersion = np.vecdot(residual**2, stress) / np.vecdot(variance * (1 - leverage), stress)
    residual /= np.sqrt(dispersion.clip(1))[:, None]
    weighted = np.hstack([fit.terms * root[:, None], (residual / root)[:, None]])

    scores, spreads = np.empty((2, len(genes), len(design.directions)), np.float32)
    terms = np.empty((len(genes), core + 2, y.shape[1]), np.float32)
    for run in _runs(len(genes), BATCH // (2 * design.directions.size)):
        products = first[run, None] * directions[0]
        if paired.any():
            products -= (paired * second[run])[:, None] * directions[1]
        crossed = products @ weighted[run].mT
        scores[run], crossed = crossed[:, :, -1], crossed[:, :, :-1]
        slopes = crossed @ fit.covariance[run]
        # A ridge's residual has less variance than the total less the fit's, by the prior's precision × slope².
        shrunk, total = crossed + slopes / fit.variances[run, None], np.vecdot(products, products)
        spreads[run] = np.maximum(total - np.vecdot(slopes, shrunk), 1e-4 * total + 1e-12)
        np.subtract(products[:, :core], slopes[:, :core] @ weighted[run, :-1], out=terms[run, :core])
        best = np.arange(len(total)), core + (scores[run, core:] ** 2 / spreads[run, core:]).argmax(axis=1)
        terms[run, -1] = products[best] - (slopes[best][:, None] @ weighted[run, :-1])[:, 0]

    kernel = terms[:, 1:core]
    shares = np.einsum("gkn,gkn->gn", kernel, kernel)
    spreads[:, 1:core] = whole = shares.sum(axis=1, keepdims=True) + 1e-12
    shares /= whole * variance
    scores /= np.sqrt(spreads)
    scores[:, 1:core] = evidence.tamed(scores[:, 1:core], np.vecdot(shares, residual**2 / (1 - leverage).clip(0.1)))
    # With one more row on the right BLAS takes its general product, which is faster here than its symmetric one.
    traces = evidence.traces((kernel @ terms[:, :core].mT)[:, :, 1:] / whole[:, None]).clip(1e-6)
    if with_terms:
        singles = terms[:, :: core + 1]
        singles /= np.sqrt(np.vecdot(singles, singles) + 1e-12)[:, :, None] * root[:, None]
        kernel /= (np.sqrt(whole) * root)[:, None]
        # For a yes-or-no outcome, (y − μ)² = μ (1 − μ) + (1 − 2μ) (y − μ).
        terms[:, core] = shares * (1 - 2 * fit.probability)
    main = (fit.coefficients + fit.step)[:, : len(design.main) + 2]
    return Scores(scores, traces, terms if with_terms else np.empty(0), fit.probability, main, fit.converged)


def _p_values(
    found: Scores, observed: Matrix, members: int, resampling: sequential.Resampling
) -> tuple[Matrix, sequential.Positions]:
    terms, probability = found.terms[:, :-1], found.probability
    means, exact = (terms @ probability[:, :, None])[:, :, 0], probability.astype(float).clip(1e-9, 1 - 1e-9)
    roots = {
        gene: np.linalg.qr((terms[gene] * np.sqrt(probability[gene] * (1 - probability[gene]))).T, "r")
        for gene in np.flatnonzero(_effective(probability) >= NORMAL_FROM)
    }

    def draw(gene: np.intp, block: int) -> NDArray:
        if gene in roots:
            return sequential.normals(resampling.seed, block, len(roots[gene])) @ roots[gene]
        outcomes = sequential.uniforms(resampling.seed, block, terms.shape[2]) < probability[gene]
        return outcomes.astype(np.float32) @ terms[gene].T - means[gene]

    def resample(positions: sequential.Positions, block: int) -> NDArray:
        draws = np.stack([draw(gene, block) for gene in positions])
        draws[:, :, 1:-1] = evidence.tamed(draws[:, :, 1:-1], 1 + draws[:, :, -1])
        return evidence.statistic(draws[:, :, :-1], found.traces[positions])

    def log_tail(gene: int, statistics: Matrix) -> Matrix:
        return tail.log_tail(
            statistics, terms[gene, :-1].T.astype(float), exact[gene], found.traces[gene].astype(float)
        )

    p_value, drawn = sequential.p_values(resample, log_tail, observed, resampling)
    singles = found.scores[:, terms.shape[1] - 1 :]
    single = _best(singles)
    # One member's score can be far from normal, which matters only where that member would decide.
    for gene in np.flatnonzero(single * members / evidence.MEMBER_WEIGHT < p_value):
        z = np.abs(singles[gene]).max(keepdims=True).astype(float)
        single[gene] = np.exp(max(tail.linear(z, found.terms[gene, -1].astype(float), exact[gene])[0], -600))
    return evidence.with_best_member(p_value, single, members), drawn
