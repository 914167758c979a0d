"""The table of a comparison's tests, and what to tell the user about it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesynergy.numerics.fdr import benjamini_hochberg

# A method's results for some genes. Frames would take longer to make than a small scan takes.
Columns = dict[str, NDArray]

DRIVERS = ["driver_1", "driver_2", "driver_3"]
TESTED = {
    "pathway": "category",
    "gene": "category",
    "method": "category",
    "statistic": float,
    "p_value": float,
    "status": "category",
    "direction": "category",
    "z_score": float,
    **dict.fromkeys(DRIVERS, "category"),
    **{f"{driver}_z": float for driver in DRIVERS},
    "effective_samples": float,
    "resamples": float,
    "kind": "category",
    "slope_control": float,
    "slope_case": float,
    "own_share": float,
}
TEXT = [name for name, kind in TESTED.items() if kind == "category"]
COLUMNS = ["pathway", "name", "gene", "symbol", "method", "statistic", "p_value", "fdr", "fdr_pathway", "status"]
COLUMNS += ["direction", "drivers"]
COLUMNS += [name for name in TESTED if name not in COLUMNS] + ["finding"]

# The two default tests, and the effective samples below which each misses about half of even strong effects.
FEW_EFFECTIVE = {"interaction": 50, "coupling": 25}
SHORT_OF_EVIDENCE = {
    "interaction": "Given the main effects, few samples' class is in doubt: they are worth about {:.0f} evenly "
    "balanced ones. The `interaction` test is then conservative, and finds only strong interactions.",
    "coupling": "For comparing slopes, the samples are worth about {:.0f} in two equal classes whose scores overlap. "
    "The `coupling` test then finds only strong changes.",
}

REASONS = {
    "constant": "the gene does not vary",
    "sparse": "the gene has one value in nearly all samples, or in nearly all of one class",
    "collinear": "the gene is a combination of other terms in the model",
    "constant_pathway": "no member of the pathway varies",
    "separated": "the model separates the classes completely, which leaves no evidence on an interaction",
    "diverged": "the fit did not converge",
    "too_many_members": "the model would have as many terms as there are samples",
    "too_few_samples": "the covariates, pairs and batches leave too few samples to compare",
}


def strongest(z: NDArray) -> Columns:
    """From z (genes × members), the positions of the members with the largest |z|, and those z."""
    rest, rows, columns = np.abs(z), np.arange(len(z)), {}
    for driver in DRIVERS[: z.shape[1]]:
        columns[driver] = best = rest.argmax(axis=1)
        columns[f"{driver}_z"], rest[rows, best] = z[rows, best].astype(float), -1
    return columns


def of_chunks(chunks: list[Columns], members: pd.Index) -> Columns:
    """One method's tests, with the drivers by name."""
    columns = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}
    return columns | {name: members.to_numpy(object)[columns[name]] for name in DRIVERS if name in columns}


def blank_untested(tests: Columns) -> Columns:
    if (tested := tests["status"] == "ok").all():
        return tests
    return {name: np.where(tested, values, np.nan) for name, values in tests.items() if name != "status"} | {
        "status": tests["status"]
    }


def direction(z: NDArray) -> NDArray:
    return np.where(z > 0, "positive", "negative").astype(object)


def of_shard(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """A shard's tests, with the same columns and types whatever they were."""
    plain = TESTED | dict.fromkeys(TEXT, "string")
    return pd.concat(
        [part.reindex(columns=list(TESTED)).astype(plain) for part in parts or [pd.DataFrame()]]
    ).reset_index(drop=True)


def gather(tests: pd.DataFrame, names: pd.Series, symbols: pd.Series, methods: list[str]) -> pd.DataFrame:
    """All shards' tests with their FDRs: by method, best first. `names` are the pathways', `symbols` the genes'."""
    table = tests.astype(TESTED)
    for column in ("pathway", "gene"):
        table[column] = table[column].cat.reorder_categories(table[column].cat.categories.sort_values())
    table["method"] = table["method"].cat.set_categories(methods)
    table = table.sort_values(["method", "p_value", "pathway", "gene"], ignore_index=True)
    for column, family in (("fdr", ["method"]), ("fdr_pathway", ["method", "pathway"])):
        table[column] = table.groupby(family, observed=True)["p_value"].transform(benjamini_hochberg).astype(float)
    for column in TEXT:
        table[column] = table[column].astype(object)
    table["name"] = table["pathway"].map(names).astype(object)
    table["symbol"] = table["gene"].map(symbols).where(table["kind"] == "gene", table["gene"]).astype(object)
    table["drivers"] = _drivers(table[table["p_value"] <= 0.05], symbols)
    table["resamples"] = table["resamples"].astype("Int64")
    return table.reindex(columns=COLUMNS)


def evidence(table: pd.DataFrame) -> pd.DataFrame:
    """For each default method: its `tests`, those `answered`, their `effective_samples`, and if that is `enough`."""
    tests = table[table["method"].isin(list(FEW_EFFECTIVE))].groupby("method", sort=False)
    summary = tests.agg(
        tests=("status", "size"), answered=("p_value", "count"), effective_samples=("effective_samples", "median")
    )
    least = summary.index.map(FEW_EFFECTIVE).to_numpy(float)
    return summary.assign(
        enough=(2 * summary["answered"] >= summary["tests"]) & (summary["effective_samples"] >= least)
    )


def notes(table: pd.DataFrame) -> list[str]:
    """Sentences on the tests that have no p-value, and on how to read the others."""
    untested = table[table["status"] != "ok"].groupby(["method", "status"]).size()
    sentences = [
        f"No p-value for {count:,} of the `{method}` tests: {REASONS[status]}."
        for (method, status), count in untested.items()
    ]
    for method, effective in evidence(table)["effective_samples"].items():
        if effective < FEW_EFFECTIVE[str(method)]:
            sentences.append(SHORT_OF_EVIDENCE[str(method)].format(effective))
    if (table["method"] == "published").any():
        sentences.append("The `published` test also responds to main effects, so its hits need not be interactions.")
    return sentences


def factor_notes(pathways: pd.DataFrame) -> list[str]:
    """A sentence on the study-wide factors, if there are any."""
    if not pathways["factors"].any():
        return []
    return [
        f"Factors that move many genes at once make up {1 - pathways['own_share'].median():.0%} of the typical "
        "pathway's score. They were taken out, so that `interaction` and `coupling` test what is its own."
    ]


def _drivers(hits: pd.DataFrame, symbols: pd.Series) -> pd.Series:
    """Such as "TUBB (+3.9), CA1 (-3.1)"."""
    labels = symbols.dropna().to_dict()
    members, scores = hits[DRIVERS].to_numpy(), hits[[f"{driver}_z" for driver in DRIVERS]].to_numpy()
    texts = [
        ", ".join(f"{labels.get(gene, gene)} ({z:+.1f})" for gene, z in zip(*row, strict=True) if not np.isnan(z))
        for row in zip(members, scores, strict=True)
    ]
    return pd.Series([text or np.nan for text in texts], hits.index, object)
