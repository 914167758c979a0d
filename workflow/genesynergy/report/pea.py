"""The section on gene × pathway interactions."""

import pandas as pd

from genesynergy.report import pea_figures
from genesynergy.report.parts import Column, Finding, Section, Table, table
from genesynergy.report.pathways import labels
from genesynergy.report.pea_figures import PAPER_FDR
from genesynergy.report.words import FDR, adjustment, count, probability, series, shorten, unadjusted
from genesynergy.results import ComparisonResults

TITLE = "Gene × pathway interactions"
TOP_HITS = 4
MANY_TESTS = 200
# The order is that in which the methods are trusted to speak for the section.
CAVEATS = {
    "interaction": "The test allows for the gene's and the pathway's own effects. An interaction is a statistical "
    "pattern in these samples, and does not show a mechanism.",
    "coupling": "The test asks whether a gene follows the pathway differently in the two groups. That is a "
    "statistical pattern in these samples, and does not show a mechanism.",
    "lrt": "The likelihood-ratio test gives too many hits when a pathway has many genes for the samples, or when an "
    "effect is curved, so its FDR may not hold.",
    "published": "The published test also responds to a gene's own effect, so a hit may be no interaction at all.",
}
COLUMNS = [
    Column("symbol", "Gene"),
    Column("label", "Pathway", "long"),
    Column("p_value", "p", "p"),
    Column("fdr", "FDR", "p"),
    Column("fdr_pathway", "FDR in pathway", "p"),
    Column("direction", "Direction"),
    Column("drivers", "Driving members (z)", "long"),
]


def section(results: ComparisonResults) -> Section:
    found, tests = results.interactions, results.pea.dropna(subset="p_value")
    if tests.empty:
        reason = found.skipped or "No test gave a p-value. " + " ".join(found.notes)
        finding = Finding("skipped", f"Interactions were not tested. {reason}", advice=_cure(results))
        return Section("pea", TITLE, finding)

    pathways = results.pathways
    pathways = pathways.assign(label=labels(pathways)).set_index("pathway")
    tests = tests.assign(label=tests["pathway"].map(pathways["label"]), symbol=tests["symbol"].fillna(tests["gene"]))
    methods = {method: own for method in CAVEATS if len(own := tests[tests["method"] == method])}
    leading = next(iter(methods.values()))
    hits = leading[leading["fdr"] < FDR].head(TOP_HITS)
    tally = hits_per_pathway(tests).join(pathways[["label", "size"]], on="pathway")
    shared = {method: shared_genes(own) for method, own in methods.items()}
    n_genes = results.pea.query("kind == 'gene'")["gene"].nunique()
    return Section(
        "pea",
        TITLE,
        _finding(results, methods),
        "PEA asks whether a pathway's link to the outcome depends on the level of a gene outside it. It tested "
        f"{series([count(n_genes, 'gene'), *found.environment])} against "
        f"{count(results.pea['pathway'].nunique(), 'pathway')}.",
        found.notes,
        [
            pea_figures.qq(methods),
            *(pea_figures.hits_by_pathway(tally[tally["method"] == method]) for method in methods),
            *pea_figures.interactions(results, hits if len(hits) else leading.head(1)),
            *(pea_figures.sharing(methods[method], genes) for method, genes in shared.items() if len(genes)),
        ],
        [
            *(
                table(f"Tests by the “{method}” method", _caption(results, method), own, COLUMNS, "pea.tsv")
                for method, own in methods.items()
            ),
            _tally_table(tally),
            *(_sharing_table(method, genes) for method, genes in shared.items()),
        ],
    )


def hits_per_pathway(tests: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 2: for each method and pathway, how many tests there are and how many pass each cut-off."""
    passes = tests[["method", "pathway"]].assign(
        tested=1, nominal=tests["p_value"] < 0.05, within=tests["fdr_pathway"] < PAPER_FDR, overall=tests["fdr"] < FDR
    )
    tally = passes.groupby(["method", "pathway"], sort=False).sum().reset_index()
    return tally.assign(chance=0.05 * tally["tested"])


def shared_genes(tests: pd.DataFrame) -> pd.DataFrame:
    """The genes that pass the paper's FDR in several pathways, those in the most first. `tests` are one method's."""
    hits = tests[tests["fdr_pathway"] < PAPER_FDR]
    genes = hits.groupby("gene", sort=False).agg(
        symbol=("symbol", "first"), pathways=("label", "size"), names=("label", series), p_value=("p_value", "min")
    )
    return genes[genes["pathways"] > 1].sort_values("pathways", ascending=False, kind="stable")


def _caption(results: ComparisonResults, method: str) -> str:
    if method != "interaction":
        return CAVEATS[method]
    return (
        f"Positive means that the pathway raises the odds of {results.design.classes[1]} more where the gene is high. "
        "A member's z is that of its own interaction with the gene."
    )


def _cure(results: ComparisonResults) -> str:
    settings, design = results.config["pea"], results.design
    cures = []
    if not settings["methods"]:
        cures.append("Add `interaction` to `pea.methods`.")
    if min(design.sizes) < settings["min_class_size"]:
        cures.append(f"The test needs at least {settings['min_class_size']} samples in each group.")
    if results.selection.skipped:
        cures.append("See Pathways for why none was selected.")
    elif settings["genes"] == "de" and not results.de["is_de"].any():
        cures.append("Set `pea.genes` to `all`, or to a list of genes.")
    return " ".join(cures) or "Give `pea.genes` expressed genes from outside the pathways, or use fewer covariates."


def _finding(results: ComparisonResults, methods: dict[str, pd.DataFrame]) -> Finding:
    (method, tests), *others = methods.items()
    hits, best = tests[tests["fdr"] < FDR], tests.iloc[0]
    pair = f"{best['symbol']} with “{shorten(best['label'], 80)}” (FDR {probability(best['fdr'])})"
    second_opinions = [
        f"The `{other}` method gives {count(n_hits, 'hit')}. {CAVEATS[other]}"
        for other, own in others
        if (n_hits := (own["fdr"] < FDR).sum())
    ]
    if hits.empty:
        advice = "More samples help most."
        if len(tests) >= MANY_TESTS:
            advice += (
                " A short list in `pea.genes` or `pathways.select`, chosen beforehand, lowers the bar for each test."
            )
        if results.config["pea"]["genes"] == "de":
            advice += " Set `pea.genes` to `all` to reach genes with no effect of their own."
        weak = "Interactions take many more samples to show than differences in single genes do."
        if len(tests) >= MANY_TESTS and (share := (tests["p_value"] < 0.05).mean()) < 0.02:
            weak = (
                f"Only {share:.1%} of the tests have p < 0.05, where chance gives 5%. So the test has little power on "
                "these data, and finding nothing says little."
            )
        return Finding(
            "nothing",
            f"No interaction passes FDR < {FDR}, in {count(len(tests), 'test')}.",
            " ".join([f"The nearest is {pair}.", weak, *second_opinions]),
            advice,
            hits=0,
        )
    if method == "interaction":
        headline = f"{count(len(hits), 'interaction passes', 'interactions pass')} FDR < {FDR}"
    else:
        headline = f"{count(len(hits), 'pair passes', 'pairs pass')} the `{method}` test at FDR < {FDR}"
    return Finding(
        "found" if method == "interaction" and not unadjusted(results, "pea") else "caution",
        f"{headline}, in {count(len(tests), 'test')}. The strongest is {pair}.",
        " ".join([CAVEATS[method], adjustment(results, "pea"), *second_opinions]),
        "" if method == "interaction" else "Add `interaction` to `pea.methods` to test the interaction itself.",
        len(hits),
    )


def _tally_table(tally: pd.DataFrame) -> Table:
    columns = [Column("label", "Pathway", "long"), Column("method", "Method"), Column("size", "Members", "count")]
    columns += [Column("tested", "Tests", "count"), Column("nominal", "p < 0.05", "count")]
    columns += [Column("chance", "Expected by chance", "count")]
    columns += [Column("within", f"FDR in pathway < {PAPER_FDR}", "count"), Column("overall", f"FDR < {FDR}", "count")]
    caption = "The PEA paper counts genes at p < 0.05, and at a lenient FDR within each pathway."
    return table("Hits per pathway", caption, tally, columns, most=len(tally))


def _sharing_table(method: str, genes: pd.DataFrame) -> Table:
    columns = [Column("symbol", "Gene"), Column("pathways", "Pathways", "count"), Column("p_value", "Best p", "p")]
    caption = f"Genes at FDR < {PAPER_FDR} within two or more pathways."
    title = f"Genes shared between pathways, by the “{method}” method"
    return table(title, caption, genes, [*columns, Column("names", "Which", "long")], "pea.tsv")
