"""The tables and decision surfaces that a search ends with."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from genesynergy.obc.model.classifier import classify
from genesynergy.obc.model.first_pass import as_error
from genesynergy.obc.model.training import HALF, Samples
from genesynergy.obc.search import shuffles
from genesynergy.obc.search.plan import ObcPlan
from genesynergy.obc.search.sets import unrank
from genesynergy.obc.search.tally import EDGES, Tally, histogram

REFINED_TYPES = dict.fromkeys(["bee", "bee_se", "bee_mse", "delta", "psrf", "ess"], "f8") | {
    "run_length": "i8",
    "converged": "bool",
}
JUDGED_TYPES = (
    dict.fromkeys(["error", "error_low", "error_high", "delta_p_value", "delta_fdr"], "f8")
    | {"kind": "object"}
    | dict.fromkeys(["family", "miscalled_controls", "miscalled_cases"], "i8")
)


class Boundary(NamedTuple):
    """A set's `probability` of a case on a grid, whose `axes` are genes × points. `samples` is samples × genes."""

    genes: tuple[str, ...]
    axes: NDArray
    probability: NDArray
    samples: NDArray


def members(plan: ObcPlan, rows: pd.DataFrame) -> NDArray[np.intp]:
    """The candidates' positions in each row's set, as largest size × rows, with −1 past a set's end."""
    positions = np.full((plan.sizes[-1], len(rows)), -1)
    for size, places in rows.groupby("size").indices.items():
        positions[:size, places] = unrank(rows["rank"].to_numpy()[places], len(plan.candidates), size)
    return positions


def gene_columns(plan: ObcPlan, rows: pd.DataFrame) -> pd.DataFrame:
    ids = np.append(plan.candidates["gene"].to_numpy(), [None])
    columns = {f"gene_{place}": ids[genes] for place, genes in enumerate(members(plan, rows), 1)}
    return pd.DataFrame(columns, index=rows.index, dtype="string[pyarrow]")


def screened_table(plan: ObcPlan, rows: pd.DataFrame) -> pd.DataFrame:
    """Screened sets as users get them."""
    return gene_columns(plan, rows).assign(
        size=rows["size"],
        bee=rows["bee"],
        bee_se=rows["bee_se"],
        first_pass_bee=as_error(rows["separation"]),
        first_pass_delta=rows["gain"],
        mcmc=rows["bee"].notna(),
    )


def best_table(plan: ObcPlan, sets: pd.DataFrame, counts: NDArray, de: pd.DataFrame) -> pd.DataFrame:
    """obc.tsv, from judged sets in their order. `counts` are those of the labellings; `de` is indexed by gene."""
    genes = gene_columns(plan, sets).astype(object).where(pd.notna, None)
    symbols = {name.replace("gene", "symbol"): ids.map(de["symbol"]) for name, ids in genes.items()}
    p_values = {name.replace("gene", "de_p"): ids.map(de["p_value"]).astype(float) for name, ids in genes.items()}
    fdr = np.full(len(sets), np.nan)
    if len(counts):
        places = np.searchsorted(plan.sizes, sets["size"]), shuffles.bin_of(sets["separation"].to_numpy())
        fdr = shuffles.false_discovery_rates(counts)[places]
    table = pd.concat([genes.assign(**symbols), sets[["size", *REFINED_TYPES]]], axis=1)
    table.insert(table.columns.get_loc("psrf") + 1, "fdr", fdr)
    by_size = table.groupby("size")
    return table.assign(
        first_pass_bee=as_error(sets["separation"]).astype(float),
        **p_values,
        bee_rank=by_size["bee"].rank(method="first").astype(int),
        delta_rank=by_size["delta"].rank(method="first", ascending=False).astype(int),
    ).join(sets[list(JUDGED_TYPES)])


def histogram_table(plan: ObcPlan, tally: Tally, counts: NDArray) -> pd.DataFrame:
    """All histograms in long form. That of the shuffles is their mean, so it compares with the real first pass."""
    histograms = dict(tally.histograms)
    if len(counts) > 1:
        for size, mean in zip(plan.sizes, counts[1:].mean(axis=0), strict=True):
            histograms[size, "shuffled", plan.settings["normalisation"]] = histogram(as_error(shuffles.CENTRES), mean)
    rows = [(*key, *bin) for key in sorted(histograms) for bin in zip(EDGES, EDGES[1:], histograms[key], strict=False)]
    return pd.DataFrame(rows, columns=["size", "kind", "normalisation", "low", "high", "count"])


def boundaries(plan: ObcPlan, table: pd.DataFrame) -> Iterator[Boundary]:
    """Decision surfaces of the first pairs and triple, and of those that gain most, as log2(count at mean depth + 1).

    Counts are as they would be at the average of the covariates.
    """
    training = plan.model.training
    levels = np.log2(1 + np.maximum(np.exp(training.logs(HALF), dtype=float) - HALF, 0))
    own = table[table["size"].isin([2, 3])]
    proven = own[own["kind"].isin(["synergy", "rewired"])]
    first = own.groupby("size").cumcount() < 4 - own["size"]
    for _, row in own[first | (own["delta_rank"] == 1) | own.index.isin(proven.index[:1])].iterrows():
        genes = [row[f"gene_{place + 1}"] for place in range(row["size"])]
        positions = pd.Index(plan.candidates["gene"]).get_indexer(genes)
        values = levels[:, positions]
        margin = 0.1 * np.ptp(values, axis=0) + 0.05
        low, high = np.maximum(values.min(axis=0) - margin, 0), values.max(axis=0) + margin
        axes = np.linspace(low, high, 100 if len(genes) == 2 else 24, axis=1)
        grid = 2 ** np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1) - 1
        points = grid.reshape(-1, len(genes))
        samples = Samples(points, np.ones(len(points)), np.full((1, training.design.covariates.shape[1]), np.nan))
        log_odds = classify(plan.model.of_genes(positions), np.arange(len(genes))[:, None], samples).log_odds
        yield Boundary(tuple(genes), axes, expit(log_odds).reshape(grid.shape[:-1]), values)
