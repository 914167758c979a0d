"""The section on pathways."""

import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from genesynergy.numerics.fdr import benjamini_hochberg
from genesynergy.report import drawing
from genesynergy.report.parts import WAYS, Column, Finding, Plot, Section, Table, called, checks, directions, link, say
from genesynergy.report.words import FDR, adjustment, count, neglect, series, shorten, unadjusted
from genesynergy.results import ComparisonResults
from genesynergy.settings import Settings

METHODS = {"gsea": "GSEA", "shift": "the shift test", "ease": "EASE", "subpaths": "sub-paths"}
TITLE = "Pathways"


def section(results: ComparisonResults) -> Section:
    selection, pathways, settings = results.selection, results.pathways.copy(), results.config["pathways"]
    if not selection.n_tested and selection.skipped:
        if results.config["gene_sets"]:
            advice = "Widen `pathways.min_size` and `pathways.max_size`, or add gene sets to `gene_sets`."
        else:
            advice = "Name some in `gene_sets`: `hallmark`, `reactome`, `go_bp` or a GMT file."
        finding = Finding("skipped", link(results, "Pathways were not tested.", "pathways"), selection.skipped, advice)
        return Section(
            "pathways", TITLE, finding, notes=selection.notes, scope=f"No pathway was tested. {selection.skipped}"
        )

    names, is_hit = _names(settings), pathways["fdr"] < hit_level(settings)
    pathways["label"] = labels(pathways)
    pathways["called"] = called(is_hit, pathways["nes"])
    pathways["went_on"] = pathways["selected"].map({True: "yes"}).astype(object)
    pathways.loc[pathways["duplicate_of"].notna(), "went_on"] = "no, repeats " + pathways["duplicate_of"].dropna()
    pathways["edge"] = pathways["pathway"]
    first, *others = settings["methods"]
    columns = [Column("pathway", "Pathway", "pathway"), Column("size", "Genes", "count"), Column("nes", "NES", "two")]
    columns += [Column("es", "Enrichment score", "three", shown=False), Column("p_value", "p", "p", shown=False)]
    columns += [Column("fdr", f"FDR, {names[first]}" if others else "FDR", "p")]
    columns += [Column(f"{method}_fdr", f"FDR, {names[method]}", "p") for method in others]
    columns += [Column("called", "Enriched", shown=False), Column("edge", "Leading genes", "edge")]
    columns += [Column("went_on", "Selected")]
    caption = (
        f"NES is the normalised enrichment score, and a positive one means higher in {results.design.classes[1]}. The "
        "leading genes add most to it. Filter by a gene's whole name to get every pathway that holds it."
    )
    if "gsea" in settings["methods"] and settings["gsea"]["test"] == "preranked":
        caption += " GSEA's FDR is given as 1 for a pathway that the test across samples does not confirm."
    views = {"Enriched pathways": is_hit} | {f"Pathways that are {way}": pathways["called"] == way for way in WAYS}
    views["Selected pathways"] = pathways["selected"]
    return Section(
        "pathways",
        TITLE,
        _finding(results, pathways),
        f"Enrichment asks whether a pathway's genes change together. {_choice(results)}",
        selection.notes,
        [Table("pathways", "Tested pathways", caption, pathways, columns, "pathways.tsv", "pathway", views)],
        f"Only gene sets with from {settings['min_size']:,} to {settings['max_size']:,} expressed genes are tested.",
    )


def plots(results: ComparisonResults) -> list[Plot]:
    if not results.selection.n_tested:
        return []
    pathways, settings = results.pathways.assign(label=labels(results.pathways)), results.config["pathways"]
    names = _names(settings)
    pathways["passed"] = [" + ".join(names[key] for key in keys.split(",") if key) for keys in pathways["passed"]]
    return [*_enrichment(results, pathways), *checks(*_agreement(pathways, settings["methods"]))]


def labels(pathways: pd.DataFrame) -> pd.Series:
    """Each row's pathway name, or its id where the name is missing or shared, as a GMT's description may be."""
    names = pathways.drop_duplicates("pathway")["name"]
    telling = pathways["name"].notna() & ~pathways["name"].isin(["", *names[names.duplicated()].dropna()])
    return pathways["name"].where(telling, pathways["pathway"]).astype(object)


def _names(settings: Settings) -> dict[str, str]:
    return METHODS | {"gsea": METHODS["shift"]} if settings["gsea"]["test"] == "shift" else METHODS


def hit_level(settings: Settings) -> float:
    """A pathway is a hit by its first method."""
    return min(FDR, settings[settings["methods"][0]]["fdr"])


def _confirmation(results: ComparisonResults, pathways: pd.DataFrame, level: float) -> str:
    """What the test across samples did to GSEA's list, which is the list that other tools would show."""
    settings = results.config["pathways"]
    if settings["methods"][0] != "gsea" or settings["gsea"]["test"] != "preranked":
        return ""
    kept = (pathways["fdr"] < level).sum()
    lost = (benjamini_hochberg(pathways["p_value"]) < level).sum() - kept
    said = "A test across samples confirms that the genes of each move with the class. " if kept else ""
    if lost:
        said += (
            f"GSEA alone would {'add' if kept else 'list'} {count(lost, 'pathway')} that the samples do not confirm. "
            "It lists pathways even when the labels are shuffled. "
        )
    return said


def _choice(results: ComparisonResults) -> str:
    selection, settings, n_selected = results.selection, results.config["pathways"], results.pathways["selected"].sum()
    if selection.skipped:
        return f"None was selected for the tests against genes. {selection.skipped}"
    chosen = f"{count(n_selected, 'pathway was', 'pathways were')} selected"
    if results.pea["p_value"].notna().any():
        chosen += " for the tests against genes"
    if settings["select"]:
        return f"{chosen} because the config names them, significant or not."
    if settings["require"] == "none":
        return f"{chosen} by rank, significant or not."
    return f"{chosen} for passing {settings['require']} of the methods."


def _finding(results: ComparisonResults, pathways: pd.DataFrame) -> Finding:
    selection, settings = results.selection, results.config["pathways"]
    first, tested = settings["methods"][0], count(selection.n_tested, "pathway")
    level, names = hit_level(settings), _names(settings)
    hits = pathways[pathways["fdr"] < level]
    cutoffs = series(
        f"{selection.n_passed[method]:,} by {names[method]} (FDR < {settings[method]['fdr']:g})"
        for method in settings["methods"]
    )
    trust = _confirmation(results, pathways, level)
    trust += f"Passing the config's cut-offs: {cutoffs}. "
    trust += adjustment(results, "pathways")
    advice = "" if not selection.skipped else "Set `pathways.require` to `none`, and the best go on whatever their FDR."
    if hits.empty:
        passes = any(selection.n_passed.values())
        none = link(results, f"None of {tested}", "pathways")
        headline = say("{} is shown to be enriched at FDR &lt; {:g}.", none, level)
        advice = advice or "A smaller collection in `gene_sets`, chosen beforehand, lowers the bar for each pathway."
        caveat = "Some pass a looser cut-off or a second test." if passes else ""
        return Finding("caution" if passes else "nothing", headline, trust, advice, 0, caveat)
    number = link(results, f"{len(hits):,} of {tested} {'is' if len(hits) == 1 else 'are'} enriched", "pathways")
    leaders = hits.assign(label=[f"“{shorten(name, 60)}”" for name in hits["label"]])
    overlap = "Pathways share genes, so several may tell one story. " if len(hits) > 1 else ""
    return Finding(
        "caution" if unadjusted(results, "pathways") else "found",
        say("{} (FDR &lt; {:g}): {}.", number, level, directions(results, "pathway", leaders, 1)),
        f"They are called by {names[first]}. {overlap}{trust}",
        advice,
        len(hits),
        neglect(results, "pathways"),
    )


def _enrichment(results: ComparisonResults, pathways: pd.DataFrame) -> list[Plot]:
    scored = pathways.dropna(subset="nes")
    shown = scored.loc[scored.index[:12].union(scored.index[scored["selected"]][:12])]
    if shown.empty:
        return []
    control, case = (shorten(name, 25) for name in results.design.classes)
    x = f"Normalised enrichment score (negative: higher in {control}; positive: higher in {case})"
    figure, axes = drawing.ranking("The best-ranked and the selected pathways", x, list(shown["label"]), drawing.WIDE)
    passed = np.array(shown["passed"] != "")
    axes.barh(range(len(shown)), shown["nes"], 0.68, color=np.where(passed, drawing.BLUE, drawing.GREY))
    axes.axvline(0, color=drawing.MUTED, linewidth=0.8)
    rows = np.flatnonzero(shown["selected"])
    tips = shown["nes"].to_numpy()[rows]
    marks = drawing.points(axes, tips + 0.03 * np.sign(tips) * shown["nes"].abs().max(), rows, colour=drawing.INK)
    marks.set(marker="D", markersize=4.5, alpha=1)
    keys = [(Patch(color=drawing.BLUE), "Passes a method's cut-off"), (Patch(color=drawing.GREY), "Passes none")]
    drawing.legend(figure, [*keys, (marks, "Selected")])
    caption = "A large score can come by chance, as a pathway's genes rise and fall together. The FDR allows for that."
    return [Plot("pathways_enrichment", figure, caption)]


def _agreement(pathways: pd.DataFrame, methods: list[str]) -> list[Plot]:
    combinations = pathways["passed"][pathways["passed"] != ""].value_counts()
    if len(methods) < 2 or combinations.empty:
        return []
    names = [name if "+" in name else f"{name} alone" for name in combinations.index]
    figure, axes = drawing.ranking("Agreement between the methods", "Pathways", names, drawing.WIDE)
    bars = axes.barh(range(len(names)), combinations, 0.68, color=drawing.BLUE)
    axes.bar_label(bars, fmt="{:,.0f}", padding=3)
    drawing.whole_ticks(axes.xaxis)
    caption = "Each pathway that passes a cut-off is counted once, under the methods that it passes."
    if "subpaths" in methods:
        caption += f" Sub-paths could test only the {pathways['subpaths_fdr'].count():,} that have a KEGG diagram."
    return [Plot("pathways_agreement", figure, caption)]
