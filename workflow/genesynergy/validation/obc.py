"""The discovery's classifiers on the second cohort. They learn nothing from it, not even its scale."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype

from genesynergy.comparison import Comparison
from genesynergy.errors import listing
from genesynergy.inputs.names import fold
from genesynergy.obc.classify import judge
from genesynergy.obc.stage import Classifiers
from genesynergy.settings import Settings
from genesynergy.validation.cohort import Cohort
from genesynergy.validation.errors import measure
from genesynergy.validation.verdicts import LEAST_SHARE, with_verdicts

GUESSING = 0.5


class Retested(NamedTuple):
    """validation/obc.tsv, and each set's probability that each sample is a case."""

    table: pd.DataFrame
    calls: NDArray
    notes: list[str]


def retest(discovery: Comparison, found: Classifiers, cohort: Cohort, config: Settings) -> Retested:
    sets, second = found.table.reset_index(drop=True), cohort.comparison
    genes = sets.filter(regex=r"^gene_\d$")
    reasons = cohort.reasons(genes)
    known = genes[reasons.isna()]
    subsets = _subsets(known)
    every = pd.concat([known, subsets])
    every = replace(found, table=every.assign(size=every.count(axis=1)).reset_index(drop=True))
    judged = judge(discovery, every, cohort.counts, _covariates(discovery, cohort, config["obc"]), config)

    measured = measure(judged.probability, second.labels.to_numpy(), second.design.pairs)
    measured = measured.assign(outside=judged.outside.mean(axis=1)).set_axis([*known.index, *subsets.index])
    smaller = measured.iloc[len(known) :].groupby(level=0)
    table = sets.filter(regex=r"^(gene|symbol)_\d$").assign(discovery_error=sets["error"])
    table = table.join(measured.iloc[: len(known)])
    table = table.assign(subset_error=smaller["error"].min(), subset_auc=smaller["auc"].max())
    # Where the discovery states no error, all that can be ruled out is that the set beats guessing.
    gain = (GUESSING - table["discovery_error"]).clip(lower=0).fillna(0)
    falls_short = GUESSING - table["error_low"] < LEAST_SHARE * gain
    p_values = table.pop("p_value")

    calls = np.full((len(sets), len(second.labels)), np.nan, np.float32)
    calls[known.index] = judged.probability[: len(known)]
    note = (
        f"The second cohort lacks {listing(judged.unadjusted)} as the discovery has it, so its classifiers do without."
    )
    return Retested(with_verdicts(table, p_values, falls_short, reasons), calls, [note] * bool(judged.unadjusted))


def _subsets(genes: pd.DataFrame) -> pd.DataFrame:
    """Each set without each of its genes in turn, under the set's own index."""
    sets = {row: [gene for gene in own if pd.notna(gene)] for row, *own in genes.itertuples()}
    parts = [(row, own[:j] + own[j + 1 :]) for row, own in sets.items() for j in range(len(own)) if len(own) > 1]
    subsets = pd.DataFrame([own for _, own in parts], [row for row, _ in parts], dtype=object)
    return subsets.reindex(columns=range(genes.shape[1])).astype(object).set_axis(genes.columns, axis=1)


def _covariates(discovery: Comparison, cohort: Cohort, settings: Settings) -> pd.DataFrame:
    """The cohort's columns that both adjust for, but for any that has words where the discovery has numbers."""
    second = cohort.comparison
    numeric = {fold(name) for name, own in discovery.covariates(settings).items() if is_numeric_dtype(own)}
    own = second.covariates(cohort.stage(settings))
    names = [fold(name) for name in own if is_numeric_dtype(own[name]) or fold(name) not in numeric]
    return second.sheet.loc[own.index, second.sheet.columns.map(fold).isin(names)]
