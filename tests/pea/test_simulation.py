import numpy as np
import pytest
from scipy import stats

from genesynergy.config import defaults
from genesynergy.simulate import pea_figures, pea_study
from genesynergy.simulate.pea_study import Cell


def test_the_papers_data_are_uniform_and_joined_by_the_copula():
    y, gene, pathway, covariate = pea_study.paper_data(np.random.default_rng(0), Cell("linear", 5000, 4, 0.5))
    assert all(stats.kstest(column, "uniform").pvalue > 0.001 for column in (gene, covariate, *pathway.T))
    assert np.corrcoef(stats.norm.ppf(pathway.T))[0, 1] == pytest.approx(0.5, abs=0.04)
    assert stats.pearsonr(y, gene).pvalue > 0.001 > stats.pearsonr(y, covariate).pvalue


def test_auc_is_the_mann_whitney_statistic():
    null, alternative = np.random.default_rng(0).integers(10, size=(2, 50))
    assert pea_study.auc(null, alternative) == pytest.approx(stats.mannwhitneyu(null, alternative).statistic / 2500)


def test_every_setting_has_its_null_in_the_grid():
    cells = pea_study.grid(defaults("pea")["simulation"])
    assert {cell._replace(share=0, odds_ratio=1) for cell in cells} < set(cells)


def test_a_small_study_has_a_summary_and_figures():
    settings = {"samples": [200], "members": [10], "correlation": [0.5], "share": [1], "odds_ratio": [2]}
    settings |= {"sample_sizes": [200], "null_repeats": 2, "repeats": 3}
    repeats = pea_study.run(settings | {"resamples": 256}, 0)
    summary = pea_study.summarise(repeats)
    interacting = summary.query("odds_ratio == 2")
    assert list(interacting["repeats"]) == [3] * 8
    assert interacting["auc"].notna().all()
    assert list(interacting["beta_mean"].notna()) == list(interacting["method"] != "coupling")
    assert (interacting.query("method == 'published'")["auc"] == 1).all()
    panels = {name: len(figure.axes) for name, figure in pea_figures.figures(summary, settings).items()}
    assert panels == {"figure_2": 2, "figure_3": 2, "figure_4": 2, "figure_5": 2, "added_nulls": 1}
