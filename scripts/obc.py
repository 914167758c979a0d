import numpy as np
import pandas as pd

from genesynergy.expression.stage import Differences
from genesynergy.obc import stage
from genesynergy.obc.search.plan import ObcPlan
from genesynergy.obc.search.tally import Tally
from genesynergy.store.files import load, save, write_table

plan, tally = load(ObcPlan, snakemake.input.plan), load(Tally, snakemake.input.tally)
refined = (load(pd.DataFrame, path) for path in snakemake.input.refined)
shuffled = (load(np.ndarray, path) for path in snakemake.input.shuffled)
folded = (load(list, path) for path in snakemake.input.folds)
classifiers = stage.gather(plan, tally, refined, shuffled, folded, load(Differences, snakemake.input.de).table)
save(classifiers, snakemake.output.result)
write_table(classifiers.table, snakemake.output.table)
write_table(classifiers.baselines, snakemake.output.baselines)
