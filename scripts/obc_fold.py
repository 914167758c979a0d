from genesynergy.obc import stage
from genesynergy.obc.search.candidates import Chooser
from genesynergy.obc.search.plan import ObcPlan
from genesynergy.runner.job import shard_of
from genesynergy.store.files import load, save

plan, chooser = load(ObcPlan, snakemake.input.plan), load(Chooser, snakemake.input.chooser)
save(stage.fold(plan, chooser, snakemake.config, shard_of(snakemake)), snakemake.output.folds)
