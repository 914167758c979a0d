import numpy as np
import pandas as pd
import pytest

from genesynergy import pea
from genesynergy.numerics.columns import unit_interval
from genesynergy.pea import kernels, published, published_null


@pytest.mark.parametrize(
    ("kernel", "u", "beta", "tau", "p"),
    [(None, 41.5769853414, -2.4007146022, 0.0969315, 0.06), ("linear", 85.5760433894, -2.6110130, 0.2178474, 0.08)],
)
def test_the_authors_example(real_data, kernel, u, beta, tau, p):
    data = pd.read_table(real_data / "pea_authors_example.tsv")
    options = {"kernel": kernel, "intercept": False, "rescale": False, "early_stop": False, "resamples": 20_000}
    row = pea.scan(data["y"], data[["G"]], data.filter(like="P."), data[["X"]], "published", **options).loc["G"]
    assert row["statistic"] == pytest.approx(u, abs=1e-8)
    assert [row["beta_X"], row["tau"]] == pytest.approx([beta, tau], abs=1e-7)
    assert row["p_value"] == pytest.approx(p, abs=0.012)


def plain_statistic(y, gene, pathway, null):
    """U = ½ (ỹ − Xβ)ᵀ V⁻¹ ∂V/∂δ V⁻¹ (ỹ − Xβ), with N × N matrices and only an intercept in X."""
    gram = kernels.KERNELS["two_way"](pathway, pathway)
    eta = null.beta + gram @ null.alpha
    mean = 1 / (1 + np.exp(-eta))
    weight = mean * (1 - mean)
    a = np.linalg.solve(np.diag(1 / weight) + null.tau * gram, eta + (y - mean) / weight - null.beta)
    derivative = np.outer(gene, gene) * (1 + pathway @ pathway.T)
    return a @ (null.tau * derivative + np.diag(2 * np.sinh(eta) * (derivative @ null.alpha))) @ a / 2


@pytest.mark.parametrize(("members", "early_stop"), [(4, True), (4, False), (70, False)])
def test_it_agrees_with_a_plain_version_on_the_same_permutations(members, early_stop):
    random = np.random.default_rng(3)
    pathway, genes = random.random((60, members)) + random.random((60, 1)), random.normal(size=(60, 3))
    y = (pathway.mean(axis=1) + 0.2 * genes[:, 0] + random.normal(0, 0.4, 60) > 1).astype(float)
    table = pea.scan(y, genes, pathway, method="published", resamples=200, early_stop=early_stop)

    pathway = unit_interval(pathway)
    null = published_null.fit(y, np.ones((60, 1)), pathway, "two_way")
    orders = np.asarray(published.permutations(0, 0, 60)).T[:200]
    for gene, row in zip(unit_interval(genes).T, table.itertuples(), strict=True):
        observed = plain_statistic(y, gene, pathway, null)
        above = sum(plain_statistic(y, gene[order], pathway, null) >= observed for order in orders)
        assert row.statistic == pytest.approx(observed)
        assert row.p_value == pytest.approx(min(2 * (1 + min(above, 200 - above)) / 201, 1), abs=0.021)


def test_stopping_early_saves_resamples_and_changes_little(study):
    early, full = (
        pea.scan(**vars(study), method="published", resamples=10_000, early_stop=stop) for stop in (True, False)
    )
    assert early["resamples"].min() < 1000 < early["resamples"].max()
    assert (full["resamples"] == 10_000).all()
    assert (full["p_value"] >= 2 / 10_001).all()
    np.testing.assert_allclose(early["p_value"], full["p_value"], rtol=0.4)


def test_where_the_authors_steps_diverge_the_damped_ones_reach_the_optimum():
    random = np.random.default_rng(0)
    activity = random.normal(size=80)
    pathway = 10 * (activity[:, None] + random.normal(size=(80, 30)))
    y = (activity + 0.5 * random.normal(size=80) > 0).astype(float)
    null = published_null.fit(y, np.ones((80, 1)), pathway, "linear")
    assert null.damped
    np.testing.assert_allclose(null.alpha / null.tau, y - 1 / (1 + np.exp(-null.eta)), atol=0.01)


def test_all_six_of_the_papers_pathways_give_p_values(real_data):
    from benchmarks.data import platelets

    data = platelets()
    genes, covariates = data.log_cpm[data.de_genes[:3]], data.samples[["age", "gender"]]
    for members in data.pathways.values():
        table = pea.scan(data.labels, genes, data.log_cpm[members], covariates, "published", resamples=200)
        assert table["p_value"].between(0, 1, inclusive="right").all()
