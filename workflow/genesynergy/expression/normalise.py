"""Which genes are expressed, and on what scale. Counts are samples × genes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from genesynergy.errors import InputError, listing
from genesynergy.expression.tmm import tmm_factors
from genesynergy.numerics.columns import CACHED_CELLS
from genesynergy.settings import Settings

# TMM, the dispersion trend and the empirical prior all learn from the bulk of the genes.
FEWEST_GENES = 10


class Expression(NamedTuple):
    """The expressed genes' counts and log2(CPM + 1), and the sizes of the samples' libraries."""

    counts: pd.DataFrame
    log_cpm: pd.DataFrame
    libraries: pd.DataFrame


def normalise(counts: pd.DataFrame, labels: pd.Series, settings: Settings) -> Expression:
    """Filter the genes, then take library sizes and TMM factors from those that are left, as edgeR's guide does."""
    counts = counts.loc[:, counts.sum() > 0]
    if settings["rule"] == "edger":
        keep = filter_by_expression(counts, labels, settings["min_count"], settings["min_total"])
    else:
        keep = filter_by_thresholds(counts, settings["min_total"], settings["min_log_cpm"])
    counts = counts.loc[:, keep]
    if counts.shape[1] < FEWEST_GENES:
        raise InputError(
            f"Only {counts.shape[1]} genes pass the expression filter, and normalisation needs {FEWEST_GENES}. "
            "Give the counts of all genes, or lower the thresholds under `filter`."
        )
    libraries = pd.DataFrame({"label": labels, "library_size": counts.sum(axis=1)})
    sparse = counts.index[(counts > 0).mean(axis=1) < 0.05]
    if len(sparse):
        raise InputError(
            f"Samples {listing(sparse)} have reads in under 5% of the expressed genes, so they cannot be "
            "normalised. Take them out of the sample sheet."
        )
    libraries["tmm_factor"] = tmm_factors(counts.to_numpy())
    libraries["effective_size"] = libraries["library_size"] * libraries["tmm_factor"]
    values = counts.to_numpy() / (libraries[["effective_size"]].to_numpy() / 1e6)
    values += 1
    return Expression(counts, pd.DataFrame(np.log2(values, out=values), counts.index, counts.columns), libraries)


def filter_by_expression(counts: pd.DataFrame, labels: pd.Series, min_count: float, min_total: float) -> np.ndarray:
    """The rule of edgeR's filterByExpr (Chen, Lun and Smyth 2016).

    A gene needs `min_count` reads, at the median library size, in as many samples as the smaller class has; past ten
    samples, in ten plus 70% of the rest.
    """
    values = counts.to_numpy()
    sizes = values.sum(axis=1, keepdims=True)
    smaller = labels.value_counts().min()
    needed = min(smaller, 10 + 0.7 * (smaller - 10))
    reached = (values >= min_count * sizes / np.median(sizes)).sum(axis=0)
    return (reached >= needed - 1e-9) & (values.sum(axis=0) >= min_total)


def filter_by_thresholds(counts: pd.DataFrame, min_total: float, min_log_cpm: float) -> np.ndarray:
    """The PEA paper's rule: thresholds on the total count and on the average log CPM."""
    return (counts.sum().to_numpy() >= min_total) & (average_log_cpm(counts) >= min_log_cpm)


def average_log_cpm(counts: pd.DataFrame, prior_count: float = 2, dispersion: float = 0.05) -> np.ndarray:
    """edgeR's aveLogCPM: log2 of each gene's negative binomial mean per million, after adding a prior count."""
    sizes = counts.sum(axis=1).to_numpy(float)[:, None]
    prior = prior_count * sizes / sizes.mean()
    sizes, rates = sizes + 2 * prior, []
    for block in np.array_split(counts.to_numpy(), 1 + counts.size // CACHED_CELLS, axis=1):
        shifted = block + prior
        rate = (shifted / sizes).mean(axis=0)
        # The likelihood equation makes the rate a weighted mean of the samples' rates, with weights that barely move.
        for _ in range(8):
            weights = 1 / (1 / sizes + dispersion * rate)
            rate = (1 / sizes[:, 0]) @ (weights * shifted) / weights.sum(axis=0)
        rates.append(rate)
    return np.log2(1e6 * np.concatenate(rates))
