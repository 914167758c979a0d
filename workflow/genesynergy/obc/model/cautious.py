"""A cautious reading of a set: one linear rule, which trusts little of what a small study says of its spread.

Of a million sets, those that look best are those whose variances and correlations came out luckily. So this reading
favours well-expressed genes with large fold changes, and expects genes that change alike to be correlated.
The constants were tuned on GSE68086 alone.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genesynergy.numerics.columns import unit_length
from genesynergy.obc.model.learning import Learnt
from genesynergy.obc.model.moments import Genes

# Genes are read as log(count + this). Below it, counts are mostly noise and dropouts, whose logs have long tails.
PSEUDO_COUNT = 20.0
# Each gene's variance is raised by this many times the median gene's, much as in SAM.
FLOOR = 2.0
# The correlation that is typical of the strongest genes weighs as much as this many samples.
PRIOR_SAMPLES = 100
STRONGEST = 40


class Cautious(NamedTuple):
    """Arrays have a value for each gene. The separation of a gene alone is `scale` × |difference| / `sd`."""

    difference: NDArray
    sd: NDArray
    correlation: float
    scale: float

    def of_genes(self, genes: NDArray) -> "Cautious":
        return self._replace(difference=self.difference[genes], sd=self.sd[genes])

    @property
    def separations(self) -> NDArray:
        return self.scale * np.abs(self.difference) / self.sd

    def correlations(self, genes: Genes) -> NDArray[np.float32]:
        """The matrix of a few thousand genes at most: mostly what is typical, and in a large study what was seen."""
        trust, signs = sum(genes.sizes) / (sum(genes.sizes) + PRIOR_SAMPLES), np.sign(self.difference)
        matrix = trust * _correlations(genes, slice(None)) + (1 - trust) * self.correlation * np.outer(signs, signs)
        np.fill_diagonal(matrix, 1)
        return matrix


def read_cautiously(genes: Genes, learnt: Learnt) -> Cautious:
    """From all genes, summarised on this reading's scale."""
    difference = genes.means[1] - genes.means[0]
    variance = sum(squares / (n - 1) for squares, n in zip(genes.squares, genes.sizes, strict=True)) / 2
    sd = np.sqrt(variance + FLOOR * np.median(variance) + 1e-6)
    strongest = np.argsort(-np.abs(difference) / sd, kind="stable")[:STRONGEST]
    signs, count = np.sign(difference[strongest]), len(strongest)
    typical = (signs @ _correlations(genes, strongest) @ signs - count) / max(count * (count - 1), 1)
    # The floor ranks the genes, and is not to make the strongest seem weaker than the prior finds them.
    scale = learnt.separation[strongest].sum() / ((np.abs(difference) / sd)[strongest].sum() + 1e-12)
    return Cautious(difference, sd, float(np.clip(typical, 0, 0.9)), float(scale))


def _correlations(genes: Genes, chosen: NDArray | slice) -> NDArray:
    """Within classes, which count alike whatever their sizes."""
    scores = unit_length(np.concatenate([own[:, chosen] / len(own) ** 0.5 for own in genes.residuals]))
    return scores.T @ scores
