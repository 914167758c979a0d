"""Time and memory, as all the benchmarks take them."""

import os
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

ONE_THREAD = {"JAX_PLATFORMS": "cpu", "PJRT_NPROC": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def timed(function, *arguments, clock=time.process_time, **options):
    """The function's result, and its core-seconds or its seconds on another clock."""
    start = clock()
    return function(*arguments, **options), clock() - start


def wall_seconds(function, *arguments, **options):
    return timed(function, *arguments, clock=time.perf_counter, **options)[1]


def apart(function, *arguments):
    """Call a function in a new process, on one thread, with no kernel compiled before."""
    environment = ONE_THREAD | {"JAX_ENABLE_COMPILATION_CACHE": "false"}
    with patch.dict(os.environ, environment), ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


@contextmanager
def held_to(cores):
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def peak_megabytes():
    """This process's, on Linux. That of `getrusage` would start from the parent's."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024
