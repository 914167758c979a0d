"""Where a set's classifier changes its call: a curve for a pair of genes, and a surface for a triple."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from genesynergy.obc.stage import own_covariates
from genesynergy.report import drawing
from genesynergy.report.obc_figures import members
from genesynergy.report.parts import Plot, link, say
from genesynergy.report.words import FDR, interval, shorten
from genesynergy.results import ComparisonResults

HEIGHT = 4.2


def plots(results: ComparisonResults, sets: pd.DataFrame) -> Iterator[Plot]:
    rows = dict(zip(members(sets), range(len(sets)), strict=True))
    for number, (genes, *surface) in enumerate(results.classifiers.boundaries, 1):
        row = sets.iloc[rows[genes]]
        figure = drawing.sheet(row["genes"], height=HEIGHT)
        draw = _curve if len(genes) == 2 else _surface
        how = draw(figure, results, [results.symbol(gene) for gene in genes], *surface)
        caption = f"Error {interval(row)}" if pd.notna(row["error"]) else f"BEE {row['bee']:.3f}"
        if row["fdr"] >= FDR:
            caption += ", and not shown to beat chance"
        if len(own_covariates(results.comparison, results.config["obc"]).columns):
            how += " The covariates' effects are taken off the counts."
        card = link(results, "Name its samples.", "obc", row["row"])
        yield Plot(f"obc_boundary-{number}", figure, say("{}. {} {}", caption, how, card))


def zero_surface(values: np.ndarray) -> np.ndarray:
    """Where a 3D grid crosses 0, as quadrilaterals × 4 corners × 3 coordinates, in grid steps.

    This is a surface net: each cell gets a vertex at the mean of the crossings on its edges, and each crossed edge
    a face that joins the four cells around it.
    """
    totals, hits = np.zeros((*np.add(values.shape, 1), 3)), np.zeros(np.add(values.shape, 1))
    around = []
    for along, first, second in (np.roll(np.eye(3, dtype=int), shift, axis=0) for shift in range(3)):
        starts = np.argwhere(np.diff(values > 0, axis=along.argmax()))
        before, after = values[tuple(starts.T)], values[tuple((starts + along).T)]
        crossings = starts + np.outer(before / (before - after), along)
        # Cells are numbered from 1, which leaves a ring outside the grid that carries the surface to its edge.
        cells = starts[:, None] + along + np.array([0 * first, first, first + second, second])
        index = tuple(np.moveaxis(cells, -1, 0))
        np.add.at(totals, index, crossings[:, None])
        np.add.at(hits, index, 1)
        around.append(cells)
    index = tuple(np.moveaxis(np.concatenate(around), -1, 0))
    return totals[index] / hits[index][..., None]


def _curve(
    figure: Figure,
    results: ComparisonResults,
    names: list[str],
    grids: np.ndarray,
    chances: np.ndarray,
    samples: np.ndarray,
) -> str:
    (axes,) = drawing.panels(figure)
    log_odds = _log_odds(chances).T
    axes.contourf(*grids, log_odds, [-np.inf, 0, np.inf], colors=drawing.CLASS_COLOURS, alpha=0.08)
    if log_odds.min() < 0 < log_odds.max():
        axes.contour(*grids, log_odds, [0], colors=drawing.INK, linewidths=1.2)
    keys = drawing.samples(axes, results, *samples.T)
    drawing.legend(figure, [*keys, (Line2D([], [], color=drawing.INK), "Boundary")])
    x, y = (f"{shorten(name, 20)}, log2 normalised count" for name in names)
    axes.set(xlabel=x, ylabel=y)
    return "A new sample is called by the side of the line that it falls on. The line was fitted to these samples."


def _surface(
    figure: Figure,
    results: ComparisonResults,
    names: list[str],
    grids: np.ndarray,
    chances: np.ndarray,
    samples: np.ndarray,
) -> str:
    axes: Any = figure.add_axes((0.05, 0.055, 0.9, 0.87), projection="3d", computed_zorder=False)
    # The gene that matters least points at the reader, and the one that matters most points up.
    unit, labels = (samples - grids[:, 0]) / np.ptp(grids, axis=1), results.comparison.labels.to_numpy()
    normal = np.linalg.lstsq(unit - unit.mean(axis=0), labels - labels.mean())[0]
    order = np.argsort(np.abs(normal))
    names, grids, samples = [names[axis] for axis in order], grids[order], samples[:, order]
    faces = zero_surface(_log_odds(chances).transpose(order))
    if len(faces):
        corners = grids[:, 0] + faces * (grids[:, 1] - grids[:, 0])
        look = {"facecolor": (0.42, 0.48, 0.55, 0.2), "edgecolor": (0.3, 0.35, 0.4, 0.25), "linewidth": 0.25}
        axes.add_collection3d(Poly3DCollection(corners, rasterized=True, **look))
    keys = drawing.samples(axes, results, *samples.T)
    drawing.legend(figure, [*keys, (Patch(color=drawing.GREY), "Boundary")])
    for axis, name, grid in zip("xyz", names, grids, strict=True):
        axes.set(**{f"{axis}label": shorten(name, 20), f"{axis}lim": grid[[0, -1]]})
        own = getattr(axes, f"{axis}axis")
        own.set_pane_color("#f3f5f8")
        own.labelpad = 1
    axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    axes.grid(False)
    axes.tick_params(pad=0)
    axes.set_box_aspect((1, 1, 0.85), zoom=0.92)
    axes.view_init(*_clearest_view(normal[order]))
    return "Axes are log2 normalised counts. A new sample is called by the side of the surface that it falls on."


def _log_odds(chances: np.ndarray) -> np.ndarray:
    """Smoother than the probability, so a coarse grid places the boundary well."""
    clipped = chances.astype(float).clip(1e-7, 1 - 1e-7)
    return np.log(clipped / (1 - clipped))


def _clearest_view(normal: np.ndarray) -> tuple[float, float]:
    """An elevation and azimuth that show all three axes, and look nearly along a plane with this normal."""

    def obliqueness(view: tuple[float, float]) -> float:
        elevation, azimuth = np.radians(view)
        sight = [np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)]
        # Exactly edge-on, a surface would look like a line.
        return abs(abs(normal @ sight) - 0.15 * np.linalg.norm(normal))

    return min(product([14, 22, 30], [-30, -20, 20, 30, 150, 160, 200, 210]), key=obliqueness)
