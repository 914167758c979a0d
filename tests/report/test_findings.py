"""The summary claims no more than the numbers support."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genesynergy.quality.result import Concern
from genesynergy.report import de, obc, pathways, pea, validation


def finding(stage, results):
    return stage.section(results.found).finding


def test_counts_are_those_of_the_tables(results):
    assert finding(de, results).hits == results.found.de["is_de"].sum()
    assert finding(pathways, results).hits == (results.found.pathways["fdr"] < 0.05).sum() > 0
    assert finding(pea, results).hits == results.found.pea["finding"].nunique() > 0
    assert finding(obc, results).hits == results.found.obc.query("fdr < 0.05")["family"].nunique() > 0


def test_a_confounder_that_a_stage_ignores_is_named(results):
    results.change("comparison.check.concerns", [Concern("follows_class", "Age differs.", [], "age", 1e-9)])
    assert finding(de, results).status == "found"
    results.config["de"]["covariates"] = []
    found = finding(de, results)
    assert found.status == "caution"
    assert "also differ in age, which this step does not allow for" in found.trust


def test_selected_pathways_are_not_called_enriched(results):
    results.change("selection.table", lambda rows: rows.assign(fdr=0.6, gsea_fdr=0.6, passed=""))
    results.change("selection.n_passed", {"gsea": 0})
    found = finding(pathways, results)
    assert found.status == "nothing"
    assert "by rank, significant or not" in pathways.section(results.found).introduction


def test_sets_that_only_gsea_lists_are_counted_and_not_headlined(results):
    results.change("selection.table", lambda rows: rows.assign(p_value=1e-6, fdr=1.0, gsea_fdr=1.0, passed=""))
    results.change("selection.n_passed", {"gsea": 0})
    found = finding(pathways, results)
    assert (found.status, found.hits) == ("nothing", 0)
    assert f"would list {len(results.found.pathways)} pathways that the samples do not confirm" in found.trust


def test_the_shift_test_is_not_called_gsea(results):
    results.config["pathways"]["gsea"]["test"] = "shift"
    found = finding(pathways, results)
    assert "by the shift test" in found.trust
    assert "GSEA" not in found.headline + found.trust


def test_published_hits_are_not_called_interactions(results):
    results.change("interactions.table", lambda rows: rows.assign(method="published", finding=np.nan))
    results.change("interactions.evidence", lambda rows: rows.head(0))
    found = finding(pea, results)
    assert found.status == "caution"
    assert "interaction" not in found.headline.striptags()
    assert "gene's own effect" in found.trust


@pytest.mark.parametrize(("lowest", "weak"), [(0.001, False), (0.05, True)])
def test_no_interaction_is_weak_evidence_if_the_test_is_cautious(results, lowest, weak):
    results.change("interactions.table", lambda rows: rows.assign(p_value=np.linspace(lowest, 1, len(rows)), fdr=0.9))
    found = finding(pea, results)
    assert (found.status, "little power" in found.trust) == ("nothing", weak)
    assert "pea.genes" in found.advice


def test_errors_under_the_papers_prior_are_called_too_low(results):
    results.config["obc"]["prior"] = "paper"
    found = finding(obc, results)
    assert found.status == "caution"
    assert "BEEs too low" in found.trust


def test_a_small_design_states_its_lowest_fdr(results):
    results.change("classifiers.n_labellings", 10)
    results.change("classifiers.table", lambda rows: rows.assign(fdr=0.1))
    found = finding(obc, results)
    assert "no set can beat chance" in found.headline
    assert "No FDR can be below 0.10 with 9 shuffles" in found.trust


def test_without_shuffles_no_set_is_said_to_beat_chance(results):
    results.change("classifiers.n_labellings", 0)
    results.change("classifiers.table", lambda rows: rows.assign(fdr=np.nan))
    results.change("classifiers.histogram", lambda rows: rows[rows["kind"] != "shuffled"])
    found = finding(obc, results)
    assert found.status == "caution"
    assert "obc.shuffles" in found.advice


def test_the_best_sets_error_comes_with_its_interval_and_what_to_compare_it_with(results):
    results.change("classifiers.table", lambda rows: rows.assign(error=0.123, error_low=0.081, error_high=0.172))
    results.change("classifiers.baselines", lambda rows: rows.assign(error=[0.31, 0.2]))
    found = finding(obc, results)
    assert found.status == "found"
    assert (
        "should miscall 12% (90% interval 8 to 17%) of new samples, against 31% for the best single gene, 20% for all "
        "genes together and 50% for guessing." in found.headline.striptags()
    )


@pytest.mark.parametrize(
    ("errors", "words"),
    [
        ({"error": 0.4, "error_high": 0.5}, "no better than guessing"),
        ({"error": np.nan, "error_high": np.nan}, "its error on new samples is unknown"),
    ],
)
def test_a_set_is_not_called_found_unless_it_is_shown_to_beat_guessing(results, errors, words):
    results.change("classifiers.table", lambda rows: rows.assign(**errors))
    found = finding(obc, results)
    assert found.status == "caution"
    assert words in found.headline + found.caveat


@pytest.mark.parametrize(("kind", "fdr"), [("unproven", 0.05), ("additive", 0.001)])
def test_a_large_gain_is_not_synergy_unless_it_passes_as_that(results, kind, fdr):
    results.change("classifiers.table", lambda rows: rows.assign(delta=0.4, kind=kind, delta_fdr=fdr))
    assert finding(obc, results).headline.striptags().endswith("No synergy was shown.")


def test_synergy_is_told_by_family(results):
    kinds, fdr = ["unproven", "rewired", "synergy", "synergy"], [0.9, 0.01, 0.01, 0.01]
    results.change(
        "classifiers.table", lambda rows: rows.head(4).assign(kind=kinds, delta_fdr=fdr, family=[1, 1, 1, 2])
    )
    section = obc.section(results.found)
    assert re.search(r'in 2 families of sets, led by <a href="#\w+/obc/2">', section.finding.headline)
    assert list(section.tables[0].views["Synergy, one set of each family"]) == [False, True, False, True]


@pytest.mark.parametrize("lacking", pea.QUESTIONS)
def test_no_hit_is_told_with_the_question_that_had_the_evidence(results, lacking):
    results.change("interactions.table", lambda rows: rows.assign(fdr=0.9))
    results.change("interactions.evidence", lambda rows: rows.assign(enough=rows.index != lacking))
    found = finding(pea, results)
    assert [question in found.headline.striptags() for question in pea.QUESTIONS.values()] == [
        name != lacking for name in pea.QUESTIONS
    ]
    assert found.caveat == f"There was too little evidence to ask {pea.QUESTIONS[lacking]}."


def test_a_pair_that_passes_both_tests_is_one_pair(results):
    results.change("interactions.table", lambda rows: rows.query("finding == 1"))
    assert list(results.found.pea["method"]) == ["interaction", "coupling"]
    assert finding(pea, results).headline.striptags().startswith("1 pair of a gene and a pathway passes (FDR < 0.05). ")


def test_hits_are_told_as_findings_and_in_their_direction(results):
    hits = {"fdr": 0.01, "p_value": [1e-9, 1e-8, 1e-7], "finding": [1, 1, 2], "direction": "negative", "own_share": 0.4}
    results.change("interactions.table", lambda rows: rows.query("method == 'coupling'").head(3).assign(**hits))
    section = pea.section(results.found)
    assert re.search("3 pairs .* as 2 findings.* in healthy than in disease", section.finding.headline)
    assert "40% of its score" in section.finding.trust
    assert list(section.tables[0].views["One test of each finding"]) == [True, False, True]


def test_new_samples_outside_what_the_classifier_has_seen_are_marked(results):
    calls = {"sample": ["a", "b"], "probability": [0.9, 0.2], "label": [1, 0], "outside": [False, True]}
    results.change("obc_predictions", pd.DataFrame(calls).assign(genes="PAIR_A, PAIR_B"))
    table = obc.section(results.found).tables[-1]
    assert "called by PAIR_A + PAIR_B. 1 of the 2 lie outside" in table.caption
    assert table.frame[["group", "outside"]].fillna("").to_numpy().tolist() == [["disease", ""], ["healthy", "yes"]]


# It shares its study with the tests in a browser.
@pytest.mark.xdist_group("browser")
@pytest.mark.parametrize(("verdict", "status"), [("held", "found"), ("refuted", "caution"), ("undecided", "caution")])
def test_what_a_second_cohort_does_not_confirm_is_not_called_found(found, verdict, status):
    own = found["paired"]
    second = replace(
        own.validation, **{name: rows.assign(verdict=verdict) for name, rows in own.validation.tables.items()}
    )
    *sections, last = validation.tried(replace(own, validation=second), [de.section(own), obc.section(own)])
    assert [section.finding.status for section in sections] == [status] * 2
    n_genes = own.de["is_de"].sum()
    assert f"{n_genes * (verdict == 'held')} of {n_genes} genes" in last.finding.headline
    assert f"miscalled {second.obc['error'][0]:.0%} (90% interval" in last.finding.headline
