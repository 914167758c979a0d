"""Whether chains agree. The tests compare with NumPyro, which takes longer to import than a small study to refine."""

import numpy as np
from numpy.typing import NDArray


def convergence(traces: NDArray, chains: int) -> list[NDArray]:
    """The PSRF furthest from 1 over the parameters, and the slowest one's effective sample size.

    `traces` are draws × parameters × sets, one chain after another.
    """
    traces = (traces - traces.mean(axis=0)).reshape(chains, -1, *traces.shape[1:])
    psrf, sets = np.sqrt(np.divide(*_variances(traces))), np.arange(traces.shape[-1])
    slowest = traces[:, :, (_products(traces[:, 1:], traces[:, :-1]) / _products(traces, traces)).argmax(axis=0), sets]
    # Quasi-random draws can do better than independent ones, which the estimator was not made for.
    size = np.minimum(np.abs(_effective_size(slowest.astype(float))), slowest[..., 0].size)
    return [psrf[np.abs(psrf - 1).argmax(axis=0), sets], size]


def _products(left: NDArray, right: NDArray) -> NDArray:
    return np.einsum("cd...,cd...->...", left, right)


def _variances(traces: NDArray) -> tuple[NDArray, NDArray]:
    """Gelman and Rubin's estimate of the posterior variance, and the variance within chains."""
    chains, draws = traces.shape[:2]
    means = traces.mean(axis=1, keepdims=True)
    centred = traces - means
    within = _products(centred, centred) / (chains * (draws - 1))
    return within * (1 - 1 / draws) + means[:, 0].var(axis=0, ddof=1), within


def _effective_size(traces: NDArray) -> NDArray:
    """From the autocorrelations, summed in pairs that are made positive and falling (Geyer's initial sequence)."""
    chains, draws = traces.shape[:2]
    total, within = _variances(traces)
    spectrum = np.abs(np.fft.rfft(traces - traces.mean(axis=1, keepdims=True), 2 * draws, axis=1)) ** 2
    covariances = np.fft.irfft(spectrum.mean(axis=0), axis=0)[:draws] / draws
    correlations = 1 - (within - covariances) / total
    correlations[0] = 1
    pairs = correlations[:-1:2] + correlations[1::2]
    return chains * draws / (2 * (pairs[0] + np.minimum.accumulate(pairs[1:].clip(0)).sum(axis=0)) - 1)
