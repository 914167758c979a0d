from itertools import combinations
from math import comb

import jax
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genesynergy.config import defaults
from genesynergy.errors import InputError
from genesynergy.obc import stage
from genesynergy.obc.model import algebra
from genesynergy.obc.model.first_pass import FirstPass, as_error
from genesynergy.obc.model.learning import learn
from genesynergy.obc.model.moments import summarise
from genesynergy.obc.sampler import batches
from genesynergy.obc.search import sets, shuffles
from genesynergy.obc.search.plan import make_plan
from genesynergy.obc.search.tally import Tally
from genesynergy.shards import Shard

pytestmark = pytest.mark.xdist_group("obc")


def planned(study, listed=None, lengths=None, **settings):
    return make_plan(study.counts, study.libraries, defaults("obc", **settings), 0, listed, lengths)


def screened(plan, shards=1):
    total, rows = Tally(20, 5), []
    for shard in range(shards):
        own = Tally(20, 5)
        rows += stage.screen(plan, own, Shard(shard, shards))
        total.merge(own)
    return pd.concat(rows).sort_values(["size", "rank"], ignore_index=True), total


@given(st.integers(1, 5), st.integers(0, 99))
def test_algebra_matches_numpy(size, seed):
    factor = np.random.default_rng(seed).normal(size=(size, size + 2))
    matrix, lower = factor @ factor.T, np.tril_indices(size)
    root = algebra.cholesky(algebra.unpack(matrix[lower]))
    inverse = algebra.invert_lower(root)
    np.testing.assert_allclose(np.concatenate(algebra.gram(inverse)), np.linalg.inv(matrix)[lower])
    solution = algebra.transposed_times(inverse, algebra.solve_lower(root, list(factor[:, 0])))
    np.testing.assert_allclose(solution, np.linalg.solve(matrix, factor[:, 0]))
    assert 2 * algebra.log_determinant(root) == pytest.approx(np.linalg.slogdet(matrix)[1])


@given(st.integers(0, 20), st.integers(1, 5), st.integers(1, 4))
def test_shards_cover_every_set_once(n_genes, size, shards):
    every = sets.Sets(n_genes, size)
    parts = (part for shard in range(shards) for part in Shard(shard, shards).ranges([every.count], 7))
    blocks = [block for part in parts for _, block in every.blocks(999, part)]
    assert sorted(tuple(one) for block in blocks for one in block.T) == list(combinations(range(n_genes), size))


def test_a_sample_of_very_many_sets():
    [(ranks, sample)] = sets.Sets(10_000, 5, most=500).blocks(1000)
    assert len(set(ranks)) == 500
    assert ranks.tolist() == [sum(comb(gene, place) for place, gene in enumerate(one, 1)) for one in sample.T.tolist()]
    assert sets.rank(sample, 10_000).tolist() == ranks.tolist()


def test_the_prior_learns_the_spread_of_variances_and_differences():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], 6)
    sd = np.sqrt(0.1 * 8 / rng.chisquare(8, 5000))
    noise = rng.uniform(4, 8, 5000) + sd * rng.normal(size=(12, 5000))
    null = learn(summarise(noise, np.zeros(5000), labels))
    assert null.trend_df == pytest.approx(8, rel=0.15)
    assert np.median(null.trend) == pytest.approx(0.1, rel=0.05)
    assert np.median(null.effect) < 0.1
    # Differences with a standard deviation of 1 have a variance of 3 squared standard errors.
    shifted = learn(summarise(noise + labels[:, None] * sd * rng.normal(size=5000), np.zeros(5000), labels))
    assert np.median(shifted.effect) == pytest.approx(3, rel=0.35)


def test_candidates_include_pairs_that_are_not_de(simulate):
    plan, _ = planned(simulate(30), candidates=14)
    reasons = plan.candidates.set_index("gene")["reason"]
    assert len(reasons) == 14
    assert reasons.index[:5].tolist() == ["g000", "g001", "g002", "g003", "g004"]
    assert reasons[["g000", "g001", "g003", "g004"]].tolist() == ["de", "pair", "pair", "pair"]


def test_filters(simulate):
    study, genes = simulate(30), ["g000", "g001", "g002", "g007"]
    study.counts["g007"] = 1

    def kept(**settings):
        lengths = pd.Series({"g000": 1e3, "g001": 1e9})
        return planned(study, [*genes, "absent"], lengths, **settings)[0].candidates["gene"].tolist()

    assert kept() == genes
    assert kept(min_mean_count=2) == genes[:3]
    assert kept(min_fpkm=1) == ["g000", "g002", "g007"]
    assert kept(min_log2_fold_change=0.7) == ["g000"]
    assert "too few" in planned(study, genes, min_log2_fold_change=9)[0].skipped


def test_too_many_sets_are_refused(simulate):
    with pytest.raises(InputError, match=r"19,582,837,560 sets.*obc\.max_sets"):
        planned(simulate(6), candidates=300, sizes=[5])
    assert planned(simulate(6), candidates=300, sizes=[5], sample=1000)[0].sets(5).count == 1000


@pytest.mark.parametrize("prior", ["paper", "empirical"])
def test_the_first_pass_keeps_what_mcmc_ranks_best(simulate, prior):
    settings = {"candidates": 60, "sizes": [2], "prior": prior}
    whole, best = screened(planned(simulate(30), **settings)[0])
    part, kept = screened(planned(simulate(30), **settings, budget=300 * 60)[0])
    assert np.corrcoef(whole["bee"], as_error(whole["separation"]))[0, 1] > 0.97
    assert 250 <= part["bee"].count() <= 300
    assert part.dropna().equals(whole[part["bee"].notna()])
    assert kept.rows().equals(best.rows())


def test_gain_is_over_the_best_subset(simulate):
    model = planned(simulate(30), ["g000", "g001", "g002", "g009"])[0].model
    first_pass, pairs = FirstPass(model.genes, model.prior), np.array([[1, 0], [2, 3]])
    joint, passenger = first_pass.gains(pairs, first_pass.separations(pairs))
    assert joint > 0.3
    assert abs(passenger) < 0.02


def test_the_closed_forms_agree_in_jax_and_numpy(simulate, monkeypatch):
    """On a GPU they run in JAX."""
    plan, _ = planned(simulate(6), candidates=10, sizes=[2])
    expected, _ = screened(plan)
    monkeypatch.setattr(batches, "array_library", lambda: jax.numpy)
    pd.testing.assert_frame_equal(screened(plan)[0], expected, atol=2e-3)


def test_no_number_depends_on_the_shards(simulate, monkeypatch):
    monkeypatch.setattr(stage, "PORTION", 100)
    plan, _ = planned(simulate(6), candidates=20)
    (rows, tally), (split_rows, split_tally) = screened(plan), screened(plan, shards=7)
    pd.testing.assert_frame_equal(rows, split_rows, check_exact=True)
    pd.testing.assert_frame_equal(tally.rows(), split_tally.rows(), check_exact=True)
    np.testing.assert_equal(dict(tally.histograms), dict(split_tally.histograms))
    triples = rows.query("size == 3")
    in_turn = np.ravel([triples.nlargest(20, "merit")["rank"], triples.nsmallest(20, "bee")["rank"]], "F")
    wanted = {*list(dict.fromkeys(in_turn))[:20], *triples.nlargest(5, "gain")["rank"]}
    assert set(tally.rows().query("size == 3")["rank"]) == wanted


@pytest.mark.parametrize(
    ("labels", "strata", "expected"),
    [("000111", "aaaaaa", 10), ("00111", "aaaaa", 10), ("01010101", "aabbccdd", 8), ("0011", "aabb", 1)],
)
def test_small_designs_use_every_split_once(labels, strata, expected):
    labels, strata = np.array(list(labels), int), np.array(list(strata))
    found = shuffles.labellings(labels, strata, 100, seed=0)
    assert len(np.unique(found, axis=0)) == len(found) == expected
    assert found[0].tolist() == labels.tolist()
    assert all((found[:, strata == stratum].sum(axis=1) == labels[strata == stratum].sum()).all() for stratum in strata)


def test_continuous_covariates_are_binned():
    covariates = pd.DataFrame({"age": np.arange(40.0), "sex": pd.Categorical(["f", "m"] * 20)})
    groups = covariates.groupby(shuffles.strata(covariates))
    assert groups.ngroups == 8
    assert (groups["sex"].nunique() == 1).all()
    assert (groups["age"].agg(np.ptp) < 10).all()
    assert not shuffles.strata(covariates[[]]).any()


@given(st.integers(0, 99))
def test_no_more_than_a_share_alpha_of_labellings_can_report_anything(seed):
    rng = np.random.default_rng(seed)
    # Sets that move together, as overlapping ones do.
    counts = rng.poisson(np.exp(8 - np.arange(30) * rng.uniform(0.3, 1, (40, 2, 1))))
    lowest = np.array([shuffles.false_discovery_rates(np.roll(counts, -real, axis=0)).min() for real in range(40)])
    assert all((lowest <= alpha).mean() <= alpha for alpha in (0.025, 0.05, 0.1, 0.2))


def test_fdr_is_the_mean_count_over_the_real_count():
    counts = np.array([[[90, 6, 4]], *[[[98, 2, 0]]] * 9])
    np.testing.assert_allclose(shuffles.false_discovery_rates(counts), [[1, (10 + 9 * 2) / 10 / 10, 0.1]])


def test_counting_the_tail_and_a_sample_gives_the_counts_of_all_sets(simulate, monkeypatch):
    study = simulate(6)
    plan, chooser = planned(study, candidates=60, sizes=[3])
    labels = shuffles.labellings(study.labels, np.zeros(12), 1, seed=0)[1]
    sampled = shuffles.count_sets(plan, chooser, labels)[0, ::-1].cumsum()
    monkeypatch.setattr(shuffles, "STRIDE", 1)
    exact = shuffles.count_sets(plan, chooser, labels)[0, ::-1].cumsum()
    assert sampled[exact <= 20].tolist() == exact[exact <= 20].tolist()
    np.testing.assert_allclose(sampled[exact > 2000], exact[exact > 2000], rtol=0.2)


@pytest.mark.parametrize("planted", [True, False])
def test_shuffles_pass_the_planted_pairs_only_if_they_are_there(simulate, planted):
    study = simulate(30, planted=planted)
    plan, chooser = planned(study, candidates=14, sizes=[2])
    labellings = shuffles.labellings(study.labels, np.zeros(60), 39, seed=0)
    counts = np.array([shuffles.count_sets(plan, chooser, labels) for labels in labellings])
    [(_, pairs)] = plan.sets(2).blocks(100)
    bins = shuffles.bin_of(FirstPass(plan.model.genes, plan.model.prior).separations(pairs))
    assert counts[0, 0].tolist() == np.bincount(bins, minlength=shuffles.BINS).tolist()
    found = pairs.T[shuffles.false_discovery_rates(counts)[0, bins] <= 0.05].tolist()
    assert ([1, 2] in found and [3, 4] in found) if planted else not found
