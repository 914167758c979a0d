import jax
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logsumexp

from genesynergy import obc
from genesynergy.errors import InputError
from genesynergy.obc.classify import predict_with
from genesynergy.obc.sampler import gibbs
from genesynergy.obc.sampler.probabilities import log_predictive
from tests.obc.studies import compared, configured

pytestmark = pytest.mark.xdist_group("obc")


@pytest.mark.parametrize("per_class", [6, 30])
@pytest.mark.parametrize("estimate", [obc.screen, obc.refine])
def test_a_result_depends_on_its_set_alone(simulate, estimate, per_class):
    study, pairs = simulate(per_class), np.transpose(np.triu_indices(34 if per_class == 6 else 17, 1))
    chosen = [len(pairs) - 1, 77, 3]
    together = estimate(study.counts, study.labels, pairs).iloc[chosen, 3:].reset_index(drop=True)
    apart = estimate(study.counts, study.labels, pairs[chosen, ::-1]).iloc[:, 3:]
    pd.testing.assert_frame_equal(together, apart, check_exact=True)


def test_names_positions_and_mixed_sizes(simulate):
    study = simulate(6)
    labels = pd.Series(study.labels, study.counts.index)[::-1]
    named = obc.screen(study.counts, labels, [("g005", "g000"), ("g001", "g002", "g003"), (7, 8)])
    placed = obc.screen(study.counts.to_numpy(), study.labels, [(5, 0), (1, 2, 3), (7, 8)])
    assert list(named) == ["gene_1", "gene_2", "gene_3", "size", "bee", "bee_se"]
    assert named["gene_1"].tolist() == ["g005", "g001", "g007"]
    assert named["bee"].tolist() == placed["bee"].tolist()
    assert obc.screen(study.counts, labels, named.iloc[::-1]).equals(named.iloc[::-1])
    assert obc.screen(study.counts, labels, []).empty


def test_more_sets_and_other_studies_compile_nothing_more(simulate, caplog):
    obc.screen(simulate(6).counts, simulate(6).labels, [[0, 1]])
    other, pairs = simulate(5, seed=1), np.transpose(np.triu_indices(40, 1))
    with jax.log_compiles():
        obc.screen(other.counts.iloc[:, :99], other.labels, pairs, prior="paper", seed=3)
    assert "Compiling" not in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"counts": np.full((12, 3), 1.5)}, "whole numbers"),
        ({"counts": np.full((12, 3), np.nan)}, "none missing"),
        ({"counts": -np.ones((12, 3))}, "row 0, column 0"),
        ({"counts": np.ones(12)}, "samples × genes"),
        ({"counts": np.zeros((12, 3))}, "upper quartile"),
        ({"labels": [0, 1]}, "12 samples"),
        ({"labels": [1, 2] * 6}, "0 for a control"),
        ({"labels": ["a", "b"] * 6}, "numbers only"),
        ({"labels": [0] + [1] * 11}, "two samples"),
        ({"depths": np.zeros(12)}, "positive"),
        ({"sets": [0, 1]}, "a row for each set"),
        ({"sets": [[0, 0]]}, "twice"),
        ({"sets": [[0, 300]]}, "none is '300'"),
        ({"sets": [[0, -1]]}, "none is '-1'"),
        ({"sets": [["g001", "G002"]]}, "Did you mean 'g002'"),
        ({"sets": [range(6)]}, "1 to 5"),
        ({"prior": "papper"}, "Did you mean 'paper'"),
        ({"prior": obc.PaperPrior(kappa=3)}, "kappa > 3"),
        ({"c": 1}, "between 0 and 1"),
        ({"seed": -1}, "whole number"),
        ({"normalisation": "tmm"}, "'model', 'counts', 'raw'"),
        ({"sampler": "hmc"}, "'gibbs', 'nuts'"),
    ],
)
def test_refusals(simulate, change, message):
    study = simulate(6)
    with pytest.raises(InputError, match=message):
        obc.refine(**{"counts": study.counts, "labels": study.labels, "sets": [[0, 1]]} | change)


@pytest.mark.parametrize("counts", [(0, 2), (7, 3), (60, 0)])
def test_laplace_matches_quadrature(counts):
    mean, root, depth = np.array([1.0, 0.5]), np.array([[0.6, 0], [0.3, 0.4]]), 1.5
    draws = gibbs.Draws(mean[None, :, None], root[np.tril_indices(2)][None, :, None])
    grid = np.stack(np.meshgrid(*[np.arange(-5, 6, 0.02)] * 2), axis=-1)
    prior = stats.multivariate_normal(mean + np.log(depth), root @ root.T).logpdf(grid)
    exact = logsumexp(prior + (counts * grid - np.exp(grid)).sum(axis=-1)) + 2 * np.log(0.02)
    assert log_predictive(draws, np.array([counts], float), np.full((1, 2), depth))[0] == pytest.approx(exact, abs=0.02)


def test_predictions_err_as_often_as_the_bee_says(simulate):
    study, new, pair = simulate(30), simulate(300, seed=1), ["g001", "g002"]
    predicted = obc.predict(study.counts, study.labels, pair, new.counts.iloc[:, ::-1])
    error = (predicted["label"] != new.labels).mean()
    assert predicted.index.equals(new.counts.index)
    assert error == pytest.approx(obc.refine(study.counts, study.labels, [pair])["bee"][0], abs=0.05)
    assert error == pytest.approx(np.minimum(predicted["probability"], 1 - predicted["probability"]).mean(), abs=0.05)


@pytest.mark.parametrize("change", [{}, {"depths": "tmm"}, {"normalisation": "counts"}])
def test_new_samples_are_normalised_against_the_study(simulate, change):
    study, new = simulate(30), simulate(10, seed=1).counts

    def probabilities(counts):
        table = predict_with(compared(study), ["g000", "g005"], counts, None, configured(**change))
        return table["probability"].to_numpy()

    plain = probabilities(new)
    assert plain[10:].mean() - plain[:10].mean() > 0.4
    np.testing.assert_allclose(probabilities(new * 10), plain, atol=0.02)
    np.testing.assert_allclose(probabilities(new[:1]), plain[:1], atol=1e-5)
    assert np.abs(probabilities(new.iloc[:, :280]) - plain).mean() < 0.05
    with pytest.raises(InputError, match="half of them"):
        probabilities(new.iloc[:, :100])
