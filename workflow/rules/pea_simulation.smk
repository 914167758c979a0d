PEA_FIGURES = ["figure_2", "figure_3", "figure_4", "figure_5", "added_nulls"]


use rule step as pea_simulation_shard with:
    input:
        **after("pea_simulation_shard"),
    output:
        repeats=temp(directory(f"{OUT}/simulation/work/{SHARD}")),
    log:
        f"{LOGS}/pea_simulation_shard/{SHARD}.log",
    resources:
        mem_mb=growing(2500),
        runtime=growing(15 + 60 / MOST_SHARDS),
        gpu=GPUS,
    params:
        step=STEPS.declare("pea_simulation_shard", "seed", "pea.simulation"),


# The PEA paper's simulation study. It reads no data, and is not part of the default target.
use rule step as pea_simulation with:
    input:
        **after("pea_simulation", shards=all_shards(rules.pea_simulation_shard.output.repeats, MOST_SHARDS)),
    output:
        repeats=f"{OUT}/simulation/repeats.tsv",
        summary=f"{OUT}/simulation/summary.tsv",
        figures=[f"{OUT}/simulation/{name}.svg" for name in PEA_FIGURES],
    log:
        f"{LOGS}/pea_simulation.log",
    localrule: True
    params:
        step=STEPS.declare("pea_simulation", "pea.simulation"),
