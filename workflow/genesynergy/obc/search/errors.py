"""The error to expect of a set on new samples, from how sets like it fared in the folds.

A fold chooses other sets than the whole study does. So the folds' miscalls are regressed on their sets' scores, and
each reported set is read off that fit. The constants were tuned on GSE68086 alone.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betaincinv, expit

from genesynergy.obc.model.build import Model
from genesynergy.obc.search.folds import SCORES, Fold

COLUMNS = ["error", "error_low", "error_high"]
COVERAGE = 0.9
# The normal prior of the coefficients of `_terms`. At its mean, the error is about Φ(−merit / 2), since the best
# merit owes much to luck. Looser later terms would let their noise choose the first set, and flatter it.
PRIOR_MEAN, PRIOR_PRECISION = np.array([0, 0.85, 0, 0, 0]), np.array([0.3, 0.5, 10, 0.1, 10])
# Folds share their samples, and sets with the same scores differ. So n samples count as n / (1 + √(n / this)).
DOUBLING = 100


def of_sets(model: Model, folds: list[Fold], sets: pd.DataFrame) -> pd.DataFrame:
    """For sets with a `size` and the folds' `SCORES`. The first fold is the search of all samples."""
    weights, tested = _weights(model), [fold for fold in folds[1:] if len(fold.sets)]
    if not tested or sets.empty:
        return pd.DataFrame(np.nan, sets.index, COLUMNS)
    terms = np.concatenate([_terms(_levelled(fold.sets, folds[0].sets)) for fold in tested])
    missed = np.concatenate([_miscalled(model, weights, fold, fold.log_odds) for fold in tested])
    shares = np.concatenate([np.full(len(fold.sets), weights[fold.held_out].sum()) for fold in tested])
    worth = shares / shares.sum() / (weights @ weights)
    coefficients = _fit(terms, missed, worth, PRIOR_MEAN, PRIOR_PRECISION)
    if coefficients[1] < 0:
        # Only noise can make merit seem harmful, and it would put the worst sets first.
        coefficients = _fit(terms * (PRIOR_MEAN == 0), missed, worth, 0 * PRIOR_MEAN, PRIOR_PRECISION)
    return _with_intervals(model, weights, expit(-_terms(sets) @ coefficients)).set_axis(sets.index)


def baselines(model: Model, folds: list[Fold], best_gene: str | None) -> pd.DataFrame:
    """The errors of whichever gene is best in each fold, and of the model on all genes."""
    weights, tested, rates = _weights(model), [fold for fold in folds[1:] if len(fold.sets)], np.full(2, np.nan)
    if tested:
        # A fold lists single genes first, by merit.
        missed = [_miscalled(model, weights, fold, np.c_[fold.log_odds[:, 0], fold.all_genes]) for fold in tested]
        rates = np.average(missed, axis=0, weights=[weights[fold.held_out].sum() for fold in tested])
    about = pd.DataFrame({"model": ["best gene", "all genes"], "gene": [best_gene, None]})
    return about.join(_with_intervals(model, weights, rates))


def _weights(model: Model) -> NDArray:
    """What each sample counts for. A rule that reads nothing but the covariates then errs as often as a guess."""
    labels = model.training.labels
    return model.training.design.balance(labels) * np.where(labels, 1 - model.c, model.c)


def _miscalled(model: Model, weights: NDArray, fold: Fold, log_odds: NDArray) -> NDArray:
    wrong = (log_odds > 0) != model.training.labels[fold.held_out, None]
    return np.average(wrong, axis=0, weights=weights[fold.held_out])


def _levelled(sets: pd.DataFrame, real: pd.DataFrame) -> pd.DataFrame:
    """A fold's scores, moved so that each list of leaders has the mean of the whole study's.

    A fold that leaves out the hardest samples scores high and errs often, which says nothing of its sets.
    """
    lists = ["size", "leader"]
    own = sets.groupby(lists)[SCORES].transform("mean")
    wanted = sets[lists].join(real.groupby(lists)[SCORES].mean(), lists)[SCORES].fillna(own)
    return (sets[SCORES] - own + wanted).assign(size=sets["size"])


def _terms(sets: pd.DataFrame) -> NDArray:
    merit, separation, gain, size = sets[[*SCORES, "size"]].to_numpy(float).T
    return np.stack([np.ones(len(sets)), merit, np.maximum(separation - merit, 0), gain, size - 2], axis=1)


def _fit(terms: NDArray, missed: NDArray, worth: NDArray, mean: NDArray, precision: NDArray) -> NDArray:
    """The posterior mode of a logistic regression of right calls, by Newton's method."""
    coefficients = np.zeros(len(mean))
    for _ in range(25):
        rates = expit(-terms @ coefficients)
        curvature = (terms.T * worth * rates * (1 - rates)) @ terms + np.diag(precision)
        coefficients += np.linalg.solve(curvature, worth * (rates - missed) @ terms - precision * (coefficients - mean))
    return coefficients


def _with_intervals(model: Model, weights: NDArray, rates: NDArray) -> pd.DataFrame:
    """Jeffreys' intervals. No rule is expected to do worse than always naming the likelier class."""
    rates, n = np.minimum(rates, min(model.c, 1 - model.c)), 1 / (weights @ weights)
    n /= 1 + np.sqrt(n / DOUBLING)
    low, high = (betaincinv(n * rates + 0.5, n * (1 - rates) + 0.5, (1 + side * COVERAGE) / 2) for side in (-1, 1))
    # With less than half a miscall to expect, a perfect classifier cannot be ruled out.
    return pd.DataFrame(dict(zip(COLUMNS, (rates, low * (n * rates >= 0.5), high), strict=True)))
