"""What the report computes itself, against plain or outside versions."""

from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from genesynergy.report import packing
from genesynergy.report.boundaries import zero_surface
from genesynergy.report.data import principal_components
from genesynergy.report.pathways import labels
from genesynergy.report.pea import hits_per_pathway, shared_genes
from genesynergy.report.pea_figures import logistic_curve
from genesynergy.report.words import probability, series


@pytest.mark.parametrize("n_samples", [40, 520])
def test_components_match_scikit_learn_on_the_most_variable_genes(n_samples):
    rng = np.random.default_rng(0)
    loud, quiet = 3 * rng.normal(size=(n_samples, 500)), 0.1 * rng.normal(size=(n_samples, 100))
    scores, shares = principal_components(pd.DataFrame(np.hstack([quiet, loud])))
    reference = PCA(2, svd_solver="full").fit(loud)
    assert np.abs(scores) == pytest.approx(np.abs(reference.transform(loud)))
    assert shares == pytest.approx(reference.explained_variance_ratio_)


def test_one_constant_gene_still_has_two_components():
    scores, shares = principal_components(pd.DataFrame(np.ones((4, 1))))
    assert (scores.shape, list(shares)) == ((4, 2), [0, 0])


def test_logistic_curve_matches_statsmodels_and_survives_separation():
    rng = np.random.default_rng(1)
    score, grid = rng.normal(size=300), np.linspace(-2, 2, 9)
    outcome = (rng.logistic(size=300) < 1 + 2 * score).astype(int)
    reference = sm.Logit(outcome, sm.add_constant(score)).fit(disp=False).predict(sm.add_constant(grid))
    assert logistic_curve(score, outcome, grid) == pytest.approx(reference, abs=0.005)
    assert logistic_curve(score, (score > 0).astype(int), grid)[[0, 4, -1]] == pytest.approx([0, 0.5, 1], abs=0.15)


@given(st.floats(3, 7), st.tuples(*[st.floats(-1, 1)] * 3))
def test_the_surface_of_a_ball_has_its_radius_and_area(radius, shift):
    centre = np.add([9, 10, 11], shift)
    faces = zero_surface(np.linalg.norm(np.moveaxis(np.indices((19, 21, 23)), 0, -1) - centre, axis=-1) - radius)
    assert np.linalg.norm(faces - centre, axis=-1) == pytest.approx(radius, abs=0.15)
    areas = np.linalg.norm(np.cross(faces[:, 2] - faces[:, 0], faces[:, 3] - faces[:, 1]), axis=1) / 2
    assert areas.sum() == pytest.approx(4 * np.pi * radius**2, rel=0.08)


def test_a_grid_of_one_sign_has_no_surface():
    assert zero_surface(np.ones((3, 3, 3))).shape == (0, 4, 3)


def test_hits_are_counted_by_pathway_and_shared_genes_found():
    rows = [
        ("a", "P", 0.001, 0.01, 0.01),
        ("a", "Q", 0.01, 0.1, 0.3),
        ("b", "P", 0.04, 0.15, 0.4),
        ("b", "Q", 0.5, 0.5, 0.5),
    ]
    tests = pd.DataFrame(rows, columns=["gene", "pathway", "p_value", "fdr_pathway", "fdr"]).assign(method="published")
    tally = hits_per_pathway(tests.assign(label=tests["pathway"]))[
        ["pathway", "tested", "nominal", "within", "overall"]
    ]
    assert tally.to_numpy().tolist() == [["P", 2, 2, 2, 1], ["Q", 2, 1, 1, 0]]
    shared = shared_genes(tests.assign(symbol=tests["gene"], label=tests["pathway"]))
    assert shared["names"].to_dict() == {"a": "P; Q"}


def test_a_pathway_goes_by_its_id_unless_its_name_tells_it_apart():
    pathways = pd.DataFrame({"pathway": list("abcde"), "name": ["Mine", "Mine", "Ribosome", None, ""]})
    assert list(labels(pathways.astype("string"))) == ["a", "b", "Ribosome", "d", "e"]


@given(st.floats(1e-300, 1))
def test_probabilities_keep_two_digits(value):
    assert float(probability(value)) == pytest.approx(value, rel=0.05, abs=0)


def test_words():
    assert probability(0) == "< 1e-300"
    assert [series("abcd"[:length], 3) for length in range(5)] == [
        "",
        "a",
        "a and b",
        "a, b and c",
        "a, b, c and 1 more",
    ]


def unpacked(packed, length, filler):
    array = np.frombuffer(b64decode(packed["bytes"]), packed["type"])
    return np.append(array, np.full(length - len(array), filler))


@given(st.lists(st.floats(allow_infinity=False)), st.lists(st.integers(0, 2**40)))
def test_packed_numbers_keep_seven_digits_and_whole_ones_all(reals, whole):
    np.testing.assert_allclose(unpacked(packing.reals(reals), len(reals), np.nan), reals, rtol=1e-7)
    assert list(unpacked(packing.whole(whole), len(whole), 0)) == whole
