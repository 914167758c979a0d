from math import comb

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import false_discovery_control

from genesynergy.obc.search import families, synergy
from tests.obc.studies import compared, searched

pytestmark = pytest.mark.xdist_group("obc")


def test_each_kind_is_named_and_passengers_are_not(simulate):
    study = simulate(150)
    study.counts["g005"] = simulate(150, seed=1).counts["g000"]
    table = searched(compared(study), sizes=[2, 3], refine=200).table
    kinds = table.set_index(table.filter(regex="^gene_").fillna("").sum(axis=1))["kind"]
    assert kinds[["g001g002", "g003g004", "g000g005"]].tolist() == ["synergy", "rewired", "additive"]
    genes = table.query("kind != 'unproven'").filter(regex="^gene_").stack()
    assert set(genes) == {f"g00{number}" for number in range(6)}
    assert ((table["delta_fdr"] < 0.05) == (table["kind"] != "unproven")).all()


def test_independent_genes_are_additive_even_if_their_correlation_is_the_luckiest_of_many(simulate):
    study = simulate(150, planted=False)
    study.counts.iloc[150:, :60:2] = study.counts.iloc[150:, :60:2] * 3 // 2
    study.counts.iloc[:150, 1:60:2] = study.counts.iloc[:150, 1:60:2] * 3 // 2
    assert set(searched(compared(study), candidates=60, refine=100).table["kind"]) == {"additive"}


def test_one_strong_gene_with_many_partners_is_one_family_and_no_synergy(simulate):
    study = simulate(30, planted=False)
    study.counts["g007"] *= 1 + 2 * study.labels
    table = searched(compared(study), sizes=[2, 3]).table
    carried = table.filter(regex="^gene_").eq("g007").any(axis=1)
    assert carried.sum() > 30
    assert table["family"][carried].eq(1).all()
    assert table["family"][~carried].gt(1).all()
    assert table["kind"].eq("unproven").all()


def test_a_set_joins_the_first_family_whose_leader_has_its_key_gene():
    members = np.array([[0, 1, -1], [0, 2, 3], [1, 4, -1], [1, 5, -1], [5, 6, -1], [2, 7, -1]]).T
    assert families.families(members, np.array([0, 0, 1, 5, 5, 2])) == [1, 1, 1, 2, 2, 3]


def test_the_shift_is_a_partial_t():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], 200)
    values = rng.normal(size=(400, 3)) @ rng.normal(size=(3, 3)) + np.outer(labels, [0.1, 0.2, 0])
    added = synergy._added([values[labels == y].T[None] for y in (0, 1)], 0, 1)
    fit = sm.OLS(values[:, 0], sm.add_constant(np.c_[labels, values[:, 1:]])).fit()
    assert np.log(added.shift[0]) == pytest.approx(np.log(fit.pvalues[1]), rel=0.02)


@pytest.mark.parametrize("sizes", [(6, 6), (40, 40), (8, 80)])
@pytest.mark.parametrize("spread", [1, 3])
def test_a_gene_that_adds_nothing_seldom_seems_to(sizes, spread):
    """It follows a strong gene, with heavy tails, and with more noise in the first class."""
    rng, classes = np.random.default_rng(1), []
    for y, n in enumerate(sizes):
        strong = rng.normal(3 * y, 1 + y, (20_000, n))
        classes.append(np.stack([strong + rng.standard_t(4, strong.shape) * spread ** (1 - y), strong], axis=1))
    p_values = 2 * np.minimum(*synergy._added(classes, 0, 1))
    assert (p_values <= 0.05).mean() <= 0.05
    assert (p_values <= 0.001).mean() <= 0.002


def test_the_fdr_counts_every_set_that_could_have_been_chosen():
    p_values, sizes = pd.Series([1e-6, 0.3, 2e-6, 1e-7, np.nan, 1e-4]), pd.Series([2, 2, 2, 3, 1, 3])
    rates = synergy.false_discovery_rates(p_values, sizes, 30)
    for size in 2, 3:
        own = p_values[sizes == size]
        expected = false_discovery_control(np.r_[own, np.ones(comb(30, size) - len(own))])[: len(own)]
        np.testing.assert_allclose(rates[sizes == size], np.minimum(2 * expected, 1))
    assert np.isnan(rates[4])
