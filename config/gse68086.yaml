# The PEA paper's analysis (Shao et al. 2019) of tumour-educated platelets (Best et al. 2015). See docs/gse68086.md.
outdir: results/gse68086

sources:
  GSE68086_TEP_data_matrix.txt.gz:
    url: https://ftp.ncbi.nlm.nih.gov/geo/series/GSE68nnn/GSE68086/suppl/GSE68086_TEP_data_matrix.txt.gz
    sha256: 3c2abab1d6fd8b2428271cda43ca8c244fa6f8e747b12dbb8b927e79ba03a0e4
  # GEO writes this file anew whenever the record changes, so it has no checksum.
  GSE68086_series_matrix.txt.gz:
    url: https://ftp.ncbi.nlm.nih.gov/geo/series/GSE68nnn/GSE68086/matrix/GSE68086_series_matrix.txt.gz
  # Table S1, the only source of age and gender.
  1-s2.0-S1535610815003499-mmc2.xlsx:
    url: https://ars.els-cdn.com/content/image/1-s2.0-S1535610815003499-mmc2.xlsx
    sha256: 10c2ef955e27a870b753b44a9e02e931874e13c17d4fe29486b775ef1db14bc5

counts: "{downloads}/GSE68086_TEP_data_matrix.txt.gz"
samples: "{outdir}/GSE68086_samples.tsv"

comparisons:
  tumor_vs_healthy: {column: group, case: tumor, control: healthy, covariates: [age, gender]}

filter: {rule: thresholds, min_total: 5, min_log_cpm: 3}

# As near to the paper's edgeR exact test as pydeseq2 comes.
de: {test: wald, covariates: [], fdr: 0.001, cooks: false}

gene_sets: [go_bp, go_cc, "kegg:hsa04"]

pathways:
  methods: [gsea, ease, subpaths]
  covariates: []
  # The paper's six go on to PEA, whatever their rank here.
  select: ["GO:0006396", "GO:0008380", "GO:0022626", "GO:0002181", hsa04611, hsa04666]

# `published` is the paper's test; the other two are the default.
pea: {methods: [interaction, coupling, published]}

obc: {candidates: 150}
