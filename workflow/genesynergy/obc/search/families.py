"""Groups near-copies, such as one strong gene with each of many partners."""

import numpy as np
from numpy.typing import NDArray

from genesynergy.obc.model.first_pass import FirstPass


def key_genes(first_pass: FirstPass, sets: NDArray) -> NDArray[np.intp]:
    """For each of the sets (size × sets), the member that it can least do without."""
    if len(sets) == 1:
        return sets[0]
    without = [first_pass.separations(np.delete(sets, j, axis=0)) for j in range(len(sets))]
    return np.take_along_axis(sets, np.argmin(without, axis=0)[None], axis=0)[0]


def families(members: NDArray, keys: NDArray) -> list[int]:
    """Going down the sets, each joins the first family whose leading set has its key gene, or else leads a new one."""
    of_gene: dict[int, int] = {}
    numbers, count = [], 0
    for genes, key in zip(members.T.tolist(), keys.tolist(), strict=True):
        if key not in of_gene:
            count += 1
            of_gene = dict.fromkeys(genes, count) | of_gene
        numbers.append(of_gene[key])
    return numbers
