"""The OBC figures that set the comparisons side by side, as the paper's do."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genesynergy.report import drawing
from genesynergy.report.obc_figures import BEEMSE_LABEL, distribution, error_scatter, gain_histograms, set_noun
from genesynergy.report.parts import Plot
from genesynergy.report.words import shorten
from genesynergy.results import Results

NORMALISATIONS = {
    "model": {"color": drawing.BLUE},
    "counts": {"color": drawing.ORANGE, "linestyle": "--"},
    "raw": {"color": drawing.INK, "linestyle": ":"},
}


def plots(results: Results) -> list[Plot]:
    scored = {name: each.obc for name, each in results.items() if len(each.obc)}
    histograms = {name: results[name].classifiers.histogram for name in scored}
    made = []
    if len(scored) > 1:
        made += [_errors(histograms), _uncertainty(scored), *_gains(scored)]
    if scored and results.config["obc"]["compare_normalisations"]:
        sampled = pd.concat(histograms, names=["comparison"]).query("kind == 'sample'").reset_index()
        made += [_normalisations_apart(sampled), _normalisations(sampled)]
    return made


def _grid(title: str, names: list[str], x: str, y: str, columns: int = 3) -> tuple[Figure, list[Axes]]:
    """A panel for each name."""
    columns = min(len(names), columns)
    rows = ceil(len(names) / columns)
    figure = drawing.sheet(title, drawing.WIDE, 0.9 + 2.4 * rows)
    grid = drawing.panels(figure, columns, rows, top=0.85)
    for spare in grid[len(names) :]:
        spare.remove()
    for number, (axes, name) in enumerate(zip(grid, names, strict=False)):
        axes.set_title(shorten(name, 38), loc="left", size=9)
        axes.set(xlabel=x if number + columns >= len(names) else "", ylabel="" if number % columns else y)
    return figure, grid[: len(names)]


def _align(grid: list[Axes]) -> None:
    """Give all panels the limits of the widest."""
    limits = np.array([axes.axis() for axes in grid])
    low, high = limits.min(axis=0), limits.max(axis=0)
    for axes in grid:
        axes.set(xlim=(low[0], high[1]), ylim=(low[2], high[3]))


def _errors(histograms: dict[str, pd.DataFrame]) -> Plot:
    figure, grid = _grid("Errors by comparison and size of set", list(histograms), "BEE", "Sets (%)")
    keys = {}
    for axes, histogram in zip(grid, histograms.values(), strict=True):
        for size, bins in histogram[histogram["kind"] == "bee"].groupby("size"):
            keys[size] = distribution(axes, bins, shares=True, color=drawing.SERIES[size - 2], linewidth=1.5)
    _align(grid)
    drawing.legend(figure, [(key, f"{set_noun(size).capitalize()}s") for size, key in sorted(keys.items())])
    caption = "Each comparison has its own candidates. Past `obc.budget`, only the best sets have a BEE and are shown."
    return Plot("obc_errors", figure, caption)


def _uncertainty(scored: dict[str, pd.DataFrame]) -> Plot:
    figure, grid = _grid("Error against its uncertainty, by comparison", list(scored), "BEE", BEEMSE_LABEL)
    keys: dict[str, Any] = {}
    for axes, sets in zip(grid, scored.values(), strict=True):
        keys |= {name: key for key, name in error_scatter(axes, sets)}
    _align(grid)
    drawing.legend(figure, [(key, name) for name, key in keys.items()])
    return Plot("obc_uncertainty", figure, "A point is a refined set. Groups that differ clearly fill the lower left.")


def _gains(scored: dict[str, pd.DataFrame]) -> list[Plot]:
    scored = {name: own for name, sets in scored.items() if len(own := sets[sets["size"] > 1])}
    if not scored:
        return []
    figure, grid = _grid("Gain over the best subset, by comparison", list(scored), "Δ", "Refined sets")
    edges = np.histogram_bin_edges(np.concatenate([sets["delta"] for sets in scored.values()]), 40)
    keys: dict[str, Any] = {}
    for axes, sets in zip(grid, scored.values(), strict=True):
        keys |= {name: key for key, name in gain_histograms(axes, sets, edges)}
    _align(grid)
    drawing.legend(figure, [(key, name) for name, key in keys.items()])
    return [Plot("obc_delta", figure, "Another gene has the most to add where the smaller sets leave the most error.")]


def _by_normalisation(axes: Axes, sampled: pd.DataFrame) -> list[tuple[Any, str]]:
    """Returns the legend's entries."""
    return [
        (distribution(axes, sampled[sampled["normalisation"] == name], shares=True, linewidth=1.3, **look), name)
        for name, look in NORMALISATIONS.items()
    ]


def _normalisations_apart(sampled: pd.DataFrame) -> Plot:
    parts = sampled.groupby(["size", "comparison"], sort=False)
    keys = sorted((key for key, _ in parts), key=lambda key: key[0])
    names = [f"{set_noun(size).capitalize()}s, {comparison}" for size, comparison in keys]
    figure, grid = _grid("Errors of random sets, by comparison, size and normalisation", names, "BEE", "Sets (%)")
    for axes, key in zip(grid, keys, strict=True):
        entries = _by_normalisation(axes, parts.get_group(key))
    _align(grid)
    drawing.legend(figure, entries)
    caption = "In a panel, the same sets are scored three times. A gene list is sampled before the candidates' filters."
    return Plot("obc_normalisations-apart", figure, caption)


def _normalisations(sampled: pd.DataFrame) -> Plot:
    figure, axes = drawing.chart("Errors under each normalisation", "BEE", "Sets (%)")
    means = {
        name: np.average((own["low"] + own["high"]) / 2, weights=own["count"])
        for name, own in sampled.groupby("normalisation")
    }
    drawing.legend(
        figure, [(key, f"{name} (mean {means[name]:.3f})") for key, name in _by_normalisation(axes, sampled)]
    )
    caption = (
        "All the random sets together. `model` puts each sample's depth in the model, `counts` scales and rounds the "
        "counts, and `raw` ignores depth. Lower is not better here: a difference in depth between the groups lowers "
        "the error under `raw`, and under `model` if each class is predicted at its own depth."
    )
    return Plot("obc_normalisations", figure, caption)
