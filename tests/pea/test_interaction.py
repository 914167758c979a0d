import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from benchmarks.pea_common import default_test
from genesynergy import pea
from genesynergy.numerics.columns import standardise
from genesynergy.pea import curved_null, evidence, interaction, kernels, sequential, tail
from genesynergy.simulate.pea_outcomes import NULLS, Draw, null_data, simulated_cohort


def test_it_finds_an_interaction_with_the_pathway_score(study):
    table = pea.scan(**vars(study))
    assert list(table.index[table["p_value"] < 0.01]) == ["up"]
    assert table.loc["up", "direction"] == "positive"
    assert table.loc["up", "z_score"] > 3


def test_it_finds_an_interaction_through_one_member_and_names_it(study):
    logit = -2 * (study.genes["single"] - 4) * (study.pathway["m3"] - 5)
    study.y = np.random.default_rng(0).random(200) < expit(logit)
    table = pea.scan(**vars(study))
    assert list(table.index[table["p_value"] < 0.01]) == ["single"]
    assert list(table.loc["single", ["direction", "driver_1"]]) == ["negative", "m3"]
    assert table.loc["single", "driver_1_z"] < -3


@pytest.mark.parametrize("null", NULLS)
def test_the_level_holds(null):
    random = np.random.default_rng(7)
    cohort = simulated_cohort(random, 200, 8)
    p_values = default_test(cohort, *null_data(random, cohort, null, 480), resamples=1000)
    assert np.mean(np.isnan(p_values)) < 0.05
    # The 99.5% points for an exact test.
    assert np.sum(p_values <= 0.05) <= 37
    assert np.sum(p_values <= 0.001) <= 3


def test_the_published_test_takes_a_main_effect_for_an_interaction(study):
    y = (
        np.random.default_rng(0).random(200) < expit(2 * (study.genes["main"] - 4 + study.pathway.mean(axis=1) - 5))
    ) * 1
    tests = [pea.scan(y, study.genes["main"], study.pathway, study.covariates, m) for m in ("published", "interaction")]
    assert tests[0]["p_value"].item() < 0.01 < tests[1]["p_value"].item()


def test_with_many_samples_the_z_score_is_the_classical_one():
    import statsmodels.api as sm

    random = np.random.default_rng(0)
    cohort = simulated_cohort(random, 3000, 8)
    draw = Draw(random, cohort, 1, 0.3)
    y, gene, score = draw.outcomes(draw.plus(draw.gene * draw.score, 0.3))[:, 0], draw.gene[:, 0], draw.score[:, 0]
    null = np.column_stack([np.ones(3000), cohort.covariates, cohort.pathway, gene, gene**2, score**2])
    statistic = sm.GLM(y, null, sm.families.Binomial()).fit().score_test(exog_extra=(gene * score)[:, None])[0]
    table = pea.scan(y, gene, cohort.pathway, cohort.covariates, resamples=1000)
    assert table["z_score"].item() == pytest.approx(np.sqrt(np.squeeze(statistic)), rel=0.05)


def test_scores_and_resamples_equal_plain_algebra(study):
    members, covariates = kernels.members(study.pathway.to_numpy()), study.genes.to_numpy()[:, 3:]
    design = curved_null.terms(members, covariates, covariates[:, :0], "linear", True)
    genes, labels = np.float32([standardise(study.genes["main"].to_numpy())]), np.float32([study.y])
    fit = curved_null.full(design, labels, genes, np.zeros((1, 0)))
    fast = interaction.score(labels, genes, fit, design, with_terms=True)

    null, probability = fit.terms[0].T.astype(float), fit.probability[0].astype(float)
    weights = probability * (1 - probability)
    products = (genes[0] - np.average(genes[0], weights=weights))[:, None] * design.directions.T
    solver = np.linalg.solve(null.T * weights @ null + np.diag(1 / fit.variances[0]), null.T)
    terms = products - null @ (solver * weights) @ products
    leverage, rest = weights * np.diag(null @ solver), np.eye(200) - weights[:, None] * null @ solver
    residual = rest @ (study.y - probability + leverage * (0.5 - probability))
    residual += weights * ((fit.coefficients / fit.variances)[0] @ solver)
    stress = 1 + design.directions[0] ** 2
    dispersion = max(residual**2 @ stress / (weights * (1 - leverage) @ stress), 1)
    scores = residual @ products / np.sqrt(dispersion)
    variances = weights @ terms**2
    variances[1:9] = variances[1:9].sum()
    shares = np.sum(terms[:, 1:9] ** 2, axis=1) / variances[1]
    scores[1:9] /= np.sqrt((1 + shares @ (residual**2 / dispersion / (1 - leverage))) / 2)
    np.testing.assert_allclose(fast.scores[0], scores / np.sqrt(variances), atol=2e-3)

    noise = (sequential.uniforms(0, 0, 200) < probability) - probability
    drawn, observed = noise @ terms / np.sqrt(variances), fast.scores[0]
    drawn[:, 1:9] /= np.sqrt((1 + noise**2 @ shares) / 2)[:, None]
    z = [np.abs(drawn[:, 0]), evidence.chi_square_z(np.sum(drawn[:, 1:9] ** 2, axis=1), fast.traces[0])]
    plain = np.log(evidence.WEIGHTS @ (0.5 / stats.norm.sf(z)))
    np.testing.assert_allclose(evidence.statistic(drawn[None, :, :9], fast.traces)[0], plain, atol=0.06)
    statistic = evidence.statistic(observed[None, None, :9], fast.traces)[0]
    p_value = interaction._p_values(fast, statistic, 1, sequential.Resampling(256, False, 0))[0]
    assert p_value == pytest.approx(np.mean(evidence.statistic(drawn[None, :, :9], fast.traces) >= statistic), abs=0.01)


def test_the_rough_fit_spares_most_genes_and_loses_no_hit():
    random = np.random.default_rng(0)
    cohort = simulated_cohort(random, 200, 8)
    draw = Draw(random, cohort, 300)
    outcomes = draw.outcomes(draw.base + np.linspace(0, 0.8, 300) * draw.gene * draw.some(3))
    quick, thorough = (default_test(cohort, outcomes, draw.gene, resamples=1000, early_stop=stop) for stop in (1, 0))
    assert np.sum(thorough < 0.02) > 50
    np.testing.assert_array_equal(quick[thorough < 0.02], thorough[thorough < 0.02])
    tests = pea.scan(outcomes[:, 0], cohort.genes, cohort.pathway, cohort.covariates)
    assert np.mean(tests["resamples"] == 0) > 0.75
    assert stats.kstest(tests["p_value"], "uniform").statistic < 0.08


def test_the_tail_goes_far_below_the_resamples_and_agrees_with_counting(study):
    random = np.random.default_rng(0)
    cohort = simulated_cohort(random, 200, 8)
    draw = Draw(random, cohort, 64)
    outcomes = draw.outcomes(draw.plus(draw.gene * draw.score, np.linspace(0.5, 4, 64)))
    smooth = default_test(cohort, outcomes, draw.gene, resamples=1000)
    assert 0 < np.nanmin(smooth) < 1e-8
    near = np.flatnonzero((smooth > 1e-4) & (smooth < 2e-3))[:3]
    ratio = smooth[near] / default_test(cohort, outcomes[:, near], draw.gene[:, near], 1, resamples=200_000)
    assert len(ratio) == 3
    assert np.all((ratio > 0.5) & (ratio < 2))


def test_the_tail_falls_steadily():
    random = np.random.default_rng(0)
    probability, terms = random.beta(1, 4, 200), random.standard_t(5, (200, 40))
    terms /= np.sqrt(probability * (1 - probability) @ terms**2)
    terms[:, 1:] /= 39**0.5
    traces = evidence.traces((terms[:, 1:].T * probability * (1 - probability) @ terms[:, 1:])[None])[0]
    assert np.all(np.diff(tail.log_tail(np.linspace(3, 80, 500), terms, probability, traces)) < 0)


def test_saddlepoints_agree_with_exact_tails():
    counts, spread = np.array([33.5, 45.5, 70.5]), np.sqrt(400 * 0.05 * 0.95)
    exact = stats.binom.sf(counts, 400, 0.05) + stats.binom.cdf(40 - counts, 400, 0.05)
    linear = tail.linear((counts - 20) / spread, np.full(400, 1 / spread), np.full(400, 0.05))
    np.testing.assert_allclose(np.exp(linear), exact, rtol=0.25)
    q = np.array([15.0, 40, 120])
    np.testing.assert_allclose(np.exp(tail.quadratic(q, np.ones(5))), stats.chi2.sf(q, 5), rtol=0.1)


@pytest.mark.parametrize("kernel", ["two_way", "polynomial", "gaussian"])
def test_other_kernels_see_what_the_linear_one_cannot(study, kernel):
    random = np.random.default_rng(0)
    pathway, gene = random.normal(size=(200, 3)), random.normal(size=200)
    y = (random.random(200) < expit(5 * gene * pathway[:, 0] * pathway[:, 1])) * 1
    linear, other = (pea.scan(y, gene, pathway, study.covariates, kernel=k)["p_value"].item() for k in (None, kernel))
    assert other < 0.01 < 0.05 < linear


def test_an_outlying_sample_changes_little(study):
    before = pea.scan(**vars(study))
    study.genes.iloc[0] = study.pathway.iloc[0] = 1e4
    after = pea.scan(**vars(study))
    pd.testing.assert_series_equal(after["p_value"] < 0.01, before["p_value"] < 0.01)


def test_a_fit_that_fails_has_a_status(study, monkeypatch):
    fit = curved_null.rough
    monkeypatch.setattr(curved_null, "rough", lambda *args: fit(*args)._replace(converged=np.arange(5) > 0))
    table = pea.scan(**vars(study), resamples=300)
    assert list(table["status"]) == ["diverged", "ok", "ok", "ok", "ok"]
    assert list(table["p_value"].isna()) == [True, False, False, False, False]
