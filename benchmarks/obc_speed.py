"""OBC: speed.

Simulated counts with means from 7 to 3,000, on one core, or on the GPU if JAX sees one. A rate is from the faster of
two calls after a first, small one, whose time is mostly compilation. The baseline is NUTS on the same model in NumPyro,
a set at a time, for as many draws as refinement makes.
"""

import os
from functools import partial

import numpy as np
import pandas as pd

from benchmarks import obc_common as common
from benchmarks.measuring import timed, wall_seconds
from genesynergy import obc
from genesynergy.config import defaults
from genesynergy.obc import stage
from genesynergy.obc.model.build import build
from genesynergy.obc.model.first_pass import FirstPass
from genesynergy.obc.model.training import prepare
from genesynergy.obc.search import shuffles
from genesynergy.obc.search.sets import Sets

N_GENES = 1000


def rate(work, size, count):
    [(_, sets)] = Sets(N_GENES, size, count).blocks(count)
    first = wall_seconds(work, sets.T[:1])
    return {"first call, s": first, "sets/s": sets.shape[1] / min(wall_seconds(work, sets.T) for _ in range(2))}


def steps(cohort, scale):
    model = build(prepare(*cohort[:2], None))
    first_pass = FirstPass(model.genes, model.prior)
    for size in 2, 3, 4:
        yield "obc.screen", size, rate(partial(obc.screen, *cohort[:2]), size, 8192 * scale)
    yield "obc.refine", 3, rate(partial(obc.refine, *cohort[:2]), 3, 512 * min(scale, 4))
    yield "first pass", 3, rate(lambda sets: first_pass.separations(sets.T), 3, 2**20)


def run():
    os.environ.setdefault("PJRT_NPROC", "1")
    import jax
    from threadpoolctl import threadpool_limits

    gpu = jax.default_backend() != "cpu"
    for samples, scale in ((6, 6), 4), ((46, 228), 1):
        cohort = common.simulated(*samples, N_GENES)
        with threadpool_limits(1):
            rows = [{"step": step, "size": size} | own for step, size, own in steps(cohort, scale * (64 if gpu else 1))]
        if samples == (6, 6):
            rows.append({"step": "NUTS", "size": 3} | rate(partial(obc.refine, *cohort[:2], sampler="nuts"), 3, 1))
            rows = [row | {"times NUTS": row["sets/s"] / rows[-1]["sets/s"]} for row in rows]
        yield f"{samples[0]} + {samples[1]} samples, {jax.devices()[0].device_kind}", pd.DataFrame(rows)

    rows = []
    for samples, n_genes in ((6, 6), 20_000), ((46, 228), 5000), ((46, 228), 20_000):
        cohort = common.simulated(*samples, n_genes)
        results = common.search(cohort, candidates=1, pair_share=0, shuffles=0)
        with threadpool_limits(1):
            (plan, chooser), planning = timed(stage.plan, results.comparison, results.config | {"obc": defaults("obc")})
            row = {"samples": sum(samples), "genes": n_genes, "plan, s": planning}
            labels = np.random.default_rng(0).permutation(cohort.labels)
            rows.append(row | {"a shuffle, s": wall_seconds(shuffles.count_sets, plan, chooser, labels)})
    yield "Choosing 100 candidates, and repeating that with their pairs and triples", pd.DataFrame(rows)
