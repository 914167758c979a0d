"""A classifier's measures, against scikit-learn, scipy, enumeration and simulation."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, fisher_exact, norm
from sklearn.metrics import balanced_accuracy_score, recall_score, roc_auc_score

from genesynergy.validation.errors import measure


def test_measures_are_scikit_learns_and_the_p_value_is_fishers():
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(25) < 9).astype(int)
    probabilities = (rng.random((20, 25)) + 0.4 * labels - 0.2).clip(0, 1).round(1)
    for own, row in zip(probabilities, measure(probabilities, labels, None).itertuples(), strict=True):
        calls = (own > 0.5).astype(int)
        recalls = recall_score(labels, calls), recall_score(labels, calls, pos_label=0)
        expected = 1 - balanced_accuracy_score(labels, calls), *recalls, roc_auc_score(labels, own)
        assert (row.error, row.sensitivity, row.specificity, row.auc) == pytest.approx(expected)
        assert row.p_value == pytest.approx(fisher_exact(pd.crosstab(labels, calls), "greater").pvalue)


@pytest.mark.parametrize("lone", [[], [1], [0, 1, 1, 0]])
def test_the_p_value_counts_the_labellings_that_keep_the_pairs(lone):
    labels = np.array([1, 0, 0, 1, 0, 1, *lone])
    pairs = pd.Series(["b", "a", "b", "a", "c", "c", *[None] * len(lone)], dtype="string")
    calls = np.random.default_rng(1).integers(0, 2, (30, len(labels)))
    cases = [
        [*paired, *alone]
        for paired in product((0, 2), (1, 3), (4, 5))
        for alone in combinations(range(6, len(labels)), sum(lone))
    ]
    expected = np.mean([calls[:, each].sum(axis=1) >= calls @ labels for each in cases], axis=0)
    assert measure(calls, labels, pairs)["p_value"].to_numpy() == pytest.approx(expected)


def test_no_miscalls_still_leave_an_interval():
    labels = np.arange(20) % 2
    row = measure(labels[None], labels, None).iloc[0]
    wilson = binomtest(0, 10).proportion_ci(0.9, "wilson").high
    assert row[["error", "error_low", "error_high"]].tolist() == pytest.approx([0, 0, wilson / 2**0.5])


@pytest.mark.parametrize("correlation", [None, 0.95, -0.8])
@pytest.mark.parametrize(("per_class", "rates"), [(6, (0.2, 0.3)), (25, (0.05, 0.15)), (50, (0.3, 0.35))])
def test_intervals_cover_nine_times_in_ten_however_a_subjects_miscalls_go_together(per_class, rates, correlation):
    rng, rho = np.random.default_rng(0), correlation or 0
    wrong = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], (3000, per_class)) < norm.ppf(rates)
    labels = np.arange(2 * per_class) % 2
    pairs = pd.Series(np.arange(2 * per_class) // 2) if correlation else None
    table = measure(wrong.reshape(3000, -1) != labels, labels, pairs)
    covered = ((table["error_low"] <= np.mean(rates)) & (np.mean(rates) <= table["error_high"])).mean()
    # Six pairs cannot show how their miscalls go together, so the interval allows for the worst.
    assert 0.87 < covered < (0.99 if per_class == 6 else 0.97)
