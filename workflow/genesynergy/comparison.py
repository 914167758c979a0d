"""One comparison's samples, classes, covariates and expression, lined up once for all the stages."""

from dataclasses import dataclass

import pandas as pd

from genesynergy.errors import InputError, listing
from genesynergy.expression.normalise import normalise
from genesynergy.inputs.design import Design, build_design
from genesynergy.inputs.names import find_column
from genesynergy.inputs.study import Study
from genesynergy.inputs.subjects import merge_rows
from genesynergy.numerics.columns import design_matrix, independent, standardise
from genesynergy.quality.check import check_samples
from genesynergy.quality.copies import find_copies
from genesynergy.quality.result import SampleCheck
from genesynergy.settings import Settings


@dataclass(frozen=True)
class Comparison:
    """The design, the libraries and both matrices (samples × expressed genes) have the same rows in the same order.

    `sheet` and `genes` describe all the samples and genes of the study, with one row for rows that were summed.
    """

    name: str
    design: Design
    default_covariates: list[str]
    counts: pd.DataFrame
    log_cpm: pd.DataFrame
    libraries: pd.DataFrame
    sheet: pd.DataFrame
    genes: pd.DataFrame
    check: SampleCheck

    @property
    def labels(self) -> pd.Series:
        return self.design.samples["label"]

    @property
    def samples(self) -> pd.DataFrame:
        """samples.tsv."""
        return self.libraries.join([self.check.samples, self.check.factors]).reset_index()

    @property
    def expression(self) -> pd.DataFrame:
        """expression.tsv.gz: log2(CPM + 1), genes × samples."""
        return self.log_cpm.T

    def covariates(self, stage: Settings) -> pd.DataFrame:
        """A stage's covariates, as numbers and categories: its own or else the comparison's, after any pairs."""
        names = self.default_covariates if stage["covariates"] is None else stage["covariates"]
        samples = self.design.samples
        return samples[[name for name in dict.fromkeys([self.design.paired_by, *names]) if name in samples]]

    def design_matrix(self, stage: Settings, hidden: bool = False) -> pd.DataFrame:
        """The same as numbers, less the columns whose effect the pairs hold. There is no intercept, and no class.

        `hidden` adds the hidden factors that the config asks for. They were estimated with the true labels, so they are
        not for a stage that predicts the class.
        """
        matrix = design_matrix(self.covariates(stage))
        if hidden:
            matrix = matrix.join(self.check.adjusted, rsuffix=" estimated")
        return matrix.iloc[:, independent(standardise(matrix.to_numpy(float)))]


def counts_of(study: Study, design: Design) -> pd.DataFrame:
    """The design's samples × all genes, with the rows of one subject summed."""
    counts = study.counts.loc[[design.summed.get(sample, [sample])[0] for sample in design.samples.index]]
    counts.index = design.samples.index
    counts = counts.astype("int64") if design.summed else counts.astype("int32", copy=False)
    for sample in counts.index.intersection(list(design.summed)):
        counts.loc[sample] = study.counts.loc[design.summed[sample]].sum()
    return counts


def compare(study: Study, settings: Settings) -> Comparison:
    """Pick a comparison's samples and normalise them. `settings` come from `comparison_settings`."""
    source = f"{study.sheet_name} (comparison {settings['name']!r})"
    wanted = {key: settings[key] for key in ("column", "case", "control", "models", "declared", "where", "subject")}
    design = build_design(study.samples, **wanted, source=source)
    counts = counts_of(study, design)
    if settings["subject"] is None and (copies := find_copies(counts)):
        raise InputError(
            f"{source}: {listing(copies[0])} differ by no more than the noise of counting reads"
            f"{f', as do {len(copies) - 1:,} more groups of samples' if copies[1:] else ''}. They look like lanes or "
            "copies of one library, and as replicates they would give false findings. Set `subject` to the column "
            "that says which rows belong together, and they are summed. Take a duplicated column out of the sheet. "
            "If they truly are separate samples, set `subject: sample`."
        )
    expression = normalise(counts, design.samples["label"], settings["filter"])
    sheet = merge_rows(study.samples, design.summed)
    columns = sheet.loc[counts.index].drop(columns=find_column(settings["column"], sheet.columns, source))
    options = settings["declared"], settings["quality"]["hidden_factors"], settings["subject"] is None
    check = check_samples(design, counts, expression.log_cpm, columns, study.genes["symbol"], *options)
    return Comparison(settings["name"], design, settings["covariates"], *expression, sheet, study.genes, check)
