"""The discovery's PEA hits in the second cohort."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from genesynergy.pea import findings
from genesynergy.pea.retest import retest as test_again
from genesynergy.pea.stage import Interactions
from genesynergy.pea.table import REASONS
from genesynergy.settings import Settings
from genesynergy.validation.cohort import Cohort
from genesynergy.validation.genes import ABSENT
from genesynergy.validation.verdicts import COVERAGE, LEAST_SHARE, with_verdicts

UNTESTED = REASONS | {
    "missing_gene": ABSENT,
    "missing_members": "too few of the pathway's genes are in the second cohort",
    "no_direction": "the test has no direction to confirm",
}


def retest(found: Interactions, cohort: Cohort, config: Settings) -> pd.DataFrame:
    """validation/pea.tsv."""
    hits, log_cpm = found.table[found.table["fdr"] < findings.FDR].reset_index(drop=True), cohort.log_cpm
    other = replace(cohort.comparison, counts=cohort.counts[log_cpm.columns], log_cpm=log_cpm)
    settings = {"pea": cohort.stage(config["pea"]), "inputs": cohort.declared, "seed": config["seed"]}
    tests = test_again(found, hits, other, settings)
    table = hits[["pathway", "name", "gene", "symbol", "method", "finding"]].assign(
        discovery_direction=hits["direction"]
    )
    table = table.join(tests[["direction", "same_direction", "slope_control", "slope_case", "members_found"]])
    # The z-score that an effect of the discovery's size would have with the second cohort's samples.
    expected = hits["z_score"].abs() * np.sqrt(tests["effective_samples"] / hits["effective_samples"])
    seen = tests["z_score"].abs() * np.where(tests["same_direction"].fillna(True), 1, -1)
    falls_short = seen + ndtri((1 + COVERAGE) / 2) < LEAST_SHARE * expected
    reasons = cohort.reasons(hits[["gene"]]).fillna(tests["status"].map(UNTESTED).astype("string"))
    return with_verdicts(table, tests["p_value"], falls_short, reasons)
