"""Outcomes with and without a gene × pathway interaction, on any expression matrix: the nulls that the paper lacks."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from genesynergy.numerics.columns import Matrix, standardise
from genesynergy.pea import pathway_score


class Cohort(NamedTuple):
    """Samples in rows. `genes` is a pool of external genes; the first covariate is age."""

    pathway: Matrix
    genes: Matrix
    covariates: Matrix


def simulated_cohort(random: np.random.Generator, samples: int, members: int = 30, genes: int = 500) -> Cohort:
    """Normal members that share one strong and two weak factors, and genes that are independent of them."""
    factors = random.normal(size=(samples, 3))
    loadings = np.vstack([random.uniform(0.4, 0.8, members), random.normal(0, 0.3, (2, members))])
    pathway = factors @ loadings + 0.7 * random.normal(size=(samples, members))
    covariates = np.column_stack([random.normal(size=samples), random.integers(2, size=samples)])
    return Cohort(pathway, random.normal(size=(samples, genes)), covariates)


class Draw:
    """The standardised terms of `count` repeats, each samples × count or samples × 1. Each repeat has its own gene."""

    def __init__(self, random: np.random.Generator, cohort: Cohort, count: int, correlation: float = 0) -> None:
        self.random, self.members = random, standardise(cohort.pathway)
        self.score = pathway_score(cohort.pathway)[:, None]
        self.age = standardise(cohort.covariates[:, :1])
        own = standardise(cohort.genes[:, random.integers(cohort.genes.shape[1], size=count)])
        self.gene = standardise(correlation * self.score + np.sqrt(1 - correlation**2) * own)
        self.base = 0.5 * self.age + self.gene + 0.7 * self.score

    @cached_property
    def second(self) -> Matrix:
        """The pathway's second principal component."""
        return standardise(np.linalg.svd(self.members, full_matrices=False)[0][:, 1:2])

    @cached_property
    def nearest(self) -> Matrix:
        """For each repeat, the member most correlated with its gene."""
        return self.members[:, np.abs(self.members.T @ self.gene).argmax(axis=0)]

    def some(self, count: int) -> Matrix:
        """For each repeat, the sum of `count` members picked at random."""
        ranks = self.random.random((self.members.shape[1], self.gene.shape[1])).argsort(axis=0)
        return standardise(self.members @ (ranks < count))

    def plus(self, term: Matrix, effect: float = 0.6) -> Matrix:
        return self.base + effect * standardise(term)

    def outcomes(self, logit: Matrix) -> Matrix:
        return (self.random.random(self.gene.shape) < expit(logit)).astype(float)


class Scenario(NamedTuple):
    """A logit with no gene × pathway term, and how much of the pathway score is mixed into the gene."""

    logit: Callable[[Draw], Matrix]
    correlation: float = 0


NULLS = {
    "main effects only": Scenario(lambda draw: draw.base),
    "curvature in the gene": Scenario(lambda draw: draw.plus(draw.gene**2), 0.3),
    "curvature in the pathway": Scenario(lambda draw: draw.plus(draw.score**2), 0.3),
    "threshold in the gene": Scenario(lambda draw: draw.plus(np.sign(draw.gene - 0.5)), 0.5),
    "threshold in the pathway": Scenario(lambda draw: draw.plus(np.sign(draw.score - 0.5)), 0.5),
    "plateau in the pathway": Scenario(lambda draw: draw.plus(np.minimum(draw.score, 0), 1), 0.5),
    "covariate × pathway": Scenario(lambda draw: draw.plus(draw.age * draw.score)),
    "covariate × gene": Scenario(lambda draw: draw.plus(draw.age * draw.gene)),
    "gene correlated with the pathway": Scenario(lambda draw: draw.base, 0.8),
    "main effects of three members": Scenario(lambda draw: draw.plus(draw.some(3), 1)),
    "curvature in the gene's nearest member": Scenario(lambda draw: draw.plus(draw.nearest**2)),
    "product of two components": Scenario(lambda draw: draw.plus(draw.score * draw.second)),
    "unbalanced classes": Scenario(lambda draw: draw.base + 2.2),
    "near separation": Scenario(lambda draw: 5 * standardise(draw.base)),
}


def null_data(random: np.random.Generator, cohort: Cohort, null: str, count: int) -> tuple[Matrix, Matrix]:
    """Outcomes and genes, both samples × count."""
    draw = Draw(random, cohort, count, NULLS[null].correlation)
    return draw.outcomes(NULLS[null].logit(draw)), draw.gene
