"""Where JAX's kernels run, how they are compiled, and where they are kept."""

import os
import platform
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from genesynergy.errors import InputError
from genesynergy.store.checksums import of_text

# XLA leaves half of an AVX-512 register unused, and LLVM's higher levels slow down loops that are vectorised already.
CPU_OPTIONS = {"xla_cpu_prefer_vector_width": 512, "xla_backend_optimization_level": 1}
# Reading a kernel back takes about as many seconds as this.
SLOWEST_NOT_KEPT = 0.05


@contextmanager
def using(device: str) -> Iterator[None]:
    """Run kernels on the "cpu" or the "gpu". Left to itself, JAX falls back to the CPU without a word."""
    # By default each process takes three quarters of the card, whatever it needs.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    # Sums are rounded differently when threads share them, and a result must not depend on the number of cores.
    os.environ.setdefault("PJRT_NPROC", "1")
    import jax

    try:
        chosen = jax.devices(device)[0]
    except RuntimeError as error:
        raise InputError(
            f"A {device.upper()} was asked for, but JAX finds none ({error}). Install the package's `gpu` extra on "
            "a machine with an NVIDIA card, or use `device: cpu`."
        ) from error
    if not jax.config.values["jax_compilation_cache_dir"]:
        for name, value in cache_settings().items():
            jax.config.update(name, value)
        # A cache that is read-only, full or half written only costs time.
        warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
    with jax.default_device(chosen), threadpool_limits(1):
        yield


def cache_settings() -> dict[str, Any]:
    """JAX's settings for a cache of compiled kernels that all of a user's studies share, unless they have their own."""
    # The nodes of a cluster share a home folder, but not their instruction sets.
    info = Path("/proc/cpuinfo")
    features = re.findall(r"^(?:flags|Features)\b.*", info.read_text(), re.MULTILINE)[:1] if info.exists() else []
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = caches / "genesynergy" / of_text(repr([platform.machine(), *features]))[:8]
    return {
        "jax_compilation_cache_dir": os.environ.get("JAX_COMPILATION_CACHE_DIR", str(folder)),
        "jax_persistent_cache_min_compile_time_secs": SLOWEST_NOT_KEPT,
    }


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """`jax.jit` for long elementwise loops. It cannot be called from inside another kernel."""
    import jax

    compiled = {True: jax.jit(function, compiler_options=CPU_OPTIONS, **options), False: jax.jit(function, **options)}
    return wraps(function)(lambda *arguments: compiled[on_cpu()](*arguments))


def on_cpu() -> bool:
    import jax

    return (jax.default_device.value or jax.devices()[0]).platform == "cpu"
