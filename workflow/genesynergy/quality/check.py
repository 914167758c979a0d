"""Checks a comparison's samples. It drops none: it names what looks wrong, and estimates the hidden factors."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from genesynergy.inputs.design import Design
from genesynergy.inputs.names import fold
from genesynergy.numerics.columns import design_matrix, independent, standardise
from genesynergy.quality import columns, flags, sex, strays
from genesynergy.quality.hidden import hidden_factors
from genesynergy.quality.result import Concern, SampleCheck

# Distances and factors are averages over genes, and an even sample of this many gives them as well as all.
MOST_GENES = 4000
COMPONENTS = 5
# Most studies of tissue have a factor that holds a sixth of the variance. One is named from a quarter on.
LARGE_FACTOR = 0.25
# Each factor that the models allow for must leave them this many degrees of freedom.
FREEDOM_A_FACTOR = 3
SEX = "sex, from XIST and the Y genes"


def check_samples(
    design: Design,
    counts: pd.DataFrame,
    log_cpm: pd.DataFrame,
    sheet: pd.DataFrame,
    symbols: pd.Series,
    declared: Mapping[str, Sequence[str]] | None = None,
    adjust: int = 0,
    distinct: bool = False,
) -> SampleCheck:
    """`counts`, `log_cpm` and `sheet` have the rows of the design.

    Args:
        counts: the raw counts of all genes. `symbols` names those that it can.
        log_cpm: that of the expressed genes.
        sheet: the text of the sheet's columns, but for the one that gives the class.
        declared: the config's lists of `categorical` and `numeric` columns.
        adjust: the number of hidden factors that the models are to allow for, if the samples support as many.
        distinct: whether it is known already that no samples are copies of one library.
    """
    labels, groups, modelled = design.samples["label"], design.classes, design.samples.drop(columns="label")
    covariates = modelled.drop(columns=design.paired_by or [])
    values = log_cpm.to_numpy()[:, :: -(-log_cpm.shape[1] // MOST_GENES)].astype(float)
    reads = pd.Series(counts.to_numpy().sum(axis=1), labels.index)
    adjusted = strays.without_covariates(values, labels.to_numpy(), _terms(covariates))
    distances = strays.distances(adjusted, labels.to_numpy())
    components = hidden_factors(values, np.column_stack([np.ones(len(labels)), labels]), COMPONENTS)
    factors, factor_table, class_share = _factors(values, labels, _terms(modelled), adjust)

    rest = sheet.loc[:, ~sheet.columns.map(fold).isin(modelled.columns.map(fold))]
    typed = dict(covariates.items()) | columns.typed_columns(rest, declared or {})
    inferred = sex.infer_sex(counts, symbols)
    recorded = sex.recorded_sex(typed, inferred)
    if not recorded:
        typed[SEX] = inferred.where(inferred.isin(sex.SEXES)).astype("category")
    typed = {name: own for name, own in typed.items() if columns.is_informative(own)}
    # The models allow for a column that follows from the pairs or from a covariate's categories.
    strata = [own for _, own in modelled.select_dtypes("category").items()]
    typed = {name: own for name, own in typed.items() if name in covariates or not columns.is_implied(own, strata)}
    following = list(columns.following_components(typed, labels, components))

    concerns = [
        *(() if distinct else flags.copies(counts)),
        *flags.wrong_sex(inferred, recorded),
        *flags.misfits(adjusted, labels, distances, reads, groups),
        *columns.following_class(typed, labels, list(covariates), groups),
        *columns.unequal_depth(reads, labels, groups),
        *(each for each in following if each.column not in covariates),
        *_large_factor(factor_table[~factor_table["adjusted"]], class_share),
    ]
    samples = pd.DataFrame({"flags": _flags(concerns, labels.index), "distance": distances, "inferred_sex": inferred})
    notes = [f"{each.sentence} It is among the covariates." for each in following if each.column in covariates]
    if (used := factor_table["adjusted"].sum()) < adjust:
        notes.append(f"`quality.hidden_factors` is {adjust}, but these samples support only {used}.")
    named = pd.DataFrame({each.column: typed[each.column] for each in concerns if each.column in typed}, labels.index)
    return SampleCheck(concerns, notes, samples, factors, factor_table, named)


def _terms(covariates: pd.DataFrame) -> np.ndarray:
    return standardise(design_matrix(covariates).to_numpy(float))


def _factors(
    values: np.ndarray, labels: pd.Series, terms: np.ndarray, adjust: int
) -> tuple[pd.DataFrame, pd.DataFrame, float]:
    """The factors that stand out or were asked for, a row about each, and the class's share of the variance."""
    # The stages' covariates need not fit into one model. The class goes before them here so as never to be the one cut.
    design = np.column_stack([np.ones(len(labels)), labels, terms])
    design = design[:, [0, *independent(design)[2:], 1]]
    freedom = len(design) - design.shape[1]
    found = hidden_factors(values, design, max(adjust, COMPONENTS))
    adjust = min(adjust, freedom // (1 + FREEDOM_A_FACTOR), len(found.shares))
    number = max(adjust, int(found.stands_out.sum()))
    # A factor's scores depend a little on how many are estimated with it.
    if adjust:
        found.scores[:, :adjust] = hidden_factors(values, design, adjust).scores
    scores = pd.DataFrame(found.scores[:, :number], labels.index, [f"hidden_factor_{i + 1}" for i in range(number)])
    p_values = [columns.class_association(own, labels)[1] for _, own in scores.items()]
    table = pd.DataFrame({"share": found.shares[:number], "class_p_value": p_values}, scores.columns, dtype=float)
    table["adjusted"] = np.arange(number) < adjust
    return scores, table, found.class_share


def _large_factor(table: pd.DataFrame, class_share: float) -> Iterator[Concern]:
    if len(table) and (share := table["share"].iloc[0]) > max(LARGE_FACTOR, class_share):
        sentence = f"A hidden factor holds {share:.0%} of the variance in expression, and the groups {class_share:.0%}."
        yield Concern("hidden_factor", sentence, [], None, None)


def _flags(concerns: list[Concern], samples: pd.Index) -> pd.Series:
    own: dict[str, dict[str, None]] = {sample: {} for sample in samples}
    for concern in concerns:
        for sample in concern.samples:
            own[sample][concern.kind] = None
    return pd.Series([";".join(kinds) for kinds in own.values()], samples)
