"""The discovery's genes in a cohort with other ids."""

from itertools import permutations

import pandas as pd
import pytest

from genesynergy.inputs.annotation import annotate
from genesynergy.validation.genes import ABSENT, AMBIGUOUS, FAINT, match_genes

# TP53, ACTB and AARS1, which was AARS.
IDS = {
    "Ensembl": ["ENSG00000141510", "ENSG00000075624", "ENSG00000090861"],
    "Entrez": ["7157", "60", "16"],
    "symbols": ["TP53", "ACTB", "AARS1"],
    "former symbols": ["TP53", "ACTB", "AARS"],
    "joined": ["ENSG00000141510|TP53", "ENSG00000075624|ACTB", "ENSG00000090861|AARS"],
    "mouse": ["ENSMUSG00000059552", "ENSMUSG00000029580", "ENSMUSG00000031960"],
}


def matched(ours, theirs, faint=(), symbols=({}, {})):
    """Each of our genes' match, or the reason why it has no test."""
    facts = (pd.DataFrame({"symbol": own}, ids, dtype=object) for ids, own in zip((ours, theirs), symbols, strict=True))
    genes = [annotate(each).genes for each in facts]
    found = match_genes(*genes, *(each.index.difference(faint) for each in genes))
    return found["reason"].fillna(found["validation_gene"]).to_dict()


@pytest.mark.parametrize(("ours", "theirs"), list(permutations(IDS, 2)))
def test_every_kind_of_id_finds_every_other(ours, theirs):
    assert matched(IDS[ours], IDS[theirs][::-1]) == dict(zip(IDS[ours], IDS[theirs], strict=True))


def test_ids_that_no_table_knows_match_as_they_stand():
    assert matched(["a1", "b1", "c1"], ["b1", "c1", "d1"]) == {"a1": ABSENT, "b1": "b1", "c1": "c1"}


def test_a_symbol_of_two_expressed_genes_is_given_to_neither():
    twins = {"ENSG00000141510": "TP53", "ENSG00000999999": "TP53"}
    ours, theirs = [*twins, "ENSG00000075624"], ["TP53", "ACTB"]
    assert matched(ours, theirs, symbols=(twins, {})) == dict.fromkeys(twins, AMBIGUOUS) | {"ENSG00000075624": "ACTB"}
    assert matched(theirs, ours, symbols=({}, twins))["TP53"] == AMBIGUOUS
    assert matched(ours, ours, symbols=(twins, twins)) == {gene: gene for gene in ours}
    assert matched(theirs, ours, ["ENSG00000141510"], ({}, twins))["TP53"] == "ENSG00000999999"
    assert matched(ours, theirs, ["ENSG00000999999"], (twins, {}))["ENSG00000141510"] == "TP53"


def test_a_gene_with_few_reads_is_told_from_one_that_is_absent():
    assert matched(IDS["symbols"], ["7157", "60"], faint=["60"]) == {"TP53": "7157", "ACTB": FAINT, "AARS1": ABSENT}


def test_numbers_that_count_the_rows_are_no_ids():
    ids, symbols = ["1", "2", "3"], IDS["symbols"]
    named = dict(zip(ids, symbols, strict=True)), dict(zip(ids, symbols[::-1], strict=True))
    assert matched(ids, ids, symbols=named) == {"1": "3", "2": "2", "3": "1"}
