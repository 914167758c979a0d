"""Validation of one comparison: each finding of each stage, tested in the second cohort."""

from dataclasses import dataclass

import pandas as pd
from numpy.typing import NDArray

from genesynergy.comparison import Comparison
from genesynergy.obc.stage import Classifiers
from genesynergy.pea.stage import Interactions
from genesynergy.settings import Settings
from genesynergy.validation import de, obc, pea
from genesynergy.validation.cohort import Cohort
from genesynergy.validation.verdicts import VERDICTS


@dataclass(frozen=True, repr=False)
class Validation:
    """`de`, `pea` and `obc` are the tables of validation/. `calls` are probabilities of a case, as sets × samples."""

    cohort: Cohort
    de: pd.DataFrame
    pea: pd.DataFrame
    obc: pd.DataFrame
    calls: NDArray
    notes: list[str]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"de": self.de, "pea": self.pea, "obc": self.obc}

    @property
    def summary(self) -> pd.DataFrame:
        """For each stage, the number of its findings, of each verdict, and of those that point the same way."""
        rows = {
            name: {
                "findings": len(table),
                **table["verdict"].value_counts().reindex(VERDICTS, fill_value=0),
                "same_direction": (table["auc"] > 0.5 if name == "obc" else table["same_direction"]).sum(),
            }
            for name, table in self.tables.items()
        }
        return pd.DataFrame.from_dict(rows, "index", int)

    def __repr__(self) -> str:
        return repr(self.summary)


def run(
    discovery: Comparison,
    cohort: Cohort,
    differences: pd.DataFrame,
    interactions: Interactions,
    classifiers: Classifiers,
    config: Settings,
) -> Validation:
    genes, hits = de.retest(differences, cohort, config), pea.retest(interactions, cohort, config)
    return Validation(cohort, genes, hits, *obc.retest(discovery, classifiers, cohort, config))
