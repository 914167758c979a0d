"""False discovery rates from label shuffles. Every labelling, the real one too, is scored by the same code."""

from dataclasses import replace
from math import comb, prod

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesynergy.numerics.columns import unit_length
from genesynergy.obc.model.build import Model
from genesynergy.obc.model.first_pass import BLOCK, FirstPass
from genesynergy.obc.search.candidates import Chooser
from genesynergy.obc.search.merit import Distance
from genesynergy.obc.search.plan import ObcPlan

# Sets are counted in bins of separation, each 0.25% wider than the last.
BINS_PER_LOG, LOWEST_LOG, BINS = 400, -7, 4800
# Past this many sets of three or more, the bulk is counted from every so-manyth. A prime does not beat with the ranks.
MOST_COUNTED_SINGLY, STRIDE = 20_000, 37
CENTRES = np.exp((np.arange(BINS) + 0.5) / BINS_PER_LOG + LOWEST_LOG)


def strata(covariates: pd.DataFrame) -> NDArray[np.intp]:
    """A number for each combination of levels. Continuous covariates are cut at quantiles, for strata of about ten."""
    continuous = [name for name, values in covariates.select_dtypes("number").items() if values.nunique() > 2]
    bins = int(np.clip(round((len(covariates) / 10) ** (1 / max(len(continuous), 1))), 2, 10))
    levels = [np.zeros(len(covariates))]
    for name, values in covariates.items():
        if name in continuous and values.nunique() > bins:
            values = np.ceil(values.rank() / len(values) * bins)
        levels.append(pd.factorize(values)[0])
    return np.unique(np.stack(levels, axis=1), axis=0, return_inverse=True)[1]


def labellings(labels: NDArray, strata: NDArray, shuffles: int, seed: int) -> NDArray[np.int8]:
    """The real labels, then different shuffles of them within strata: as many as asked for, or all that there are."""
    groups = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    # Swapping the classes changes no score, so a split and its mirror image count as one.
    mirrored = all(2 * labels[group].sum() == len(group) for group in groups)
    splits = prod(comb(len(group), int(labels[group].sum())) for group in groups) // (1 + mirrored)
    found: dict[bytes, NDArray] = {}
    rng, shuffled = np.random.default_rng([seed, 5]), labels.astype(np.int8)
    while len(found) < min(shuffles + 1, splits):
        found.setdefault((shuffled ^ (shuffled[0] * mirrored)).tobytes(), shuffled.copy())
        for group in groups:
            shuffled[group] = rng.permutation(shuffled[group])
    return np.array(list(found.values()))


def count_sets(plan: ObcPlan, chooser: Chooser, labels: NDArray) -> NDArray[np.int64]:
    """Learn the prior, choose candidates and score their sets under one labelling. The result is sizes × bins."""
    model = chooser.model.retrained(replace(chooser.model.training, labels=labels))
    genes = chooser.choose(model).genes
    model = model.of_genes(genes)
    first_pass, plain = FirstPass(model.genes, model.prior), _plain_distance(model)
    counts = np.zeros((len(plan.sizes), BINS), np.int64)
    for row, size in zip(counts, plan.sizes, strict=True):
        every = plan.sets(size, len(genes))
        stride = STRIDE if size > 2 and every.count > MOST_COUNTED_SINGLY else 1
        for _, sets in every.blocks(32 * BLOCK):
            scored, weights = _stratified(plain(sets), stride) if stride > 1 else (slice(None), 1)
            np.add.at(row, bin_of(first_pass.separations(sets[:, scored])), weights)
    return counts


def _plain_distance(model: Model) -> Distance:
    """With one covariance and an unshrunk difference. It costs a tenth of the first pass, and finds the same tail."""
    genes, variance = model.genes, model.learnt.variance
    scores = unit_length(np.concatenate(genes.residuals))
    return Distance(scores.T @ scores * np.float32(0.999), (genes.means[1] - genes.means[0]) / np.sqrt(variance))


def _stratified(distances: NDArray, stride: int) -> tuple[NDArray, NDArray]:
    """The places of the most distant 1 / `stride` of the sets and of a sample of the rest, and what each counts for."""
    leading = distances >= np.quantile(distances[::stride], 1 - 1 / stride)
    top, sample = np.flatnonzero(leading), stride * np.flatnonzero(~leading[::stride])
    return np.concatenate([top, sample]), np.repeat([1, stride], [len(top), len(sample)])


def bin_of(separations: NDArray) -> NDArray[np.intp]:
    place = (np.log(np.maximum(separations, 1e-30)) - LOWEST_LOG) * BINS_PER_LOG
    return place.clip(0, BINS - 1).astype(np.intp)


def false_discovery_rates(counts: NDArray) -> NDArray[np.float64]:
    """The FDR of a real set in each bin, as sizes × bins, from counts as labellings × sizes × bins, the real first.

    At a cut-off it is the mean number of sets past it, over all labellings, divided by the real number; a set gets the
    lowest of the cut-offs that it passes. Sets overlap so much that chance moves thousands at once, so no FDR is put
    below the share of labellings whose own best FDR is as low as the real one's. When the labels mean nothing, the
    chance of any set at FDR ≤ α is then at most α.
    """
    passing = counts[..., ::-1].cumsum(axis=-1)[..., ::-1]
    rates = np.divide(passing.mean(axis=0), passing, out=np.ones(passing.shape), where=passing > 0)
    best = rates.min(axis=(1, 2))
    return np.minimum.accumulate(rates[0], axis=-1).clip((best <= best[0] * (1 + 1e-9)).mean(), 1)
