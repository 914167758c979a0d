description: Sets of genes that classify together.
type: object
additionalProperties: false
default: {}
properties:
  covariates:
    type: [array, "null"]
    items: {type: string}
    uniqueItems: true
    default: null
    description: >-
      Replaces each comparison's covariates in this stage; `[]` means none. What they add to each gene is taken off
      before it classifies, and labels are shuffled only among samples that are alike in them.
  sizes:
    type: array
    items: {type: integer, minimum: 1, maximum: 5}
    minItems: 1
    uniqueItems: true
    default: [2, 3]
    description: Genes in a set, from 1 to 5. Each step up multiplies the work by about the candidates over the size.
  genes:
    type: [string, array, "null"]
    items: {type: [string, integer]}
    default: null
    description: The candidates, as a list or a file that lists them. Unset, they are chosen from the data.
  candidates:
    type: integer
    minimum: 1
    maximum: 10000
    default: 100
    description: How many genes to choose when `genes` is unset. 100 make 161,700 triples, and 150 make 551,300.
  pair_share:
    type: number
    minimum: 0
    maximum: 1
    default: 0.3
    description: >-
      The share of `candidates` that comes from the best pairs among all expressed genes. The rest are the genes that
      differ most alone. Raise it to favour genes that are not DE.
  min_mean_count:
    type: number
    minimum: 0
    default: 0
    description: A candidate's mean normalised count must reach this in one class. The paper has 1.
  min_fpkm:
    type: number
    minimum: 0
    default: 0
    description: A candidate's mean FPKM must reach this in one class, if its length is known. The paper has 1.
  min_log2_fold_change:
    type: number
    minimum: 0
    default: 0
    description: >-
      The least absolute log2 fold change of a candidate. The paper has 0.3. Any value above 0 loses genes that matter
      only jointly.
  prior:
    enum: [empirical, paper]
    default: empirical
    description: >-
      `empirical` is learnt from all expressed genes. `paper` reproduces the paper, and makes the BEE of small studies
      far too low.
  paper_prior:
    type: object
    additionalProperties: false
    default: {}
    description: "The hyperparameters under `prior: paper`. The defaults are those of the authors' program."
    properties:
      eta: {type: number, default: 0, description: "The prior mean of each gene's log of count over depth."}
      nu: {type: number, exclusiveMinimum: 0, default: 30, description: Its prior standard deviation.}
      kappa:
        type: number
        exclusiveMinimum: 2
        default: 10
        description: The inverse Wishart's degrees of freedom, above the largest size plus 1. More is more certain.
      scale:
        type: number
        exclusiveMinimum: 0
        default: 0.5
        description: The diagonal of its scale matrix. A gene's prior variance is scale / (kappa − size − 1).
  normalisation:
    enum: [model, counts, raw]
    default: model
    description: >-
      `model` puts the depths in the Poisson model. For comparison, `counts` scales and rounds the counts, and `raw`
      ignores the depths.
  compare_normalisations:
    type: boolean
    default: false
    description: Also screen 5,000 random sets of each size under all three normalisations, for the report.
  depths:
    enum: [upper_quartile, tmm]
    default: upper_quartile
    description: A sample's depth. The paper uses upper quartiles; `tmm` agrees with the DE stage.
  prediction_depth:
    enum: [common, per_class]
    default: common
    description: >-
      `common` predicts both classes at the mean depth. `per_class` is the paper's way, under which a difference in
      depth alone separates the classes.
  c:
    type: [number, array]
    exclusiveMinimum: 0
    exclusiveMaximum: 1
    items: {type: number, exclusiveMinimum: 0}
    minItems: 2
    maxItems: 2
    default: 0.5
    description: >-
      The probability that a new sample is a control. 0.5 weighs both classes' errors alike. If the classes were sampled
      as they occur, give the two parameters of a Beta prior, such as `[1, 1]`.
  sample:
    type: [integer, "null"]
    minimum: 1
    maximum: 20000000
    default: null
    description: Screen only this many sets of each size, chosen at random.
  budget:
    type: [integer, "null"]
    minimum: 10000
    default: null
    description: >-
      The most MCMC work for each size, as sets × samples. Past it, only the first pass's best sets get MCMC.
      Unset, 12,000 sets get it, or ten times as many as are refined; under `prior: paper` it is 15,000,000.
  refine:
    type: integer
    minimum: 1
    maximum: 100000
    default: 1000
    description: >-
      How many sets of each size are refined and reported. Those likeliest to hold on new samples and those of the
      lowest BEE are taken in turn.
  refine_by_delta:
    type: integer
    minimum: 0
    maximum: 100000
    default: 200
    description: How many sets of each size, those that gain most over their best subset, join them.
  sampler:
    enum: [gibbs, nuts]
    default: gibbs
    description: The sampler for refinement. `nuts` is a check that takes seconds a set, so lower `refine` with it.
  shuffles:
    type: integer
    minimum: 0
    maximum: 2000
    default: 100
    description: Label shuffles for `fdr`, which cannot be below 1 / (shuffles + 1). With 0, `fdr` is left empty.
  folds:
    type: integer
    minimum: 0
    maximum: 2000
    default: 20
    description: >-
      About how many times the search is repeated without some subjects, for `error`. It is rounded up so that all are
      left out equally often. With 0, `error` is left empty.
  max_rows:
    type: integer
    minimum: 0
    default: 20000000
    description: With more sets than this, obc_all/ holds only the best. A million rows take about 20 MB.
  max_sets:
    type: integer
    minimum: 1
    default: 200000000
    description: A comparison with more sets than this is refused. Raise it on a cluster or a GPU.
  predict:
    type: object
    additionalProperties: false
    default: {}
    description: Classifies new samples in each comparison, into obc_predictions.tsv.
    properties:
      counts:
        type: [string, array, "null"]
        items: {type: string}
        minItems: 1
        default: null
        description: The new samples' raw counts of all genes, as one matrix or a list of files of one sample each.
      samples:
        type: [string, "null"]
        default: null
        description: >-
          A sheet with the new samples' covariates. Without it, the classifier is trained without covariates.
      genes:
        type: [array, "null"]
        items: {type: [string, integer]}
        minItems: 1
        maxItems: 5
        uniqueItems: true
        default: null
        description: The set to classify with. Unset, it is the first of obc.tsv.
