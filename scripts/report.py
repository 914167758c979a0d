from dataclasses import replace
from pathlib import Path

import pandas as pd

from genesynergy.comparison import Comparison
from genesynergy.expression.stage import Differences
from genesynergy.inputs.study import Study
from genesynergy.obc.stage import Classifiers
from genesynergy.pathways.gene_sets import Collection
from genesynergy.pathways.selection import Selection
from genesynergy.pea.stage import Interactions
from genesynergy.report.figures import Picture
from genesynergy.report.page import write_page
from genesynergy.results import ComparisonResults, Results
from genesynergy.store.files import load
from genesynergy.validation.stage import Validation

config, given = snakemake.config, snakemake.input
second = {each.cohort.comparison.name: each for each in (load(Validation, path) for path in given.validation)}
kinds = Comparison, Differences, Selection, Interactions, Classifiers
stored = zip(*(given[name] for name in ("comparisons", "de", "pathways", "pea", "obc")), strict=True)
found = (ComparisonResults(config, *map(load, kinds, paths)) for paths in stored)
named = {each.comparison.name: replace(each, validation=second.get(each.comparison.name)) for each in found}
for name, path in zip(named, given.predictions, strict=False):
    calls = pd.read_table(path, converters={"sample": str, "genes": str})
    named[name] = replace(named[name], obc_predictions=calls)
results = Results(config, load(Study, given.study), load(Collection, given.gene_sets), named)
pictures = {name: load(list[Picture], path) for name, path in zip(results, given.pictures, strict=True)}
write_page(results, pictures, Path(snakemake.output.page).parent)
