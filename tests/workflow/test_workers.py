"""Local jobs share a few processes, which end with the run."""

import os
import signal
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs Linux")
# Notes each process that runs jobs, and kills the first one that comes to normalise.
WATCH = """
import os, sys
if "genesynergy.runner.job" in sys.orig_argv or sys.orig_argv[-1].endswith("step.py"):
    print(os.getpid(), file=open("processes", "a"))
    def watch(event, arguments):
        if event == "open" and str(arguments[0]).endswith("normalise.py") and os.path.exists("fragile"):
            os.remove("fragile")
            os.kill(os.getpid(), 9)
    sys.addaudithook(watch)
"""


@pytest.fixture
def watched(study, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    study.environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    (study.folder / "processes").touch()
    return study.make_small()


def processes(study):
    return (study.folder / "processes").read_text().split()


def is_running(process):
    try:
        return "\nState:\tZ" not in Path("/proc", process, "status").read_text()
    except OSError:
        return False


def test_jobs_share_a_process_unless_they_have_threads_of_their_own(watched):
    (watched.folder / "pandas.py").write_text("raise SystemExit('a script of the user')")
    watched.run("checked", "--cores", 1)
    assert len(processes(watched)) == 1
    watched.run("checked", "--cores", 2, "--set-threads", "checked=2", "--forcerun", "checked")
    assert len(processes(watched)) == 1 + 3
    assert not any(map(is_running, processes(watched)))


def test_a_killed_process_fails_its_job_alone(watched):
    (watched.folder / "fragile").touch()
    output = watched.run("checked", "--cores", 1, "--retries", 1)
    assert output.count("Trying to restart job") == 1
    assert "SIGKILL" in output
    assert len(processes(watched)) == 2


def test_no_process_outlives_a_killed_snakemake(watched):
    with watched.start("--cores", 2) as run:
        while len(processes(watched)) < 2 and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(signal.SIGKILL)
        # This returns when all that share Snakemake's output have ended.
        assert "Traceback" not in run.communicate(timeout=120)[0]
    assert len(processes(watched)) == 2
