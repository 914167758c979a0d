import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression, Ridge

from genesynergy.obc import stage
from genesynergy.obc.classify import judge
from genesynergy.obc.model.design import Design
from genesynergy.obc.model.training import prepare
from genesynergy.obc.search import errors, folds
from genesynergy.shards import Shard
from tests.obc.studies import compared, configured, searched

pytestmark = pytest.mark.xdist_group("obc")


@given(st.integers(0, 12), st.integers(0, 12), st.integers(0, 12), st.integers(0, 9))
def test_folds_keep_subjects_together_and_leave_two_of_each_class(controls, cases, pairs, seed):
    labels = np.repeat([0, 1, 0, 1], [2 + controls, 2 + cases, pairs, pairs])
    subjects = np.r_[100 + np.arange(4 + controls + cases), np.tile(np.arange(pairs), 2)]
    design = Design(np.empty((len(labels), 0)), subjects)
    found = folds.held_out(prepare(np.ones((len(labels), 1)), labels, None, design=design), 20, seed)
    assert bool(found) == (np.bincount(labels).min() >= 3)
    for rows in found:
        assert np.isin(subjects, subjects[rows]).sum() == len(rows)
        assert np.bincount(np.delete(labels, rows), minlength=2).min() >= 2
    assert not found or (len(found[0]) == 0 and len(np.unique(np.concatenate(found))) == len(labels))


def test_a_fold_cannot_see_the_labels_that_it_holds_out(simulate):
    study, config, rows = simulate(12), configured(sizes=[2, 3]), np.array([0, 1, 12, 13])

    def fold():
        plan, chooser = stage.plan(compared(study, {"covariates": ["age"]}, age=np.arange(24) % 7 + 30.5), config)
        return folds.run(plan, chooser, folds.kernel(chooser.model.training), rows)

    first = fold()
    study.labels[rows] = 1 - study.labels[rows]
    np.testing.assert_array_equal(fold().log_odds, first.log_odds)
    np.testing.assert_array_equal(fold().all_genes, first.all_genes)


def test_no_fold_depends_on_the_shards(simulate):
    planned = stage.plan(compared(simulate(6)), config := configured())
    parts = [fold for number in range(7) for fold in stage.fold(*planned, config, Shard(number, 7))]
    for whole, part in zip(stage.fold(*planned, config), parts, strict=True):
        np.testing.assert_array_equal(whole.log_odds, part.log_odds)


def test_the_model_on_all_genes_is_ridge_regression(simulate):
    study, kept, rows = simulate(10), np.arange(2, 18), np.array([0, 1, 18, 19])
    training = prepare(study.counts, study.labels, None)
    logs = training.logs(20).astype(float)
    scores = (logs - logs.mean(axis=0)) / logs.std(axis=0) / np.sqrt(300)
    expected = Ridge(folds.RIDGE).fit(scores[kept], (2 * study.labels[kept] - 1) / 8).predict(scores[rows])
    np.testing.assert_allclose(folds._all_genes(training, folds.kernel(training), kept, rows), expected, atol=1e-5)


def test_the_fit_is_penalised_logistic_regression():
    rng = np.random.default_rng(0)
    terms, worth = rng.normal(size=(200, 3)), rng.random(200)
    missed = rng.random(200) > 1 / (1 + np.exp(-terms @ [2, 0, -1]))
    expected = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-9).fit(terms, ~missed, worth).coef_[0]
    np.testing.assert_allclose(errors._fit(terms, missed, worth, np.zeros(3), np.full(3, 2)), expected, atol=1e-4)


def test_the_error_holds_on_new_samples_and_orders_the_table(simulate):
    comparison, new = compared(simulate(30)), simulate(500, seed=1)
    found = searched(comparison)
    table, judged = found.table, judge(comparison, found, new.counts, None, configured())
    held = ((judged.probability > 0.5) != new.labels).mean(axis=1)
    assert table["error"].is_monotonic_increasing
    assert table["error"][0] == pytest.approx(held[0], abs=0.05)
    assert ((table["error_low"] <= held) & (held <= table["error_high"])).mean() >= 0.85
    assert judged.outside.mean() < 0.01
    assert found.baselines["gene"][0] == "g000"
    assert found.baselines["error_low"][0] < 0.16 < found.baselines["error_high"][0]
    own = (
        judge(comparison, found, comparison.counts, None, configured()).probability > 0.5
    ) != comparison.labels.to_numpy()
    assert table["miscalled_controls"].tolist() == own[:, :30].sum(axis=1).tolist()
    assert table["miscalled_cases"].tolist() == own[:, 30:].sum(axis=1).tolist()


def test_noise_is_expected_to_guess_however_well_it_fits(simulate):
    best = pd.DataFrame(searched(compared(simulate(6, seed, planted=False))).table.iloc[0] for seed in range(8))
    assert best["error"].mean() > 0.42
    assert (best["miscalled_controls"] + best["miscalled_cases"]).mean() < 2


def test_ties_break_on_evidence_and_not_on_names(simulate):
    study = simulate(6, planted=False)
    for gene, fold in {"g100": 30, "g200": 30, "g299": 3000}.items():
        study.counts[gene] = (
            study.counts["g000"].sample(frac=1, random_state=int(gene[1:])).array
        ) * fold**study.labels
    table = searched(compared(study)).table
    assert (table["bee"] < 1e-4).sum() > 10
    assert table["error_low"][0] == 0
    assert "g299" in table.loc[0, ["gene_1", "gene_2"]].tolist()


def test_two_samples_a_class_get_sets_but_no_error(simulate):
    found = searched(compared(simulate(2)))
    assert len(found.table) >= 20
    assert found.table["error"].isna().all()
    assert found.baselines["error"].isna().all()
    assert "cannot be estimated" in str(found.notes)
