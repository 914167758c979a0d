"""Small studies for both PEA tests: real samples and a real pathway, with labels and outside genes made to order."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import ndtr

from benchmarks.data import folder, platelets
from genesynergy import pea
from genesynergy.config import defaults
from genesynergy.expression.normalise import normalise
from genesynergy.numerics.columns import standardise

# A set of each cohort's own biology.
SETS = {"liver_kozumi": "HALLMARK_FATTY_ACID_METABOLISM", "kidney_paired": "HALLMARK_OXIDATIVE_PHOSPHORYLATION"}


@dataclass(frozen=True)
class Source:
    """A cohort's counts and log CPM, a pathway's members, and the samples' ages."""

    counts: pd.DataFrame
    log_cpm: pd.DataFrame
    members: list[str]
    age: np.ndarray


@cache
def source(name):
    """A cohort whose ages are not known gets random ones."""
    if name == "GSE68086":
        study = platelets()
        return Source(study.counts, study.log_cpm, study.pathways["hsa04611"], study.samples["age"].to_numpy(float))
    counts = pd.read_table(folder() / "cohorts" / name / "counts.tsv.gz", index_col=0).T
    sheet = pd.read_table(folder() / "cohorts" / name / "samples.tsv", index_col=0).loc[counts.index]
    counts, log_cpm, _ = normalise(counts, sheet["class"], defaults("filter"))
    lines = (folder() / "gene_sets/h.all.v7.0.symbols.gmt").read_text().splitlines()
    members = next(line.split("\t")[2:] for line in lines if line.startswith(SETS[name] + "\t"))
    age = sheet["age"].to_numpy(float) if "age" in sheet else np.random.default_rng(0).normal(size=len(sheet))
    return Source(counts, log_cpm, list(log_cpm.columns.intersection(members)), age)


@dataclass(frozen=True)
class Study:
    """What `pea.scan` is given. Where `slopes_only`, the genes are a null for `coupling` but do interact."""

    y: np.ndarray
    genes: np.ndarray
    pathway: np.ndarray
    covariates: pd.DataFrame
    options: dict
    slopes_only: bool = False

    def p_values(self, method, seed=0):
        tests = pea.scan(self.y, self.genes, self.pathway, self.covariates, method, seed, **self.options)
        return tests["p_value"].to_numpy()

    def fisher(self):
        """Fisher's z test of the gene's two correlations with the pathway's score."""
        score, z = pea.pathway_score(self.pathway), []
        for own in (self.y == 0, self.y == 1):
            z.append(
                np.arctanh((standardise(score[own]) @ standardise(self.genes[own]) / own.sum()).clip(-0.999, 0.999))
            )
        return 2 * ndtr(-np.abs(z[1] - z[0]) / np.sqrt(np.sum(1 / (np.bincount(self.y) - 3))))


class Maker:
    """Picks samples from a source, and makes each kind of study from them. Each gene has its own noise."""

    def __init__(self, random, cohort, controls, cases, genes, dependence=1.0):
        """The cases are drawn with log odds of `dependence` × (0.7 score + 0.5 age)."""
        self.random, self.cohort = random, cohort
        self.picked = random.choice(len(cohort.age), controls + cases, replace=False)
        self.pathway = cohort.log_cpm[cohort.members].to_numpy()[self.picked]
        self.score, self.age = pea.pathway_score(self.pathway)[:, None], standardise(cohort.age[self.picked])[:, None]
        self.logit = dependence * (0.7 * self.score + 0.5 * self.age)[:, 0]
        self.y = self._labels(np.zeros(controls + cases), cases)
        self.noise = random.normal(size=(controls + cases, genes))
        self.shift = self.y[:, None] * random.choice([-1, 1], genes)
        self.knots = np.quantile(self.score, random.uniform(0.25, 0.75, genes))

    def _labels(self, strata, cases):
        """In each stratum, the samples with the highest logit plus logistic noise are the cases."""
        latent = pd.Series(self.logit + self.random.logistic(size=len(strata)))
        return (latent.groupby(strata).rank(ascending=False) <= cases).to_numpy(int)

    def study(self, genes, slopes_only=False, **options):
        return Study(self.y, genes, self.pathway, pd.DataFrame(self.age, columns=["age"]), options, slopes_only)

    def following(self, curve):
        return 0.7 * standardise(curve) + 0.71 * self.noise + 0.7 * self.shift

    def real_genes(self):
        outside = self.cohort.log_cpm.columns.get_indexer(self.cohort.members)
        values = np.delete(self.cohort.log_cpm.to_numpy()[self.picked], outside, axis=1)
        return values[:, self.random.choice(values.shape[1], self.noise.shape[1], replace=False)]

    def straight(self):
        return self.study(self.following(self.score))

    def real(self):
        return self.study(self.real_genes())

    def real_with_factors(self):
        return self.study(self.real_genes(), background=self.cohort.log_cpm.to_numpy()[self.picked, ::5])

    def skewed(self):
        noise = self.random.permuted(standardise(self.real_genes()), axis=0)
        return self.study(0.7 * self.score + 0.71 * noise + self.shift, slopes_only=True)

    def threshold(self):
        return self.study(self.following(1.0 * (self.score > self.knots)))

    def plateau(self):
        return self.study(self.following(np.minimum(self.score, self.knots)))

    def slope_by_age(self):
        return self.study(self.following(self.score) + 0.25 * self.score * self.age)

    def unequal_variances(self):
        return self.study(self.noise * (1 + 1.5 * self.y[:, None]) + self.shift)

    def unequal_variances_on_a_slope(self):
        return self.study(self.score + self.noise * (1 + 1.5 * self.y[:, None]) + self.shift, slopes_only=True)

    def fanning(self):
        return self.study(self.score + self.noise * np.exp(0.5 * self.score.clip(-2, 2)) + self.shift, slopes_only=True)

    def _counted(self, reads, depths, told=True):
        """Genes that follow the score and differ twofold by class, with about this many reads in a library of 10⁶."""
        log_rate = 0.5 * self.score + 0.4 * self.noise + 0.7 * self.shift
        counts = self.random.poisson(reads * np.exp(log_rate) * depths[:, None] / 1e6)
        return self.study(np.log2(1 + 1e6 * counts / depths[:, None]), depths=depths if told else None)

    def low_counts(self, told=True):
        depths = 1e6 * self.random.lognormal(0, 0.3, len(self.y))
        return self._counted(np.geomspace(0.3, 3, self.noise.shape[1]), depths, told)

    def low_counts_untold(self):
        return self.low_counts(told=False)

    def unequal_depth(self):
        kept = np.minimum(np.where(self.y, 0.1, 0.3) * self.random.lognormal(0, 0.6, len(self.y)), 1)
        counts = self.cohort.counts.iloc[self.picked]
        members = self.random.binomial(counts[self.cohort.members].to_numpy(int), kept[:, None])
        pathway = np.log2(1 + 1e6 * members / (kept * counts.to_numpy().sum(axis=1))[:, None])
        study = self._counted(np.geomspace(2, 200, self.noise.shape[1]), 1e6 * kept)
        return replace(study, pathway=pathway)

    def outlier(self):
        study, sample = self.straight(), self.random.integers(len(self.y))
        pathway = self.pathway.copy()
        pathway[sample] += 7 * pathway.std(axis=0) * np.sign(self.score[:, 0] @ standardise(pathway))
        study.genes[sample] += 7 * self.random.normal(size=self.noise.shape[1])
        return replace(study, pathway=pathway)

    def hidden_factor(self, told=True):
        """It moves every gene, and the tested genes only in the cases. They have nothing to do with the pathway."""
        factor = self.random.normal(size=(len(self.y), 1)) + 0.5 * self.y[:, None]
        loadings = self.random.normal(0, 0.8, 1000 + self.pathway.shape[1])
        background = factor * loadings[:1000] + self.random.normal(size=(len(self.y), 1000))
        pathway = standardise(self.pathway) + factor * loadings[1000:]
        genes = self.noise + 0.8 * factor * self.shift + 0.5 * self.shift
        return replace(self.study(genes, background=background if told else None), pathway=pathway)

    def strata(self, size):
        """Half of each stratum are cases. Its samples share half of the noise of the genes, and move the pathway."""
        strata = np.arange(len(self.y)) // size
        shared = self.random.normal(size=(len(self.y), 1 + self.noise.shape[1]))[strata]
        pathway = standardise(self.pathway) + shared[:, :1] * (self.score[:, 0] @ standardise(self.pathway)) / len(
            strata
        )
        y, signs = self._labels(strata, size // 2), np.sign(self.shift.sum(axis=0))
        genes = 0.7 * self.score + 0.71 * (self.noise + shared[:, 1:]) + 0.5 * y[:, None] * signs
        return Study(y, genes, pathway, pd.DataFrame({"age": self.age[:, 0], "stratum": strata.astype(str)}), {})

    def pairs(self):
        return self.strata(2)

    def batches(self):
        return self.strata(4)

    def coupled(self, shift):
        """The gene correlates 0.7 with the score in the controls, and not at all in the cases."""
        controls = self.y == 0
        score = (self.score - self.score[controls].mean()) / self.score[controls].std()
        return self.study(np.where(controls[:, None], 0.7 * score + 0.51**0.5 * self.noise, self.noise + shift))


NULLS = {
    "a straight line": Maker.straight,
    "real genes": Maker.real,
    "real genes, with factors": Maker.real_with_factors,
    "skewed noise": Maker.skewed,
    "a threshold": Maker.threshold,
    "a plateau": Maker.plateau,
    "a slope that changes with age": Maker.slope_by_age,
    "unequal variances": Maker.unequal_variances,
    "unequal variances, on a slope": Maker.unequal_variances_on_a_slope,
    "noise that grows with the score": Maker.fanning,
    "low counts": Maker.low_counts,
    "low counts, without `depths`": Maker.low_counts_untold,
    "depth that differs by class": Maker.unequal_depth,
    "one outlying sample": Maker.outlier,
    "a hidden factor": Maker.hidden_factor,
    "pairs": Maker.pairs,
    "batches of four": Maker.batches,
}
