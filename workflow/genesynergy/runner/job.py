"""What goes on around every script: logging, the device, errors without tracebacks, and the record of it all."""

import gc
import os
import resource
import runpy
import sys
import time
import traceback
from contextlib import nullcontext, redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from genesynergy import HOME, device, progress, sources
from genesynergy.errors import REFUSAL, InputError
from genesynergy.runner.steps import digest_of, source_checksums
from genesynergy.shards import Shard
from genesynergy.store.checksums import checksums
from genesynergy.store.ledger import Ledger

# What an idle process imports, in the order in which jobs come to need it.
AHEAD = ("genesynergy.store.files", "genesynergy.comparison", "jax", "scipy.stats", "pydeseq2.ds")
# Seconds in which Snakemake sends the next job, if there is one.
PATIENCE = 0.05


def serve(connection: Connection) -> None:
    """Run each job that comes in, and answer with its peak memory."""
    _configure(threads=1, gpu=False)
    ahead = list(AHEAD)
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            while ahead and not connection.poll():
                import_module(ahead.pop(0))
            connection.send(run(connection.recv(), time.process_time()))
            # On Linux this resets the peak, which is then the next job's own.
            with suppress(OSError):
                Path("/proc/self/clear_refs").write_text("5")
            connection.poll(PATIENCE)


def run(snakemake: Any, started: float = 0) -> float:
    """Run a step's script with its output sent to the rule's log, and return its peak megabytes.

    The script's `config` holds only what the rule declares. `started` is the process's time before this job.
    """
    gpu = bool(snakemake.resources.get("gpu"))
    _configure(snakemake.threads, gpu)
    progress.OPTIONS |= {"file": sys.stderr, "delay": 10, "mininterval": 10}
    with Path(snakemake.log[0]).open("w", buffering=1) as log, redirect_stdout(log), redirect_stderr(log):
        try:
            with device.using("gpu") if gpu else nullcontext():
                _run_and_record(snakemake)
        except InputError as error:
            print(f"{REFUSAL}{error}")
            sys.exit(1)
        except Exception:
            traceback.print_exc()
            raise
        # What outlives this is modules and kernels, which the collector need not go through again, even at exit.
        gc.collect()
        gc.freeze()
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(f"{snakemake.rule} took {time.process_time() - started:.2f} core-seconds and {megabytes:.0f} MB")
    return megabytes


def shard_of(snakemake: Any) -> Shard:
    return Shard(int(snakemake.wildcards.shard), int(snakemake.wildcards.shards))


def _run_and_record(snakemake: Any) -> None:
    step, recipe, settings, supply = snakemake.params.step
    ledger = Ledger(supply["outdir"])
    for output in snakemake.output:
        ledger.forget(output)
    sources.provide(sources.named_files(settings), supply)
    # These two only say when a job runs.
    used = [path for path in snakemake.input if path not in (snakemake.input.due, snakemake.input.get("checked"))]
    inputs, before = {ledger.key(path): digest_of(ledger.read(path)) for path in used}, source_checksums(settings)
    snakemake.config = settings
    runpy.run_path(str(HOME / "scripts" / f"{step}.py"), {"snakemake": snakemake})
    # A file that the job fetched counts as it is now, and one that was edited meanwhile as it was.
    fetched = checksums(path for path in sources.named_files(settings) if str(path) not in before)
    origin = step, snakemake.wildcards.get("comparison", ""), recipe, inputs, before | fetched
    for output in snakemake.output:
        ledger.write(output, *origin)


def _configure(threads: int, gpu: bool) -> None:
    # Collecting garbage during imports would take a tenth of a short job.
    gc.set_threshold(100_000)
    # Snakemake caps the threads of BLAS, but not XLA's.
    os.environ["PJRT_NPROC"] = str(threads)
    settings = {"jax_platforms": "cuda,cpu" if gpu else "cpu"} | device.cache_settings()
    # JAX reads these when it is imported.
    os.environ.update({name.upper(): str(value) for name, value in settings.items()})


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
