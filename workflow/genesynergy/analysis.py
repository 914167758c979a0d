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
from genesynergy.settings import Settings, cohort_settings, comparison_settings, wanted_rows
from genesynergy.validation import stage as validation
from genesynergy.validation.cohort import Cohort, read_cohort

IN_MEMORY, ANOTHER_SHEET = "(given in Python)", "(another sheet, given in Python)"


def analyse(adata: Any = None, **config: Any) -> Results:
    """Run every stage of every comparison, and return the workflow's tables. docs/python.md has an example.

    Args:
        adata: raw counts. An AnnData, whose `obs` is the sample sheet, or a DataFrame with genes on either side.
        config: any key of config/README.md. `samples` may be a DataFrame, and `counts` may stand in for `adata`.
            The `counts` and `samples` of a comparison's `validation` may be in memory too.

    Raises:
        InputError: for input that the workflow would refuse, before any long step.
    """
    if adata is not None and "counts" in config:
        raise InputError("The counts are given twice. Leave out `counts`, or the first argument.")
    config, data = _set_aside(config if adata is None else config | {"counts": adata})
    config, cohort_data = _cohorts_aside(config, data.get("samples"))
    config = complete(config)
    counts, samples = (data.get(key, config[key]) for key in ("counts", "samples"))

    with device.using(config["device"]):
        sources.provide(sources.named_files(config), config)
        study = read_study(counts, samples, config["inputs"], config["downloads"], wanted_rows(config))
        comparisons = [compare(study, comparison_settings(config, name)) for name in config["comparisons"]]
        gene_sets = collect(config["gene_sets"], study.genes, Path(config["downloads"]), config["pathways"])
        check_choices(study, config)
        cohorts = {
            each.name: read_cohort(each, cohort_settings(config, each.name), **cohort_data[each.name])
            for each in comparisons
            if each.name in cohort_data
        }
        found = {
            each.name: _stages(each, cohorts.get(each.name), gene_sets, config)
            for each in progress(comparisons, "Comparisons")
        }
    return Results(config, study, gene_sets, found)


def _set_aside(keys: Settings) -> tuple[Settings, dict[str, Any]]:
    """A study's keys with a mark in place of the counts and the sheet that are in memory, and those themselves."""
    counts, samples = keys.get("counts"), keys.get("samples")
    data = {"counts": counts, "samples": getattr(counts, "obs", None) if samples is None else samples}
    data = {key: value for key, value in data.items() if not isinstance(value, str | Path | None)}
    return keys | dict.fromkeys(data, IN_MEMORY), data


def _cohorts_aside(config: Settings, sheet: Any) -> tuple[Settings, dict[str, dict[str, Any]]]:
    """The same for each comparison's second cohort. The config is not checked yet, so it may have any shape."""
    given, data = config.get("comparisons"), {}
    for name, own in given.items() if isinstance(given, dict) else ():
        if isinstance(own, dict) and isinstance(own.get("validation"), dict):
            keys, data[name] = _set_aside(own["validation"])
            if data[name].get("samples", sheet) is not sheet:
                keys["samples"] = ANOTHER_SHEET
            config = config | {"comparisons": config["comparisons"] | {name: own | {"validation": keys}}}
    return config, data


def _stages(
    comparison: Comparison, cohort: Cohort | None, gene_sets: Collection, config: Settings
) -> ComparisonResults:
    planned = obc.plan(comparison, config)
    differences = de.run(comparison, config)
    selection = pathways.run(comparison, differences.table, gene_sets, config)

    pea_plan = pea.plan(comparison, selection.members, differences.table, config)
    tests = pea.run(pea_plan, comparison.log_cpm, config)
    interactions = pea.gather(pea_plan, tests, comparison.genes["symbol"], comparison.log_cpm)

    classifiers, every_set = obc.run(*planned, comparison, differences.table, config)
    predictions = classify_new_samples(comparison, classifiers.table, config)
    findings = differences.table, interactions, classifiers
    validated = validation.run(comparison, cohort, *findings, config) if cohort else None
    return ComparisonResults(
        config, comparison, differences, selection, interactions, classifiers, every_set, predictions, validated
    )
