"""What comes before any job: refuse a run that would cost a file, take the folder, and tell Snakemake what is due."""

import atexit
import glob
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient, apply_wildcards

from genesynergy.errors import REFUSAL, InputError, listing
from genesynergy.runner import ownership
from genesynergy.runner.steps import Steps
from genesynergy.runner.workers import Workers
from genesynergy.sources import named_files

# Each keeps some of the card's memory, and two keep it busy while one of them compiles.
GPU_JOBS = 2


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        sys.exit(f"{REFUSAL}{error}")


@dataclass
class Start:
    """`token` is the output of the rule that out-of-date jobs follow."""

    workflow: Any
    rules: Any
    steps: Steps
    token: str
    workers: Workers = field(default_factory=Workers)

    def due(self, step: str) -> Callable[[Any], Any]:
        """An input function, which Snakemake calls for each job that the targets need, before it runs any."""

        def token(wildcards: Any) -> Any:
            # A cluster's node is told which job to run.
            if self.workflow.is_main_process:
                is_current = self._started
                outputs = [Path(apply_wildcards(path, wildcards)) for path in getattr(self.rules, step).output]
                # A missing cache is made when a job needs it.
                wanted = [path for path in outputs if path.exists() or not self.steps.ledger.is_cache(path)]
                if not all(map(is_current, wanted)):
                    self.workflow.dag.forcefiles.add(self.token)
                    if self._runs_jobs and not self.workflow.deployment_settings.deployment_method:
                        self.workers.start(self.workflow.resource_settings.cores or 1)
                    return self.token
            return ancient(self.token)

        return token

    def existing(self, kind: str = "output") -> list[Path]:
        """What lies at the places that the rules write to, with any number of shards."""
        patterns = [str(path) for step in self.steps.declared for path in getattr(getattr(self.rules, step), kind)]
        named = {path.replace("{comparison}", name) for path in patterns for name in self.steps.config["comparisons"]}
        wild = (re.sub(r"\{shards?\}", "[0-9]*", glob.escape(path)) for path in sorted(named))
        return [Path(path) for pattern in wild for path in glob.glob(pattern)]  # noqa: PTH207 (patterns may be absolute)

    @property
    def _runs_jobs(self) -> bool:
        return bool(self.workflow.executor_plugin) and not self.workflow.dryrun

    @cached_property
    @refusing()
    def _started(self) -> Callable[[Path], bool]:
        workflow, ledger, config = self.workflow, self.steps.ledger, self.steps.config
        outputs, study = self.existing(), ownership.identity(config, workflow.configfiles)
        ownership.refuse_another_study(config["outdir"], study)
        # Logs have no records, and are ours in a folder that has been.
        used = outputs or ledger.folder.exists() or (ledger.outdir / "work/owner.json").exists()
        ledger.refuse_foreign(outputs if used else self.existing("log"))
        written = {path.resolve() for path in outputs if path.name != "GSE68086_samples.tsv"}
        if both := [path for path in named_files(config) if written & {path.resolve(), path.resolve().parent}]:
            raise InputError(f"The config reads {listing(both)}, which the results would replace. Give it a copy.")
        if self._runs_jobs:
            atexit.register(ledger.lock().release)
            ledger.keep_unrecorded(outputs)
            ownership.claim(config["outdir"], study)
            for rule in (getattr(self.rules, step).rule for step in self.steps.declared):
                rule.run_func = self.workers.in_place_of(rule.run_func)
            # The default limit of 100 jobs a second is for clusters, and its timer holds up the end of a run.
            limit = workflow.scheduling_settings.max_jobs_per_timespan
            if workflow.local_exec and limit and limit.max_jobs / limit.timespan >= 100:
                workflow.scheduling_settings.max_jobs_per_timespan = None

        if config["device"] == "gpu" and workflow.local_exec and "gpu" not in workflow.global_resources:
            workflow.register_resource("gpu", GPU_JOBS)
        # The profiles of release 0.1.0 ask for job arrays, which Slurm's plugin cannot run (docs/cluster.md).
        if "pea_shard" in (getattr(workflow.executor_settings, "array_jobs", None) or ""):
            workflow.executor_settings.array_jobs = None
        forced = {step for step in self.steps.declared if getattr(self.rules, step).rule in workflow.dag.forcerules}
        return self.steps.judge(forced | workflow.dag.forcefiles)
