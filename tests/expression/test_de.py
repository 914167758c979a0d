import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pydeseq2.default_inference import DefaultInference
from pydeseq2.utils import nb_nll
from scipy.special import digamma
from scipy.stats import norm

from benchmarks.data import platelets
from genesynergy.expression.batched import BatchedInference, _digamma_gap
from genesynergy.expression.de import GivenSizeFactors, differential_expression

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pydeseq2")


def study(per_class, seed=0, genes=150):
    rng = np.random.default_rng(seed)
    ids = [f"s{i}" for i in range(2 * per_class)]
    labels = pd.Series(np.repeat([0, 1], per_class), ids)
    sizes = pd.Series(rng.lognormal(0, 0.3, len(ids)), ids)
    change = np.where(np.arange(genes) < 20, 1.5, 0)
    means = sizes.to_numpy()[:, None] * np.exp(rng.uniform(1, 8, genes) + np.outer(labels, change))
    size = 1 / (rng.lognormal(-2.5, 0.5, genes) + 1 / means.mean(0))
    counts = pd.DataFrame(rng.negative_binomial(size, size / (size + means)), ids, [f"g{j:03}" for j in range(genes)])
    covariates = pd.DataFrame({"age": rng.normal(50, 9, len(ids)), "batch": np.arange(len(ids)) % 2.0}, ids)
    return counts, labels, sizes, covariates


def test_given_size_factors_survive_the_fit():
    counts, labels, sizes, _ = study(5, genes=40)
    design = pd.DataFrame({"intercept": 1.0, "label": labels})
    data = GivenSizeFactors(counts=counts, metadata=sizes.to_frame("size_factors"), design=design, n_cpus=1, quiet=True)
    data.deseq2()
    np.testing.assert_array_equal(data.obs["size_factors"], sizes)
    np.testing.assert_allclose(data.layers["normed_counts"], counts.div(sizes, axis=0))


@pytest.mark.parametrize(("per_class", "used"), [(3, []), (10, []), (20, ["age", "batch"])])
def test_batched_fits_match_pydeseq2s_own(per_class, used):
    counts, labels, sizes, covariates = study(per_class)
    counts.loc[labels == 0, "g000"] = 0
    counts.loc["s1", "g050"] *= 300
    ours, theirs = (
        differential_expression(counts, labels, sizes, covariates[used], True, inference, "wald").set_index("gene")
        for inference in (None, DefaultInference(n_cpus=1))
    )
    theirs = theirs.loc[ours.index]
    np.testing.assert_allclose(ours["statistic"], theirs["statistic"], atol=0.005)
    np.testing.assert_allclose(ours["log2_fold_change"], theirs["log2_fold_change"], atol=0.01)
    assert ours["p_value"].isna().equals(theirs["p_value"].isna())


@pytest.mark.parametrize("prior", [{}, {"prior_disp_var": 0.3, "prior_reg": True}])
def test_batched_dispersions_fit_at_least_as_well_as_pydeseq2s(prior):
    counts, labels, sizes, _ = study(3)
    counts, design = counts.to_numpy(), np.column_stack([np.ones(6), labels])
    means = BatchedInference().lin_reg_mu(counts, sizes.to_numpy(), design, 0.5)
    start = np.full(counts.shape[1], 0.1)

    def losses(inference):
        dispersions, _ = inference.alpha_mle(counts, design, means, start, 1e-8, 10, **prior)
        for y, mu, alpha in zip(counts.T, means.T, dispersions, strict=True):
            cox_reid = 0.5 * np.linalg.slogdet(design.T * (mu / (1 + mu * alpha)) @ design)[1]
            yield nb_nll(y, mu, alpha) + cox_reid + np.log(alpha / 0.1) ** 2 / (2 * prior.get("prior_disp_var", np.inf))

    gain = np.subtract(list(losses(DefaultInference(n_cpus=1))), list(losses(BatchedInference())))
    assert gain.min() > -1e-4


def test_a_gene_whose_means_vanish_in_one_class_gets_a_dispersion_and_no_false_certainty():
    design = np.column_stack([np.ones(16), np.repeat([0.0, 1], 8)])
    coefficients = np.array([[-60.0, 64]])
    means, dispersion = np.exp(design @ coefficients.T), np.array([0.1])
    fits = BatchedInference()
    assert np.isfinite(fits.alpha_mle(means.round(), design, means, dispersion, 1e-8, 10)[0])
    p_value, *_ = fits.wald_test(design, dispersion, coefficients, means, np.eye(2)[1], ridge_factor=1e-6 * np.eye(2))
    assert p_value > 0.05


def test_the_search_for_a_dispersion_ends_where_there_is_no_trend():
    counts = np.full((4, 1), 9.0)
    assert BatchedInference().alpha_mle(counts, np.ones((4, 1)), counts, np.array([np.nan]), 1e-8, 10)[0] == 1e-8


@pytest.mark.filterwarnings("ignore::RuntimeWarning:pydeseq2")
@pytest.mark.parametrize("seed", range(12))
def test_no_gene_stops_a_run(seed):
    rng = np.random.default_rng(seed)
    counts, labels, sizes, covariates = study(rng.choice([3, 8, 40]), seed, genes=40)
    labels[3:], n = 1, len(labels)
    groups = [labels, 1 - labels, covariates["batch"], labels * covariates["batch"], np.eye(n)[0], np.ones(n)]
    for number, group in enumerate(groups):
        mean = 10 ** rng.integers(1, 10)
        counts[f"flat{number}"] = (mean * group).astype(int)
        counts[f"sparse{number}"] = (rng.negative_binomial(0.05, 0.05 / mean, n) * group).astype(int)
    arguments = counts.loc[:, counts.any()], labels, sizes, covariates.iloc[:, : seed % 3]
    table = differential_expression(*arguments, test="wald" if seed < 9 else "robust")
    assert table["statistic"].abs().lt(100).all()
    assert np.isfinite(table.filter(like="fold_change")).all(axis=None)


def test_memory_does_not_grow_with_genes_times_terms_squared():
    genes, donors = 600, 60
    design = np.column_stack([np.tile(np.eye(donors), (2, 1)), np.repeat([0, 1], donors)])
    counts, dispersions = np.random.default_rng(0).poisson(100, (2 * donors, genes)), np.full(genes, 0.1)
    fits = BatchedInference()
    tracemalloc.start()
    coefficients, means, *_ = fits.irls(counts, np.ones(2 * donors), design, dispersions, min_mu=0.5)
    fits.wald_test(design, dispersions, coefficients, means, np.eye(donors + 1)[-1], ridge_factor=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * genes * donors**2


def test_positive_means_higher_in_case_and_best_comes_first():
    counts, labels, sizes, covariates = study(10)
    table = differential_expression(counts, labels, sizes, covariates)
    assert set(table["gene"][:20]) == set(counts.columns[:20])
    assert table["log2_fold_change"][:20].mean() == pytest.approx(1.5 / np.log(2), abs=0.15)
    assert table["p_value"].dropna().is_monotonic_increasing


def test_one_outlying_sample_fools_the_wald_test_but_not_the_default():
    counts, labels, sizes, covariates = study(15, genes=600)
    counts = counts.iloc[:, 20:].copy()
    counts.iloc[0, :100] *= 500
    robust, wald = (
        differential_expression(counts, labels, sizes, covariates[["age"]], test=test).set_index("gene").sort_index()
        for test in ("robust", "wald")
    )
    assert (wald["fdr"] < 0.05).sum() > 20
    assert (robust["fdr"] < 0.05).sum() == 0
    assert robust["log2_fold_change"].abs().max() > 2
    assert robust["log2_fold_change_shrunk"].abs().max() < 0.2
    same = ["base_mean", "log2_fold_change", "log2_fold_change_se", "wald_p_value"]
    pd.testing.assert_frame_equal(robust[same], wald[same])
    assert wald["p_value"].equals(wald["wald_p_value"])
    np.testing.assert_allclose(wald["log2_fold_change"] / wald["log2_fold_change_se"], wald["statistic"])


def test_every_gene_has_a_statistic_that_matches_its_p_value_and_its_fold_change():
    counts, labels, sizes, covariates = study(4)
    counts.loc["s1", "g050"] *= 300
    table = differential_expression(counts, labels, sizes, covariates[[]])
    assert table["wald_p_value"].isna().any()
    np.testing.assert_allclose(2 * norm.sf(table["statistic"].abs()), table["p_value"], equal_nan=False)
    assert (table["statistic"] * table["log2_fold_change"] > 0).all()
    assert (table["log2_fold_change_shrunk"] / table["log2_fold_change"]).between(0, 1).all()


def test_a_covariate_explains_away_its_own_effect():
    counts, labels, sizes, _ = study(30)
    dose = labels + np.random.default_rng(1).normal(0, 0.5, len(labels))
    counts["g149"] = np.random.default_rng(2).poisson(500 * sizes * np.exp(dose))
    covariates = dose.to_frame("dose")
    plain, adjusted = (
        differential_expression(counts, labels, sizes, covariates[used]).set_index("gene") for used in ([], ["dose"])
    )
    assert plain.loc["g149", "p_value"] < 1e-6 < 0.05 < adjusted.loc["g149", "p_value"]


def test_platelet_calls_agree_with_edger(real_data):
    data = platelets()
    edger = pd.read_table(real_data.parent / "reference/gse68086_edger_tmm.tsv", index_col="sample")
    labels = pd.Series(data.labels, data.counts.index)
    sizes = edger["lib.size"] * edger["norm.factors"]
    table = differential_expression(data.counts, labels, sizes, data.samples[[]], cooks=False, test="wald")
    ours, theirs = set(table["gene"][table["fdr"] < 0.001]), set(data.de_genes)
    assert len(ours & theirs) / len(ours | theirs) >= 0.9


def test_the_series_for_digamma():
    x = np.geomspace(1e-3, 1e4, 999)
    np.testing.assert_allclose(_digamma_gap(x), np.log(x) - digamma(x), rtol=0, atol=1e-10)
