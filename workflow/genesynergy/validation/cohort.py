"""Reads and checks a comparison's second cohort, as a study of its own, and lines up its genes with the discovery's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genesynergy.comparison import Comparison, compare, counts_of
from genesynergy.errors import InputError, listing
from genesynergy.inputs.choices import environment
from genesynergy.inputs.columns import cells_of, with_ids
from genesynergy.inputs.names import fold
from genesynergy.inputs.study import LEAST_MATCH_RATE, Study, read_study
from genesynergy.obc.model.depths import upper_quartiles
from genesynergy.settings import COLUMN_TYPES, Settings
from genesynergy.validation import overlap
from genesynergy.validation.genes import match_genes

# Reads a sample. The expression filter alone would drop a gene that is on in some cases only, as the best often are.
LEAST_MEAN = 1


@dataclass(frozen=True)
class Cohort:
    """`comparison` has the second cohort's own gene ids, and `counts` (samples × genes, raw) the discovery's.

    `matches` has the `validation_gene` of each gene that the discovery expresses, or the `reason` why it has no test.
    `declared` are its lists of categorical and numeric columns. `doubts` are signs that the cohorts share subjects.
    """

    comparison: Comparison
    counts: pd.DataFrame
    matches: pd.DataFrame
    declared: Settings
    has_own_covariates: bool
    checksums: dict[str, str]
    notes: list[str]
    doubts: list[str]

    @property
    def log_cpm(self) -> pd.DataFrame:
        """Samples × the genes that can be tested, under the discovery's ids."""
        return _renamed(self.comparison.log_cpm, self.matches[self.matches["reason"].isna()])

    def reasons(self, genes: pd.DataFrame) -> pd.Series:
        """For each row of the discovery's genes, why the first that cannot be tested cannot, if there is one."""
        reason = self.matches["reason"].dropna().to_dict()
        rows = (next((reason[gene] for gene in row if gene in reason), None) for row in genes.to_numpy())
        return pd.Series(list(rows), genes.index, "string")

    def stage(self, settings: Settings) -> Settings:
        """A stage's settings for this cohort, whose own covariates replace any stage's."""
        return settings | {"covariates": None} if self.has_own_covariates else settings


def read_cohort(discovery: Comparison, settings: Settings, counts: Any = None, samples: Any = None) -> Cohort:
    """`settings` come from `cohort_settings`. Data in memory stand in for the files that those name."""
    counts = settings["counts"] if counts is None else counts
    samples = settings["samples"] if samples is None else samples
    own = settings["comparison"]
    try:
        where = [own["where"]] * bool(own["where"])
        study = read_study(counts, samples, settings["inputs"], settings["downloads"], where)
        columns = set(map(fold, study.samples))
        declared = {kind: [name for name in own["declared"][kind] if fold(name) in columns] for kind in COLUMN_TYPES}
        second = compare(study, own | {"declared": declared})
        _check_environment(discovery, second, [name for name in settings["environment"] if fold(name) in columns], own)
        return _lined_up(discovery, study, second, settings)
    except InputError as error:
        taken = ", ".join(f"`{key}`" for key in settings["inherited"])
        raise InputError(
            f"The validation cohort of {discovery.name!r}: {error}\nIts keys, `inputs` among them, go under "
            f"`comparisons.{discovery.name}.validation`." + f" It now takes {taken} from the discovery." * bool(taken)
        ) from None


def _check_environment(discovery: Comparison, second: Comparison, names: list[str], settings: Settings) -> None:
    """The sign of a test of a column with two groups depends on which of them counts as high."""
    config = {"pea": {"environment": names}, "inputs": settings["declared"]}
    ours, theirs = (" ".join(environment(each.sheet, config)[1]) or "It has numbers." for each in (discovery, second))
    if fold(ours) != fold(theirs):
        raise InputError(
            f"it codes `pea.environment` in another way. The discovery: {ours} This cohort: {theirs} Spell the values "
            "alike in both sheets."
        )


def _lined_up(discovery: Comparison, study: Study, second: Comparison, settings: Settings) -> Cohort:
    design, expressed, counts = second.design, discovery.counts.columns, counts_of(study, second.design)
    readable = second.counts.columns.union(counts.columns[counts.mean() >= LEAST_MEAN])
    matches = match_genes(discovery.genes, second.genes, expressed, readable)
    tested = pd.Index(matches["validation_gene"][matches["reason"].isna()].tolist(), name="gene")
    if len(tested) < LEAST_MATCH_RATE * min(len(expressed), second.counts.shape[1]):
        raise InputError(
            f"only {len(tested):,} of the discovery's {len(expressed):,} expressed genes were found in it. The "
            f"discovery has ids like {listing(expressed[:2])}, and it has {listing(second.counts.columns[:2])}. Give "
            "both the same kind of id, or name a table that links them in `inputs.annotation`."
        )
    kept = counts[second.counts.columns.union(tested)]
    second = replace(
        second, counts=kept, log_cpm=np.log2(1 + kept.div(second.libraries["effective_size"] / 1e6, axis=0))
    )
    missed = (f" {reason.capitalize()}: {count:,}." for reason, count in matches["reason"].value_counts().items())
    note = f"{len(tested):,} of the discovery's {len(expressed):,} expressed genes can be tested.{''.join(missed)}"
    notes = [*study.notes, *design.notes, note]
    own = settings["comparison"]["declared"], settings["has_own_covariates"]
    cohort = Cohort(second, _renamed(counts, matches), matches, *own, study.checksums, notes, [])
    # The classifiers would refuse a sample that has no depth, but only after the long jobs.
    upper_quartiles(cohort.counts, discovery.counts[cohort.counts.columns].to_numpy())
    return replace(cohort, doubts=list(_shared(discovery, cohort, settings)))


def _renamed(values: pd.DataFrame, matches: pd.DataFrame) -> pd.DataFrame:
    theirs = matches["validation_gene"].dropna()
    return values[theirs.tolist()].set_axis(theirs.index, axis=1)


def _shared(discovery: Comparison, cohort: Cohort, settings: Settings) -> Iterator[str]:
    """Refuse a cohort that is proven to share samples or subjects with the discovery, and name any sign that it may."""

    def named(pairs: overlap.Pairs) -> str:
        return listing((theirs if ours == theirs else f"{theirs} = {ours}" for ours, theirs in pairs), 20)

    second, subject = cohort.comparison, settings["comparison"]["subject"]
    counts = discovery.counts[cohort.counts.columns], cohort.counts
    copies, cure = overlap.copies(*counts), "A finding cannot be validated on the data that it was found in."
    # `subject: sample` is how a user vouches for samples that look like copies.
    if proven := (overlap.identical(*counts) if subject == "sample" else copies or overlap.identical(*counts)):
        raise InputError(
            f"{len(proven):,} of its samples are samples of the discovery, or copies of them: {named(proven)}. "
            f"{cure} Take them out of one cohort, in its sheet or by `where`."
        )
    ours, theirs = _subjects(discovery, settings["discovery_subject"]), _subjects(second, subject)
    if both := sorted(ours & theirs):
        if settings["shares_sheet"]:
            raise InputError(
                f"the subjects {listing(both, 20)} are in the discovery too. {cure} Keep each subject in one cohort, "
                "and give different subjects different names."
            )
        yield f"Both cohorts have the names {listing(both)}. If those are the same subjects, this is no validation."
    log_cpm = cohort.log_cpm
    if alike := copies or overlap.look_alikes(discovery.log_cpm[log_cpm.columns], log_cpm):
        yield (
            f"These samples of the second cohort are so like one of the discovery's that they may be from the same "
            f"subject: {named(alike)}. If so, they make the findings look better than they are."
        )


def _subjects(comparison: Comparison, column: str | None) -> set[str]:
    """The names of the compared samples, and of their subjects."""
    sheet, column = comparison.sheet.loc[comparison.labels.index], column or comparison.design.paired_by
    return {*sheet.index, *(cells_of(with_ids(sheet), column, "The sample sheet").dropna() if column else ())}
