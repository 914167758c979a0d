"""Prints config/README.md from the schema: `python workflow/schemas/write_readme.py > config/README.md`."""

import json
from collections.abc import Iterator
from typing import Any

from genesynergy.config import schema

INTRODUCTION = """\
# Config

This is a whole config. Every other key has a default, and an unknown key is an error.

```yaml
counts: data/counts.tsv
samples: data/samples.tsv
gene_sets: [go_bp]
comparisons:
  tumor_vs_healthy: {column: group, case: tumor, control: healthy, covariates: [age, gender]}
```

`snakemake` reads `config/config.yaml`. `snakemake --configfile FILE` reads that file alone, and inherits nothing from
the first. `--config seed=1 'pea={kernel: gaussian}'` changes keys for one run.

Paths are relative to the folder that you run in, and may start with `~/`, `{outdir}/` or `{downloads}/`.
This page is written from the schemas by `workflow/schemas/write_readme.py`.
"""
HEADER = "| key | default | meaning |\n|---|---|---|"


def rows(part: dict[str, Any], prefix: str = "") -> Iterator[str]:
    """A table row for each key of `part`, and for the keys inside those."""
    for key, child in part.get("properties", {}).items():
        meaning = " ".join(child.get("description", "").split())
        if choices := child.get("enum") or child.get("items", {}).get("enum"):
            meaning += f" Choices: {', '.join(f'`{choice}`' for choice in choices if choice is not None)}."
        default = f"`{json.dumps(child['default'])}`" if "default" in child else "the discovery's"
        default = "required" if key in part.get("required", []) else default
        yield f"| `{prefix}{key}` | {default} | {meaning.replace('|', '&#124;')} |"
        # Those of a second cohort's `inputs` are the study's, which have a section of their own.
        yield from rows(child, f"{prefix}{key}.") if key != "inputs" else ()
        if isinstance(named := child.get("additionalProperties"), dict):
            yield from rows(named, f"{prefix}{key}.NAME.")


def page() -> str:
    whole = schema()
    stages = {key: part for key, part in whole["properties"].items() if "properties" in part}
    general = whole | {"properties": {key: part for key, part in whole["properties"].items() if key not in stages}}
    sections = [INTRODUCTION, "## The study\n", HEADER, *rows(general)]
    for key, part in stages.items():
        sections += [f"\n## `{key}`\n\n{part['description'].strip()}\n", HEADER, *rows(part)]
    return "\n".join(sections)


if __name__ == "__main__":
    print(page())
