import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from genesynergy import pea
from genesynergy.pea import coupling, factors


def made(controls=60, cases=60, genes=1500, seed=0):
    """Labels that lean on the pathway, its score, and noise for the genes."""
    random = np.random.default_rng(seed)
    y = np.repeat([0, 1], [controls, cases])
    pathway = pd.DataFrame((random.normal(size=len(y)) + 0.6 * y)[:, None] + random.normal(size=(len(y), 12)))
    return random, y, pathway, pea.pathway_score(pathway)[:, None], random.normal(size=(len(y), genes))


def test_it_gives_each_classs_slope_however_far_apart_the_gene_puts_them():
    _, y, pathway, score, noise = made(200, 200, 1)
    gene = np.where(y[:, None], -0.5, 1) * score + 0.5 * noise
    near, far = (pea.scan(y, gene + shift * y[:, None], pathway, method="coupling").iloc[0] for shift in (0, 30))
    assert (near["direction"], near["status"]) == ("negative", "ok")
    assert near["p_value"] < 1e-15
    assert far["z_score"] == pytest.approx(near["z_score"])
    for label, name in enumerate(["slope_control", "slope_case"]):
        assert far[name] == pytest.approx(np.polyfit(score[y == label, 0], gene[y == label, 0], 1)[0], abs=0.02)
    assert pea.scan(y, gene + 30 * y[:, None], pathway)["status"].item() == "separated"


def test_without_its_spline_and_bounds_it_is_least_squares_with_hc2_errors(monkeypatch):
    for name, value in {"BEND_SD": 0, "SCORE_BOUND": 99, "RESIDUAL_BOUND": 99}.items():
        monkeypatch.setattr(coupling, name, value)
    _, y, pathway, score, noise = made(12, 20, 1)
    gene, design = noise[:, 0] * (1 + y) + y * score[:, 0], np.column_stack([y**0, y, score, y[:, None] * score])
    fit = sm.OLS(gene, design).fit(cov_type="HC2")
    rest, weights = np.eye(32) - design @ np.linalg.pinv(design), np.linalg.pinv(design)[-1]
    variances = np.array([np.sum(fit.resid[y == label] ** 2) / (np.sum(y == label) - 2) for label in y])
    form = rest @ np.diag(weights**2 / np.diag(rest)) @ rest * variances
    p_value = 2 * stats.t.sf(abs(fit.tvalues[-1]), np.trace(form) ** 2 / np.trace(form @ form))
    test = pea.scan(y, gene, pathway, method="coupling").iloc[0]
    assert list(test[["statistic", "p_value"]]) == pytest.approx([abs(fit.tvalues[-1]), p_value])


NULLS = {
    "threshold": lambda y, score, noise: 1.5 * (score > 0.5) + noise,
    "plateau": lambda y, score, noise: 1.5 * np.minimum(score, 0) + noise,
    "unequal variances": lambda y, score, noise: score + noise * (1 + 2 * y),
    "fanning": lambda y, score, noise: score + noise * np.exp(0.6 * score),
    "floor": lambda y, score, noise: np.maximum(0.7 * score + noise + 1.5 * y - 1, 0),
}


@pytest.mark.parametrize("null", NULLS)
def test_the_level_holds(null):
    p_values = []
    for seed in range(4):
        _, y, pathway, score, noise = made(80, 40, seed=seed)
        p_values.extend(pea.scan(y, NULLS[null](y[:, None], score, noise), pathway, method="coupling")["p_value"])
    assert 0.02 < np.mean(np.array(p_values) <= 0.05) < 0.06
    assert np.mean(np.array(p_values) <= 0.001) < 0.002


def test_a_gene_with_few_reads_in_one_class_is_no_hit_though_its_plain_slopes_differ():
    random, y, pathway, score, noise = made(300, 300, 200)
    depths = random.uniform(0.5e6, 2e6, 600)
    rate = 2 ** (0.6 * score + 0.3 * noise + 5 * y[:, None] - 1)
    genes = np.log2(1 + 1e6 * random.poisson(rate * depths[:, None] / 1e6) / depths[:, None])
    tests = pea.scan(y, genes, pathway, method="coupling", depths=depths)
    plain = [np.polyfit(score[y == label, 0], genes[y == label], 1)[0].mean() for label in (0, 1)]
    assert list(tests[["slope_control", "slope_case"]].mean()) == pytest.approx(plain, abs=0.01)
    assert plain[1] > 2 * plain[0]
    assert np.mean(tests["p_value"] < 0.05) < 0.1


def test_a_gene_that_is_off_in_one_class_is_not_tested():
    _, y, pathway, score, noise = made(genes=1)
    assert pea.scan(y, y[:, None] * (5 + score + noise), pathway, method="coupling")["status"].item() == "sparse"


def test_one_outlying_sample_makes_no_hit():
    _, y, pathway, _, noise = made(genes=300)
    pathway.iloc[0], noise[0] = 12, 10
    assert pea.scan(y, noise, pathway, method="coupling")["p_value"].min() > 1e-4


def test_what_a_subjects_samples_share_drops_out():
    random, y, pathway, score, noise = made(genes=5)
    subjects, genes = np.arange(120) % 60, noise + 2 * y[:, None] * score
    plain, moved = (
        pea.scan(y, genes + scale * random.normal(size=(60, 5))[subjects], pathway, method="coupling", strata=subjects)
        for scale in (0, 10)
    )
    np.testing.assert_allclose(moved["p_value"], plain["p_value"], rtol=1e-6)
    assert plain["p_value"].median() < 0.01


def test_the_member_that_a_gene_follows_in_one_class_is_named():
    _, y, pathway, _, noise = made(150, 150, 1)
    test = pea.scan(y, noise[:, 0] + y * pathway[7], pathway, method="coupling").iloc[0]
    assert (test["driver_1"], test["driver_1_z"] > 4) == (7, True)


def test_too_few_samples_have_a_status():
    random, y, pathway, _, noise = made(5, 5, 2)
    tests = pea.scan(y, noise, pathway, random.normal(size=(10, 4)), "coupling")
    assert list(tests["status"]) == ["too_few_samples"] * 2


@pytest.mark.parametrize("method", ["interaction", "coupling"])
def test_a_study_wide_factor_makes_hits_only_if_it_is_not_allowed_for(method):
    random, y, pathway, _, noise = made(100, 100, 60)
    factor = random.normal(size=(200, 1))
    background = factor * random.normal(size=500) + random.normal(size=(200, 500))
    given = y, noise + (2 * y[:, None] - 1) * factor * 0.6, pathway + 3 * factor * random.normal(size=12)
    plain, allowed = (pea.scan(*given, method=method, background=each, resamples=500) for each in (None, background))
    assert np.mean(plain["p_value"] < 0.001) > 0.5
    assert np.sum(allowed["p_value"] < 0.01) <= 3
    assert allowed["own_share"].iloc[0] < 0.2 < plain["own_share"].iloc[0] == 1


def test_a_pathways_own_activity_is_no_study_wide_factor_however_large_the_pathway():
    _, y, pathway, score, noise = made(genes=60)
    study = factors.StudyFactors.of(pathway.join(pd.DataFrame(noise).add_prefix("other")), y, noise[:, :0])
    assert (study.outside([]).shape[1], study.outside(pathway.columns).shape[1]) == (1, 0)
    gene, background = y[:, None] * score + noise[:, :1], np.hstack([noise, pathway])
    assert pea.scan(y, gene, pathway, method="coupling", background=background)["own_share"].item() == 1
