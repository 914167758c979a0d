"""The discovery's DE genes in the second cohort."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from genesynergy.expression import stage
from genesynergy.settings import Settings
from genesynergy.validation.cohort import Cohort
from genesynergy.validation.verdicts import COVERAGE, LEAST_SHARE, with_verdicts


def retest(discovery: pd.DataFrame, cohort: Cohort, config: Settings) -> pd.DataFrame:
    """validation/de.tsv. The test is the discovery's, on all of the cohort's genes, from which it learns variances."""
    found, settings = discovery[discovery["is_de"]].reset_index(drop=True), cohort.stage(config["de"])
    matches = cohort.matches.loc[found["gene"]].reset_index(drop=True)
    again = stage.run(cohort.comparison, {"de": settings}).table.set_index("gene")
    again = again.reindex(matches["validation_gene"].astype(object)).reset_index(drop=True)

    change, sign = again["log2_fold_change"], np.sign(found["log2_fold_change"])
    n_samples, n_terms = cohort.comparison.design_matrix(settings, hidden=True).shape
    # A gene whose only reads were outliers, and were replaced, is left with an error of 0.
    margin = stdtrit(n_samples - n_terms - 2, (1 + COVERAGE) / 2) * again["log2_fold_change_se"].replace(0, np.nan)
    agrees = sign * change > 0
    table = found[["gene", "symbol"]].assign(
        validation_gene=matches["validation_gene"],
        discovery_log2_fold_change=found["log2_fold_change"],
        log2_fold_change=change,
        log2_fold_change_low=change - margin,
        log2_fold_change_high=change + margin,
        same_direction=agrees.astype("boolean").mask(change.isna()),
    )
    p_values = (again["p_value"] / 2).where(agrees, 1 - again["p_value"] / 2)
    falls_short = sign * change + margin < LEAST_SHARE * found["log2_fold_change_shrunk"].abs()
    return with_verdicts(table, p_values, falls_short, matches["reason"].fillna("one sample is an outlier"))
