"""Gives each refined set its error, its test of synergy and its family, and puts the sets in order."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from genesynergy.obc.model.classifier import classify
from genesynergy.obc.model.first_pass import FirstPass
from genesynergy.obc.search import errors, families, synergy, tables
from genesynergy.obc.search.folds import Fold
from genesynergy.obc.search.plan import ObcPlan


def judge_sets(plan: ObcPlan, refined: pd.DataFrame, folds: list[Fold]) -> tuple[pd.DataFrame, NDArray[np.float32]]:
    """The sets with the columns of `tables.JUDGED_TYPES`, best first, and their calls as sets × the study's samples."""
    model, labels = plan.model, plan.model.training.labels
    sets = refined.join(errors.of_sets(model, folds, refined))
    sets = sets.sort_values(
        ["error", "merit", "separation", "rank"], ascending=[True, False, False, True], ignore_index=True
    )
    members, first_pass = tables.members(plan, sets), FirstPass(model.genes, model.prior)
    calls, keys = np.empty((len(sets), len(labels)), np.float32), np.empty(len(sets), np.intp)
    tests = pd.DataFrame({"delta_p_value": np.nan, "kind": "unproven"}, sets.index)
    for size, rows in sets.groupby("size").indices.items():
        own = members[:size, rows]
        calls[rows] = expit(classify(model, own, model.training.samples()).log_odds.T)
        keys[rows] = families.key_genes(first_pass, own)
        tests.update(synergy.test_sets(model, own, plan.n_genes).set_axis(rows))
    fdr = synergy.false_discovery_rates(tests["delta_p_value"], sets["size"], plan.n_genes)
    missed = (calls > 0.5) != labels
    sets = sets.assign(
        delta_p_value=tests["delta_p_value"],
        delta_fdr=fdr,
        kind=tests["kind"].where(fdr < synergy.FDR, "unproven"),
        family=families.families(members, keys),
        miscalled_controls=missed[:, labels == 0].sum(axis=1),
        miscalled_cases=missed[:, labels == 1].sum(axis=1),
    )
    return sets.astype(tables.JUDGED_TYPES), calls
