"""PEA: the paper's simulation study, with all four methods.

This is the whole default grid of `snakemake pea_simulation`, which [pea.md](../pea.md#the-simulation-study) describes,
run in one process. Rates are the shares of data sets with p ≤ 0.05, and a data set without a p-value counts as not
rejected. Each null has 1,000 data sets, so an exact test's rate has a standard error of 0.007. The first table gives
the mean and the range over the paper's nulls. The second gives means over the settings with an interaction.

The added nulls have no gene × pathway term in their log odds. They are not made to be nulls for `coupling`, as a gene's
slope within a class can change with the way in which the class was drawn.
"""

from genesynergy.config import defaults
from genesynergy.simulate import pea_study
from genesynergy.simulate.pea_outcomes import NULLS


def run():
    summary = pea_study.summarise(pea_study.run(defaults("pea")["simulation"], seed=0))
    added = summary["model"].isin(NULLS)
    paper = summary[~added & summary["samples"].isin([100, 200])]
    nulls, effects = (paper[chosen] for chosen in (paper["odds_ratio"] == 1, paper["odds_ratio"] > 1))
    rates = {name: ("rejected", how) for name, how in [("rate", "mean"), ("lowest", "min"), ("highest", "max")]}
    table = nulls.groupby(["method", "samples"], as_index=False).agg(**rates, **{"β, truly 1": ("beta_mean", "mean")})
    yield "Type I error (Figures 2 and 5)", table.round(3)

    table = effects.groupby(["method", "samples"], as_index=False).agg(AUC=("auc", "mean"), rate=("rejected", "mean"))
    yield "AUC and power (Figure 3)", table.round(3)

    chosen = summary[(summary[list(pea_study.FIGURE_4)] == pea_study.FIGURE_4).all(axis=1)]
    table = chosen.pivot(index=["model", "samples"], columns="method", values="auc")
    yield "AUC by sample size (Figure 4)", table.round(3).reset_index()

    table = summary[added].pivot(index=["model", "samples"], columns="method", values="rejected")
    yield "The added nulls", table.reset_index()
