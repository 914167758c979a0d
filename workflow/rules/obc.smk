OBC, OBC_PLAN, OBC_TALLY = CONFIG["obc"], f"{WORK}/obc_plan", f"{WORK}/obc_tally"
OBC_LATER_KEYS = ("sampler", "shuffles", "folds", "predict")
OBC_MODEL_KEYS = [
    f"obc.{key}" for key in ("covariates", "prior", "paper_prior", "normalisation", "prediction_depth", "depths", "c")
]
OBC_REFINING = len(OBC["sizes"]) * (OBC["refine"] + OBC["refine_by_delta"]) * (1 if OBC["sampler"] == "nuts" else 0.01)


use rule step as obc_plan with:
    input:
        **after("obc_plan", comparison=COMPARISON, checked=CHECKED),
    output:
        plan=directory(OBC_PLAN),
        chooser=directory(f"{WORK}/obc_chooser"),
    log:
        f"{LOGS}/{{comparison}}/obc_plan.log",
    priority: LEADS_TO_SHARDS
    localrule: True
    params:
        step=STEPS.declare("obc_plan", "seed", *STEPS.all_but("obc", *OBC_LATER_KEYS)),


use rule step as obc_screen with:
    input:
        **after("obc_screen", plan=OBC_PLAN),
    output:
        rows=temp(f"{WORK}/obc_screen/{SHARD}.parquet"),
        tally=temp(directory(f"{WORK}/obc_tallies/{SHARD}")),
    log:
        f"{LOGS}/{{comparison}}/obc_screen/{SHARD}.log",
    priority: SCREENING
    resources:
        mem_mb=growing(2000, 10),
        runtime=growing(15 + len(OBC["sizes"]) * (OBC["budget"] or 15e6) / 1e6 / SHARDS.obc_screen),
        gpu=GPUS,
    params:
        step=STEPS.declare("obc_screen", "obc.refine", "obc.refine_by_delta"),


# Gathers the screened sets, and picks those to refine.
use rule step as obc_select with:
    input:
        **after(
            "obc_select",
            plan=OBC_PLAN,
            rows=all_shards(rules.obc_screen.output.rows, SHARDS.obc_screen),
            tallies=all_shards(rules.obc_screen.output.tally, SHARDS.obc_screen),
        ),
    output:
        dataset=directory(f"{RESULTS}/obc_all"),
        tally=directory(OBC_TALLY),
    log:
        f"{LOGS}/{{comparison}}/obc_select.log",
    priority: LEADS_TO_SHARDS
    localrule: True
    params:
        step=STEPS.declare("obc_select", "obc.refine", "obc.refine_by_delta"),


use rule step as obc_refine with:
    input:
        **after("obc_refine", plan=OBC_PLAN, tally=OBC_TALLY),
    output:
        refined=directory(f"{WORK}/obc_refined/{SHARD}"),
    log:
        f"{LOGS}/{{comparison}}/obc_refine/{SHARD}.log",
    priority: LAST_SHARDS
    resources:
        mem_mb=growing(2000, 10),
        runtime=growing(15 + OBC_REFINING / SHARDS.obc_refine),
        gpu=GPUS,
    params:
        step=STEPS.declare("obc_refine", "obc.sampler"),


use rule step as obc_shuffle with:
    input:
        **after("obc_shuffle", comparison=COMPARISON, plan=OBC_PLAN, chooser=rules.obc_plan.output.chooser),
    output:
        counts=directory(f"{WORK}/obc_shuffled/{SHARD}"),
    log:
        f"{LOGS}/{{comparison}}/obc_shuffle/{SHARD}.log",
    resources:
        mem_mb=growing(1000, 3),
        runtime=growing(15 + OBC["shuffles"] / MOST_SHARDS, 0.1),
    params:
        step=STEPS.declare("obc_shuffle", "obc.shuffles", "obc.covariates"),


use rule step as obc_fold with:
    input:
        **after("obc_fold", plan=OBC_PLAN, chooser=rules.obc_plan.output.chooser),
    output:
        folds=directory(f"{WORK}/obc_folds/{SHARD}"),
    log:
        f"{LOGS}/{{comparison}}/obc_fold/{SHARD}.log",
    resources:
        mem_mb=growing(1000, 3),
        runtime=growing(15 + 2 * OBC["folds"] / SHARDS.obc_fold, 0.1),
    params:
        step=STEPS.declare("obc_fold", "obc.folds"),


use rule step as obc with:
    input:
        **after(
            "obc",
            plan=OBC_PLAN,
            tally=OBC_TALLY,
            de=DE,
            refined=all_shards(rules.obc_refine.output.refined, SHARDS.obc_refine),
            shuffled=all_shards(rules.obc_shuffle.output.counts, SHARDS.obc_shuffle),
            folds=all_shards(rules.obc_fold.output.folds, SHARDS.obc_fold),
        ),
    output:
        result=directory(f"{WORK}/obc"),
        table=f"{RESULTS}/obc.tsv",
        baselines=f"{RESULTS}/obc_baselines.tsv",
    log:
        f"{LOGS}/{{comparison}}/obc.log",
    localrule: True
    params:
        step=STEPS.declare("obc"),


use rule step as obc_predict with:
    input:
        **after(
            "obc_predict",
            comparison=COMPARISON,
            checked=CHECKED,
            obc=[] if OBC["predict"]["genes"] else rules.obc.output.result,
        ),
    output:
        table=f"{RESULTS}/obc_predictions.tsv",
    log:
        f"{LOGS}/{{comparison}}/obc_predict.log",
    resources:
        mem_mb=growing(2000, 10),
        runtime=growing(15, 0.05),
    params:
        step=STEPS.declare(
            "obc_predict", "seed", "obc.predict", *OBC_MODEL_KEYS, *STEPS.all_but("inputs", "annotation")
        ),


TARGETS += each(rules.obc.output.table, rules.obc.output.baselines, rules.obc_select.output.dataset)
TARGETS += each(rules.obc_predict.output.table) if OBC["predict"]["counts"] else []
