"""Sets in batches of one shape, and the steps that screening and refinement share."""

from collections.abc import Callable, Sequence
from types import ModuleType

import jax
import numpy as np
from numpy.typing import NDArray

from genesynergy import device
from genesynergy.obc.model.algebra import Array
from genesynergy.obc.model.build import Model
from genesynergy.obc.model.moments import gather, pick
from genesynergy.obc.model.rule import Density, Rule, whiten
from genesynergy.obc.sampler import error_rates
from genesynergy.obc.sampler.error_rates import Subsets
from genesynergy.obc.sampler.gibbs import ClassData, Draws
from genesynergy.obc.sampler.noise import Points

FEW_READS = 20
# In a default search, this many more rows cost the smaller class less than compiling a kernel of its own.
MOST_PADDING = 64


def array_library() -> ModuleType:
    """What runs the closed forms. On a CPU they are over in NumPy before JAX could have compiled them."""
    return np if device.on_cpu() else jax.numpy


def width(model: Model) -> int:
    """Sets in a batch: enough to fill a GPU, or few enough to stay in a core's cache."""
    return 128 if device.on_cpu() else 2**22 >> (len(model.training.labels) - 1).bit_length()


def in_batches(work: Callable[[NDArray], Array], sets: NDArray, batch_width: int) -> NDArray:
    """Apply `work`, whose result has sets on its last axis, to sets (size × sets) in batches padded to one width."""
    starts = range(0, sets.shape[1], batch_width)
    results = [work(sets.take(np.arange(start, start + batch_width), axis=1, mode="clip")) for start in starts]
    return np.concatenate(results, axis=-1)[..., : sets.shape[1]]


def faint(model: Model, sets: NDArray) -> NDArray[np.bool_]:
    """The sets with a gene of so few reads in a class that its posterior is wide and skewed, and needs more draws."""
    reads = np.minimum(*(counts.sum(axis=0) for counts, _ in model.training.classes))
    return (reads < FEW_READS)[sets].any(axis=0)


def padded(sizes: tuple[int, int]) -> list[int]:
    """The rows of each class's arrays. They are rounded up, so that classes, comparisons and studies share kernels."""

    def rounded(n: int) -> int:
        step = max(8, 2 ** n.bit_length() // 16)
        return -(-n // step) * step

    return [rounded(max(sizes) if max(sizes) - n <= MOST_PADDING else n) for n in sizes]


def class_data(model: Model, sets: NDArray) -> list[ClassData]:
    xp = array_library()
    members = list(xp.asarray(sets))
    priors = model.prior.hyperparameters(gather(model.genes, members), model.genes)

    def picked(values: NDArray, rows: int) -> Array:
        return xp.stack(pick(values, members)).take(np.arange(rows), axis=1, mode="clip")

    classes = zip(model.training.classes, priors, padded(model.genes.sizes), strict=True)
    return [
        ClassData(picked(counts, rows), picked(depths, rows), prior, len(counts))
        for (counts, depths), prior, rows in classes
    ]


def fit_density(model: Model, y: int, data: ClassData, draws: Draws, points: Points) -> Density:
    df = (data.prior.kappa + (data.n_samples - len(data.counts))).clip(3)
    return error_rates.predictive(draws, points, model.log_depths[y], df)


def make_rules(model: Model, densities: list[Density], subsets: Subsets) -> list[Rule]:
    """A rule for each subset of the genes."""
    xp = array_library()
    control, case = jax.tree.map(xp.asarray, densities)
    rules = [(whiten(control.of_genes(kept), model.c), whiten(case.of_genes(kept), 1 - model.c)) for kept in subsets]
    return jax.tree.map(lambda entry: entry.astype(xp.float32), rules)


def class_errors(model: Model, draws: Sequence[Draws], rules: list[Rule], subsets: Subsets, points: Points) -> NDArray:
    """Errors as classes × draws × rules × sets. Both classes get the same points, whose noise then partly cancels."""
    control, case = (error_rates.case_rates(draws[y], points, model.log_depths[y], rules, subsets) for y in (0, 1))
    return np.stack([control, 1 - case])
