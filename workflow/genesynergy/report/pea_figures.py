"""The figures on gene × pathway interactions."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.special import expit

from genesynergy.pea import pathway_score
from genesynergy.pea.lrt import logistic
from genesynergy.pea.table import DRIVERS
from genesynergy.report import drawing
from genesynergy.report.parts import Plot, link, say
from genesynergy.report.words import FDR, probability, shorten
from genesynergy.results import ComparisonResults

# The paper's cut-off, for the FDR within a pathway.
PAPER_FDR = 0.2
MOST_PATHWAYS = 12
MOST_GENES = 30


def qq(methods: dict[str, pd.DataFrame]) -> Plot:
    """`methods` has each method's tests, best first."""
    figure, axes = drawing.chart("QQ plot of all tests", "Expected −log10 p", "Observed −log10 p")
    keys = []
    for (method, tests), colour, marker in zip(methods.items(), drawing.SERIES, drawing.MARKERS, strict=False):
        # Ranks that are evenly spaced on the axis keep every point of the tail, and thin the rest.
        ranks = np.unique(np.geomspace(1, len(tests), 250).round().astype(int))
        observed = -np.log10(tests["p_value"].to_numpy()[ranks - 1].clip(1e-300))
        expected = -np.log10(ranks / (len(tests) + 1))
        keys.append((drawing.points(axes, expected, observed, colour=colour, marker=marker, size=4), method))
    axes.axline((0, 0), slope=1, color=drawing.MUTED, linewidth=0.8, linestyle="--")
    drawing.legend(figure, keys)
    caption = (
        "With nothing to find, the points follow the dashed line. Hits rise above it at the right. A curve that is "
        "above it all the way points to something that many genes share, such as a batch. One below it means a "
        "cautious test."
    )
    if "published" in methods:
        caption += " The genes' own effects lift the published method's curve."
    return Plot("pea_qq", figure, caption)


def hits_by_pathway(tally: pd.DataFrame) -> Plot:
    """`tally` is one method's rows of `hits_per_pathway`."""
    method = tally["method"].iloc[0]
    shown = tally.sort_values("nominal", ascending=False, kind="stable").head(MOST_PATHWAYS)
    figure, axes = drawing.ranking(f"Hits per pathway, by the “{method}” method", "Genes", list(shown["label"]))
    rows = range(len(shown))
    keys = [
        (axes.barh(rows, shown["nominal"], 0.68, color=drawing.GREY)[0], "p < 0.05"),
        (axes.barh(rows, shown["within"], 0.34, color=drawing.BLUE)[0], f"FDR in pathway < {PAPER_FDR}"),
        (axes.plot(shown["chance"], rows, "|", color=drawing.INK, markersize=10)[0], "Expected by chance"),
    ]
    drawing.legend(figure, keys)
    drawing.whole_ticks(axes.xaxis)
    axes.set_xlim(0, max(axes.get_xlim()[1], 2))
    caption = "One test in 20 has p < 0.05 by chance alone."
    if len(shown) < len(tally):
        caption += f" These are the {len(shown)} of {len(tally):,} pathways with the most."
    return Plot(f"pea_hits-{method}", figure, caption)


def sharing(tests: pd.DataFrame, genes: pd.DataFrame) -> Plot:
    """`tests` are one method's, and `genes` its `shared_genes`."""
    method, shown = tests["method"].iloc[0], genes.head(MOST_GENES)
    hits = tests[tests["gene"].isin(shown.index) & (tests["fdr_pathway"] < PAPER_FDR)]
    pathways = hits["label"].value_counts().index[:MOST_PATHWAYS]
    hits = hits[hits["label"].isin(pathways)]
    title = f"Genes in several pathways, by the “{method}” method"
    width = drawing.WIDE if len(shown) > 10 else drawing.NARROW
    figure, axes = drawing.ranking(title, "", list(pathways), width, bottom=0.9)
    axes.set_xticks(range(len(shown)), [shorten(symbol, 15) for symbol in shown["symbol"]], rotation=50, ha="right")
    axes.tick_params(axis="x", labelcolor=drawing.INK, labelsize=8, labelrotation_mode="anchor")
    axes.set_xlim(-0.6, len(shown) - 0.4)
    axes.grid(color="#edf0f3")
    axes.hlines(range(len(pathways)), *axes.get_xlim(), color="#edf0f3", linewidth=0.8, zorder=0)
    keys = []
    for own, colour, size, name in [
        (hits[hits["fdr"] < FDR], drawing.BLUE, 8, f"FDR < {FDR} over all tests"),
        (hits[hits["fdr"] >= FDR], drawing.ORANGE, 5, f"Only FDR < {PAPER_FDR} within the pathway"),
    ]:
        x, y = shown.index.get_indexer(own["gene"]), pathways.get_indexer(own["label"])
        keys.append((drawing.points(axes, x, y, colour=colour, size=size, alpha=1), name))
    drawing.legend(figure, keys)
    caption = "Pathways that share members, or that rise and fall together, are bound to share hits."
    if len(shown) < len(genes):
        caption += f" These are the {len(shown)} of {len(genes):,} shared genes that are in the most pathways."
    return Plot(f"pea_shared-{method}", figure, caption)


def scores(results: ComparisonResults) -> dict[str, np.ndarray]:
    """Each tested pathway's own score, or its ordinary one if only the other methods ran."""
    own, members = (
        results.interactions.scores,
        results.selection.members.groupby("pathway")["gene"],
    )
    return {
        name: own[name].to_numpy()
        if name in own
        else pathway_score(results.comparison.log_cpm[members.get_group(name)])
        for name in results.pea["pathway"].unique()
    }


def factor_basis(results: ComparisonResults) -> np.ndarray:
    """Orthonormal columns, samples × vectors, that span what the study-wide factors explain within each class."""
    factors, labels = (
        results.interactions.factors,
        results.comparison.labels.to_numpy(),
    )
    centred = (factors - factors.groupby(labels).transform("mean")).to_numpy(float)
    vectors, sizes, _ = np.linalg.svd(
        np.hstack([centred * (labels == own)[:, None] for own in (0, 1)]), full_matrices=False
    )
    return vectors[:, sizes > 1e-8]


def interactions(results: ComparisonResults, hits: pd.DataFrame) -> Iterator[Plot]:
    """A picture of each hit, beside its driving members."""
    every_score, explained = scores(results), set()
    for number, hit in enumerate(hits.to_dict("records"), 1):
        figure = drawing.sheet(f"{shorten(hit['symbol'], 18)} × {hit['label']}")
        drivers = {hit[key]: hit[f"{key}_z"] for key in DRIVERS if pd.notna(hit[key])}
        (axes,) = drawing.panels(figure, right=1.55 if drivers else 0.2)
        draw = _coupling if hit["method"] == "coupling" else _interaction
        keys, how = draw(axes, results, hit, every_score[hit["pathway"]])
        drawing.legend(figure, keys)
        caption = f"By “{hit['method']}”, p = {probability(hit['p_value'])}, FDR {probability(hit['fdr'])}"
        caption += ". " if hit["fdr"] < FDR else ": the best test, and not significant. "
        caption += "" if how in explained else how
        explained.add(how)
        if drivers:
            _drivers(drawing.panels(figure, left=drawing.NARROW - 1.25)[0], results, drivers)
            caption += "Bars are the members that show it most strongly. "
        card = link(results, "Name its samples.", hit["method"], hit["row"])
        yield Plot(f"pea_top-{number}", figure, say("{}{}", caption, card))


def _level(results: ComparisonResults, hit: dict[Any, Any]) -> pd.Series:
    return (results.comparison.log_cpm if hit["kind"] == "gene" else results.interactions.environment)[hit["gene"]]


def _coupling(axes: Axes, results: ComparisonResults, hit: dict[Any, Any], score: np.ndarray) -> tuple[list, str]:
    """The gene against the pathway's score, with each class's slope. Returns the legend's entries and a caption."""
    level, labels = _level(results, hit).to_numpy(float), results.comparison.labels.to_numpy()
    if hit["kind"] == "gene":
        basis = factor_basis(results)
        level = level - basis @ (basis.T @ level)
    axes.set(xlabel="Pathway score", ylabel=shorten(hit["symbol"], 24) + ", log2(CPM + 1)" * (hit["kind"] == "gene"))
    for label, slope in enumerate([hit["slope_control"], hit["slope_case"]]):
        own = (labels == label) & ~np.isnan(level)
        ends = np.array([score[own].min(), score[own].max()])
        axes.plot(ends, level[own].mean() + slope * (ends - score[own].mean()), color=drawing.CLASS_COLOURS[label])
    how = (
        "Lines of different slope are a change of coupling. Any study-wide factors are taken out of the gene. The "
        "slopes also allow for any covariates and pairs, so the points may not lie along them. "
    )
    return drawing.samples(axes, results, score, level), how


def _interaction(axes: Axes, results: ComparisonResults, hit: dict[Any, Any], score: np.ndarray) -> tuple[list, str]:
    """The outcome against the pathway's score, where the gene is low and where it is high. Returns the same."""
    labels, case = results.comparison.labels.to_numpy(), shorten(results.design.classes[1], 18)
    axes.set(xlabel="Pathway score", ylabel=f"Share of samples that are {case}", yticks=[0, 0.5, 1])
    halves, names = _halves(results, hit)
    keys = [(_outcome(axes, score[own], labels[own], side), names[side]) for side, own in enumerate(halves)]
    return keys, (
        "Curves of different slope are an interaction; a shift alone is the gene's own effect. The score rises with "
        "the pathway's expression, and the gene is split at its median. Ticks are samples, points are quarters of "
        "them, and curves are logistic fits without covariates. "
    )


def logistic_curve(score: np.ndarray, labels: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """P(case) along `grid`, by logistic regression on the score. A slight ridge keeps separated classes finite."""
    fit = logistic(labels.astype(float), np.column_stack([np.ones_like(score), score]), ridge=0.05 / len(score))
    return expit(np.polyval(fit.coefficients[::-1], grid))


def _halves(results: ComparisonResults, hit: dict[Any, Any]) -> tuple[list[np.ndarray], list[str]]:
    """Which samples have a low and a high level of the gene or environment, and the names of those halves."""
    name, level = shorten(hit["symbol"], 16), _level(results, hit)
    names = [f"Low {name}", f"High {name}"]
    if hit["kind"] != "gene" and level.nunique() == 2:
        as_typed = results.comparison.sheet.loc[level.index].get(hit["gene"], level)
        names = [f"{name}: {shorten(str(as_typed[sample]), 12)}" for sample in (level.idxmin(), level.idxmax())]
    # With many ties, the median may be the largest value.
    high = (level > level.median()) | (level == level.max())
    return [(level.notna() & ~high).to_numpy(), high.to_numpy()], names


def _outcome(axes: Axes, score: np.ndarray, labels: np.ndarray, side: int) -> Any:
    colour, marker = [drawing.INK, drawing.ORANGE][side], drawing.MARKERS[side]
    rug = np.where(labels, 1.05 + 0.05 * side, -0.1 + 0.05 * side)
    drawing.points(axes, score, rug, colour=colour, marker="|", size=5, markeredgewidth=0.7)
    quarters = [rows for rows in np.array_split(np.argsort(score), 4) if len(rows)]
    shares = [[values[rows].mean() for rows in quarters] for values in (score, labels)]
    drawing.points(axes, *shares, colour=colour, marker=marker, size=6, alpha=1)
    grid = np.linspace(score.min(), score.max(), 60)
    return axes.plot(grid, logistic_curve(score, labels, grid), color=colour, linestyle=["--", "-"][side])[0]


def _drivers(axes: Axes, results: ComparisonResults, drivers: dict[str, float]) -> None:
    scores = list(drivers.values())
    axes.barh(range(len(scores)), scores, 0.3, color=drawing.MUTED)
    for row, gene in enumerate(drivers):
        axes.text(0, row - 0.24, shorten(results.symbol(gene), 15), transform=axes.get_yaxis_transform(), size=8)
    axes.set(xlabel="Member's z", yticks=[], ylim=(len(DRIVERS) - 0.5, -0.7))
    axes.locator_params(axis="x", nbins=3)
    axes.spines["left"].set_visible(False)
