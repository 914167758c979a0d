"""What is known of the samples beside their class: covariates, which become offsets, and pairs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genesynergy.numerics.columns import by_class, standardise

# A gene's correlation within pairs is drawn toward that of all genes by this many pairs' worth.
PRIOR_PAIRS = 10


class Design(NamedTuple):
    """`covariates` is samples × columns, with no intercept. `subjects` has a number that the two of a pair share."""

    covariates: NDArray[np.float64]
    subjects: NDArray[np.intp]

    @classmethod
    def plain(cls, n_samples: int) -> "Design":
        return cls(np.empty((n_samples, 0)), np.arange(n_samples))

    def of_samples(self, rows: NDArray) -> "Design":
        return Design(self.covariates[rows], self.subjects[rows])

    def scaled(self, covariates: NDArray | None = None) -> NDArray[np.float32]:
        """Covariates, by default its own, on this design's standard scale. One that is missing counts as average."""
        own, spread = self.covariates, self.covariates.std(axis=0)
        values = ((own if covariates is None else covariates) - own.mean(axis=0)) / np.where(spread > 0, spread, np.inf)
        return np.nan_to_num(values).astype(np.float32)

    def estimator(self, labels: NDArray) -> NDArray[np.float32]:
        """The matrix (columns × samples) that gives the covariates' least-squares slopes, with the class in the fit."""
        return np.linalg.pinv(self._within_classes(labels), 1e-6).astype(np.float32)

    def degrees_used(self, labels: NDArray) -> int:
        return int(np.linalg.matrix_rank(self._within_classes(labels), 1e-6)) if self.covariates.size else 0

    def balance(self, labels: NDArray) -> NDArray[np.float64]:
        """Weights, which sum to 1 in each class, under which the classes have the same mean of every covariate.

        A sample weighs as much as its class was not to be guessed from its covariates. Li, Morgan and Zaslavsky's
        overlap weights are these, from a logistic fit.
        """
        values, centred = standardise(self.covariates), labels - labels.mean()
        weights = np.maximum((2 * labels - 1) * (centred - values @ np.linalg.lstsq(values, centred)[0]), 1e-9)
        return weights / np.bincount(labels, weights)[labels]

    def inflation(self, labels: NDArray, residuals: tuple[NDArray, NDArray]) -> NDArray[np.float64]:
        """How many times the variance of each gene's class difference is that of a design with nothing but classes.

        Covariates that follow the class raise it, and pairs lower it. Each class has `residuals`, as samples × genes.
        """
        plain = np.where(labels, 1 / labels.sum(), -1 / (1 - labels).sum())
        contrast = plain - (plain @ self.scaled()) @ self.estimator(labels)
        variance = np.full(residuals[0].shape[1], contrast @ contrast)
        shared, controls, cases = np.intersect1d(*(self.subjects[labels == y] for y in (0, 1)), return_indices=True)
        if len(shared) > 1:
            first, second = residuals[0][controls], residuals[1][cases]
            own = 2 * (first * second).sum(axis=0) / ((first * first + second * second).sum(axis=0) + 1e-12)
            correlation = (len(shared) * own + PRIOR_PAIRS * own.mean()) / (len(shared) + PRIOR_PAIRS)
            variance += 2 * correlation.clip(0, 0.95) * (contrast[labels == 0][controls] @ contrast[labels == 1][cases])
        return variance / (plain @ plain)

    def _within_classes(self, labels: NDArray) -> NDArray[np.float64]:
        return by_class(standardise(self.covariates), labels)
