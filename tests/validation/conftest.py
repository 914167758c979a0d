import numpy as np
import pandas as pd
import pytest

import genesynergy

GROUPS = {"column": "group", "case": "ill", "control": "well"}
DE_ONLY = {"pea": {"methods": []}, "obc": {"candidates": 1, "pair_share": 0, "shuffles": 0}}
GENES = [f"g{number:03}" for number in range(200)]


def cohort(seed, changes, per_class=15, genes=GENES):
    """Counts (genes × samples) and a sheet. `changes` are the log2 fold changes of the first genes."""
    rng, labels = np.random.default_rng(seed), np.arange(2 * per_class) % 2
    logs = np.random.default_rng(0).uniform(8, 12, len(genes)) + rng.normal(0, 0.35, (len(labels), len(genes)))
    logs[:, : len(changes)] += np.outer(labels, changes)
    names = pd.Index([f"s{seed}_{number:02}" for number in range(len(labels))], name="sample")
    sheet = pd.DataFrame({"group": np.where(labels, "ill", "well"), "sex": rng.choice(["F", "M"], len(labels))}, names)
    return pd.DataFrame(rng.poisson(2**logs).T, pd.Index(genes, name="gene"), names), sheet


@pytest.fixture
def validate():
    """Runs `analyse` on a discovery whose first six genes differ, and gives the comparison's results."""

    def run(counts, samples, first=None, comparison=(), config=(), **keys):
        own, sheet = first or cohort(1, [2, -2, 2, 2, 2, 2])
        comparisons = {"c": GROUPS | dict(comparison) | {"validation": {"counts": counts, "samples": samples, **keys}}}
        return genesynergy.analyse(own, samples=sheet, comparisons=comparisons, **DE_ONLY | dict(config))["c"]

    return run
