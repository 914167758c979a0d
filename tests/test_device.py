import os
import subprocess
import sys

import pytest

COMPILE = """
from genesynergy import device
device.SLOWEST_NOT_KEPT = 0
with device.using("cpu"):
    print(device.kernel(lambda x: 2 * x)(3))
"""


def compile_with(cache):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("JAX_")}
    command, environment["XDG_CACHE_HOME"] = [sys.executable, "-c", COMPILE], str(cache)
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("6\n", "")


@pytest.mark.parametrize("fault", ["cut short", "no folder"])
def test_a_broken_cache_of_kernels_is_passed_over(tmp_path, fault):
    if fault == "cut short":
        compile_with(tmp_path)
        [kept] = tmp_path.glob("genesynergy/*/*")
        kept.write_bytes(kept.read_bytes()[:99])
    else:
        (tmp_path / "genesynergy").touch()
    compile_with(tmp_path)
