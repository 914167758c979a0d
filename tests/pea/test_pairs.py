import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from statsmodels.discrete.conditional_models import ConditionalLogit

from benchmarks.pea_common import default_test
from genesynergy import pea
from genesynergy.config import defaults
from genesynergy.pea import pathway_score, published, stage
from genesynergy.pea.strata import FREE, Pairing, contrast, find, within
from genesynergy.simulate.pea_outcomes import Cohort


def paired_tests(method, n_pairs, n_genes, seed, members=10, planted=0):
    """Donors differ in every gene. Which of a donor's samples is the case follows the pathway and the first gene."""
    rng, donors = np.random.default_rng(seed), np.tile(np.arange(n_pairs), 2)
    factors = rng.normal(size=(n_pairs, 1 + n_genes))[donors] + rng.normal(size=(2 * n_pairs, 1 + n_genes))
    pathway, genes = factors[:, :1] + rng.normal(size=(2 * n_pairs, members)), factors[:, 1:]
    score = pathway_score(pathway)
    logit = 0.7 * score + genes[:, 0] * (0.3 + planted * score)
    first = rng.random(n_pairs) < expit(logit[:n_pairs] - logit[n_pairs:])
    design = pd.DataFrame({"label": np.concatenate([first, ~first]).astype(int)})
    log_cpm = pd.DataFrame(np.hstack([pathway, genes])).add_prefix("g")
    names, settings = list(log_cpm), defaults("pea", methods=[method], resamples=2000)
    plan = stage.PeaPlan(design, design[[]], {"p": names[:members]}, names[members:], settings)
    plan.subjects = dict(enumerate(donors))
    tests = stage.run(plan, log_cpm, {"pea": settings, "seed": 0}).set_index("gene").loc[names[members:]]
    return tests, design["label"], donors, pathway, genes


def test_additive_effects_in_pairs_give_no_interactions():
    rng, donors = np.random.default_rng(0), np.tile(np.arange(50), 2)
    factors = rng.normal(size=(50, 801))[donors] + rng.normal(size=(100, 801))
    pathway, genes = factors[:, :1] + rng.normal(size=(100, 10)), factors[:, 1:]
    # Each gene has an outcome of its own, so that the tests are independent.
    logit = 0.7 * pathway_score(pathway)[:, None] + 0.3 * genes
    first = rng.random((50, 800)) < expit(logit[:50] - logit[50:])
    outcomes = np.vstack([first, ~first]).astype(float)
    pairing = Pairing.of(donors, outcomes[:, 0])
    p_values = default_test(Cohort(pathway, genes, genes[:, :0]), outcomes, genes, resamples=1000, pairing=pairing)
    assert np.isfinite(p_values).sum() > 790
    assert 0.01 < np.mean(p_values < 0.05) < 0.065


def test_an_interaction_is_found_within_pairs():
    tests, *_ = paired_tests("interaction", 200, 16, 0, planted=1)
    assert tests["p_value"].iloc[0] == tests["p_value"].min() < 0.01
    assert tests["direction"].iloc[0] == "positive"


def test_the_likelihood_ratio_is_that_of_conditional_logistic_regression():
    tests, y, donors, pathway, genes = paired_tests("lrt", 60, 1, 0, members=2)
    null = np.hstack([pathway, genes])
    fits = [
        ConditionalLogit(y, x, groups=donors).fit(method="newton") for x in (null, np.hstack([null, genes * pathway]))
    ]
    assert tests["statistic"].iloc[0] == pytest.approx(2 * (fits[1].llf - fits[0].llf), abs=1e-5)


@given(st.integers(1, 6), st.integers(0, 4), st.randoms())
def test_each_pair_is_one_outcome_and_moves_whole(n_pairs, n_lone, random):
    samples = [(str(pair), y) for pair in range(n_pairs) for y in (0, 1)] + [(None, 1)] * n_lone
    subjects, y = map(np.array, zip(*random.sample(samples, len(samples)), strict=True))
    pairing = Pairing.of(pd.factorize(subjects)[0], y)
    paired = pairing.first != pairing.second
    assert (paired.sum(), len(paired)) == (n_pairs, n_pairs + n_lone)
    assert (contrast(y[:, None], pairing)[paired, 0] == 2 * y[pairing.first[paired]] - 1).all()
    assert (subjects[pairing.first] == subjects[pairing.second]).all()

    pairs = np.column_stack([pairing.first, pairing.second])[paired]
    orders = np.asarray(published.permutations(0, 0, len(y), tuple(map(tuple, pairs.tolist()))))
    assert (np.arange(len(y)) == np.sort(orders, axis=0).T).all()
    assert (subjects[orders[pairs[:, 0]]] == subjects[orders[pairs[:, 1]]]).all()
    assert len(set(orders[pairs[0, 0]])) == 2 * n_pairs


@given(st.lists(st.tuples(st.integers(FREE, 3), st.integers(0, 1)), min_size=2, max_size=20))
def test_contrasts_are_orthonormal_and_hold_all_but_the_stratas_means(samples):
    strata, y = np.array(samples).T
    contrasts = within(np.eye(len(y)), strata, y)
    same = (strata[:, None] == strata) & (strata != FREE)
    np.testing.assert_allclose(contrasts.T @ contrasts, np.eye(contrasts.shape[1]), atol=1e-12)
    np.testing.assert_allclose(contrasts @ contrasts.T, np.eye(len(y)) - same / same.sum(axis=0).clip(1), atol=1e-12)


def test_only_many_small_levels_become_strata():
    batch = [f"small {number // 4}" for number in range(16)] + ["large"] * 14 + ["larger"] * 20
    covariates = pd.DataFrame({"batch": batch, "site": ["a", "b", "c"] * 2 + ["d"] * 44, "age": np.arange(50) // 2})
    strata, rest = find(covariates, pd.Series([None] * 50), crossing=True)
    assert list(pd.factorize(strata)[0]) == [*np.arange(16) // 4, *[4] * 34]
    assert strata[-1] == FREE
    assert set(rest["batch"]) == {"", "large", "larger"}
    pd.testing.assert_frame_equal(rest[["site", "age"]], covariates[["site", "age"]])


@pytest.mark.parametrize("method", ["interaction", "coupling"])
@pytest.mark.parametrize("size", [2, 4])
def test_small_batches_among_the_covariates_give_no_hits(method, size):
    rng, p_values = np.random.default_rng(0), []
    batch, y = np.arange(120) // size, np.arange(120) % 2
    for _ in range(8):
        values = rng.normal(size=(120, 151))[batch] + rng.normal(size=(120, 151)) + 0.5 * y[:, None]
        pathway = values[:, :1] + rng.normal(size=(120, 10))
        p_values.extend(pea.scan(y, values[:, 1:], pathway, batch.astype(str), method, resamples=500)["p_value"])
    assert np.isfinite(p_values).mean() > 0.95
    assert 0.015 < np.mean(np.array(p_values) < 0.05) < 0.065
