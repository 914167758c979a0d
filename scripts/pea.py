import pyarrow.parquet as pq

from genesynergy.comparison import Comparison
from genesynergy.pea import stage
from genesynergy.pea.stage import PeaPlan
from genesynergy.pea.table import TEXT
from genesynergy.store.files import load, save, write_table

# Text is read as categories: a string for each cell would take several times the memory.
tests = pq.read_table(list(snakemake.input.shards), read_dictionary=TEXT).to_pandas()
comparison = load(Comparison, snakemake.input.comparison)
interactions = stage.gather(load(PeaPlan, snakemake.input.plan), tests, comparison.genes["symbol"], comparison.log_cpm)
save(interactions, snakemake.output.result)
write_table(interactions.table, snakemake.output.table)
