"""`scan`: one pathway against many genes, by any of the methods."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genesynergy.errors import InputError, check_choice, check_whole
from genesynergy.numerics import columns
from genesynergy.numerics.columns import Matrix
from genesynergy.pea import arguments, coupling, curved_null, interaction, lrt, published_null
from genesynergy.pea.factors import StudyFactors, own_score
from genesynergy.pea.kernels import KERNELS
from genesynergy.pea.sequential import Resampling
from genesynergy.pea.strata import Pairing, find
from genesynergy.pea.table import Columns, blank_untested

DEFAULT_KERNELS = {"interaction": "linear", "coupling": "linear", "published": "two_way", "lrt": "linear"}
# A gene says too little about an interaction unless this many samples, and this share, differ from its median.
FEWEST_DIFFERING, SMALLEST_SHARE = 5, 0.05


class Regression(NamedTuple):
    """All that a scan needs but the genes. `pathway`, `covariates` and `factors` are samples × columns, as numbers.

    `depths` are the libraries' sizes, if the genes are log2(CPM + 1).
    """

    y: Matrix
    pathway: pd.DataFrame
    covariates: pd.DataFrame
    strata: np.ndarray
    factors: Matrix
    method: str
    kernel: str
    intercept: bool
    rescale: bool
    depths: Matrix | None = None

    @property
    def fixed(self) -> Matrix:
        """The covariates, then the intercept if there is one."""
        return np.column_stack([self.covariates, np.ones((len(self.y), int(self.intercept)))])

    def published_scale(self, expression: Matrix) -> Matrix:
        return columns.unit_interval(expression) if self.rescale else expression

    def published_null(self) -> published_null.Null | None:
        return published_null.fit(self.y, self.fixed, self.published_scale(self.pathway.to_numpy()), self.kernel)


def scan(
    y: Any,
    genes: Any,
    pathway: Any,
    covariates: Any = None,
    method: str = "interaction",
    seed: int = 0,
    *,
    kernel: str | None = None,
    strata: Any = None,
    background: Any = None,
    depths: Any = None,
    resamples: int | None = None,
    early_stop: bool = True,
    intercept: bool = True,
    rescale: bool = True,
) -> pd.DataFrame:
    """Test each gene for an interaction with the pathway in their effect on a binary outcome.

    Args:
        y: 0 for a control and 1 for a case.
        genes: samples × genes, as log expression. A numeric or 0/1 exposure may stand in a gene's place.
        pathway: samples × members, as log expression.
        covariates: samples × covariates. Text and categories become indicators, or strata if their levels are small.
        method: "interaction", "coupling", "published" (Shao et al. 2019) or "lrt".
        seed: seeds the resamples.
        kernel: "linear", "two_way", "polynomial" or "gaussian". Unset, "two_way" for "published", else "linear".
        strata: each sample's subject or batch, to condition on. It may be missing for a sample that is in none.
        background: samples × the study's genes, as log expression. Its study-wide factors are taken out of the pathway
            and allowed for. Columns that are the pathway's, by their values, do not count.
        depths: the libraries' sizes, if `genes` are log2(CPM + 1). The tests then allow for depth and low counts.
        resamples: the most for one gene. Unset, 50,000 for "published", else 10,000.
        early_stop: stop work on a gene once its p-value is known to be large.
        intercept: whether the model has one.
        rescale: scale each gene to [0, 1] for "published", and to unit variance otherwise.

    Returns:
        A row for each column of `genes`, in their order and under their names, with `statistic`, `p_value` and
        `status`, which says why if there is no p-value. docs/pea.md lists the other columns.
    """
    check_choice("method", method, DEFAULT_KERNELS)
    check_choice("kernel", kernel or "linear", KERNELS)
    check_whole("resamples", most_resamples(method, resamples), 1)
    check_whole("seed", seed, 0)
    given = arguments.tables(y, genes, pathway, covariates, strata, background, depths)
    model = prepare(given.y, given.pathway, given.covariates, given.strata, method, kernel, intercept, rescale)
    if given.depths is not None and (given.genes.to_numpy() < 0).any():
        raise InputError("With `depths`, `genes` must be log2(CPM + 1), but some are negative. Leave `depths` out.")
    if given.background is not None:
        study = StudyFactors.of(given.background, model.y, model.covariates.to_numpy())
        model = model._replace(factors=study.outside(arguments.among(given.background, given.pathway)))
    null = model.published_null() if method == "published" else None
    return run(model._replace(depths=given.depths), given.genes, null, resamples, early_stop, seed)


def most_resamples(method: str, resamples: int | None) -> int:
    """The published test needs many, as its p-value has no tail beyond them."""
    return resamples if resamples is not None else 50_000 if method == "published" else 10_000


def prepare(
    y: Matrix,
    pathway: pd.DataFrame,
    covariates: pd.DataFrame,
    subjects: pd.Series,
    method: str,
    kernel: str | None,
    intercept: bool,
    rescale: bool,
) -> Regression:
    """The model, as yet without factors. `covariates` are numbers and categories, and those that repeat are left out.

    The published test conditions only on the subjects. Least squares bears indicators well, so `coupling` takes one
    column of strata, and does not lose the samples that crossing several would leave alone.
    """
    strata, rest = find(covariates.iloc[:, : 0 if method == "published" else None], subjects, method != "coupling")
    numbers = columns.design_matrix(covariates if method == "published" else rest).astype(float)
    kept = columns.independent(columns.standardise(numbers.to_numpy()) if intercept else numbers.to_numpy())
    options = method, kernel or DEFAULT_KERNELS[method], intercept, rescale
    return Regression(y, pathway, numbers.iloc[:, kept], strata, np.empty((len(y), 0)), *options)


def run(
    model: Regression,
    genes: pd.DataFrame,
    null: published_null.Null | None,
    resamples: int | None,
    early_stop: bool,
    seed: int,
) -> pd.DataFrame:
    """`scan` on checked input. `null` is the published method's fit, which many calls can share."""
    resampling = Resampling(most_resamples(model.method, resamples), early_stop, seed)
    # Samples run along memory, so that a gene's sums are rounded alike whatever its neighbours.
    tests = test(model, np.ascontiguousarray(genes.to_numpy(float).T), null, resampling)
    return pd.DataFrame(tests, genes.columns.set_names("gene"))


def test(model: Regression, genes: Matrix, null: published_null.Null | None, resampling: Resampling) -> Columns:
    """The columns of `run`, for genes in rows."""
    status = _gene_status(genes, model.covariates.to_numpy())
    if not columns.varies(model.pathway.to_numpy()).any():
        status[:] = "constant_pathway"
    elif model.method == "published" and null is None:
        status[:] = "diverged"
    tests = {"statistic": np.full(len(genes), np.nan), "p_value": np.full(len(genes), np.nan), "status": status}
    if (tested := status == "ok").any():
        results, beta = _by_method(model, genes[tested], null, resampling)
        results |= {f"beta_{name}": values for name, values in zip(model.covariates, beta.T, strict=False)}
        status[tested] = results.pop("status")
        place = np.cumsum(tested) - 1
        for name, values in results.items():
            tests[name] = values if tested.all() else np.where(tested, values[place], np.nan)
    return tests


def _by_method(
    model: Regression, genes: Matrix, null: published_null.Null | None, resampling: Resampling
) -> tuple[Columns, Matrix]:
    """The method's own columns, and its coefficients of the covariates, if it has any."""
    pathway, covariates, members = model.pathway.to_numpy(), model.covariates.to_numpy(), model.pathway.columns
    pairing = Pairing.of(model.strata, model.y)
    if null is not None:
        # Imported here, so that no other method waits for JAX.
        from genesynergy.pea import published

        scaled = model.published_scale(genes.T), model.published_scale(pathway)
        tests = _columns(published.test(*scaled, null, resampling, pairing))
        return tests | {"tau": np.full(len(genes), null.tau)}, np.tile(null.beta, (len(genes), 1))
    if model.method == "lrt":
        table, beta = lrt.test(model.y, genes.T, pathway, model.fixed, pairing)
        return _columns(table), beta

    own, beta = own_score(pathway, model.factors, model.y, model.rescale), np.empty((len(genes), 0))
    if not own.score.any():
        tests = {"status": np.full(len(genes), "constant_pathway")}
    elif model.method == "interaction":
        # Shallow libraries are noisier, and noise that differs by class is an interaction unless depth is allowed for.
        depth = [] if model.depths is None else [columns.standardise(np.log(model.depths))]
        factors = np.column_stack([model.factors, *filter(np.any, depth)])
        terms = curved_null.terms(own.members, covariates, factors, model.kernel, model.intercept, pairing)
        tests, beta = interaction.test(model.y[None], genes, terms, members, resampling)
        spread = np.where(columns.varies(covariates), covariates.std(axis=0), np.nan)[: beta.shape[1]]
        beta = beta[:, : len(spread)] / spread
    elif _gene_status(model.y[None], covariates)[0] == "collinear":
        tests = {"status": np.full(len(genes), "separated")}
    elif shared := coupling.terms(model.y, own, covariates, model.factors, model.strata):
        tests = coupling.test(genes, shared, members, model.depths)
    else:
        tests = {"status": np.full(len(genes), "too_few_samples")}
    return blank_untested(tests) | {"own_share": np.full(len(genes), own.share)}, beta


def _columns(table: pd.DataFrame) -> Columns:
    return {str(name): column.to_numpy() for name, column in table.items()}


def _gene_status(genes: Matrix, covariates: Matrix) -> np.ndarray:
    """For each row "ok", or why no method can test it."""
    ordered, samples = np.sort(genes, axis=1), genes.shape[1]
    differing = (ordered != ordered[:, (samples - 1) // 2 : samples // 2 + 1].mean(axis=1, keepdims=True)).sum(axis=1)
    centred = genes - genes.mean(axis=1, keepdims=True)
    explained = np.square(centred @ np.linalg.qr(columns.standardise(covariates))[0]).sum(axis=1)
    faults = [
        ~columns.varies(ordered[:, [0, -1]].T),
        differing < max(FEWEST_DIFFERING, SMALLEST_SHARE * samples),
        explained > (1 - 1e-6) * np.vecdot(centred, centred),
    ]
    return np.select(faults, ["constant", "sparse", "collinear"], "ok").astype(object)
