"""PEA: `interaction` on paired samples: level and power.

Each repeat has its own gene and its own outcome, in which one sample of each pair is the case, by the difference of
0.7 × pathway score + 0.3 × gene + effect × their product. With an effect of 0 the shares are levels. Expression is
either simulated, with half of each gene's variance between donors, or that of the 23 patients of TCGA-KICH who have
both a tumour and a normal sample, with a random pathway of 30 genes. `as covariates` gives each pair an indicator
instead of conditioning on it. A test without a p-value counts as not rejecting. This calls the test's kernel, as
`analyse` takes only one outcome at a time.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks import data
from benchmarks.pea_common import default_test
from genesynergy.comparison import compare
from genesynergy.config import complete
from genesynergy.inputs.study import read_study
from genesynergy.numerics.columns import standardise
from genesynergy.pea import pathway_score
from genesynergy.pea.strata import Pairing
from genesynergy.settings import comparison_settings
from genesynergy.simulate.pea_outcomes import Cohort

MEMBERS = 30


def simulated(rng, n_pairs, n_genes):
    factors = np.tile(rng.normal(size=(n_pairs, 1 + n_genes)), (2, 1)) + rng.normal(size=(2 * n_pairs, 1 + n_genes))
    return factors[:, :1] + rng.normal(size=(2 * n_pairs, MEMBERS)), factors[:, 1:]


def kidney(rng, n_genes):
    paths = {
        name: str(data.folder() / "cohorts/kidney_paired" / file)
        for name, file in [("counts", "counts.tsv.gz"), ("samples", "samples.tsv")]
    }
    own = {"column": "class", "case": "tumour", "control": "normal", "subject": "patient", "where": {"paired": 1}}
    config = complete(paths | {"comparisons": {"paired": own}})
    comparison = compare(read_study(*paths.values(), config["inputs"]), comparison_settings(config, "paired"))
    values = comparison.log_cpm.loc[comparison.design.samples.sort_values(["label", "patient"]).index].to_numpy()
    return np.split(values[:, rng.choice(values.shape[1], MEMBERS + n_genes, replace=False)], [MEMBERS], axis=1)


def p_values(rng, pathway, genes, effect, conditioned):
    n_pairs, score, genes = len(genes) // 2, pathway_score(pathway)[:, None], standardise(genes)
    logit, donors = 0.7 * score + genes * (0.3 + effect * score), np.tile(np.arange(n_pairs), 2)
    first = rng.random((n_pairs, genes.shape[1])) < expit(logit[:n_pairs] - logit[n_pairs:])
    outcomes = np.vstack([first, ~first]).astype(float)
    pairing = Pairing.of(donors, outcomes[:, 0]) if conditioned else None
    covariates = genes[:, :0] if conditioned else np.eye(n_pairs)[donors, 1:]
    return pd.Series(default_test(Cohort(pathway, genes, covariates), outcomes, genes, resamples=2000, pairing=pairing))


def run(repeats=4000):
    rng, rows = np.random.default_rng(0), []
    studies = {f"simulated, {n} pairs": simulated(rng, n, repeats) for n in (20, 50, 200)}
    for name, (pathway, genes) in (studies | {"kidney, 23 pairs": kidney(rng, repeats)}).items():
        null, planted = p_values(rng, pathway, genes, 0, True), p_values(rng, pathway, genes[:, :400], 1, True)
        indicators = p_values(rng, pathway, genes[:, :400], 0, False) if len(genes) <= 100 else None
        rows.append(
            {
                "expression": name,
                "with a p-value": null.notna().mean(),
                "level at 0.05": (null < 0.05).mean(),
                "level at 0.01": (null < 0.01).mean(),
                "level at 0.05, as covariates": None if indicators is None else (indicators < 0.05).mean(),
                "power at 0.05, effect 1": (planted < 0.05).mean(),
            }
        )
    yield f"{repeats:,} repeats for the conditional test's level, and 400 for the rest", pd.DataFrame(rows)
