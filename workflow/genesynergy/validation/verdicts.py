"""What a second cohort says of a finding, in one word. The rule is the same for every stage."""

import numpy as np
import pandas as pd

from genesynergy.numerics.fdr import benjamini_hochberg

FDR = 0.05
# Of every interval. Each of its ends is then a one-sided test at 5%.
COVERAGE = 0.9
# The best of many findings is overstated, so one is not refuted merely for coming out smaller. At half the size, a
# study of the same size would seldom have found it.
LEAST_SHARE = 0.5
VERDICTS = {
    "held": "The second cohort shows it too.",
    "weaker": "The second cohort shows it too, but less than half as strongly.",
    "refuted": "The second cohort does not show it, and rules out even half of what was found.",
    "undecided": "The second cohort neither shows it nor rules it out.",
    "not measured": "The second cohort lacks what is needed to test it.",
}


def with_verdicts(table: pd.DataFrame, p_values: pd.Series, falls_short: pd.Series, reasons: pd.Series) -> pd.DataFrame:
    """The table with its last four columns.

    Args:
        p_values: one-sided, in the discovery's direction, and NaN for what was not measured.
        falls_short: whether the second cohort rules out LEAST_SHARE of the discovery's effect.
        reasons: why a finding was not measured.
    """
    fdr, short = benjamini_hochberg(p_values), np.asarray(falls_short, bool)
    cases = {"not measured": np.isnan(fdr), "weaker": (fdr < FDR) & short, "held": fdr < FDR, "refuted": short}
    verdicts = np.select(list(cases.values()), list(cases), "undecided").astype(object)
    reasons = reasons.astype(object).where(np.isnan(fdr), None)
    return table.assign(p_value=p_values.astype(float), fdr=fdr, verdict=verdicts, reason=reasons)
