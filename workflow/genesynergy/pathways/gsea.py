"""Preranked gene set enrichment analysis (Subramanian et al. 2005), confirmed by a test across samples."""

from copy import deepcopy

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtri

from genesynergy.numerics.fdr import benjamini_hochberg
from genesynergy.pathways.adjusted import Adjusted, Floats, positions
from genesynergy.pathways.association import direction_test, shift_test
from genesynergy.pathways.running_sum import ROUNDS, STEPS, TIE, gene_weights, null_scores, random_sets, running_sums

# Half the usual 0.05, as skewed data and a few dozen sets can double the confirming test's share of false runs.
CONFIRMING_FDR = 0.025
# The degrees of freedom at which two tests count equally in the ranking. From 5 to 20 ranked planted sets alike.
EVEN_DF = 10
# Null distributions are found at sizes this factor apart, between which their quantiles are nearly a power of size.
SIZE_RATIO = 1.5
# They are tabulated at these tail probabilities, 40 to a power of ten.
LOG_TAILS = np.linspace(0, -ROUNDS * np.log(STEPS), 40 * ROUNDS + 1)


def enrichment(statistics: Floats, sets: csr_array, symbols: NDArray, seed: int) -> pd.DataFrame:
    """Preranked GSEA: each set's `es`, `nes`, `p_value` and `leading_edge`. The two arrays have a value per gene.

    NES is ES over the mean ES of random sets of the same size and sign, and the p-value is the share of those whose
    ES is as far from 0. Both take the genes as independent.
    """
    order = np.argsort(-statistics, kind="stable")
    weights, symbols = gene_weights(statistics[order]), symbols[order]
    rows = []
    for ranks in positions(sets[:, order].sorted_indices()):
        (after,), (before,) = running_sums(weights, ranks[None])
        peak, trough = after.argmax(), before.argmin()
        if after[peak] > -before[trough]:
            rows.append((after[peak], ";".join(symbols[ranks[: peak + 1]])))
        else:
            rows.append((before[trough], ";".join(symbols[ranks[trough:][::-1]])))
    table = pd.DataFrame(rows, columns=["es", "leading_edge"])
    es, sizes = table["es"].to_numpy(), np.diff(sets.indptr)
    means, p_values = _against_random_sets(weights, es, sizes, seed)
    return table.assign(nes=es / means, p_value=p_values)


def confirmed(study: Adjusted, sets: csr_array, scores: pd.DataFrame) -> pd.DataFrame:
    """The `p_value`, `fdr`, `confirming_fdr` and `strength` of each set, from its row of `enrichment`.

    Genes of a pathway are correlated, so GSEA's p-value alone finds hundreds of pathways under shuffled labels. A set
    keeps its Benjamini–Hochberg FDR only if the samples confirm that its genes move the way that its score says.
    """
    confirming = direction_test(study, sets, np.sign(scores["es"].to_numpy()))
    confirming_fdr = benjamini_hochberg(confirming)
    return scores[["p_value"]].assign(
        fdr=np.where(confirming_fdr < CONFIRMING_FDR, benjamini_hochberg(scores["p_value"]), 1),
        confirming_fdr=confirming_fdr,
        strength=_strength(scores["nes"].to_numpy(), confirming, shift_test(study, sets), study.df),
    )


def _strength(nes: Floats, confirming: Floats, shift: Floats, df: int) -> Floats:
    """NES² times the evidence of the samples: a weighted geometric mean of the z-scores of two tests.

    The confirming test is the steadier in a small study. In a large one it passes all that follows a broad factor,
    and the shift test tells those sets apart.
    """
    small, large = (np.abs(ndtri(np.maximum(p_values, 1e-300) / 2)) for p_values in (confirming, shift))
    share = df / (df + EVEN_DF)
    return nes**2 * small ** (1 - share) * large**share


def _against_random_sets(weights: Floats, es: Floats, sizes: NDArray, seed: int) -> tuple[Floats, Floats]:
    """The mean absolute score of random sets of each one's size and sign, and the share that score as far from 0."""
    # Neither the grid nor its seeds depend on the sets, so a set's p-value is the same in any collection.
    largest = len(weights) - 1
    grid = np.unique(np.append(SIZE_RATIO ** np.arange(np.log(largest) / np.log(SIZE_RATIO)), largest).round())
    places = np.interp(np.log(sizes), np.log(grid), np.arange(len(grid)))
    below, above = np.floor(places).astype(int), np.ceil(places).astype(int)
    # A negative score is a positive one of the ranking read backwards.
    rankings, sides, logs = [weights, weights[::-1].copy()], (es <= 0).astype(int), {}
    for at in {*below, *above}:
        rng = np.random.default_rng([seed, size := int(grid[at])])
        ranks = random_sets(len(weights), size, rng)
        for side in set(sides[(below == at) | (above == at)]):
            logs[at, side] = np.log(_mean_and_quantiles(*null_scores(rankings[side], ranks, deepcopy(rng))))
    means, p_values = np.empty((2, len(es)))
    for row in np.unique(2 * sizes + sides, return_index=True)[1]:
        share, same = places[row] - below[row], (sizes == sizes[row]) & (sides == sides[row])
        summary = np.exp((1 - share) * logs[below[row], sides[row]] + share * logs[above[row], sides[row]])
        tails = np.interp(np.abs(es[same]) - TIE, summary[1:], LOG_TAILS)
        means[same], p_values[same] = summary[0], np.exp(tails)
    return means, p_values


def _mean_and_quantiles(scores: Floats, mass: Floats) -> Floats:
    tails = np.log(mass[::-1].cumsum())
    return np.append(scores @ mass, np.interp(LOG_TAILS, tails, scores[::-1]))
