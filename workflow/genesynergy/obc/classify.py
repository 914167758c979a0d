"""Classifies new samples as the workflow's settings say, normalised against the study's own."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from genesynergy.comparison import Comparison
from genesynergy.errors import InputError, listing
from genesynergy.expression.tmm import tmm_factors
from genesynergy.inputs.choices import gene_list
from genesynergy.inputs.counts import read_new_counts
from genesynergy.inputs.sheet import read_sheet
from genesynergy.obc import covariates
from genesynergy.obc.api import predictions
from genesynergy.obc.model.build import Model
from genesynergy.obc.model.classifier import classify
from genesynergy.obc.model.configured import study_model
from genesynergy.obc.model.depths import upper_quartiles
from genesynergy.obc.model.training import Samples
from genesynergy.obc.search.sets import LARGEST_SIZE
from genesynergy.obc.stage import Classifiers, own_covariates
from genesynergy.settings import Settings


class Judged(NamedTuple):
    """The matrices are rows of obc.tsv × new samples. `probability` is NaN for a set of which a gene is missing.

    `unadjusted` are the covariates that the new samples lack, and that the classifiers were therefore trained without.
    """

    probability: NDArray
    outside: NDArray
    unadjusted: list[str]


def judge(
    comparison: Comparison, classifiers: Classifiers, new: pd.DataFrame, sheet: pd.DataFrame | None, config: Settings
) -> Judged:
    """Classify new counts (samples × genes, under the study's ids) with every reported set."""
    table, genes = classifiers.table, comparison.counts.columns
    probability, outside = np.full((len(table), len(new)), np.nan), np.zeros((len(table), len(new)), bool)
    if table.empty:
        return Judged(probability, outside, [])
    model, samples, unadjusted = _prepared(comparison, new, sheet, config, "The second cohort's sheet")
    used = genes.get_indexer(classifiers.candidates)
    model, samples, ids = model.of_genes(used), samples.of_genes(used), table.filter(regex="^gene_").to_numpy()
    for size, rows in table.groupby("size").indices.items():
        sets = genes[used].get_indexer(ids[rows, :size].ravel()).reshape(-1, size).T
        measured = genes[used].isin(new.columns)[sets].all(axis=0)
        verdicts = classify(model, sets[:, measured], samples)
        probability[rows[measured]], outside[rows[measured]] = (
            expit(verdicts.log_odds.T.astype(float)),
            verdicts.outside.T,
        )
    return Judged(probability, outside, unadjusted)


def classify_new_samples(comparison: Comparison, best: pd.DataFrame | None, config: Settings) -> pd.DataFrame | None:
    """obc_predictions.tsv, if the config names new samples. The genes are its own, else those of the `best` set."""
    settings, expressed = config["obc"]["predict"], comparison.counts.columns
    if not settings["counts"]:
        return None
    genes, unknown, _ = gene_list(settings["genes"], comparison.genes, "obc.predict.genes")
    if unknown:
        raise InputError(f"{unknown[0]} Give ids or symbols of the study.")
    if not genes and best is not None:
        genes = list(best.head(1).filter(regex="^gene_").melt()["value"].dropna())
    if not genes:
        return pd.DataFrame(columns=["sample", "probability", "label", "group", "genes", "outside"])
    new = read_new_counts(settings["counts"], expressed, config["inputs"])
    table = predict_with(comparison, genes, new, _read_sheet(settings["samples"], new.index), config)
    groups = [comparison.design.classes[label] for label in table["label"]]
    return table.assign(group=groups, genes=", ".join(genes), outside=table.pop("outside")).reset_index(names="sample")


def predict_with(
    comparison: Comparison, genes: list[str], new: pd.DataFrame, sheet: pd.DataFrame | None, config: Settings
) -> pd.DataFrame:
    """As `obc.predict`, for new counts that may lack some of the study's expressed genes."""
    expressed = comparison.counts.columns
    shared = expressed.intersection(new.columns)
    if faint := [gene for gene in genes if gene not in expressed]:
        raise InputError(f"The genes {listing(faint)} of `obc.predict.genes` are not expressed here. Choose others.")
    if len(genes) > LARGEST_SIZE:
        raise InputError(f"`obc.predict.genes` matches {listing(genes)}. Name at most {LARGEST_SIZE}, by their ids.")
    if 2 * len(shared) < len(expressed) or not set(genes) <= set(shared):
        raise InputError(
            f"`obc.predict.counts` has {len(shared):,} of the study's {len(expressed):,} expressed genes. It needs "
            f"half of them, and all of {listing(genes)}. Give the counts of all genes, under the study's ids."
        )
    model, samples, unadjusted = _prepared(comparison, new, sheet, config, "`obc.predict.samples`")
    if sheet is not None and unadjusted:
        raise InputError(
            f"`obc.predict.samples` has no column {listing(unadjusted)}, or none of the study's values in it. "
            "Add it, or leave `obc.predict.samples` out to classify without covariates."
        )
    used = expressed.get_indexer(genes)
    return predictions(model.of_genes(used), samples.of_genes(used), config["seed"]).set_axis(new.index)


def _read_sheet(path: str | None, samples: pd.Index) -> pd.DataFrame | None:
    if path is None:
        return None
    sheet = pd.DataFrame.from_dict(read_sheet(path).rows, orient="index")
    if len(missing := samples.difference(sheet.index)):
        raise InputError(f"{path} has no row for {listing(missing)} of `obc.predict.counts`. Give each sample one.")
    return sheet


def _prepared(
    comparison: Comparison, new: pd.DataFrame, sheet: pd.DataFrame | None, config: Settings, source: str
) -> tuple[Model, Samples, list[str]]:
    """The model of all genes with the covariates that the sheet has too, the new samples, and the other covariates."""
    settings, genes = config["obc"], comparison.counts.columns
    own = own_covariates(comparison, settings)
    known = covariates.of_new_samples(None if sheet is None else sheet.loc[new.index], own, source)
    design = covariates.design_of(own[known.columns], comparison.design.pairs)
    model = study_model(comparison.counts, comparison.libraries, design, settings, config["seed"])
    shared = genes.isin(new.columns)
    depths = _relative_depths(model.training.counts[:, shared], new[genes[shared]], settings["depths"])
    counts = new.reindex(columns=genes, fill_value=0).to_numpy(np.float32)
    samples = model.training.new_samples(counts, depths, covariates.coded(known, len(new)))
    return model, samples, [name for name in own if name not in known]


def _relative_depths(study: NDArray, samples: pd.DataFrame, method: str) -> NDArray:
    """Each new sample's depth over the study's mean. It does not depend on the other new samples."""
    # Also refuses an all but empty sample, which has no TMM factor either.
    quartiles = upper_quartiles(samples, study)
    if method == "upper_quartile":
        return quartiles / upper_quartiles(study).mean()
    new, study = samples.to_numpy(float), study.astype(float)
    sizes = study.sum(axis=1)
    # TMM weighs genes by their reads, so at its own size a sample's factor would depend on its depth.
    factors = tmm_factors(new * (sizes.mean() / new.sum(axis=1, keepdims=True)), study)
    return new.sum(axis=1) * factors / np.mean(sizes * tmm_factors(study))
