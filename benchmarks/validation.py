"""Validation: the verdicts on DE genes when the truth is known, and the search for shared samples.

Each cohort is split at random into a discovery, which gets half of each class, and a second cohort, which gets 5
samples a class or all the rest. Both are then from one population, so few of the discovery's DE genes are false there.
With the second cohort's labels shuffled, all of them are. The shares are of the DE genes that could be tested, averaged
over 4 splits, and over 2 shuffles of each. Every eighth gene is used, and one sample of each subject.

For the second table, 10 samples of a cohort are the discovery and 10 others the second cohort, in 40 random splits with
every fourth gene. One of the second's is then replaced by a copy of a sample of the discovery, with a third of its
reads. "Another pipeline" also gives each gene of the second cohort a random bias, with an SD of 0.4 in natural logs.
"""

from collections import Counter

import numpy as np
import pandas as pd

from benchmarks.de_common import FILTER, cohort
from genesynergy.comparison import compare
from genesynergy.config import complete
from genesynergy.expression import stage
from genesynergy.expression.normalise import normalise
from genesynergy.inputs.study import read_study
from genesynergy.settings import cohort_settings, comparison_settings
from genesynergy.validation import de, overlap
from genesynergy.validation.cohort import read_cohort
from genesynergy.validation.verdicts import VERDICTS

COHORTS = ["GSE68086", "kidney_paired", "liver_govaere", "liver_kozumi"]
GROUPS = {"column": "case", "case": 1, "control": 0, "validation": {"counts": "second", "samples": "second"}}
CONFIG = complete({"counts": "first", "samples": "first", "comparisons": {"split": GROUPS}})


def discovery(counts, sheet):
    study = read_study(counts.loc[sheet.index].T, sheet, CONFIG["inputs"])
    return compare(study, comparison_settings(CONFIG, "split"))


def second(first, counts, sheet):
    return read_cohort(first, cohort_settings(CONFIG, "split"), counts.loc[sheet.index].T, sheet)


def separate_subjects(name):
    counts, sheet = cohort(name)
    return counts, (sheet.drop_duplicates("subject", keep="last") if "subject" in sheet else sheet)[["case"]]


def verdicts(name, rng):
    counts, sheet = separate_subjects(name)
    counts = counts.iloc[:, ::8]
    for _ in range(4):
        half = sheet.groupby("case").sample(frac=0.5, random_state=rng)
        first, rest = discovery(counts, half), sheet.drop(half.index)
        found = stage.run(first, CONFIG).table
        for size, own in {"5 + 5": rest.groupby("case").sample(5, random_state=rng), "half": rest}.items():
            for labels in ["true", *["shuffled"] * 2] if found["is_de"].any() else []:
                given = own if labels == "true" else own.assign(case=rng.permutation(own["case"]))
                table = de.retest(found, second(first, counts, given), CONFIG).dropna(subset="p_value")
                shares = table["verdict"].value_counts(normalize=True).reindex(list(VERDICTS)[:-1], fill_value=0)
                yield {"labels": labels, "second cohort": size, "cohort": name, "DE genes": len(table), **shares}


def shared(name, rng):
    counts, sheet = separate_subjects(name)
    counts, outcomes = normalise(counts.loc[sheet.index].iloc[:, ::4], sheet["case"], FILTER).counts, Counter()
    for _ in range(40):
        drawn = counts.loc[sheet.groupby("case").sample(10, random_state=rng).index]
        own, other = drawn.iloc[::2], drawn.iloc[1::2]
        copied = other.copy()
        copied.iloc[0] = rng.binomial(own.iloc[0], 1 / 3)
        biased = (copied * rng.lognormal(0, 0.4, counts.shape[1])).round().astype(int)
        for kind, values in {"no copy": other, "a copy": copied, "another pipeline": biased}.items():
            refused = bool(overlap.copies(own, values))
            logs = (np.log2(1 + 1e6 * each.div(each.sum(axis=1), axis=0)) for each in (own, values))
            outcomes.update(
                {(kind, "refused"): refused, (kind, "reported"): not refused and any(overlap.look_alikes(*logs))}
            )
    kinds = "no copy", "a copy", "another pipeline"
    return {"cohort": name} | {kind: f"{outcomes[kind, 'refused']} / {outcomes[kind, 'reported']}" for kind in kinds}


def run():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame([row for name in COHORTS for row in verdicts(name, rng)])
    table = (
        rows.groupby(["labels", "second cohort", "cohort"]).mean().round(3).sort_index(ascending=[False, True, True])
    )
    yield "Share of the DE genes with each verdict", table.round({"DE genes": 0}).reset_index()
    yield "Splits refused / only reported, of 40", pd.DataFrame([shared(name, rng) for name in COHORTS])
