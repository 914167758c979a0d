"""The section on a second cohort, and what that does to the findings of the others."""

from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from genesynergy.report import obc, pea
from genesynergy.report.parts import Card, Column, Finding, Section, Status, Table, link, say
from genesynergy.report.words import count, interval, sentences, series
from genesynergy.results import ComparisonResults
from genesynergy.validation.stage import Validation
from genesynergy.validation.verdicts import VERDICTS

NOUNS = {"de": "gene", "pea": "gene–pathway test", "obc": "set"}
# Chance puts a few samples outside what a classifier has seen. A quarter points to another scale or kind of sample.
MANY_OUTSIDE = 0.25
VERDICT_COLUMNS = [
    Column("p_value", "p, one-sided", "p", shown=False),
    Column("fdr", "FDR", "p"),
    Column("verdict", "Verdict"),
    Column("meaning", "Meaning", "long", shown=False),
    Column("reason", "Why not measured", "long", shown=False),
]


def tried(results: ComparisonResults, sections: list[Section]) -> list[Section]:
    """The sections, followed by that of any second cohort. None is called found if it did not hold there."""
    second = results.validation
    if second is None:
        return sections
    failed = [stage for stage, table in second.tables.items() if len(table) and not _holds(stage, table)]
    tempered = [
        replace(
            own, finding=own.finding._replace(status="caution", caveat=sentences(own.finding.caveat, _doubt(own.key)))
        )
        if own.key in failed and own.finding.hits
        else own
        for own in sections
    ]
    return [*tempered, _section(results, second, bool(failed))]


def _holds(stage: str, table: pd.DataFrame) -> bool:
    """Whether the best set held, or at least half of the other findings."""
    return (table["verdict"][: 1 if stage == "obc" else None] == "held").mean() >= 0.5


def _doubt(stage: str) -> str:
    return f"{'It was not' if stage == 'obc' else 'Under half were'} confirmed in the second cohort."


def _section(results: ComparisonResults, second: Validation, failed: bool) -> Section:
    cohort, check = second.cohort, second.cohort.comparison.check
    (control, case), (controls, cases) = cohort.comparison.design.classes, cohort.comparison.design.sizes
    outside = second.obc["outside"].iloc[0] if len(second.obc) else 0
    caveat = sentences(
        f"{outside:.0%} of its samples lie outside what that set has seen." if outside >= MANY_OUTSIDE else "",
        "The cohorts may share subjects." if cohort.doubts else "",
    )
    trust = [*cohort.doubts, *(concern.sentence for concern in check.concerns if concern.samples)]
    if outside >= MANY_OUTSIDE:
        trust.append(
            "Where many samples lie outside, the cohorts may be on different scales. A high AUC then says that the "
            "genes still rank the samples, though the classifier's boundary does not carry over."
        )
    held = int(second.summary["held"].sum())
    status: Status = "nothing" if not held else "caution" if failed or caveat else "found"
    return Section(
        "validation",
        "Second cohort",
        Finding(status, _headline(results, second), sentences(*trust), hits=held, caveat=caveat),
        f"Each finding was tested again in {count(cases, 'sample')} of “{case}” and {controls:,} of “{control}”, which "
        "had no part in any choice.",
        cohort.notes + second.notes,
        tables=[_summary(second), *_tables(results, second)],
    )


def _headline(results: ComparisonResults, second: Validation) -> Markup:
    rows = second.summary.loc[["de", "pea"]].query("findings > 0")
    held = series(f"{row['held']:,} of {count(row['findings'], NOUNS[stage])}" for stage, row in rows.iterrows())
    said = f"{held} held" if held else "there was no gene to test"
    if refuted := rows["refuted"].sum():
        said += f", and {count(refuted, 'was', 'were')} refuted"
    samples = count(len(second.cohort.comparison.labels), "other sample")
    headline = say("In {}, {}.", samples, link(results, said, "validation"))
    if second.obc.empty:
        return headline
    best = second.obc.iloc[0]
    outcome = "held" if best["verdict"] == "held" else f"was {best['verdict']}"
    error = "" if pd.isna(best["error"]) else f": it miscalled {interval(best)}"
    return say("{} The best set {}.", headline, link(results, outcome + error, "obc", 1))


def _summary(second: Validation) -> Table:
    rows = second.summary.query("findings > 0")
    rows = rows.assign(kind=[f"{NOUNS[stage].capitalize()}s" for stage in rows.index])
    columns = [Column("kind", "Findings"), Column("findings", "Number", "count")]
    columns += [Column(verdict, verdict.capitalize(), "count") for verdict in VERDICTS]
    columns += [Column("same_direction", "Same direction", "count")]
    meanings = (f"{verdict.capitalize()}: {text[0].lower()}{text[1:]}" for verdict, text in VERDICTS.items())
    return Table(
        "second", "Verdicts", sentences(*meanings, "Chance alone puts half in the same direction."), rows, columns
    )


def _tables(results: ComparisonResults, second: Validation) -> list[Table]:
    genes = [Column("gene", "Gene", "gene"), Column("validation_gene", "Its id there", shown=False)]
    genes += [Column("discovery_log2_fold_change", "log2 fold change, first", "two")]
    genes += [Column("log2_fold_change", "log2 fold change, second", "two")]
    genes += [Column("log2_fold_change_low", "90%: from", "two"), Column("log2_fold_change_high", "90%: to", "two")]

    keys, (control, case) = ["method", "pathway", "gene"], second.cohort.comparison.design.classes
    tests = second.pea.merge(pea.described(results)[[*keys, "row", "environment"]], "left", keys)
    tests["gene"] = tests["gene"].where(tests["environment"].isna())
    tests["way"] = tests["same_direction"].map({True: "same", False: "opposite"})
    pairs = [*pea.NAMES, Column("method", "Method"), Column("row", "Rank in the discovery", "count", shown=False)]
    pairs += [Column("way", "Direction")]
    pairs += [Column("slope_control", f"Slope in {control}", "two"), Column("slope_case", f"Slope in {case}", "two")]

    sets = [Column(obc.GENES, "Genes", "genes"), Column("discovery_error", "Error expected", "percent")]
    sets += [*obc.ERROR_COLUMNS, Column("auc", "AUC", "two"), Column("outside", "Samples outside", "percent")]
    sets += [Column(name, name.capitalize(), "percent", shown=False) for name in ("sensitivity", "specificity")]
    sets += [Column("subset_error", "Lowest error of a subset", "percent", shown=False)]
    sets += [Column("subset_auc", "Highest AUC of a subset", "two", shown=False)]
    unseen = (
        "A sample is outside if it is unlike all that the set's classifier has seen. A verdict is on the error alone."
    )
    return [
        _table("de", "Genes in the second cohort", "", second.de, genes, "gene"),
        _table("pea", "Gene–pathway tests in the second cohort", "", tests, pairs, "test"),
        _table("obc", "Sets in the second cohort", unseen, second.obc, sets, "set"),
    ]


def _table(stage: str, title: str, caption: str, rows: pd.DataFrame, columns: list[Column], opens: Card) -> Table:
    rows = rows.assign(meaning=rows["verdict"].map(VERDICTS))
    return Table(f"second-{stage}", title, caption, rows, columns + VERDICT_COLUMNS, f"validation/{stage}.tsv", opens)
