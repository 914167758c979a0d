"""The PEA paper's simulation study, and the nulls that it lacks: the grid, one repeat, and the summary."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.special import chdtrc, expit, ndtr

from genesynergy.numerics.columns import Matrix
from genesynergy.pea import api
from genesynergy.pea.sequential import Resampling
from genesynergy.pea.strata import FREE
from genesynergy.progress import progress
from genesynergy.settings import Settings
from genesynergy.shards import WHOLE, Shard
from genesynergy.simulate.pea_outcomes import NULLS, null_data, simulated_cohort

METHODS = list(api.DEFAULT_KERNELS)
# The paper's Table 1 is not available, so these two coefficients are our choice: the covariate's, and each member's.
BETA = 1.0
MEMBER_EFFECT = 0.1
# The paper's Figure 4 varies the sample size at these settings.
FIGURE_4 = {"members": 10, "correlation": 0.5, "share": 1.0, "odds_ratio": 2.0}


class Cell(NamedTuple):
    """One setting. `model` is the paper's "linear" or "squared" h, or one of NULLS. An odds ratio of 1 is a null."""

    model: str
    samples: int
    members: int
    correlation: float = 0.0
    share: float = 0.0
    odds_ratio: float = 1.0


def grid(settings: Settings) -> list[Cell]:
    """Every setting that the figures need."""
    models = ("linear", "squared")
    cells = []
    for model, samples, members, c in product(
        models, settings["samples"], settings["members"], settings["correlation"]
    ):
        effects = product(settings["share"], settings["odds_ratio"])
        cells += [Cell(model, samples, members, float(c), float(share), float(odds)) for share, odds in effects]
    cells += [Cell(model, samples, **FIGURE_4) for model, samples in product(models, settings["sample_sizes"])]  # type: ignore[arg-type]
    cells += [cell._replace(share=0.0, odds_ratio=1.0) for cell in cells]
    cells += [Cell(null, samples, max(settings["members"])) for null, samples in product(NULLS, settings["samples"])]
    # By sample size, as each size is compiled anew.
    return sorted(set(cells), key=lambda cell: (cell.samples, cell))


def run(settings: Settings, seed: int, shard: Shard = WHOLE) -> pd.DataFrame:
    """A shard's repeats of the settings."""
    cells = grid(settings)
    repeats = [settings["null_repeats" if cell.odds_ratio == 1 else "repeats"] for cell in cells]
    parts = shard.ranges(repeats, costs=[cell.samples for cell in cells])
    tasks = [(cell, number) for cell, part in zip(cells, parts, strict=True) for number in part]
    return pd.DataFrame(
        row for task in progress(tasks, "Simulated studies") for row in repeat(*task, settings["resamples"], seed)
    )


def gather(shards: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(filter(len, shards)).sort_values([*Cell._fields, "repeat", "method"], ignore_index=True)


def paper_data(random: np.random.Generator, cell: Cell) -> tuple[Matrix, Matrix, Matrix, Matrix]:
    """Outcome, gene, pathway and covariate. All but the outcome are uniform; a Gaussian copula joins the members."""
    shared, own = random.normal(size=(cell.samples, 1)), random.normal(size=(cell.samples, cell.members))
    pathway = ndtr(np.sqrt(cell.correlation) * shared + np.sqrt(1 - cell.correlation) * own)
    gene, covariate = random.random((2, cell.samples))
    interacting = pathway[:, : round(cell.share * cell.members)].sum(axis=1)
    h = 1 + MEMBER_EFFECT * pathway.sum(axis=1) + np.log(cell.odds_ratio) * gene * (1 + interacting)
    if cell.model == "squared":
        # With the linear model's slope at the mean. Unscaled, the square separates the classes.
        h = h**2 / (2 * h.mean())
    y = random.random(cell.samples) < expit(BETA * (covariate - 0.5) + h - h.mean())
    return y.astype(float), gene, pathway, covariate


def repeat(cell: Cell, number: int, resamples: int, seed: int) -> Iterator[dict[str, object]]:
    """A row for each method, on one data set."""
    random = np.random.default_rng([seed, crc32(repr(cell).encode()), number])
    if cell.model in NULLS:
        cohort = simulated_cohort(random, cell.samples, cell.members, genes=1)
        data = (*null_data(random, cohort, cell.model, 1), cohort.pathway, cohort.covariates)
    else:
        data = paper_data(random, cell)
    y, gene = data[0].ravel(), data[1].reshape(1, -1)
    # `pea.scan` would take longer to check and frame one gene than to test it.
    frames = pd.DataFrame(data[2]), pd.DataFrame(data[3])
    shared = api.Regression(y, *frames, np.full(len(y), FREE), np.empty((len(y), 0)), "", "", True, True)
    for method in METHODS if np.ptp(y) else []:
        model = shared._replace(method=method, kernel=api.DEFAULT_KERNELS[method])
        null = model.published_null() if method == "published" else None
        # Runs of repeats share their resamples, which are slow to draw.
        tests = api.test(model, gene, null, Resampling(resamples, True, seed + number // 50))
        test = {name: values[0] for name, values in tests.items()}
        # The paper's LRT reads its χ² table even where the classes separate.
        p_value = chdtrc(test["df"], test["statistic"]) if "df" in test else test["p_value"]
        results = {"p_value": p_value, "beta": test.get("beta_0", np.nan), "status": str(test["status"])}
        yield {**cell._asdict(), "repeat": number, "method": method, **results}


def summarise(repeats: pd.DataFrame) -> pd.DataFrame:
    """For each setting and method: the share of p ≤ 0.05, the AUC against its null, and the estimates of β."""
    repeats = repeats.assign(p_value=repeats["p_value"].fillna(1), ok=repeats["status"] == "ok")
    groups = dict(iter(repeats.sort_values("repeat").groupby([*Cell._fields, "method"])))
    rows = []
    for (*fields, method), own in groups.items():
        cell = Cell(*fields)
        null = groups.get((*cell._replace(share=0.0, odds_ratio=1.0), method), own)
        beta = own.loc[own["ok"] & (cell.model not in NULLS), "beta"]
        results = {
            "repeats": len(own),
            "ok": own["ok"].mean(),
            "rejected": (own["p_value"] <= 0.05).mean(),
            "auc": np.nan if null is own else auc(null["p_value"].to_numpy(), own["p_value"].to_numpy()),
            "beta_mean": beta.mean(),
            "beta_sd": beta.std(),
        }
        rows.append({**cell._asdict(), "method": method, **results})
    return pd.DataFrame(rows)


def auc(null: Matrix, alternative: Matrix) -> float:
    """The chance that a p-value under the alternative is below one under the null, with ties counted half."""
    ordered = np.sort(null)
    ranks = np.searchsorted(ordered, alternative, "left") + np.searchsorted(ordered, alternative, "right")
    return float(1 - ranks.mean() / (2 * len(null)))
