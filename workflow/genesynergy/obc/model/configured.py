"""A comparison's model of all its expressed genes, as the settings have it."""

import pandas as pd

from genesynergy.obc.model.build import Model, build, evens_depths
from genesynergy.obc.model.design import Design
from genesynergy.obc.model.priors import PaperPrior
from genesynergy.obc.model.training import prepare
from genesynergy.settings import Settings


def study_model(
    counts: pd.DataFrame, libraries: pd.DataFrame, design: Design | None, settings: Settings, seed: int
) -> Model:
    """`libraries` has each sample's `label`, `library_size` and `tmm_factor`."""
    prior, normalisation, depth = chosen_prior(settings), settings["normalisation"], settings["prediction_depth"]
    depths = libraries["library_size"] * libraries["tmm_factor"] / 1e6 if settings["depths"] == "tmm" else None
    thinning = seed if evens_depths(prior, normalisation, depth) else None
    training = prepare(counts, libraries["label"], depths, normalisation, design, thinning)
    return build(training, prior, settings["c"], depth)


def chosen_prior(settings: Settings) -> str | PaperPrior:
    return PaperPrior(**settings["paper_prior"]) if settings["prior"] == "paper" else "empirical"
