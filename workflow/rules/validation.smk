from genesynergy.settings import cohort_settings, validated

VALIDATED = validated(CONFIG)


# `checked` waits for this, so a faulty cohort is refused before any long job.
use rule step as validation_cohort with:
    input:
        **after("validation_cohort", comparison=COMPARISON),
    output:
        cohort=directory(f"{WORK}/cohort"),
        table=f"{RESULTS}/validation/samples.tsv",
    log:
        f"{LOGS}/{{comparison}}/validation_cohort.log",
    localrule: True
    params:
        step=STEPS.declare(
            "validation_cohort", own=lambda name: cohort_settings(CONFIG, name) if name in VALIDATED else {}
        ),


use rule step as validation with:
    input:
        **after(
            "validation",
            cohort=rules.validation_cohort.output.cohort,
            comparison=COMPARISON,
            de=DE,
            pea=rules.pea.output.result,
            obc=rules.obc.output.result,
        ),
    output:
        result=directory(f"{WORK}/validation"),
        de=f"{RESULTS}/validation/de.tsv",
        pea=f"{RESULTS}/validation/pea.tsv",
        obc=f"{RESULTS}/validation/obc.tsv",
    log:
        f"{LOGS}/{{comparison}}/validation.log",
    resources:
        mem_mb=growing(2000, 15),
        runtime=growing(30, 0.1),
    params:
        step=STEPS.declare("validation", "seed", "de", *STEPS.all_but("pea", "simulation"), *OBC_MODEL_KEYS),


TARGETS += expand([rules.validation_cohort.output.table, *rules.validation.output[1:]], comparison=VALIDATED)
