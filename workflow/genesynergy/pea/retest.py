"""Hits tested again in a second cohort, with the score that found them."""

import numpy as np
import pandas as pd

from genesynergy.comparison import Comparison
from genesynergy.inputs import choices
from genesynergy.inputs.names import fold
from genesynergy.numerics.columns import standardise
from genesynergy.pea import api, interaction, stage
from genesynergy.pea.factors import own_score
from genesynergy.pea.table import FEW_EFFECTIVE
from genesynergy.settings import Settings

# With less of its squared weights, a score is no longer the one that was found.
LEAST_FOUND = 0.5
COLUMNS = {
    "status": object,
    "members_found": float,
    "direction": object,
    "z_score": float,
    "effective_samples": float,
    "slope_control": float,
    "slope_case": float,
    "same_direction": "boolean",
    "p_value": float,
}


def retest(found: stage.Interactions, hits: pd.DataFrame, other: Comparison, config: Settings) -> pd.DataFrame:
    """For each of `hits`, which are rows of `found.table`, its direction in `other` and a one-sided p-value.

    The score has the discovery's members and weights. An interaction whose direction came from one member is retested
    with that member. The covariates, pairs and study-wide factors that are allowed for are those of `other`.
    """
    weights = {str(name): own.set_index("gene")["weight"] for name, own in found.weights.groupby("pathway")}
    present = {name: list(weights[name].index.intersection(other.log_cpm.columns)) for name in set(hits["pathway"])}
    exposures = hits.loc[hits["kind"] == "environment", "gene"].unique()
    exposures = [name for name in exposures if fold(name) in other.sheet.columns.map(fold)]
    environment = choices.environment(other.sheet, {**config, "pea": {"environment": exposures}})[0]
    plan = stage.of_samples(other, environment, present, list(other.log_cpm), config["pea"])

    sizes = hits["pathway"].map({name: len(own) for name, own in weights.items()}).to_numpy(float)
    z_score, driver_z = (hits[name].to_numpy(float) for name in ("z_score", "driver_1_z"))
    alone = (hits["method"] == "interaction") & ~interaction.by_score(z_score, driver_z, sizes)
    keys = [hits["method"], hits["pathway"], hits["gene"].where(hits["kind"] == "environment", "")]
    tests = pd.DataFrame(index=hits.index, columns=list(COLUMNS), dtype=object)
    for (*unit, member), own in hits.groupby([*keys, hits["driver_1"].where(alone, "")]):
        used = pd.Series({member: 1.0}) if member else weights[unit[1]]
        part = _retest(plan, stage.Unit(*unit), used, pd.Index(own["gene"]), other.log_cpm, config)
        tests.loc[own.index] = part.reindex(columns=list(COLUMNS)).to_numpy(object)

    tests["same_direction"] = (tests["direction"] == hits["direction"]).astype("boolean").where(tests["status"] == "ok")
    tests = tests.astype(COLUMNS)
    half = tests["p_value"] / 2
    return tests.assign(p_value=half.where(tests["same_direction"].fillna(True), 1 - half))


def _retest(
    plan: stage.PeaPlan, unit: stage.Unit, weights: pd.Series, genes: pd.Index, log_cpm: pd.DataFrame, config: Settings
) -> pd.DataFrame:
    """Two-sided tests of one score, with a row for each of `genes`."""
    known = plan.environment if unit.environment else log_cpm
    share = np.square(weights[weights.index.isin(log_cpm.columns)]).sum() / (np.square(weights).sum() or 1)
    faults = {
        "no_direction": unit.method not in FEW_EFFECTIVE,
        "missing_members": share < LEAST_FOUND,
        "missing_gene": not genes.isin(known.columns).any(),
    }
    if (fault := next((name for name in faults if faults[name]), None)) or unit not in plan.units(unit.method):
        return pd.DataFrame({"status": fault or "too_few_samples", "members_found": share}, genes)
    model = plan.regression(unit, log_cpm)
    own = own_score(model.pathway.to_numpy(), model.factors, model.y, model.rescale)
    score = standardise(own.members @ weights.reindex(model.pathway.columns, fill_value=0).to_numpy())
    values = known.loc[model.pathway.index, genes[genes.isin(known.columns)]]
    # A pathway of one member, the score, leaves the tests no other direction to choose.
    alone = model._replace(pathway=pd.DataFrame({"score": score}), kernel="linear")
    tests = api.run(alone, values, None, config["pea"]["resamples"], config["pea"]["early_stop"], config["seed"])
    return tests.reindex(genes).fillna({"status": "missing_gene"}).assign(members_found=share)
