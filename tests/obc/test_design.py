"""Covariates, pairs and depth."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from genesynergy import obc
from genesynergy.errors import InputError
from genesynergy.obc.classify import judge, predict_with
from genesynergy.obc.model.depths import shares_to_keep, upper_quartiles
from genesynergy.obc.model.design import Design
from genesynergy.obc.model.moments import summarise
from tests.obc.studies import compared, configured, searched

pytestmark = pytest.mark.xdist_group("obc")


def in_batches(study, alike=0.8):
    """Batch b holds most cases. It raises twenty genes, and switches one off."""
    n = len(study.labels) // 2
    batch = np.where(np.tile(np.arange(n) < alike * n, 2), study.labels, 1 - study.labels)
    study.counts.iloc[:, [0, *range(10, 29)]] *= 1 + 7 * batch[:, None]
    study.counts["g030"] *= 1 - batch
    return np.where(batch, "b", "a")


def test_a_set_that_only_follows_a_covariate_is_no_better_than_guessing(simulate):
    study = simulate(40, planted=False)
    batch, genes = in_batches(study), ["g010", "g011", "g030"]
    assert searched(compared(study), genes=genes).table["error"][0] < 0.3
    adjusted = compared(study, {"covariates": ["batch"]}, batch=batch)
    table = searched(adjusted, genes=genes).table
    assert table["error"].min() > 0.42
    assert table["bee"].min() > 0.35
    assert searched(adjusted).table["error_high"].min() > 0.5


def test_predictions_take_the_new_samples_covariates(simulate):
    study, new, pair = simulate(40), simulate(200, seed=1), ["g000", "g009"]
    own, theirs = in_batches(study), in_batches(new, alike=0.5)

    def missed(table):
        return (table["label"] != new.labels).mean()

    arguments = study.counts, study.labels, pair, new.counts
    adjusted = obc.predict(*arguments, covariates=own, new_covariates=theirs)
    assert missed(adjusted) < 0.22
    assert missed(obc.predict(*arguments)) > 0.35
    assert missed(obc.predict(*arguments, prior="paper", covariates=own, new_covariates=theirs)) < 0.22

    comparison = compared(study, {"covariates": ["batch"]}, batch=own)
    sheet = pd.DataFrame({"Batch": np.char.upper(theirs)}, new.counts.index)[::-1]
    through_the_workflow = predict_with(comparison, pair, new.counts, sheet, configured())
    np.testing.assert_allclose(through_the_workflow["probability"], adjusted["probability"], atol=0.02)
    assert judge(comparison, searched(comparison), new.counts, None, configured()).unadjusted == ["batch"]
    with pytest.raises(InputError, match="no column 'batch'"):
        predict_with(comparison, pair, new.counts, sheet.assign(Batch="c"), configured())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"new_covariates": None}, "Give both"),
        ({"covariates": [1, 2]}, "2 rows"),
        ({"covariates": [np.nan] * 12}, "missing"),
        ({"covariates": ["a"] * 6 + ["b"] * 6}, "exactly"),
        ({"new_covariates": [1, 2]}, "a row for each new sample"),
        ({"new_covariates": ["old"] * 12}, "holds numbers"),
    ],
)
def test_refusals(simulate, change, message):
    study, ages = simulate(6), {"covariates": np.arange(12) % 5, "new_covariates": np.arange(12)}
    with pytest.raises(InputError, match=message):
        obc.predict(study.counts, study.labels, [0], study.counts, **ages | change)


def test_a_sample_unlike_both_classes_is_marked(simulate):
    study, new = simulate(30), simulate(5, seed=1).counts
    new.loc["s0003", "g001"] *= 3
    outside = obc.predict(study.counts, study.labels, ["g001", "g002"], new)["outside"]
    assert outside.index[outside].tolist() == ["s0003"]


def test_samples_keep_their_order_when_a_batch_moves_them_all(simulate):
    study, new = simulate(30), simulate(50, seed=1)
    new.counts["g000"] //= 16
    predicted = obc.predict(study.counts, study.labels, ["g000", "g009"], new.counts)
    assert predicted["outside"].mean() > 0.5
    assert roc_auc_score(new.labels, predicted["probability"]) > 0.85


@given(st.integers(0, 99))
def test_weights_balance_the_covariates(seed):
    rng, labels = np.random.default_rng(seed), np.repeat([0, 1], [30, 50])
    covariates = np.c_[rng.random(80) + 0.1 * labels, rng.random(80) < 0.4 + 0.1 * labels]
    weights = Design(covariates, np.arange(80)).balance(labels)
    np.testing.assert_allclose((weights * (2 * labels - 1)) @ covariates, 0, atol=1e-3)
    np.testing.assert_allclose(np.bincount(labels, weights), 1)


def test_the_design_effect_is_that_of_the_estimated_difference():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], 15)
    noise, age = rng.normal(size=(30, 4000)), rng.normal(size=(30, 1)) + 2 * labels[:, None]
    donors = np.tile(rng.normal(size=(15, 4000)), (2, 1))
    for design, values in (Design(age, np.arange(30)), noise), (Design(age[:, :0], np.arange(30) % 15), noise + donors):
        genes = summarise(values - design.scaled() @ design.estimator(labels) @ values, np.zeros(4000), labels)
        seen = (genes.means[1] - genes.means[0]).var() / (values.var() * 2 / 15)
        assert design.inflation(labels, genes.residuals).mean() == pytest.approx(seen, rel=0.1)


@pytest.mark.parametrize("fold", [10, 100])
def test_depth_alone_gives_nothing(simulate, fold):
    study = simulate(20, planted=False)
    study.counts.iloc[20:] = np.random.default_rng(0).binomial(study.counts.iloc[20:], 1 / fold)
    found = searched(compared(study), shuffles=39)
    assert "differ in sequencing depth" in str(found.notes)
    assert found.table["fdr"].min() > 0.05
    assert found.table["kind"].eq("unproven").all()
    assert found.table["error_high"].min() > 0.5


@given(st.integers(1, 40), st.integers(1, 9), st.integers(0, 99))
def test_upper_quartiles_are_numpys_over_the_genes_with_a_read(n_samples, n_genes, seed):
    counts = np.random.default_rng(seed).integers(1, 99, (n_samples, n_genes))
    np.testing.assert_allclose(upper_quartiles(np.c_[counts, 0 * counts]), np.quantile(counts, 0.75, axis=1))


def test_only_the_deeper_class_loses_reads():
    sizes, labels = np.array([1.0, 2, 4, 40, 10, 20]), np.repeat([0, 1], 3)
    np.testing.assert_allclose(sizes * shares_to_keep(sizes, labels), [1, 2, 4, 4, 1, 2])
    assert shares_to_keep(np.array([1.0, 2, 4, 1.5, 2, 5]), labels).min() == 1
    assert shares_to_keep(100 + 3.0 * labels, labels).min() == 1
    assert shares_to_keep(100 + 25.0 * labels, labels).min() == pytest.approx(0.8)
