"""The published null model, logit P(y = 1) = Xβ + Kα, fitted as the authors' program fits it."""

from typing import NamedTuple

import numpy as np

from genesynergy.numerics.columns import Matrix
from genesynergy.pea.kernels import KERNELS

TOLERANCE = 1e-3


class Null(NamedTuple):
    """A fit. `residual` is a = V⁻¹(ỹ − Xβ), `eta` is Xβ + Kα, and `damped` says that the authors' steps diverged."""

    beta: Matrix
    alpha: Matrix
    tau: float
    eta: Matrix
    residual: Matrix
    damped: bool


def fit(y: Matrix, fixed: Matrix, pathway: Matrix, kernel: str) -> Null | None:
    """Fit by the authors' steps or, only where those diverge, by damped ones. None if both fail."""
    features = _factor(KERNELS[kernel](pathway, pathway))
    for damped in (False, True):
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                null = _iterate(y, fixed, features, damped)
        except (FloatingPointError, np.linalg.LinAlgError):
            continue
        if null is not None:
            return null
    return None


def quadratic_form(null: Null, pathway: Matrix) -> Matrix:
    """M in U = gᵀMg: M = ½ (1 + PPᵀ) ∘ (τ aaᵀ + ½ (uαᵀ + αuᵀ)), with u = 2 sinh(η) ∘ a ∘ a."""
    a = null.residual
    mixed = np.outer(2 * np.sinh(null.eta) * a * a, null.alpha)
    return KERNELS["linear"](pathway, pathway) * (null.tau * np.outer(a, a) + (mixed + mixed.T) / 2) / 2


def _factor(gram: Matrix) -> Matrix:
    """Φ with ΦΦᵀ = K to rounding. It has only as many columns as K has rank, and a step's time grows with those."""
    from scipy.linalg.lapack import dpstrf

    root, pivots, rank, _ = dpstrf(gram, lower=True)
    return np.tril(root[:, :rank])[np.argsort(pivots)]


def _iterate(y: Matrix, fixed: Matrix, features: Matrix, damped: bool) -> Null | None:
    """Step t solves the paper's Eq. 5, then moves τ by 0.5ᵗ × REML score / information, taken before the solve."""
    beta, alpha, eta = np.zeros(fixed.shape[1]), np.zeros(len(y)), np.zeros(len(y))
    tau = 1 / np.square(features).sum(axis=1).mean() if damped else 0.01
    for step in range(100 if damped else 20):
        working, weighted, inner = _linearise(y, eta, fixed, features, tau)
        information, crossed = fixed.T @ weighted, features.T @ weighted
        d_beta = np.linalg.solve(information, fixed.T @ working) - beta
        d_alpha = tau * (working - weighted @ (beta + d_beta)) - alpha

        # ΦᵀPΦ, for REML's projection P. It has the traces of PK.
        projected = inner - crossed @ np.linalg.solve(information, crossed.T)
        score = np.sum(((working - weighted @ beta) @ features) ** 2) - np.trace(projected)
        d_tau = score / np.sum(projected * projected.T)
        if damped:
            # τ changes at most twofold and no logit by more than 2. The decay starts late, so that τ can travel.
            d_tau = np.clip(d_tau, -tau / 2, tau) * 0.5 ** max(step - 20, 0)
            length = 2 / max(np.abs(fixed @ d_beta + features @ (d_alpha @ features)).max(), 2)
            d_beta, d_alpha = length * d_beta, length * d_alpha
        else:
            d_tau *= 0.5**step

        beta, alpha, tau, before = beta + d_beta, alpha + d_alpha, tau + d_tau, eta
        eta = fixed @ beta + features @ (alpha @ features)
        # On a large kernel α and τ are tiny, so the authors' measure of change says little there.
        change = np.abs(eta - before).max() if damped else np.linalg.norm(d_alpha) + np.linalg.norm(d_beta) + abs(d_tau)
        if change < TOLERANCE:
            working, weighted, _ = _linearise(y, eta, fixed, features, tau)
            return Null(beta, alpha, float(tau), eta, working - weighted @ beta, damped)
    return None


def _linearise(y: Matrix, eta: Matrix, fixed: Matrix, features: Matrix, tau: float) -> tuple[Matrix, Matrix, Matrix]:
    """V⁻¹ỹ, V⁻¹X and ΦᵀV⁻¹Φ, by Woodbury's identity, for ỹ = η + D⁻¹(y − γ) and V = D⁻¹ + τΦΦᵀ."""
    sign = 2 * y - 1
    root = 1 / (2 * np.cosh(eta / 2))[:, None]
    columns, scaled = root * np.column_stack([eta + sign * (1 + np.exp(-sign * eta)), fixed]), root * features
    gram = scaled.T @ scaled
    inverse = _inverse(np.eye(len(gram)) + tau * gram)
    weighted = root * (columns - tau * (scaled @ (inverse @ (scaled.T @ columns))))
    # The first form saves a product, but loses its digits as τ nears 0.
    inner = (np.eye(len(gram)) - inverse) / tau if abs(tau) * np.trace(gram) > 1e-3 else inverse @ gram
    return weighted[:, 0], weighted[:, 1:], inner


def _inverse(symmetric: Matrix) -> Matrix:
    """By Cholesky's factor, at a third of the work, unless a negative τ has left none."""
    from scipy.linalg.lapack import dpotrf, dpotri

    root, failed = dpotrf(symmetric.T, lower=True)
    if failed:
        return np.linalg.inv(symmetric).astype(float)
    lower = dpotri(root, lower=True, overwrite_c=True)[0]
    return lower + lower.T - np.diag(lower.diagonal())
