"""PEA on one comparison: which tests there are, a shard's part of them, and their table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from genesynergy.comparison import Comparison
from genesynergy.errors import listing
from genesynergy.inputs import choices
from genesynergy.numerics.columns import Matrix, design_matrix
from genesynergy.pea import api, findings, table
from genesynergy.pea.factors import StudyFactors, own_score
from genesynergy.pea.published_null import Null
from genesynergy.progress import progress
from genesynergy.settings import Settings
from genesynergy.shards import WHOLE, Shard


class Unit(NamedTuple):
    """One method on one pathway, against the external genes or against one column of the sample sheet."""

    method: str
    pathway: str
    environment: str = ""


@dataclass
class PeaPlan:
    """`design` holds `label`, then the covariates. `environment` has the same samples, with NaN where unknown.

    `subjects` has that of each paired sample, and `depths` each library's effective size.
    `factors` are the study-wide ones for each pathway, and under "" those that they have in common.
    `nulls` are the published method's null models, which hold no external gene and so serve every shard.
    """

    design: pd.DataFrame
    environment: pd.DataFrame
    pathways: dict[str, list[str]]
    external: list[str]
    settings: Settings
    names: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    checksums: dict[str, str] = field(default_factory=dict)
    subjects: dict[str, str] = field(default_factory=dict)
    nulls: dict[Unit, Null | None] = field(default_factory=dict)
    factors: dict[str, Matrix] = field(default_factory=dict)
    depths: Matrix | None = None

    @cached_property
    def skipped(self) -> str | None:
        """Why there is nothing to test, if so."""
        if not self.settings["methods"]:
            return "`pea.methods` is empty."
        if not self.pathways:
            return "No pathway was selected, so there is none to test genes against."
        if reason := self._too_few(""):
            return reason
        if self.environment.columns.empty and not any(len(self.tested(Unit("", name))) for name in self.pathways):
            kind = {"de": "DE", "all": "expressed"}.get(str(self.settings["genes"]), "listed and expressed")
            return f"No {kind} gene lies outside the selected pathways. `pea.genes` chooses the genes to test."
        return None

    def gaps(self) -> list[str]:
        """Sentences on the environment columns that some samples lack."""
        lacking = self.environment.isna().sum()
        return [
            f"{count} samples have no {name!r}, and are left out of its tests. {self._too_few(name) or ''}".strip()
            for name, count in lacking[lacking > 0].items()
        ]

    def units(self, method: str) -> list[Unit]:
        columns = ["", *(name for name in self.environment if not self._too_few(name))]
        return [] if self.skipped else [Unit(method, name, column) for name in self.pathways for column in columns]

    def tested(self, unit: Unit) -> pd.Index:
        return (
            pd.Index([unit.environment]) if unit.environment else self._external.difference(self.pathways[unit.pathway])
        )

    def test(self, unit: Unit, names: pd.Index, log_cpm: pd.DataFrame, config: Settings) -> pd.DataFrame:
        genes = self.environment[names].dropna() if unit.environment else self._expression(unit, names, log_cpm)
        resampling = config["pea"]["resamples"], config["pea"]["early_stop"], config["seed"]
        tests = api.run(self.regression(unit, log_cpm), genes, self.nulls.get(unit), *resampling)
        kind = "environment" if unit.environment else "gene"
        return tests.reset_index().assign(pathway=unit.pathway, method=unit.method, kind=kind)

    @cached_property
    def _external(self) -> pd.Index:
        return pd.Index(self.external)

    def _labels(self, environment: str) -> pd.Series:
        """Of the samples that have a value in that column."""
        labels = self.design["label"]
        return labels[self.environment[environment].notna()] if environment else labels

    def _too_few(self, environment: str) -> str | None:
        labels, least = self._labels(environment), self.settings["min_class_size"]
        cases, controls = (labels == 1).sum(), (labels == 0).sum()
        if min(cases, controls) >= least:
            return None
        return f"PEA needs {least} samples in each class (`pea.min_class_size`), and there are {cases} and {controls}."

    def regression(self, unit: Unit, log_cpm: pd.DataFrame) -> api.Regression:
        labels = self._labels(unit.environment)
        # An exposure is its own main effect, and as a covariate its products would absorb the interaction.
        others = [name for name in self.design.columns[1:] if name.casefold() != unit.environment.casefold()]
        pathway = self._expression(unit, self.pathways[unit.pathway], log_cpm)
        options = (self.settings[name] for name in ("kernel", "intercept", "rescale"))
        known = self.design.loc[labels.index, others], labels.index.to_series().map(self.subjects)
        model = api.prepare(labels.to_numpy(float), pathway, *known, unit.method, *options)
        factors = self.factors_of(unit.pathway)[self.design.index.isin(labels.index)]
        return model._replace(factors=factors, depths=None if unit.environment else self.depths)

    def factors_of(self, pathway: str) -> Matrix:
        return self.factors.get(pathway, np.empty((len(self.design), 0)))

    def _expression(self, unit: Unit, genes: Iterable[str], log_cpm: pd.DataFrame) -> pd.DataFrame:
        values = log_cpm[list(genes)].loc[self._labels(unit.environment).index]
        return 2**values - 1 if unit.method == "published" and self.settings["published_scale"] == "cpm" else values


@dataclass(frozen=True)
class Interactions:
    """`table` is pea.tsv, and `skipped` says why it is empty, if it is. `checksums` is that of a file of genes.

    `scores` (samples × pathways) are the pathways' own, and `weights` has each `pathway`, `gene` and its `weight` in
    them. `factors` are the study-wide ones, and `pathways` has each one's `own_share` and number of `factors`.
    `evidence` says of each default test whether it had `enough` to find anything.
    """

    table: pd.DataFrame
    skipped: str | None
    notes: list[str]
    environment: pd.DataFrame
    checksums: dict[str, str]
    scores: pd.DataFrame
    weights: pd.DataFrame
    factors: pd.DataFrame
    pathways: pd.DataFrame
    evidence: pd.DataFrame


def plan(comparison: Comparison, selected: pd.DataFrame, de: pd.DataFrame, config: Settings) -> PeaPlan:
    """`selected` has a row for each gene of each selected pathway."""
    settings, external, listed = config["pea"], comparison.log_cpm.columns, choices.GeneList([], [], {})
    environment, notes = choices.environment(comparison.sheet, config)
    if settings["genes"] == "de":
        external = external.intersection(de.query("is_de")["gene"])
    elif settings["genes"] != "all":
        listed = choices.gene_list(settings["genes"], comparison.genes, "pea.genes")
        if faint := sorted(set(listed.genes).difference(external)):
            listed.notes.append(f"These genes of `pea.genes` did not pass the expression filter: {listing(faint)}.")
        external = external.intersection(listed.genes)

    pathways = selected.groupby("pathway", sort=False)
    members = {str(name): sorted(genes) for name, genes in pathways["gene"]}
    made = of_samples(comparison, environment, members, list(external), settings)
    made.names = pathways["name"].first().to_dict()
    made.notes, made.checksums = notes + listed.notes + made.gaps(), listed.checksums
    if "published" in settings["methods"]:
        units = made.units("published")
        made.nulls = {unit: made.regression(unit, comparison.log_cpm).published_null() for unit in units}
    return made


def of_samples(
    comparison: Comparison,
    environment: pd.DataFrame,
    pathways: dict[str, list[str]],
    external: list[str],
    settings: Settings,
) -> PeaPlan:
    """A plan for given pathways and genes, with the comparison's covariates, pairs, depths and factors."""
    pairs = comparison.design.pairs
    # The tests condition on the pairs. As covariates they would make the null model too sure of itself.
    design = comparison.labels.to_frame().join(comparison.covariates(settings).iloc[:, int(pairs is not None) :])
    made = PeaPlan(design, environment.loc[design.index], pathways, external, settings)
    made.subjects = {} if pairs is None else pairs.dropna().to_dict()
    made.depths = comparison.libraries["effective_size"].to_numpy(float)
    if not made.skipped:
        covariates = design_matrix(design.iloc[:, 1:]).to_numpy(float)
        study = StudyFactors.of(comparison.log_cpm, design["label"].to_numpy(float), covariates)
        made.factors = {name: study.outside(members) for name, members in pathways.items()}
        # In a small panel of genes, a pathway's own activity could pass for a factor of the whole.
        members = sorted(set().union(*pathways.values()))
        made.factors[""] = study.outside(members if 2 * len(members) < comparison.log_cpm.shape[1] else [])
    return made


def run(plan: PeaPlan, log_cpm: pd.DataFrame, config: Settings, shard: Shard = WHOLE) -> pd.DataFrame:
    """A shard's tests. It takes an equal part of each method's, as the methods differ in cost."""
    work = []
    for method in plan.settings["methods"]:
        tested = {unit: plan.tested(unit) for unit in plan.units(method)}
        parts = shard.ranges([len(names) for names in tested.values()])
        work += [(unit, tested[unit][part]) for unit, part in zip(tested, parts, strict=True) if part]
    return table.of_shard([plan.test(*tests, log_cpm, config) for tests in progress(work, "PEA pathways")])


def gather(plan: PeaPlan, tests: pd.DataFrame, symbols: pd.Series, log_cpm: pd.DataFrame) -> Interactions:
    """`tests` are those of all shards."""
    tests = table.gather(tests, pd.Series(plan.names, dtype=object), symbols, plan.settings["methods"])
    samples, y, rescale = plan.design.index, plan.design["label"].to_numpy(float), plan.settings["rescale"]
    own = {
        name: own_score(log_cpm[members].to_numpy(), plan.factors_of(name), y, rescale)
        for name, members in plan.pathways.items()
        if not plan.skipped
    }
    scores = pd.DataFrame({name: each.score for name, each in own.items()}, samples, dtype=float)
    weights = [(name, *pair) for name in own for pair in zip(plan.pathways[name], own[name].weights, strict=True)]
    about = [(each.share, plan.factors_of(name).shape[1]) for name, each in own.items()]
    factors = pd.DataFrame(plan.factors_of(""), samples).rename(columns=lambda number: f"factor_{number + 1}")
    pathways, evidence = pd.DataFrame(about, list(own), ["own_share", "factors"]), table.evidence(tests)

    hits = findings.hits(tests)
    levels = [
        (log_cpm if kind == "gene" else plan.environment)[gene] for gene, kind in hits[["gene", "kind"]].to_numpy()
    ]
    known = np.column_stack([design_matrix(plan.design), factors])
    tests["finding"] = findings.numbers(hits, levels, scores, known)
    return Interactions(
        tests,
        plan.skipped,
        plan.notes + table.notes(tests) + table.factor_notes(pathways),
        plan.environment,
        plan.checksums,
        scores,
        pd.DataFrame(weights, columns=["pathway", "gene", "weight"]),
        factors,
        pathways,
        evidence,
    )
