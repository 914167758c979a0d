"""Takes a simulated study through the OBC stage, as `analyse` does, without the other stages."""

import numpy as np
import pandas as pd

from genesynergy.comparison import compare
from genesynergy.config import complete
from genesynergy.inputs.study import read_study
from genesynergy.obc import stage
from genesynergy.settings import comparison_settings

SMALL = {"candidates": 20, "sizes": [2], "refine": 20, "refine_by_delta": 10, "shuffles": 0}


def configured(comparison=None, **obc):
    own = {"column": "group", "case": "case", "control": "control"} | (comparison or {})
    return complete({"counts": "-", "samples": "-", "comparisons": {"study": own}, "obc": SMALL | obc})


def compared(study, comparison=None, **columns):
    config = configured(comparison)
    sheet = pd.DataFrame({"group": np.where(study.labels, "case", "control"), **columns}, study.counts.index)
    read = read_study(study.counts, sheet, config["inputs"], config["downloads"], [])
    return compare(read, comparison_settings(config, "study"))


def searched(comparison, **obc):
    config, de = configured(**obc), comparison.genes.assign(p_value=1.0).reset_index(names="gene")
    return stage.run(*stage.plan(comparison, config), comparison, de, config)[0]
