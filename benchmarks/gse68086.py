"""GSE68086: our numbers beside the paper's.

From the tables that `analyse` gives for `config/gse68086.yaml`. The paper is Shao et al. 2019. edgeR is version 3.40.2
on the same samples, with the same filter, TMM and its exact test.
"""

from collections.abc import Iterator

import pandas as pd

from benchmarks import data
from benchmarks.pea_readings import NAMED, PAPER, papers_study


def run() -> Iterator[tuple[str, pd.DataFrame]]:
    results = papers_study()
    samples, de, tests, sets = results.samples, results.de, results.pea, results.obc
    reference = data.folder().parent / "reference"
    edger = pd.read_table(reference / "gse68086_edger_exact.tsv").query("FDR < 0.001")
    factors = pd.read_table(reference / "gse68086_edger_tmm.tsv", index_col="sample")["norm.factors"]
    called = de[de["is_de"]]
    rows = [
        ("samples", 274, len(factors), len(samples)),
        ("genes kept", 5003, data.platelets().counts.shape[1], len(de)),
        ("DE genes, FDR < 0.001", 2500, len(edger), len(called)),
        ("of those, higher in tumours", 1269, (edger["logFC"] > 0).sum(), (called["log2_fold_change"] > 0).sum()),
    ]
    yield "Samples and genes", pd.DataFrame(rows, columns=["", "paper", "edgeR", "genesynergy"])

    ours, theirs = set(called["gene"]), set(edger["gene"])
    agreement = {
        "largest difference in a TMM factor": (samples.set_index("sample")["tmm_factor"] - factors).abs().max(),
        "Jaccard index of the DE genes": len(ours & theirs) / len(ours | theirs),
    }
    yield "Agreement with edgeR", pd.DataFrame([agreement])

    hits = tests.assign(nominal=tests["p_value"] < 0.05, passed=tests["fdr_pathway"] < 0.2)
    hits = (
        hits.groupby(["pathway", "method"])[["nominal", "passed"]].sum().astype(str).agg(" / ".join, axis=1).unstack()
    )
    hits.insert(0, "paper", PAPER.astype(str).agg(" / ".join, axis=1))
    yield "PEA: genes at p < 0.05 / at FDR < 0.2 within the pathway", hits.reset_index()

    named = tests[tests["symbol"].isin(NAMED)].pivot(index=["method", "symbol"], columns="pathway", values="p_value")
    yield "PEA: p-values of the genes that the paper names, where they are DE", named.reset_index()

    best = sets.groupby("size").head(3).sort_values("size", kind="stable")
    best = best.fillna({f"symbol_{place}": best[f"gene_{place}"] for place in (1, 2, 3)})
    columns = ["symbol_1", "symbol_2", "symbol_3", "bee", "error", "error_low", "error_high", "fdr", "kind"]
    yield "OBC, which the paper did not run", best[columns]
