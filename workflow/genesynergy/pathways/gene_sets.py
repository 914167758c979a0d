"""Gathers a study's gene sets from all their sources, under the study's own gene ids."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd

from genesynergy.errors import InputError, listing, suggestion
from genesynergy.inputs.ids import match
from genesynergy.inputs.species import are_human, recognise
from genesynergy.pathways.gmt import FORMAT, IF_COLUMNS, GeneSet, Node
from genesynergy.pathways.sources import kegg_index, kegg_symbols, locate, read_sets
from genesynergy.settings import Settings
from genesynergy.store.checksums import checksums

Matches = dict[str, list[str]]
# Real studies have two thirds or more of a fitting collection's genes, even after their silent genes were dropped.
POOR_SHARE = 0.5


class PoorMatch(NamedTuple):
    """A source of whose `genes` the counts have only `found`. `by_spelling`: human sets met a species with no table."""

    source: str
    genes: int
    found: int
    by_spelling: bool


class Collection(NamedTuple):
    """`members`: pathway, name, source, gene. `relations`: pathway, source, target (nodes, as JSON), sign.

    `orthologues_in` is the study's species, if human sets were mapped to it.
    """

    members: pd.DataFrame
    relations: pd.DataFrame
    notes: list[str]
    checksums: dict[str, str]
    poor_matches: list[PoorMatch]
    orthologues_in: str | None


def collect(sources: list[str], genes: pd.DataFrame, downloads: Path, settings: Settings) -> Collection:
    """Read the sources, and match them to `genes`, the study's table of ids."""
    paths = {source: locate(source, downloads, settings["urls"]) for source in sources}
    files = _read_within_limit(paths, settings["max_sets"])
    # All names in one call, since each call indexes the study's genes anew.
    every_set = [gene_set for found in files.values() for gene_set in found]
    known = match(_names(every_set) | {title for one in every_set for title in (one.id, one.name)}, genes)
    species = recognise(genes)

    notes: list[str] = []
    kept, poor, orthologues_in = [], [], None
    for source in paths:
        matches = known
        found = [one for path in paths[source] for one in _laid_out(files[path], path, known, notes)]
        names = _names(found)
        from_kegg = source.lower().startswith("kegg:")
        if from_kegg and not kegg_index(found[0].id, downloads / "kegg").exists():
            notes.append(f"{source} is the KGML found in {downloads / 'kegg'}. KEGG was not asked if there is more.")
        if from_kegg and _share(names, matches, genes) < settings["min_match"]:
            symbols = kegg_symbols(found[0].id.rstrip("0123456789"), downloads, settings["urls"])
            by_symbol = match(symbols.values(), genes)
            matches = {gene: by_symbol[symbol] for gene, symbol in symbols.items() if symbol in by_symbol}
        _check_match(source, names, matches, genes, settings["min_match"])
        shared = len(names & matches.keys())
        human = species != "human" and are_human(names)
        notes.append(
            f"{source}: {len(found):,} sets, with {len(names):,} genes, of which the counts have "
            f"{shared / len(names):.0%}." + (_how_matched(species) if human else "")
        )
        if (by_spelling := human and not species) or _share(names, matches, genes) < POOR_SHARE:
            poor.append(PoorMatch(source, len(names), shared, by_spelling))
        orthologues_in = species if human else orthologues_in
        kept += [(source, _translated(one, matches)) for one in found]

    members, relations = _tables(_with_unique_ids(kept, notes))
    find_listed(settings["select"], members)
    return Collection(members, relations, notes, checksums(files), poor, orthologues_in)


def find_listed(listed: list[str], members: pd.DataFrame) -> list[str]:
    """The ids of the pathways that the config lists, by id or by name, in any case."""
    names = members.drop_duplicates("pathway").set_index("pathway")["name"]
    found = []
    for wanted in listed:
        folded = wanted.strip().casefold()
        hits = (
            [wanted]
            if wanted in names
            else [i for i, name in names.items() if folded in (i.casefold(), name.casefold())]
        )
        if not hits:
            raise InputError(
                f"pathways.select: no set in gene_sets has the id or name {wanted!r} and a gene of the counts."
                f"{suggestion(wanted, [*names.index, *names])} Correct it, or add its source to gene_sets."
            )
        if len(hits) > 1:
            raise InputError(f"pathways.select: {wanted!r} may be any of {listing(hits)}. Give one of these ids.")
        found += hits
    return list(dict.fromkeys(found))


def _read_within_limit(paths: dict[str, list[Path]], most: int) -> dict[Path, list[GeneSet]]:
    sets: dict[Path, list[GeneSet]] = {}
    for source, files in paths.items():
        sets |= {path: read_sets(path) for path in files}
        if (count := sum(map(len, sets.values()))) > most:
            raise InputError(
                f"gene_sets: {source} brings the number of sets to {count:,}, past the limit of {most:,}. "
                "Name fewer collections, or raise pathways.max_sets."
            )
    return sets


def _laid_out(sets: list[GeneSet], path: Path, known: Matches, notes: list[str]) -> list[GeneSet]:
    """A file's sets, after a look at which of its cells hold the study's genes."""

    def share(names: Iterable[str]) -> float:
        return fmean([name in known for name in names] or [0])

    # Where sets are columns, one of the first two lines has no genes, and the first two cells of later lines are genes.
    later = sets[2:] or sets[1:]
    usual = share(_names(later)) / 2
    if (
        any(share([one.id, one.name, *one.genes]) < usual for one in sets[:2])
        and min(share(one.id for one in later), share(one.name for one in later)) > usual
        and all(len(one.genes) <= len(sets[0].genes) for one in later)
    ):
        raise InputError(
            f"{path} has genes, such as {listing([one.id for one in later[:3]])}, where GMT has the ids of sets. "
            f"{FORMAT} {IF_COLUMNS}"
        )
    if share(one.name if one.name != one.id else "" for one in sets) <= 0.8 * share(_names(sets)):
        return sets
    notes.append(f"{path} has genes where GMT has descriptions, so they were read as members.")
    return [one._replace(name=one.id, genes=[one.name, *one.genes]) for one in sets]


def _how_matched(species: str | None) -> str:
    if species:
        return f" They are human, and were matched to their {species} orthologues."
    return " They are human, and were matched by spelling, which misses orthologues with other names."


def _names(sets: Iterable[GeneSet]) -> set[str]:
    return set().union(*(gene_set.genes for gene_set in sets))


def _share(names: set[str], matches: Matches, genes: pd.DataFrame) -> float:
    """The matched share of the shorter list, so that a small panel may meet a large collection."""
    return len(names & matches.keys()) / max(1, min(len(names), len(genes)))


def _check_match(source: str, names: set[str], matches: Matches, genes: pd.DataFrame, least: float) -> None:
    if _share(names, matches, genes) < least:
        raise InputError(
            f"gene_sets: only {len(names & matches.keys()):,} of the {len(names):,} genes of {source} are in the "
            f"counts. It has ids like {listing(sorted(names)[:3])}; the counts have {listing(genes.index[:3])}. "
            "Use sets of the study's species, or map the ids with inputs.annotation (docs/species.md). "
            "If so few is right, lower pathways.min_match."
        )


def _translated(gene_set: GeneSet, matches: Matches) -> GeneSet:
    """The set under the study's ids, less the genes that the study lacks."""

    def ids(names: Iterable[str]) -> list[str]:
        return sorted(dict.fromkeys(chain.from_iterable(filter(None, map(matches.get, names)))))

    def node(parts: Node) -> Node:
        return tuple(tuple(ids(family)) for family in parts)

    relations = tuple((node(source), node(target), sign) for source, target, sign in gene_set.relations)
    return gene_set._replace(genes=ids(gene_set.genes), relations=relations)


def _with_unique_ids(sets: list[tuple[str, GeneSet]], notes: list[str]) -> list[tuple[str, GeneSet]]:
    """Drop empty sets and exact repeats, and number other sets that share an id."""
    distinct: dict[object, tuple[str, GeneSet]] = {}
    for source, one in sets:
        key = (one.id, tuple(one.genes))
        if one.genes and (key not in distinct or one.relations):
            distinct[key] = (source, one)
    seen: Counter[str] = Counter()
    unique = []
    for source, one in distinct.values():
        seen[one.id] += 1
        unique.append((source, one._replace(id=f"{one.id} #{seen[one.id]}") if seen[one.id] > 1 else one))
    if repeated := [identifier for identifier, count in seen.items() if count > 1]:
        notes.append(f"Sets with different genes share an id, so the later ones end in #2, #3…: {listing(repeated)}.")
    return unique


def _tables(sets: list[tuple[str, GeneSet]]) -> tuple[pd.DataFrame, pd.DataFrame]:
    titles = pd.DataFrame([(one.id, one.name, source) for source, one in sets], columns=["pathway", "name", "source"])
    members = titles.take(titles.index.repeat([len(one.genes) for _, one in sets]))
    members.index = pd.RangeIndex(len(members))
    members["gene"] = np.fromiter(chain.from_iterable(one.genes for _, one in sets), object)
    relations = [(one.id, json.dumps(a), json.dumps(b), sign) for _, one in sets for a, b, sign in one.relations]
    return members, pd.DataFrame(relations, columns=["pathway", "source", "target", "sign"])
