"""The section on sets of genes that classify together."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from genesynergy.obc.search.sets import LARGEST_SIZE
from genesynergy.obc.stage import own_covariates
from genesynergy.report import boundaries, obc_figures
from genesynergy.report.obc_figures import members, set_noun
from genesynergy.report.parts import Column, Finding, Plot, Section, Status, Table, checks, link, say
from genesynergy.report.words import (
    FDR,
    adjustment,
    count,
    interval,
    neglect,
    percent,
    probability,
    sentences,
    series,
)
from genesynergy.results import ComparisonResults

TITLE = "Genes that classify together"
# The kinds of set whose genes do more together than their own shares add up to.
SYNERGY = ["synergy", "rewired"]
GENES = [f"gene_{place + 1}" for place in range(LARGEST_SIZE)]
ERROR_COLUMNS = [
    Column("error", "Error", "percent"),
    Column("error_low", "90%: from", "percent"),
    Column("error_high", "90%: to", "percent"),
]
COLUMNS = [
    Column(GENES, "Genes", "genes"),
    *ERROR_COLUMNS,
    Column("kind", "Kind"),
    Column("delta", "Δ", "three"),
    Column("delta_p_value", "p, each gene adds", "p", shown=False),
    Column("delta_fdr", "FDR, each gene adds", "p"),
    Column("fdr", "FDR, beats chance", "p"),
    Column("family", "Family", "count"),
    Column("bee", "BEE", "three", shown=False),
    Column("spread", "± √BEEMSE", "three", shown=False),
    Column("miscalled_controls", "Controls miscalled", "count", shown=False),
    Column("miscalled_cases", "Cases miscalled", "count", shown=False),
    Column("best_de", "Lowest DE p of its genes", "p", shown=False),
    Column("settled", "Converged"),
]
CAPTION = (
    "The error is the share of new samples that a set is expected to miscall, with both groups counted equally, so "
    "guessing gives 50%. Δ is how much lower the model's own estimate (BEE) is than for the set's best subset. A set "
    "is “unproven” unless each of its genes is shown to add something. It is then “additive” if each adds its own "
    "share, “synergy” if together they add more, and “rewired” if their correlation differs between the groups. "
    "Near-copies share a family. These are the sets that were refined, and obc_all/ has the rest."
)


def section(results: ComparisonResults) -> Section:
    search, sets = results.classifiers, results.obc
    if sets.empty:
        finding = Finding("skipped", link(results, "No set of genes was scored.", "obc"), str(search.skipped))
        return Section(
            "obc",
            TITLE,
            finding,
            notes=search.notes,
            tables=_predictions(results),
            scope=f"No set was scored. {search.skipped}",
        )

    sets = _described(results, sets)
    screened = series(count(number, set_noun(size)) for size, number in search.n_screened.items() if number)
    candidates = count(len(search.candidates), "candidate gene")
    introduction = (
        "Optimal Bayesian classification (OBC) asks how well a few genes tell the groups apart when they are read "
        f"together. It searched {screened} of {candidates}."
    )
    if search.n_folds:
        introduction += (
            f" The whole search was repeated {count(search.n_folds, 'time')} without some samples, and tried on "
            "those. So the errors allow for the luck of the best sets."
        )
    return Section(
        "obc",
        TITLE,
        _finding(results, sets),
        introduction,
        search.notes,
        [
            Table("obc", "The best sets", CAPTION, sets, COLUMNS, "obc.tsv", "set", _views(sets)),
            _baselines(results, sets),
            *_predictions(results),
        ],
        f"Sets were made from {candidates}, and it is not one of those.",
    )


def plots(results: ComparisonResults) -> list[Plot]:
    if results.obc.empty:
        return []
    sets, errors = _described(results, results.obc), obc_figures.errors(results.classifiers.histogram)
    return [
        *boundaries.plots(results, sets),
        *obc_figures.recurring(results, sets),
        *checks(errors, obc_figures.uncertainty(sets), *obc_figures.gains(sets), obc_figures.convergence(sets)),
    ]


def _described(results: ComparisonResults, sets: pd.DataFrame) -> pd.DataFrame:
    """The sets with their genes in words, and `hidden` for those in which no gene is DE."""
    called, genes = set(results.de["gene"][results.de["is_de"]]), members(sets)
    return sets.assign(
        row=range(1, len(sets) + 1),
        genes=[" + ".join(map(results.symbol, own)) for own in genes],
        best_de=sets.filter(regex=r"^de_p_\d+$").min(axis=1),
        hidden=[len(own) > 1 and called.isdisjoint(own) for own in genes],
        spread=np.sqrt(sets["bee_mse"]),
        settled=None if sets["converged"].all() else np.where(sets["converged"], "yes", "no"),
    )


def _leaders(sets: pd.DataFrame, among: pd.Series) -> pd.Series:
    """Whether each set is the first of its family `among` some."""
    return among & ~sets["family"].where(among).duplicated()


def _synergistic(sets: pd.DataFrame) -> pd.Series:
    return sets["kind"].isin(SYNERGY) & (sets["delta_fdr"] < FDR)


def _views(sets: pd.DataFrame) -> dict[str, pd.Series]:
    return {
        "One set of each family": ~sets["family"].duplicated(),
        "Synergy, one set of each family": _leaders(sets, _synergistic(sets)),
        "Each gene adds something": sets["delta_fdr"] < FDR,
        "No gene differs alone": sets["hidden"],
    } | {f"{set_noun(size).capitalize()}s": sets["size"] == size for size in sorted(set(sets["size"]))}


def _baselines(results: ComparisonResults, sets: pd.DataFrame) -> Table:
    others = results.classifiers.baselines.dropna(subset="error")
    rows = [{"model": f"the best set, {sets['genes'].iloc[0]}", **sets.iloc[0]}] * bool(len(others))
    for row in others.to_dict("records"):
        one = f"the best single gene, {results.symbol(row['gene'])}"
        rows.append(row | {"model": one if row["model"] == "best gene" else "a model of all genes"})
    rows += [{"model": "guessing", "error": 0.5}] * bool(rows)
    caption = "All were cross-validated on the same samples. Errors whose intervals overlap widely may not differ."
    columns = [Column("model", "Classifier", "long"), *ERROR_COLUMNS]
    return Table("baselines", "The best set beside other ways", caption, pd.DataFrame(rows), columns)


def _predictions(results: ComparisonResults) -> list[Table]:
    rows = results.obc_predictions
    if rows is None or rows.empty:
        return []
    genes, classes = " + ".join(map(results.symbol, rows["genes"].iloc[0].split(", "))), results.design.classes
    caption = f"They were called by {genes}."
    if outside := rows["outside"].sum():
        caption += f" {outside:,} of the {len(rows):,} lie outside what it has seen, so do not trust those calls."
    rows = rows.assign(group=rows["label"].map(classes.__getitem__), outside=rows["outside"].map({True: "yes"}))
    columns = [Column("sample", "Sample"), Column("group", "Call")]
    columns += [Column("probability", f"Probability of {classes[1]}", "two"), Column("outside", "Outside")]
    return [Table("predictions", "New samples", caption, rows, columns, "obc_predictions.tsv")]


def _finding(results: ComparisonResults, sets: pd.DataFrame) -> Finding:
    search, hits, doubts = results.classifiers, sets[sets["fdr"] < FDR], _doubts(results, sets)
    best = sets.iloc[0]
    claim = say("{} {}", _claim(results, best), _synergy(results, sets))
    if search.min_fdr is None:
        trust = f"No labels were shuffled, so no FDR says whether a set does better than chance. {doubts}"
        return Finding(
            "caution", claim, trust, "Set `obc.shuffles` to 100 or more.", caveat="No set was tested against chance."
        )

    if hits.empty:
        advice = "A short list in `obc.genes`, chosen beforehand, leaves less room for luck."
        headline = say("{} (FDR &lt; {}).", link(results, "No set is shown to beat chance", "obc"), FDR)
        if search.min_fdr >= FDR:
            headline = say(
                "With so few ways to shuffle the groups, {}.", link(results, "no set can beat chance", "obc")
            )
            advice = "Treat the best sets as leads to test on more samples."
            if search.n_shuffles == results.config["obc"]["shuffles"]:
                advice = "Set `obc.shuffles` to 100 or more."
            elif results.covariates("obc"):
                advice += " Fewer `obc.covariates` allow more shuffles."
        trust = say("{} But the lowest FDR is {}. {}", _claim(results, best), probability(sets["fdr"].min()), doubts)
        return Finding("nothing", say("{} {}", headline, _synergy(results, sets)), trust, advice, hits=0)

    n_families = hits["family"].nunique()
    trust = (
        f"{len(hits):,} of the {count(len(sets), 'listed set')}, in {count(n_families, 'family', 'families')}, beat "
        f"shuffled labels at FDR < {FDR}. One strong gene carries any set that it is in, so that does not show that "
        f"genes cooperate. {doubts}"
    )
    caveat = sentences(
        "That may be no better than guessing." if best["error_high"] >= 0.5 else "",
        "" if best["converged"] else "Its estimate did not settle.",
        neglect(results, "obc"),
    )
    doubtful = caveat or pd.isna(best["error"]) or results.config["obc"]["prior"] == "paper"
    status: Status = "caution" if doubtful else "found"
    return Finding(status, claim, trust, hits=n_families, caveat=caveat)


def _claim(results: ComparisonResults, best: pd.Series) -> Markup:
    name = link(results, best["genes"], "obc", best["row"])
    if pd.isna(best["error"]):
        return say("The best set is {}. It was not cross-validated, so its error on new samples is unknown.", name)
    errors = results.classifiers.baselines.set_index("model")["error"].dropna()
    names = {"best gene": "the best single gene", "all genes": "all genes together"}
    others = [f"{percent(error)} for {names[str(model)]}" for model, error in errors.items()]
    against = link(results, series([*others, "50% for guessing"]), "obc")
    return say("By cross-validation, {} should miscall {} of new samples, against {}.", name, interval(best), against)


def _synergy(results: ComparisonResults, sets: pd.DataFrame) -> Markup:
    leaders = sets[_leaders(sets, _synergistic(sets))]
    if leaders.empty:
        untested = sets["delta_fdr"].isna().all()
        return link(results, "Synergy was not tested." if untested else "No synergy was shown.", "obc")
    best = leaders.iloc[0]
    return say(
        "Synergy, where genes do more together than apart, was shown {} {}{}.",
        "for" if len(leaders) == 1 else f"in {len(leaders):,} families of sets, led by",
        link(results, best["genes"], "obc", best["row"]),
        ", of which no gene differs alone" if best["hidden"] else "",
    )


def _doubts(results: ComparisonResults, sets: pd.DataFrame) -> str:
    """What holds the errors and FDRs back, whatever they are."""
    search, settings, doubts = results.classifiers, results.config["obc"], [adjustment(results, "obc")]
    if sets["error"].isna().all():
        doubts.append(
            "The best of many sets owes much to luck, so expect more errors on new samples than its BEE says."
        )
    else:
        doubts.append("The errors hold for new samples like these. Another laboratory's may differ.")
    if len(own_covariates(results.comparison, settings).columns):
        doubts.append("They are the errors among samples that are alike in the covariates.")
    if settings["prior"] == "paper":
        doubts.append("The paper's prior makes BEEs too low: even with shuffled labels, sets can seem near perfect.")
    if settings["prediction_depth"] == "per_class" or settings["normalisation"] == "raw":
        doubts.append("With these settings, a difference in sequencing depth alone also separates the groups.")
    if search.min_fdr is not None and search.min_fdr > 0.01:
        doubts.append(f"No FDR can be below {probability(search.min_fdr)} with {count(search.n_shuffles, 'shuffle')}.")
    if unsettled := (~sets["converged"]).sum():
        doubts.append(f"For {count(unsettled, 'set')} the sampler did not converge, and the table marks them.")
    return sentences(*doubts)
