description: Gene-pathway interactions (docs/pea.md).
type: object
additionalProperties: false
default: {}
properties:
  methods:
    type: array
    items: {enum: [interaction, coupling, published, lrt]}
    uniqueItems: true
    default: [interaction, coupling]
    description: >-
      `interaction` asks whether the pathway's link to the class depends on the gene, and `coupling` whether the gene
      follows the pathway differently in the two classes. Add `published` to reproduce the paper, whose test also
      responds to main effects, or `lrt` for its baseline. `[]` skips PEA.
  genes:
    type: [string, array]
    items: {type: [string, integer]}
    default: de
    description: >-
      The genes to test against each pathway: `de`, `all` expressed genes, a file that lists some, or a list.
      A pathway's own members are left out. Choose `all` to find genes with no effect of their own.
  environment:
    type: array
    items: {type: string, minLength: 1}
    uniqueItems: true
    default: []
    description: Columns of the sample sheet, numeric or with two groups, to test against each pathway as genes are.
  covariates:
    type: [array, "null"]
    items: {type: string}
    uniqueItems: true
    default: null
    description: Replaces each comparison's covariates in this stage; `[]` means none.
  kernel:
    enum: [linear, two_way, polynomial, gaussian, null]
    default: null
    description: >-
      How a pathway's members act together. Unset, it is `linear` for `interaction` and `two_way` for `published`.
      The others suit a gene that changes how members act on each other.
  resamples:
    type: [integer, "null"]
    minimum: 100
    maximum: 100000000
    default: null
    description: >-
      The most resamples for one test. Unset, it is 50,000 for `published`, whose smallest p-value is 2 / resamples, and
      10,000 for `interaction`, which has no such floor. `coupling` and `lrt` need none.
  early_stop:
    type: boolean
    default: true
    description: Stop work on a gene once its p-value is known to be large. Without it a scan is many times slower.
  min_class_size:
    type: integer
    minimum: 2
    default: 10
    description: PEA is skipped if a class has fewer samples. See docs/benchmarks/pea_small.md before lowering it.
  intercept:
    type: boolean
    default: true
    description: Whether the model has an intercept. Turn it off only to try that reading of the paper.
  rescale:
    type: boolean
    default: true
    description: >-
      Scale each gene to [0, 1] for `published`, and to unit variance otherwise. Without it, the members that vary most
      count most.
  published_scale:
    enum: [log_cpm, cpm]
    default: log_cpm
    description: The expression values that `published` starts from. The paper does not say which it used.
  simulation:
    description: The paper's simulation study, which `snakemake pea_simulation` runs on every combination of these.
    type: object
    additionalProperties: false
    default: {}
    properties:
      samples:
        type: array
        items: {type: integer, minimum: 20, maximum: 5000}
        minItems: 1
        uniqueItems: true
        default: [100, 200]
        description: N, the sample size. The paper advises at least 100.
      members:
        type: array
        items: {type: integer, minimum: 3}
        minItems: 1
        uniqueItems: true
        default: [10, 20, 30]
        description: v, the pathway's size. The default is the paper's.
      correlation:
        type: array
        items: {type: number, minimum: 0, exclusiveMaximum: 1}
        minItems: 1
        uniqueItems: true
        default: [0.2, 0.5, 0.8]
        description: c, the copula's correlation between members. The paper's text gives only 0.5.
      share:
        type: array
        items: {type: number, exclusiveMinimum: 0, maximum: 1}
        minItems: 1
        uniqueItems: true
        default: [0.8, 1]
        description: p, the share of members that interact. The default is the paper's.
      odds_ratio:
        type: array
        items: {type: number, exclusiveMinimum: 1}
        minItems: 1
        uniqueItems: true
        default: [1.5, 2, 2.5]
        description: s, the odds ratio of the gene and of each of its products. The paper's text gives only 2.
      sample_sizes:
        type: array
        items: {type: integer, minimum: 20, maximum: 5000}
        minItems: 1
        uniqueItems: true
        default: [50, 100, 150, 200, 300]
        description: The sample sizes of Figure 4, whose other settings are fixed.
      null_repeats:
        type: integer
        minimum: 1
        default: 1000
        description: Data sets for each null. The default is the paper's; lower it for a quick look.
      repeats:
        type: integer
        minimum: 1
        default: 100
        description: Data sets for each setting with an interaction. The default is the paper's.
      resamples:
        type: integer
        minimum: 100
        default: 1000
        description: The most resamples for one test. The figures count p-values at 0.05 or rank them, which needs few.
