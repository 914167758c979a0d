"""What a search of one comparison will do: its candidates, its sets, and which of them get MCMC."""

from dataclasses import dataclass, field
from math import comb

import numpy as np
import pandas as pd

from genesynergy.errors import InputError
from genesynergy.inputs.choices import GeneList
from genesynergy.obc.model.build import Model
from genesynergy.obc.model.configured import chosen_prior, study_model
from genesynergy.obc.model.design import Design
from genesynergy.obc.model.first_pass import FirstPass
from genesynergy.obc.model.priors import PaperPrior
from genesynergy.obc.model.training import NORMALISATIONS
from genesynergy.obc.search.candidates import Chooser
from genesynergy.obc.search.merit import Merit
from genesynergy.obc.search.pairs import PairSearch
from genesynergy.obc.search.sets import Sets
from genesynergy.settings import Settings

MOST_CANDIDATES = 10_000
# The first pass's best 12,000 sets were measured to hold the 1,000 of the lowest BEE.
FEWEST_SCREENED = 12_000
# The paper screened every set. This covers all triples of 196 candidates at 6 + 6 samples.
PAPER_BUDGET = 15_000_000
# Past the budget, this share of it goes to the sets that gain most over their best subset.
GAIN_SHARE = 0.1
# The cut-offs that meet the budget are read from this many sets at most.
CUT_OFF_SAMPLE = 2**20


@dataclass
class ObcPlan:
    """`candidates` has the columns `gene` and `reason`, and `model` holds those genes only, out of `n_genes`.

    `cut_offs` has, for each size past the budget, the separation and the gain of which a set needs one to get MCMC.
    """

    candidates: pd.DataFrame
    model: Model
    n_genes: int
    settings: Settings
    seed: int
    cut_offs: dict[int, tuple[float, float]] = field(default_factory=dict)
    normalisations: dict[str, Model] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    listed: GeneList | None = None

    @property
    def sizes(self) -> list[int]:
        return sorted(self.settings["sizes"])

    def sets(self, size: int, n_genes: int | None = None) -> Sets:
        """The sets to screen: those of the candidates, or of as many genes as a shuffle or fold chose."""
        return Sets(len(self.candidates) if n_genes is None else n_genes, size, self.settings["sample"], self.seed)

    @property
    def best_gene(self) -> str | None:
        """The candidate of the most merit alone."""
        if self.candidates.empty:
            return None
        alone = np.arange(len(self.candidates))[None]
        merit = Merit(self.model, self.n_genes)(alone, FirstPass(self.model.genes, self.model.prior).separations(alone))
        return self.candidates["gene"].iloc[merit.argmax()]

    @property
    def keeps_all_rows(self) -> bool:
        return sum(self.sets(size).count for size in self.sizes) <= self.settings["max_rows"]

    @property
    def skipped(self) -> str | None:
        if len(self.candidates) >= self.sizes[0]:
            return None
        return (
            f"{len(self.candidates)} genes are candidates, too few for a set of {self.sizes[0]}. "
            "List more in `obc.genes`, or loosen the `obc.min_…` filters."
        )


def make_plan(
    counts: pd.DataFrame,
    libraries: pd.DataFrame,
    settings: Settings,
    seed: int,
    listed: list[str] | None = None,
    lengths: pd.Series | None = None,
    design: Design | None = None,
) -> tuple[ObcPlan, Chooser]:
    """`counts` holds the expressed genes. `libraries` has each sample's `label`, `library_size` and `tmm_factor`."""
    if listed is None:
        check_size(min(settings["candidates"], counts.shape[1]), settings)
    whole, fpkm, notes = study_model(counts, libraries, design, settings, seed), None, []
    if (share := whole.training.share_of_reads) < 1:
        notes.append(
            "The groups differ in sequencing depth. So that this cannot pass for a difference in expression, "
            f"reads were left out at random: {1 - share:.0%} of the average sample's."
        )
    if settings["min_fpkm"]:
        kilobases = (pd.Series(dtype=float) if lengths is None else lengths).reindex(counts.columns) / 1e3
        fpkm = (counts.div(libraries["library_size"] / 1e6, axis=0) / kilobases).to_numpy(np.float32)
        if unknown := kilobases.isna().sum():
            notes.append(f"`obc.min_fpkm` was not applied to {unknown:,} expressed genes whose length is unknown.")
    searching = listed is None and settings["pair_share"] > 0 and counts.shape[1] > settings["candidates"]
    marks = None if listed is None else counts.columns.isin(listed)
    chooser = Chooser(whole, settings, marks, fpkm, PairSearch.of(whole.training) if searching else None)
    genes, reasons = chooser.choose(whole)
    check_size(len(genes), settings)
    candidates = pd.DataFrame({"gene": counts.columns[genes], "reason": reasons}, dtype=object)
    n_genes = counts.shape[1] if marks is None else int(marks.sum())
    plan = ObcPlan(candidates, whole.of_genes(genes), n_genes, settings, seed, notes=notes)
    if listed is not None and (faint := len(set(listed).difference(counts.columns))):
        notes.append(f"{faint:,} genes of `obc.genes` did not pass the expression filter.")
    for size in plan.sizes:
        _meet_budget(plan, size)
    if settings["compare_normalisations"]:
        compared = genes if marks is None else np.flatnonzero(marks)
        for name in NORMALISATIONS:
            model = study_model(counts, libraries, design, settings | {"normalisation": name}, seed)
            plan.normalisations[name] = model.of_genes(compared)
    return plan, chooser


def check_size(n_candidates: int, settings: Settings) -> None:
    """Refuse a search that is past the limits."""
    if isinstance(prior := chosen_prior(settings), PaperPrior):
        prior.check(max(settings["sizes"]))
    totals = [comb(n_candidates, size) for size in settings["sizes"]]
    n_sets = sum(min(total, settings["sample"] or total) for total in totals)
    cure = "Use fewer genes (`obc.genes`, `obc.candidates`) or smaller `obc.sizes`"
    if n_candidates > MOST_CANDIDATES or max(totals) >= 2**63:
        raise InputError(f"OBC has {n_candidates:,} candidates, and the limit is {MOST_CANDIDATES:,}. {cure}.")
    if n_sets > settings["max_sets"]:
        raise InputError(
            f"OBC's {n_candidates:,} candidates make {n_sets:,} sets, and `obc.max_sets` is {settings['max_sets']:,}. "
            f"{cure}, screen a random `obc.sample` of the sets, or raise `obc.max_sets`."
        )


def _meet_budget(plan: ObcPlan, size: int) -> None:
    sets, settings = plan.sets(size), plan.settings
    budget = settings["budget"] or PAPER_BUDGET * (settings["prior"] == "paper")
    affordable = (
        budget // len(plan.model.training.labels)
        if budget
        else max(FEWEST_SCREENED, 10 * (settings["refine"] + settings["refine_by_delta"]))
    )
    if sets.count <= affordable:
        return
    first_pass = FirstPass(plan.model.genes, plan.model.prior)
    _, sample = next(Sets(sets.n_genes, size, min(sets.count, CUT_OFF_SAMPLE), plan.seed).blocks(CUT_OFF_SAMPLE))
    separations, share = first_pass.separations(sample), affordable / sets.count
    gains = first_pass.gains(sample, separations)
    separation = np.quantile(separations, 1 - share * (1 - GAIN_SHARE))
    plan.cut_offs[size] = float(separation), float(np.quantile(gains, 1 - share * GAIN_SHARE))
    if budget:
        plan.notes.append(
            f"MCMC on all {sets.count:,} sets of {size} would exceed `obc.budget`, so it ran on the first pass's best, "
            f"about {affordable:,}."
        )
