from itertools import combinations

import numpy as np
import pytest
from numpyro.diagnostics import effective_sample_size, gelman_rubin
from scipy.signal import lfilter

from genesynergy.obc.model.build import build
from genesynergy.obc.model.rule import Density
from genesynergy.obc.model.training import prepare
from genesynergy.obc.sampler import batches, error_rates, gibbs, noise
from genesynergy.obc.sampler.convergence import convergence

pytestmark = pytest.mark.xdist_group("obc")


@pytest.fixture(scope="module")
def model(simulate):
    study = simulate(6)
    return build(prepare(study.counts, study.labels, study.depths))


def test_the_rows_that_fill_up_a_shape_have_no_say(model):
    rng = np.random.default_rng(0)
    data = batches.class_data(model, np.arange(256).reshape(2, 128))[0]
    other = data._replace(counts=data.counts.copy(), depths=data.depths.copy())
    other.counts[:, 6:], other.depths[:, 6:] = rng.poisson(3, (2, 2, 128)), 9
    sweeps = noise.sweeps(rng, 2, 8, first=True)
    first, second = (gibbs.run(gibbs.start(each, np.ones(2, np.float32)), each, sweeps)[1] for each in (data, other))
    np.testing.assert_array_equal(first.mu, second.mu)
    np.testing.assert_array_equal(first.root, second.root)


@pytest.mark.parametrize(
    ("sizes", "rows"), [((3, 5), [8, 8]), ((47, 51), [56, 56]), ((46, 228), [48, 240]), ((1500, 1400), [1536, 1408])]
)
def test_classes_of_like_size_share_a_shape(sizes, rows):
    assert batches.padded(sizes) == rows


def test_the_packed_counts_are_each_rules_own(model):
    rng, subsets = np.random.default_rng(0), (tuple(range(5)), *combinations(range(5), 4))

    def density():
        unit = [[np.full(16, i == j, np.float32) for j in range(i + 1)] for i in range(5)]
        return Density(list(rng.normal(4, 0.5, (5, 16))), unit, np.full(16, 9.0))

    rules, points = batches.make_rules(model, [density(), density()], subsets), noise.points(rng, 5, noise.POINTS)
    draws = gibbs.Draws(np.float32(rng.normal(4, 1, (64, 5, 16))), np.float32(rng.normal(0, 0.2, (64, 15, 16))))
    rates = error_rates.case_rates(draws, points, 0.0, rules, subsets)
    roots = np.zeros((64, 5, 5, 16), np.float32)
    roots[:, *np.tril_indices(5)] = draws.root
    logs = draws.mu[:, :, None] + np.einsum("dijs,djp->dips", roots, points.expression[..., 0])
    samples = np.log(np.array(error_rates.poisson(np.exp(logs / 2), points.reads, points.steps)) + 3).swapaxes(0, 1)
    for place, (rule, kept) in enumerate(zip(rules, subsets, strict=True)):
        control, case = (each.log_density(list(samples[list(kept)])) for each in rule)
        # The kernel's quick logarithm can turn a close call.
        assert (rates[:, place] == (case > control).mean(axis=1)).mean() > 0.98
    assert (rates.min(), rates.max()) == (0, 1)


def test_convergence_is_numpyros():
    rng, memory = np.random.default_rng(0), [0.2, 0.9, 0.5]
    chains = np.stack([lfilter([1], [1, -each], rng.normal(size=(5, 192, 7)), axis=1) for each in memory], axis=2)
    psrf, size = convergence(np.float32(chains + 8).reshape(-1, 3, 7), 5)
    every = gelman_rubin(chains)
    np.testing.assert_allclose(psrf, every[np.abs(every - 1).argmax(axis=0), range(7)], rtol=1e-4)
    np.testing.assert_allclose(size, effective_sample_size(chains[:, :, 1]), rtol=1e-3)
