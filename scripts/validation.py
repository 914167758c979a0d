from genesynergy.expression.stage import Differences
from genesynergy.store.files import load, save, write_table
from genesynergy.validation import stage
from genesynergy.validation.cohort import Cohort

cohort, differences = load(Cohort, snakemake.input.cohort), load(Differences, snakemake.input.de)
validation = stage.run(cohort, differences.table, snakemake.config)
save(validation, snakemake.output.result)
for name, table in validation.tables.items():
    write_table(table, snakemake.output[name])
print(validation)
