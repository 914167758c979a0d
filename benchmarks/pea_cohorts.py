"""PEA on real cohorts: its hits, those of random gene sets, and whether the best tests hold in other samples.

Each cohort goes through `analyse` with default settings and GO's biological processes; GSE68086 has the settings of
`config/gse68086.yaml`. Hits are the tests at FDR 0.05. For `random sets`, each selected pathway's members are replaced
by as many random expressed genes. `no factors` repeats that with the study-wide factors left in the score.

For the second table, a cohort is split at random into halves, four times, with pairs kept together. The same genes and
pathways are tested in one half. Its hits, and its 20 best tests whether or not they are hits, are then retested in the
other half with the same score. A sign is kept half of the time by chance. The last rows retest a whole liver cohort's
best tests in the other liver cohort.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.data import folder
from benchmarks.pathways_common import NO_PEA_OR_OBC
from benchmarks.pea_readings import papers_study
from genesynergy import analyse
from genesynergy.pea import findings, stage
from genesynergy.pea.retest import retest

SPLITS, BEST = 4, 20
LIVER = {"column": "class", "case": "NASH", "control": "NAFL"}
COMPARISONS = {
    "liver_govaere": LIVER,
    "liver_kozumi": LIVER | {"covariates": ["age", "sex"]},
    "kidney_paired": {"column": "class", "case": "tumour", "control": "normal", "subject": "patient"},
    "colon": {"column": "MSI", "case": "MSIH", "control": ["MSS", "MSIL"]},
}


def cohorts():
    yield "GSE68086", papers_study(pea={}, obc=NO_PEA_OR_OBC["obc"])
    for name, own in COMPARISONS.items():
        files = {"counts": "counts.tsv.gz", "samples": "samples.tsv"}
        paths = {key: str(folder() / "cohorts" / name / file) for key, file in files.items()}
        yield name, analyse(**paths, comparisons={name: own}, gene_sets=["go_bp"], obc=NO_PEA_OR_OBC["obc"])[name]


def tested(results, comparison, members, factors=True):
    plan = stage.plan(comparison, members, results.de, results.config)
    plan.factors = plan.factors if factors else {}
    tests = stage.run(plan, comparison.log_cpm, results.config)
    return stage.gather(plan, tests, comparison.genes["symbol"], comparison.log_cpm)


def counts(random, name, results):
    found, members, comparison = results.interactions, results.selection.members, results.comparison
    genes = [
        random.choice(comparison.log_cpm.columns, size, replace=False)
        for size in members["pathway"].value_counts(sort=False)
    ]
    shuffled = members.assign(gene=np.concatenate(genes))
    others = {"random sets": tested(results, comparison, shuffled)}
    others["random sets, no factors"] = tested(results, comparison, shuffled, factors=False)
    for method, evidence in found.evidence.iterrows():
        own = found.table[found.table["method"] == method]
        yield {
            "cohort": name,
            "test": method,
            "tests": evidence["tests"],
            "with a p-value": evidence["answered"] / evidence["tests"],
            "effective samples": np.round(evidence["effective_samples"]),
            "own share, median": round(found.pathways["own_share"].median(), 2),
            "p < 0.05": round(np.mean(own["p_value"].dropna() < 0.05), 3),
            "hits": own["finding"].count(),
            "findings": own["finding"].nunique(),
        } | {f"hits of {key}": (findings.hits(each.table)["method"] == method).sum() for key, each in others.items()}


def halves(random, comparison):
    """Each has half of the pairs, and half of each class's other samples."""
    samples, pairs = comparison.design.samples, comparison.design.pairs
    units = samples.index.to_series() if pairs is None else pairs.fillna(samples.index.to_series())
    kinds = samples["label"].groupby(units).mean().sample(frac=1, random_state=random)
    first = units.map(kinds.groupby(kinds).cumcount() % 2 == 0).to_numpy(bool)
    for own in first, ~first:
        parts = {name: getattr(comparison, name)[own] for name in ("counts", "log_cpm", "libraries")}
        yield replace(comparison, design=comparison.design._replace(samples=samples[own]), **parts)


def retested(found, other, config):
    tests = found.table.dropna(subset="p_value")
    tests = tests.assign(best=tests.groupby("method").cumcount() < BEST, hit=tests["finding"].notna()).query(
        "best or hit"
    )
    return tests[["method", "best", "hit"]].join(retest(found, tests, other, config)["same_direction"]).dropna()


def signs(name, retests):
    for method, own in pd.concat(retests).groupby("method", sort=False):
        row = {"cohort": name, "test": method}
        for kind, label in ("hit", "hits"), ("best", "best tests"):
            kept = own.loc[own[kind], "same_direction"].astype(float)
            row |= {f"{label} retested": len(kept), f"{label}: sign kept": round(kept.mean(), 2)}
        yield row


def run():
    random, hits, held, livers = np.random.default_rng(2019), [], [], {}
    for name, results in cohorts():
        hits += counts(random, name, results)
        splits = (halves(random, results.comparison) for _ in range(SPLITS))
        members = results.selection.members
        held += signs(name, [retested(tested(results, one, members), other, results.config) for one, other in splits])
        livers |= {name: results} if name.startswith("liver") else {}
    yield "Hits", pd.DataFrame(hits)
    for (name, results), other in zip(livers.items(), reversed(livers), strict=True):
        held += signs(f"{name} in {other}", [retested(results.interactions, livers[other].comparison, results.config)])
    yield "Signs in held-out samples", pd.DataFrame(held)
