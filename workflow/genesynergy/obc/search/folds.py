"""The whole closed-form search, repeated without some subjects, whom its best sets then classify."""

from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesynergy.numerics.columns import unit_length
from genesynergy.obc.model.build import Model
from genesynergy.obc.model.cautious import PSEUDO_COUNT
from genesynergy.obc.model.classifier import classify
from genesynergy.obc.model.first_pass import BLOCK, FirstPass
from genesynergy.obc.model.training import Training, scaled_logs
from genesynergy.obc.search.candidates import Chooser
from genesynergy.obc.search.merit import Merit
from genesynergy.obc.search.plan import ObcPlan
from genesynergy.obc.search.tally import lowest

PARTS = 10
# With fewer in a class, a fold would have to learn its variance from one sample.
SMALLEST_CLASS = 3
# Sets are reported for being high in one of these, so a fold follows the leaders in each.
SCORES = ["merit", "separation", "gain"]
# The places that it follows: all of the first ten, and ever fewer down to the thousandth.
PLACES = np.unique(np.geomspace(1, 1000, 64).round().astype(int)) - 1
# The penalty of the model on all genes, against a kernel whose diagonal is about 1. Tuned on GSE68086.
RIDGE = 0.1


class Fold(NamedTuple):
    """`sets` has the `size` and scores of each set that was followed, and the `leader` score that it is high in.

    `log_odds` is held-out samples × sets. `all_genes` is positive where that model calls a case.
    """

    held_out: NDArray
    sets: pd.DataFrame
    log_odds: NDArray
    all_genes: NDArray


def held_out(training: Training, wanted: int, seed: int) -> list[NDArray]:
    """The rows that each fold leaves out, in whole rounds through all subjects. First comes the search with none."""
    labels, subjects = training.labels, np.unique(training.design.subjects, return_inverse=True)[1]
    sizes = np.bincount(labels)
    if not wanted or sizes.min() < SMALLEST_CLASS:
        return []
    parts, rng = min(PARTS, sizes.max()), np.random.default_rng([seed, 7])
    folds: dict[bytes, NDArray] = {}
    # Controls, pairs and cases are dealt in turn, so that no part takes more than its share of a class.
    kinds = np.bincount(subjects, labels) / np.bincount(subjects)
    for _ in range(ceil(wanted / parts)):
        part = np.lexsort([rng.random(len(kinds)), kinds]).argsort()[subjects] % parts
        folds |= {(rows := np.flatnonzero(part == number)).tobytes(): rows for number in range(parts)}
    return [np.empty(0, np.intp), *folds.values()]


def run(plan: ObcPlan, chooser: Chooser, kernel: NDArray, rows: NDArray) -> Fold:
    """Learn the prior, choose candidates and rank their sets without these rows, and classify them."""
    whole = chooser.model.training
    kept = np.setdiff1d(np.arange(len(whole.labels)), rows)
    model = chooser.model.retrained(whole.of_samples(kept))
    genes = chooser.choose(model, kept).genes
    model, samples = model.of_genes(genes), whole.samples(rows).of_genes(genes)
    followed = [_leaders(plan, model, size) for size in sorted({1, *plan.sizes}) if size <= len(genes)]
    log_odds = [np.empty((len(rows), 0)), *(classify(model, sets, samples).log_odds for _, sets in followed)]
    table = pd.concat([own for own, _ in followed] or [pd.DataFrame(columns=["size", "leader", *SCORES])])
    return Fold(rows, table.reset_index(drop=True), np.hstack(log_odds), _all_genes(whole, kernel, kept, rows))


def _leaders(plan: ObcPlan, model: Model, size: int) -> tuple[pd.DataFrame, NDArray]:
    first_pass, merit = FirstPass(model.genes, model.prior), Merit(model, plan.n_genes)
    best, scores = np.empty((size, 0), np.intp), np.empty((len(SCORES), 0), np.float32)
    for _, sets in plan.sets(size, model.training.counts.shape[1]).blocks(32 * BLOCK):
        separations = first_pass.separations(sets)
        best = np.hstack([best, sets])
        scores = np.hstack([scores, [merit(sets, separations), separations, first_pass.gains(sets, separations)]])
        kept = np.unique([lowest(PLACES[-1] + 1, -score) for score in scores])
        best, scores = best[:, kept], scores[:, kept]
    places = PLACES[scores.shape[1] > PLACES]
    chosen = np.argsort(-scores, axis=1, kind="stable")[:, places].ravel()
    about = {"size": size, "leader": np.repeat(SCORES, len(places))}
    return pd.DataFrame(about | dict(zip(SCORES, scores[:, chosen], strict=True))), best[:, chosen]


def kernel(training: Training) -> NDArray:
    """How alike any two samples are, over all genes. It does not depend on the labels."""
    scores = scaled_logs(training.samples(), PSEUDO_COUNT)
    scores = unit_length(scores - scores.mean(axis=0))
    return (scores @ scores.T).astype(float) * (len(scores) / scores.shape[1])


def _all_genes(whole: Training, kernel: NDArray, kept: NDArray, rows: NDArray) -> NDArray:
    """Ridge regression of the class on all genes, in its dual form, with the covariates taken off as for the sets."""
    design, labels = whole.design.of_samples(kept), whole.labels[kept]
    covariates, estimator = design.scaled(whole.design.covariates), design.estimator(labels)
    for _ in range(2):
        kernel = (kernel - covariates @ (estimator @ kernel[kept]) - kernel[kept].mean(axis=0)).T
    weights = 1 / np.bincount(labels)[labels]
    duals = np.linalg.solve(kernel[np.ix_(kept, kept)] + RIDGE * np.eye(len(kept)), (2 * labels - 1) * weights)
    scores = kernel[:, kept] @ duals
    return scores[rows] - scores[kept] @ weights / 2
