"""Figures 2 to 5 of the PEA paper, and one for the added nulls, from the simulation study's summary."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from genesynergy.simulate.pea_outcomes import NULLS
from genesynergy.simulate.pea_study import BETA, FIGURE_4, METHODS

SYMBOLS = {"model": "h", "samples": "N", "members": "v", "correlation": "c", "share": "p", "odds_ratio": "s"}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
STYLES = dict(zip(METHODS, [("#0072B2", "o"), ("#CC79A7", "D"), ("#D55E00", "s"), ("#009E73", "^")], strict=True))


def figures(summary: pd.DataFrame, settings: dict) -> dict[str, Figure]:
    """Each figure under the name of its file."""
    paper = summary[~summary["model"].isin(NULLS)]
    gridded = paper[np.all([paper[key].isin(settings[key]) for key in ("samples", "members", "correlation")], axis=0)]
    nulls = gridded[gridded["odds_ratio"] == 1]
    smallest = gridded[gridded["auc"].notna() & (gridded["members"] == min(settings["members"]))]
    by_size = paper[(paper[list(FIGURE_4)] == pd.Series(FIGURE_4)).all(axis=1)]
    by_null = ["model", "samples", "members", "correlation"]
    return {
        "figure_2": _panels(nulls, "rejected", "Type I error at α = 0.05", 0.05, by_null),
        "figure_3": _panels(smallest, "auc", "AUC", 0.5, ["model", "share", "samples", "correlation", "odds_ratio"]),
        "figure_4": _panels(by_size, "auc", "AUC", 0.5, ["members", "model", "samples"]),
        "figure_5": _panels(nulls, "beta_mean", "Estimate of β (mean ± SD)", BETA, by_null),
        "added_nulls": _added(summary[summary["model"].isin(NULLS)]),
    }


def _panels(table: pd.DataFrame, value: str, label: str, reference: float, factors: list[str]) -> Figure:
    """The first factor sets the row, the second the column, and the others the place along x."""
    row, column, *along = factors
    rows, columns = sorted(table[row].unique()), sorted(table[column].unique())
    places = pd.MultiIndex.from_frame(table[along]).unique().sort_values()
    figure = Figure((1.5 + len(columns) * max(3, 0.35 * len(places)), 0.8 + 2.8 * len(rows)), layout="constrained")
    axes = figure.subplots(len(rows), len(columns), sharex=True, sharey=True, squeeze=False)
    for (first, second, method), own in table.groupby([row, column, "method"]):
        panel = axes[rows.index(first), columns.index(second)]
        x = places.get_indexer(pd.MultiIndex.from_frame(own[along])) + 0.18 * (METHODS.index(method) - 1.5)
        spread = own["beta_sd"] if value == "beta_mean" else None
        panel.errorbar(x, own[value], spread, fmt=STYLES[method][1], color=STYLES[method][0], ms=4, label=method)
        panel.set_title(f"{SYMBOLS[row]} = {first}, {SYMBOLS[column]} = {second}", size=10)
    for panel in axes.flat:
        panel.axhline(reference, color="grey", linestyle=":")
        panel.set_xticks(range(len(places)), ["\n".join(f"{level:g}" for level in place) for place in places], size=8)
    figure.supxlabel(", ".join(SYMBOLS[factor] for factor in along), size=10)
    figure.supylabel(label, size=10)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    return figure


def _added(table: pd.DataFrame) -> Figure:
    sizes = sorted(table["samples"].unique())
    figure = Figure((3.5 + 3 * len(sizes), 4.5), layout="constrained")
    axes = figure.subplots(1, len(sizes), sharex=True, sharey=True, squeeze=False)[0]
    for (samples, method), own in table.groupby(["samples", "method"]):
        colour, marker = STYLES[method]
        axes[sizes.index(samples)].plot(own["rejected"], own["model"], marker, color=colour, label=method)
    for panel, samples in zip(axes, sizes, strict=True):
        panel.axvline(0.05, color="grey", linestyle=":")
        panel.set(title=f"N = {samples}", xlabel="Type I error at α = 0.05")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    return figure
