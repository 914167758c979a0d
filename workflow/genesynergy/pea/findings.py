"""Groups the hits that rest on one pattern in the samples, so that it counts as one finding."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genesynergy.numerics.columns import Matrix, standardise, unit_length, winsorise
from genesynergy.pea.table import FEW_EFFECTIVE

FDR = 0.05
# Two tests whose terms correlate this well are not two pieces of evidence: one at z = 5 puts the other at 2.5 unaided.
ALIKE = 0.5


def hits(table: pd.DataFrame) -> pd.DataFrame:
    """The default tests' rows that pass the FDR, best first."""
    passed = table[table["method"].isin(list(FEW_EFFECTIVE)) & (table["fdr"] < FDR)]
    return passed.sort_values("p_value", kind="stable")


def numbers(hits: pd.DataFrame, levels: Sequence[pd.Series], scores: pd.DataFrame, known: Matrix) -> pd.Series:
    """Each hit's finding, from 1: that of the first better hit that leads one and is like it, or else a new one.

    Both tests ask whether gene × score differs by class, so hits are compared by that product, after the class, the
    covariates and the factors (`known`) are taken from its two parts. `levels` are the hits' genes.
    """
    if hits.empty:
        return pd.Series(index=hits.index, dtype="Int64")
    design = standardise(known)
    solver = np.linalg.pinv(design)

    def rest(values: Matrix) -> Matrix:
        centred = standardise(values)
        return centred - design @ (solver @ centred)

    genes = np.column_stack([level.fillna(level.mean()) for level in levels])
    products = winsorise(rest(genes)) * winsorise(rest(scores[hits["pathway"]].to_numpy()))
    patterns, found = unit_length(products - products.mean(axis=0)), np.zeros(len(hits), int)
    while len(left := np.flatnonzero(found == 0)):
        alike = np.abs(patterns[:, left[0]] @ patterns[:, left]) >= ALIKE
        found[[left[0], *left[alike]]] = found.max() + 1
    return pd.Series(found, hits.index, "Int64")
