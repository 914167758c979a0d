"""How well classifiers call labelled samples. `calls` are booleans, classifiers × samples, and True for a case."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from genesynergy.validation.verdicts import COVERAGE


def measure(probabilities: NDArray, labels: NDArray, pairs: pd.Series | None) -> pd.DataFrame:
    """Each classifier's balanced error with its interval, sensitivity, specificity, AUC, and p-value against guessing.

    `probabilities` are those of a case, classifiers × samples. `pairs` has the subject of each sample with a partner.
    """
    # scipy.stats is slow to import, which the jobs that only read a result are spared.
    from scipy.stats import binom, hypergeom, rankdata

    calls, is_case = probabilities > 0.5, labels == 1
    partners = _partners(labels, pairs)
    wrong = calls != is_case
    error, low, high = balanced_error(wrong, is_case, partners)
    n_cases, n_controls = is_case.sum(), (~is_case).sum()
    auc = (rankdata(probabilities, axis=1)[:, is_case].mean(axis=1) - (n_cases + 1) / 2) / n_controls

    # Under guessing, each pair with one call of each kind is right by the toss of a coin, and the calls of the other
    # samples fall on cases as in Fisher's exact test. The p-value is the tail of the sum.
    control, case = (calls[:, side] for side in partners)
    alone = np.delete(np.arange(len(labels)), partners.ravel())
    hits = (case & ~control).sum(axis=1) + (calls & is_case)[:, alone].sum(axis=1)
    tosses = np.arange(partners.shape[1] + 1)[:, None]
    rest = hypergeom.sf(hits - tosses - 1, max(len(alone), 1), is_case[alone].sum(), calls[:, alone].sum(axis=1))
    p_values = (binom.pmf(tosses, (case != control).sum(axis=1), 0.5) * rest).sum(axis=0).clip(max=1)
    rates = {"sensitivity": calls[:, is_case].mean(axis=1), "specificity": 1 - calls[:, ~is_case].mean(axis=1)}
    return pd.DataFrame(
        {"error": error, "error_low": low, "error_high": high, **rates, "auc": auc, "p_value": p_values}
    )


def balanced_error(wrong: NDArray, is_case: NDArray, partners: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """The mean of the classes' error rates, and the ends of its interval.

    Each rate has Wilson's interval, which is not empty at a rate of 0. Their distances a and b from the rates combine
    as sqrt(a² + b² + 2 ρ a b) / 2 (Newcombe's method), where ρ is the correlation of the rates that the pairs cause.
    """
    sizes = np.array([[(~is_case).sum()], [is_case.sum()]])
    rates = np.stack([wrong[:, ~is_case].mean(axis=1), wrong[:, is_case].mean(axis=1)])
    weight = ndtri((1 + COVERAGE) / 2) ** 2 / sizes
    centres = (rates + weight / 2) / (1 + weight)
    halves = np.sqrt(weight * rates * (1 - rates) + weight**2 / 4) / (1 + weight)
    products = ((wrong[:, partners[0]] - rates[0, :, None]) * (wrong[:, partners[1]] - rates[1, :, None])).sum(axis=1)
    spread = np.sqrt((sizes * rates * (1 - rates)).prod(axis=0))
    # Few miscalls say little of ρ, so it starts from the worst case, with the weight of one subject miscalled twice.
    rho = ((products + partners.shape[1] / np.sqrt(sizes.prod())) / (spread + 1)).clip(-1, 1)
    reaches = rates - centres + halves, centres + halves - rates
    below, above = (np.sqrt(a**2 + b**2 + 2 * rho * a * b) / 2 for a, b in reaches)
    error = rates.mean(axis=0)
    return error, (error - below).clip(min=0), (error + above).clip(max=1)


def _partners(labels: NDArray, pairs: pd.Series | None) -> NDArray[np.intp]:
    """The positions of each pair's control and case, as 2 × pairs."""
    subjects = np.full(len(labels), -1) if pairs is None else pd.factorize(pairs)[0]
    order = np.lexsort([subjects, labels])
    return order[subjects[order] >= 0].reshape(2, -1)
