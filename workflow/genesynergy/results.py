"""What an analysis found. Each stage defines the type of its own result."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from genesynergy.comparison import Comparison
from genesynergy.expression.stage import Differences
from genesynergy.inputs.study import Study
from genesynergy.obc.stage import Classifiers, Screened
from genesynergy.pathways.gene_sets import Collection
from genesynergy.pathways.selection import Selection
from genesynergy.pea.stage import Interactions
from genesynergy.settings import Settings, figure_folders
from genesynergy.sources import is_simulated
from genesynergy.store.atomic import AnyPath
from genesynergy.store.files import write_matrix, write_table
from genesynergy.store.ledger import Ledger
from genesynergy.validation.stage import Validation


@dataclass(frozen=True, repr=False)
class ComparisonResults:
    """`samples`, `expression`, `de`, `pathways`, `pea`, `obc` and the others that start with `obc` are the tables."""

    config: Settings
    comparison: Comparison
    differences: Differences
    selection: Selection
    interactions: Interactions
    classifiers: Classifiers
    screened: Screened | None = None
    obc_predictions: pd.DataFrame | None = None
    validation: Validation | None = None

    samples = property(lambda self: self.comparison.samples)
    expression = property(lambda self: self.comparison.expression)
    de = property(lambda self: self.differences.table)
    pathways = property(lambda self: self.selection.table)
    pea = property(lambda self: self.interactions.table)
    obc = property(lambda self: self.classifiers.table)
    obc_baselines = property(lambda self: self.classifiers.baselines)
    obc_all = property(lambda self: pd.concat(self.screened.tables(), ignore_index=True))
    design = property(lambda self: self.comparison.design)

    @cached_property
    def symbols(self) -> dict[str, str]:
        return self.comparison.genes["symbol"].dropna().to_dict()

    def symbol(self, gene: str) -> str:
        """The gene's symbol, or its id if it has none."""
        return self.symbols.get(gene, gene)

    def covariates(self, stage: str) -> list[str]:
        hidden = self.comparison.check.adjusted if stage in ("de", "pathways") else []
        return [*self.comparison.covariates(self.config[stage]), *hidden]

    def __repr__(self) -> str:
        sizes = (f"{name} ({len(getattr(self, name)):,} rows)" for name in ("de", "pathways", "pea", "obc"))
        return f"<{self.comparison.name}: {', '.join(sizes)}>"


@dataclass(frozen=True, repr=False, eq=False)
class Results(Mapping[str, ComparisonResults]):
    """The results of each comparison, by its name."""

    config: Settings
    study: Study
    gene_sets: Collection
    comparisons: dict[str, ComparisonResults]

    def __getitem__(self, name: str) -> ComparisonResults:
        return self.comparisons[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.comparisons)

    def __len__(self) -> int:
        return len(self.comparisons)

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.values()))

    @property
    def simulated(self) -> bool:
        return is_simulated(Path(self.config["counts"]), self.config)

    def write(self, folder: AnyPath) -> None:
        """Write the workflow's tables, figures and report. Raises InputError if a file of yours is in the way."""
        from genesynergy.report.page import write_report

        folder = Path(folder).expanduser()
        kinds = "samples", "de", "pathways", "pea", "obc", "obc_baselines", "obc_predictions"
        tables = {folder / name / f"{kind}.tsv": getattr(self[name], kind) for name in self for kind in kinds}
        tables = {path: table for path, table in tables.items() if table is not None}
        for name, each in self.items():
            if each.validation:
                own = each.validation.tables | {"samples": each.validation.cohort.comparison.samples}
                tables |= {folder / name / f"validation/{kind}.tsv": table for kind, table in own.items()}
        screened = {folder / name / "obc_all": each.screened for name, each in self.items() if each.screened}
        matrices = {folder / name / "expression.tsv.gz": each.expression for name, each in self.items()}
        figures = [folder / name for name in figure_folders(self.config)]
        with Ledger(folder).writing([*tables, *matrices, *screened, folder / "report.html", *figures]):
            for path, table in tables.items():
                write_table(table, path)
            for path, matrix in matrices.items():
                write_matrix(matrix, path)
            for path, sets in screened.items():
                sets.write(path)
            write_report(self, folder)
