$schema: https://json-schema.org/draft/2020-12/schema
description: config/README.md lists every key.
type: object
additionalProperties: false
required: [counts, samples, comparisons]
properties:
  counts:
    type: string
    description: Raw counts, as one matrix or as one file per sample (`data/{sample}.counts.txt`).
  samples:
    type: string
    description: The sample sheet. Ids are in `inputs.sample_column`, else in the column `sample` or the first.
  gene_sets:
    type: array
    items: {type: string}
    default: []
    description: >-
      Gene sets: `hallmark`, `reactome`, `go_bp`, `go_cc`, GMT files, or collections to fetch by name
      (docs/pathways.md). Without any there is no pathway step and no PEA.
  comparisons:
    type: object
    minProperties: 1
    description: The two-class comparisons. Each name becomes a folder of results.
    propertyNames:
      type: string
      pattern: '^(?!(work|logs|figures|simulated|simulation|report\.html)$)\w[\w.+-]*$'
      description: >-
        A comparison's name is text made of letters, digits and `_ . + -`, and is not `work`, `logs`,
        `figures`, `simulated` or `simulation`.
    additionalProperties:
      type: object
      additionalProperties: false
      required: [column, case, control]
      properties:
        column:
          type: string
          description: The column of the sample sheet that holds the groups.
        case:
          type: &groups [string, number, boolean, array]
          items: &group {type: [string, number, boolean]}
          minItems: 1
          description: >-
            The group whose label is 1, or a list of groups to pool. A positive fold change means higher here.
        control:
          type: *groups
          items: *group
          minItems: 1
          description: The group whose label is 0, or a list of groups to pool.
        where:
          type: object
          default: {}
          propertyNames: {type: string}
          additionalProperties: {type: *groups, items: *group, minItems: 1}
          description: >-
            Use only the rows that have these values, as in `{tissue: Cerebellum, sex: [F, M]}`.
            The other rows need no counts.
        subject:
          type: [string, "null"]
          default: null
          description: >-
            The column that names each row's donor, animal or library. Rows of one subject and class are summed, and
            a subject in both classes is a pair. `sample` says that every row is a subject of its own.
        covariates:
          type: array
          items: {type: string}
          uniqueItems: true
          default: []
          description: >-
            Columns to adjust for, in every stage that has no `covariates` of its own.
            Samples that lack one are dropped and listed.
        validation:
          type: [object, "null"]
          default: null
          additionalProperties: false
          required: [counts, samples]
          description: A second cohort, in which the findings are tested and which has no say in them (docs/validation.md).
          properties:
            counts:
              type: string
              description: Its raw counts, in any form that `counts` takes, and under any kind of gene id.
            samples:
              type: string
              description: Its sample sheet.
            column:
              type: string
              description: The column of its sheet that holds the groups.
            case:
              type: *groups
              items: *group
              minItems: 1
              description: Its name for the discovery's `case`, or a list of groups to pool.
            control:
              type: *groups
              items: *group
              minItems: 1
              description: Its name for the discovery's `control`, or a list of groups to pool.
            where:
              type: object
              propertyNames: {type: string}
              additionalProperties: {type: *groups, items: *group, minItems: 1}
              description: The rows of its sheet to use; `{}` means all.
            subject:
              type: [string, "null"]
              description: The column of its sheet that names each row's subject; `null` means none.
            covariates:
              type: array
              items: {type: string}
              uniqueItems: true
              description: The columns of its sheet to adjust for, in every stage; `[]` means none.
            inputs:
              type: object
              additionalProperties: false
              description: >-
                Any keys of `inputs` that differ for its files, as in `{sample_column: gsm}`. `strand` and
                `check_scale` start from their defaults, and not from the discovery's.
  outdir:
    type: string
    minLength: 1
    default: results
    description: The folder for results. Give each study its own.
  downloads:
    type: string
    minLength: 1
    default: downloads
    description: The folder of fetched files. A file that is already there is used.
  sources:
    type: object
    default: {}
    description: Files to fetch into `downloads` when they are not there, by file name.
    propertyNames: {type: string, pattern: '^\w[\w.+-]*$'}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url:
          type: string
          pattern: ^https?://
          description: Where the file is.
        sha256:
          type: [string, "null"]
          default: null
          description: A fetched file with another checksum is refused.
  seed:
    type: integer
    minimum: 0
    maximum: 2147483647
    default: 0
    description: Seeds every random number. The same seed gives the same tables.
  shards:
    type: [integer, "null"]
    minimum: 1
    maximum: 10000
    default: null
    description: >-
      Jobs for each sharded step; no result depends on it. A step with less work gets fewer. Unset, it is the profile's
      `set-scatter`, or the machine's core count (16 at most, and less with over two comparisons).
  device:
    enum: [cpu, gpu]
    default: cpu
    description: Where the PEA and OBC shards run. `gpu` needs the package's `gpu` extra.
  inputs: {$ref: inputs.schema.yaml}
  filter: {$ref: filter.schema.yaml}
  quality: {$ref: quality.schema.yaml}
  de: {$ref: de.schema.yaml}
  pathways: {$ref: pathways.schema.yaml}
  pea: {$ref: pea.schema.yaml}
  obc: {$ref: obc.schema.yaml}
