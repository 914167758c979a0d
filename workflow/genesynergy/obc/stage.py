"""OBC on one comparison: plan, screen, refine, shuffle, fold and gather. Only the steps that use JAX import it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesynergy.comparison import Comparison
from genesynergy.inputs.choices import GeneList, gene_list
from genesynergy.obc.covariates import design_of
from genesynergy.obc.model.first_pass import FirstPass
from genesynergy.obc.search import errors, folds, shuffles, tables
from genesynergy.obc.search.candidates import Chooser
from genesynergy.obc.search.folds import Fold
from genesynergy.obc.search.judgement import judge_sets
from genesynergy.obc.search.merit import Merit
from genesynergy.obc.search.plan import ObcPlan, make_plan
from genesynergy.obc.search.sets import Sets
from genesynergy.obc.search.tally import ROW_TYPES, Tally, histogram, no_rows
from genesynergy.progress import progress
from genesynergy.settings import Settings
from genesynergy.shards import PORTION, WHOLE, Shard
from genesynergy.store.atomic import AnyPath, replacing
from genesynergy.store.files import write_frames

BLOCK = 2**16
NORMALISATION_SAMPLE = 5000


@dataclass(frozen=True)
class Classifiers:
    """`table` is obc.tsv, and `skipped` says why it is empty, if it is. The counts of sets are by size.

    `calls` has each set's probability that each of the study's samples is a case. `baselines` is obc_baselines.tsv.
    """

    table: pd.DataFrame
    skipped: str | None
    notes: list[str]
    candidates: list[str]
    listed: GeneList | None
    histogram: pd.DataFrame
    boundaries: list[tables.Boundary]
    n_screened: dict[int, int]
    n_mcmc: dict[int, int]
    n_labellings: int
    n_folds: int
    calls: NDArray[np.float32]
    baselines: pd.DataFrame

    @property
    def n_shuffles(self) -> int:
        return max(self.n_labellings - 1, 0)

    @property
    def min_fdr(self) -> float | None:
        return 1 / self.n_labellings if self.n_labellings else None


@dataclass(frozen=True)
class Screened:
    """obc_all/. `blocks` are what `screen` gave, in order of size, and may be read as they are needed."""

    plan: ObcPlan
    tally: Tally
    blocks: Iterable[pd.DataFrame]

    def tables(self) -> Iterator[pd.DataFrame]:
        blocks = self.blocks if self.plan.keeps_all_rows else [self.tally.rows()]
        parts = (rows for block in blocks for _, rows in block.groupby("size"))
        return (tables.screened_table(self.plan, rows) for rows in chain([no_rows()], parts))

    def write(self, folder: AnyPath) -> None:
        empty = next(parts := self.tables())
        with replacing(folder) as partial:
            for size, own in chain(
                ((size, ()) for size in self.plan.sizes), groupby(parts, lambda part: part["size"].iloc[0])
            ):
                write_frames(chain([empty], own), Path(partial, f"size_{size}.parquet"))


def own_covariates(comparison: Comparison, settings: Settings) -> pd.DataFrame:
    """The stage's covariates but for the pairs: a new sample has no partner from which to learn its donor's offset."""
    return comparison.covariates(settings).drop(columns=[comparison.design.paired_by], errors="ignore")


def plan(comparison: Comparison, config: Settings) -> tuple[ObcPlan, Chooser]:
    """Learn the prior, choose the candidates, and settle which sets get MCMC. Shuffles and folds reuse the chooser."""
    settings, genes = config["obc"], comparison.genes
    listed = None if settings["genes"] is None else gene_list(settings["genes"], genes, "obc.genes")
    own = None if listed is None else listed.genes
    design = design_of(own_covariates(comparison, settings), comparison.design.pairs)
    made, chooser = make_plan(
        comparison.counts, comparison.libraries, settings, config["seed"], own, genes["length"], design
    )
    made.listed = listed
    return made, chooser


def new_tally(config: Settings) -> Tally:
    return Tally(config["obc"]["refine"], config["obc"]["refine_by_delta"])


def screen(plan: ObcPlan, tally: Tally, shard: Shard = WHOLE) -> Iterator[pd.DataFrame]:
    """Add a shard's sets to the tally. Yields them a block at a time, unless there are too many to keep."""
    from genesynergy.obc.sampler import batches
    from genesynergy.obc.sampler.screening import screen_sets

    def blocks(every: list[Sets]) -> Iterator[tuple[NDArray, NDArray]]:
        parts = shard.ranges([sets.count for sets in every], PORTION, plan.sizes)
        width = max(BLOCK, batches.width(plan.model))
        return chain(*(sets.blocks(width, part) for sets, part in zip(every, parts, strict=True)))

    yield no_rows()
    first_pass = FirstPass(plan.model.genes, plan.model.prior, batches.array_library())
    merit = Merit(plan.model, plan.n_genes)
    for ranks, sets in progress(blocks([plan.sets(size) for size in plan.sizes]), "OBC, blocks of sets screened"):
        least_separation, least_gain = plan.cut_offs.get(len(sets), (-np.inf, -np.inf))
        separations = first_pass.separations(sets)
        gains = first_pass.gains(sets, separations)
        chosen = (separations >= least_separation) | (gains > least_gain)
        estimates = np.full((2, len(ranks)), np.nan, np.float32)
        if chosen.any():
            estimates[:, chosen] = screen_sets(plan.model, sets[:, chosen], plan.seed)
        columns = len(sets), ranks, *estimates, separations, gains, merit(sets, separations)
        rows = pd.DataFrame(dict(zip(ROW_TYPES, columns, strict=True)))
        tally.add(len(sets), rows, plan.settings["normalisation"])
        if plan.keeps_all_rows:
            yield rows
    # The same random sets under each normalisation.
    for name, model in plan.normalisations.items():
        n_genes = model.training.counts.shape[1]
        for _, sets in blocks([Sets(n_genes, size, NORMALISATION_SAMPLE, plan.seed) for size in plan.sizes]):
            tally.count((len(sets), "sample", name), histogram(screen_sets(model, sets, plan.seed)[0]))


def refine(plan: ObcPlan, tally: Tally, config: Settings, shard: Shard = WHOLE) -> pd.DataFrame:
    """A shard's part of the best sets. It gets whole batches, as a part of one costs as much as all of it."""
    from genesynergy.obc.sampler.refinement import batch_width, refine_sets

    sampler, best = config["obc"]["sampler"], tally.rows()
    by_size = [best[best["size"] == size] for size in plan.sizes]
    parts = shard.ranges([len(rows) for rows in by_size], batch_width(plan.model, sampler), plan.sizes)
    mine = [rows.iloc[part] for rows, part in zip(by_size, parts, strict=True) if part]
    refined = [pd.DataFrame(columns=list(tables.REFINED_TYPES)).astype(tables.REFINED_TYPES)]
    for rows in progress(mine, "OBC, sizes refined"):
        sets = tables.members(plan, rows)[: rows["size"].iloc[0]]
        refined.append(
            refine_sets(plan.model, sets, plan.seed, sampler)[list(tables.REFINED_TYPES)].set_axis(rows.index)
        )
    return best.drop(columns=["bee", "bee_se"]).join(pd.concat(refined), how="inner")


def shuffle(plan: ObcPlan, chooser: Chooser, comparison: Comparison, config: Settings, shard: Shard = WHOLE) -> NDArray:
    """Count the sets by separation under a shard's labellings, as labellings × sizes × bins. The real one is first."""
    strata, wanted = shuffles.strata(comparison.covariates(config["obc"])), config["obc"]["shuffles"]
    labellings = shuffles.labellings(chooser.model.training.labels, strata, wanted, plan.seed)
    [part] = shard.ranges([len(labellings) if wanted else 0])
    counts = [shuffles.count_sets(plan, chooser, labellings[row]) for row in progress(part, "OBC, label shuffles")]
    return np.array(counts, np.int64).reshape(-1, len(plan.sizes), shuffles.BINS)


def fold(plan: ObcPlan, chooser: Chooser, config: Settings, shard: Shard = WHOLE) -> list[Fold]:
    """Repeat the search without each of a shard's groups of subjects."""
    held_out = folds.held_out(chooser.model.training, 0 if plan.skipped else config["obc"]["folds"], plan.seed)
    [part] = shard.ranges([len(held_out)])
    kernel = folds.kernel(chooser.model.training) if part else np.empty(0)
    return [folds.run(plan, chooser, kernel, held_out[number]) for number in progress(part, "OBC, folds")]


def gather(
    plan: ObcPlan,
    tally: Tally,
    refined: Iterable[pd.DataFrame],
    shuffled: Iterable[NDArray],
    folded: Iterable[list[Fold]],
    de: pd.DataFrame,
) -> Classifiers:
    """`refined`, `shuffled` and `folded` have the result of each shard."""
    counts = np.array([labelling for part in shuffled for labelling in part])
    every_fold, de = list(chain(*folded)), de.set_index("gene")
    sets, calls = judge_sets(plan, pd.concat(refined), every_fold)
    table = tables.best_table(plan, sets, counts, de)
    baselines = errors.baselines(plan.model, every_fold, plan.best_gene)
    baselines.insert(2, "symbol", baselines["gene"].map(de["symbol"]).astype(object))
    notes = plan.notes + (plan.listed.notes if plan.listed else [])
    if 0 < len(counts) < 20:
        notes.append(f"With {len(counts)} ways of labelling the samples, no FDR can be below {1 / len(counts):.2g}.")
    if min(plan.model.genes.sizes) < folds.SMALLEST_CLASS:
        notes.append(f"Errors on new samples cannot be estimated with under {folds.SMALLEST_CLASS} samples in a group.")
    if failed := (~table["converged"]).sum():
        notes.append(f"The chains of {failed:,} sets did not converge: see the column `converged`.")
    if not plan.keeps_all_rows:
        notes.append("There are more sets than `obc.max_rows`, so obc_all/ holds only the best.")
    if plan.settings["prior"] == "paper":
        notes.append("Under the paper's prior, the BEE of the best sets can be far below their true error.")
    sampled = {size: int(bins.sum()) for (size, kind, _), bins in tally.histograms.items() if kind == "bee"}
    return Classifiers(
        table,
        plan.skipped,
        notes,
        list(plan.candidates["gene"]),
        plan.listed,
        tables.histogram_table(plan, tally, counts),
        list(tables.boundaries(plan, table)),
        {size: plan.sets(size).count for size in plan.sizes},
        {size: sampled.get(size, 0) for size in plan.sizes},
        len(counts),
        max(len(every_fold) - 1, 0),
        calls,
        baselines,
    )


def run(
    plan: ObcPlan, chooser: Chooser, comparison: Comparison, de: pd.DataFrame, config: Settings
) -> tuple[Classifiers, Screened]:
    """All the steps after the plan, in one process."""
    tally = new_tally(config)
    screened = pd.concat(screen(plan, tally))
    refined, shuffled = refine(plan, tally, config), shuffle(plan, chooser, comparison, config)
    classifiers = gather(plan, tally, [refined], [shuffled], [fold(plan, chooser, config)], de)
    return classifiers, Screened(plan, tally, [screened])
