"""Processes that run one local job after another, so that a run imports each library and compiles each kernel once."""

import atexit
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from inspect import signature
from multiprocessing import Pipe
from signal import Signals
from threading import Lock
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.iocontainers import Snakemake

# What Snakemake sets to 1 for a job with one thread.
THREAD_LIMITS = [f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")]
THREAD_LIMITS.append("VECLIB_MAXIMUM_THREADS")
# A job with one of these needs an environment of its own, or is measured by its process.
APART = ("conda_env", "container_img", "env_modules", "bench_record")
# A process gives back only part of its memory, so one that has held more megabytes than this ends with its job.
LARGEST_KEPT = 1500


class Worker:
    """A process that runs `job.serve`. It ends when Snakemake does, however that ends, and with a job that fails."""

    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        self.steps: set[str] = set()
        # -P keeps the study's folder off the module path, as it is for a script.
        command = [sys.executable, "-P", "-m", "genesynergy.runner.job", str(theirs.fileno())]
        with theirs:
            environment = os.environ | dict.fromkeys(THREAD_LIMITS, "1")
            self.process = subprocess.Popen(command, env=environment, pass_fds=[theirs.fileno()])
        atexit.register(self.stop)

    def run(self, job: Snakemake) -> float:
        """Returns the job's peak megabytes."""
        self.steps.add(job.rule)
        with suppress(EOFError, ConnectionError):
            self.connection.send(job)
            return self.connection.recv()
        status = self.process.wait()
        raise WorkflowError(f"The job was killed by {Signals(-status).name}." if status < 0 else f"See {job.log[0]}.")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()


class Workers:
    """A job takes an idle one, or else a new one."""

    def __init__(self) -> None:
        self.idle: list[Worker] = []
        self.lock = Lock()

    def start(self, cores: int) -> None:
        """Two get ready while Snakemake plans, and while the first steps run in turn."""
        if not self.idle:
            self.idle = [Worker() for _ in range(min(cores, 2))]

    def in_place_of(self, script: Callable[..., None]) -> Callable[..., None]:
        """A rule's function, which hands its jobs to workers. `script` is Snakemake's, which starts Python for each."""

        def run(*arguments: Any) -> None:
            job = signature(script).bind(*arguments).arguments
            if job["threads"] != 1 or job["resources"].get("gpu") or any(job[name] for name in APART):
                return script(*arguments)
            given = (job[name] for name in ("input", "output", "params", "wildcards", "threads", "resources", "log"))
            return self._run(Snakemake(*given, {}, job["rule"], None))  # type: ignore[call-arg]

        return run

    def _run(self, job: Snakemake) -> None:
        with self.lock:
            # One that has run this step has its kernels. An idle one may have been killed for its memory.
            alive = (worker for worker in self.idle if worker.process.poll() is None)
            self.idle = sorted(alive, key=lambda worker: job.rule in worker.steps)
            worker = self.idle.pop() if self.idle else Worker()
        if worker.run(job) > LARGEST_KEPT:
            return worker.stop()
        with self.lock:
            return self.idle.append(worker)
