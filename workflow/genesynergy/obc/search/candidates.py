"""Which genes are combined into sets. It is cheap, as shuffles and folds repeat it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genesynergy.obc.model.build import Model
from genesynergy.obc.model.training import Training
from genesynergy.obc.search.merit import discounted
from genesynergy.obc.search.pairs import PairSearch
from genesynergy.settings import Settings


class Choice(NamedTuple):
    """The candidates' positions in increasing order, and why each was chosen."""

    genes: NDArray[np.intp]
    reasons: list[str]


class Chooser(NamedTuple):
    """`model` has all genes, and `listed` marks those of a user's list. `fpkm` is NaN for a gene of unknown length."""

    model: Model
    settings: Settings
    listed: NDArray | None
    fpkm: NDArray | None
    pairs: PairSearch | None

    def choose(self, model: Model, rows: NDArray | slice = slice(None)) -> Choice:
        """For a model of all genes that was learnt from these rows of the study, under any labels."""
        allowed = self._passes_filters(model.training, rows)
        if self.listed is None:
            reasons = self._strongest(model, rows, allowed)
        else:
            reasons = dict.fromkeys(np.flatnonzero(allowed & self.listed).tolist(), "list")
        genes = sorted(reasons)
        return Choice(np.array(genes, np.intp), [reasons[gene] for gene in genes])

    def _passes_filters(self, training: Training, rows: NDArray | slice) -> NDArray[np.bool_]:
        settings, labels, allowed = self.settings, training.labels, np.ones(training.counts.shape[1], bool)
        averaging = np.stack([(labels == y) / (labels == y).sum() for y in (0, 1)]).astype(np.float32)
        if settings["min_mean_count"] or settings["min_log2_fold_change"]:
            means = (averaging / training.depths) @ training.counts
            allowed &= means.max(axis=0) >= settings["min_mean_count"]
            allowed &= np.abs(np.log2((means[1] + 0.125) / (means[0] + 0.125))) >= settings["min_log2_fold_change"]
        if self.fpkm is not None:
            allowed &= ~((averaging @ self.fpkm[rows]).max(axis=0) < settings["min_fpkm"])
        return allowed

    def _strongest(self, model: Model, rows: NDArray | slice, allowed: NDArray) -> dict[int, str]:
        wanted = self.settings["candidates"]
        alone = discounted(model.learnt.separation, 1, len(allowed), len(model.training.labels))
        by_merit = np.argsort(-np.maximum(model.cautious.separations, alone), kind="stable")
        strongest = by_merit[allowed[by_merit]][:wanted].tolist()
        reasons = dict.fromkeys(strongest[: wanted - round(wanted * self.settings["pair_share"])], "de")
        for pair in self.pairs.best(model.training.labels, rows) if self.pairs else ():
            new = [gene for gene in pair if gene not in reasons]
            if len(reasons) + len(new) > wanted:
                break
            if allowed[list(pair)].all():
                reasons |= dict.fromkeys(new, "pair")
        spare = [gene for gene in strongest if gene not in reasons][: wanted - len(reasons)]
        return reasons | dict.fromkeys(spare, "de")
