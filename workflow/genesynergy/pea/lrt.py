"""The paper's baseline: a likelihood-ratio test of all gene × member products in a logistic regression."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, expit

from genesynergy.numerics.columns import Matrix, independent
from genesynergy.pea.strata import Pairing, contrast


class Fit(NamedTuple):
    """A logistic regression. When the classes separate, the deviance is its limit and the coefficients are not."""

    coefficients: Matrix
    deviance: float
    rank: int
    status: str


def test(
    y: Matrix, genes: Matrix, pathway: Matrix, fixed: Matrix, pairing: Pairing | None = None
) -> tuple[pd.DataFrame, Matrix]:
    """A row for each column of `genes`, and the full model's coefficients of `fixed` (genes × columns)."""
    y = y if pairing is None else y[pairing.first]
    members = pathway[:, independent(pathway)]
    if fixed.shape[1] + 2 * members.shape[1] + 1 >= len(y):
        untested = pd.DataFrame({"status": "too_many_members"}, index=range(genes.shape[1]))
        return untested, np.full((genes.shape[1], fixed.shape[1]), np.nan)
    rows, betas = [], []
    for gene in genes.T:
        design = np.column_stack([fixed, members, gene])
        designs = design, np.column_stack([design, gene[:, None] * members])
        null, full = (logistic(y, contrast(terms, pairing)) for terms in designs)
        statistic, df = max(null.deviance - full.deviance, 0), full.rank - null.rank
        status = "collinear" if df == 0 else full.status if null.status == "ok" else null.status
        rows.append((statistic, chdtrc(df, statistic) if status == "ok" else np.nan, status, df))
        betas.append(full.coefficients[: fixed.shape[1]])
    return pd.DataFrame(rows, columns=["statistic", "p_value", "status", "df"]), np.array(betas)


def logistic(y: Matrix, design: Matrix, ridge: float = 0) -> Fit:
    """Maximum likelihood by Newton's steps, halved as needed. Redundant columns get coefficient 0.

    `ridge` × Σ logit² is added to the deviance.
    """
    kept = independent(design)
    basis, triangle = np.linalg.qr(design[:, kept])
    sign, eta = 2 * y - 1, np.zeros(len(y))
    deviance, status = float(2 * np.log(2) * len(y)), "diverged"
    for _ in range(100):
        probability = expit(eta)
        weighted = basis * np.sqrt(probability * (1 - probability))[:, None]
        curvature = weighted.T @ weighted + (ridge or 1e-12) * np.eye(len(kept))
        step = basis @ np.linalg.solve(curvature, (y - probability - ridge * eta) @ basis)
        while (
            after := np.sum(2 * np.logaddexp(0, -sign * (eta + step)) + ridge * (eta + step) ** 2)
        ) > deviance + 1e-9:
            step /= 2
        eta, gain, deviance = eta + step, deviance - after, after
        if not ridge and np.all(sign * eta > 0):
            deviance, status = 0, "separated"
            break
        if gain < 1e-8:
            status = "ok"
            break
    coefficients = np.zeros(design.shape[1])
    coefficients[kept] = np.linalg.solve(triangle, eta @ basis)
    return Fit(coefficients, deviance, len(kept), status)
