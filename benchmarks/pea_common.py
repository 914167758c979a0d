"""What the PEA benchmarks share: cohorts, and tests of many (outcome, gene) pairs by PEA and by its peers."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from benchmarks.data import platelets
from genesynergy.numerics.columns import standardise
from genesynergy.pea import curved_null, interaction, kernels, lrt, sequential
from genesynergy.pea.table import blank_untested
from genesynergy.simulate.pea_outcomes import Cohort

# The squares and products of the three leading components, but for the first one's square.
PRODUCTS = [(0, 1), (0, 2), (1, 1), (1, 2), (2, 2)]


def platelet_cohort(pathway):
    """Real expression: the pathway's members, the DE genes outside it, age and gender."""
    study = platelets()
    members = study.pathways[pathway]
    outside = pd.Index(study.de_genes).difference(members)
    covariates = np.column_stack([study.samples["age"], study.samples["gender"] == "F"]).astype(float)
    return Cohort(study.log_cpm[members].to_numpy(), study.log_cpm[outside].to_numpy(), covariates)


def default_test(cohort, outcomes, genes, seed=0, *, resamples=10_000, kernel="linear", pairing=None, early_stop=True):
    """The p-values of `pea.scan`'s `interaction` for each column of `genes` with the same column of `outcomes`."""
    members = kernels.members(cohort.pathway)
    design = curved_null.terms(members, cohort.covariates, members[:, :0], kernel, True, pairing)
    rows = (np.ascontiguousarray(part.T) for part in (outcomes, genes))
    resampling = sequential.Resampling(resamples, early_stop, seed)
    return blank_untested(interaction.test(*rows, design, pd.RangeIndex(members.shape[1]), resampling)[0])["p_value"]


def rates(p_values):
    tested = pd.Series(p_values).dropna()
    counts = {"outcomes": str(len(p_values)), "with a p-value": len(tested) / len(p_values)}
    return counts | {f"p ≤ {alpha}": (tested <= alpha).mean() for alpha in (0.05, 0.001)}


def curved_terms(draw, cohort, repeat):
    """The oracle's null model: intercept, covariates, gene, pathway score, their squares, and age × score."""
    gene, score = draw.gene[:, repeat], draw.score[:, 0]
    return np.column_stack(
        [np.ones_like(gene), standardise(cohort.covariates), gene, score, gene**2, score**2, draw.age[:, 0] * score]
    )


def oracle(draw, cohort, outcomes, term):
    """Score tests of the one true term against the curved null."""
    statistics = []
    for repeat, y in enumerate(outcomes.T):
        design = curved_terms(draw, cohort, repeat)
        probability = 1 / (1 + np.exp(-np.clip(design @ lrt.logistic(y, design).coefficients, -30, 30)))
        root = np.sqrt(probability * (1 - probability))
        weighted = design * root[:, None], term[:, repeat] * root
        rest = weighted[1] - weighted[0] @ np.linalg.lstsq(*weighted)[0]
        statistics.append(((y - probability) @ term[:, repeat]) ** 2 / (rest @ rest))
    return chdtrc(1, statistics)


def skat(draw, cohort, outcomes, null="oracle's", adjust=False):
    """SKAT's p-values for gene × member products, and its core-seconds. `null` is linear, oracle's or guarded."""
    if not shutil.which("Rscript"):
        raise SystemExit("This benchmark needs Rscript on PATH, with SKAT: conda-forge's r-skat has both.")
    leading = kernels.features(draw.members, "linear", 3)
    products = np.column_stack([leading[:, first] * leading[:, second] for first, second in PRODUCTS])
    nulls = [np.hstack([curved_terms(draw, cohort, repeat), products]) for repeat in range(outcomes.shape[1])]
    nulls = [terms[:, 1 : {"linear": -8, "oracle's": -5, "guarded": None}[null]] for terms in nulls]
    arrays = {"outcomes": outcomes, "genes": draw.gene, "members": draw.members, "nulls": np.hstack(nulls)}
    with TemporaryDirectory() as scratch:
        for name, array in arrays.items():
            array.T.tofile(Path(scratch, name))
        Path(scratch, "shape").write_text("{} {}\n".format(*nulls[0].shape))
        script = Path(__file__).with_name("pea_skat.R")
        subprocess.run(["Rscript", script, scratch, str(adjust).upper()], check=True, stdout=subprocess.DEVNULL)
        result = np.fromfile(Path(scratch, "result"))
    return result[1:], result[0]
