"""A small study with two comparisons, pairs and a second cohort, in which some name of every kind looks like code."""

import numpy as np
import pandas as pd

from genesynergy import analyse

CASE = "<b>$\\a$</b>"
CONTROL = "_'\"&β肝"
GENE = "=<i>$^$</i>#/%"
PATHWAY = "</script><script>document.title='ran'</script> {{ 7 * 7 }} {a|b}"
SAMPLE = "@<img src=x onerror=document.title=1>"
COLUMN = "+site, <u>"
GENES = [GENE, "COUPLED", "PAIR_A", "PAIR_B", "FAINT", *(f"g{number}" for number in range(5, 400))]
MEMBERS = GENES[10:30]


def cohort(groups, rng):
    """In cases GENE and some others change, COUPLED stops following the pathway, and PAIR_A parts from PAIR_B."""
    is_case, n = (groups == CASE).to_numpy(), len(groups)
    logs, score, shared = rng.normal(0, 0.3, (n, len(GENES))), rng.normal(size=n), rng.normal(size=n)
    logs[:, 10:30] += 0.5 * score[:, None]
    logs[:, 1] += np.where(is_case, -0.6, 0.6) * score
    logs[:, 2:4] = 0.3 * logs[:, 2:4] + shared[:, None]
    logs += np.outer(is_case, np.r_[0.7, 0.8, 0.3, -0.3, np.zeros(36), [0.3] * 20, [-0.3] * 20, np.zeros(320)])
    logs[:, 4] = -9
    means = np.exp(logs + np.random.default_rng(0).uniform(4.5, 7, len(GENES)))
    return pd.DataFrame(rng.poisson(means), groups.index, GENES).rename_axis("sample")


def analysed(folder):
    rng = np.random.default_rng(1)
    ids = [SAMPLE, *(f"s{number}" for number in range(1, 110))]
    sheet = pd.DataFrame({"group": [CONTROL] * 40 + [CASE] * 40 + ["other"] * 30}, pd.Index(ids, name="sample"))
    sheet["donor"] = [f"d{number % 40}" for number in range(110)]
    sheet["age"] = rng.integers(20, 80, 110).astype(float)
    sheet.loc["s90", "age"] = np.nan
    sheet[COLUMN] = rng.choice(["-north", "south", "west"], 110)
    second = pd.DataFrame(
        {"group": [CONTROL, CASE] * 25}, pd.Index([f"v{number}" for number in range(50)], name="sample")
    )
    second["donor"] = [f"e{number // 2}" for number in range(50)]
    for name, own in {"first": sheet, "second": second}.items():
        own.to_csv(folder / f"{name}-samples.tsv", sep="\t")
        cohort(own["group"], rng).T.rename_axis("gene").to_csv(folder / f"{name}-counts.tsv", sep="\t")
    sets = {"UP": GENES[40:60], PATHWAY: MEMBERS, "DOWN": [GENE, *GENES[60:80]], "TINY": GENES[5:8]}
    sets |= {f"SET_{number}": [GENE, *rng.choice(GENES[80:], 20, replace=False)] for number in range(12)}
    (folder / "sets.gmt").write_text("".join("\t".join([name, "", *own]) + "\n" for name, own in sets.items()))
    first, second = (
        {kind: str(folder / f"{name}-{kind}.tsv") for kind in ("counts", "samples")} for name in ("first", "second")
    )
    return analyse(
        **first,
        gene_sets=[str(folder / "sets.gmt")],
        comparisons={
            "paired": {"column": "group", "case": CASE, "control": CONTROL, "subject": "donor", "validation": second},
            "other": {"column": "group", "case": CASE, "control": "other", "covariates": ["age"]},
        },
        pathways={"select": [PATHWAY, "UP"]},
        pea={"resamples": 500, "environment": ["age"]},
        obc={"candidates": 8, "shuffles": 40, "folds": 10, "refine": 30, "refine_by_delta": 10},
    )
