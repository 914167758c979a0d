import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from genesynergy import pea
from genesynergy.errors import InputError

METHODS = ["interaction", "coupling", "published", "lrt"]


def scan(study, method="interaction", **changes):
    return pea.scan(**vars(study) | {"method": method, "resamples": 1000} | changes)


@pytest.mark.parametrize("method", METHODS)
def test_a_genes_row_does_not_depend_on_the_other_genes(study, method):
    many = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 21))).join(study.genes)
    whole = scan(study, method, genes=many)
    for part in (many.iloc[:, ::-1], many[["up"]], many.iloc[:, 7::3]):
        pd.testing.assert_frame_equal(
            scan(study, method, genes=part), whole.loc[part.columns].rename_axis("gene"), check_exact=True
        )


@pytest.mark.parametrize("method", METHODS)
def test_units_and_the_order_of_members_do_not_matter(study, method):
    changed = scan(study, method, genes=3 * study.genes + 2, pathway=study.pathway.iloc[:, ::-1] * np.arange(1, 9))
    np.testing.assert_allclose(changed["statistic"], scan(study, method)["statistic"], rtol=1e-3)


def test_the_seed_sets_the_resamples(study):
    first, again, other = (scan(study, seed=seed)["p_value"] for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_arrays_and_tables_in_any_order_give_the_same(study):
    expected = scan(study)
    arrays = scan(study, genes=study.genes.to_numpy(), pathway=study.pathway.to_numpy(), y=list(study.y == 1))
    assert list(arrays["p_value"]) == list(expected["p_value"])
    named = {name: pd.DataFrame(value).add_prefix("s", axis=0) for name, value in vars(study).items()}
    shuffled = named | {"genes": named["genes"].iloc[::-1], "pathway": named["pathway"].sort_index()}
    pd.testing.assert_frame_equal(scan(study, **shuffled), expected)
    pd.testing.assert_frame_equal(scan(study, pathway=study.pathway.iloc[::-1]), expected)


@pytest.mark.parametrize("method", METHODS)
def test_genes_that_cannot_be_tested_say_why(study, method):
    genes = study.genes[["up"]].assign(flat=0.1, rare=(np.arange(200) < 4) * 3.0, age=2 * study.covariates["age"])
    table = scan(study, method, genes=genes.assign(half=np.maximum(study.genes["idle"] - 4.5, 0)))
    assert list(table["status"]) == ["ok", "constant", "sparse", "collinear", "ok"]
    assert list(table["p_value"].notna()) == [True, False, False, False, True]
    assert (scan(study, method, pathway=np.ones((200, 3)))["status"] == "constant_pathway").all()
    assert scan(study, method, genes=study.genes[[]]).empty


@pytest.mark.parametrize("method", ["interaction", "lrt"])
def test_separation_has_a_status(study, method):
    table = scan(study, method, genes=study.genes[["idle"]].assign(marker=study.genes["idle"] + 20 * study.y))
    assert list(table["status"]) == ["ok", "separated"]
    assert np.isnan(table.loc["marker", "p_value"])


@pytest.mark.parametrize("method", METHODS)
def test_a_covariate_that_is_the_class_leaves_no_p_value(study, method):
    assert set(scan(study, method, covariates=study.y)["status"]) <= {"separated", "diverged"}


@pytest.mark.parametrize("method", METHODS)
def test_redundant_covariates_change_nothing(study, method):
    padded = study.covariates.assign(months=12 * study.covariates["age"] + 1, site=7, again=study.covariates["sex"])
    np.testing.assert_array_equal(scan(study, method, covariates=padded)["p_value"], scan(study, method)["p_value"])


@pytest.mark.parametrize("method", ["interaction", "published"])
@pytest.mark.parametrize("kernel", ["linear", "two_way", "polynomial", "gaussian"])
@pytest.mark.parametrize("copies", [1, 220])
def test_every_kernel_takes_one_member_or_more_than_there_are_samples(study, method, kernel, copies):
    pathway = study.pathway.mean(axis=1).to_numpy()[:, None] + np.random.default_rng(0).normal(0, 0.3, (200, copies))
    table = scan(study, method, pathway=pathway, kernel=kernel, resamples=256)
    assert table["p_value"].between(0, 1, inclusive="right").all()
    assert method == "published" or table["p_value"].idxmin() == "up"


def test_a_binary_exposure_can_stand_in_a_genes_place(study):
    table = scan(study, genes=study.genes > 4)
    assert table.loc["up", "p_value"] < 0.001 < table.loc["main", "p_value"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"method": "publised"}, "Did you mean 'published'"),
        ({"kernel": "rbf"}, "`kernel` is 'rbf'"),
        ({"resamples": 0}, "`resamples` must be a whole number"),
        ({"seed": -1}, "`seed` must be a whole number"),
        ({"y": np.arange(200) % 2 + 1}, r"both 0 \(control\) and 1"),
        ({"y": np.zeros(200)}, r"both 0 \(control\) and 1"),
        ({"y": ["a", "b"] * 100}, "`y` must hold numbers"),
        ({"genes": np.ones((5, 200))}, "`genes` has 5 rows and `y` has 200"),
        ({"genes": np.full((200, 2), -np.inf)}, "`genes` has a missing or infinite value in row 0, column 0"),
        ({"pathway": np.ones((200, 0))}, "`pathway` has no columns"),
        ({"depths": np.zeros(200)}, "`depths` must be positive"),
        ({"depths": np.ones(200), "genes": -np.arange(200)}, r"must be log2\(CPM \+ 1\)"),
        ({"strata": np.ones((200, 2))}, "`strata` must be one column"),
        ({"background": np.ones((7, 200))}, "`background` has 7 rows"),
        ({"pathway": None}, "`pathway` must be a vector or a table"),
        ({"covariates": pd.DataFrame({"sex": ["F"] * 199 + [None]})}, "row 199, column sex"),
        ({"y": pd.Series(0, range(1, 201)), "genes": pd.Series(0, range(2, 202))}, "must name the same samples"),
    ],
)
def test_bad_input_is_refused(study, changes, message):
    with pytest.raises(InputError, match=message):
        scan(study, **changes)


def test_importing_the_package_does_not_load_jax():
    code = "import sys, genesynergy.pea.stage; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
