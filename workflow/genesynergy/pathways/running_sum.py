"""GSEA's running sum, and how far it strays for random sets of genes.

`weights` are the absolute statistics of the genes, in ranked order. A set is a row of ranks, in increasing order.
"""

import numpy as np
from numpy.typing import NDArray

from genesynergy.numerics.columns import CACHED_CELLS

Floats = NDArray[np.float64]
Ranks = NDArray[np.int32]

# Scores this close are one score, reached by sums in another order.
TIE = 1e-9
# Each round of splitting keeps the best of every STEPS sets, and walks from each of those for STEPS steps.
STEPS = 10
WALKERS = 200
# An FDR over the 100,000 sets that pathways.max_sets allows needs p-values down to 5e-7.
ROUNDS = 10


def gene_weights(statistics: Floats) -> Floats:
    # A set whose statistics are all 0 would have no weight to divide by.
    return np.maximum(np.abs(statistics), 1e-12)


def running_sums(weights: Floats, ranks: Ranks) -> tuple[Floats, Floats]:
    """The sum just after and just before each gene of each set, which is where it has its peaks and its troughs.

    It rises at a gene of the set by that gene's share of the set's weight, and falls by 1 / (G − m) at any other.
    """
    size = ranks.shape[1]
    rises = weights.take(ranks)
    rises /= rises.sum(axis=1, keepdims=True)
    after = rises.cumsum(axis=1)
    after -= (ranks - np.arange(size, dtype=np.int32)) / (len(weights) - size)
    return after, np.subtract(after, rises, out=rises)


def extremes(weights: Floats, ranks: Ranks) -> tuple[Floats, Floats]:
    """How far each set's sum rises above 0 and falls below it. The larger of the two, with its sign, is the ES."""
    step = max(1, CACHED_CELLS // ranks.shape[1])
    blocks = (running_sums(weights, ranks[start : start + step]) for start in range(0, len(ranks), step))
    peaks, troughs = np.hstack([(after.max(axis=1), -before.min(axis=1)) for after, before in blocks])
    return peaks, troughs


def null_scores(weights: Floats, ranks: Ranks, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Positive enrichment scores of random sets, in increasing order, and the probability that each stands for.

    Plain sampling would need 10¹⁰ sets to see a tail of 10⁻¹⁰. This is multilevel splitting, the idea behind fgsea:
    each round samples only the sets whose peak is above that of nine tenths of the round before. The first round
    is `ranks`, from `random_sets`.
    """
    size = ranks.shape[1]
    peaks, troughs = extremes(weights, ranks)
    opposite = np.sort(troughs)
    scores, masses, mass, swaps = [], [], 1.0, size / 4
    for rounds_left in reversed(range(ROUNDS)):
        level = np.sort(peaks)[-WALKERS] if rounds_left else np.inf
        scores.append(np.sort(peaks[(peaks < level) & (peaks > troughs)]))
        masses.append(np.full(len(scores[-1]), mass))
        if not rounds_left:
            break
        mass *= np.mean(peaks >= level)
        starts = rng.choice(np.flatnonzero(peaks >= level), WALKERS, replace=False)
        walk = [(ranks[starts], peaks[starts], troughs[starts])]
        for _ in range(STEPS):
            ranks, peaks, troughs = (values.copy() for values in walk[-1])
            moved = _swapped(ranks, len(weights), int(np.ceil(swaps)), rng)
            up, down = extremes(weights, moved)
            kept = (up >= level) & (moved[:, 1:] > moved[:, :-1]).all(axis=1)
            ranks[kept], peaks[kept], troughs[kept] = moved[kept], up[kept], down[kept]
            walk.append((ranks, peaks, troughs))
            # Random walks mix best when about a third of their steps are kept.
            swaps = min(size, swaps * np.exp(kept.mean() - 1 / 3))
        ranks, peaks, troughs = map(np.concatenate, zip(*walk[1:], strict=True))
    probabilities = np.concatenate(masses)
    # Very skewed statistics may leave no random set with a positive score. The negative ones then stand in.
    if not len(probabilities):
        return opposite, np.full(len(opposite), 1 / len(opposite))
    return np.concatenate(scores), probabilities / probabilities.sum()


def random_sets(n_genes: int, size: int, rng: np.random.Generator) -> Ranks:
    sets = [rng.choice(n_genes, size, replace=False, shuffle=False) for _ in range(STEPS * WALKERS)]
    return np.sort(np.array(sets, np.int32), axis=1)


def _swapped(ranks: Ranks, n_genes: int, swaps: int, rng: np.random.Generator) -> Ranks:
    """Each set with up to `swaps` of its genes exchanged for others, of which one may be drawn twice.

    A move and its reverse are equally likely, so a walk that refuses the sets under a level samples the rest evenly.
    """
    new = rng.integers(n_genes, size=(len(ranks), swaps))
    # A binary search in every row at once, for the genes that the sets hold already.
    places, length = np.tile(np.arange(0, ranks.size, ranks.shape[1])[:, None], swaps), ranks.shape[1]
    while half := length // 2:
        places += half * (ranks.take(places + half) <= new)
        length -= half
    rows, columns = np.nonzero(ranks.take(places) != new)
    moved = ranks.copy()
    moved[rows, rng.integers(ranks.shape[1], size=len(rows))] = new[rows, columns]
    moved.sort(axis=1)
    return moved
