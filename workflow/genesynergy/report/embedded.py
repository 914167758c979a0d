"""The data that the page carries, for its tables, its search and the pictures that it draws on demand."""

import json
from collections.abc import Mapping
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import NDArray

from genesynergy.comparison import Comparison
from genesynergy.pathways.running_sum import gene_weights
from genesynergy.report import packing, pea_figures
from genesynergy.report.obc_figures import members
from genesynergy.report.packing import Json, places, reals, whole
from genesynergy.report.parts import Section
from genesynergy.report.pathways import labels
from genesynergy.report.words import FDR
from genesynergy.results import ComparisonResults, Results

# These hold for a whole page, and keep it near the 25 MB that mail allows. A value or a call takes a byte, and a
# member two. Eight million values are 20,000 genes in 400 samples.
MOST_VALUES, MOST_CALLS, MOST_MEMBERS = 8_000_000, 2_000_000, 1_500_000


def script(data: Json) -> Markup:
    """JSON that is safe inside a script element."""
    return Markup(json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"))


def contents(results: Results, chapters: Mapping[str, list[Section]]) -> Json:
    """Genes and pathways are known by their places, counted from 1."""
    genes = results.study.genes
    names = {kind: _other_names(genes[kind]) for kind in ("symbol", "ensembl", "entrez")}
    compared = (each.comparison.labels.index for each in results.values())
    pathways, held = _pathways(results)
    return {
        "simulated": results.simulated,
        "samples": list(dict.fromkeys(chain(results.study.samples.index, *compared))),
        "genes": {"id": ["", *genes.index]} | names,
        "pathways": {"id": ["", *pathways.index], "label": ["", *pathways]} | held,
        "comparisons": [
            _comparison(results, results[name], sections, pathways.index) for name, sections in chapters.items()
        ],
    }


def _other_names(names: pd.Series) -> list[str]:
    """With "" for a name that is missing or is the id, and nothing at all if there is no other."""
    text = names.astype(object).where(names.notna(), "").to_numpy()
    text = np.where(text == names.index.to_numpy(), "", text)
    return ["", *text] if text.any() else []


def _pathways(results: Results) -> tuple[pd.Series, Json]:
    """The labels of all gene sets by id, and the members of those that were tested. The best come first."""
    every = results.gene_sets.members
    codes, ids = pd.factorize(every["pathway"])
    firsts = every.iloc[np.unique(codes, return_index=True)[1]]
    tested = pd.concat([each.pathways[["pathway", "name", "selected"]] for each in results.values()]).sort_index()
    tested = tested.sort_values("selected", ascending=False, kind="stable").drop_duplicates("pathway")
    named = pd.concat([tested, firsts[["pathway", "name"]]]).drop_duplicates("pathway").astype(object)
    index, genes = pd.Index(named["pathway"]), results.study.genes.index

    expressed = np.zeros(len(genes) + 1, bool)
    for each in results.values():
        expressed[places(genes, each.comparison.log_cpm.columns)] = True
    owners = places(index, ids)[codes]
    owners, held = owners[owners <= len(tested)], places(genes, every["gene"].to_numpy()[owners <= len(tested)])
    kept = np.flatnonzero(expressed[held])
    ends = np.bincount(owners[kept], minlength=len(tested) + 1).cumsum()
    ends = ends[ends <= MOST_MEMBERS]
    kept = kept[np.argsort(owners[kept], kind="stable")][: ends[-1]]
    packed = {"ends": ends.tolist(), "members": whole(held[kept]), "tested": len(tested)}
    return labels(named).set_axis(index), packed


def _comparison(study: Results, results: ComparisonResults, sections: list[Section], pathways: pd.Index) -> Json:
    genes, comparison = study.study.genes.index, results.comparison
    rows = [row for sample in comparison.labels.index for row in comparison.design.summed.get(sample, [sample])]
    counted = study.study.counts.index.isin(rows)
    reads = study.study.counts.to_numpy().sum(axis=0, where=counted[:, None], dtype=float)
    reads[genes.isin(comparison.log_cpm.columns)] = 0
    # The ranking that the pathways were tested on.
    de = results.de.set_index("gene").loc[comparison.log_cpm.columns]
    statistics = de["statistic"].where(de["p_value"].notna(), 0).fillna(0).sort_values(ascending=False, kind="stable")
    wanted, second = _wanted_genes(results), results.validation
    # Each cohort has an equal share of the page's room.
    cohort = partial(_cohort, genes, sum(1 + bool(each.validation) for each in study.values()))
    retested = wanted[wanted.isin([*_set_genes(results), *results.de["gene"][results.de["is_de"]]])]
    return {
        "name": comparison.name,
        "cohort": cohort(comparison, comparison.log_cpm, results.classifiers.calls, wanted),
        "second": second and cohort(second.cohort.comparison, second.cohort.log_cpm, second.calls, retested),
        "filtered_reads": whole([0, *reads]),
        "ranked": whole(places(genes, statistics.index)),
        "weights": reals(gene_weights(statistics.to_numpy(float)), exact=True),
        "scores": {name: reals(score) for name, score in pea_figures.scores(results).items()},
        "factors": [reals(vector) for vector in pea_figures.factor_basis(results).T],
        "environment": {name: reals(values) for name, values in results.interactions.environment.items()},
        "candidates": whole(places(genes, results.classifiers.candidates)),
        "scope": {section.key: section.scope for section in sections},
        "tables": [packing.table(own, genes, pathways) for part in sections for own in part.tables if len(own.frame)],
    }


def _set_genes(results: ComparisonResults) -> list[str]:
    return [gene for own in members(results.obc) for gene in own]


def _wanted_genes(results: ComparisonResults) -> pd.Index:
    """The expressed genes, with those of the sets and the hits first, and then by the evidence that they differ."""
    hits = results.pea["gene"][results.pea["fdr"] < FDR]
    return pd.Index([*_set_genes(results), *hits, *results.de["gene"]]).unique()


def _cohort(
    genes: pd.Index, shares: int, comparison: Comparison, log_cpm: pd.DataFrame, calls: NDArray, wanted: pd.Index
) -> Json:
    """Samples with their expression and calls, within one of as many `shares` of the page's room.

    A gene's values are cut into 255 steps between its lowest and its highest. A call is 0 where there is none, and else
    1 plus its probability in 254ths, rounded up so that it keeps its side of a half.
    """
    design, room = comparison.design, shares * len(log_cpm)
    kept = wanted[wanted.isin(log_cpm.columns)][: MOST_VALUES // room]
    values = log_cpm.to_numpy().T.astype(np.float32)[log_cpm.columns.get_indexer(kept)]
    lows, steps = values.min(axis=1), np.maximum(np.ptp(values, axis=1), 1e-6) / 255
    values -= lows[:, None]
    values /= steps[:, None]
    calls = np.nan_to_num(1 + np.ceil(254 * calls[: MOST_CALLS // room].astype(float)))
    return {
        "classes": design.classes,
        "samples": list(log_cpm.index),
        "labels": comparison.labels.tolist(),
        "pairs": None if design.pairs is None else (pd.factorize(design.pairs)[0] + 1).tolist(),
        "genes": whole(places(genes, kept)),
        "lows": reals(lows),
        "steps": reals(steps),
        "values": packing.byte_rows(values.round().astype(np.uint8)),
        "calls": packing.byte_rows(calls.astype(np.uint8)),
    }
