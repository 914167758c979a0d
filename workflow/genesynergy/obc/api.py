"""The Python API. JAX and the samplers are imported on first use, so that jobs that need neither start quickly."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from math import ceil
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from genesynergy.errors import InputError, check_whole, listing, suggestion
from genesynergy.numerics.alignment import aligned
from genesynergy.numerics.columns import standardise
from genesynergy.obc.covariates import coded, design_of, given_covariates, of_new_samples
from genesynergy.obc.model.build import ClassProbability, Model, build, evens_depths
from genesynergy.obc.model.checks import checked_counts, checked_depths
from genesynergy.obc.model.classifier import classify
from genesynergy.obc.model.depths import upper_quartiles
from genesynergy.obc.model.priors import PaperPrior
from genesynergy.obc.model.training import Samples, Training, prepare
from genesynergy.obc.search.sets import LARGEST_SIZE

GeneSets: TypeAlias = Iterable[Sequence[int | str]] | NDArray | pd.DataFrame
# With more counts than this, `predict` learns its prior from some of the genes: thousands of samples leave it no say.
TEACHING_CELLS = 2**22


def screen(
    counts: ArrayLike,
    labels: ArrayLike,
    sets: GeneSets,
    depths: ArrayLike | None = None,
    prior: str | PaperPrior = "empirical",
    seed: int = 0,
    *,
    normalisation: str = "model",
    c: ClassProbability = 0.5,
    prediction_depth: str = "common",
    covariates: ArrayLike | None = None,
) -> pd.DataFrame:
    """Estimate by MCMC each set's Bayesian error estimate (BEE): the error to expect of its optimal classifier.

    Args:
        counts: raw counts, samples × genes. Give all expressed genes: depths and the empirical prior come from them.
        labels: 0 for a control and 1 for a case. A Series joins a DataFrame of counts by its index, as `depths` does.
        sets: rows of 1 to 5 column positions or names. Rows may differ in length.
        depths: each sample's sequencing depth, on any scale. By default, the upper quartiles of `counts`.
        prior: "empirical", "paper", or a `PaperPrior` with other hyperparameters.
        seed: seeds the random numbers, which all sets share.
        normalisation: "model" puts the depths in the model, "counts" scales and rounds the counts, "raw" does neither.
        c: the probability that a new sample is a control, or the two parameters of a Beta prior on it.
        prediction_depth: "common" predicts both classes at the mean depth, and "per_class" each at its own.
        covariates: a row for each sample, of numbers or categories. What they add to each gene is taken off.

    Returns:
        A row for each set, in the order given: `gene_1`, `gene_2`, …, `size`, `bee` and `bee_se`.
    """
    from genesynergy.obc.sampler.screening import screen_sets

    def estimate(model: Model, sets: NDArray) -> pd.DataFrame:
        return pd.DataFrame(screen_sets(model, sets, seed).T.astype(float), columns=["bee", "bee_se"])

    training, _ = _training(counts, labels, depths, covariates, prior, seed, normalisation, prediction_depth)
    model = build(training, prior, c, prediction_depth)
    return _for_each_size(estimate, model, _names(counts, training), sets, ["bee", "bee_se"])


def refine(
    counts: ArrayLike,
    labels: ArrayLike,
    sets: GeneSets,
    depths: ArrayLike | None = None,
    prior: str | PaperPrior = "empirical",
    seed: int = 0,
    *,
    normalisation: str = "model",
    c: ClassProbability = 0.5,
    prediction_depth: str = "common",
    covariates: ArrayLike | None = None,
    sampler: str = "gibbs",
) -> pd.DataFrame:
    """As `screen`, from five longer chains on other random numbers. `sampler` is "gibbs" or "nuts".

    Adds `bee_mse`, the posterior variance of the error; `delta`, the BEE of the best subset less the set's own; and
    `psrf`, `ess`, `run_length` and `converged`, which tell how the chains ran.
    """
    from genesynergy.obc.sampler.refinement import COLUMNS, refine_sets

    def estimate(model: Model, sets: NDArray) -> pd.DataFrame:
        return refine_sets(model, sets, seed, sampler)

    training, _ = _training(counts, labels, depths, covariates, prior, seed, normalisation, prediction_depth)
    model = build(training, prior, c, prediction_depth)
    return _for_each_size(estimate, model, _names(counts, training), sets, [*COLUMNS, "converged"])


def predict(
    counts: ArrayLike,
    labels: ArrayLike,
    genes: Sequence[int | str],
    new_counts: ArrayLike,
    depths: ArrayLike | None = None,
    new_depths: ArrayLike | None = None,
    prior: str | PaperPrior = "empirical",
    seed: int = 0,
    *,
    normalisation: str = "model",
    c: ClassProbability = 0.5,
    covariates: ArrayLike | None = None,
    new_covariates: ArrayLike | None = None,
) -> pd.DataFrame:
    """Classify new samples with one set of `genes`, trained on `counts` and `labels` as in `screen`.

    `new_counts` has the columns of `counts`; DataFrames join by name. Give `new_depths` on the scale of `depths`, or
    neither: they are then upper quartiles over the same genes. `new_covariates` has the columns of `covariates`; a
    value that is missing, or a level that is new, counts as the average.

    Returns:
        A row for each new sample: `probability`, of being a case; the likelier `label`; and `outside`, which is True
        where the sample is unlike both classes, so that its call is not to be trusted.
    """
    for name, own, other in ("depths", depths, new_depths), ("covariates", covariates, new_covariates):
        if (own is None) != (other is None):
            raise InputError(f"Give both `{name}` and `new_{name}`, on one scale, or neither.")
    training, own = _training(counts, labels, depths, covariates, prior, seed, normalisation, "common")
    names = _names(counts, training)
    [(_, positions)] = _positions([genes], names, prior)
    if isinstance(counts, pd.DataFrame) and isinstance(new_counts, pd.DataFrame):
        if len(missing := names.difference(new_counts.columns)):
            raise InputError(f"`new_counts` lacks the genes {listing(missing)}. Give both matrices the same genes.")
        new_counts = new_counts if new_counts.columns.equals(names) else new_counts[names]
    new = checked_counts(new_counts, "new_counts")
    if new.shape[1] != len(names):
        raise InputError(f"`new_counts` has {new.shape[1]} genes in its columns, and `counts` has {len(names)}.")
    _, new_depths, new_covariates = aligned(new_counts=new_counts, new_depths=new_depths, new_covariates=new_covariates)
    relative = np.ones(len(new))
    if normalisation != "raw":
        given = upper_quartiles(new_counts, training.counts) if new_depths is None else new_depths
        relative = checked_depths(given, len(new), "new_depths") / training.unit
    known = of_new_samples(None if new_covariates is None else pd.DataFrame(new_covariates), own, "`new_covariates`")
    if covariates is not None and known.shape != (len(new), own.shape[1]):
        raise InputError(f"`new_covariates` must have a row for each new sample, and values of {listing(own.columns)}.")
    samples = training.new_samples(new[:, positions[:, 0]], relative, coded(known, len(new)))
    # Only this set's genes are needed, beside enough others to teach the prior.
    teaching = np.union1d(positions, np.arange(0, len(names), ceil(training.counts.size / TEACHING_CELLS)))
    model = build(training.of_genes(teaching), prior, c).of_genes(np.searchsorted(teaching, positions[:, 0]))
    table = predictions(model, samples, seed)
    return table.set_axis(new_counts.index) if isinstance(new_counts, pd.DataFrame) else table


def predictions(model: Model, samples: Samples, seed: int) -> pd.DataFrame:
    """What `predict` returns, for the model of one set. The paper's prior gets the paper's classifier, by MCMC."""
    verdicts = classify(model, np.arange(samples.counts.shape[1])[:, None], samples)
    probability = expit(verdicts.log_odds[:, 0].astype(float))
    if isinstance(model.prior, PaperPrior):
        from genesynergy.obc.sampler.probabilities import case_probabilities

        probability = case_probabilities(model, samples.counts, model.training.exposures_of(samples), seed)
    label = (probability > 0.5).astype(int)
    return pd.DataFrame({"probability": probability, "label": label, "outside": verdicts.outside[:, 0]})


def _training(
    counts: Any, labels: Any, depths: Any, covariates: Any, prior: Any, seed: Any, normalisation: str, depth: str
) -> tuple[Training, pd.DataFrame]:
    check_whole("seed", seed, 0)
    counts, labels, depths, covariates = aligned(counts=counts, labels=labels, depths=depths, covariates=covariates)
    training = prepare(
        counts, labels, depths, normalisation, None, seed if evens_depths(prior, normalisation, depth) else None
    )
    own = given_covariates(covariates, len(training.labels))
    design = design_of(own)
    if design.degrees_used(training.labels) < np.linalg.matrix_rank(standardise(design.covariates)):
        raise InputError("`covariates` tell the classes apart exactly, which leaves nothing for genes to add.")
    return replace(training, design=design), own


def _names(counts: Any, training: Training) -> pd.Index:
    names = counts.columns if isinstance(counts, pd.DataFrame) else pd.RangeIndex(training.counts.shape[1])
    if not names.is_unique:
        raise InputError(f"`counts` repeats the genes {listing(names[names.duplicated()])}. Merge or rename them.")
    return names


def _for_each_size(
    estimate: Callable[[Model, NDArray], pd.DataFrame],
    model: Model,
    names: pd.Index,
    sets: GeneSets,
    columns: list[str],
) -> pd.DataFrame:
    parts = []
    for places, positions in _positions(sets, names, model.prior):
        # The order within a set must not matter, though the random numbers go to its genes in turn.
        used, compact = np.unique(np.sort(positions, axis=0), return_inverse=True)
        genes = pd.DataFrame({f"gene_{place}": names[gene] for place, gene in enumerate(positions, 1)})
        estimates = estimate(model.of_genes(used), compact)
        parts.append(pd.concat([genes.assign(size=len(positions)), estimates], axis=1).set_axis(places))
    if not parts:
        return pd.DataFrame(columns=["size", *columns])
    table = pd.concat(parts[::-1]).sort_index()
    return table.set_axis(sets.index) if isinstance(sets, pd.DataFrame) else table


def _positions(sets: GeneSets, names: pd.Index, prior: object) -> list[tuple[NDArray, NDArray]]:
    """For each size, from the smallest: the sets' places in `sets`, and their genes' positions as size × sets."""
    if isinstance(sets, pd.DataFrame) and "gene_1" in sets:
        sets = sets.filter(regex=r"^gene_\d$")
    rows = sets if isinstance(sets, pd.DataFrame | np.ndarray) else list(sets)
    if not isinstance(rows, pd.DataFrame) and len(rows) and np.ndim(rows[0]) != 1:
        raise InputError("`sets` must hold a row for each set, as in [[0, 1], [0, 2]] or [['TUBB', 'CA1']].")
    table = pd.DataFrame(rows)
    cells, present = table.to_numpy(), table.notna().to_numpy()
    sizes, groups = present.sum(axis=1), []
    for size in np.unique(sizes):
        places = np.flatnonzero(sizes == size)
        if not 1 <= size <= LARGEST_SIZE:
            raise InputError(f"Set number {places[0] + 1} has {size} genes. Give 1 to {LARGEST_SIZE}.")
        if isinstance(prior, PaperPrior):
            prior.check(size)
        positions = _look_up(cells[places][present[places]], names).reshape(-1, size).T
        if (repeated := (np.diff(np.sort(positions, axis=0), axis=0) == 0).any(axis=0)).any():
            raise InputError(f"Set number {places[repeated.argmax()] + 1} names a gene twice.")
        groups.append((places, positions))
    return groups


def _look_up(genes: NDArray, names: pd.Index) -> NDArray[np.intp]:
    """Numbers are positions, unless the columns are themselves named by numbers."""
    wanted = pd.Index(genes)
    positions = names.get_indexer(wanted)
    if not pd.api.types.is_numeric_dtype(names):
        positions = np.where(positions < 0, pd.RangeIndex(len(names)).get_indexer(wanted), positions)
    if (positions < 0).any():
        unknown = wanted[positions < 0].unique()
        raise InputError(
            f"`counts` has {len(names):,} genes, and none is {listing(unknown)}."
            f"{suggestion(str(unknown[0]), map(str, names))} Give column names, or positions from 0."
        )
    return positions
