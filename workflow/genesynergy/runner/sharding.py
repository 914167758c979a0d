"""How many jobs each sharded step gets."""

from math import ceil, comb
from typing import NamedTuple

from genesynergy.settings import Settings
from genesynergy.shards import PORTION

MOST_ON_ONE_MACHINE = 16
# Less work than this is over before a job has started up.
FEWEST_REFINED = 128


class Shards(NamedTuple):
    pea: int
    obc_screen: int
    obc_refine: int
    obc_shuffle: int
    obc_fold: int


def default(cores: int, n_comparisons: int) -> int:
    """Comparisons run side by side, so a study of many keeps the cores busy with fewer shards for each."""
    cores = min(cores, MOST_ON_ONE_MACHINE)
    return min(cores, ceil(2 * cores / n_comparisons))


def by_step(config: Settings, most: int) -> Shards:
    """`most` for each step, or fewer where the config shows that it has fewer pieces of work."""
    obc = config["obc"]
    refined = ceil((obc["refine"] + obc["refine_by_delta"]) / (1 if obc["sampler"] == "nuts" else FEWEST_REFINED))
    screened = most
    if obc["genes"] is None:
        totals = (min(comb(obc["candidates"], size), obc["sample"] or 2**63) for size in obc["sizes"])
        screened = max(1, sum(ceil(total / PORTION) for total in totals))
    return Shards(
        pea=most if config["gene_sets"] and config["pea"]["methods"] else 1,
        obc_screen=min(most, screened),
        obc_refine=min(most, len(obc["sizes"]) * refined),
        obc_shuffle=min(most, obc["shuffles"]),
        obc_fold=max(1, min(most, obc["folds"])),
    )
