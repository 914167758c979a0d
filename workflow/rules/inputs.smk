GSE68086_SHEET = f"{OUT}/GSE68086_samples.tsv"
GSE68086_FILES = ["GSE68086_series_matrix.txt.gz", "1-s2.0-S1535610815003499-mmc2.xlsx"]
GATHERING_KEYS = ("urls", "min_match", "max_sets")
TYPE_KEYS = ("inputs.categorical", "inputs.numeric")


use rule step as gse68086_samples with:
    input:
        **after("gse68086_samples"),
    output:
        sheet=GSE68086_SHEET,
    log:
        f"{LOGS}/gse68086_samples.log",
    localrule: True
    params:
        step=STEPS.declare(
            "gse68086_samples",
            own=lambda name: {"files": [f"{CONFIG['downloads']}/{file}" for file in GSE68086_FILES]},
        ),


# Local, as are all the jobs that may use the network.
use rule step as read_study with:
    input:
        **after(
            "read_study",
            sheet=GSE68086_SHEET if os.path.normpath(CONFIG["samples"]) == os.path.normpath(GSE68086_SHEET) else [],
        ),
    output:
        study=directory(STUDY),
    log:
        f"{LOGS}/read_study.log",
    localrule: True
    params:
        step=STEPS.declare(
            "read_study",
            "counts",
            "samples",
            "downloads",
            *STEPS.all_but("inputs", "categorical", "numeric"),
            own=lambda name: {"where": wanted_rows(CONFIG)},
        ),


use rule step as normalise with:
    input:
        **after("normalise", study=STUDY),
    output:
        comparison=directory(COMPARISON),
        table=f"{RESULTS}/samples.tsv",
    log:
        f"{LOGS}/{{comparison}}/normalise.log",
    localrule: True
    params:
        step=STEPS.declare("normalise", own=lambda name: comparison_settings(CONFIG, name)),


use rule step as gene_sets with:
    input:
        **after("gene_sets", study=STUDY),
    output:
        gene_sets=directory(f"{OUT}/work/gene_sets"),
    log:
        f"{LOGS}/gene_sets.log",
    localrule: True
    params:
        step=STEPS.declare(
            "gene_sets", "gene_sets", "downloads", *(f"pathways.{key}" for key in (*GATHERING_KEYS, "select"))
        ),


# Holds back the long jobs until all inputs of all comparisons have passed.
use rule step as checked with:
    input:
        **after(
            "checked",
            comparisons=each(COMPARISON),
            cohorts=[
                f"{OUT}/{name}/work/cohort" for name, own in CONFIG["comparisons"].items() if own.get("validation")
            ],
            gene_sets=rules.gene_sets.output.gene_sets,
            study=STUDY,
        ),
    output:
        checked=directory(CHECKED),
    log:
        f"{LOGS}/checked.log",
    localrule: True
    resources:
        gpu=lambda wildcards: GPUS * workflow.local_exec,
    params:
        step=STEPS.declare(
            "checked", "comparisons", *TYPE_KEYS, "pea.genes", "pea.environment", "obc.genes", "obc.predict"
        ),
