from genesynergy.comparison import Comparison
from genesynergy.store.files import load, save, write_table
from genesynergy.validation.cohort import read_cohort

cohort = read_cohort(load(Comparison, snakemake.input.comparison), snakemake.config)
save(cohort, snakemake.output.cohort)
write_table(cohort.comparison.samples, snakemake.output.table)
print(*cohort.notes, *cohort.doubts, *(concern.sentence for concern in cohort.comparison.check.concerns), sep="\n")
