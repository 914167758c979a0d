"""Finds the discovery's genes in a second cohort, whatever kind of id each of them uses."""

import pandas as pd

from genesynergy.inputs.id_parts import split_ids
from genesynergy.inputs.species import KINDS, TEXT, identify, recognise

ABSENT = "not in the second cohort"
AMBIGUOUS = "no single gene of the second cohort matches"
FAINT = "too few reads in the second cohort"


def match_genes(ours: pd.DataFrame, theirs: pd.DataFrame, expressed: pd.Index, readable: pd.Index) -> pd.DataFrame:
    """The `validation_gene` of each gene that is `expressed` here, and the `reason` why it cannot be tested, if any.

    `ours` and `theirs` are the tables of ids of the two studies, and `readable` are their genes with enough reads.
    An id that both files give settles a match. Otherwise two genes are linked by any name that they share, and match
    if neither is linked to another. A gene with few reads, such as a copy on a second haplotype, is no rival.
    """
    species = recognise(ours), recognise(theirs)
    pairs = pd.DataFrame(columns=["ours", "theirs"], dtype=TEXT)
    for own, other in zip(_given_ids(ours), _given_ids(theirs), strict=True):
        links = _unclaimed(_links(own, other), pairs)
        # Numbers may only count the rows of each file, as their symbols then show.
        differ = links["ours"].map(ours["symbol"]).astype(TEXT) != links["theirs"].map(theirs["symbol"]).astype(TEXT)
        pairs = pd.concat([pairs, _single(links[~(differ.fillna(False) & links["ours"].str.isdecimal())])])

    across = None not in species and species[0] != species[1]
    names = (_names(genes, of, across) for genes, of in zip((ours, theirs), species, strict=True))
    links = _unclaimed(pd.concat(map(_links, *names)).drop_duplicates(), pairs)
    links = links[links["ours"].isin(expressed)]
    strong = links[links["theirs"].isin(readable)]
    pairs = pd.concat([pairs, _single(strong), _single(_unclaimed(links, strong))])

    found = pairs.set_index("ours")["theirs"].reindex(expressed)
    reason = pd.Series(ABSENT, expressed, TEXT).mask(expressed.isin(links["ours"]), AMBIGUOUS)
    reason = reason.mask(found.notna(), FAINT).mask(found.isin(readable))
    return pd.DataFrame({"validation_gene": found, "reason": reason})


def _given_ids(genes: pd.DataFrame) -> list[pd.Series]:
    """Each id as it stands, and the Ensembl id and Entrez id that are part of it."""
    parts = split_ids(genes.index)
    return [genes.index.to_series(), parts["ensembl"], parts["entrez"].where(genes["entrez"].notna())]


def _names(genes: pd.DataFrame, species: str | None, across: bool) -> list[pd.Series]:
    """Each kind of name, as the study has it and as it is today. Between species, the human orthologues."""
    known = identify(genes, species) if species else genes
    if across:
        return [known["human"].str.split(" ").explode()]
    return [pd.concat([genes[kind].astype(TEXT), known[kind].astype(TEXT)]) for kind in KINDS]


def _links(ours: pd.Series, theirs: pd.Series) -> pd.DataFrame:
    """The pairs of genes that share a name. Each Series gives names by gene."""
    sides = (
        names.dropna().rename("name").rename_axis(side).reset_index().astype(TEXT).drop_duplicates()
        for side, names in (("ours", ours), ("theirs", theirs))
    )
    return pd.merge(*sides, on="name")[["ours", "theirs"]].drop_duplicates()


def _unclaimed(links: pd.DataFrame, claims: pd.DataFrame) -> pd.DataFrame:
    return links[~links["ours"].isin(claims["ours"]) & ~links["theirs"].isin(claims["theirs"])]


def _single(links: pd.DataFrame) -> pd.DataFrame:
    return links[~links["ours"].duplicated(keep=False) & ~links["theirs"].duplicated(keep=False)]
