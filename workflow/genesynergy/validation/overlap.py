"""Whether a second cohort shares samples or subjects with the discovery, in which case it validates nothing."""

import numpy as np
import pandas as pd

from genesynergy.numerics.columns import standardise, unit_length
from genesynergy.quality.copies import find_copies

Pairs = list[tuple[str, str]]
# Two samples look like one subject's if the next nearest to each is this many times further away. The separate
# subjects of public cohorts seldom reach it (docs/benchmarks/validation.md).
APART = 3
# With fewer samples in a cohort, its mean holds too much of each.
FEWEST_SAMPLES = 6


def identical(ours: pd.DataFrame, theirs: pd.DataFrame) -> Pairs:
    """Samples with the very same counts. Both frames are samples × the same genes, here and below."""
    own, other = (
        {row.tobytes(): name for name, row in zip(each.index, each.to_numpy("int64"), strict=True)}
        for each in (ours, theirs)
    )
    return [(own[key], name) for key, name in other.items() if key in own]


def copies(ours: pd.DataFrame, theirs: pd.DataFrame) -> Pairs:
    """Samples whose counts differ by no more than the noise of reading one library twice."""
    names, first = [*ours.index, *theirs.index], len(ours)
    groups = (list(map(int, group)) for group in find_copies(pd.concat([ours, theirs], ignore_index=True)))
    return [(names[group[0]], names[row]) for group in groups for row in group if group[0] < first <= row]


def look_alikes(ours: pd.DataFrame, theirs: pd.DataFrame) -> Pairs:
    """Samples that depart from their cohort's mean log CPM in the same way, as no others do.

    That finds one sample counted by two pipelines, whose bias in each gene the means take up.
    """
    if min(len(ours), len(theirs)) < FEWEST_SAMPLES:
        return []
    own, other = (unit_length(standardise(each.to_numpy(float)).T) for each in (ours, theirs))
    distances = 1 - own.T @ other
    next_nearest = np.minimum(np.sort(distances, axis=1)[:, [1]], np.sort(distances, axis=0)[[1]])
    return [(ours.index[i], theirs.index[j]) for i, j in np.argwhere(APART * distances < next_nearest)]
