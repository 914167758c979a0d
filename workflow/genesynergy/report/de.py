"""The section on differential expression."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genesynergy.report import drawing
from genesynergy.report.parts import WAYS, Column, Finding, Plot, Section, Table, called, checks, directions, link, say
from genesynergy.report.words import adjustment, count, neglect, probability, sentences, shorten, unadjusted
from genesynergy.results import ComparisonResults

COLUMNS = [
    Column("gene", "Gene", "gene"),
    Column("base_mean", "Mean count", "count"),
    Column("log2_fold_change", "log2 fold change", "two"),
    Column("log2_fold_change_se", "Its standard error", "two", shown=False),
    Column("log2_fold_change_shrunk", "Shrunk", "two"),
    Column("p_value", "p", "p"),
    Column("fdr", "FDR", "p"),
    Column("called", "Differs"),
]


def section(results: ComparisonResults) -> Section:
    genes = _described(results.de)
    caption = (
        f"A positive fold change means higher in {results.design.classes[1]}. The shrunk one is drawn toward 0 as far "
        "as the evidence is weak. For a gene that was filtered out, use the search at the top of the page."
    )
    views = {"Genes that differ": genes["is_de"]} | {f"Genes that are {way}": genes["called"] == way for way in WAYS}
    return Section(
        "de",
        "Single genes",
        _finding(results, genes),
        "Differential expression (DE) asks of each gene, alone, whether its level differs between the groups.",
        results.differences.notes,
        [Table("de", "Expressed genes", caption, genes, COLUMNS, "de.tsv", "gene", views)],
    )


def plots(results: ComparisonResults) -> list[Plot]:
    genes, listed = _described(results.de), results.classifiers.listed
    flat = "With no differences the bars would lie along the dashed line. Genes that differ make a peak at the left."
    counts = [_histogram("de_p-values", "expressed gene", genes["p_value"], flat)]
    if (is_listed := genes["gene"].isin(listed.genes if listed else [])).any():
        counts.append(_histogram("de_listed", "listed gene", genes["p_value"][is_listed], "The genes of `obc.genes`."))
    if (is_candidate := genes["gene"].isin(results.classifiers.candidates)).any():
        chosen = "Candidates that were chosen for differing between the groups are bound to peak at the left."
        counts.append(_histogram("de_candidates", "OBC candidate", genes["p_value"][is_candidate], chosen))
    return [_volcano(results, genes), _ma(results, genes), *checks(*counts)]


def _described(de: pd.DataFrame) -> pd.DataFrame:
    return de.assign(label=de["symbol"].fillna(de["gene"]), called=called(de["is_de"], de["log2_fold_change"]))


def _finding(results: ComparisonResults, genes: pd.DataFrame) -> Finding:
    threshold, hits = results.config["de"]["fdr"], genes[genes["is_de"]]
    if hits.empty:
        best = genes.dropna(subset="fdr").head(1)
        nearest = "".join(f"The nearest is {row.label}, at FDR {probability(row.fdr)}. " for row in best.itertuples())
        return Finding(
            "nothing",
            say(
                "{} between the groups at FDR &lt; {:g}.", link(results, "No gene is shown to differ", "de"), threshold
            ),
            f"{nearest}Differences may exist that are too small for this many samples to show.",
            "Look in the principal components for a failed or mislabelled sample, or for a batch to add to "
            "`covariates`. A higher `de.fdr` gives more genes, with more false ones among them.",
            hits=0,
        )
    is_robust = results.config["de"]["test"] == "robust"
    trust = (
        f"At FDR < {threshold:g}, about {100 * threshold:g}% of such calls are expected to be false. "
        if is_robust
        else f"They have FDR < {threshold:g} by the plain Wald test, which outlying samples mislead, so more of them "
        "may be false than that says. "
    )
    number = link(results, count(len(hits), "gene differs", "genes differ"), "de")
    return Finding(
        "found" if is_robust and not unadjusted(results, "de") else "caution",
        say("{} (FDR &lt; {:g}): {}.", number, threshold, directions(results, "gene", hits, 2)),
        trust + adjustment(results, "de"),
        hits=len(hits),
        caveat=sentences("" if is_robust else "Outlying samples can mislead this test.", neglect(results, "de")),
    )


def _by_direction(results: ComparisonResults, genes: pd.DataFrame, figure: Figure, axes: Axes, x: str, y: str) -> None:
    case, higher = shorten(results.design.classes[1], 14), genes["log2_fold_change"] > 0
    kinds = [
        (genes[~genes["is_de"]], drawing.GREY, "Not DE"),
        (genes[genes["is_de"] & ~higher], drawing.BLUE, f"Lower in {case}"),
        (genes[genes["is_de"] & higher], drawing.RED, f"Higher in {case}"),
    ]
    drawing.legend(figure, [(drawing.points(axes, own[x], own[y], colour=colour), name) for own, colour, name in kinds])


def _volcano(results: ComparisonResults, genes: pd.DataFrame) -> Plot:
    figure, axes = drawing.chart("Volcano plot", "log2 fold change", "−log10 p")
    genes = genes.assign(height=-np.log10(genes["p_value"].clip(lower=1e-300)))
    _by_direction(results, genes, figure, axes, "log2_fold_change", "height")
    best = genes[genes["is_de"]].head(10)
    drawing.name_points(axes, best["log2_fold_change"], best["height"], list(best["label"]))
    return Plot("de_volcano", figure, "A point is a gene. The higher it lies, the surer the difference.")


def _ma(results: ComparisonResults, genes: pd.DataFrame) -> Plot:
    figure, axes = drawing.chart("MA plot", "log10 mean count", "log2 fold change")
    genes = genes.assign(level=np.log10(genes["base_mean"].clip(lower=0.01)))
    _by_direction(results, genes, figure, axes, "level", "log2_fold_change")
    axes.axhline(0, color=drawing.MUTED, linewidth=0.8)
    return Plot("de_ma", figure, "The bulk of genes should lie along 0 at every level of expression.")


def _histogram(name: str, noun: str, p_values: pd.Series, caption: str) -> Plot:
    figure, axes = drawing.chart(f"DE p-values of {count(p_values.count(), noun)}", "p", "Genes")
    heights, edges = np.histogram(p_values.dropna(), 20, (0, 1))
    axes.stairs(heights, edges, fill=True, color=drawing.BLUE, alpha=0.8)
    axes.axhline(heights.mean(), color=drawing.INK, linewidth=0.8, linestyle="--")
    axes.set_xlim(0, 1)
    drawing.whole_ticks(axes.yaxis)
    return Plot(name, figure, caption)
