"""The look that all figures share. Margins are fixed, as a layout engine would draw each figure twice."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from genesynergy.report.words import shorten
from genesynergy.results import ComparisonResults

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, RED, GREEN, ORANGE, PURPLE = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7"
INK, MUTED, GREY = "#1d2733", "#5b6673", "#b4bcc5"
SERIES = [BLUE, ORANGE, GREEN, PURPLE, INK]
MARKERS = "o^sDv"
# By label: control, then case.
CLASS_COLOURS = [BLUE, RED]

# In inches. Two narrow figures fill a row of the page.
NARROW, WIDE = 4.7, 9.6
MOST_VECTOR_POINTS = 400

STYLE: Any = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9,
    "text.color": INK,
    # Names may hold a $.
    "text.parse_math": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1,
    "axes.formatter.useoffset": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "genesynergy",
}


@contextmanager
def style() -> Iterator[None]:
    """Make and render figures inside this. It sets aside the user's own matplotlibrc."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        # Text stays text in the SVG, so the viewer's fonts draw what matplotlib's lack.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def sheet(title: str, width: float = NARROW, height: float = 3.3) -> Figure:
    """A blank figure with a title."""
    figure = Figure((width, height))
    figure.set_label(title)
    figure.text(0.1 / width, 1 - 0.22 / height, shorten(title, int(12.5 * width)), size=10.5, weight="bold")
    return figure


def panels(
    figure: Figure,
    columns: int = 1,
    rows: int = 1,
    left: float = 0.68,
    right: float = 0.2,
    bottom: float = 0.52,
    top: float = 0.66,
) -> list[Axes]:
    """A grid of axes, row by row, with room for a legend above. Margins are in inches."""
    width, height = figure.get_size_inches()
    across, down = 0.8, 0.55
    each_width = (width - left - right - across * (columns - 1)) / columns
    each_height = (height - top - bottom - down * (rows - 1)) / rows
    grid = []
    for row, column in np.ndindex(rows, columns):
        x, y = left + column * (each_width + across), bottom + (rows - 1 - row) * (each_height + down)
        axes = figure.add_axes((x / width, y / height, each_width / width, each_height / height))
        # Ticks are most of the cost of a figure.
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        # Labels that place themselves measure every tick first.
        axes.xaxis.set_label_coords(0.5, -0.29 / each_height)
        axes.yaxis.set_label_coords((0.22 - min(left, across)) / each_width, 0.5)
        grid.append(axes)
    return grid


def chart(title: str, x: str, y: str) -> tuple[Figure, Axes]:
    """A narrow figure with one pair of axes."""
    figure = sheet(title)
    (axes,) = panels(figure)
    axes.set(xlabel=shorten(x, 60), ylabel=shorten(y, 40))
    return figure, axes


def ranking(
    title: str, x: str, names: Sequence[str], width: float = NARROW, bottom: float = 0.52
) -> tuple[Figure, Axes]:
    """A figure with a row for each name, the first at the top and at y = 0."""
    labels = [shorten(name, int(6.5 * width)) for name in names]
    figure = sheet(title, width, max(3.3 if width == NARROW else 2, 0.68 + bottom + 0.175 * len(names)))
    widths = (sum(0.088 if character.isupper() else 0.064 for character in label) for label in labels)
    (axes,) = panels(figure, left=0.3 + max(widths), bottom=bottom)
    axes.set(xlabel=x, yticks=[], ylim=(len(names) - 0.4, -0.6))
    # Plain text costs a third of a tick.
    for row, label in enumerate(labels):
        axes.text(-0.015, row, label, transform=axes.get_yaxis_transform(), ha="right", va="center")
    return figure, axes


def legend(figure: Figure, entries: Sequence[tuple[Any, str]]) -> None:
    """A row of keys under the title."""
    width, height = figure.get_size_inches()
    handles, labels = zip(*entries, strict=True)
    spacing = {"borderpad": 0, "borderaxespad": 0, "handlelength": 1.1, "handletextpad": 0.4, "columnspacing": 1.2}
    corner = (0.1 / width, 1 - 0.34 / height)
    keys = figure.legend(handles, labels, loc="upper left", bbox_to_anchor=corner, ncols=len(entries), **spacing)
    for key in keys.legend_handles:
        if isinstance(key, Line2D):
            key.set(markersize=5.5, alpha=1, rasterized=False)


def points(axes: Axes, *coordinates: ArrayLike, colour: str, marker: str = "o", size: float = 3, **more: Any) -> Artist:
    """A scatter, which becomes an image inside the SVG when it is dense."""
    look: Any = {"color": colour, "markersize": size, "markeredgewidth": 0, "alpha": 0.75} | more
    return axes.plot(*coordinates, marker, rasterized=np.size(coordinates[0]) > MOST_VECTOR_POINTS, **look)[0]


def samples(axes: Axes, results: ComparisonResults, *coordinates: ArrayLike) -> list[tuple[Artist, str]]:
    """A point for each sample, with its class's colour and shape. Returns the legend's entries."""
    labels = results.comparison.labels.to_numpy()
    size = float(np.interp(len(labels), [20, 200, 2000], [7, 4.2, 2.2]))
    entries = {}
    # The smaller class goes on top.
    for label in np.argsort(-np.bincount(labels), kind="stable").tolist():
        own = [np.asarray(values)[labels == label] for values in coordinates]
        drawn = points(axes, *own, colour=CLASS_COLOURS[label], marker=MARKERS[label], size=size, clip_on=False)
        entries[label] = (drawn, f"{shorten(results.design.classes[label], 20)} ({len(own[0]):,})")
    return [entries[0], entries[1]]


def name_points(axes: Axes, x: ArrayLike, y: ArrayLike, names: Sequence[str]) -> None:
    """Write each name beside its point, unless it would cover an earlier one."""
    (left, right), (low, high) = axes.get_xlim(), axes.get_ylim()
    backing = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5}
    taken: list[tuple[float, float, float]] = []
    for point_x, point_y, name in zip(np.asarray(x), np.asarray(y), names, strict=True):
        text = shorten(name, 16)
        across, up, length = (point_x - left) / (right - left), (point_y - low) / (high - low), 0.02 * len(text)
        side = 1 if across + length < 1 else -1
        start = across if side > 0 else across - length
        if all(abs(up - row) > 0.055 or start > end or start + length < begin for begin, end, row in taken):
            taken.append((start, start + length, up))
            place: Any = {"ha": "left" if side > 0 else "right", "va": "center", "textcoords": "offset points"}
            axes.annotate(text, (point_x, point_y), (4.5 * side, 0), size=7.5, bbox=backing, **place)


def whole_ticks(axis: matplotlib.axis.Axis) -> None:
    axis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))


def log_scale(axes: Axes) -> None:
    """Make the y axis logarithmic, with labels that need no maths typesetting."""
    axes.set_yscale("log")
    axes.minorticks_off()
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:,.0f}" if 1 <= value < 1e6 else f"{value:.0g}")


def render(figure: Figure, simulated: bool) -> bytes:
    """The figure as SVG. One of a simulated study says so, wherever it is copied to."""
    if simulated:
        figure.text(0.1 / figure.get_figwidth(), 0.012, "Simulated data", size=7, color=MUTED, style="italic")
    svg = BytesIO()
    figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    return svg.getvalue()
