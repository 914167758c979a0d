from pathlib import Path

from genesynergy.comparison import Comparison
from genesynergy.expression.stage import Differences
from genesynergy.obc.stage import Classifiers
from genesynergy.pathways.selection import Selection
from genesynergy.pea.stage import Interactions
from genesynergy.report import figures
from genesynergy.results import ComparisonResults
from genesynergy.store.files import load, save

kinds = Comparison, Differences, Selection, Interactions, Classifiers
paths = (snakemake.input[name] for name in ("comparison", "de", "pathways", "pea", "obc"))
results = ComparisonResults(snakemake.config, *map(load, kinds, paths))
pictures = figures.of_comparison(results, Path(snakemake.output.figures), snakemake.config["simulated"])
save(pictures, snakemake.output.pictures)
