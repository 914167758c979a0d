"""A study with its prior and the paper's options: what the samplers and the first pass work on."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from genesynergy.errors import InputError, check_choice
from genesynergy.obc.model.cautious import PSEUDO_COUNT, Cautious, read_cautiously
from genesynergy.obc.model.learning import Learnt, learn
from genesynergy.obc.model.moments import Genes, summarise
from genesynergy.obc.model.priors import EmpiricalPrior, PaperPrior, Prior
from genesynergy.obc.model.training import HALF, Training

ClassProbability = float | tuple[float, float] | list[float]


@dataclass(frozen=True)
class Model:
    """`c` is the posterior mean of the probability of a control. `log_depths` are where each class is predicted."""

    training: Training
    prior: Prior
    learnt: Learnt
    cautious: Cautious
    c: float = 0.5
    c_variance: float = 0.0
    log_depths: tuple[float, float] = (0.0, 0.0)

    @cached_property
    def genes(self) -> Genes:
        return _summary(self.training, HALF)

    @cached_property
    def cautious_genes(self) -> Genes:
        return _summary(self.training, PSEUDO_COUNT)

    def of_genes(self, genes: NDArray) -> Self:
        """The model of some genes, under the prior that was learnt from all."""
        return self._of(self.training.of_genes(genes), self.learnt.of_genes(genes), self.cautious.of_genes(genes))

    def retrained(self, training: Training) -> Self:
        """The model with the same options, learnt anew from other samples or labels."""
        return self._of(training, *_lessons(training))

    def _of(self, training: Training, learnt: Learnt, cautious: Cautious) -> Self:
        prior = EmpiricalPrior(learnt) if isinstance(self.prior, EmpiricalPrior) else self.prior
        return replace(self, training=training, prior=prior, learnt=learnt, cautious=cautious)


def _summary(training: Training, pseudo_count: float) -> Genes:
    return summarise(training.logs(pseudo_count), training.poisson_variance, training.labels)


def _lessons(training: Training) -> tuple[Learnt, Cautious]:
    genes, design, labels = _summary(training, HALF), training.design, training.labels
    learnt = learn(genes, design.degrees_used(labels), design.inflation(labels, genes.residuals))
    return learnt, read_cautiously(_summary(training, PSEUDO_COUNT), learnt)


def build(
    training: Training,
    prior: str | PaperPrior = "empirical",
    c: ClassProbability = 0.5,
    prediction_depth: str = "common",
) -> Model:
    fitted: Prior
    if not isinstance(prior, PaperPrior):
        check_choice("prior", prior, ("empirical", "paper"))
    training = training.of_genes(slice(None))
    learnt, cautious = _lessons(training)
    if prior == "empirical":
        fitted = EmpiricalPrior(learnt)
    else:
        given = prior if isinstance(prior, PaperPrior) else PaperPrior()
        # η is stated for the depths as given, and the model works at their mean.
        fitted = replace(given, eta=given.eta + float(np.log(training.unit)))
    check_choice("prediction_depth", prediction_depth, ("common", "per_class"))
    control, case = (float(np.log(training.depths[training.labels == y].mean())) for y in (0, 1))
    log_depths = (control, case) if prediction_depth == "per_class" else (0.0, 0.0)
    return Model(training, fitted, learnt, cautious, *_class_probability(c, training.labels), log_depths)


def evens_depths(prior: str | PaperPrior, normalisation: str, prediction_depth: str) -> bool:
    """Whether classes that differ in depth are thinned. The paper's ways keep every read."""
    return (prior, normalisation, prediction_depth) == ("empirical", "model", "common")


def _class_probability(c: Any, labels: NDArray) -> tuple[float, float]:
    """The posterior mean and variance of c."""
    if isinstance(c, Real) and 0 < float(c) < 1:
        return float(c), 0.0
    if isinstance(c, list | tuple) and len(c) == 2 and all(isinstance(x, Real) and 0 < float(x) < np.inf for x in c):
        total = c[0] + c[1] + len(labels)
        mean = float(c[0] + (labels == 0).sum()) / total
        return mean, mean * (1 - mean) / (total + 1)
    raise InputError(f"`c` is {c!r}. Give a probability between 0 and 1, or the two positive parameters of a Beta.")
