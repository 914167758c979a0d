RESAMPLING_KEYS = ("resamples", "early_stop")


# Lists the tests, and fits the published method's null model once for each pathway.
use rule step as pea_plan with:
    input:
        **after("pea_plan", comparison=COMPARISON, de=DE, pathways=rules.pathways.output.result, checked=CHECKED),
    output:
        plan=directory(f"{WORK}/pea_plan"),
    log:
        f"{LOGS}/{{comparison}}/pea_plan.log",
    priority: LEADS_TO_SHARDS
    localrule: "published" not in CONFIG["pea"]["methods"]
    resources:
        mem_mb=growing(1000, 10),
        runtime=growing(20, 1),
    params:
        step=STEPS.declare("pea_plan", *TYPE_KEYS, *STEPS.all_but("pea", "simulation", *RESAMPLING_KEYS)),


use rule step as pea_shard with:
    input:
        **after("pea_shard", comparison=COMPARISON, plan=rules.pea_plan.output.plan),
    output:
        tests=temp(f"{WORK}/pea_shards/{SHARD}.parquet"),
    log:
        f"{LOGS}/{{comparison}}/pea_shard/{SHARD}.log",
    priority: LAST_SHARDS
    resources:
        mem_mb=growing(2000, 7),
        runtime=growing(15, 0.2 + 7 / SHARDS.pea),
        gpu=GPUS * ("published" in CONFIG["pea"]["methods"]),
    params:
        step=STEPS.declare("pea_shard", "seed", *(f"pea.{key}" for key in RESAMPLING_KEYS)),


use rule step as pea with:
    input:
        **after(
            "pea",
            comparison=COMPARISON,
            plan=rules.pea_plan.output.plan,
            shards=all_shards(rules.pea_shard.output.tests, SHARDS.pea),
        ),
    output:
        result=directory(f"{WORK}/pea"),
        table=f"{RESULTS}/pea.tsv",
    log:
        f"{LOGS}/{{comparison}}/pea.log",
    localrule: True
    params:
        step=STEPS.declare("pea"),


include: "pea_simulation.smk"


TARGETS += each(rules.pea.output.table)
