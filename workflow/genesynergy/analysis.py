"""The whole analysis in one process. The workflow's jobs call the same stages, a shard at a time."""

from pathlib import Path
from typing import Any

from genesynergy import device, sources
from genesynergy.comparison import Comparison, compare
from genesynergy.config import complete
from genesynergy.errors import InputError
from genesynergy.expression import stage as de
from genesynergy.inputs.choices import check_choices
from genesynergy.inputs.study import read_study
from genesynergy.obc import stage as obc
from genesynergy.obc.classify import classify_new_samples
from genesynergy.pathways import stage as pathways
from genesynergy.pathways.gene_sets import Collection, collect
from genesynergy.pea import stage as pea
from genesynergy.progress import progress
from genesynergy.results import ComparisonResults, Results
from genesynergy.settings import Settings, comparison_settings, wanted_rows

IN_MEMORY = "(given in Python)"


def analyse(adata: Any = None, **config: Any) -> Results:
    """Run every stage of every comparison, and return the workflow's tables. docs/python.md has an example.

    Args:
        adata: raw counts. An AnnData, whose `obs` is the sample sheet, or a DataFrame with genes on either side.
        config: any key of config/README.md. `samples` may be a DataFrame, and `counts` may stand in for `adata`.

    Raises:
        InputError: for input that the workflow would refuse, before any long step.
    """
    if adata is not None and "counts" in config:
        raise InputError("The counts are given twice. Leave out `counts`, or the first argument.")
    data = {"counts": adata, "samples": getattr(adata, "obs", None)}
    data = {key: value for key in data if (value := config.pop(key, data[key])) is not None}
    config = complete(
        config | {key: value if isinstance(value, str | Path) else IN_MEMORY for key, value in data.items()}
    )
    counts, samples = (data[key] if config[key] == IN_MEMORY else config[key] for key in ("counts", "samples"))

    with device.using(config["device"]):
        sources.provide(sources.named_files(config), config)
        study = read_study(counts, samples, config["inputs"], config["downloads"], wanted_rows(config))
        comparisons = [compare(study, comparison_settings(config, name)) for name in config["comparisons"]]
        gene_sets = collect(config["gene_sets"], study.genes, Path(config["downloads"]), config["pathways"])
        check_choices(study, config)
        found = {each.name: _stages(each, gene_sets, config) for each in progress(comparisons, "Comparisons")}
    return Results(config, study, gene_sets, found)


def _stages(comparison: Comparison, gene_sets: Collection, config: Settings) -> ComparisonResults:
    planned = obc.plan(comparison, config)
    differences = de.run(comparison, config)
    selection = pathways.run(comparison, differences.table, gene_sets, config)

    pea_plan = pea.plan(comparison, selection.members, differences.table, config)
    interactions = pea.gather(pea_plan, pea.run(pea_plan, comparison.log_cpm, config), comparison.genes["symbol"])

    classifiers, every_set = obc.run(*planned, comparison, differences.table, config)
    predictions = classify_new_samples(comparison, classifiers.table, config)
    return ComparisonResults(
        config, comparison, differences, selection, interactions, classifiers, every_set, predictions
    )
