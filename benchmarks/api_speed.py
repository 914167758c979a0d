"""The Python API: time and memory.

Each call runs in a new process on one thread, on simulated data. `first call` is in core-seconds, and includes
importing JAX and compiling. `again` is the same call once more. Peak memory is the whole process's.

The baselines are what a user would otherwise write, and answer simpler questions. `analyse` has default settings, and
studies from the example's generator with 30 pathways. Its baseline is pydeseq2 alone, which does only the DE stage.

The other baselines are timed on 20 genes or sets and scaled up. For `pea.scan` it is a logistic regression in
statsmodels for each gene, with one term for gene × the members' mean and no resampling. For OBC it is scikit-learn's
linear discriminant on log counts, with three-fold cross-validation for `screen`, and ten repeats of that for `refine`.
`predict` classifies all samples of the study. The peers that answer the same questions are in
[pea_speed](pea_speed.md) and [obc_speed](obc_speed.md).
"""

import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import genesynergy
from benchmarks.measuring import apart, peak_megabytes, timed
from benchmarks.obc_common import simulated
from genesynergy import obc, pea
from genesynergy.obc.search.sets import Sets
from genesynergy.simulate.example import example
from genesynergy.simulate.pea_outcomes import simulated_cohort
from genesynergy.simulate.reads import save

BASELINE_SAMPLE = 20
# Samples in a class, and genes.
STUDIES = [(3, 2000), (200, 20_000)]
# Samples, genes, members and options.
SCANS = [
    (100, 50, 20, {}),
    (3000, 500, 30, {}),
    (200, 20_000, 30, {}),
    (200, 1000, 500, {}),
    (200, 1000, 30, {"kernel": "gaussian"}),
    (100, 50, 20, {"method": "published"}),
    (3000, 500, 30, {"method": "published"}),
    (200, 20_000, 30, {"method": "published"}),
    (200, 1000, 500, {"method": "published"}),
    (100, 50, 20, {"method": "lrt"}),
    (3000, 500, 30, {"method": "lrt"}),
]
# The function, samples in a class, genes, the size of the sets and their number, and options.
CLASSIFICATIONS = [
    ("screen", 3, 1000, 2, 100, {}),
    ("screen", 3, 20_000, 3, 100_000, {}),
    ("screen", 6, 1000, 3, 100_000, {"prior": "paper"}),
    ("screen", 6, 1000, 4, 100_000, {}),
    ("screen", 1500, 1000, 3, 2000, {}),
    ("refine", 3, 1000, 2, 10, {}),
    ("refine", 6, 20_000, 4, 1000, {}),
    ("refine", 1500, 1000, 3, 100, {}),
    ("predict", 3, 1000, 2, 1, {}),
    ("predict", 1500, 20_000, 4, 1, {}),
]


def measure(call, baseline, count):
    """`baseline` takes the number of one gene or set, of `count`. Its first call, with its imports, is not timed."""
    first, again, peak = timed(call)[1], timed(call)[1], peak_megabytes()
    sample = min(count, BASELINE_SAMPLE)
    with warnings.catch_warnings(action="ignore"):
        baseline(0)
        plain = timed(lambda: [baseline(number) for number in range(sample)])[1] * count / sample
    return {"first call": first, "again": again, "peak MB": peak, "baseline": plain, "baseline ÷ again": plain / again}


def study(per_class, genes):
    with TemporaryDirectory() as scratch:
        save(example(per_class, genes, seed=1), folder := Path(scratch))
        counts, samples = (pd.read_table(folder / name, index_col=0) for name in ("counts.tsv", "samples.tsv"))
        comparisons = {"disease": {"column": "group", "case": "disease", "control": "healthy"}}

        def call():
            genesynergy.analyse(counts, samples=samples, comparisons=comparisons, gene_sets=[folder / "pathways.gmt"])

        def deseq2(_):
            from pydeseq2.dds import DeseqDataSet
            from pydeseq2.ds import DeseqStats

            options = {"quiet": True, "n_cpus": 1}
            fit = DeseqDataSet(counts=counts.T, metadata=samples, design="~group", **options)
            fit.deseq2()
            DeseqStats(fit, ["group", "disease", "healthy"], **options).summary()

        return {"samples": 2 * per_class, "genes": genes} | measure(call, deseq2, 1)


def scan(samples, genes, members, options):
    random = np.random.default_rng(1)
    cohort = simulated_cohort(random, samples, members, genes)
    activity = cohort.pathway.mean(axis=1)
    y = (activity + random.logistic(size=samples) > 0).astype(float)

    def regression(number):
        from statsmodels.discrete.discrete_model import Logit

        gene = cohort.genes[:, number]
        return Logit(y, np.column_stack([y**0, cohort.covariates, activity, gene, gene * activity])).fit(disp=0).pvalues

    call = partial(pea.scan, y, cohort.genes, cohort.pathway, cohort.covariates, **options)
    shape = {"samples": samples, "genes": genes, "members": members}
    return {"options": described(options)} | shape | measure(call, regression, genes)


def classify(function, per_class, genes, size, count, options):
    counts, labels = simulated(per_class, per_class, genes, seed=1)[:2]
    sets = next(Sets(genes, size, count).blocks(count))[1].T

    def discriminant(number):
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
        from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

        values, model = np.log1p(counts.iloc[:, sets[number]].to_numpy()), LinearDiscriminantAnalysis()
        if function == "predict":
            return model.fit(values, labels).predict_proba(values)
        folds = RepeatedStratifiedKFold(n_splits=3, n_repeats=10 if function == "refine" else 1, random_state=0)
        return cross_val_score(model, values, labels, cv=folds)

    arguments = (sets[0], counts) if function == "predict" else (sets,)
    call = partial(getattr(obc, function), counts, labels, *arguments, **options)
    shape = {"samples": 2 * per_class, "genes": genes, "size": size, "sets": count}
    return {"call": f"{function} {described(options)}"} | shape | measure(call, discriminant, count)


def described(options):
    return ", ".join(f"`{name}={value!r}`" for name, value in options.items())


def run():
    yield "analyse", pd.DataFrame([apart(study, *case) for case in STUDIES])
    yield "pea.scan", pd.DataFrame([apart(scan, *case) for case in SCANS])
    yield "obc.screen, obc.refine and obc.predict", pd.DataFrame([apart(classify, *case) for case in CLASSIFICATIONS])
