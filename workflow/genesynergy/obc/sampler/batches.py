"""Sets in batches of one shape, and the steps that screening and refinement share."""

from collections.abc import Callable, Iterable, Sequence
from types import ModuleType

import jax
import numpy as np
from numpy.typing import NDArray

from genesynergy import device
from genesynergy.obc.model.algebra import Array
from genesynergy.obc.model.build import Model
from genesynergy.obc.model.moments import gather, pick
from genesynergy.obc.model.rule import Density, Rule, projected
from genesynergy.obc.sampler import error_rates
from genesynergy.obc.sampler.gibbs import ClassData, Draws
from genesynergy.obc.sampler.noise import Points

FEW_READS = 20


def array_library() -> ModuleType:
    """What runs the closed forms. On a CPU they are over in NumPy before JAX could have compiled them."""
    return np if device.on_cpu() else jax.numpy


def width(model: Model) -> int:
    """Sets in a batch: enough to fill a GPU, or few enough to stay in a core's cache."""
    n_samples = len(model.training.labels)
    if not device.on_cpu():
        return 2**22 >> (n_samples - 1).bit_length()
    return 512 if n_samples <= 32 else 128


def in_batches(work: Callable[[NDArray], Array], sets: NDArray, batch_width: int) -> NDArray:
    """Apply `work`, whose result has sets on its last axis, to sets (size × sets) in batches padded to one width."""
    starts = range(0, sets.shape[1], batch_width)
    results = [work(sets.take(np.arange(start, start + batch_width), axis=1, mode="clip")) for start in starts]
    return np.concatenate(results, axis=-1)[..., : sets.shape[1]]


def faint(model: Model, sets: NDArray) -> NDArray[np.bool_]:
    """The sets with a gene of so few reads in a class that its posterior is wide and skewed, and needs more draws."""
    reads = np.minimum(*(counts.sum(axis=0) for counts, _ in model.training.classes))
    return (reads < FEW_READS)[sets].any(axis=0)


def class_data(model: Model, sets: NDArray) -> list[ClassData]:
    xp = array_library()
    members = list(xp.asarray(sets))
    priors = model.prior.hyperparameters(gather(model.genes, members), model.genes)
    classes = zip(model.training.classes, priors, strict=True)
    return [
        ClassData(xp.stack(pick(counts, members)), xp.stack(pick(depths, members)), prior)
        for (counts, depths), prior in classes
    ]


def fit_density(model: Model, y: int, data: ClassData, draws: Draws, points: Points) -> Density:
    df = (data.prior.kappa + (data.counts.shape[1] - len(data.counts))).clip(3)
    return error_rates.predictive(draws, points, model.log_depths[y], df)


def make_rules(model: Model, densities: list[Density], subsets: Iterable[Sequence[int]]) -> Rule:
    """A rule for each subset of the genes, stacked."""
    xp = array_library()
    densities = jax.tree.map(xp.asarray, densities)
    rules = [projected(densities, model.c, kept) for kept in subsets]
    return jax.tree.map(lambda *entries: xp.stack(entries, dtype=xp.float32), *rules)


def class_errors(model: Model, draws: Sequence[Draws], rules: Rule, points: Points) -> list[Array]:
    """Each class's error, as draws × rules × sets. Both get the same points, whose noise then partly cancels."""
    control, case = (error_rates.case_rates(draws[y], points, model.log_depths[y], rules) for y in (0, 1))
    return [array_library().asarray(control), 1 - array_library().asarray(case)]
