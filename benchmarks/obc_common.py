"""What the OBC benchmarks share: small training sets from public data, and simulated studies."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import genesynergy
from benchmarks.de_common import cohort
from genesynergy.obc.classify import judge
from genesynergy.results import ComparisonResults


class Cohort(NamedTuple):
    """`counts` is samples × genes, raw and unfiltered. `sheet` may have further columns, such as `subject`."""

    counts: pd.DataFrame
    labels: np.ndarray
    sheet: pd.DataFrame | None = None

    def of(self, rows):
        return Cohort(self.counts[rows], self.labels[rows], None if self.sheet is None else self.sheet[rows])


def reference_cases():
    return [json.loads(line) for line in (Path(__file__).parents[1] / "tests/obc/cases.jsonl").read_text().splitlines()]


@cache
def task(name, control="case == 0", case="case == 1"):
    """A public cohort's samples that meet either condition."""
    counts, sheet = cohort(name)
    controls, cases = (sheet.eval(condition, engine="python").to_numpy() for condition in (control, case))
    return Cohort(counts, cases.astype(int), sheet.filter(["subject"])).of(controls | cases)


def tumours():
    """GSE68086, all tumours against healthy donors."""
    return task("GSE68086")


def lung():
    """GSE68086, lung cancer against healthy donors."""
    return task("GSE68086", case="cancer_type == 'Lung'")


def split(cohort, rng, per_class=6):
    """A training cohort with so many samples of each class, and the samples of all other subjects."""
    wanted, paired = np.broadcast_to(per_class, 2), cohort.sheet is not None and "subject" in cohort.sheet
    subjects = pd.factorize(cohort.sheet["subject"])[0] if paired else np.arange(len(cohort.labels))
    order = np.argsort(rng.permutation(len(subjects))[subjects], kind="stable")
    training = np.isin(
        range(len(order)), np.concatenate([order[cohort.labels[order] == y][: wanted[y]] for y in (0, 1)])
    )
    return cohort.of(training), cohort.of(~np.isin(subjects, subjects[training]))


def shuffled(cohort, rng):
    return Cohort(cohort.counts, rng.permutation(cohort.labels))


def simulated(n_control, n_case, n_genes, seed=0):
    """Mean counts from 7 to 3,000, and class differences of about one standard deviation."""
    rng, labels = np.random.default_rng(seed), np.repeat([0, 1], [n_control, n_case])
    level, difference = rng.uniform(2, 8, n_genes), rng.normal(0, 0.3, n_genes)
    log_means = level + labels[:, None] * difference + rng.normal(0, 0.3, (len(labels), n_genes))
    return Cohort(pd.DataFrame(rng.poisson(np.exp(log_means))).add_prefix("gene").add_prefix("sample", axis=0), labels)


def search(cohort, **settings) -> ComparisonResults:
    """What `analyse` gives, by default but for these settings of `obc`. The sheet's columns are covariates."""
    samples = pd.DataFrame(cohort.sheet, cohort.counts.index).assign(group=np.where(cohort.labels, "case", "control"))
    comparison = {
        "column": "group",
        "case": "case",
        "control": "control",
        "subject": "subject" if "subject" in samples else "sample",
    }
    comparison["covariates"] = list(samples.columns.difference(["group", "subject"]))
    return genesynergy.analyse(cohort.counts, samples=samples, comparisons={"study": comparison}, obc=settings)["study"]


def expressed(results):
    """The counts and labels that the search was made on, as `obc.refine` and `obc.predict` take them."""
    return results.comparison.counts, results.comparison.labels


def balanced_error(calls, labels):
    """Calls have samples on their last axis."""
    return sum((np.asarray(calls)[..., labels == y] != y).mean(axis=-1) for y in (0, 1)) / 2


def held_out(results, test):
    """obc.tsv, with each set's error on the test samples, classified as those of a second cohort are."""
    judged = judge(results.comparison, results.classifiers, test.counts, test.sheet, results.config)
    return results.obc.assign(held=balanced_error(judged.probability > 0.5, test.labels))
