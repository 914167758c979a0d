"""What a config means for one comparison. Snakemake reads this as it starts, so it imports nothing heavy."""

from pathlib import Path
from typing import Any

# A config or a part of one, checked against workflow/schemas/ and with all defaults filled in.
Settings = dict[str, Any]
COLUMN_TYPES = ("categorical", "numeric")
STAGES = ("de", "pathways", "pea", "obc")


def comparison_settings(config: Settings, name: str) -> Settings:
    """All that `comparison.compare` needs. `models` are the sets of covariates that stages fit together."""
    own = {key: value for key, value in config["comparisons"][name].items() if key != "validation"}
    used = (config[stage]["covariates"] for stage in STAGES)
    stages = {frozenset(own["covariates"] if names is None else names) for names in used}
    # Part of a model that can be fitted can be fitted too, so a stage that uses fewer covariates reruns no other.
    models = sorted(sorted(model) for model in stages if not any(model < other for other in stages))
    declared = {kind: config["inputs"][kind] for kind in COLUMN_TYPES}
    shared = {key: config[key] for key in ("filter", "quality")}
    return own | shared | {"name": name, "models": models, "declared": declared}


def cohort_settings(config: Settings, name: str) -> Settings:
    """All that `validation.cohort.read_cohort` needs. What `validation` leaves out is the discovery's."""
    first = config["comparisons"][name]
    given = first["validation"]
    # These two are judgements on one set of files, and would misread another without a word.
    inputs = config["inputs"] | {"strand": "auto", "check_scale": True} | given.get("inputs", {})
    keys = ("column", "case", "control", "where", "subject", "covariates")
    stages = {stage: {"covariates": None} for stage in STAGES if "covariates" in given}
    own = {"comparisons": {name: {key: given.get(key, first[key]) for key in keys}}, "inputs": inputs}
    return {
        "counts": given["counts"],
        "samples": given["samples"],
        "inputs": inputs,
        "downloads": config["downloads"],
        "comparison": comparison_settings(config | stages | own, name),
        "environment": config["pea"]["environment"],
        "inherited": [key for key in keys if key not in given and first[key] not in (None, [], {})],
        "has_own_covariates": "covariates" in given,
        "discovery_subject": first["subject"],
        "shares_sheet": Path(given["samples"]).resolve() == Path(config["samples"]).resolve(),
    }


def validated(config: Settings) -> list[str]:
    """The comparisons that have a second cohort."""
    return [name for name, own in config["comparisons"].items() if own["validation"]]


def wanted_rows(config: Settings) -> list[Settings]:
    """The conditions of which a row of the sheet must meet one to need counts. With none, all rows need them."""
    conditions = {repr(sorted(each["where"].items())): each["where"] for each in config["comparisons"].values()}
    return [conditions[key] for key in sorted(conditions)] if all(conditions.values()) else []


def figure_folders(config: Settings) -> dict[str, str]:
    """The report's folders of figures, each with its heading."""
    spanning = len(config["comparisons"]) > 1 or config["obc"]["compare_normalisations"]
    folders = {f"{name}/figures": name for name in config["comparisons"]}
    return folders | ({"figures": "Across comparisons"} if spanning else {})
