from genesynergy.comparison import Comparison
from genesynergy.expression.stage import Differences
from genesynergy.obc.stage import Classifiers
from genesynergy.pea.stage import Interactions
from genesynergy.store.files import load, save, write_table
from genesynergy.validation import stage
from genesynergy.validation.cohort import Cohort

discovery, cohort = load(Comparison, snakemake.input.comparison), load(Cohort, snakemake.input.cohort)
differences, interactions = load(Differences, snakemake.input.de), load(Interactions, snakemake.input.pea)
classifiers = load(Classifiers, snakemake.input.obc)
validation = stage.run(discovery, cohort, differences.table, interactions, classifiers, snakemake.config)
save(validation, snakemake.output.result)
for name, table in validation.tables.items():
    write_table(table, snakemake.output[name])
print(*validation.notes, validation, sep="\n")
