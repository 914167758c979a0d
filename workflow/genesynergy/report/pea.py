"""The section on gene × pathway interactions."""

import pandas as pd
from markupsafe import Markup

from genesynergy.pea.table import DRIVERS, REASONS
from genesynergy.report import pea_figures
from genesynergy.report.parts import Column, Finding, Plot, Section, Table, checks, link, say
from genesynergy.report.pathways import labels
from genesynergy.report.pea_figures import PAPER_FDR
from genesynergy.report.words import (
    FDR,
    adjustment,
    count,
    neglect,
    probability,
    sentences,
    series,
    shorten,
    unadjusted,
)
from genesynergy.results import ComparisonResults

TITLE = "Gene × pathway interactions"
TOP_HITS = 4
MANY_TESTS = 200
# For a whole page. A test takes about 30 bytes.
MOST_TESTS = 200_000
# The two tests that may speak for the section.
QUESTIONS = {
    "interaction": "whether a gene changes a pathway's link to the outcome",
    "coupling": "whether a gene follows a pathway differently in the two groups",
}
EVIDENCE = {
    "interaction": "Its evidence comes only from samples whose group is in doubt, so it has none once the genes "
    "separate the groups.",
    "coupling": "It looks within each group, so a gene that separates the groups can still be tested.",
}
# The others speak only where those did not run, in this order.
CAVEATS = {
    "lrt": "The likelihood-ratio test gives too many hits when a pathway has many genes for the samples, or when an "
    "effect is curved, so its FDR may not hold.",
    "published": "The published test also responds to a gene's own effect, so a hit may be no interaction at all.",
}
NAMES = [
    Column("gene", "Gene", "gene"),
    Column("environment", "Column of the sheet"),
    Column("pathway", "Pathway", "pathway"),
]


def section(results: ComparisonResults) -> Section:
    found = results.interactions
    if results.pea["p_value"].isna().all():
        reason = found.skipped or "No test gave a p-value. " + " ".join(found.notes)
        headline = link(results, "Interactions were not tested.", "pea")
        too_few = min(results.design.sizes) < results.config["pea"]["min_class_size"]
        finding = Finding("skipped", headline, reason, _cure(results), caveat="That takes more samples." * too_few)
        return Section("pea", TITLE, finding, scope=reason)

    every = described(results)
    methods, speaking = _by_method(every)
    n_genes = results.pea["gene"][results.pea["kind"] == "gene"].nunique()
    asked = (f"“{name}” asks {QUESTIONS[name]}. {EVIDENCE[name]}" for name in QUESTIONS if name in set(every["method"]))
    return Section(
        "pea",
        TITLE,
        _finding(results, methods, speaking),
        sentences(
            f"This step (PEA) tested {series([count(n_genes, 'gene'), *found.environment])} against "
            f"{count(results.pea['pathway'].nunique(), 'pathway')}.",
            *(f"The test of {text}" for text in asked),
        ),
        found.notes,
        [
            *(_table(results, str(method), own) for method, own in every.groupby("method", sort=False)),
            _tally_table(results, pd.concat(methods.values())),
            *(_sharing_table(method, shared_genes(own), found.environment.columns) for method, own in methods.items()),
        ],
        _scope(results),
    )


def plots(results: ComparisonResults) -> list[Plot]:
    if results.pea["p_value"].isna().all():
        return []
    methods, speaking = _by_method(described(results))
    leaders = _leaders(speaking)
    return [
        *pea_figures.interactions(results, leaders.head(TOP_HITS) if len(leaders) else speaking.head(1)),
        *checks(
            pea_figures.qq(methods),
            *(pea_figures.hits_by_pathway(hits_per_pathway(own)) for own in methods.values()),
            *(pea_figures.sharing(own, genes) for own in methods.values() if len(genes := shared_genes(own))),
        ),
    ]


def _by_method(tests: pd.DataFrame) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """Each method's tests that have a p-value, and those that speak for the section, best first."""
    tests = tests.dropna(subset="p_value")
    methods = {method: own for method in QUESTIONS | CAVEATS if len(own := tests[tests["method"] == method])}
    speaking = tests[tests["method"].isin(methods.keys() & QUESTIONS or list(methods)[:1])]
    return methods, speaking.sort_values("p_value", kind="stable")


def described(results: ComparisonResults) -> pd.DataFrame:
    """The tests with their pathway's `label`, their `row` within their method's table, and any `environment`."""
    tests, is_gene = results.pea, results.pea["kind"] == "gene"
    return tests.assign(
        label=tests["pathway"].map(labels(results.pathways).set_axis(results.pathways["pathway"])),
        symbol=tests["symbol"].fillna(tests["gene"]),
        row=tests.groupby("method").cumcount() + 1,
        environment=tests["gene"].mask(is_gene),
    )


def _leaders(tests: pd.DataFrame) -> pd.DataFrame:
    """The first hit of each finding. A hit of a method that has no findings stands alone."""
    hits = tests[tests["fdr"] < FDR]
    return hits[hits["finding"].isna() | ~hits["finding"].duplicated()]


def hits_per_pathway(tests: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 2: for each method and pathway, how many tests there are and how many pass each cut-off."""
    passes = tests[["method", "pathway", "label"]].assign(
        tested=1, nominal=tests["p_value"] < 0.05, within=tests["fdr_pathway"] < PAPER_FDR, overall=tests["fdr"] < FDR
    )
    tally = passes.groupby(["method", "pathway", "label"], sort=False).sum().reset_index()
    return tally.assign(chance=0.05 * tally["tested"])


def shared_genes(tests: pd.DataFrame) -> pd.DataFrame:
    """The genes that pass the paper's FDR in several pathways, those in the most first. `tests` are one method's."""
    hits = tests[tests["fdr_pathway"] < PAPER_FDR]
    genes = hits.groupby("gene", sort=False).agg(
        symbol=("symbol", "first"), pathways=("label", "size"), names=("label", "; ".join), p_value=("p_value", "min")
    )
    return genes[genes["pathways"] > 1].sort_values("pathways", ascending=False, kind="stable")


def _table(results: ComparisonResults, method: str, tests: pd.DataFrame) -> Table:
    (control, case), config = results.design.classes, results.config
    most = MOST_TESTS // len(config["comparisons"]) // len(config["pea"]["methods"])
    left_out = ""
    if len(tests) > most:
        left_out = (
            f"The page has room for only the {most:,} best of these {len(tests):,} tests, so searching, sorting and "
            "saving leave out the rest. They are all in pea.tsv."
        )
    tests, is_hit = tests.head(most), tests["fdr"].head(most) < FDR
    tests = tests.assign(
        gene=tests["gene"].where(tests["environment"].isna()),
        called=is_hit.map({True: "yes"}),
        why=tests["status"].map(REASONS),
        **{driver: tests[driver].where(tests["drivers"].notna()) for driver in DRIVERS},
    )
    columns = [*NAMES, Column("p_value", "p", "p"), Column("fdr", "FDR", "p"), Column("called", "Passes", shown=False)]
    columns += [Column("fdr_pathway", "FDR in pathway", "p", shown=method not in QUESTIONS)]
    columns += [Column("direction", "Direction", shown=method != "coupling")]
    columns += [Column("slope_control", f"Slope in {control}", "two"), Column("slope_case", f"Slope in {case}", "two")]
    columns += [Column(DRIVERS, "Driving members", "gene list"), Column("finding", "Finding", "count")]
    columns += [Column("why", "Why it has no p-value", "long", shown=bool(tests["why"].notna().mean() > 0.5))]
    captions = {
        "interaction": f"Positive means that the pathway raises the odds of {case} more where the gene is high.",
        "coupling": "A slope is the gene's change in log2 expression for one SD of the pathway's score.",
    }
    caption = (captions | CAVEATS)[method]
    if tests["finding"].notna().any():
        caption += " Hits that rest on the same pattern in the samples are one finding."
    views = {"One test of each finding": tests["row"].isin(_leaders(tests)["row"])} if method in QUESTIONS else {}
    views[f"FDR < {FDR}"] = is_hit
    return Table(method, f"Tests by the “{method}” method", caption, tests, columns, "pea.tsv", "test", views, left_out)


def _scope(results: ComparisonResults) -> str:
    chosen = {"de": "genes that differ between the groups", "all": "expressed genes"}
    genes = chosen.get(str(results.config["pea"]["genes"]), "the genes that the config lists")
    return f"Only {genes} are tested, each against the selected pathways that do not hold it."


def _cure(results: ComparisonResults) -> str:
    settings, design = results.config["pea"], results.design
    cures = []
    if not settings["methods"]:
        cures.append("Add `interaction` and `coupling` to `pea.methods`.")
    if min(design.sizes) < settings["min_class_size"]:
        cures.append(f"The test needs at least {settings['min_class_size']} samples in each group.")
    if results.selection.skipped:
        cures.append("See Pathways for why none was selected.")
    elif settings["genes"] == "de" and not results.de["is_de"].any():
        cures.append("Set `pea.genes` to `all`, or to a list of genes.")
    return " ".join(cures) or "Give `pea.genes` expressed genes from outside the pathways, or use fewer covariates."


def _finding(results: ComparisonResults, methods: dict[str, pd.DataFrame], tests: pd.DataFrame) -> Finding:
    """`tests` are those that speak for the section."""
    best, leaders, evidence = tests.iloc[0], _leaders(tests), results.interactions.evidence
    is_trusted = best["method"] in QUESTIONS
    trust = [
        *(_evidence(methods, str(method), row) for method, row in evidence.iterrows()),
        _own_share(tests),
        "" if is_trusted else CAVEATS[best["method"]],
        *(
            f"The `{other}` method gives {count(number, 'hit')}. {CAVEATS[other]}"
            for other, own in methods.items()
            if other in CAVEATS and other != best["method"] and (number := (own["fdr"] < FDR).sum())
        ),
    ]
    if leaders.empty:
        return _no_finding(results, tests, sentences(*trust))

    n_hits = len(tests[tests["fdr"] < FDR].drop_duplicates(["gene", "pathway"]))
    pairs = count(n_hits, "pair of a gene and a pathway passes", "pairs of a gene and a pathway pass")
    number = link(results, pairs, "pea")
    grouped = f", as {count(len(leaders), 'finding')}" if len(leaders) < n_hits else ""
    return Finding(
        "found" if is_trusted and not unadjusted(results, "pea") else "caution",
        say("{} (FDR &lt; {}){}. {}", number, FDR, grouped, _in_words(results, leaders.iloc[0], n_hits > 1)),
        sentences(
            "A hit is a pattern in these samples, and does not show a mechanism.", *trust, adjustment(results, "pea")
        ),
        "" if is_trusted else "Add `interaction` to `pea.methods` to test the interaction itself.",
        len(leaders),
        sentences("" if is_trusted else "This test also passes pairs that do not interact.", neglect(results, "pea")),
    )


def _no_finding(results: ComparisonResults, tests: pd.DataFrame, trust: str) -> Finding:
    best, enough = tests.iloc[0], results.interactions.evidence["enough"]
    answered = ", and ".join(QUESTIONS[name] for name in enough.index if enough[name])
    lacking = ", or ".join(QUESTIONS[name] for name in enough.index if not enough[name])
    number = link(results, f"None of {count(len(tests), 'test')}", "pea")
    headline = say("{} passes FDR &lt; {}.{}", number, FDR, answered and f" They asked {answered}.")
    nearest = f"The nearest is {best['symbol']} with “{shorten(best['label'], 80)}” (FDR {probability(best['fdr'])})."
    weak = "Interactions take many more samples to show than differences in single genes do."
    if len(tests) >= MANY_TESTS and (share := (tests["p_value"] < 0.05).mean()) < 0.02:
        weak = (
            f"Only {share:.1%} of the tests have p < 0.05, where chance gives 5%. So they have little power on these "
            "data, and finding nothing says little."
        )
    caveat = lacking and f"There was too little evidence to ask {lacking}."
    return Finding("nothing", headline, sentences(nearest, weak, trust), _advice(results, tests), 0, caveat)


def _in_words(results: ComparisonResults, hit: pd.Series, is_one_of_many: bool) -> Markup:
    (control, case), gene, pathway = results.design.classes, hit["symbol"], f"“{shorten(hit['label'], 60)}”"
    said = f"{gene} with {pathway}"
    if hit["method"] == "coupling":
        ways = (case, control) if hit["direction"] == "positive" else (control, case)
        said = f"{gene} rises with {pathway} more, or falls less, in {ways[0]} than in {ways[1]}"
    elif hit["method"] == "interaction" and hit["direction"] in ("positive", "negative"):
        said = f"{pathway} points more to {case if hit['direction'] == 'positive' else control} where {gene} is high"
    return say("{}{}.", "Most clearly, " if is_one_of_many else "", link(results, said, hit["method"], hit["row"]))


def _evidence(methods: dict[str, pd.DataFrame], method: str, evidence: pd.Series) -> str:
    n_hits = (methods[method]["fdr"] < FDR).sum() if method in methods else 0
    said = f"gave {count(n_hits, 'hit')} in {count(int(evidence['answered']), 'test')}"
    if evidence["enough"]:
        return f"The test of {method} had the evidence to answer, and {said}."
    return f"The test of {method} had too little evidence, so a lack of hits says nothing. It {said}."


def _own_share(tests: pd.DataFrame) -> str:
    shares = tests.groupby("pathway")["own_share"].first().dropna()
    if shares.empty:
        return ""
    low, high = f"{shares.min():.0%}", f"{shares.max():.0%}"
    return (
        "The tests use only what is a pathway's own, and not shared with factors that move the whole study: "
        f"{high if low == high else f'from {low} to {high}'} of its score."
    )


def _advice(results: ComparisonResults, tests: pd.DataFrame) -> str:
    advice = "More samples help most."
    if len(tests) >= MANY_TESTS:
        advice += " A short list in `pea.genes` or `pathways.select`, chosen beforehand, lowers the bar for each test."
    if results.config["pea"]["genes"] == "de":
        advice += " Set `pea.genes` to `all` to reach genes with no effect of their own."
    return advice


def _tally_table(results: ComparisonResults, tests: pd.DataFrame) -> Table:
    tally = hits_per_pathway(tests).join(results.pathways.set_index("pathway")["size"], on="pathway")
    tally = tally.join(tests.groupby(["method", "pathway"])["own_share"].first(), on=["method", "pathway"])
    columns = [Column("pathway", "Pathway", "pathway"), Column("method", "Method"), Column("size", "Members", "count")]
    columns += [Column("own_share", "Own share of its score", "percent"), Column("tested", "Tests", "count")]
    columns += [Column("nominal", "p < 0.05", "count"), Column("chance", "Expected by chance", "count")]
    columns += [Column("within", f"FDR in pathway < {PAPER_FDR}", "count"), Column("overall", f"FDR < {FDR}", "count")]
    caption = "The PEA paper counts genes at p < 0.05, and at a lenient FDR within each pathway."
    return Table("tally", "Hits per pathway", caption, tally, columns, opens="pathway")


def _sharing_table(method: str, genes: pd.DataFrame, environment: pd.Index) -> Table:
    columns = [Column("gene", "Gene", "gene"), Column("environment", "Column of the sheet")]
    columns += [
        Column("pathways", "Pathways", "count"),
        Column("p_value", "Best p", "p"),
        Column("names", "Which", "long"),
    ]
    caption = f"Genes at the lenient FDR < {PAPER_FDR} within two or more pathways."
    title = f"Genes shared between pathways, by the “{method}” method"
    genes = genes.reset_index().assign(environment=genes.index.where(genes.index.isin(environment)))
    return Table(f"shared-{method}", title, caption, genes, columns, "pea.tsv", "gene")
