# From files to tables with edgeR's filter and TMM, voom and camera. Arguments: counts, sheet, GMT, column, case, folder.
suppressMessages(library(edgeR))
given <- setNames(as.list(commandArgs(trailingOnly = TRUE)), c("counts", "sheet", "sets", "column", "case", "folder"))
sheet <- read.delim(given$sheet)
counts <- read.delim(given$counts, row.names = 1, check.names = FALSE)[, sheet$sample]
is_case <- sheet[[given$column]] == given$case
study <- DGEList(counts, group = is_case)
study <- calcNormFactors(study[filterByExpr(study), , keep.lib.sizes = FALSE])
design <- model.matrix(~is_case)
values <- voom(study, design)
write.table(topTable(eBayes(lmFit(values, design)), 2, Inf), file.path(given$folder, "de.tsv"), sep = "\t")
lines <- strsplit(readLines(given$sets), "\t")
sets <- ids2indices(setNames(lapply(lines, `[`, -(1:2)), sapply(lines, `[`, 1)), rownames(values))
sets <- sets[lengths(sets) >= 10 & lengths(sets) <= 500]
write.table(camera(values, sets, design), file.path(given$folder, "pathways.tsv"), sep = "\t")
