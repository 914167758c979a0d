"""The section on a comparison's samples."""

from itertools import groupby, islice

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from genesynergy.quality.result import SampleCheck
from genesynergy.report import drawing
from genesynergy.report.parts import Column, Finding, Plot, Section, Table, link, say
from genesynergy.report.words import count, sentences, series, shorten
from genesynergy.results import ComparisonResults

PCA_GENES = 500
SMALL_CLASS = 10
MOST_NAMED_SAMPLES = 24
# A clinical sheet can have dozens of columns that follow the class. The summary and the figures keep to the strongest.
MOST_OF_A_KIND, MOST_COLUMN_PLOTS = 3, 6
# A hidden factor that differs between the groups at this level is not recommended as a covariate.
FACTOR_LEVEL = 0.05
HEADINGS = {
    "duplicate": "Copies",
    "sex_mismatch": "Wrong sex",
    "both_sexes": "Both sexes",
    "other_class": "Like the other group",
    "shallow": "Few reads",
    "outlier": "Outlying",
    "confounded": "Tells the group",
    "follows_class": "Follows the group",
    "depth": "Unequal depth",
    "follows_component": "Follows a component",
    "hidden_factor": "Hidden factor",
}


def section(results: ComparisonResults) -> Section:
    design, comparison, check = results.design, results.comparison, results.comparison.check
    return Section(
        "data",
        "The samples",
        _finding(results),
        f"Of {count(len(comparison.genes), 'gene')} in the counts, {comparison.counts.shape[1]:,} are expressed "
        "in these samples. Every step uses only those.",
        design.notes + check.notes,
        [*_check_tables(check), _sample_table(results), _absent_table(results)],
    )


def plots(results: ComparisonResults) -> list[Plot]:
    comparison, check = results.comparison, results.comparison.check
    return [
        _libraries(results, comparison.libraries),
        _pca(results, *principal_components(comparison.log_cpm)),
        *(
            _covariate(results, check.columns[name], number, found.sentence)
            for number, (name, found) in enumerate(islice(check.confounders.items(), MOST_COLUMN_PLOTS), 1)
        ),
        *([_factors(results)] if len(check.factor_table) else []),
    ]


def _sample_table(results: ComparisonResults) -> Table:
    comparison, check = results.comparison, results.comparison.check
    scores, shares = principal_components(comparison.log_cpm)
    samples = comparison.libraries.join(check.samples).assign(pc1=scores[:, 0], pc2=scores[:, 1])
    samples["group"] = [results.design.classes[label] for label in samples["label"]]
    samples["millions"] = samples["library_size"] / 1e6
    samples["factor"] = check.factors.iloc[:, 0] if len(check.factor_table) else np.nan
    samples["flags"] = [
        ", ".join(HEADINGS[kind] for kind in own.split(";") if kind) or None for own in samples["flags"]
    ]
    columns = [Column("sample", "Sample"), Column("group", "Group"), Column("millions", "Million reads", "two")]
    columns += [Column("tmm_factor", "TMM factor", "three")]
    columns += [Column(f"pc{number}", f"PC{number} ({share:.0%})", "two") for number, share in enumerate(shares, 1)]
    columns += [Column("factor", "Hidden factor 1", "two", shown=False), Column("distance", "Distance", "two")]
    columns += [Column("inferred_sex", "Sex by reads"), Column("flags", "Flags")]
    columns += [Column(f"sheet {name}", name, shown=False) for name in comparison.sheet]
    samples = samples.join(comparison.sheet.add_prefix("sheet ")).sort_values("flags", key=pd.isna, kind="stable")
    caption = "Flagged samples come first. The distance from the sample's group is 1 for a typical sample."
    return Table("samples", "Samples", caption, samples.reset_index(names="sample"), columns, "samples.tsv", "sample")


def _absent_table(results: ComparisonResults) -> Table:
    design = results.design
    summed = {row: f"summed into {name}" for name, rows in design.summed.items() for row in rows if row != name}
    rows = pd.DataFrame((design.dropped | summed).items(), columns=["sample", "reason"])
    title = "Samples that were dropped" + " or summed" * bool(summed)
    return Table("absent", title, "", rows, [Column("sample", "Sample"), Column("reason", "Why", "long")])


def principal_components(log_cpm: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The first two components of the most variable genes: scores (samples × 2), and their shares of the variance."""
    values = log_cpm.to_numpy()
    values = values[:, np.argsort(-values.var(axis=0), kind="stable")[:PCA_GENES]].astype(float)
    # A column of zeros gives a single gene a second component.
    centred = np.pad(values - values.mean(axis=0), [(0, 0), (0, 1)])
    # The smaller of the two Gram matrices is several times quicker than an SVD.
    is_wide = len(centred) < centred.shape[1]
    variances, vectors = np.linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
    variances, vectors = variances[::-1].clip(0), vectors[:, :-3:-1]
    scores = vectors * np.sqrt(variances[:2]) if is_wide else centred @ vectors
    return scores, variances[:2] / max(variances.sum(), 1e-300)


def _finding(results: ComparisonResults) -> Finding:
    design, (control, case) = results.design, results.design.classes
    check = results.comparison.check
    compared = link(results, f"{design.sizes[1]:,} samples of “{case}”", "data")
    dropped = f"; {count(len(design.dropped), 'other was', 'others were')} dropped" if design.dropped else ""
    headline = say(
        "{} were compared with {:,} of “{}”{}. {}", compared, design.sizes[0], control, dropped, _in_brief(check)
    )
    new = (each for each in check.concerns if each.kind != "follows_component" or each.column not in check.confounders)
    kinds = (islice(alike, MOST_OF_A_KIND) for _, alike in groupby(new, lambda each: each.kind))
    doubts = [each.sentence for alike in kinds for each in alike]
    if rest := len(check.concerns) - len(doubts):
        doubts.append(f"The table has {count(rest, 'more finding')} on the sheet's columns.")
    caveat = "With so few, only large effects can show." if min(design.sizes) < SMALL_CLASS else ""
    if caveat:
        doubts.append("With so few samples only large effects can be found, and one odd sample can sway a result.")
    return Finding("caution" if doubts else "found", headline, " ".join(doubts), _advice(results), caveat=caveat)


def _in_brief(check: SampleCheck) -> str:
    if not check.concerns:
        return "The check of the samples found nothing amiss."
    kinds = {each.kind for each in check.concerns}
    differences = [*(f"“{name}”" for name in check.confounders), *["sequencing depth"] * ("depth" in kinds)]
    return sentences(
        f"The check flags {count(len(check.flagged), 'sample')}, still in use." if check.flagged else "",
        f"The groups also differ in {series(differences, 3)}." if differences else "",
        "Something besides the groups moves many genes." if kinds & {"hidden_factor", "follows_component"} else "",
    )


def _advice(results: ComparisonResults) -> str:
    check, advice = results.comparison.check, []
    if check.flagged:
        advice.append("Look up the flagged samples in your records, and correct or remove their rows of the sheet.")
    following = (each.column for each in check.concerns if each.kind in ("follows_class", "follows_component"))
    usable = set(following) & set(results.comparison.sheet) - set(results.design.samples)
    if usable - {each.column for each in check.concerns if each.kind == "confounded"}:
        advice.append(
            "Add a column to `covariates` if it is a nuisance, such as batch, age or sex, but not if it measures the "
            "condition itself."
        )
    alike = (check.factor_table["class_p_value"] > FACTOR_LEVEL).cummin().sum()
    if alike > len(check.adjusted.columns) and any(each.kind == "hidden_factor" for each in check.concerns):
        advice.append(f"Set `quality.hidden_factors` to {alike} to see the genes and pathways with less of that noise.")
    return " ".join(advice)


def _check_tables(check: SampleCheck) -> list[Table]:
    concerns = pd.DataFrame([(HEADINGS[each.kind], each.sentence) for each in check.concerns], columns=["kind", "text"])
    factors = check.factor_table.assign(
        factor=range(1, len(check.factor_table) + 1),
        share=100 * check.factor_table["share"],
        adjusted=np.where(check.factor_table["adjusted"], "yes", "no"),
    )
    return [
        Table(
            "concerns",
            "What the check found",
            "",
            concerns,
            [Column("kind", "Concern"), Column("text", "Finding", "long")],
        ),
        Table(
            "factors",
            "Hidden factors",
            "Each moves many genes together, apart from the group and the covariates. One that differs between the "
            "groups may be a batch, or the biology of the condition itself.",
            factors,
            [
                Column("factor", "Factor", "count"),
                Column("share", "Variance (%)", "count"),
                Column("class_p_value", "P, between the groups", "p"),
                Column("adjusted", "In DE and pathways"),
            ],
        ),
    ]


def _factors(results: ComparisonResults) -> Plot:
    check = results.comparison.check
    x, y = check.factors.iloc[:, 0], check.samples["distance"]
    name = f"Hidden factor 1 ({check.factor_table['share'].iloc[0]:.0%} of the variance)"
    figure, axes = drawing.chart("The first hidden factor", name, "Distance from the group")
    drawing.legend(figure, drawing.samples(axes, results, x, y))
    _name_flagged(axes, check, x, y)
    caption = (
        "A point is a sample, and flagged ones are named. Separate clusters along the factor suggest batches, and "
        "an even spread suggests RNA quality or the mix of cells."
    )
    return Plot("data_factors", figure, caption)


def _name_flagged(axes: Axes, check: SampleCheck, x: ArrayLike, y: ArrayLike, rest: bool = False) -> None:
    """Name the flagged samples, and where there is room the `rest`."""
    flagged = (check.samples["flags"] != "").to_numpy()
    rows = np.argsort(~flagged, kind="stable")[: None if rest else min(flagged.sum(), MOST_NAMED_SAMPLES)]
    drawing.name_points(axes, np.asarray(x)[rows], np.asarray(y)[rows], list(check.samples.index[rows]))


def _libraries(results: ComparisonResults, libraries: pd.DataFrame) -> Plot:
    figure, axes = drawing.chart("Library sizes and TMM factors", "Reads in expressed genes (millions)", "TMM factor")
    millions = libraries["library_size"] / 1e6
    axes.axhline(1, color=drawing.GREY, linewidth=0.8)
    drawing.legend(figure, drawing.samples(axes, results, millions, libraries["tmm_factor"]))
    axes.set_xlim(left=0)
    _name_flagged(axes, results.comparison.check, millions, libraries["tmm_factor"])
    caption = (
        "A point is a sample. A factor far from 1 means that a few genes take an unusual share of its reads. "
        "Normalisation corrects for that and for depth, but a sample with very few reads stays noisy."
    )
    return Plot("data_libraries", figure, caption)


def _pca(results: ComparisonResults, scores: np.ndarray, shares: np.ndarray) -> Plot:
    names = [f"PC{number} ({share:.0%} of the variance)" for number, share in enumerate(shares, 1)]
    figure, axes = drawing.chart("Principal components", *names)
    drawing.legend(figure, drawing.samples(axes, results, *scores.T))
    _name_flagged(axes, results.comparison.check, scores[:, 0], scores[:, 1], len(scores) <= MOST_NAMED_SAMPLES)
    caption = (
        f"From the log CPM of the {PCA_GENES} most variable genes, or of all if fewer. A lone point may "
        "be a failed sample, and clusters that cut across the groups may be batches."
    )
    return Plot("data_pca", figure, caption)


def _covariate(results: ComparisonResults, values: pd.Series, number: int, sentence: str) -> Plot:
    name = str(values.name)
    title, groups = (
        f"{shorten(name, 30)} in each group",
        [values[results.comparison.labels == label].dropna() for label in (0, 1)],
    )
    if pd.api.types.is_numeric_dtype(values):
        figure, axes = drawing.chart(title, name, "Samples (% of the group)")
        edges = np.histogram_bin_edges(values.dropna(), 15)
        keys = [
            axes.stairs(100 * np.histogram(own, edges)[0] / len(own), edges, fill=True, color=colour, alpha=0.55)
            for own, colour in zip(groups, drawing.CLASS_COLOURS, strict=True)
        ]
        caption = sentence
    else:
        levels = values.value_counts().index
        shown = levels[:12]
        figure, axes = drawing.ranking(title, "Samples (% of the group)", list(map(str, shown)))
        keys = [
            axes.barh(np.arange(len(shown)) + shift, 100 * own.value_counts()[shown] / len(own), 0.38, color=colour)[0]
            for own, colour, shift in zip(groups, drawing.CLASS_COLOURS, (-0.2, 0.2), strict=True)
        ]
        caption = sentence + (f" Not shown: {series(map(str, levels[12:]))}." if len(levels) > 12 else "")
    drawing.legend(figure, [(key, shorten(group, 25)) for key, group in zip(keys, results.design.classes, strict=True)])
    return Plot(f"data_covariate-{number}", figure, caption)
