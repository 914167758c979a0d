"""Tests the pathways of a comparison by each method, and picks those that go on to PEA."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from genesynergy.errors import InputError, listing
from genesynergy.numerics.fdr import benjamini_hochberg
from genesynergy.pathways.adjusted import Adjusted, membership, positions
from genesynergy.pathways.association import shift_test
from genesynergy.pathways.gene_sets import find_listed
from genesynergy.pathways.gsea import confirmed, enrichment
from genesynergy.pathways.phenotype import phenotype_test
from genesynergy.pathways.subpaths import subpath_test
from genesynergy.settings import Settings

METHOD_COLUMNS: dict[str, dict[str, Any]] = {
    "gsea": {"p_value": float, "fdr": float, "confirming_fdr": float, "strength": float},
    "shift": {"p_value": float, "fdr": float},
    "ease": {"de_genes": "Int64", "fold": float, "p_value": float, "fdr": float},
    "subpaths": {"chains": "Int64", "best": "string", "p_value": float, "fdr": float},
}


class Selection(NamedTuple):
    """`table` has a row per pathway, and `members` one per expressed gene of a selected one. Both are best first.

    `skipped` says why none was selected, if none was. `n_passed` counts the pathways that pass each method.
    """

    table: pd.DataFrame
    members: pd.DataFrame
    skipped: str | None
    notes: list[str]
    n_tested: int
    n_passed: dict[str, int]


def select_pathways(
    study: Adjusted, de: pd.DataFrame, members: pd.DataFrame, relations: pd.DataFrame, settings: Settings, seed: int
) -> Selection:
    """`de` has `gene`, `symbol`, `statistic` and `is_de`; `members` and `relations` come from `gene_sets.collect`."""
    genes, methods = study.log_cpm.columns, settings["methods"]
    listed = find_listed(settings["select"], members)
    table = members.drop_duplicates("pathway").set_index("pathway")[["name", "source"]].sort_index()
    sets = membership(members, table.index, genes)
    table["size"] = size = sets.sum(axis=1).astype(int)
    kept = table["size"].between(settings["min_size"], settings["max_size"]) | (table.index.isin(listed) & (size > 0))
    table, sets = table[kept], sets[np.flatnonzero(kept)]

    # A set of all genes has nothing to be compared with.
    tested = np.flatnonzero(table["size"] < len(genes))
    types = _column_types(methods)
    if len(tested):
        results = _test(
            study, de.set_index("gene").loc[genes], table.index[tested], sets[tested], relations, settings, seed
        )
        table = table.join(results)
    table = table.reindex(columns=list(types))
    table[["p_value", "fdr"]] = table[[f"{methods[0]}_p_value", f"{methods[0]}_fdr"]]

    fdr = table[[f"{method}_fdr" for method in methods]].set_axis(methods, axis=1)
    passed = fdr < [settings[method]["fdr"] for method in methods]
    table["passed"] = [",".join(np.array(methods)[row]) for row in passed.to_numpy()]
    gene_lists = dict(zip(table.index, positions(sets), strict=False))
    table = _best_first(table, methods[0])

    duplicates: dict[str, str] = {}
    if listed:
        chosen = [pathway for pathway in table.index if pathway in listed]
    else:
        eligible = table.index[_meets(settings["require"], passed, fdr.notna())[table.index]]
        chosen, duplicates = prune(eligible, gene_lists, settings["top"], settings["max_overlap"])
    table["selected"], table["duplicate_of"] = table.index.isin(chosen), table.index.map(duplicates)
    rows = [(pathway, table.at[pathway, "name"], gene) for pathway in chosen for gene in genes[gene_lists[pathway]]]

    return Selection(
        table.astype(types).rename_axis("pathway").reset_index(),
        pd.DataFrame(rows, columns=["pathway", "name", "gene"]),
        None if chosen else _why_none(members, table, settings),
        _remarks(study, table, passed, listed, settings),
        len(tested),
        passed.sum().to_dict(),
    )


def prune(ranked: pd.Index, genes: dict[str, Any], top: int, max_overlap: float) -> tuple[list[str], dict[str, str]]:
    """The first `top` pathways that do not repeat an earlier choice, and which choice each of the others repeats."""
    chosen: dict[str, set[int]] = {}
    duplicates = {}
    for pathway in ranked:
        if len(chosen) == top:
            break
        own = set(genes[pathway].tolist())
        repeats = (earlier for earlier, other in chosen.items() if len(own & other) > max_overlap * len(own | other))
        if (original := next(repeats, None)) is None:
            chosen[pathway] = own
        else:
            duplicates[pathway] = original
    return list(chosen), duplicates


def _column_types(methods: list[str]) -> dict[str, Any]:
    types = {"name": "string", "source": "string", "size": int} | dict.fromkeys(["es", "nes", "p_value", "fdr"], float)
    types |= {f"{method}_{column}": kind for method in methods for column, kind in METHOD_COLUMNS[method].items()}
    return types | {"passed": "string", "selected": bool, "duplicate_of": "string", "leading_edge": "string"}


def _test(
    study: Adjusted,
    de: pd.DataFrame,
    pathways: pd.Index,
    sets: csr_array,
    relations: pd.DataFrame,
    settings: Settings,
    seed: int,
) -> pd.DataFrame:
    symbols = de["symbol"].fillna(de.index.to_series()).astype(object)
    # A gene whose p-value was withheld for an outlier keeps its statistic, but that says little.
    statistics = de["statistic"].where(de["p_value"].notna(), 0).fillna(0).to_numpy(float)
    scores = enrichment(statistics, sets, symbols.to_numpy(), seed)
    parts = [scores.drop(columns="p_value").set_axis(pathways)]
    for method in settings["methods"]:
        if method == "gsea":
            part = _gsea_test(study, sets, scores, settings["gsea"], seed).set_axis(pathways)
        elif method == "shift":
            part = _shift(study, sets).set_axis(pathways)
        elif method == "ease":
            # It needs scipy.stats, which is slow to import.
            from genesynergy.pathways.ease import over_representation

            part = over_representation(study, sets, de["is_de"].to_numpy(bool)).set_axis(pathways)
        else:
            links = relations[relations["pathway"].isin(pathways)]
            part = subpath_test(study, links, symbols.to_dict(), settings["subpaths"], seed)
        parts.append(part.add_prefix(f"{method}_"))
    return pd.concat(parts, axis=1)


def _gsea_test(study: Adjusted, sets: csr_array, scores: pd.DataFrame, settings: Settings, seed: int) -> pd.DataFrame:
    if settings["test"] == "preranked":
        return confirmed(study, sets, scores)
    if settings["test"] == "shift":
        return _shift(study, sets)
    # Fewer have next to no permutations, and no standard deviation worth ranking by.
    if min(study.labels.sum(), (1 - study.labels).sum()) < 3:
        raise InputError("pathways.gsea.test: `phenotype` needs 3 samples in each class. Use `preranked`.")
    p_values, fdr = phenotype_test(study, sets, settings["permutations"], seed)
    return pd.DataFrame({"p_value": p_values, "fdr": fdr})


def _shift(study: Adjusted, sets: csr_array) -> pd.DataFrame:
    p_values = shift_test(study, sets)
    return pd.DataFrame({"p_value": p_values, "fdr": benjamini_hochberg(p_values)})


def _best_first(table: pd.DataFrame, method: str) -> pd.DataFrame:
    # The table is in order of id, and these sorts are stable. Only `preranked` gives a strength.
    table = table.sort_values("nes", key=lambda nes: -nes.abs(), kind="stable")
    if method == "gsea":
        return table.sort_values("gsea_strength", ascending=False, kind="stable")
    return table.sort_values(["fdr", "p_value"], kind="stable")


def _meets(require: str, passed: pd.DataFrame, applies: pd.DataFrame) -> pd.Series:
    """Whether each pathway meets `require`. A method that could not test a pathway has no say."""
    if require == "none":
        return pd.Series(True, index=passed.index)
    return passed.any(axis=1) & ((passed == applies).all(axis=1) | (require == "any"))


def _why_none(members: pd.DataFrame, table: pd.DataFrame, settings: Settings) -> str:
    if members.empty:
        return "The config names no gene_sets."
    if settings["select"]:
        return "No pathway in pathways.select has an expressed gene."
    if table.empty:
        return (
            f"No gene set has from {settings['min_size']} to {settings['max_size']} expressed genes "
            "(pathways.min_size and pathways.max_size)."
        )
    return f"No pathway passes {settings['require']} of {', '.join(settings['methods'])} (pathways.require)."


def _remarks(
    study: Adjusted, table: pd.DataFrame, passed: pd.DataFrame, listed: list[str], settings: Settings
) -> list[str]:
    remarks = []
    if silent := [pathway for pathway in listed if pathway not in table.index]:
        remarks.append(f"No gene of {listing(silent)} is expressed, so it cannot go on to PEA.")
    if weak := (table["selected"] & ~passed.any(axis=1)).sum():
        remarks.append(f"{weak} of the selected pathways pass no method's FDR. PEA's p-values do not depend on that.")
    if "subpaths" in settings["methods"] and len(table):
        if table["subpaths_chains"].isna().all():
            remarks.append("No pathway has a sub-path to test. That takes KGML in gene_sets, such as kegg:hsa04.")
        elif len(study.labels) < 12:
            remarks.append("So few samples have too few permutations for sub-paths to reach a low FDR.")
        if capped := list(table.index[table["subpaths_chains"].isin([settings["subpaths"]["max_chains"]])]):
            remarks.append(f"Only the shortest chains of {listing(capped)} were tested (pathways.subpaths.max_chains).")
    return remarks
